"""Many worlds as a Gymnasium vector environment. One compiled call steps them all."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

import gymnasium
import jax
import jax.numpy as jnp
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from jax import Array

from jaxsim.adapters import worlds
from jaxsim.adapters.packing import IN_TURN, Packing
from jaxsim.adapters.worlds import Snapshot
from jaxsim.core import episodes
from jaxsim.core.errors import check_choice, check_int
from jaxsim.core.masked import select, update_where
from jaxsim.core.memory import check_fits
from jaxsim.core.registry import make_limited
from jaxsim.core.trees import num_bytes


class VectorEnv(gymnasium.vector.VectorEnv):
    """`env` is an id, with the options of `jaxsim.make`, or an environment."""

    metadata: dict[str, Any] = {"render_modes": ["rgb_array"]}  # noqa: RUF012

    def __init__(
        self,
        env: Any,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        max_steps: int | None = None,
        **options: Any,
    ) -> None:
        if render_mode is not None:
            check_choice("render_mode", render_mode, self.metadata["render_modes"])
        self.env, params = make_limited(env, max_steps, options)
        self.params, self.render_mode = jax.device_put(params), render_mode
        self.num_envs, self._mode = (
            check_int("num_envs", num_envs, 1),
            AutoresetMode(autoreset_mode),
        )
        size = 3 * num_envs * num_bytes(jax.eval_shape(self.env.reset, jax.random.key(0), params))
        check_fits("This batch", size, "num_envs", num_envs)
        own = {"autoreset_mode": self._mode, "render_fps": self.env.steps_per_second}
        self.metadata = self.metadata | own
        self.single_action_space = worlds.to_gymnasium(self.env.action_space(params))
        self.single_observation_space = worlds.to_gymnasium(self.env.observation_space(params))
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self._packed: list[Array] = []  # each world's snapshot, and whether it awaits a reset
        self._obs: Any = None
        self._ended, self._all = np.zeros(num_envs, bool), np.ones(num_envs, bool)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Any = None
    ) -> tuple[Any, dict[str, Any]]:
        """World i gets `seed + i`, or the seed in its place in a list.

        `options` may have a `reset_mask`, and a stored `level` for each world.
        """
        options = dict(options or {})
        for name in options:
            check_choice("reset option", name, ("level", "reset_mask"))
        mask, levels = (self._per_world(options, name) for name in ("reset_mask", "level"))
        if levels is not None and self.env.num_levels:
            for level in (levels.min(), levels.max()):
                check_int("level", level, 0, self.env.num_levels - 1)
        obs, now, info = _begin(self.env, self.params, self._words(seed), levels)
        if mask is not None:
            old = self._snapshots(), self._obs
            now, obs = _merge(mask, (now, obs), old)
        chosen = self._all if mask is None else mask.astype(bool)
        self._obs, self._ended = _to_numpy(obs), self._ended & ~chosen
        after = now, self._ended & (self._mode != AutoresetMode.SAME_STEP)
        types, tree = jax.tree.flatten(jax.eval_shape(lambda: after))
        self._program = _program(self.env, self._mode, tree, tuple(types))
        self._packed = self._program.pack(after)
        return _widen(self._obs), _with_masks(_to_numpy(info), chosen)

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        self._check_begun()
        if self._mode == AutoresetMode.DISABLED and self._ended.any():
            raise gymnasium.error.ResetNeeded("An episode has ended. Reset it with a reset_mask.")
        actions = worlds.as_actions(actions, self.action_space)
        self._packed, outcome, final = self._program.step(self.params, self._packed, actions)
        self._obs, reward, terminated, truncated, info = self._program.outcome.read(outcome)
        self._ended = terminated | truncated
        info = _with_masks(info, self._all)
        if self._mode == AutoresetMode.SAME_STEP and self._ended.any():
            info |= self._final_entries(*_to_numpy(final))
        return _widen(self._obs), reward, terminated, truncated, info

    def get_state(self) -> Snapshot:
        """A copy of every world, with a leading axis of worlds."""
        return jax.tree.map(np.array, self._snapshots())

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        return tuple(np.array(_render(self.env, self._snapshots().state, self.params)))

    def _check_begun(self) -> None:
        if not self._packed:
            raise gymnasium.error.ResetNeeded("Call reset first, for every world.")

    def _snapshots(self) -> Snapshot:
        self._check_begun()
        return self._program.unpack(self._packed)[0]

    def _per_world(self, options: dict[str, Any], name: str) -> Any:
        if options.get(name) is None:
            return None
        if np.shape(options[name]) != (self.num_envs,):
            raise ValueError(f"{name} needs an entry for each of the {self.num_envs} worlds.")
        return np.asarray(options[name])

    def _words(self, seed: Any) -> np.ndarray:
        if seed is not None and np.ndim(seed) == 0:
            seed = range(
                first := check_int("seed", seed, 0, episodes.MAX_SEED), first + self.num_envs
            )
        seeds = [None] * self.num_envs if seed is None else list(seed)
        if len(seeds) != self.num_envs:
            raise ValueError(f"There are {len(seeds)} seeds for {self.num_envs} worlds.")
        if given := [int(each) for each in seeds if each is not None]:
            self.np_random = np.random.default_rng(given)
        drawn = self.np_random.integers(episodes.MAX_SEED, size=self.num_envs).tolist()
        return episodes.seed_words(
            *(b if a is None else a for a, b in zip(seeds, drawn, strict=True))
        )

    def _final_entries(self, obs: Any, info: dict[str, Any]) -> dict[str, Any]:
        each = np.full(self.num_envs, None, object)
        for world in np.flatnonzero(self._ended):
            each[world] = (
                {k: x[world] for k, x in obs.items()} if isinstance(obs, dict) else obs[world]
            )
        entries = {"final_obs": each, "final_info": _with_masks(info, self._ended)}
        return _with_masks(entries, self._ended)


def _to_numpy(tree: Any) -> Any:
    return jax.tree.map(np.array, tree)


def _widen(obs: Any) -> Any:
    """Gymnasium wants discrete observations to be int64."""
    if not isinstance(obs, dict):
        return obs
    return {name: x.astype(np.int64) if x.ndim == 1 else x for name, x in obs.items()}


def _with_masks(info: dict[str, Any], mask: np.ndarray) -> dict[str, Any]:
    """Gymnasium's mark of the worlds that each entry applies to."""
    return info | {f"_{name}": mask.copy() for name in info}


