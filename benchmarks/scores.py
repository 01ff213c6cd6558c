"""Score the random policy, the solvers and PPO on levels that none of them has seen."""

import time
from pathlib import Path
from typing import Any

import jax
import tyro

import baselines
import jaxsim
from baselines import ppo
from jaxsim.bench.report import load_results, save_results
from jaxsim.cli.common import show, show_scores
from jaxsim.core.registry import matching

OWN_SCRIPTS = "Emberwake", "Arena", "BabyAI"  # skipped, but for those in TRAINED
TRAINED = (
    *("Maze-large-v0", "Maze-perfect-v0", "Room-v0", "Motion2D-p0-v0", "Motion2D-p1-v0"),
    *("StickButton2D-b1-v0", "Obstruction2D-o0-v0", "BabyAI-GoToLocal-v0"),
    *("Motion3D-v0", "BaseMotion3D-v0"),
)


def score(id: str, train: bool, random: bool, seed: int) -> dict[str, Any]:
    train_key, test_key = jax.random.split(jax.random.key(seed))
    made, is_maze = jaxsim.make(id), id.startswith(("Maze", "Room"))
    players = {"random": (made, baselines.random_policy(*made))} if random else {}
    players["solver"] = made, baselines.solver(*made)
    if is_maze:
        position = jaxsim.make(id, obs="position")
        players["explorer"] = position, baselines.explorer(*position)
    result: dict[str, Any] = {}
    if train:
        env, params = jaxsim.make(id, reward="shaped") if "2D-" in id or "3D-" in id else made
        config, began = ppo.preset(env), time.perf_counter()
        policy, _ = ppo.fit(env, params, config, train_key)
        result["training"] = {"steps": config.total_steps, "seconds": time.perf_counter() - began}
        players |= {"ppo": (made, policy), "ppo, greedy": (made, policy.replace(greedy=True))}
    scores = {
        name: baselines.evaluate(*world, policy, test_key, num_episodes=10_000 if is_maze else 1000)
        for name, (world, policy) in players.items()
    }
    show(f"{id} {result.get('training', '')}")
    show_scores(scores)
    return result | {"scores": {name: each.summary() for name, each in scores.items()}}


def main(
    ids: str = "*",
    train: tuple[str, ...] = TRAINED,
    random: bool = True,
    seed: int = 0,
    out: Path = Path(__file__).parent / "results",
) -> None:
    """Print the scores and put them in scores.json in `out`.

    Args:
        ids: A pattern for the ids to score. The saved scores of the others stay.
        train: The ids to train PPO on, with its preset. The time taken includes compiling.
        random: Score the random policy too.
        seed: The seed of training and of the test levels.
        out: The folder to write to.
    """
    path = out / "scores.json"
    results = load_results(path)
    for id in (id for id in matching(ids) if id in TRAINED or not id.startswith(OWN_SCRIPTS)):
        results[id] = score(id, id in train, random, seed) | {"seed": seed}
        save_results(path, results)


if __name__ == "__main__":
    tyro.cli(main)
