"""The arena's ray observation in named parts, and its actions."""

from typing import Any, NamedTuple

import jax.numpy as jnp
from jax import Array

from jaxsim.envs.arena.kinds import Label
from jaxsim.envs.arena.rays import BODY, LENGTH
from jaxsim.geometry.spatial import Vec

RIGHT, LEFT, FORWARD, BACK = 1, 2, 3, 6  # an action is a move plus a turn


class Senses(NamedTuple):
    label: Array  # int32 (rays,), NOTHING for a class that the observation does not list
    distance: Array  # float32 (rays,)
    health: Array
    velocity: Vec  # right, up and forward
    at: Vec

    @classmethod
    def of(cls, obs: Any, num_rays: int) -> "Senses":
        obs = jnp.asarray(obs["rays"] if isinstance(obs, dict) else obs)
        rays, body = obs[:-BODY].reshape(num_rays, -1), obs[-BODY:]
        classes = rays[:, :-2]
        label = jnp.where(classes.any(1), classes.argmax(1), Label.NOTHING.value).astype(jnp.int32)
        return cls(label, rays[:, -1] * LENGTH, body[0], Vec(*body[1:4]), Vec(*body[4:]))
