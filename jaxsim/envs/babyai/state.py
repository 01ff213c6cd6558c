"""The arrays of a BabyAI episode. A cell is known by its number, `y * width + x`."""

from typing import Any

import jax.numpy as jnp
import numpy as np
from flax import struct
from jax import Array

LEFT, RIGHT, FORWARD, PICK_UP, DROP, TOGGLE, DONE = range(7)

# A code is one byte: minigrid's number for a kind, then its colour's, then a door's state.
UNSEEN, EMPTY, WALL, DOOR, KEY, BALL, BOX, AGENT = 0, 1, 2, 4, 5, 6, 7, 10
KINDS = {"door": DOOR, "key": KEY, "ball": BALL, "box": BOX}
COLOURS = ("red", "green", "blue", "purple", "yellow", "grey")
RED, GREEN, BLUE, PURPLE, YELLOW, GREY = range(6)
OPEN, CLOSED, LOCKED = range(3)

# Where a thing is when it is on no cell. None of these is next to a cell.
NOWHERE, HELD, BOXED = np.int16(-1000), np.int16(-1001), np.int16(-1002)


def encode(kind: Any, colour: Any = 0, state: Any = 0) -> Any:
    return kind | colour << 3 | state << 6


def kind_of(code: Any) -> Any:
    return code & 7


def colour_of(code: Any) -> Any:
    return code >> 3 & 7


def state_of(code: Any) -> Any:
    return code >> 6


WALL_CODE = encode(WALL, GREY)


def is_clear(code: Any) -> Any:
    """Whether the agent can stand on this."""
    return (code == EMPTY) | (code & encode(7, 0, 3) == DOOR)


class Things(struct.PyTreeNode):
    """Doors and objects, one to a slot. A BOXED thing is inside the thing in the slot before."""

    code: Array  # uint8 (N,), kind and colour, or 0 in an unused slot; the grid has a door's state
    cell: Array  # int16 (N,), or NOWHERE, HELD or BOXED
    remembered: Array  # int16 (N,), `cell` as it was at the start or at the last drop action
    # uint8 (N,). Bit c says that clause c is about it, and bit 4 + c that clause c puts next to it.
    named: Array


class Mission(struct.PyTreeNode):
    """Up to four clauses. Each uint8 () has bit c for the c-th clause of the sentence."""

    tokens: Array  # uint8 (72,), the sentence, then zeros
    go: Array
    pick: Array
    open: Array
    put: Array
    strict: Array  # the clauses that a wrong pickup or door fails
    first: Array  # the clauses that must be finished before the rest count
    max_steps: Array  # int32 ()


class BabyAIState(struct.PyTreeNode):
    """A level is the state that it starts in."""

    grid: Array  # uint8 (H, W), codes
    things: Things
    cell: Array  # int16 (), the agent's
    direction: Array  # int32 (): 0 east, 1 south, 2 west, 3 north
    carrying: Array  # uint8 (), a code, or EMPTY
    mission: Mission
    pending: Array  # uint8 (), a bit for each unfinished clause
    failed: Array  # bool ()
    time: Array  # int32 (), steps taken

    @property
    def position(self) -> Array:
        """int16 (2,), the agent's x and y."""
        return jnp.stack(jnp.divmod(self.cell, self.grid.shape[-1])[::-1], axis=-1)

    @property
    def ahead(self) -> Array:
        """int16 (), the cell that the agent faces."""
        stride = jnp.where(self.direction & 1 == 1, np.int16(self.grid.shape[-1]), np.int16(1))
        return self.cell + jnp.where(self.direction < 2, stride, -stride)

    @property
    def active(self) -> Array:
        """uint8 (), the clauses that count now."""
        early = self.pending & self.mission.first
        return jnp.where(early != 0, early, self.pending)
