"""Rejection sampling on the device. A loop runs until it succeeds, so no result is ever invalid.

A candidate is built from uniform numbers, and a round tries several side by side.
"""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.core import random


def between(share: Any, bounds: tuple[Any, Any]) -> Array:
    return bounds[0] + share * (bounds[1] - bounds[0])


def first_valid[T](
    key: Array, propose: Callable[[Array], tuple[T, Array]], numbers: int, width: int = 8
) -> T:
    """The first candidate that passes. `propose` makes one, and a verdict, of uniform numbers."""

    def try_some(turn: Array) -> tuple[Array, Array]:
        draws = random.uniform(key, (numbers, width), turn)
        valid = jax.vmap(lambda column: propose(column)[1], 1)(draws)
        first = first_true(valid)
        return draws[:, jnp.minimum(first, width - 1)], first < width

    return propose(retry(try_some, jnp.zeros(numbers, jnp.float32)))[0]


def retry[T](attempt: Callable[[Array], tuple[T, Array]], blank: T) -> T:
    """Call `attempt` with 0, 1, 2 and on until it says yes. `blank` is shaped like its result."""

    def again(carry: tuple[Array, T, Array]) -> tuple[Array, T, Array]:
        return carry[0] + 1, *attempt(carry[0])

    start = jnp.int32(0), blank, jnp.bool_(False)
    return lax.while_loop(lambda carry: ~carry[2], again, start)[1]


def first_true(valid: Array) -> Array:
    """The first true place, or else the length. `argmax` and `any` would take two passes."""
    return jnp.where(valid, np.arange(len(valid), dtype=np.int32), len(valid)).min()
