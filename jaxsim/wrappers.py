"""Environments made from other environments. Each keeps the lazy reset of the base class."""

from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from jax import Array, lax

from jaxsim.core import random
from jaxsim.core.environment import Box, Environment, Info, Params, Step, has_standard_step
from jaxsim.core.errors import check_int
from jaxsim.core.policy import unwrap
from jaxsim.core.statistics import CLIP, Moments, Tally


class WrappedState(struct.PyTreeNode):
    inner: Any  # the wrapped environment's state
    extra: Any  # the wrapper's own

    @property
    def time(self) -> Array:
        return self.inner.time

    @property
    def unwrapped(self) -> Any:
        """The state beneath every wrapper."""
        return unwrap(self.inner)


@dataclass(unsafe_hash=True)
class Wrapper(Environment[WrappedState]):
    """Passes everything through. A subclass overrides `on_reset` and `on_step`."""

    env: Any  # a jaxsim or gymnax environment

    def __post_init__(self) -> None:
        if not has_standard_step(self.env):
            raise TypeError(
                f"{type(self).__name__} would skip the step method of {type(self.env).__name__}. "
                "Apply jaxsim's wrappers first, and those of other libraries last."
            )

    def on_reset(self, obs: Any, previous: Any) -> tuple[Any, Any]:
        """The first observation and `extra`. `previous` is the last episode's `extra`, or None."""
        return obs, ()

    def on_step(self, step: Step[Any], extra: Any) -> tuple[Step[Any], Any]:
        """What the wrapped environment's step becomes, and the next `extra`."""
        return step, extra

    def step_inner(self, key: Array, state: Any, action: Any, params: Params) -> Step[Any]:
        return self.env.step_env(key, state, action, params)

    def reset_env(self, key: Array, params: Params) -> tuple[Any, WrappedState]:
        return self._wrap(*self.env.reset_env(key, params))

    def reset_to(
        self, key: Array, index: Array | int, params: Params | None = None
    ) -> tuple[Any, WrappedState]:
        return self._wrap(*self.env.reset_to(key, index, params))

    def restart(self, key: Array, state: WrappedState, params: Params) -> tuple[Any, WrappedState]:
        if isinstance(self.env, Environment):
            obs, inner = self.env.restart(key, state.inner, params)
        else:
            obs, inner = self.env.reset_env(key, params)
        return self._wrap(obs, inner, state.extra)

    def step_env(
        self, key: Array, state: WrappedState, action: Any, params: Params
    ) -> Step[WrappedState]:
        step, extra = self.on_step(self.step_inner(key, state.inner, action, params), state.extra)
        obs, inner, reward, terminated, info = step
        return obs, WrappedState(inner, extra), reward, terminated, info

    def _wrap(self, obs: Any, inner: Any, previous: Any = None) -> tuple[Any, WrappedState]:
        obs, extra = self.on_reset(obs, previous)
        return obs, WrappedState(inner, extra)

    def is_truncated(self, state: WrappedState, params: Params) -> Array:
        return self.env.is_truncated(state.inner, params)

    def is_terminated(self, state: WrappedState, params: Params) -> Array:
        return self.env.is_terminated(state.inner, params)

    def render(self, state: WrappedState, params: Params | None = None) -> Array:
        return self.env.render(state.inner, params)

    def describe(self, state: WrappedState) -> Info:
        return self.env.describe(state.inner) if isinstance(self.env, Environment) else {}

    def action_space(self, params: Params) -> Any:
        return self.env.action_space(params)

    def observation_space(self, params: Params) -> Any:
        return self.env.observation_space(params)

    @property
    def default_params(self) -> Params:
        return self.env.default_params

    @property
    def name(self) -> str:
        return self.env.name

    @property
    def steps_per_second(self) -> float:
        return getattr(self.env, "steps_per_second", super().steps_per_second)

    @property
    def num_levels(self) -> int | None:
        return getattr(self.env, "num_levels", None)

    @property
    def unwrapped(self) -> Any:
        """The environment beneath every wrapper."""
        return unwrap(self.env)


def _check_one_array(wrapper: Wrapper) -> None:
    if not hasattr(wrapper.env.observation_space(wrapper.default_params), "shape"):
        raise ValueError(f"{type(wrapper).__name__} needs one array as the observation.")


