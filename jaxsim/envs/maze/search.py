"""Neighbours and distances on a map, for generators, file checks and solvers."""

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.envs.maze.state import MOVES, Level

FAR = np.int16(2**15 - 2)  # the distance of a cell with no route; one more still fits


def neighbours(grid: Array, size: Array) -> list[Array]:
    """For each action, the value one move away from each cell, as if the edges were joined."""
    result = []
    for axis in (0, 1):
        index = np.indices(grid.shape, np.int16, sparse=True)[axis]
        last = size[axis] - 1
        first_line, last_line = (lax.dynamic_slice_in_dim(grid, i, 1, axis) for i in (0, last))
        result.append(jnp.where(index == 0, last_line, jnp.roll(grid, 1, axis)))
        result.append(jnp.where(index == last, first_line, jnp.roll(grid, -1, axis)))
    return result


def around(grid: Array, position: Array, size: Array) -> Array:
    """`neighbours` of one cell, as an array (4,)."""
    places = (position + MOVES) % size
    return grid[places[:, 0], places[:, 1]]


def distances(level: Level, sources: Array, until: Array | None = None) -> Array:
    """int16 (H, W): the moves from each cell to the nearest true cell of `sources`, or FAR.

    The search stops early once it reaches the place `until`.
    """

    def spread(carry: tuple[Array, Array]) -> tuple[Array, Array]:
        old = new = carry[0]
        for action, beyond in enumerate(neighbours(old, level.size)):
            is_open = level.cells & (1 << action) != 0
            new = jnp.where(is_open, jnp.minimum(new, beyond + 1), new)
        going = jnp.any(new != old)
        return new, going if until is None else going & (new[until[0], until[1]] == FAR)

    start = jnp.where(sources, np.int16(0), FAR)
    return lax.while_loop(lambda carry: carry[1], spread, (start, jnp.bool_(True)))[0]


def mark(shape: tuple[int, ...], place: Array) -> Array:
    """bool (H, W), true at `place` alone."""
    flat = np.arange(shape[0] * shape[1], dtype=np.int16)
    return jnp.equal(flat, place[0] * shape[1] + place[1]).reshape(shape)


def reachable(level: Level) -> Array:
    """bool (H, W): the cells connected to the start."""
    return distances(level, mark(level.cells.shape, level.start)) < FAR
