"""Scores over runs, with 95% confidence intervals."""

import json
import math
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from baselines.experiments import results
from baselines.experiments.results import ERROR_FILE, RESULTS_FILE, Results
from baselines.experiments.settings import CONFIG_FILE

MEASURES = {"solved": "solve_rate", "total_reward": "mean_reward", "num_steps": "mean_steps"}


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class Group:
    """Runs that differ only in their seeds."""

    environment: str
    approach: str
    runs: list[Results]

    def values(self, name: str) -> list[np.ndarray]:
        """Of each run's episodes. A crash counts against `solved`, and has no other value."""
        each = ([getattr(episode, name) for episode in run.per_episode] for run in self.runs)
        return [np.array([x for x in values if x is not None], float) for values in each]

    def estimate(self, name: str) -> Estimate:
        """The mean of the runs. The interval covers both the spread of runs and of episodes."""
        runs = [values for values in self.values(name) if len(values)]
        if not runs:
            return Estimate(math.nan, math.nan, math.nan)
        pooled, between = np.concatenate(runs), student(np.array([x.mean() for x in runs]))
        within = _wilson(pooled) if name == "solved" else student(pooled)
        low, high = np.fmin(between.low, within.low), np.fmax(between.high, within.high)
        if name == "solved":
            low, high = max(low, 0), min(high, 1)
        return Estimate(between.mean, float(low), float(high))


def student(values: np.ndarray) -> Estimate:
    """One value has no interval."""
    mean, count = float(values.mean()), len(values)
    if count < 2:
        return Estimate(mean, math.nan, math.nan)
    half = stats.t.ppf(0.975, count - 1) * values.std(ddof=1) / math.sqrt(count)
    return Estimate(mean, mean - half, mean + half)


def _wilson(wins: np.ndarray) -> Estimate:
    interval = stats.binomtest(int(wins.sum()), len(wins)).proportion_ci(method="wilson")
    return Estimate(float(wins.mean()), *interval)


def gather(folder: Path) -> tuple[list[Group], list[str]]:
    """The groups of runs under a folder, and a line for each run that is left out."""
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder.")
    runs, problems = [], []
    for path in sorted(folder.rglob(RESULTS_FILE)):
        try:
            runs.append(results.read(path))
        except ValueError as error:
            problems.append(str(error))
    for place in sorted(path.parent for path in folder.rglob(CONFIG_FILE)):
        if (place / ERROR_FILE).exists():
            cause = (place / ERROR_FILE).read_text("utf-8", "replace").strip().rpartition("\n")[2]
            problems.append(f"{place} failed: {cause}")
        elif (place / ".claimed").exists() and not (place / RESULTS_FILE).exists():
            problems.append(f"{place} has not finished")
    if not runs:
        raise ValueError(
            "\n".join([f"{folder} has no {RESULTS_FILE} from `jaxsim run`.", *problems])
        )
    return _group(runs), problems


def _group(runs: list[Results]) -> list[Group]:
    """A label names only the settings in which runs of one id, or of one approach, differ."""
    labels = [
        _labels([run.config for run in runs], *x)
        for x in (("environment", "id"), ("approach", "name"))
    ]
    groups: dict[tuple[str, str], list[Results]] = defaultdict(list)
    for run, environment, approach in zip(runs, *labels, strict=True):
        groups[environment, approach].append(run)
    return [Group(*names, groups[names]) for names in sorted(groups)]


def _labels(configs: list[dict[str, Any]], part: str, title: str) -> list[str]:
    shared = ("max_steps",) if part == "environment" else ("primitives", "eval_timeout")
    settings = [{**x.get(part, {}), **{name: x.get(name) for name in shared}} for x in configs]
    seen: dict[tuple[str, str], set[str]] = defaultdict(set)
    names = sorted({name for each in settings for name in each})
    for each in settings:
        for name in names:
            seen[str(each.get(title)), name].add(json.dumps(each.get(name)))

    def label(each: dict[str, Any]) -> str:
        own = str(each.get(title))
        varied = (x for x in names if len(seen[own, x]) > 1 and each.get(x) is not None)
        return " ".join([own, *(f"{name}={each[name]}" for name in varied)])

    return [label(each) for each in settings]
