"""Improve the policy on one batch of experience."""

from typing import Any

import jax
import jax.numpy as jnp
import optax
from flax import struct
from jax import Array, lax

from baselines.ppo.config import Config
from baselines.ppo.policy import TrainedPolicy
from jaxsim.core import random
from jaxsim.core.sharding import Shards


class Samples(struct.PyTreeNode):
    """Every array starts with the axes (num_steps, num_envs)."""

    obs: Any
    first: Array
    output: Array
    log_prob: Array
    advantage: Array
    target: Array  # for the critic


def optimizer(config: Config, rate: Any = 0.0) -> optax.GradientTransformation:
    # One flat vector needs a few operations where a tree needs a few for each array.
    clip = optax.clip_by_global_norm(config.max_grad_norm)
    return optax.flatten(optax.chain(clip, optax.adam(rate, eps=1e-5)))


def update(
    config: Config,
    rate: Array | float,
    policy: TrainedPolicy,
    optimizer_state: Any,
    memory: Array,
    samples: Samples,
    key: Array,
    shards: Shards,
) -> tuple[TrainedPolicy, Any]:
    """All the epochs of one update. `memory` is the network's, from before the first sample."""
    times = jnp.arange(config.num_steps)[:, None]

    def descend(carry: tuple[Any, Any], worlds: Array) -> tuple[tuple[Any, Any], None]:
        weights, state = carry
        minibatch = jax.tree.map(lambda x: x[times, worlds], samples)
        gradient = jax.grad(_loss)(weights, policy, config, memory[worlds[0]], minibatch)
        change, state = optimizer(config, rate).update(shards.mean(gradient), state)
        return (optax.apply_updates(weights, change), state), None

    own = config.replace(num_envs=len(memory))  # this device's share
    plan = jax.vmap(lambda key: minibatches(own, key))(random.keys(key, config.num_epochs))
    plan = plan.reshape(-1, *plan.shape[2:])
    (weights, optimizer_state), _ = lax.scan(descend, (policy.weights, optimizer_state), plan)
    return policy.replace(weights=weights), optimizer_state


def minibatches(config: Config, key: Array) -> Array:
    """One epoch, as the worlds to take at each time: int32 (num_minibatches, num_steps, size).

    Shuffling the worlds and turning that order at each time mixes well, and spares a long sort.
    A recurrent network needs whole sequences, so its order stays put.
    """
    order_key, turn_key = random.split(key)
    order = jnp.argsort(random.bits(order_key, (config.num_envs,))).astype(jnp.int32)
    turns = random.below(turn_key, 1 if config.recurrent else config.num_envs, (config.num_steps,))
    return (order.reshape(config.num_minibatches, 1, -1) + turns[:, None]) % config.num_envs


def _loss(
    weights: Any, policy: TrainedPolicy, config: Config, memory: Array, batch: Samples
) -> Array:
    _, distribution, value = policy.replace(weights=weights).unroll(memory, batch.obs, batch.first)
    ratio = jnp.exp(distribution.log_prob(batch.output) - batch.log_prob)
    # The clipped objective, less its constant parts: a sample that has moved far enough drops out.
    moved = jnp.where(batch.advantage > 0, ratio - 1, 1 - ratio)
    gain = jnp.where(moved < config.clip, ratio * batch.advantage, 0)
    error = 0.5 * (value - batch.target) ** 2
    return jnp.mean(config.value_coef * error - gain - config.entropy_coef * distribution.entropy())
