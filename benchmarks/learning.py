"""Random play, the solver and several seeds of PPO, on one id of each family."""

from pathlib import Path
from typing import Any

import jax
import tyro
from families import RESULTS

import baselines
import jaxsim
from baselines import ppo
from baselines.ppo.runs import plain_curve
from jaxsim.bench.report import note_result

# The id, its options, and PPO's budget in steps.
TASKS: dict[str, tuple[str, dict[str, Any], int]] = {
    "mazes": ("Maze-large-v0", {}, 1_500_000),
    "blocks": ("Labyrinth-v0", {}, 1_500_000),
    "BabyAI": ("BabyAI-GoToLocal-v0", {}, 1_000_000),
    "2D robots": ("Motion2D-p1-v0", {"reward": "shaped"}, 5_000_000),
    "3D robots": ("BaseMotion3D-v0", {"reward": "shaped"}, 3_000_000),
    "arena": ("Arena-v0", {"rays_per_side": 7}, 3_000_000),
    "Emberwake": ("Emberwake-v0", {"preset": "training", "frame_skip": 4}, 3_000_000),
}
SLOW_SOLVERS = "arena", "Emberwake"  # these play 100 episodes, and the rest 1,000


def study(family: str, seeds: int) -> dict[str, Any]:
    id, options, steps = TASKS[family]
    env, params = jaxsim.make(id, **options)

    def score(policy: Any, count: int = 1000) -> dict[str, Any]:
        key = jax.random.key(99)
        return baselines.evaluate(env, params, policy, key, num_episodes=count).summary()

    config = ppo.preset(env).replace(total_steps=steps)
    runs = [ppo.train(env, params, config, jax.random.key(seed)) for seed in range(seeds)]
    curves = [plain_curve(curve) for _, curve in runs]
    return {
        "id": id,
        "options": options,
        "steps": steps,
        "random": score(baselines.random_policy(env, params)),
        "solver": score(baselines.solver(env, params), 100 if family in SLOW_SOLVERS else 1000),
        "ppo": [score(policy) for policy, _ in runs],
        "curve": {"steps": curves[0]["steps"], "rewards": [x["mean_reward"] for x in curves]},
    }


def main(families: tuple[str, ...] = tuple(TASKS), seeds: int = 3, out: Path = RESULTS) -> None:
    for family in families:
        note_result(out / "learning.json", family, study(family, seeds))


if __name__ == "__main__":
    tyro.cli(main)
