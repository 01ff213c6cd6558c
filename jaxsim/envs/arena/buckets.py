"""Arenas of unlike sizes in one batch.

Every world's arrays are as long as the largest arena needs, and its objects come first. Heavy work
is done for each bucket of worlds apart, on just the slots that the bucket uses.
"""

from collections.abc import Iterator
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.envs.arena.state import ArenaState

Buckets = tuple[tuple[int, int], ...]  # slots for balls and slabs, of all but the last bucket

_SIZES = (8, 16), (16, 48)


def choose(needs: np.ndarray) -> Buckets:
    """Buckets for arenas that need these slots (arenas, 2). Only one that halves the work pays."""
    chosen = []
    for size in _SIZES:
        fits = (needs <= size).all(1)
        if fits.any() and (needs > 2 * np.array(size)).any():
            chosen.append(size)
            needs = needs[~fits]
    return tuple(chosen)


def number(buckets: Buckets, needs: Array) -> Array:
    """The first bucket that is large enough."""
    return jnp.int32(sum(jnp.any(needs > np.array(size, np.int32)) for size in buckets))


def each(buckets: Buckets, state: ArenaState) -> Iterator[tuple[Any, Any, Any]]:
    """For each bucket: whether this world is in it, and how many ball and slab slots it uses."""
    for index, (balls, slabs) in enumerate((*buckets, (None, None))):
        yield state.bucket == index if buckets else True, balls, slabs


def block(slabs: int | None, state: ArenaState) -> int:
    """How many spheres to test against slabs together. Large arenas are rare, and dear to pad."""
    slabs = slabs or len(state.slab_label)
    return 128 if slabs <= 32 else 32 if slabs <= 64 else 8
