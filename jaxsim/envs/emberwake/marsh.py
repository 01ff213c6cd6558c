"""What a level does to things on it. Places here are in pixels."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core.fusion import once
from jaxsim.envs.emberwake.state import FINE, HAAR, HAARS, HEIGHT, WIDTH, Creatures, Level, pixels
from jaxsim.geometry import fixed


def _any_disc(discs: tuple[Array, ...], x: Array, y: Array, radius: Array | int) -> Array:
    disc_x, disc_y, size = (jnp.expand_dims(row, range(1, 1 + np.ndim(x))) for row in discs)
    return jnp.max(jnp.int16(fixed.within(x - disc_x, y - disc_y, size + radius)), axis=0) > 0


@jax.jit  # traced once for each shape
def on_land(level: Level, x: Array, y: Array, radius: Array | int = 0) -> Array:
    """Whether a disc overlaps an islet."""
    return _any_disc(tuple(level.islets), x, y, radius)


def fog_banks(creatures: Creatures) -> tuple[Array, Array, Array]:
    """The x, y and radius of each haar. The radius is 0 where there is none."""
    haars = jax.tree.map(lambda column: column[HAARS], creatures)
    return *pixels(haars), once(jnp.where(haars.surfaced & (haars.kind == HAAR), haars.radius, 0))


@jax.jit
def in_fog(creatures: Creatures, x: Array, y: Array) -> Array:
    return _any_disc(fog_banks(creatures), x, y, 0)


def in_field(x: Array, y: Array) -> Array:
    return (x >= 0) & (x < WIDTH) & (y >= 0) & (y < HEIGHT)


def keep_in(x: Array, y: Array, radius: Array) -> tuple[Array, Array]:
    """The nearest place, in sixteenths like `x` and `y`, where a disc is inside the field."""
    edge = radius << FINE
    return jnp.clip(x, edge, (WIDTH << FINE) - edge), jnp.clip(y, edge, (HEIGHT << FINE) - edge)


def at_edge(x: Array, y: Array, radius: Array) -> Array:
    """Whether `keep_in` has stopped a disc."""
    room = jnp.minimum(jnp.minimum(x, (WIDTH << FINE) - x), jnp.minimum(y, (HEIGHT << FINE) - y))
    return room <= radius << FINE


def current_at(level: Level, x: Array, y: Array) -> tuple[Array, Array]:
    """The water's speed, in sixteenths of a pixel each tick. A positive whirl is clockwise."""
    drift_x, drift_y, whirl = level.current
    return (
        drift_x + (((HEIGHT // 2 - y) * whirl + 128) >> 8),
        drift_y + (((x - WIDTH // 2) * whirl + 128) >> 8),
    )
