"""One world as a Gymnasium environment."""

from typing import Any

import gymnasium
import jax
import numpy as np

from jaxsim.core import random
from jaxsim.core.policy import is_discrete
from jaxsim.core.registry import make
from jaxsim.render import window


class GymEnv(gymnasium.Env):
    """Takes the options of `jaxsim.make`. It returns NumPy values, and never resets by itself."""

    metadata: dict[str, Any] = {"render_modes": list(window.RENDER_MODES)}  # noqa: RUF012

    def __init__(
        self, env_id: str, render_mode: str | None = None, fps: int | None = None, **options: Any
    ) -> None:
        window.check_options(1 if fps is None else fps, render_mode)
        self.env, params = make(env_id, **options)
        self.params, self.render_mode = jax.device_put(params), render_mode
        rate = self.env.steps_per_second if fps is None else fps
        self.metadata = self.metadata | {"render_fps": rate}
        self.action_space = _space(self.env.action_space(params))
        self.observation_space = _space(self.env.observation_space(params))
        self.state: Any = None

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        words = self.np_random.integers(2**32, size=2, dtype=np.uint32)
        self._key = jax.random.wrap_key_data(jax.device_put(words), impl="threefry2x32")
        obs, self.state, info = _reset(self.env, self._key, self.params)
        return jax.tree.map(np.array, obs), self._finish(info)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self.state is None:
            raise gymnasium.error.ResetNeeded("Call reset before step.")
        action = np.asarray(action, self.action_space.dtype).reshape(self.action_space.shape or ())
        obs, self.state, reward, terminated, truncated, info = _step(
            self.env, self._key, self.state, action, self.params
        )
        return (
            jax.tree.map(np.array, obs),
            float(reward),
            bool(terminated),
            bool(truncated),
            self._finish(info),
        )

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        frame = np.array(self.env.render(self.state, self.params))
        if self.render_mode == "rgb_array":
            return frame
        window.show(frame, self.metadata["render_fps"])
        return None

    def close(self) -> None:
        if self.render_mode == "human":
            window.close()

    def _finish(self, info: dict[str, Any]) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        plain = {name: value.item() for name, value in jax.device_get(info).items()}
        return plain | self.env.host_info(self.state, self.params)


def _space(space: Any) -> gymnasium.Space:
    if is_discrete(space):
        return gymnasium.spaces.Discrete(space.n)
    if hasattr(space, "spaces"):
        return gymnasium.spaces.Dict({name: _space(part) for name, part in space.spaces.items()})
    low, high = (np.full(space.shape, bound, space.dtype) for bound in (space.low, space.high))
    return gymnasium.spaces.Box(low, high, dtype=low.dtype.type)


@jax.jit(static_argnums=0)
def _reset(env: Any, key: jax.Array, params: Any) -> tuple[Any, Any, dict[str, Any]]:
    obs, state = env.reset(random.fold_in(key, 0), params)
    return obs, state, env.describe(state)


@jax.jit(static_argnums=0)
def _step(env: Any, key: jax.Array, state: Any, action: Any, params: Any) -> Any:
    return env.advance(random.fold_in(key, state.time + 1), state, action, params)
