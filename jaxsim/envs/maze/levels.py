"""Turn a grid of walls into a level."""

import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from jaxsim.envs.maze.search import mark, neighbours, reachable
from jaxsim.envs.maze.state import FLOOR, GOAL, MOVES, TILE_SHIFT, WALL, Level


def maze_level(
    walls: ArrayLike,
    start: ArrayLike,
    target: ArrayLike,
    wrap: ArrayLike = False,
    size: ArrayLike | None = None,
) -> Level:
    """A level won at `target`. `size` is the part of `walls` in use, by default all of it."""
    level = _bare_level(walls, start, wrap, size).replace(target=jnp.asarray(target, jnp.int16))
    return _with_goals(level, mark(level.cells.shape, level.target))


def room_level(
    walls: ArrayLike, start: ArrayLike, wrap: ArrayLike = False, size: ArrayLike | None = None
) -> Level:
    """A level won by visiting every cell that is connected to `start`."""
    level = _bare_level(walls, start, wrap, size)
    return _with_goals(level, reachable(level))


def inside(shape: tuple[int, ...], size: Array) -> Array:
    """bool (H, W): the cells that are not padding."""
    rows, cols = np.indices(shape, np.int16, sparse=True)
    return (size[0] > rows) & (size[1] > cols)


def _bare_level(
    walls: ArrayLike, start: ArrayLike, wrap: ArrayLike, size: ArrayLike | None
) -> Level:
    walls = jnp.asarray(walls, bool)
    size = jnp.asarray(walls.shape if size is None else size, jnp.int16)
    floor = ~walls & inside(walls.shape, size)
    cells = jnp.where(floor, jnp.uint8(FLOOR), jnp.uint8(WALL)) << TILE_SHIFT
    beyond = _beside(floor)
    if wrap is not False:  # most generators never wrap, and compile faster without this
        pairs = zip(neighbours(floor, size), beyond, strict=True)
        beyond = [jnp.where(wrap, joined, plain) for joined, plain in pairs]
    for action, is_floor in enumerate(beyond):
        cells |= (floor & is_floor).astype(jnp.uint8) << action
    no_target = jnp.full(2, -1, jnp.int16)
    return Level(cells, size, jnp.asarray(start, jnp.int16), no_target, jnp.asarray(wrap, bool))


def _beside(floor: Array) -> list[Array]:
    """For each action, whether the cell one move away is floor. Beyond the edge it is not."""
    padded, (rows, cols) = jnp.pad(floor, 1), floor.shape
    return [padded[row : row + rows, col : col + cols] for row, col in (MOVES + 1).tolist()]


def _with_goals(level: Level, goals: Array) -> Level:
    return level.replace(cells=jnp.where(goals, level.cells | GOAL << TILE_SHIFT, level.cells))
