"""Flags and output that several commands share."""

import ast
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import jax
import numpy as np
import tyro
from rich.console import Console
from rich.table import Table
from rich.text import Text

import jaxsim
from baselines import Evaluation
from jaxsim.core.errors import check_int

Pairs = Annotated[tuple[str, ...], tyro.conf.arg(metavar="NAME=VALUE"), tyro.conf.UseAppendAction]


@dataclass(frozen=True)
class Options:
    """How to make the environment."""

    obs: str | None = None
    """The kind of observation, such as grid, position or pixels."""
    levels: tuple[Path, ...] = ()
    """Level files, or folders of them."""
    option: Pairs = ()
    """Any other option of jaxsim.make, such as size=21. May be repeated."""
    max_steps: int | None = None
    """An episode's time limit, in place of the environment's own."""

    def for_make(self) -> dict[str, Any]:
        options = parse_pairs(self.option)
        if self.obs is not None:
            options["obs"] = self.obs
        if self.levels:
            options["levels"] = list(self.levels)
        return options

    def make(self, id: str, **defaults: Any) -> tuple[Any, Any]:
        env, params = jaxsim.make(id, **defaults | self.for_make())
        if self.max_steps is not None:
            params = params.replace(max_steps_in_episode=check_int("max-steps", self.max_steps, 1))
        return env, params


OptionFlags = Annotated[Options, tyro.conf.arg(name="environment"), tyro.conf.OmitArgPrefixes]
Id = Annotated[str, tyro.conf.arg(metavar="ID")]
NO_OPTIONS = Options()


def parse_pairs(pairs: Sequence[str]) -> dict[str, Any]:
    """Read NAME=VALUE flags. A value is a number, true, false, a list such as 5,9, or text."""
    result = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not equals:
            raise ValueError(f"Write {pair!r} as NAME=VALUE.")
        try:
            value = ast.literal_eval(
                text.capitalize() if text.lower() in ("true", "false") else text
            )
        except (ValueError, SyntaxError):
            value = text
        result[name.replace("-", "_")] = tuple(value) if isinstance(value, list) else value
    return result


def seed_key(seed: int) -> jax.Array:
    return jax.random.key(check_int("seed", seed, 0))


def new_folder(out: Path | None, name: str) -> Path:
    """An empty folder for a run's files: `out`, or else the first free runs/NAME-N."""
    if out is not None:
        if out.exists() and (not out.is_dir() or any(out.iterdir())):
            raise ValueError(f"{out} is already in use. Choose a new or empty folder.")
        out.mkdir(parents=True, exist_ok=True)
        return out
    for number in itertools.count(1):
        folder = Path("runs") / f"{name}-{number}"
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            continue
        break
    return folder


def show(thing: Any = "") -> None:
    # Names come from users, so none is read as markup, and paths are never broken across lines.
    Console(markup=False, highlight=False, emoji=False).print(
        thing, soft_wrap=isinstance(thing, str)
    )


def show_scores(scores: dict[str, Evaluation]) -> None:
    table = Table(box=None)
    table.add_column("policy", overflow="fold")
    table.add_column("sees", no_wrap=True)
    for name in ("solved", "mean reward", "mean steps"):
        table.add_column(name, justify="right", no_wrap=True)
    for name, score in scores.items():
        numbers = summarize(score)
        table.add_row(
            Text(name),
            "state" if score.reads_state else "obs",
            f"{numbers['num_solved']}/{numbers['num_episodes']} ({numbers['solve_rate']:.1%})",
            f"{numbers['mean_reward']:.1f}",
            f"{numbers['mean_steps']:.1f}",
        )
    show(table)


def summarize(score: Evaluation) -> dict[str, Any]:
    """An evaluation as plain numbers."""
    return {
        "num_episodes": len(score.solved),
        "num_solved": int(np.count_nonzero(score.solved)),
        "solve_rate": float(np.asarray(score.solved).mean()),
        "mean_reward": float(np.asarray(score.rewards, float).mean()),
        "mean_steps": float(np.asarray(score.steps).mean()),
        "reads_state": score.reads_state,
    }
