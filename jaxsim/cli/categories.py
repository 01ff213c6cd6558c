"""An evaluation's pass rates for each category of the arena's tasks."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from rich.table import Table
from rich.text import Text

from baselines import Evaluation
from jaxsim.cli.common import show
from jaxsim.envs.arena.recipes import CATEGORIES
from jaxsim.render.plots import chart

Rates = dict[str, dict[str, Any]]

_MOST_FILES = 30  # that get a row each


def rates(env: Any, params: Any, score: Evaluation) -> Rates:
    """Episodes, passes and the pass rate by category. It is empty unless arenas are stored."""
    if not hasattr(env, "origins") or env.num_levels is None:
        return {}
    if env.origins:
        names = [_name(origin.path, len(env.origins)) for origin in env.origins]
    else:
        names = [_title(int(number)) for number in params.levels.number]
    solved = np.asarray(score.solved)
    played, result = np.resize(names, len(solved)), {}
    for name in sorted(set(played.tolist())):
        own = solved[played == name]
        result[name] = {"episodes": len(own), "passed": int(own.sum()), "rate": float(own.mean())}
    return result


def _title(number: int) -> str:
    return f"{number:02} {CATEGORIES[number - 1]}"


def _name(path: Path, count: int) -> str:
    """The competition names its files category-task-variant."""
    if found := re.fullmatch(r"(0[1-9]|10)-\d+-\d+", path.stem):
        return _title(int(found[1]))
    return path.name if count <= _MOST_FILES else path.resolve().parent.name


def show_rates(rows: Rates) -> None:
    table = Table("category", "passed", "", box=None)
    for name, row in rows.items():
        passed = f"{row['passed']}/{row['episodes']} ({row['rate']:.1%})"
        table.add_row(Text(name), passed, "#" * round(20 * row["rate"]))
    show(table)


def draw_rates(path: Path, title: str, players: dict[str, Rates]) -> None:
    with chart(path, title, legend=len(players) > 1) as (axes,):
        names, thickness = list(next(iter(players.values()))), 0.8 / len(players)
        for number, (player, rows) in enumerate(players.items()):
            places = np.arange(len(names)) + (number - (len(players) - 1) / 2) * thickness
            axes.barh(places, [100 * row["rate"] for row in rows.values()], thickness, label=player)
        axes.set_yticks(range(len(names)), names)
        axes.set(xlabel="episodes passed (%)", xlim=(0, 100), ylim=(len(names) - 0.5, -0.5))
