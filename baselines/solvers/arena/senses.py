"""The arena's ray observation in named parts, and how to steer with its actions."""

from typing import Any, NamedTuple

import jax.numpy as jnp
from jax import Array

from jaxsim.envs.arena.rays import BODY, read
from jaxsim.envs.arena.state import BACK, FORWARD, LEFT, RIGHT
from jaxsim.geometry.planar import Point, rotate
from jaxsim.geometry.spatial import Vec


class Senses(NamedTuple):
    label: Array  # int32 (rays,), NOTHING for a class that the observation does not list
    distance: Array  # float32 (rays,)
    health: Array
    velocity: Vec  # right, up and forward
    at: Vec

    @classmethod
    def of(cls, obs: Any, num_rays: int) -> Senses:
        obs = jnp.asarray(obs["rays"] if isinstance(obs, dict) else obs)
        body = obs[-BODY:]
        return cls(*read(obs[:-BODY], num_rays), body[0], Vec(*body[1:4]), Vec(*body[4:]))


def steer(way: Point, speed: Any, forward: Point, velocity: Point, reverse: Any = 0.0) -> Array:
    """The action that heads along `way` at up to `speed`. All are (x, z).

    The agent is as quick backwards as forwards, so it uses whichever end is nearer to the way.
    `reverse` is added to the cosine at which that changes.
    """
    length = jnp.sqrt(way[0] ** 2 + way[1] ** 2) + 1e-6
    way = way[0] / length, way[1] / length
    along, drift = rotate(velocity, way[0], -way[1])
    # Lean against a skid.
    ahead, left = rotate(rotate((speed + 2, -drift), *way), forward[0], -forward[1])
    length = jnp.sqrt(ahead**2 + left**2)
    backs = ahead < reverse * length
    ahead, left = (jnp.where(backs, -x, x) / length for x in (ahead, left))
    turn = jnp.where((jnp.abs(left) < 0.053) & (ahead > 0), 0, jnp.where(left > 0, LEFT, RIGHT))
    move = jnp.where((ahead > 0.93) & (along < speed), jnp.where(backs, BACK, FORWARD), 0)
    return (move + turn).astype(jnp.int32)
