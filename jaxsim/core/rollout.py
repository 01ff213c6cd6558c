"""Many worlds played for many steps, in one compiled program."""

from collections.abc import Collection
from functools import partial
from typing import Any

import jax
from flax import struct
from jax import Array, lax

from jaxsim.core import episodes, random
from jaxsim.core.episodes import succeeded
from jaxsim.core.errors import check_choice, check_int
from jaxsim.core.masked import update_where
from jaxsim.core.memory import check_fits
from jaxsim.core.policy import as_argument
from jaxsim.core.sharding import BY_STEP_AND_WORLD, COPIED, Devices, Shards
from jaxsim.core.trees import num_bytes

_OPTIONAL = ("state", "final_observation", "info")


class Batch(struct.PyTreeNode):
    """What `rollout` saw. Every array starts with the axes (num_steps, num_envs)."""

    obs: Any  # what the policy acted on
    action: Array
    reward: Array
    terminated: Array
    truncated: Array
    success: Array
    state: Any = None  # the state behind `obs`
    final_observation: Any = None  # the observation after the action, before any reset
    info: Any = None  # all of `step`'s info


def rollout(
    env: Any,
    params: Any,
    policy: Any,
    key: Array,
    *,
    num_envs: int,
    num_steps: int,
    keep: Collection[str] = (),
    devices: Devices = None,
) -> Batch:
    """Reset `num_envs` worlds and play `num_steps` steps in each, starting new episodes as needed.

    `keep` names the fields to record besides the usual: "state", "final_observation" or "info".
    `devices` is "all", a count or a list. The worlds are shared out, and the batch stays sharded.
    """
    keep = (keep,) if isinstance(keep, str) else tuple(keep)
    for name in keep:
        check_choice("field to keep", name, _OPTIONAL)
    sizes = check_int("num_envs", num_envs, 1), check_int("num_steps", num_steps, 1)
    return _rollout(env, (Shards.of(devices), *sizes, keep), params, as_argument(policy), key)


@jax.jit(static_argnums=(0, 1))
def _rollout(env: Any, fixed: tuple[Any, ...], *inputs: Any) -> Batch:
    return fixed[0].map(partial(_play, env, *fixed), COPIED, BY_STEP_AND_WORLD)(*inputs)


def _play(
    env: Any,
    shards: Shards,
    num_envs: int,
    num_steps: int,
    keep: tuple[str, ...],
    params: Any,
    policy: Any,
    key: Array,
) -> Batch:
    keys = partial(shards.keys, each=shards.share("num_envs", num_envs))

    def init_carry(_: Any, policy: Any, key: Array, obs: Any, state: Any) -> Any:
        return policy.init(key, obs, state)

    def step_one(world: Any, act_key: Array, step_key: Array, init_key: Array) -> tuple[Any, Batch]:
        obs, state, carry = world
        carry, action = policy.act(carry, act_key, obs, state)
        new_obs, new_state, reward, terminated, truncated, info = env.step(
            step_key, state, action, params
        )
        ended = terminated | truncated
        carry = update_where(ended, init_carry, carry, policy, init_key, new_obs, new_state)
        optional = {"state": state, "final_observation": info["final_observation"], "info": info}
        kept = {name: optional[name] for name in keep}
        record = Batch(obs, action, reward, terminated, truncated, succeeded(info), **kept)
        return (new_obs, new_state, carry), record

    def step_all(worlds: Any, key: Array) -> tuple[Any, Batch]:
        return jax.vmap(step_one)(worlds, *map(keys, random.split(key, 3)))

    begin_key, play_key = random.split(key)
    worlds = jax.vmap(partial(episodes.begin, env, params, policy))(keys(begin_key))
    worlds, batch = lax.scan(step_all, worlds, random.keys(play_key, num_steps))
    check_fits("This rollout", num_bytes((worlds, batch)), "num_envs", num_envs, shards)
    return batch
