"""results.json: RoboCode's fields, and what the run was made with."""

import statistics
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import pydantic

from baselines.experiments.settings import Settings
from jaxsim.core.documents import read_json, versioned
from jaxsim.core.files import write_json
from jaxsim.core.machine import describe_machine

VERSION = 1
RESULTS_FILE, ERROR_FILE = "results.json", "error.txt"
MAX_FILE_BYTES = 2**30  # an episode takes about 120


class Episode(pydantic.BaseModel):
    """As in RoboCode, a crash has no reward or steps, and a timeout has 0 of each."""

    total_reward: float | None
    num_steps: int | None
    solved: bool
    seed: int | None = None
    crashed: bool = False
    timed_out: bool = False
    error: str | None = None

    @classmethod
    def crash(cls, seed: int, error: str) -> Episode:
        return cls(
            total_reward=None, num_steps=None, solved=False, seed=seed, crashed=True, error=error
        )

    @classmethod
    def timeout(cls, seed: int) -> Episode:
        return cls(total_reward=0, num_steps=0, solved=False, seed=seed, timed_out=True)


class Outcome(NamedTuple):
    episodes: list[Episode]
    reads_state: bool
    extra: dict[str, Any] = {}  # noqa: RUF012


class Results(pydantic.BaseModel):
    """What a report reads."""

    version: Annotated[int, versioned(VERSION)]
    config: dict[str, Any]
    reads_state: bool
    per_episode: Annotated[list[Episode], pydantic.Field(min_length=1)]
    curve: dict[str, list[float | None]] | None = None


def write(folder: Path, settings: Settings, outcome: Outcome, seconds: float) -> dict[str, Any]:
    episodes = outcome.episodes
    played = [episode for episode in episodes if not episode.crashed]

    def mean(name: str) -> float | None:
        return statistics.fmean(getattr(episode, name) for episode in played) if played else None

    record = {
        "version": VERSION,
        "mean_eval_reward": mean("total_reward"),
        "mean_eval_steps": mean("num_steps"),
        "solve_rate": statistics.fmean(episode.solved for episode in episodes),
        "num_eval_tasks": len(episodes),
        "num_evaluated_episodes": len(played),
        "num_crashed_episodes": len(episodes) - len(played),
        "eval_complete": len(played) == len(episodes),
        "eval_seed": settings.eval_seed,
        "replicate_seed": settings.replicate_seed,
        **({} if settings.experiment_id is None else {"experiment_id": settings.experiment_id}),
        "reads_state": outcome.reads_state,
        "seconds": seconds,
        **describe_machine(),
        "config": settings.model_dump(),
        **outcome.extra,
        "per_episode": [episode.model_dump(exclude_defaults=True) for episode in episodes],
    }
    write_json(folder / RESULTS_FILE, record)
    return record


def read(path: Path) -> Results:
    return read_json(path, MAX_FILE_BYTES, Results)
