"""Race our PPO against Rejax's to a mean return of 475 on gymnax's CartPole.

The clock runs only during training. A run is checked about every 1,024 steps, on 128 fresh episodes
with sampled actions. Both sides are tuned by the same search, on seeds that the race does not use.
"""

import itertools
import json
import math
import random
import statistics
import time
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import jax
import tyro
from cartpole_sides import ENV, PARAMS, Ours, Rates, Rejax, Shape

import baselines
from jaxsim.core.files import write_text
from jaxsim.core.machine import describe_machine
from jaxsim.wrappers import with_lazy_reset

RESULTS = Path(__file__).parent / "results"
SIDES: dict[str, Any] = {"jaxsim": Ours, "rejax": Rejax}
SEEDS, TUNING_SEEDS = range(25), range(100, 124)
JUDGE = with_lazy_reset(ENV)  # the same environment, but quicker to evaluate on
TARGET = 475
MAX_STEPS, TUNING_STEPS = 300_000, 50_000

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
FIRST_RATES = dict(zip(RATES, [0.02, 0.99, 0.9, 0.3, 0.01, 0.5, 0.5], strict=True))


class Runner:
    """One side with one shape, compiled."""

    def __init__(self, name: str, shape: Shape) -> None:
        self.side = SIDES[name](shape)
        self.steps_per_update = shape.num_envs * shape.num_steps
        began, key = time.perf_counter(), jax.random.key(0)
        self.start = jax.jit(self.side.start).lower(FIRST_RATES, key).compile()
        first = self.start(FIRST_RATES, key)
        self.advance = jax.jit(self.side.advance).lower(FIRST_RATES, first, 1).compile()
        self.compile_seconds = time.perf_counter() - began

    def updates_needed(self, rates: Rates, seed: int, max_steps: int = MAX_STEPS) -> int | None:
        """None if the target is not reached within `max_steps`."""
        key, stride = jax.random.key(seed), max(1, 1024 // self.steps_per_update)
        state = self.start(rates, key)
        for updates in range(stride, max_steps // self.steps_per_update + 1, stride):
            state = self.advance(rates, state, stride)
            policy, test_key = self.side.policy(state), jax.random.fold_in(key, updates)
            score = baselines.evaluate(JUDGE, PARAMS, policy, test_key, num_episodes=128)
            if score.mean_reward >= TARGET:
                return updates
        return None

    def seconds(self, rates: Rates, seed: int, updates: int | None) -> float:
        """Time that same run from its start, with no checks in between."""
        if updates is None:
            return math.inf
        key, began = jax.random.key(seed), time.perf_counter()
        jax.block_until_ready(self.advance(rates, self.start(rates, key), updates))
        return time.perf_counter() - began


def search(name: str, starts: list[dict[str, Any]], shapes: int, tries: int) -> dict[str, Any]:
    """Hill climbing: change a shape, try some rates with it, and keep whatever is quicker."""
    rng, seen = random.Random(0), set()
    queue = [(_shape(start), start["rates"]) for start in starts]
    best, (best_shape, best_rates) = math.inf, queue[0]
    for _ in range(shapes):
        shape, rates = queue.pop() if queue else (best_shape, best_rates)
        while shape in seen:
            shape = replace(best_shape, **_nudge(rng, vars(best_shape), SHAPES))
        seen.add(shape)
        runner = Runner(name, shape)
        for _ in range(tries):
            seconds = _score(runner, rates, best)
            if seconds < best:
                best, best_shape, best_rates = seconds, shape, rates
                print(f"{name}: {best:.4f} s with {shape} {rates}", flush=True)
            rates = _nudge(rng, best_rates, RATES)
    return {"shape": asdict(best_shape), "rates": best_rates}


def _shape(settings: dict[str, Any]) -> Shape:
    return Shape(**settings["shape"] | {"hidden": tuple(settings["shape"]["hidden"])})


def _score(runner: Runner, rates: Rates, best: float) -> float:
    """The geometric mean of the seconds over the tuning seeds, which no lucky seed can sway."""
    per_update = min(runner.seconds(rates, 0, 20) for _ in range(9)) / 20
    missed = 2 * TUNING_STEPS / runner.steps_per_update
    times = []
    for seed in TUNING_SEEDS:
        times.append(per_update * (runner.updates_needed(rates, seed, TUNING_STEPS) or missed))
        if statistics.geometric_mean(times) > best * (1 + 2 / len(times)):
            break
    return statistics.geometric_mean(times)


def _nudge(rng: random.Random, now: dict[str, Any], grid: dict[str, list[Any]]) -> dict[str, Any]:
    """Move two settings one place along their lists."""
    changed = dict(now)
    for name in rng.sample(sorted(grid), 2):
        place = grid[name].index(now[name])
        beside = [i for i in (place - 1, place + 1) if 0 <= i < len(grid[name])]
        changed[name] = grid[name][rng.choice(beside)]
    return changed


def race(settings: dict[str, Any]) -> dict[str, Any]:
    runners: dict[str, Runner] = {}
    runs: dict[tuple[str, int], int | None] = {}
    for name, chosen in settings.items():
        jax.clear_caches()
        runners[name] = Runner(name, _shape(chosen))
        runs |= {(name, s): runners[name].updates_needed(chosen["rates"], s) for s in SEEDS}

    # Taking turns spreads a machine's slow moments over both sides.
    times: dict[tuple[str, int], list[float]] = {run: [] for run in runs}
    for _, seed, name in itertools.product(range(11), SEEDS, runners):
        seconds = runners[name].seconds(settings[name]["rates"], seed, runs[name, seed])
        times[name, seed].append(seconds)

    def summary(name: str) -> dict[str, Any]:
        seconds = [statistics.median(times[name, seed]) for seed in SEEDS]
        return {
            "median_of_first_5": statistics.median(seconds[:5]),
            "median_of_all": statistics.median(seconds),
            "compile_seconds": runners[name].compile_seconds,
            "seconds": seconds,
            "steps": [(runs[name, s] or math.inf) * runners[name].steps_per_update for s in SEEDS],
        }

    return {name: summary(name) for name in runners}


def main(tune: bool = False, shapes: int = 14, tries: int = 5, out: Path = RESULTS) -> None:
    """Run the race.

    Args:
        tune: Search for better settings first. Each side starts from the saved ones of both.
        shapes: How many network and batch shapes the search tries for each side.
        tries: How many sets of rates it tries with each shape.
        out: The folder for cartpole.json.
    """
    settings = json.loads((RESULTS / "cartpole.json").read_text())["settings"]
    if tune:
        settings = {name: search(name, list(settings.values()), shapes, tries) for name in SIDES}
    results = race(settings)
    for name, result in results.items():
        print(name, {key: value for key, value in result.items() if isinstance(value, float)})
    report = {"version": 1, "machine": describe_machine(), "settings": settings, "results": results}
    write_text(out / "cartpole.json", json.dumps(report, indent=1) + "\n")


if __name__ == "__main__":
    tyro.cli(main)
