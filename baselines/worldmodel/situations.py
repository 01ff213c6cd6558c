"""A grid game as the learner sees it, and the window round the avatar that rules look through."""

from functools import cached_property
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array
from pydantic.dataclasses import dataclass

from jaxsim.core import cells
from jaxsim.geometry import grids

# An action's heading is one of `grids`' four directions, or one of these.
FACING, NOWHERE = 4, 5

# A context is one byte for each of these. KIND is the action, with those that differ only in
# direction as one. ALIKE says whether the hand and the cell ahead have the same label.
SLOTS = "kind", "action", "alike", "hand", "here", "ahead", "beyond", "behind", "left", "right"
KIND, ACTION, ALIKE, HAND, HERE, AHEAD, BEYOND = range(7)
NARROW, WIDE = BEYOND + 1, len(SLOTS)
_FORWARD, _RIGHTWARD = np.array([(0, 1, 2, -1, 0, 0), (0, 0, 0, 0, -1, 1)], np.int32)
GONE = 0  # the cell of an avatar that has been lost: a corner, so out of play


class Situation(NamedTuple):
    grid: Any  # uint8 (H, W): the fields of each cell. The avatar is not among them
    cell: Any  # int32 (), the avatar's: row * W + column, or GONE
    facing: Any  # int32 (), a direction; 0 in a game without turning
    hand: Any  # uint8 (), the fields of what is carried, or 0


@dataclass(frozen=True)
class Field:
    """An entity that a cell has or lacks, or with `values`, an attribute that may be absent."""

    name: str
    values: tuple[str, ...] = ()
    label: bool = False  # whether it is like a colour: mostly compared, and seldom asked for

    @property
    def bits(self) -> int:
        return max(1, len(self.values).bit_length())


@dataclass(frozen=True)
class Schema:
    """The names in a game. It says nothing of what they do."""

    fields: tuple[Field, ...]
    actions: tuple[str, ...]
    headings: tuple[int, ...]
    has_hand: bool = False

    def __post_init__(self) -> None:
        if sum(field.bits for field in self.fields) > 8:
            raise ValueError("A cell's fields must fit in 8 bits: 8 entities, or fewer attributes.")
        if not 1 <= len(self.actions) == len(self.headings) <= 16:
            raise ValueError("There must be from 1 to 16 actions, and a heading for each.")
        if not set(self.headings) <= set(range(NOWHERE + 1)):
            raise ValueError(f"A heading is a number from 0 to {NOWHERE}.")

    @cached_property
    def masks(self) -> tuple[int, ...]:
        """The bits of each field. The first field has the lowest."""
        ends = np.cumsum([0, *(field.bits for field in self.fields)])
        return tuple(np.diff(1 << ends).tolist())

    @cached_property
    def label_mask(self) -> int:
        return sum(mask for mask, field in zip(self.masks, self.fields, strict=True) if field.label)

    @cached_property
    def kinds(self) -> np.ndarray:
        """For each action, the first that differs from it only in direction."""
        moves = np.array(self.headings) < FACING
        return np.where(moves, moves.argmax(), np.arange(len(moves))).astype(np.uint8)

    def values(self, mask: int) -> list[int]:
        """All that a field can be, 0 included."""
        count = max(1, len(self.fields[self.masks.index(mask)].values))
        return [number * (mask & -mask) for number in range(count + 1)]

    def word(self, mask: int, value: int) -> str:
        """One field's value, such as "box", "no box" or "locked"."""
        field = self.fields[self.masks.index(mask)]
        names = f"no {field.name}", *(field.values or [field.name])
        return names[(value & mask) // (mask & -mask)]

    def phrase(self, code: int) -> str:
        """What is in a cell, such as "locked red door"."""
        return " ".join(self.word(mask, code) for mask in self.masks[::-1] if code & mask) or "bare"


def look(schema: Schema, now: Situation, action: Array, width: int) -> tuple[Array, Array]:
    """uint8 (width,), an action's context; and the cells of its slots from HERE on, or -1."""
    heading = cells.look_up(np.array(schema.headings, np.int32), action)
    way, strides = jnp.where(heading == FACING, now.facing, heading), grids.strides(now.grid.shape)
    forward, rightward = (cells.look_up(strides.astype(np.int32), way + i & 3) for i in (0, 1))
    count = width - HERE
    places = now.cell + _FORWARD[:count] * forward + _RIGHTWARD[:count] * rightward
    there = (
        ((heading != NOWHERE) | (np.arange(count) == 0)) & (places >= 0) & (places < now.grid.size)
    )
    seen = jnp.where(there, cells.take(now.grid, jnp.where(there, places, 0)), 0)
    label = np.uint8(schema.label_mask)
    alike = (now.hand & label != 0) & ((now.hand ^ seen[1]) & label == 0)
    first = cells.look_up(schema.kinds, action), action, alike, now.hand
    context = jnp.concatenate([jnp.stack([x.astype(jnp.uint8) for x in first]), seen])
    return context, jnp.where(there, places, -1)


def trial_keys(schema: Schema, contexts: Any, by: int) -> tuple[Any, ...]:
    """What a context is a trial of: its action and the cell ahead, with each slot from HAND on.

    These index a table of `trial_table`. `by` is KIND or ACTION. Labels count only by ALIKE.
    """
    slots = np.arange(contexts.shape[-1] - HAND)
    plain = contexts[..., HAND:] & np.uint8(255 - schema.label_mask)
    flag = (slots == 0) * np.uint8(schema.label_mask & -schema.label_mask)
    plain = plain | contexts[..., ALIKE, None] * flag
    return contexts[..., by, None], plain[..., AHEAD - HAND, None], slots, plain


def trial_table(schema: Schema, dtype: Any) -> np.ndarray:
    size = sum(schema.masks) + 1
    return np.zeros((len(schema.actions), size, WIDE - HAND, size), dtype)
