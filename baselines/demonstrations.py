"""Whole episodes of a scripted player, to learn from by imitation."""

from typing import Any

import jax
import jax.numpy as jnp
from flax import struct
from jax import Array

import jaxsim
from baselines.solvers import solver


class Demonstrations(struct.PyTreeNode):
    """The first four start with the axes (num_episodes, max_steps), and are 0 past an end."""

    obs: Any  # what was seen before each action
    action: Array
    reward: Array
    valid: Array  # bool, whether the step is part of the episode
    solved: Array  # bool (num_episodes,); false too if `max_steps` cut the episode short


def demonstrations(
    env: Any, params: Any, key: Array, *, num_episodes: int, max_steps: int
) -> Demonstrations:
    """Play `num_episodes` episodes with `solver(env, params)`."""
    player = solver(env, params)
    return _first_episodes(
        jaxsim.rollout(env, params, player, key, num_envs=num_episodes, num_steps=max_steps)
    )


@jax.jit
def _first_episodes(batch: jaxsim.Batch) -> Demonstrations:
    batch = jax.tree.map(lambda x: x.swapaxes(0, 1), batch)
    ended = batch.terminated | batch.truncated
    valid = jnp.cumsum(ended, axis=1) == ended

    def mask(array: Array) -> Array:
        return array * jnp.expand_dims(valid, range(2, array.ndim))

    obs, action, reward = jax.tree.map(mask, (batch.obs, batch.action, batch.reward))
    return Demonstrations(obs, action, reward, valid, jnp.any(batch.success & valid, axis=1))
