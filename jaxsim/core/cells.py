"""Read or change one cell of each world's grid. The place must be on the grid.

`vmap` pairs every index with its world's number, and on a CPU building those pairs costs more
than the lookup. These treat the whole batch as one long table instead.
"""

from collections.abc import Callable
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.custom_batching import custom_vmap

from jaxsim.core.masked import broadcast_batch

Place = tuple[Array, Array]  # row, column

_TRUSTED: dict[str, Any] = {"mode": "promise_in_bounds", "wrap_negative_indices": False}


def read(grid: Array, place: Place) -> Array:
    return _read(grid, _flat(grid, place))


def take(grid: Array, number: Array) -> Array:
    """`grid.ravel()[number]`."""
    return _read(grid, jnp.int32(number))


def put(grid: Array, number: Array, value: Array) -> Array:
    return _write(grid, jnp.int32(number), value)


def look_up(table: np.ndarray | Array, index: Array) -> Array:
    """`table[index]`, for a table that all worlds share."""
    return jnp.asarray(table).at[index].get(**_TRUSTED)


def write(grid: Array, place: Place, value: Array) -> Array:
    return _write(grid, _flat(grid, place), value)


def add(grid: Array, place: Place, amount: Array) -> Array:
    return _add(grid, _flat(grid, place), amount)


def lower(grid: Array, numbers: Array, values: Array) -> Array:
    """Bring each numbered cell down to the least of its values. Numbers may repeat."""
    return _lower(grid, jnp.int32(numbers), values)


def _flat(grid: Array, place: Place) -> Array:
    return place[0].astype(jnp.int32) * grid.shape[1] + place[1].astype(jnp.int32)


def _batched_as_one_table(function: Callable[..., Array]) -> Callable[..., Array]:
    one = custom_vmap(function)

    @one.def_vmap
    def many(size: int, batched: list[bool], *args: Array) -> tuple[Array, bool]:
        table, index, *rest = broadcast_batch(size, args, tuple(batched))
        if table.size >= 2**31:
            raise ValueError(f"A batch may hold 2**31 cells in all, not {table.size:,}. Split it.")
        world = lax.broadcasted_iota(jnp.int32, index.shape, 0)
        return one(table, index + world * (table.size // size), *rest), True

    return one


@_batched_as_one_table
def _read(table: Array, index: Array) -> Array:
    return table.reshape(-1).at[index].get(**_TRUSTED)


@_batched_as_one_table
def _write(table: Array, index: Array, value: Array) -> Array:
    entry = table.reshape(-1).at[index]
    return entry.set(value, unique_indices=True, **_TRUSTED).reshape(table.shape)


@_batched_as_one_table
def _add(table: Array, index: Array, amount: Array) -> Array:
    entry = table.reshape(-1).at[index]
    return entry.add(amount, unique_indices=True, **_TRUSTED).reshape(table.shape)


@_batched_as_one_table
def _lower(table: Array, index: Array, values: Array) -> Array:
    return table.reshape(-1).at[index].min(values, **_TRUSTED).reshape(table.shape)
