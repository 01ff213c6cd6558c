"""How an episode starts, moves and ends."""

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from jaxsim.core import cells
from jaxsim.core.errors import check_one_action
from jaxsim.envs.maze.search import mark
from jaxsim.envs.maze.state import DOWN, GOAL, LEFT, RIGHT, TILE_SHIFT, UP, Level, MazeState


def begin(level: Level, *, counted: bool, room: bool) -> MazeState:
    row, col = level.start
    return MazeState(
        level=level,
        row=row,
        col=col,
        here=cells.read(level.cells, (row, col)),
        time=jnp.int32(0),
        counts=mark(level.cells.shape, level.start).astype(jnp.int32) if counted else None,
        unvisited=jnp.sum(level.tiles == GOAL, dtype=jnp.int16) - 1 if room else None,
    )


def move(state: MazeState, action: ArrayLike) -> tuple[MazeState, Array]:
    """The next state and the reward. Anything but 0, 1, 2 or 3 is a step on the spot."""
    check_one_action(action)
    level, (row, col, on_map, moves) = state.level, ahead(state, action)
    counts, unvisited, reward = state.counts, state.unvisited, jnp.float32(-1)
    if counts is not None:
        # Whether the cell ahead is floor or wall, its count goes up: a visit, or a hit.
        counts = cells.add(counts, (row, col), on_map.astype(jnp.int32))

    row, col = jnp.where(moves, row, state.row), jnp.where(moves, col, state.col)
    if counts is not None and unvisited is not None:
        is_new = moves & (cells.read(counts, (row, col)) == 1)
        unvisited, reward = unvisited - is_new, reward + is_new

    here = cells.read(level.cells, (row, col))
    return MazeState(level, row, col, here, state.time + 1, counts, unvisited), reward


def ahead(state: MazeState, action: ArrayLike) -> tuple[Array, Array, Array, Array]:
    """The row and column that an action aims at, whether that is on the map, and if it is open."""
    # Comparing, not indexing, gives NaN and out-of-range actions their meaning at no cost.
    up, down, left, right = (
        jnp.equal(action, a).astype(jnp.int16) for a in (UP, DOWN, LEFT, RIGHT)
    )
    wanted = (up << UP | down << DOWN | left << LEFT | right << RIGHT).astype(jnp.uint8)
    row, off_rows = _wrapped(state.row + down - up, state.level.size[0])
    col, off_cols = _wrapped(state.col + right - left, state.level.size[1])
    return row, col, state.level.wrap | ~(off_rows | off_cols), state.here & wanted != 0


def solved(state: MazeState) -> Array:
    if state.unvisited is not None:
        return state.unvisited == 0
    return state.here >> TILE_SHIFT == GOAL


def _wrapped(place: Array, size: Array) -> tuple[Array, Array]:
    """A coordinate at most one step off the map, brought back on; and whether it was off."""
    below, above = place < 0, place >= size
    return jnp.where(below, size - 1, jnp.where(above, 0, place)), below | above
