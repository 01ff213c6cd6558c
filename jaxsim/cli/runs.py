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


def draw_curve(folder: Path, title: str, curve: ppo.Curve) -> None:
    known = np.asarray(curve.episodes) > 0
    steps = np.asarray(curve.steps)[known]
    with chart(folder / CURVE_FILE, title, panels=2) as (left, right):
        for axes, values in ((left, curve.mean_reward), (right, curve.solve_rate)):
            axes.plot(steps, np.asarray(values)[known], marker=".", markersize=3)
            axes.set(xlabel="steps", xlim=(0, None))
            axes.xaxis.set_major_formatter(lambda count, _: short_number(count))
        left.set(ylabel="mean reward of finished episodes")
        right.set(ylabel="share of them solved", ylim=(-0.03, 1.03))