@jax.jit(static_argnums=0)
def _begin(env: Any, params: Any, words: Array, levels: Any) -> tuple[Any, Snapshot, Any]:
    obs, now = jax.vmap(partial(worlds.begin, env, params))(words, levels)
    return obs, now, jax.vmap(env.describe)(now.state)


class _Program:
    """The compiled step, between packed arrays."""

    outcome: Packing  # known once the step is traced

    def __init__(self, env: Any, mode: AutoresetMode, tree: Any, types: tuple[Any, ...]) -> None:
        self._env, self._mode, self.snapshots = env, mode, Packing(tree.unflatten(types))
        self.pack, self.unpack = jax.jit(self.snapshots.pack), jax.jit(self.snapshots.unpack)
        self.step = jax.jit(self._step, donate_argnums=1, compiler_options=IN_TURN)

    def _step(self, params: Any, packed: list[Array], actions: Array) -> Any:
        step_one = partial(self._step_one, params)
        old, over = self.snapshots.unpack(packed)
        after, outcome, final = jax.vmap(step_one)(old, over, actions)
        self.outcome = Packing(outcome)
        return self.snapshots.pack(after), self.outcome.pack(outcome), final

    def _step_one(self, params: Any, old: Snapshot, over: Array, action: Array) -> Any:
        """`over` says that the last step ended an episode, and the world has not been reset."""
        outcome, now = worlds.advance(self._env, params, old, action)
        final = outcome.obs, outcome.info
        ended = outcome.terminated | outcome.truncated
        if self._mode == AutoresetMode.DISABLED:
            return (now, ended), outcome, None
        restart = partial(update_where, block=self._env.reset_block)
        if self._mode == AutoresetMode.SAME_STEP:
            obs, info, now = restart(ended, self._restart, (*final, now), now, params)
            return (now, over), outcome._replace(obs=obs, info=info), final
        obs, info, now = restart(over, self._restart, (*final, now), old, params)
        outcome = select(over, jax.tree.map(jnp.zeros_like, outcome), outcome)
        return (now, ended & ~over), outcome._replace(obs=obs, info=info), None

    def _restart(self, stepped: Any, ended: Snapshot, params: Any) -> tuple[Any, Any, Snapshot]:
        obs, now = worlds.restart(self._env, params, ended)
        return obs, jax.tree.map(jnp.zeros_like, stepped[1]) | self._env.describe(now.state), now


_program = lru_cache(maxsize=64)(_Program)  # equal environments share one


@jax.jit
def _merge(mask: Array, new: Any, old: Any) -> Any:
    return jax.vmap(select)(mask, new, old)


@jax.jit(static_argnums=0)
def _render(env: Any, states: Any, params: Any) -> Array:
    return jax.lax.map(lambda state: env.render(state, params), states)
