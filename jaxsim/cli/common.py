"""Flags and output that several commands share."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import jax
import tyro
from rich.console import Console
from rich.table import Table
from rich.text import Text

from baselines import Evaluation
from jaxsim.core.registry import make_limited, with_whole_paths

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

    def portable(self) -> dict[str, Any]:
        return with_whole_paths(self.for_make())

    def make(self, id: str, **defaults: Any) -> tuple[Any, Any]:
        return make_limited(id, self.max_steps, defaults | self.for_make())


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
        except ValueError, SyntaxError:
            value = text
        result[name.replace("-", "_")] = tuple(value) if isinstance(value, list) else value
    return result


def show(thing: Any = "") -> None:
    # Names come from users, so none is read as markup, and paths are never broken across lines.
    console = Console(markup=False, highlight=False, emoji=False)
    if not jax.distributed.is_initialized() or jax.process_index() == 0:
        console.print(thing, soft_wrap=isinstance(thing, str))


def show_scores(scores: dict[str, Evaluation]) -> None:
    table = Table(box=None)
    table.add_column("policy", overflow="fold")
    table.add_column("sees", no_wrap=True)
    for name in ("solved", "mean reward", "mean steps"):
        table.add_column(name, justify="right", no_wrap=True)
    for name, score in scores.items():
        numbers = score.summary()
        table.add_row(
            Text(name),
            "state" if score.reads_state else "obs",
            f"{numbers['num_solved']}/{numbers['num_episodes']} ({numbers['solve_rate']:.1%})",
            f"{numbers['mean_reward']:.1f}",
            f"{numbers['mean_steps']:.1f}",
        )
    show(table)
