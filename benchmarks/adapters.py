"""The Gymnasium adapters beside the native step, EnvPool, kindergarden and minigrid."""

import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import minigrid  # noqa: F401  (it registers its ids)
import tyro

import jaxsim
import jaxsim.adapters
from jaxsim.bench.outside import ENVPOOL_PYTHON, KINDER_PYTHON, Outsider, OutsideTrial, Worker
from jaxsim.bench.peers import peers_of
from jaxsim.bench.report import note_result
from jaxsim.bench.timing import Subject, Trial
from jaxsim.core.registry import matching

RESULTS = Path(__file__).parent / "results" / "adapters.json"
WORLDS, ROUNDS, SECONDS = 1024, 3, 0.5
VECTOR = (
    *("Motion2D-p0-v0", "Motion2D-p3-v0", "ClutteredRetrieval2D-o25-v0", "KinematicShelf3D-o5-v0"),
    *("Obstruction3D-o4-v0", "Arena-v0", "Emberwake-v0", "BabyAI-GoToLocal-v0"),
)
SINGLE = "*2D-*", "BabyAI-GoToLocal-v0", "BabyAI-BossLevel-v0"


def timer(env: Any) -> Callable[[], float]:
    """Steps per second of random play, for one round. A single environment's resets count."""
    env.reset(seed=0)
    env.action_space.seed(0)
    actions, worlds = [env.action_space.sample() for _ in range(257)], getattr(env, "num_envs", 0)
    env.step(actions[0])
    count = 0

    def one_round() -> float:
        nonlocal count
        began, first = time.perf_counter(), count
        while (spent := time.perf_counter() - began) < SECONDS or (
            count - first < 1024 and spent < 5
        ):
            ends = env.step(actions[count % len(actions)])[2:4]
            if not worlds and any(ends):
                env.reset()
            count += 1
        return (count - first) * max(worlds, 1) / spent

    return one_round


def race(ours: Any, rivals: dict[str, list[Any]]) -> dict[str, float]:
    """Medians of rounds taken in turn. A rival counts at the best of its trials."""
    timers = {"adapter": timer(ours)} | {k: timer(x) for k, x in rivals.pop("gym", [])}
    rates: dict[str, list[float]] = {name: [] for name in timers}
    for _ in range(ROUNDS):
        for name, one_round in timers.items():
            rates[name].append(one_round())
        for trial in (trial for trials in rivals.values() for trial in trials):
            trial.time_round()
    best = {name: max(x.result().steps_per_second for x in xs) for name, xs in rivals.items()}
    return {name: statistics.median(each) for name, each in rates.items()} | best


def main(
    vector: tuple[str, ...] = VECTOR,
    single: tuple[str, ...] = SINGLE,
    kinder_python: Path = KINDER_PYTHON,
    envpool_python: Path = ENVPOOL_PYTHON,
) -> None:
    """Time these ids, or patterns of them, as 1,024 worlds and as one."""
    with Worker.kinder(kinder_python) as kinder, Worker.envpool(envpool_python) as envpool:
        find = partial(peers_of, kinder=kinder, envpool=envpool)

        def outside(env: Any, library: str) -> dict[str, list[Any]]:
            peers = [x for x in find(env) if isinstance(x, Outsider) and library in x.label]
            return {library: [OutsideTrial(x, each) for x in peers for each in x.settings]}

        for id in (id for pattern in vector for id in matching(pattern)):
            env, params = jaxsim.make(id)
            rivals = {"native": [Trial(Subject.of(id, env, params), WORLDS)]}
            rivals |= outside(env, "EnvPool") if "BabyAI" in id else {}
            ours = gymnasium.make_vec(f"jaxsim/{id}", WORLDS)
            note_result(RESULTS, f"vector {id}", race(ours, rivals))
        for id in (id for pattern in single for id in matching(pattern)):
            theirs: dict[str, list[Any]] = {}
            if "BabyAI" in id:
                theirs["gym"] = [("minigrid", gymnasium.make(id))]
            else:
                theirs = outside(jaxsim.make(id)[0], "kindergarden")
            note_result(RESULTS, f"single {id}", race(gymnasium.make(f"jaxsim/{id}"), theirs))


if __name__ == "__main__":
    tyro.cli(main)
