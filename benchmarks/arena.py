"""The arena's speed beside its peers, its agreement with Unity, and the scores of its players.

`folder` holds Animal-AI's competition files, which are in configs/competition of its repository.
"""

import csv
import shutil
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import jax
import numpy as np
import tyro

import baselines
import jaxsim
from baselines import ppo
from jaxsim import cli
from jaxsim.bench.outside import ENVPOOL_PYTHON
from jaxsim.bench.report import load_results, note_result
from jaxsim.cli import categories
from jaxsim.cli.evaluate import ARENA, ARENA_RAYS
from jaxsim.envs.arena import files
from jaxsim.envs.arena.state import FORWARD

RESULTS = Path(__file__).parent / "results"
CHART = Path(__file__).parents[1] / "docs" / "images" / "arena-categories.png"
PPO_RAYS: dict[str, Any] = {"rays_per_side": 7}

_note = partial(note_result, RESULTS / "arena.json")


def speed(folder: Path, envpool_python: Path = ENVPOOL_PYTHON) -> None:
    """Steps per second on generated arenas, on the files of up to 16 objects, and on all."""
    with tempfile.TemporaryDirectory() as scratch:
        small = Path(scratch) / "up-to-16"
        small.mkdir()
        for path in folder.glob("*.yaml"):
            if len(files.read(path).levels[0][0].things) <= 17:  # one is the agent
                shutil.copy(path, small)
        for obs, batches in (("rays", "1024 4096"), ("pixels", "128")):
            sets = "", f"levels={small}", f"levels={folder}"
            cases = [f"{ARENA} obs={obs} {levels}" for levels in sets]
            flags = f"--peers --rounds 3 --batches {batches} --envpool-python".split()
            path = RESULTS / f"steps-5-arena-{obs}.json"
            cli.main(["bench", *cases, *flags, str(envpool_python), "--json", str(path)])


def agreement(folder: Path, returns: Path) -> None:
    """Braitenberg's returns against those in `returns`, a CSV file of `file,return` from Unity."""
    began = time.perf_counter()
    env, params = jaxsim.make(ARENA, levels=folder, **ARENA_RAYS["braitenberg"])
    # In the recording, the agent mostly came from another file's food, going forwards.
    policy = baselines.braitenberg(env, params).replace(previous=FORWARD)
    count, paths = len(params.levels.number), [origin.path for origin in env.origins]
    score = baselines.evaluate(env, params, policy, jax.random.key(0), num_episodes=count)
    ours, seconds = np.asarray(score.rewards), time.perf_counter() - began

    with returns.open(encoding="utf-8-sig") as file:
        recorded = {row["file"]: float(row["return"]) for row in csv.DictReader(file)}
    theirs = np.array([recorded[path.name] for path in paths])
    plans = [files.read(path).levels[0][0] for path in paths]
    marks = np.array([plan.terms.pass_mark for plan in plans])
    fixed = np.array([plan.fixed for plan in plans])
    only_balls = np.array([all(thing.kind.round for thing in plan.things) for plan in plans])
    groups = {"balls only, fixed": fixed & only_balls, "fixed": fixed, "all": fixed | True}
    result = {
        name: {
            "files": int(chosen.sum()),
            "to_the_tick": np.mean(abs(ours - theirs)[chosen] < 3e-4),
            "within_0.01": np.mean(abs(ours - theirs)[chosen] < 0.01),
            "same_outcome": np.mean(((ours >= marks) == (theirs >= marks))[chosen]),
            "recorded_pass_rate": np.mean((theirs >= marks)[chosen]),
        }
        for name, chosen in groups.items()
    }
    _note("agreement", {"seconds": seconds} | result)


def _score(name: str, player: Any, options: dict[str, Any], folder: Path, pool: int) -> None:
    for arenas, source in (("competition", {"levels": folder}), ("generated", {"pool": pool})):
        began = time.perf_counter()
        env, params = jaxsim.make(ARENA, **options, **source)
        policy, count = player(env, params), len(params.levels.number)
        score = baselines.evaluate(env, params, policy, jax.random.key(1), num_episodes=count)
        result = score.summary() | {"categories": categories.rates(env, params, score)}
        _note(f"{name}, {arenas}", result | {"seconds": time.perf_counter() - began})
    results = load_results(RESULTS / "arena.json")
    names = "solver", "explorer", "ppo", "braitenberg"
    rates = {
        x: results[key]["categories"] for x in names if (key := f"{x}, competition") in results
    }
    categories.draw_rates(CHART, "The competition's files", rates)


def scripted(
    folder: Path, players: tuple[str, ...] = ("braitenberg", "explorer", "solver")
) -> None:
    """One episode on each file, and on generated arenas."""
    for name in players:
        pool = 300 if name == "solver" else 1000
        _score(name, getattr(baselines, name), ARENA_RAYS.get(name, {}), folder, pool)


def train(folder: Path) -> None:
    """Train PPO's preset on generated arenas alone, and score it."""
    env, params = jaxsim.make(ARENA, **PPO_RAYS)
    config, began = ppo.preset(env), time.perf_counter()
    policy, _ = ppo.fit(env, params, config, jax.random.key(0))
    _note("ppo, training", {"steps": config.total_steps, "seconds": time.perf_counter() - began})
    _score("ppo", lambda *_: policy, PPO_RAYS, folder, 1000)


if __name__ == "__main__":
    commands = speed, agreement, scripted, train
    tyro.extras.subcommand_cli_from_dict({command.__name__: command for command in commands})
