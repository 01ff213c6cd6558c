"""Play a few steps in every world, and work out how good each action was."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from flax import struct
from jax import Array, lax

from baselines.ppo.policy import TrainedPolicy
from jaxsim.core import random
from jaxsim.core.episodes import succeeded
from jaxsim.core.statistics import Tally


class Worlds(struct.PyTreeNode):
    """Where play has got to. Every array starts with the axis (num_envs,)."""

    obs: Any
    state: Any
    memory: Array
    first: Array  # bool, whether `obs` begins an episode
    tally: Tally
    discounted: Array  # float32, the running return that sets the scale of rewards


class Steps(struct.PyTreeNode):
    """What happened. Every array starts with the axes (num_steps, num_envs)."""

    obs: Any
    first: Array
    output: Array  # the network's sample, before it is fitted to the action's bounds
    reward: Array
    ended: Array
    final_value: Array  # of the final observation if the time ran out, and otherwise 0
    solved: Array
    tally: Tally  # of the episode, up to and including this step
    discounted: Array


def start_worlds(env: Any, params: Any, policy: TrainedPolicy, key: Array, count: int) -> Worlds:
    obs, state = jax.vmap(_lazy(env).reset, (0, None))(random.keys(key, count), params)
    memory, first = policy.blank_memory(count), jnp.ones(count, bool)
    return Worlds(obs, state, memory, first, Tally.zeros((count,)), jnp.zeros(count, jnp.float32))


def collect(
    env: Any, params: Any, policy: TrainedPolicy, gamma: Any, worlds: Worlds, keys: Array
) -> tuple[Worlds, Steps]:
    """One step for each key. Values are left for later, when they make one large product."""
    return lax.scan(partial(_step, _lazy(env), params, policy, gamma), worlds, keys)


def _lazy(env: Any) -> Any:
    from jaxsim.wrappers import with_lazy_reset  # importing an environment starts a JAX backend

    return with_lazy_reset(env)


def _step(
    env: Any, params: Any, policy: TrainedPolicy, gamma: Any, now: Worlds, key: Array
) -> tuple[Worlds, Steps]:
    act_key, step_key = random.split(key)
    memory, distribution, _ = policy.step(now.memory, now.obs, now.first)
    output = distribution.sample(act_key)[0]
    obs, state, reward, terminated, truncated, info = jax.vmap(env.step, (0, 0, 0, None))(
        random.keys(step_key, len(output)), now.state, policy.spec.to_action(output), params
    )
    reward, ended = jnp.float32(reward), terminated | truncated
    timed_out = truncated & ~terminated

    def final_values() -> Array:
        values = policy.step(memory, info["final_observation"], jnp.zeros_like(ended))[2][0]
        return jnp.where(timed_out, values, 0)

    final_value = lax.cond(timed_out.any(), final_values, lambda: jnp.zeros_like(reward))
    totals = now.tally.add(reward), jnp.float32(gamma) * now.discounted + reward
    solved = succeeded(info) & ended
    steps = Steps(now.obs, now.first, output, reward, ended, final_value, solved, *totals)
    totals = jax.tree.map(lambda total: jnp.where(ended, 0, total), totals)
    return Worlds(obs, state, memory, ended, *totals), steps


def advantages(
    reward: Array, values: Array, ended: Array, final_value: Array, gamma: Any, gae_lambda: Any
) -> Array:
    """Generalized advantage estimates. `values` has one more step than the rest.

    Any ending cuts the sum. A time limit is no fault of the state, so `final_value` stands in.
    """
    errors = reward + gamma * jnp.where(ended, final_value, values[1:]) - values[:-1]

    def back(later: Array, step: tuple[Array, Array]) -> tuple[Array, Array]:
        estimate = step[0] + jnp.where(step[1], 0, gamma * gae_lambda * later)
        return estimate, estimate

    return lax.scan(back, jnp.zeros_like(errors[0]), (errors, ended), reverse=True)[1]
