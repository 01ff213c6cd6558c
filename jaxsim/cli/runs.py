"""A training run's folder: its policy, its record and its learning curve."""

import dataclasses
import json
import math
from pathlib import Path
from typing import Any

import numpy as np

from baselines import Evaluation, ppo
from jaxsim.bench.report import describe_machine, short_number
from jaxsim.cli.common import summarize
from jaxsim.core.files import write_text
from jaxsim.render.plots import chart

FORMAT_VERSION = 1
POLICY_FILE, RECORD_FILE, CURVE_FILE = "policy.npz", "run.json", "curve.png"
_SHAPING = (
    *("obs", "resolution", "grayscale", "preset", "frame_skip", "always_move"),
    *("rays_per_side", "ray_max_degrees", "ray_classes", "decision_period"),
)


def write_record(
    folder: Path,
    about: dict[str, Any],
    config: ppo.Config,
    curve: ppo.Curve,
    scores: dict[str, Evaluation],
) -> None:
    columns = {name: np.asarray(values).tolist() for name, values in vars(curve).items()}
    record = {
        "version": FORMAT_VERSION,
        **about,
        "config": dataclasses.asdict(config),
        "machine": describe_machine(),
        "scores": {name: summarize(score) for name, score in scores.items()},
        # JSON has no NaN.
        "curve": {k: [None if math.isnan(x) else x for x in v] for k, v in columns.items()},
    }
    write_text(folder / RECORD_FILE, json.dumps(record, indent=1, default=str) + "\n")


def observation_options(folder: Path) -> dict[str, Any]:
    """The options that shaped what a run's policy saw and did."""
    path = folder / RECORD_FILE
    if not path.is_file():
        return {}
    try:
        options = json.loads(path.read_bytes())["options"]
        return {name: options[name] for name in _SHAPING if name in options}
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path}: not the record of a run: {error!r}") from None


def draw_curve(folder: Path, title: str, curve: ppo.Curve) -> None:
    steps, episodes = np.asarray(curve.steps), np.asarray(curve.episodes)
    # Only short episodes can end early in a run, which flatters its means but not this rate.
    solved = 1000 * episodes * np.nan_to_num(curve.solve_rate) / np.diff(steps, prepend=0)
    with chart(folder / CURVE_FILE, title, panels=2) as (left, right):
        left.plot(steps, solved, marker=".", markersize=3)
        left.set(ylabel="episodes solved per 1,000 steps", ylim=(0, None))
        known = episodes > 0
        right.plot(steps[known], np.asarray(curve.mean_reward)[known], marker=".", markersize=3)
        right.set(ylabel="mean reward of ended episodes")
        for axes in (left, right):
            axes.set(xlabel="steps", xlim=(0, None))
            axes.xaxis.set_major_formatter(lambda count, _: short_number(count))
