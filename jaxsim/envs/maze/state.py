"""The arrays that describe a maze and an episode in it. Places are (row, column) from top left."""

import jax.numpy as jnp
import numpy as np
from flax import struct
from jax import Array

MAX_SIDE = 101

UP, DOWN, LEFT, RIGHT = range(4)
MOVES = np.array([(-1, 0), (1, 0), (0, -1), (0, 1)], np.int16)  # by action

# A goal is a cell that must still be reached: a maze's target, or a room's unvisited floor.
FLOOR, WALL, GOAL, AGENT = range(4)
TILE_SHIFT = 4


class Level(struct.PyTreeNode):
    """A map. Arrays are padded with wall below and to the right, so unlike maps can be batched."""

    # uint8 (H, W). Bit a says that action a leads somewhere; the tile is above TILE_SHIFT.
    # A step then needs one lookup, where walls alone would need five.
    cells: Array
    size: Array  # int16 (2,), rows and columns before padding
    start: Array  # int16 (2,)
    target: Array  # int16 (2,), or -1 in a room
    wrap: Array  # bool (), whether opposite edges are joined

    @property
    def tiles(self) -> Array:
        """uint8 (H, W): FLOOR, WALL or GOAL."""
        return self.cells >> TILE_SHIFT

    @property
    def walls(self) -> Array:
        """bool (H, W)."""
        return self.tiles == WALL


class MazeState(struct.PyTreeNode):
    level: Level
    row: Array  # int16 ()
    col: Array  # int16 ()
    here: Array  # uint8 (), the agent's entry of `level.cells`
    time: Array  # int32 (), steps taken
    counts: Array | None  # int32 (H, W), visits on floor and hits on walls; SI2 ids only
    unvisited: Array | None  # int16 (), cells left to visit; rooms only

    @property
    def position(self) -> Array:
        """int16 (2,)."""
        return jnp.stack([self.row, self.col], axis=-1)

    @property
    def valid_actions(self) -> Array:
        """bool (4,): which actions would move the agent."""
        return unpack_moves(self.here)

    @property
    def visits(self) -> Array:
        """int32 (H, W): how often each cell was entered. The start begins at 1."""
        return jnp.where(self.level.walls, 0, self._recorded())

    @property
    def hits(self) -> Array:
        """int32 (H, W): how often each wall was walked into."""
        return jnp.where(self.level.walls, self._recorded(), 0)

    def _recorded(self) -> Array:
        if self.counts is None:
            raise AttributeError("Only Maze-v0 and Room-v0 count visits and hits.")
        return self.counts


def unpack_moves(cells: Array) -> Array:
    """bool (..., 4): the actions that lead somewhere from these cells."""
    return (cells[..., None] >> np.arange(4, dtype=np.uint8)) & 1 == 1
