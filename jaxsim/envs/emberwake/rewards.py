"""What a step earns."""

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core import slots
from jaxsim.envs.emberwake.state import HEAT, EmberwakeState, pixels
from jaxsim.geometry import fixed

KINDS = ("dense", "sparse", "shaped")
_FAR = 800  # pixels, the field's diagonal


def reward(kind: str, before: EmberwakeState, after: EmberwakeState) -> Array:
    if kind == "sparse":
        return jnp.float32(after.finished - before.finished)
    points = after.score - before.score + 100 * (after.lives - before.lives)
    if kind == "dense":
        return jnp.float32(points) * np.float32(0.01)
    same_level = after.level.number == before.level.number
    progress = jnp.where(same_level, _way_left(before) - _way_left(after), 0)
    return jnp.float32(4 * points + progress) * np.float32(0.0025)


def _way_left(state: EmberwakeState) -> Array:
    """The pixels to the nearest unlit beacon, and more for each such beacon, the colder it is."""
    (x, y), unlit = pixels(state.skiff), state.level.has_beacon & ~state.beacons.lit
    distances = fixed.length(state.level.beacons[0] - x, state.level.beacons[1] - y)
    each = _FAR - 4 * (state.beacons.heat >> HEAT)
    return slots.total(unlit * each) + unlit.any() * slots.least(jnp.where(unlit, distances, _FAR))
