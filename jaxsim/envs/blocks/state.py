"""The arrays of a game of blocks, and what tells the four games apart."""

from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from flax import struct
from jax import Array

from jaxsim.geometry import grids

NOOP, RIGHT, LEFT, UP, DOWN = range(5)
ACTIONS = np.array([RIGHT, DOWN, LEFT, UP], np.int32)  # for each of `grids.STEPS`

# A box or the avatar on a goal is the sum of the two. A hole, or cheese, is a goal.
FLOOR, GOAL, BOX, AVATAR, WALL, TRAP = 0, 1, 2, 4, 6, 7


class Game(NamedTuple):
    goal: str  # its name in the entity dictionary
    pushes: bool  # whether boxes go to the goals; otherwise the avatar does
    swallows: bool  # whether a box that reaches a goal vanishes
    step_reward: float


CLASSIC = Game("goal", pushes=True, swallows=False, step_reward=-0.1)
HOLES = Game("hole", pushes=True, swallows=True, step_reward=0)
LABYRINTH = Game("goal", pushes=False, swallows=False, step_reward=0)
CHEESE = LABYRINTH._replace(goal="cheese")


class BlocksState(struct.PyTreeNode):
    """A level is the state that it starts in. Walls keep the avatar off the edge of the grid."""

    grid: Array  # uint8 (H, W), tiles
    cell: Array  # int16 (), the avatar's: row * W + column
    left: Array  # int16 (), boxes that are not on a goal, or goals still to touch
    lost: Array  # bool (), whether a trap has taken the avatar
    time: Array  # int32 (), steps taken

    @property
    def position(self) -> Array:
        """int16 (2,), the avatar's row and column."""
        return jnp.stack(jnp.divmod(self.cell, self.grid.shape[-1]), axis=-1)


def is_box(tiles: Any) -> Any:
    return tiles >> 1 == BOX >> 1


def is_avatar(tiles: Any) -> Any:
    return tiles >> 1 == AVATAR >> 1


def is_goal(tiles: Any) -> Any:
    return (tiles & GOAL == GOAL) & (tiles < WALL)


def level_of(grid: Any, game: Game) -> BlocksState:
    """The first state on a grid of tiles, or on each of a stack. NumPy arrays stay NumPy."""
    axes, arrays = (-2, -1), np if isinstance(grid, np.ndarray) else jnp
    cell = (is_avatar(grid) * grids.numbers(grid.shape[-2:])).sum(axes, dtype=np.int16)
    left = (grid == (BOX if game.pushes else GOAL)).sum(axes, dtype=np.int16)
    return BlocksState(
        grid, cell, left, ~is_avatar(grid).any(axes), arrays.zeros_like(cell, np.int32)
    )
