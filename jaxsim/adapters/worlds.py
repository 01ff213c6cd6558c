"""What the Gymnasium adapters share: spaces, and one world's step with its key kept beside it."""

from typing import Any, NamedTuple

import gymnasium
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core import episodes, random
from jaxsim.core.policy import is_discrete


class Snapshot(NamedTuple):
    """All that the rest of an episode depends on."""

    state: Any  # the environment's own
    words: Any  # uint32 (2,), the episode's key
    steps: Any  # int32 ()


class Outcome(NamedTuple):
    obs: Any
    reward: Any
    terminated: Any
    truncated: Any
    info: dict[str, Any]


def begin(env: Any, params: Any, words: Array, level: Any = None) -> tuple[Any, Snapshot]:
    obs, state = episodes.reset(env, params, random.wrap(words), level)
    return obs, Snapshot(state, words, jnp.int32(0))


def advance(env: Any, params: Any, now: Snapshot, action: Array) -> tuple[Outcome, Snapshot]:
    key = episodes.step_key(random.wrap(now.words), now.steps)
    obs, state, *rest = env.advance(key, now.state, action, params)
    return Outcome(obs, *rest), Snapshot(state, now.words, now.steps + 1)


def restart(env: Any, params: Any, ended: Snapshot) -> tuple[Any, Snapshot]:
    key = episodes.next_key(random.wrap(ended.words))
    obs, state = episodes.restart(env, params, key, ended.state)
    return obs, Snapshot(state, jax.random.key_data(key), jnp.int32(0))


def to_gymnasium(space: Any) -> gymnasium.Space:
    if is_discrete(space):
        return gymnasium.spaces.Discrete(space.n)
    if hasattr(space, "spaces"):
        return gymnasium.spaces.Dict({name: to_gymnasium(x) for name, x in space.spaces.items()})
    low, high = (np.full(space.shape, bound, space.dtype) for bound in (space.low, space.high))
    return gymnasium.spaces.Box(low, high, dtype=low.dtype.type)


def as_actions(actions: Any, space: gymnasium.Space) -> Any:
    """In the one type that the step is compiled for. An action out of range stays so."""
    if isinstance(actions, int | np.integer) and space.shape == () and 0 <= actions < 2**31:
        return np.int32(actions)  # the usual case, some microseconds sooner
    array = np.asarray(actions)
    if array.shape != space.shape:
        if array.squeeze().shape != np.empty(space.shape or ()).squeeze().shape:
            raise ValueError(f"Actions have shape {space.shape}, not {array.shape}.")
        array = array.reshape(space.shape or ())
    if array.dtype.kind not in "biuf":
        raise ValueError(f"Actions are numbers, not {actions!r}.")
    if isinstance(space, gymnasium.spaces.Box):
        return array.astype(np.float32, copy=False)
    with np.errstate(invalid="ignore"):
        whole = array.astype(np.int32)
    return np.where(whole == array, whole, np.int32(-1))
