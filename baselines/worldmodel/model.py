"""What has been learned of a game, as plain values that print and save."""

import functools
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
import pydantic
from pydantic.dataclasses import dataclass

from baselines.worldmodel.situations import (
    ACTION,
    HAND,
    HERE,
    KIND,
    NARROW,
    WIDE,
    Schema,
)
from jaxsim.core.documents import read_json, versioned
from jaxsim.core.files import write_text

VERSION = 1
MAX_RULES, MAX_ENDINGS, MAX_PAYMENTS = 31, 2, 3
MAX_FILE_BYTES = 50_000_000  # BabyAI's takes about 200,000

Byte = Annotated[int, pydantic.Field(ge=0, le=255)]
Slot = Annotated[int, pydantic.Field(ge=0, lt=WIDE)]
Place = Annotated[int, pydantic.Field(ge=HAND, lt=WIDE)]


class Test(NamedTuple):
    """Whether a slot's bits under `mask` are `value`, or if not `holds`, are not."""

    slot: Slot
    mask: Byte
    value: Byte
    holds: bool

    def passes(self, codes: Any) -> Any:
        return (codes & self.mask == self.value) == self.holds


class Change(NamedTuple):
    """A field of a slot becomes `value`, or what it was in the slot `source`."""

    slot: Place
    mask: Byte
    value: Byte
    source: Place | None


class Effect(NamedTuple):
    changes: tuple[Change, ...] = ()
    goes: Annotated[int, pydantic.Field(ge=HERE, lt=WIDE)] | None = HERE  # None if it is lost
    turns: Byte = 0  # quarters, clockwise


NOTHING = Effect()


class Rule(NamedTuple):
    tests: tuple[Test, ...]
    effect: Effect

    def fires(self, contexts: np.ndarray) -> np.ndarray:
        passes = (test.passes(contexts[..., test.slot]) for test in self.tests)
        return functools.reduce(np.logical_and, passes, np.ones(contexts.shape[:-1], bool))


class Pattern(NamedTuple):
    """The cells whose bits under `mask` are `value`."""

    mask: Byte
    value: Byte

    def matches(self, codes: Any) -> Any:
        return codes & self.mask == self.value


class Ending(NamedTuple):
    pattern: Pattern | None  # that no cell is left of; None if it is the avatar that is gone
    reward: float


class Payment(NamedTuple):
    """For each more cell of a pattern, or each time of an effect."""

    reward: float
    pattern: Pattern | None = None
    effect: Effect | None = None


class Example(NamedTuple):
    context: Annotated[tuple[Byte, ...], pydantic.Field(min_length=WIDE, max_length=WIDE)]
    effect: Effect


@dataclass(frozen=True)
class Model:
    """The first rule whose tests all pass takes effect. If none does, nothing changes."""

    game: str
    schema: Schema
    rules: Annotated[tuple[Rule, ...], pydantic.Field(max_length=MAX_RULES)] = ()
    endings: Annotated[tuple[Ending, ...], pydantic.Field(max_length=MAX_ENDINGS + 1)] = ()
    payments: Annotated[tuple[Payment, ...], pydantic.Field(max_length=MAX_PAYMENTS)] = ()
    step_reward: float = 0
    examples: tuple[Example, ...] = ()  # one for each context that has been seen
    beyond_it: str | None = None  # what the game does that no such model can say

    def __post_init__(self) -> None:
        holders: list[Any] = [*self.rules, *self.payments, *self.examples]
        effects = [holder.effect for holder in holders if holder.effect]
        tests = [test for rule in self.rules for test in rule.tests if test.slot >= HAND]
        for _, mask, value, _ in (*tests, *(x for effect in effects for x in effect.changes)):
            if mask not in self.schema.masks or value not in self.schema.values(mask):
                raise ValueError(f"{value} under the mask {mask} is no value of any field")

    @property
    def width(self) -> int:
        """How many slots its rules need."""
        return WIDE if any(max(slots_of(rule)) >= NARROW for rule in self.rules) else NARROW

    @property
    def by(self) -> int:
        """KIND if directions are all alike to it, and otherwise ACTION."""
        return ACTION if any(ACTION in slots_of(rule) for rule in self.rules) else KIND

    @property
    def goal(self) -> Pattern | None:
        """The cells to be rid of, to win."""
        return next((end.pattern for end in self.endings if end.pattern and end.reward > 0), None)

    def __str__(self) -> str:
        from baselines.worldmodel.wording import describe

        return describe(self)


def slots_of(rule: Rule) -> set[int]:
    """Those that it tests, changes, copies from or goes to."""
    changes, goes, _ = rule.effect
    named = [goes, *(x[0] for x in (*rule.tests, *changes)), *(x.source for x in changes)]
    return {HERE if slot is None else slot for slot in named}


class _File(pydantic.BaseModel):
    format: Literal["jaxsim-world-model"]
    version: Annotated[int, versioned(VERSION)]
    model: Model


def save(path: str | PathLike[str], model: Model) -> None:
    write_text(
        path,
        _File(format="jaxsim-world-model", version=VERSION, model=model).model_dump_json() + "\n",
    )


def load(path: str | PathLike[str]) -> Model:
    """Raises `LevelError` for a file that is not a model."""
    return read_json(Path(path), MAX_FILE_BYTES, _File).model
