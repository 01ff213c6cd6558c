"""Score a Python file: a `GeneratedApproach` in each episode in turn, or a `policy` in many."""

import time
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from baselines.experiments import views
from baselines.experiments.hosting import Crashed, Guest, Launcher, launch_plainly
from baselines.experiments.job import Job
from baselines.experiments.results import Episode, Outcome
from baselines.synthesis.sandbox import MARK, Sandbox
from jaxsim.adapters.vector import VectorEnv
from jaxsim.adapters.worlds import as_actions

CLASS, FUNCTION = "GeneratedApproach", "policy"
PROGRAM_FILE, LOG_FILE = "approach.py", "approach.log"
LOAD_SECONDS = 60  # at least, to import the file and build the approach
MAX_WORLDS = 1024


def from_file(job: Job, load_dir: Path | None) -> Outcome:
    path = find_program(load_dir)
    # A coding agent's own copy has no mark, and lies beside its prompt.
    generated = MARK.strip().encode() in path.read_bytes() or path.with_name("PROMPT.md").exists()
    try:
        return score(job, path, Sandbox().launch if generated else launch_plainly)
    except Crashed as error:
        raise ValueError(f"{path} could not be loaded.\n{error}") from None


def score(job: Job, path: Path, launch: Launcher) -> Outcome:
    return Outcome(list(play(job, path, job.seeds, launch)), views.shows_state(job.env))


def find_program(place: Path | None) -> Path:
    if place is None:
        raise ValueError("Name a Python file, or its folder, with approach.load_dir=")
    place = place.expanduser().absolute()
    for path in (place, place / PROGRAM_FILE, place / "sandbox" / PROGRAM_FILE):
        if path.is_file():
            return path
    raise ValueError(f"{place} is not a file, and has no {PROGRAM_FILE} or sandbox/{PROGRAM_FILE}.")


def play(job: Job, path: Path, seeds: list[int], launch: Launcher) -> Generator[Episode]:
    """An episode for each seed. Raises `Crashed` if the file cannot be loaded the first time."""
    guest, is_class = _start(job, path, launch)
    size = 1 if is_class else MAX_WORLDS
    try:
        for first in range(0, len(seeds), size):
            own = seeds[first : first + size]
            try:
                guest = guest if guest.alive else _start(job, path, launch)[0]
                yield from (
                    [_play_one(job, guest, first, *own)]
                    if is_class
                    else _play_many(job, guest, first, own)
                )
            except Crashed as error:
                yield from (Episode.crash(seed, str(error)) for seed in own)
            except TimeoutError:
                yield from map(Episode.timeout, own)
    finally:
        guest.close()


def _start(job: Job, path: Path, launch: Launcher) -> tuple[Guest, bool]:
    """Also says whether the file has the class."""
    primitives = views.primitives_for(job.env, job.settings.primitives)
    offers = {name: function for name, function in primitives.items() if function}
    spaces, seconds = views.spaces_for(job.world), max(LOAD_SECONDS, job.settings.eval_timeout)
    guest = Guest(path, job.folder / LOG_FILE, offers, launch)
    guest.allow(seconds)
    try:
        defined = guest.call("load", guest.path, job.settings.replicate_seed)
        if CLASS in defined:
            guest.call("build", *spaces, list(primitives))
        elif FUNCTION not in defined:
            raise Crashed(f"It defines neither {CLASS} nor {FUNCTION}.")
    except BaseException as error:
        guest.close()
        if isinstance(error, TimeoutError):
            raise Crashed(f"It was still loading after {seconds:g} seconds.") from None
        raise
    return guest, CLASS in defined


def _checked(actions: Any, space: Any) -> Any:
    try:
        return as_actions(actions, space)
    except ValueError as error:
        raise Crashed(f"It returned something that is no action. {error}") from None


def _play_many(job: Job, guest: Guest, first: int, seeds: list[int]) -> Iterator[Episode]:
    """The policy has the time of one episode for them all."""
    count, stored = len(seeds), job.env.num_levels
    worlds = VectorEnv(job.env, count, max_steps=job.settings.max_steps)
    levels = np.arange(first, first + count) % stored if stored else None
    obs, left = worlds.reset(seed=seeds, options={"level": levels})[0], job.settings.eval_timeout
    rewards, steps = np.zeros(count), np.zeros(count, int)
    going, solved = np.ones(count, bool), np.zeros(count, bool)
    while going.any():
        guest.allow(left)
        actions = guest.call("act_in_all", obs, steps.max(), count)
        left = guest.deadline - time.monotonic()
        obs, reward, terminated, truncated, info = worlds.step(
            _checked(actions, worlds.action_space)
        )
        rewards, steps = rewards + going * reward, steps + going
        solved, going = np.where(going, info["success"], solved), going & ~(terminated | truncated)
    for seed, total, length, won in zip(seeds, rewards, steps, solved, strict=True):
        yield Episode(total_reward=total, num_steps=length, solved=bool(won), seed=seed)


def _play_one(job: Job, guest: Guest, number: int, seed: int) -> Episode:
    begun = False

    def choose(obs: Any, info: dict[str, Any]) -> Any:
        nonlocal begun
        state = views.state_for(job.world, obs)
        if not begun:
            begun = True
            guest.allow(job.settings.eval_timeout)
            guest.call("reset", state, info)
        return _checked(guest.call("act", state), job.world.action_space)

    return job.play(number, seed, choose)
