"""Score a Python file that has a `GeneratedApproach` class, one episode after another."""

import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from baselines.experiments import views
from baselines.experiments.hosting import Crashed, Guest, Launcher
from baselines.experiments.job import Job
from baselines.experiments.results import Episode, Outcome
from jaxsim.adapters.worlds import as_actions

CLASS, PROGRAM_FILE, LOG_FILE = "GeneratedApproach", "approach.py", "approach.log"
LOAD_SECONDS = 60  # at least, to import the file and build the approach


def from_file(job: Job, load_dir: Path | None) -> Outcome:
    path = find_program(load_dir)
    try:
        episodes = list(play(job, path, job.seeds))
    except Crashed as error:
        raise ValueError(f"{path} could not be loaded.\n{error}") from None
    return Outcome(episodes, views.shows_state(job.env))


def find_program(place: Path | None) -> Path:
    if place is None:
        raise ValueError("Name a Python file, or its folder, with approach.load_dir=")
    place = place.expanduser().absolute()
    for path in (place, place / PROGRAM_FILE, place / "sandbox" / PROGRAM_FILE):
        if path.is_file():
            return path
    raise ValueError(f"{place} is not a file, and has no {PROGRAM_FILE} or sandbox/{PROGRAM_FILE}.")


def play(
    job: Job, path: Path, seeds: list[int], launch: Launcher = subprocess.Popen
) -> Iterator[Episode]:
    """An episode for each seed. Raises `Crashed` if the file cannot be loaded the first time."""
    guest = _start(job, path, launch)
    try:
        for number, seed in enumerate(seeds):
            try:
                guest = guest if guest.alive else _start(job, path, launch)
                yield _play_one(job, guest, number, seed)
            except Crashed as error:
                yield Episode.crash(seed, str(error))
            except TimeoutError:
                yield Episode.timeout(seed)
    finally:
        guest.close()


def _start(job: Job, path: Path, launch: Launcher) -> Guest:
    primitives = views.primitives_for(job.env, job.settings.primitives)
    offers = {name: function for name, function in primitives.items() if function}
    guest, seconds = (
        Guest(job.folder / LOG_FILE, offers, launch),
        max(LOAD_SECONDS, job.settings.eval_timeout),
    )
    guest.allow(seconds)
    try:
        if CLASS not in guest.call("load", str(path), job.settings.replicate_seed):
            raise Crashed(f"It has no class named {CLASS}.")
        guest.call("build", *views.spaces_for(job.world), list(primitives))
    except BaseException as error:
        guest.close()
        if isinstance(error, TimeoutError):
            raise Crashed(f"It was still loading after {seconds:g} seconds.") from None
        raise
    return guest


def _play_one(job: Job, guest: Guest, number: int, seed: int) -> Episode:
    begun = False

    def choose(obs: Any, info: dict[str, Any]) -> Any:
        nonlocal begun
        state = views.state_for(job.world, obs)
        if not begun:
            begun = True
            guest.allow(job.settings.eval_timeout)
            guest.call("reset", state, info)
        action = guest.call("act", state)
        try:
            return as_actions(action, job.world.action_space)
        except ValueError as error:
            raise Crashed(f"get_action returned something that is no action. {error}") from None

    return job.play(number, seed, choose)
