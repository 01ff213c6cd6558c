"""`jaxsim run` and `jaxsim report`."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rich.table import Table
from rich.text import Text

from jaxsim.cli.common import show
from jaxsim.core.files import write_csv


def run(arguments: Sequence[str]) -> None:
    from baselines.experiments import launch

    launch.main(arguments)


def report(folder: Path, /, out: Path | None = None) -> None:
    """Make a table and plots of the runs in a folder, with 95% confidence intervals.

    Args:
        folder: It is searched for the results.json files of `jaxsim run`.
        out: Where to write; by default `report` in that folder.
    """
    from baselines.experiments import charts  # SciPy is slow to import
    from baselines.experiments.report import MEASURES, gather

    groups, problems = gather(folder)
    out, rows = out or folder / "report", []
    names = "environment", "approach", "sees", "runs", "solved %", "reward", "steps"
    table = Table(*names, box=None, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"
    # In a narrow terminal the intervals give way, so that an id stays on one line.
    table.columns[0].width = min(30, max(len(names[0]), *(len(x.environment) for x in groups)))
    for group in groups:
        sees = "state" if any(run.reads_state for run in group.runs) else "obs"
        episodes = [episode for run in group.runs for episode in run.per_episode]
        counts = len(group.runs), len(episodes), sum(episode.crashed for episode in episodes)
        estimates = [group.estimate(name) for name in MEASURES]
        numbers = (None if math.isnan(x) else x for estimate in estimates for x in estimate)
        rows.append([group.environment, group.approach, sees, *counts, *numbers])
        cells = map(_interval, estimates, (100, 1, 1), strict=True)
        table.add_row(Text(group.environment), Text(group.approach), sees, str(counts[0]), *cells)
        if counts[2]:
            problems.append(
                f"{group.approach} crashed in {counts[2]:,} episodes of {group.environment}"
            )
    show(table)
    for problem in problems:
        show(problem)

    measures = [f"{name}{end}" for name in MEASURES.values() for end in ("", "_low", "_high")]
    first = "environment", "approach", "sees", "runs", "episodes", "crashed"
    write_csv(out / "scores.csv", [*first, *measures], rows)
    charts.draw_scores(out / "scores.png", groups)
    if trained := [group for group in groups if any(run.curve for run in group.runs)]:
        charts.draw_curves(out / "curves.png", trained)
    show(f"Saved {out}")


def _interval(estimate: Any, scale: int) -> str:
    mean, low, high = (scale * x for x in estimate)
    if math.isnan(low):
        return "" if math.isnan(mean) else f"{mean:.1f}"
    return f"{mean:.1f}\n{low:.1f} to {high:.1f}"
