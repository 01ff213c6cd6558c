"""The passages of a random maze with one route between any two cells."""

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.core import random


def passages(key: Array, shape: tuple[int, int]) -> Array:
    """bool (H, W): junctions at even places, and the doors between them that form a tree."""
    junctions = np.full(shape, -1, np.int32)
    count = junctions[::2, ::2].size
    junctions[::2, ::2] = np.arange(count).reshape(junctions[::2, ::2].shape)
    padded = np.pad(junctions, 1, constant_values=-1)
    before = np.maximum(padded[:-2, 1:-1], padded[1:-1, :-2])
    after = np.maximum(padded[2:, 1:-1], padded[1:-1, 2:])
    doors = np.nonzero((before >= 0) & (after >= 0))
    # An even side leaves a last line of cells with a junction on one side only: dead ends.
    always = (junctions >= 0) | ((before >= 0) & (after < 0))
    weights = random.bits(key, doors[0].shape)
    tree = _spanning_tree(count, before[doors], after[doors], weights)
    return jnp.asarray(always).at[doors].set(tree)


def _spanning_tree(count: int, one: np.ndarray, other: np.ndarray, weights: Array) -> Array:
    """Which edges form the minimum spanning tree. The weights must be distinct.

    Boruvka's method joins every group to its nearest at once, so it takes log(count) rounds.
    """
    nodes = jnp.asarray(np.arange(count, dtype=np.int32))
    heaviest = np.uint32(2**32 - 1)

    def join(carry: tuple[Array, Array]) -> tuple[Array, Array]:
        group, tree = carry
        a, b = group[one], group[other]
        offers = jnp.where(a != b, weights, heaviest)
        best = jnp.full(count, heaviest).at[a].min(offers).at[b].min(offers)
        a_takes, b_takes = (a != b) & (best[a] == weights), (a != b) & (best[b] == weights)
        # When two groups take the same edge, only one points at the other.
        parent = nodes.at[jnp.where(a_takes, a, count)].set(b, mode="drop")
        parent = parent.at[jnp.where(b_takes & ~a_takes, b, count)].set(a, mode="drop")
        root = lax.while_loop(lambda p: jnp.any(p[p] != p), lambda p: p[p], parent)
        return root[group], tree | a_takes | b_takes

    first = (nodes, jnp.zeros(len(one), bool))
    return lax.while_loop(lambda carry: jnp.any(carry[0] != carry[0][0]), join, first)[1]
