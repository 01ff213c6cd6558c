"""The base of every environment. The rest of the library reaches gymnax through here."""

from functools import partial
from typing import Any, ClassVar

import jax
import jax.numpy as jnp
from flax import struct
from gymnax.environments import environment as gymnax_base
from gymnax.environments.spaces import Box, Dict, Discrete
from jax import Array

from jaxsim.core import random
from jaxsim.core.masked import update_where

__all__ = ["Box", "Dict", "Discrete", "Environment", "Info", "Params", "Step", "has_standard_step"]

Info = dict[str, Any]
type Step[State] = tuple[Any, State, Array, Array, Info]  # obs, state, reward, terminated, info


class Params(struct.PyTreeNode):
    """The traced settings of an environment. Change them with `params.replace(...)`."""

    max_steps_in_episode: Array | int  # int32 (), episodes truncate after this many steps
    levels: Any = None  # stored levels, stacked on a leading axis; None if they are generated


class Environment[State](gymnax_base.Environment):
    """A gymnax environment whose batched `step` pays for a reset only where an episode ended.

    A subclass writes `reset_env`, `step_env`, `observe`, `render`, `default_params` and the two
    spaces, all for one world. Its state has an int32 `time`, and its info has `success`.
    """

    obs_kinds: ClassVar[tuple[str, ...]] = ()  # what the option `obs` takes; the default first
    reset_block: ClassVar[int] = 8  # how many worlds a CPU resets together; see `update_where`
    id: str | None = None  # set by `make`

    @property
    def steps_per_second(self) -> float:
        """The pace at which a person plays or watches."""
        return 10

    @property
    def name(self) -> str:
        return self.id or type(self).__name__

    @property
    def num_actions(self) -> int:
        space = self.action_space(self.default_params)
        return space.n if isinstance(space, Discrete) else space.shape[0]

    @property
    def num_levels(self) -> int | None:
        """How many levels are stored, or None if each episode gets a new one."""
        return None

    def reset(self, key: Array, params: Params | None = None) -> tuple[Any, State]:
        """Start an episode, and return its first observation and state."""
        return _reset(self, key, self.default_params if params is None else params)

    def reset_to(
        self, key: Array, index: Array | int, params: Params | None = None
    ) -> tuple[Any, State]:
        """Start an episode on stored level `index`."""
        raise ValueError(f"{self.name} has no stored levels. Pass levels= or pool= to make.")

    def step(
        self, key: Array, state: State, action: Any, params: Params | None = None
    ) -> tuple[Any, State, Array, Array, Array, Info]:
        """Take a step, and return `obs, state, reward, terminated, truncated, info`.

        If the episode ended, `obs` and `state` begin the next one, and
        `info["final_observation"]` is the last observation of the old one.
        """
        return _step(self, key, state, action, self.default_params if params is None else params)

    def advance(
        self, key: Array, state: State, action: Any, params: Params
    ) -> tuple[Any, State, Array, Array, Array, Info]:
        """`step` without the reset, so that the last state of an episode can be seen."""
        obs, state, reward, terminated, info = self.step_env(
            random.fold_in(key, 0), state, action, params
        )
        return obs, state, reward, terminated, self.is_truncated(state, params), info

    def restart(self, key: Array, state: State, params: Params) -> tuple[Any, State]:
        """The reset that follows an ending. Override it to keep part of the old state."""
        return self.reset_env(key, params)

    def render(self, state: State, params: Params | None = None) -> Array:
        """A uint8 (height, width, 3) picture of the state."""
        raise NotImplementedError

    def describe(self, state: State) -> Info:
        """The entries of a step's info that a first state has too."""
        return {}

    def notes(self, state: State, params: Params) -> Any:
        """The arrays that `host_info` is made from."""
        return ()

    def host_info(self, notes: Any) -> Info:
        """More info for one Gymnasium environment, in Python's own types."""
        return {}


def has_standard_step(env: Any) -> bool:
    """Whether `env.step` does no more than `step_env`, the time limit and the reset."""
    return getattr(type(env), "step", None) in (Environment.step, gymnax_base.Environment.step)


@partial(jax.jit, static_argnums=0)
def _reset[State](env: Environment[State], key: Array, params: Params) -> tuple[Any, State]:
    return env.reset_env(key, params)


@partial(jax.jit, static_argnums=0)
def _step[State](
    env: Environment[State], key: Array, state: State, action: Any, params: Params
) -> tuple[Any, State, Array, Array, Array, Info]:
    final_obs, state, reward, terminated, truncated, info = env.advance(key, state, action, params)

    def restart(ended: tuple[Any, State], key: Array, params: Params) -> tuple[Any, State]:
        # Splitting in here keeps the key untouched in worlds that carry on.
        return env.restart(random.fold_in(key, 1), ended[1], params)

    ended = jnp.logical_or(terminated, truncated)
    obs, state = update_where(
        ended, restart, (final_obs, state), key, params, block=env.reset_block
    )
    info = {
        **info,
        "terminated": terminated,
        "truncated": truncated,
        "final_observation": final_obs,
    }
    return obs, state, reward, terminated, truncated, info
