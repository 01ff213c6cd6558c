"""Reach and routes on a grid of cells, for generators and solvers. Nothing crosses an edge."""

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

FAR = np.int16(2**14 - 1)  # the cost of a cell with no route; the sum of two still fits
EAST, SOUTH, WEST, NORTH = range(4)
STEPS = np.array([(0, 1), (1, 0), (0, -1), (-1, 0)], np.int32)  # rows and columns, by direction


def strides(shape: tuple[int, ...]) -> np.ndarray:
    """What a step in each direction adds to a cell's number."""
    return (STEPS @ (shape[-1], 1)).astype(np.int16)


def numbers(shape: tuple[int, ...]) -> np.ndarray:
    """int16 (H, W): the cells, counted along each row from the top left."""
    return np.arange(shape[0] * shape[1], dtype=np.int16).reshape(shape)


def shifted(grid: Array, step: np.ndarray, fill: int | np.generic = 0) -> Array:
    """The value that lies `step` rows and columns from each cell, or `fill` past the edge."""
    edges = [(0, 0, 0)] * (grid.ndim - 2) + [(-n, n, 0) for n in step.tolist()]
    return lax.pad(grid, np.array(fill, grid.dtype), edges)


def around(grid: Array, fill: int | np.generic = 0) -> list[Array]:
    """For each direction, the value in the next cell."""
    return [shifted(grid, step, fill) for step in STEPS]


def beside(mask: Array) -> Array:
    """The cells next to a true one. An integer is as many masks as it has bits."""
    east, south, west, north = around(mask)
    return east | south | west | north


def flood(start: Array, passable: Array) -> Array:
    """The cells that can be walked to from `start`. An integer is as many masks as it has bits."""

    def spread(carry: tuple[Array, Array]) -> tuple[Array, Array]:
        reached = carry[0] | beside(carry[0]) & passable
        return reached, jnp.any(reached != carry[0])

    return lax.while_loop(lambda carry: carry[1], spread, (start, jnp.bool_(True)))[0]


def pack_rows(mask: Array) -> Array:
    """A mask of up to 32 columns as uint32 (H,), with column c in bit c."""
    bits = np.uint32(1) << np.arange(mask.shape[-1], dtype=np.uint32)
    return jnp.sum(jnp.where(mask, bits, 0), axis=-1, dtype=jnp.uint32)


def unpack_rows(rows: Array, width: int) -> Array:
    return rows[:, None] >> np.arange(width, dtype=np.uint32) & 1 == 1


def beside_rows(rows: Array) -> Array:
    """`beside`, for packed rows."""
    padded = jnp.pad(rows, 1)
    return rows << 1 | rows >> 1 | padded[2:] | padded[:-2]


def flood_rows(start: Array, passable: Array) -> Array:
    """`flood`, for packed rows. It is several times as quick."""

    def spread(carry: tuple[Array, Array]) -> tuple[Array, Array]:
        reached = carry[0] | beside_rows(carry[0]) & passable
        reached |= (reached + passable ^ passable) & passable  # a carry runs along a whole passage
        return reached, jnp.any(reached != carry[0])

    return lax.while_loop(lambda carry: carry[1], spread, (start, jnp.bool_(True)))[0]


def costs(start: Array, step: int, toll: Array) -> Array:
    """int16 (H, W): the least cost of arriving at each cell, or FAR.

    `start` has the costs that are known, and FAR elsewhere. Each step costs `step`, and the `toll`
    of the cell that it leaves. So a cell whose toll is FAR can be reached, but not passed.
    """

    def spread(carry: tuple[Array, Array]) -> tuple[Array, Array]:
        cost = carry[0]
        for neighbour in around(carry[0] + toll, FAR):
            cost = jnp.minimum(cost - step, neighbour) + step
        return cost, jnp.any(cost != carry[0])

    return lax.while_loop(lambda carry: carry[1], spread, (start, jnp.bool_(True)))[0]


def distances(sources: Array, passable: Array) -> Array:
    """int16 (H, W): the steps between each passable cell and the nearest source, or FAR."""
    start, toll = (jnp.where(mask, np.int16(0), FAR) for mask in (sources, passable))
    return jnp.where(passable, costs(start, 1, toll), FAR)
