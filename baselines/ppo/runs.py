"""A training run's folder: its policy, its record and its learning curve."""

import json
import math
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pydantic

from baselines.evaluation import Evaluation
from baselines.ppo import storage
from baselines.ppo.config import Config
from baselines.ppo.policy import TrainedPolicy
from baselines.ppo.training import Curve, point_updates
from jaxsim.bench.report import short_number
from jaxsim.core.documents import read_json, versioned
from jaxsim.core.files import new_folder, write_json
from jaxsim.core.machine import describe_machine
from jaxsim.core.registry import make_limited
from jaxsim.render.plots import chart

VERSION = 1
MAX_RECORD_BYTES = 10_000_000  # one takes about 10,000, and more if it names many level files
POLICY_FILE, RECORD_FILE, PICTURE_FILE = "policy.npz", "run.json", "curve.png"
_SHAPING = (
    *("obs", "resolution", "grayscale", "preset", "frame_skip", "always_move"),
    *("rays_per_side", "ray_max_degrees", "ray_classes", "decision_period"),
)


class Setup(pydantic.BaseModel):
    """The part of the record that is written first, and is enough to train again."""

    version: Annotated[int, versioned(VERSION)] = VERSION
    id: str
    options: dict[str, Any] = {}
    max_steps: int | None = None
    seed: int
    config: dict[str, Any]

    def make(self) -> tuple[Any, Any]:
        return make_limited(self.id, self.max_steps, self.options)


def read(folder: Path) -> Setup:
    return read_json(folder / RECORD_FILE, MAX_RECORD_BYTES, Setup)


def begin(folder: Path, setup: Setup) -> Path:
    write_json(folder / RECORD_FILE, setup.model_dump())
    return folder


def reopen(folder: Path, setup: Setup) -> Path:
    """Begin the run here, unless it has begun already. Another run's folder is refused."""
    if not (folder / RECORD_FILE).exists():
        # A run that was killed before its record leaves only hidden files.
        unused = folder.is_dir() and not any(folder.glob("[!.]*"))
        return begin(folder if unused else new_folder(folder, ""), setup)
    saved, wanted = (json.loads(each.model_dump_json()) for each in (read(folder), setup))
    saved, wanted = ({**each.pop("config"), **each} for each in (saved, wanted))
    for name, value in wanted.items():
        if saved.get(name) != value:
            raise ValueError(
                f"{folder} holds another run: {name} was {saved.get(name)}, and is {value}."
            )
    return folder


def is_whole(config: Config, curve: Curve) -> bool:
    """Whether training ran to its end."""
    return len(curve.steps) == len(point_updates(config))


def keep(folder: Path, env: Any, policy: TrainedPolicy, curve: Curve) -> None:
    storage.save(folder / POLICY_FILE, policy)
    _draw_curve(folder, f"PPO on {env.name}", curve)


def finish(folder: Path, seconds: float, curve: Curve, score: Evaluation) -> None:
    """Add the outcome to the record, unless it is there already."""
    if "scores" in json.loads((folder / RECORD_FILE).read_bytes()):
        return
    outcome = {
        "seconds": seconds,
        "machine": describe_machine(),
        "scores": {"ppo": score.summary()},
        "curve": plain_curve(curve),
    }
    write_json(folder / RECORD_FILE, read(folder).model_dump() | outcome)


def plain_curve(curve: Curve) -> dict[str, list[float | None]]:
    """For JSON, which has no NaN."""
    columns = {name: np.asarray(values).tolist() for name, values in vars(curve).items()}
    return {name: [None if math.isnan(x) else x for x in xs] for name, xs in columns.items()}


def observation_options(folder: Path) -> dict[str, Any]:
    """The options that shaped what a run's policy saw and did."""
    options = read(folder).options if (folder / RECORD_FILE).is_file() else {}
    return {name: options[name] for name in _SHAPING if name in options}


def _draw_curve(folder: Path, title: str, curve: Curve) -> None:
    steps, episodes = np.asarray(curve.steps), np.asarray(curve.episodes)
    # Only short episodes can end early in a run, which flatters its means but not this rate.
    solved = 1000 * episodes * np.nan_to_num(curve.solve_rate) / np.diff(steps, prepend=0)
    with chart(folder / PICTURE_FILE, title, panels=2) as (left, right):
        left.plot(steps, solved, marker=".", markersize=3)
        left.set(ylabel="episodes solved per 1,000 steps", ylim=(0, None))
        known = episodes > 0
        right.plot(steps[known], np.asarray(curve.mean_reward)[known], marker=".", markersize=3)
        right.set(ylabel="mean reward of ended episodes")
        for axes in (left, right):
            axes.set(xlabel="steps", xlim=(0, None))
            axes.xaxis.set_major_formatter(lambda count, _: short_number(count))
