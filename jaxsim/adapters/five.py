"""The five-value step of gymnax before 1.1, which Rejax and PureJaxRL expect."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core.environment import Box
from jaxsim.core.policy import is_discrete
from jaxsim.core.registry import make_limited
from jaxsim.wrappers import EpisodeStatistics


class FiveValueEnv:
    """`step` returns `obs, state, reward, done, info`, and `done` is true at either ending.

    `env` is an id, with the options of `jaxsim.make`, or an environment. Observations are float32,
    and a dict is flattened into one vector. The info is small, since those trainers keep it all.
    """

    def __init__(self, env: Any, max_steps: int | None = None, **options: Any) -> None:
        inner, self.default_params = make_limited(env, max_steps, options)
        self.env = EpisodeStatistics(inner)
        self.name, self.num_actions = inner.name, inner.num_actions

    def reset(self, key: Array, params: Any = None) -> tuple[Array, Any]:
        obs, state = self.env.reset(key, self._given(params))
        return _one_array(obs), state

    def step(
        self, key: Array, state: Any, action: Any, params: Any = None
    ) -> tuple[Array, Any, Array, Array, dict[str, Array]]:
        action = jnp.reshape(action, self.action_space(params).shape)
        obs, state, reward, terminated, truncated, info = self.env.step(
            key, state, action, self._given(params)
        )
        done = terminated | truncated
        kept = {name: info[name] for name in ("success", "terminated", "truncated")}
        kept["returned_episode"] = done  # PureJaxRL's names
        kept |= {f"returned_episode_{x}s": info[f"episode_{x}"] for x in ("return", "length")}
        return _one_array(obs), state, reward, done, kept

    def action_space(self, params: Any = None) -> Any:
        return self.env.action_space(self._given(params))

    def observation_space(self, params: Any = None) -> Box:
        space = self.env.observation_space(self._given(params))
        if not hasattr(space, "spaces"):
            return Box(space.low, space.high, space.shape, jnp.float32)
        parts = [_bounds(part).reshape(2, -1) for _, part in sorted(space.spaces.items())]
        low, high = np.concatenate(parts, axis=1)
        return Box(low, high, low.shape, jnp.float32)

    def _given(self, params: Any) -> Any:
        return self.default_params if params is None else params


def _bounds(space: Any) -> np.ndarray:
    bounds = (0, space.n - 1) if is_discrete(space) else (space.low, space.high)
    return np.stack([np.full(space.shape, bound, np.float32) for bound in bounds])


def _one_array(obs: Any) -> Array:
    if isinstance(obs, dict):
        return jnp.concatenate([jnp.float32(part).ravel() for part in jax.tree.leaves(obs)])
    return jnp.float32(obs)
