"""Fixed arrays of slots, of which some are in use, and quick ways to sum them up."""

import functools
from collections.abc import Callable
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

_LANES = 32


def _reduce(combine: Callable[[Any, Any], Any], identity: int, values: Array) -> Array:
    # XLA splits a longer reduction into windows, which do not vectorize on a CPU.
    count = values.shape[-1]
    if count > _LANES:
        lanes = np.gcd(count, _LANES)
        parts = (values[..., start : start + lanes] for start in range(0, count, lanes))
        values = functools.reduce(combine, parts)
    return lax.reduce(values, np.array(identity, values.dtype), combine, (values.ndim - 1,))


def total(values: Array) -> Array:
    """The sum along the last axis, in the values' own type."""
    return _reduce(lax.add, 0, values)


def least(values: Array) -> Array:
    """The least of integers along the last axis."""
    return _reduce(lax.min, np.iinfo(values.dtype).max, values)


def greatest(values: Array) -> Array:
    """The greatest of float32 values, none negative. As integers they are in the same order."""
    whole = _reduce(lax.max, 0, lax.bitcast_convert_type(values, jnp.int32))
    return lax.bitcast_convert_type(whole, jnp.float32)


def lowest(values: Array, labels: Any, count: int) -> tuple[Array, Array]:
    """The least of float32 `values`, none negative, and its label, which is under `count`.

    One pass finds both, as the label takes the value's last bits. The lower label wins a tie.
    """
    spare = (1 << (count - 1).bit_length()) - 1
    key = least(lax.bitcast_convert_type(values, jnp.int32) & ~spare | labels)
    return lax.bitcast_convert_type(key & ~spare, jnp.float32), key & spare


def nearest(values: Array) -> tuple[Array, Array]:
    """`lowest`, with the slots' numbers as labels."""
    count = values.shape[-1]
    return lowest(values, np.arange(count, dtype=np.int32), count)


def union(words: Array) -> Array:
    """The bitwise or along the last axis."""
    return _reduce(lax.bitwise_or, 0, words)


def numbers(count: int) -> np.ndarray:
    return np.arange(count, dtype=np.int16)


def first(mask: Array) -> Array:
    """The number of the first true slot, or the count of slots if there is none."""
    return least(jnp.where(mask, numbers(len(mask)), len(mask)))


def last(mask: Array) -> Array:
    """The number of the last true slot, or -1 if there is none."""
    return _reduce(lax.max, -1, jnp.where(mask, numbers(len(mask)), -1))


def pack(flags: Array) -> Array:
    """Up to 16 flags as the bits of a uint16."""
    return union(jnp.where(flags, _bits(len(flags)), 0))


def unpack(word: Array, count: int) -> Array:
    return word.astype(jnp.uint16) & _bits(count) != 0


def _bits(count: int) -> np.ndarray:
    return (1 << np.arange(count)).astype(np.uint16)
