"""Time every family through each way of calling it, on usual and on large levels."""

import fnmatch
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import tyro
from families import FAMILIES, RESULTS

import baselines
import jaxsim
from baselines import ppo
from baselines.ppo import training
from jaxsim.adapters import GymEnv
from jaxsim.bench.report import note_result
from jaxsim.bench.timing import Subject, Trial

EXAMPLES = Path(__file__).parents[1] / "examples"
BATCHES = 1, 64, 1024, 16384
# About ten times the usual cells or objects, or else the most that the task takes.
LARGE: list[tuple[str, dict[str, Any]]] = [
    ("Maze-perfect-v0", {"size": 49}),
    ("Labyrinth-v0", {"size": 41}),
    ("BabyAI-BossLevel-v0", {}),
    ("ClutteredRetrieval2D-o25-v0", {"num_obstructions": 50}),
    ("KinematicShelf3D-o10-v0", {}),
    ("Emberwake-v0", {"level": 60}),
]
STEPS, FEW = 64, 16

_note = partial(note_result, RESULTS / "interfaces.json")


def per_second(count: int, call: Callable[[], Any]) -> float:
    """Compiling is left out."""
    jax.block_until_ready(call())
    times: list[float] = []
    while sum(times) < 0.3:
        began = time.perf_counter()
        jax.block_until_ready(call())
        times.append(time.perf_counter() - began)
    return count / statistics.median(times)


def _label(id: str, options: dict[str, Any]) -> str:
    return " ".join([id, *(f"{name}={value}" for name, value in options.items())])


def steps(cases: str = "*", batches: tuple[int, ...] = BATCHES) -> None:
    """The benchmark's scan, for every kind of observation, and how fast a new array is filled."""
    fill = jax.jit(lambda value: jnp.full(2**28, value, jnp.uint8))
    _note("memory", {"bytes per second": per_second(2**28, partial(fill, 1))})
    for id in FAMILIES.values():
        for obs in (kind for kind in jaxsim.make(id)[0].obs_kinds if kind != "both"):
            if fnmatch.fnmatch(label := _label(id, {"obs": obs}), cases):
                subject, rates = Subject.of(label, *jaxsim.make(id, obs=obs)), {}
                for batch in batches:
                    trial = Trial(subject, batch)
                    trial.time_round(most=1)
                    rates[str(batch)] = (timing := trial.result()).steps_per_second
                _note(f"steps {label}", {"rates": rates, "bytes": timing.observation_bytes})


def calls(cases: str = "*", worlds: int = 1024) -> None:
    """The other interfaces."""
    for id, options in [*((id, {}) for id in FAMILIES.values()), *LARGE]:
        if fnmatch.fnmatch(label := _label(id, options), cases):
            _note(
                f"calls {label}",
                _measure(
                    *jaxsim.make(id, **options), worlds, id in FAMILIES.values() and not options
                ),
            )


def _measure(env: Any, params: Any, worlds: int, learns: bool) -> dict[str, float]:
    key, single = jax.random.key(0), GymEnv(env)
    reset = partial(jax.jit(jax.vmap(env.reset, (0, None))), jax.random.split(key, worlds), params)
    render, few = jax.jit(jax.vmap(env.render)), jax.tree.map(lambda x: x[:FEW], reset()[1])
    solver, random = baselines.solver(env, params), baselines.random_policy(env, params)
    actions = [single.action_space.sample() for _ in range(200)]

    def one_world() -> None:
        single.reset(seed=0)
        for action in actions:
            if any(single.step(action)[2:4]):
                single.reset()

    sizes: dict[str, Any] = {"num_envs": worlds, "num_steps": STEPS}
    brief = params.replace(max_steps_in_episode=min(params.max_steps_in_episode, 1000))
    solve = partial(baselines.evaluate, env, brief, solver, key, num_episodes=4 * FEW)
    rates = {
        "one world": per_second(len(actions), one_world),
        "reset": per_second(worlds, reset),
        "rollout": per_second(
            worlds * STEPS, partial(jaxsim.rollout, env, params, random, key, **sizes)
        ),
        "render": per_second(FEW, partial(render, few)),
        "solver": per_second(4 * FEW, solve),
    }
    if learns:
        config = ppo.preset(env)
        learner = training.start(env, params, config, key)
        update = partial(training.train_until, env, params, config, learner, 2)
        rates["PPO"] = per_second(2 * config.steps_per_update, update)
    return rates


def files(count: int = 1000) -> None:
    """Level files that `make` reads each second, from a folder of copies of an example."""
    samples = {"Maze-v0": "maps/courtyard.json", "Sokoban-v0": "sokoban/yard.sok"}
    samples["Arena-v0"] = str(min(EXAMPLES.glob("arenas/*.yaml")))
    rates = {}
    for id, name in samples.items():
        with tempfile.TemporaryDirectory() as folder:
            for number in range(count):
                shutil.copy(EXAMPLES / name, Path(folder, f"{number}{Path(name).suffix}"))
            rates[id] = per_second(count, partial(jaxsim.make, id, levels=folder))
    _note("files", rates)


def commands() -> None:
    """Seconds for a command, with an empty compile cache and then with its own."""
    lines = "--help", "list", "eval Maze-large-v0", "run environment=motion2d_easy", "demo"
    with tempfile.TemporaryDirectory() as folder:
        variables = os.environ | {"JAX_COMPILATION_CACHE_DIR": folder}

        def seconds(line: str) -> float:
            command, began = (
                [str(Path(sys.executable).with_name("jaxsim")), *line.split()],
                time.perf_counter(),
            )
            subprocess.run(command, cwd=folder, env=variables, check=True, capture_output=True)
            return time.perf_counter() - began

        _note("commands", {line: [seconds(line), seconds(line)] for line in lines})


if __name__ == "__main__":
    tyro.extras.subcommand_cli_from_dict({f.__name__: f for f in (steps, calls, files, commands)})
