"""Score the random policy, the solvers and PPO on levels that none of them has seen."""

import json
import time
from pathlib import Path
from typing import Any

import jax
import tyro

import baselines
import jaxsim
from baselines import ppo
from jaxsim.bench.report import describe_machine
from jaxsim.cli.common import show, show_scores, summarize
from jaxsim.core.files import write_text

EPISODES = 10_000


def score(id: str, train: bool, seed: int) -> dict[str, Any]:
    train_key, test_key = jax.random.split(jax.random.key(seed))
    grid, position = jaxsim.make(id), jaxsim.make(id, obs="position")
    players = {
        "random": (position, baselines.random_policy(*position)),
        "solver": (position, baselines.solver(*position)),
        "explorer": (position, baselines.explorer(*position)),
    }
    result: dict[str, Any] = {}
    if train:
        config, began = ppo.preset(grid[0]), time.perf_counter()
        policy, _ = ppo.fit(*grid, config, train_key)
        result["training"] = {"steps": config.total_steps, "seconds": time.perf_counter() - began}
        players |= {"ppo": (grid, policy), "ppo, greedy": (grid, policy.replace(greedy=True))}
    scores = {
        name: baselines.evaluate(*made, policy, test_key, num_episodes=EPISODES)
        for name, (made, policy) in players.items()
    }
    show(f"{id} {result.get('training', '')}")
    show_scores(scores)
    return result | {"scores": {name: summarize(each) for name, each in scores.items()}}


def main(
    train: tuple[str, ...] = ("Maze-large-v0", "Maze-perfect-v0", "Room-v0"),
    seed: int = 0,
    out: Path = Path(__file__).parent / "results",
) -> None:
    """Print the scores for every id, and write them to scores.json in `out`.

    Args:
        train: The ids to train PPO on, with its preset. The time taken includes compiling.
        seed: The seed of training and of the test levels.
        out: The folder to write to.
    """
    results = {id: score(id, id in train, seed) for id in jaxsim.registered()}
    report = {"version": 1, "machine": describe_machine(), "seed": seed, "results": results}
    write_text(out / "scores.json", json.dumps(report, indent=1) + "\n")


if __name__ == "__main__":
    tyro.cli(main)
