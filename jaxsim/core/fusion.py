"""A say in which loops the compiler makes."""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax


def once[T](tree: T) -> T:
    """Arrays as they are, but each worked out once and kept in memory.

    XLA copies cheap operations into every loop that uses their result, however long the chain.
    It never copies a division, and LLVM later removes this one, since its divisor is always 1.
    `lax.optimization_barrier` would say this plainly, but jax 0.10 drops it too early on a CPU.
    """
    return jax.tree.map(_divide_by_one, tree)


def interleave(arrays: Sequence[Array]) -> Array:
    """`jnp.stack` on a new last axis, in a form that vectorizes on a CPU."""
    place, result = np.arange(len(arrays), dtype=np.int8), arrays[0][..., None]
    for number, array in enumerate(arrays[1:], 1):
        result = jnp.where(place == number, array[..., None], result)
    return result


def _divide_by_one(array: Array) -> Array:
    if array.dtype == bool:
        return _divide_by_one(array.astype(jnp.int16)) != 0
    if array.dtype == jnp.float32:
        whole = lax.bitcast_convert_type(array, jnp.int32)
        return lax.bitcast_convert_type(_divide_by_one(whole), jnp.float32)
    return lax.div(array, (array | 1) & 1)
