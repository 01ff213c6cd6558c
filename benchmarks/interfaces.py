"""Time each way of calling the library, on small and large worlds. Compiling is left out."""

import fnmatch
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import tyro

import baselines
import jaxsim
from jaxsim.bench.report import load_results, save_results, short_number

CASES: dict[str, tuple[str, dict[str, Any], int]] = {  # id, options, worlds
    "Maze-large-v0": ("Maze-large-v0", {}, 1024),
    "Maze-large-v0 pixels": ("Maze-large-v0", {"obs": "pixels"}, 16),
    "Room-v0": ("Room-v0", {}, 1024),
    "Maze-perfect-v0 size=101": ("Maze-perfect-v0", {"size": 101}, 16),
    "Sokoban-v0": ("Sokoban-v0", {}, 256),
    "Labyrinth-v0 size=99": ("Labyrinth-v0", {"size": 99}, 16),
    "BabyAI-GoToLocal-v0": ("BabyAI-GoToLocal-v0", {}, 1024),
    "BabyAI-BossLevel-v0 pixels": ("BabyAI-BossLevel-v0", {"obs": "pixels"}, 16),
    "Motion2D-p1-v0": ("Motion2D-p1-v0", {}, 256),
    "Obstruction2D-o2-v0 pixels": ("Obstruction2D-o2-v0", {"obs": "pixels"}, 16),
    "ClutteredRetrieval2D-o25-v0": ("ClutteredRetrieval2D-o25-v0", {}, 64),
    "ClutteredStorage2D-b15-v0": ("ClutteredStorage2D-b15-v0", {}, 16),
    "KinematicShelf3D-o10-v0": ("KinematicShelf3D-o10-v0", {}, 64),
    "Packing3D-p3-v0 pixels": ("Packing3D-p3-v0", {"obs": "pixels"}, 16),
    "Emberwake-v0": ("Emberwake-v0", {}, 64),
    "Emberwake-v0 level=20 pixels": ("Emberwake-v0", {"level": 20, "obs": "pixels"}, 16),
}
STEPS = 64


def per_second(count: int, call: Callable[[], Any]) -> float:
    jax.block_until_ready(call())
    times: list[float] = []
    while len(times) < 3 or sum(times) < 0.5:
        began = time.perf_counter()
        jax.block_until_ready(call())
        times.append(time.perf_counter() - began)
    return count / statistics.median(times)


def measure(id: str, options: dict[str, Any], worlds: int) -> dict[str, float]:
    env, params = jaxsim.make(id, **options)
    key = jax.random.key(0)
    keys = jax.random.split(key, worlds)
    reset, render = jax.jit(jax.vmap(env.reset)), jax.jit(jax.vmap(env.render))
    few = jax.tree.map(lambda x: x[:16], reset(keys)[1])
    solver, random = baselines.solver(env, params), baselines.random_policy(env, params)
    step_keys = list(jax.random.split(key, 500))
    actions = [random.act((), step_key, None, None)[1] for step_key in step_keys]

    def python_loop() -> Any:
        state = env.reset(key, params)[1]
        for step_key, action in zip(step_keys, actions, strict=True):
            state = env.step(step_key, state, action, params)[1]
        return state

    def rollout(policy: jaxsim.Policy) -> Any:
        return jaxsim.rollout(env, params, policy, key, num_envs=worlds, num_steps=STEPS)

    def evaluate() -> Any:
        return baselines.evaluate(env, params, solver, key, num_episodes=worlds)

    return {
        "step, one world from Python (steps/s)": per_second(len(step_keys), python_loop),
        "rollout, random (steps/s)": per_second(worlds * STEPS, lambda: rollout(random)),
        "rollout, solver (steps/s)": per_second(worlds * STEPS, lambda: rollout(solver)),
        "evaluate, solver (episodes/s)": per_second(worlds, evaluate),
        "reset (levels/s)": per_second(worlds, lambda: reset(keys)),
        "render (frames/s)": per_second(16, lambda: render(few)),
    }


def main(cases: str = "*", out: Path = Path(__file__).parent / "results") -> None:
    """Print the rates of the cases that match, and put them in interfaces.json in `out`."""
    results = load_results(out / "interfaces.json")
    for label in fnmatch.filter(CASES, cases):
        results[label] = measure(*CASES[label])
        print(label)
        for name, rate in results[label].items():
            print(f"  {name:40}{short_number(rate):>8}", flush=True)
    save_results(out / "interfaces.json", results)


if __name__ == "__main__":
    tyro.cli(main)
