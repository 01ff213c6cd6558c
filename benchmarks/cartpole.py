"""Race our PPO against Rejax's to a mean return of 475 on gymnax's CartPole.

The clock runs only during training. A run is checked about every 1,024 steps, on 128 fresh episodes
with sampled actions. Both sides are tuned by the same search, on seeds that the race does not use.
"""

import json
import math
import random
import statistics
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import jax
import tyro
from cartpole_sides import ENV, PARAMS, Ours, Rejax, Shape

import baselines
from jaxsim.bench.report import describe_machine
from jaxsim.core.files import write_text

RESULTS = Path(__file__).parent / "results"
SIDES: dict[str, Any] = {"jaxsim": Ours, "rejax": Rejax}
TARGET = 475
MAX_STEPS = 150_000

SHAPES: dict[str, list[Any]] = {
    "num_envs": [16, 32, 64, 128, 256],
    "num_steps": [4, 8, 16, 32, 64],
    "num_minibatches": [1, 2, 4, 8],
    "num_epochs": [1, 2, 3, 4, 8],
    "hidden": [(16,), (32,), (64,), (32, 32), (64, 64)],
    "normalize_obs": [False, True],
    "normalize_reward": [False, True],
}
RATES = {
    "learning_rate": [0.001, 0.003, 0.01, 0.02, 0.04, 0.08],
    "gamma": [0.9, 0.95, 0.98, 0.99],
    "gae_lambda": [0.5, 0.8, 0.9, 0.95, 1.0],
    "clip": [0.1, 0.2, 0.3, 0.5],
    "entropy_coef": [0.0, 0.01],
    "value_coef": [0.25, 0.5, 1.0],
    "max_grad_norm": [0.5, 10.0],
}
FIRST_RATES = dict(zip(RATES, [0.02, 0.98, 0.9, 0.3, 0.0, 0.5, 0.5], strict=True))


@dataclass(frozen=True)
class Run:
    seconds: float  # infinite if the target was missed
    steps: int


class Runner:
    """One side with one shape, compiled."""

    def __init__(self, name: str, shape: Shape) -> None:
        self.side: Any = SIDES[name](shape)
        updates = max(1, 1024 // (shape.num_envs * shape.num_steps))
        self.stride = updates * shape.num_envs * shape.num_steps
        began, key = time.perf_counter(), jax.random.key(0)
        self.start = jax.jit(self.side.start).lower(FIRST_RATES, key).compile()
        advance = jax.jit(lambda rates, state: self.side.advance(rates, state, updates))
        self.advance = advance.lower(FIRST_RATES, self.start(FIRST_RATES, key)).compile()
        self.compile_seconds = time.perf_counter() - began

    def run(self, rates: dict[str, float], seed: int, give_up: float = math.inf) -> Run:
        """Find the steps needed, then time the same run again with no checks in between."""
        key, rates = jax.random.key(seed), jax.device_put(rates)
        state, spent = self.start(rates, key), 0.0
        for strides in range(1, MAX_STEPS // self.stride + 1):
            began = time.perf_counter()
            state = jax.block_until_ready(self.advance(rates, state))
            spent += time.perf_counter() - began
            if self._passes(state, jax.random.fold_in(key, strides)):
                seconds = statistics.median(self._time(rates, key, strides) for _ in range(5))
                return Run(seconds, strides * self.stride)
            if spent > give_up:
                break
        return Run(math.inf, MAX_STEPS)

    def _passes(self, state: Any, key: jax.Array) -> bool:
        result = baselines.evaluate(ENV, PARAMS, self.side.policy(state), key, num_episodes=128)
        return bool(result.mean_reward >= TARGET)

    def _time(self, rates: dict[str, float], key: jax.Array, strides: int) -> float:
        began = time.perf_counter()
        state = self.start(rates, key)
        for _ in range(strides):
            state = self.advance(rates, state)
        jax.block_until_ready(state)
        return time.perf_counter() - began


def search(name: str, shapes: int, tries: int) -> dict[str, Any]:
    """Hill climbing: change a shape, try some rates with it, and keep whatever is quicker."""
    rng = random.Random(0)
    best, best_shape, best_rates = math.inf, Shape(), FIRST_RATES
    shape, seen = best_shape, set()
    for _ in range(shapes):
        while shape in seen:
            shape = replace(best_shape, **_nudge(rng, vars(best_shape), SHAPES))
        seen.add(shape)
        runner, rates = Runner(name, shape), best_rates
        for _ in range(tries):
            seconds = _score(runner, rates, give_up=3 * best)
            if seconds < best:
                best, best_shape, best_rates = seconds, shape, rates
                print(f"{name}: {best:.4f} s with {shape} {rates}", flush=True)
            rates = _nudge(rng, best_rates, RATES)
    return {"shape": asdict(best_shape), "rates": best_rates}


def _score(runner: Runner, rates: dict[str, float], give_up: float) -> float:
    """The mean over the tuning seeds, so that one lucky seed cannot win."""
    times = []
    for seed in range(100, 106):
        times.append(runner.run(rates, seed, give_up).seconds)
        if math.isinf(times[-1]):
            break
    return statistics.mean(times)


def _nudge(rng: random.Random, now: dict[str, Any], grid: dict[str, list[Any]]) -> dict[str, Any]:
    """Move two settings one place along their lists."""
    changed = dict(now)
    for name in rng.sample(sorted(grid), 2):
        place = grid[name].index(now[name])
        beside = [i for i in (place - 1, place + 1) if 0 <= i < len(grid[name])]
        changed[name] = grid[name][rng.choice(beside)]
    return changed


def race(name: str, settings: dict[str, Any]) -> dict[str, Any]:
    jax.clear_caches()
    shape = Shape(**settings["shape"] | {"hidden": tuple(settings["shape"]["hidden"])})
    runner = Runner(name, shape)
    runs = [runner.run(settings["rates"], seed) for seed in range(5)]
    return {
        "median_seconds": statistics.median(run.seconds for run in runs),
        "median_steps": statistics.median(run.steps for run in runs),
        "compile_seconds": runner.compile_seconds,
        "runs": [asdict(run) for run in runs],
    }


def main(tune: bool = False, shapes: int = 18, tries: int = 5, out: Path = RESULTS) -> None:
    """Run the race.

    Args:
        tune: Search for each side's settings first, in place of the saved ones.
        shapes: How many network and batch shapes the search tries for each side.
        tries: How many sets of rates it tries with each shape.
        out: The folder for cartpole.json.
    """
    if tune:
        settings = {name: search(name, shapes, tries) for name in SIDES}
    else:
        settings = json.loads((RESULTS / "cartpole.json").read_text())["settings"]
    results = {name: race(name, settings[name]) for name in SIDES}
    for name, result in results.items():
        print(name, {key: value for key, value in result.items() if key != "runs"})
    report = {"version": 1, "machine": describe_machine(), "settings": settings, "results": results}
    write_text(out / "cartpole.json", json.dumps(report, indent=1) + "\n")


if __name__ == "__main__":
    tyro.cli(main)
