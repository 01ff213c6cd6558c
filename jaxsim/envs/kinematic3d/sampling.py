"""Placing objects at random. They all start square to the axes."""

from collections.abc import Callable
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.core import random
from jaxsim.core.rejection import first_valid
from jaxsim.envs.kinematic3d import hulls
from jaxsim.envs.kinematic3d.state import SIZE
from jaxsim.envs.kinematic3d.task import cuboid
from jaxsim.geometry.solids import HALF, ORIGIN

MARGIN = 1e-5  # kept between things, so that rounding cannot make them overlap later
CHASSIS = cuboid(hulls.CHASSIS[ORIGIN], hulls.CHASSIS[HALF])
NOWHERE = cuboid((99, 99, 99), (0, 0, 0))


def overlap(one: Any, others: Any) -> Array:
    """Seen from above, for cuboids' features on the last axis."""
    apart, reach = abs(one - others), one[..., SIZE] + others[..., SIZE] + MARGIN
    return (apart[..., 0] < reach[..., 0]) & (apart[..., 1] < reach[..., 1])


def in_turn(
    key: Array, objects: Any, count: int, propose: Callable[..., tuple[Array, Array]], numbers: int
) -> Array:
    """Add `count` objects after these. Each is drawn again until it is valid.

    `propose(index, objects, uniform)` returns an object's features and a verdict. The objects still
    to come are NOWHERE.
    """
    start, objects = len(objects), jnp.vstack([objects, np.tile(NOWHERE, (count, 1))])

    def add(index: Array, objects: Array) -> Array:
        own_key = random.fold_in(key, index)
        new = first_valid(own_key, lambda draws: propose(index, objects, draws), numbers)
        return jnp.where(np.arange(len(objects))[:, None] == index, new, objects)

    return lax.fori_loop(jnp.int32(start), jnp.int32(start + count), add, objects)
