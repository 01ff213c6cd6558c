"""One world as a Gymnasium environment."""

from functools import lru_cache, partial
from typing import Any

import gymnasium
import jax
import numpy as np
from jax import Array

from jaxsim.adapters import worlds
from jaxsim.adapters.packing import IN_TURN, Packing
from jaxsim.adapters.worlds import Snapshot
from jaxsim.core import episodes
from jaxsim.core.errors import check_choice, check_int
from jaxsim.core.registry import make_limited
from jaxsim.render import window


class GymEnv(gymnasium.Env):
    """`env` is an id, with the options of `jaxsim.make`, or an environment.

    It returns NumPy values, and never resets by itself. One world is quickest on the CPU, so it
    stays there.
    """

    metadata: dict[str, Any] = {"render_modes": list(window.RENDER_MODES)}  # noqa: RUF012

    def __init__(
        self,
        env: Any,
        render_mode: str | None = None,
        fps: int | None = None,
        max_steps: int | None = None,
        **options: Any,
    ) -> None:
        window.check_options(1 if fps is None else fps, render_mode)
        self.env, self.params = make_limited(env, max_steps, options)
        self.render_mode = render_mode
        rate = self.env.steps_per_second if fps is None else fps
        self.metadata = self.metadata | {"render_fps": rate}
        self.action_space = worlds.to_gymnasium(self.env.action_space(self.params))
        self.observation_space = worlds.to_gymnasium(self.env.observation_space(self.params))
        self._packed: Any = None

    @property
    def params(self) -> Any:
        return self._params

    @params.setter
    def params(self, params: Any) -> None:
        self._params = jax.device_put(params, _cpu())
        self._leaves, tree = jax.tree.flatten(self._params)
        types = tuple(jax.ShapeDtypeStruct(x.shape, x.dtype) for x in self._leaves)
        self._program = _program(self.env, tree, types)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        """`options={"level": index}` starts on a stored level."""
        super().reset(seed=seed)
        for name in options or ():
            check_choice("reset option", name, ("level",))
        level = (options or {}).get("level")
        if level is not None and self.env.num_levels:
            level = check_int("level", level, 0, self.env.num_levels - 1)
        seed = int(self.np_random.integers(episodes.MAX_SEED)) if seed is None else seed
        self._packed, seen = self._program.reset(self._leaves, episodes.seed_words(seed)[0], level)
        return self._finish(*self._program.first.read(seen))

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        action = worlds.as_actions(action, self.action_space)
        self._packed, seen = self._program.step(self._leaves, self._begun(), action)
        (obs, reward, terminated, truncated, info), notes = self._program.outcome.read(seen)
        obs, info = self._finish(obs, info, notes)
        return obs, float(reward), bool(terminated), bool(truncated), info

    def get_state(self) -> Snapshot:
        """A copy of the world. Its `state` is the environment's own, in NumPy."""
        return self._program.snapshot.read(self._begun())

    def set_state(self, state: Any) -> None:
        """Go on from a snapshot, or from a state of the environment's own."""
        if not isinstance(state, Snapshot):
            words = episodes.seed_words(int(self.np_random.integers(episodes.MAX_SEED)))[0]
            state = Snapshot(state, words, np.int32(0))
        if _types(state) != _types(self._program.like):
            raise ValueError(f"This is not a state of {self.env.name} with these options.")
        self._packed = self._program.pack(jax.device_get(state))

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        frame = np.array(self.env.render(self.get_state().state, self.params))
        if self.render_mode == "rgb_array":
            return frame
        window.show(frame, self.metadata["render_fps"])
        return None

    def close(self) -> None:
        if self.render_mode == "human":
            window.close()

    def _begun(self) -> list[Array]:
        if self._packed is None:
            raise gymnasium.error.ResetNeeded("Call reset first.")
        return self._packed

    def _finish(self, obs: Any, info: dict[str, Any], notes: Any) -> tuple[Any, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        if isinstance(obs, dict):  # Gymnasium wants a discrete observation to be an int64
            obs = {name: x if x.ndim else np.int64(x) for name, x in obs.items()}
        plain = {name: x if x.ndim else x.item() for name, x in info.items()}
        return obs, plain | self.env.host_info(notes)

    def __getstate__(self) -> dict[str, Any]:
        return {name: x for name, x in vars(self).items() if name != "_program"}

    def __setstate__(self, values: dict[str, Any]) -> None:
        vars(self).update(values)
        self.params = self._params


def _cpu() -> Any:
    return jax.local_devices(backend="cpu")[0]


def _types(tree: Any) -> Any:
    leaves, structure = jax.tree.flatten(tree)
    return structure, [(np.shape(x), getattr(x, "dtype", None)) for x in leaves]


class _Program:
    """Compiled calls that take the leaves of the params, and otherwise only packed arrays."""

    outcome: Packing  # known once the step is traced

    def __init__(self, env: Any, tree: Any, types: tuple[Any, ...]) -> None:
        self._env, self._tree = env, tree
        self.like, seen = jax.eval_shape(self._begin, types, np.zeros(2, np.uint32), None)
        self.snapshot, self.first = Packing(self.like), Packing(seen)
        cpu = jax.sharding.SingleDeviceSharding(_cpu())
        on_cpu = partial(jax.jit, out_shardings=cpu, compiler_options=IN_TURN)
        self.reset, self.step, self.pack = map(
            on_cpu, (self._reset, self._step, self.snapshot.pack)
        )

    def _begin(self, leaves: list[Array], words: Array, level: Any) -> tuple[Snapshot, Any]:
        env, params = self._env, self._tree.unflatten(leaves)
        obs, now = worlds.begin(env, params, words, level)
        return now, (obs, env.describe(now.state), env.notes(now.state, params))

    def _reset(self, leaves: list[Array], words: Array, level: Any) -> tuple[Any, Any]:
        now, seen = self._begin(leaves, words, level)
        return self.snapshot.pack(now), self.first.pack(seen)

    def _step(self, leaves: list[Array], packed: Any, action: Array) -> tuple[Any, Any]:
        env, params = self._env, self._tree.unflatten(leaves)
        outcome, now = worlds.advance(env, params, self.snapshot.unpack(packed), action)
        seen = outcome, env.notes(now.state, params)
        self.outcome = Packing(seen)
        return self.snapshot.pack(now), self.outcome.pack(seen)


_program = lru_cache(maxsize=64)(_Program)  # equal environments share one
