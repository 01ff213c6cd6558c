"""The ray sensor, and the agent's sense of itself."""

from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core import slots
from jaxsim.core.fusion import once
from jaxsim.core.masked import Head, update_where
from jaxsim.envs.arena import buckets
from jaxsim.envs.arena.kinds import Label
from jaxsim.envs.arena.state import MARGIN, RADIUS, SIDE, ArenaState, Slabs, stack
from jaxsim.geometry import planar
from jaxsim.geometry.spatial import Vec, namespace, section

LENGTH = 200
BODY = 7  # health, velocity (right, up, forward) and position


def angles(per_side: int, max_degrees: float) -> np.ndarray:
    """Degrees to the right: straight ahead, and then right and left in turn."""
    number = np.arange(2 * per_side + 1)
    return (number + 1) // 2 * np.where(number % 2, 1, -1) * max_degrees / max(per_side, 1)


def read(cast: Any, count: int) -> tuple[Any, Any]:
    """The label and distance of each ray in an observation. An unlisted class is `NOTHING`."""
    rows = cast.reshape(count, -1)
    classes = rows[:, :-2]
    label = namespace(cast).where(classes.any(1), classes.argmax(1), Label.NOTHING.value)
    return label.astype(np.int32), rows[:, -1] * LENGTH


def body(state: ArenaState) -> Array:
    agent = state.agent
    velocity = agent.velocity.dot(agent.right), agent.velocity.y, agent.velocity.dot(agent.forward)
    return once(stack(state.health, *velocity, *agent.at))


def rays(state: ArenaState, degrees: np.ndarray, classes: int, sizes: buckets.Buckets) -> Array:
    """For each ray: a one-hot class, 1 for a miss, and the distance as a share of `LENGTH`."""
    turn = np.radians(degrees)
    forward = state.agent.forward
    way = planar.rotate(
        (forward.x, forward.z), *np.array([np.cos(turn), -np.sin(turn)], np.float32)
    )
    found: Any = None
    for inside, balls, slabs in buckets.each(sizes, state):
        things = [Head(x, balls) for x in (state.ball_table[:4], state.food.label)]
        things += [Head(x, slabs) for x in (state.slab_table, state.slab_label)]
        if found is None:  # most worlds are small, so it is quicker to do all than to pick them
            found = _cast(None, state.agent.at, way, *(x.array[..., : x.count] for x in things))
        else:
            found = update_where(inside, _cast, found, state.agent.at, way, *things, block=16)
    distance, label = found
    if classes <= Label.DEATH_ZONE:
        label = jnp.where(label == Label.DEATH_ZONE, jnp.int32(Label.BAD), label)
    # The fence stops every ray, so the flag for a miss is always 0.
    place = np.arange(classes + 2, dtype=np.int32)
    named = jnp.float32((place == label[:, None]) & (place < classes))
    return once(jnp.where(place == classes + 1, distance[:, None] / LENGTH, named)).reshape(-1)


def _cast(_: Any, at: Vec, way: planar.Point, *things: Array) -> tuple[Array, Array]:
    """How far the agent could go along each way, and what would stop it."""
    origin, ways = (at.x, at.z), (way[0][:, None], way[1][:, None])
    (x, y, z, radius), ball_label, slab_table, slab_label = things
    reach = jnp.sqrt(jnp.maximum((radius + RADIUS) ** 2 - (y - at.y) ** 2, 0))
    outlines = planar.disc(x, z, reach), section(Slabs.of(slab_table).shape, at.y, RADIUS)
    fence = [
        (jnp.where(rate > 0, SIDE - place, place) - RADIUS) / (jnp.abs(rate) + 1e-9)
        for place, rate in zip(origin, way, strict=True)
    ]
    distance, label = jnp.maximum(jnp.minimum(*fence), 0), jnp.int32(Label.ARENA)
    for outline, labels in zip(outlines, (ball_label, slab_label), strict=True):
        far = planar.cast(origin, ways, outline)
        seen = (labels != Label.NOTHING) & (outline.radius > 0) & (far > -MARGIN)
        far, what = slots.lowest(jnp.where(seen, jnp.maximum(far, 1e-9), LENGTH), labels, 32)
        distance, label = jnp.minimum(far, distance), jnp.where(far < distance, what, label)
    return distance, label