def with_lazy_reset(env: Any) -> Any:
    """Make a plain gymnax environment reset only where an episode ended. Leave others be."""
    return Wrapper(env) if has_standard_step(env) and not isinstance(env, Environment) else env


@dataclass(unsafe_hash=True)
class FrameStack(Wrapper):
    """Observe the last `num_frames` observations on a new first axis, oldest first.

    A new episode starts with copies of its first observation.
    """

    num_frames: int = 4

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_one_array(self)
        check_int("num_frames", self.num_frames, 1, 1024)

    def on_reset(self, obs: Array, previous: Any) -> tuple[Array, Array]:
        frames = lax.broadcast(obs, (self.num_frames,))
        return frames, frames

    def on_step(self, step: Step[Any], extra: Array) -> tuple[Step[Any], Array]:
        frames = jnp.concatenate([extra[1:], step[0][None]])
        return (frames, *step[1:]), frames

    def observation_space(self, params: Params) -> Box:
        space = self.env.observation_space(params)
        shape = (self.num_frames, *space.shape)
        low, high = (
            np.broadcast_to(x, shape) if np.ndim(x) else x for x in (space.low, space.high)
        )
        return Box(low, high, shape, space.dtype)


@dataclass(unsafe_hash=True)
class FrameSkip(Wrapper):
    """Repeat each action `num_frames` times, or until the episode ends, and sum the rewards.

    The time limit still counts the wrapped environment's steps.
    """

    num_frames: int = 4

    def __post_init__(self) -> None:
        super().__post_init__()
        check_int("num_frames", self.num_frames, 1, 1024)

    def step_inner(self, key: Array, state: Any, action: Any, params: Params) -> Step[Any]:
        def repeat(last: Step[Any], key: Array) -> tuple[Step[Any], None]:
            _, state, total, terminated, _ = last
            obs, new, reward, new_terminated, info = self.env.step_env(key, state, action, params)
            step = obs, new, total + reward, new_terminated, info
            ended = terminated | self.env.is_truncated(state, params)
            return jax.tree.map(lambda old, new: jnp.where(ended, old, new), last, step), None

        keys = random.keys(key, self.num_frames)
        first = self.env.step_env(keys[0], state, action, params)
        return lax.scan(repeat, first, keys[1:])[0]


class EpisodeStatistics(Wrapper):
    """Add `episode_return` and `episode_length` to info; both are final on the last step."""

    def on_reset(self, obs: Any, previous: Any) -> tuple[Any, Tally]:
        return obs, Tally.zeros()

    def on_step(self, step: Step[Any], extra: Tally) -> tuple[Step[Any], Tally]:
        obs, state, reward, terminated, info = step
        tally = extra.add(reward)
        info = {**info, "episode_return": tally.reward, "episode_length": tally.steps}
        return (obs, state, reward, terminated, info), tally


class NormalizeObservation(Wrapper):
    """Standardize observations by the moments of all that this world has seen, across episodes."""

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_one_array(self)

    def on_reset(self, obs: Array, previous: Moments | None) -> tuple[Array, Moments]:
        moments = (Moments.start(obs.shape) if previous is None else previous).add(obs)
        return moments.standardize(obs), moments

    def on_step(self, step: Step[Any], extra: Moments) -> tuple[Step[Any], Moments]:
        obs, moments = self.on_reset(step[0], extra)
        return (obs, *step[1:]), moments

    def observation_space(self, params: Params) -> Box:
        return Box(-CLIP, CLIP, self.env.observation_space(params).shape, jnp.float32)


@dataclass(unsafe_hash=True)
class NormalizeReward(Wrapper):
    """Divide rewards by the standard deviation of this world's discounted return."""

    gamma: float = 0.99

    def on_reset(self, obs: Any, previous: Any) -> tuple[Any, tuple[Array, Moments]]:
        return obs, (jnp.float32(0), Moments.start() if previous is None else previous[1])

    def on_step(self, step: Step[Any], extra: Any) -> tuple[Step[Any], tuple[Array, Moments]]:
        obs, state, reward, terminated, info = step
        discounted = self.gamma * extra[0] + jnp.float32(reward)
        moments = extra[1].add(discounted)
        return (obs, state, moments.scale(reward), terminated, info), (discounted, moments)
