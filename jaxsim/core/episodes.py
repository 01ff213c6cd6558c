"""One episode, played from its key, so that a seed means the same in every interface."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from jax import Array

from jaxsim.core import random
from jaxsim.core.errors import check_int
from jaxsim.core.masked import select
from jaxsim.core.statistics import Tally

MAX_SEED = 2**63 - 1
_RESET, _STEPS, _INIT, _ACTIONS, _NEXT = range(5)


class Episode(struct.PyTreeNode):
    obs: Any
    state: Any
    carry: Any  # the policy's
    key: Array  # each step's keys come from this and the step's number
    tally: Tally
    solved: Array
    ended: Array


def seed_words(*seeds: int) -> np.ndarray:
    """uint32 (seeds, 2), for `random.wrap`. Below 2**32 these are the keys of `jax.random.key`."""
    return np.array([divmod(check_int("seed", x, 0, MAX_SEED), 2**32) for x in seeds], np.uint32)


def seed_key(seed: int) -> Array:
    return random.wrap(jax.device_put(seed_words(seed)[0]))


def reset(env: Any, params: Any, key: Array, level: Array | int | None = None) -> tuple[Any, Any]:
    """The first observation and state, on a stored level if one is given."""
    key = random.fold_in(key, _RESET)
    return env.reset(key, params) if level is None else env.reset_to(key, level, params)


def restart(env: Any, params: Any, key: Array, state: Any) -> tuple[Any, Any]:
    """`reset`, after an ending in `state`."""
    return env.restart(random.fold_in(key, _RESET), state, params)


def begin(
    env: Any, params: Any, policy: Any, key: Array, level: Array | int | None = None
) -> tuple[Any, Any, Any]:
    """The first observation and state, and the policy's carry."""
    obs, state = reset(env, params, key, level)
    return obs, state, policy.init(random.fold_in(key, _INIT), obs, state)


def step_key(key: Array, steps: Array | int) -> Array:
    return random.fold_in(random.fold_in(key, _STEPS), steps)


def start(env: Any, params: Any, policy: Any, key: Array, level: Any = None) -> Episode:
    first = begin(env, params, policy, key, level)
    return Episode(*first, key, Tally.zeros(), jnp.bool_(False), jnp.bool_(False))


def play(env: Any, params: Any, policy: Any, now: Episode) -> Episode:
    """One step of the policy's."""
    key = random.fold_in(random.fold_in(now.key, _ACTIONS), now.tally.steps)
    carry, action = policy.act(now.carry, key, now.obs, now.state)
    return take(env, params, now.replace(carry=carry), action)


def take(env: Any, params: Any, now: Episode, action: Any) -> Episode:
    """One step. After the end the world runs on, which is cheap, and the score stands still."""
    step, key = env.advance if is_ours(env) else env.step, step_key(now.key, now.tally.steps)
    obs, state, reward, terminated, truncated, info = step(key, now.state, action, params)
    score = now.tally.add(reward), succeeded(info), terminated | truncated
    score = select(now.ended, (now.tally, now.solved, now.ended), score)
    return Episode(obs, state, now.carry, now.key, *score)


def is_ours(env: Any) -> bool:
    # Ask the class, since other libraries' wrappers pass unknown attributes straight through.
    return hasattr(type(env), "advance")


def next_key(key: Array) -> Array:
    """That of the episode that follows in the same world."""
    return random.fold_in(key, _NEXT)


def succeeded(info: dict[str, Any]) -> Array:
    """`info["success"]`, or false in the environments of other libraries that have none."""
    return jnp.asarray(info.get("success", False))
