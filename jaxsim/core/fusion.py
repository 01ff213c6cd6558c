"""A say in which loops the compiler makes."""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax


def once[T](tree: T) -> T:
    """Arrays as they are, but each worked out once and kept in memory.

    XLA copies cheap operations into every loop that uses their result, however long the chain.
    """
    # One barrier for the whole tree would keep its unused arrays alive.
    return jax.tree.map(lax.optimization_barrier, tree)


def interleave(arrays: Sequence[Array]) -> Array:
    """`jnp.stack` on a new last axis, in a form that vectorizes on a CPU."""
    place, result = np.arange(len(arrays), dtype=np.int8), arrays[0][..., None]
    for number, array in enumerate(arrays[1:], 1):
        result = jnp.where(place == number, array[..., None], result)
    return result
