"""Plane geometry in int16, which gives the same bits on every backend.

x runs right and y down. A heading counts clockwise from up, with TURN steps to the circle.
"""

import jax.numpy as jnp
from jax import Array

TURN = 1024
UNIT = 64  # the length of a `direction`
MAX_REACH = 120  # of `within`, so that two squares add up inside an int16


def _sine(heading: Array) -> Array:
    # A cubic over one quarter of the circle, mirrored into the others. It is within 2%.
    ramp = (TURN // 4 - jnp.abs((heading & (TURN // 2 - 1)) - TURN // 4)) >> 2
    height = ramp * (199 - ((ramp * ramp >> 6) * 71 >> 6)) >> 7
    return jnp.where(heading & (TURN // 2), -height, height)


def direction(heading: Array) -> tuple[Array, Array]:
    """A vector of length UNIT."""
    return _sine(heading), _sine(heading - TURN // 4)


def along(way: tuple[Array, Array], length: Array | int) -> tuple[Array, Array]:
    """A `direction`, made `length` long. The length must be under 512."""
    return (way[0] * length + UNIT // 2) >> 6, (way[1] * length + UNIT // 2) >> 6


def within(dx: Array, dy: Array, reach: Array | int) -> Array:
    """Whether the offset is shorter than `reach`."""
    dx, dy = jnp.minimum(jnp.abs(dx), MAX_REACH), jnp.minimum(jnp.abs(dy), MAX_REACH)
    return dx * dx + dy * dy < reach * reach


def length(dx: Array, dy: Array) -> Array:
    """The length of an offset, to within 7%."""
    dx, dy = jnp.abs(dx), jnp.abs(dy)
    return jnp.maximum(dx, dy) + (jnp.minimum(dx, dy) * 3 >> 3)


def octant(dx: Array, dy: Array) -> Array:
    """The nearest compass direction: 0 is up, and 7 is up and to the left."""
    across, down = jnp.abs(dx), jnp.abs(dy)
    # 5 / 12 is close to the tangent of 22.5 degrees.
    right = jnp.int16(12 * across > 5 * down) + jnp.int16(5 * across > 12 * down)
    right = jnp.where(dy > 0, 4 - right, right)
    return jnp.where(dx < 0, -right, right) & 7


def turn_towards(way: tuple[Array, Array], dx: Array, dy: Array, rate: Array) -> Array:
    """A turn of at most `rate` from a `direction` towards an offset shorter than 1,000."""
    dx, dy = dx >> 1, dy >> 1
    aside, ahead = way[0] * dy - way[1] * dx, way[0] * dx + way[1] * dy
    # Ease off when nearly there, or the heading would swing to and fro.
    rate = jnp.where(jnp.abs(aside) < ahead >> 3, jnp.minimum(rate, TURN // 128), rate)
    return jnp.where(aside < 0, -rate, rate)
