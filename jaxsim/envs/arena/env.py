"""The arena environment."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core import random
from jaxsim.core.environment import Box, Dict, Discrete, Info, Params, Step
from jaxsim.core.errors import check_choice, check_int
from jaxsim.core.levels import LevelFile
from jaxsim.core.masked import update_where
from jaxsim.core.pixels import DrawnEnvironment
from jaxsim.envs.arena import buckets, drawing, files, generator, placing, plans, rays, rules
from jaxsim.envs.arena.recipes import CATEGORIES
from jaxsim.envs.arena.settling import settle
from jaxsim.envs.arena.state import PHYSICS, TICK, ArenaState, Level

_RAY_CLASSES = 6, 12, 18


class ArenaParams(Params):
    physics: Any = None  # a `Physics`


class Origin(NamedTuple):
    """Where a stored level came from."""

    path: Path
    shuffled: bool  # whether its file has randomizeArenas


@dataclass(unsafe_hash=True, kw_only=True)
class Arena(DrawnEnvironment[ArenaState]):
    """An action is `3 * move + turn`: none, forward or back, and none, right or left."""

    obs_kinds = ("rays", "pixels", "both")
    suffixes = (".yaml", ".yml")
    max_resolution = 512

    preset: str = "v4"
    rays_per_side: int = 2
    ray_max_degrees: float = 60
    ray_classes: int | None = None
    decision_period: int = 3
    categories: int | Sequence[int] | None = None
    origins: list[Origin] = field(default_factory=list, init=False, compare=False, repr=False)
    buckets: Any = field(default=(), init=False, repr=False)

    def __post_init__(self) -> None:
        self.preset = str(self.preset)
        check_choice("preset", self.preset, PHYSICS)
        check_int("rays_per_side", self.rays_per_side, 0, 180)
        check_int("decision_period", self.decision_period, 1, 100)
        degrees = self.ray_max_degrees
        if isinstance(degrees, bool) or not isinstance(degrees, Real) or not 0 <= degrees <= 180:
            raise ValueError(f"ray_max_degrees must be from 0 to 180, not {degrees!r}.")
        if self.ray_classes is None:
            self.ray_classes = 12 if self.preset == "v4" else 6
        if not isinstance(self.ray_classes, int) or self.ray_classes not in _RAY_CLASSES:
            raise ValueError(f"ray_classes must be 6, 12 or 18, not {self.ray_classes!r}.")
        if self.levels is not None and self.categories is not None:
            raise ValueError("Pass levels or categories, not both: categories are generated.")
        chosen: Any = range(1, len(CATEGORIES) + 1) if self.categories is None else self.categories
        chosen = chosen if isinstance(chosen, list | tuple | range) and chosen else [chosen]
        chosen = tuple(check_int("A category", x, 1, len(CATEGORIES)) for x in chosen)
        self.categories = chosen if self.levels is None else None
        super().__post_init__()
        if self._stored is not None:
            self.buckets = buckets.choose(np.asarray(self._stored.stages.needs).reshape(-1, 2))

    @property
    def steps_per_second(self) -> float:
        return 1 / (TICK * self.decision_period)

    @property
    def time_limit(self) -> int:
        """Health ends an episode long before this, unless the arena has no time limit."""
        return 150_000 // self.decision_period

    @property
    def default_params(self) -> ArenaParams:
        return ArenaParams(self.time_limit, self._stored, PHYSICS[self.preset])

    @property
    def ray_angles(self) -> tuple[float, ...]:
        """Degrees to the right, in the order of the observation."""
        return tuple(rays.angles(self.rays_per_side, self.ray_max_degrees).tolist())

    def generate(self, key: Array) -> Level:
        return _generate(key, self.categories)

    def read(self, files: list[LevelFile]) -> Level:
        levels, self.origins = _read(files)
        return levels

    def begin(self, key: Array, level: Level, params: Any) -> tuple[Any, ArenaState]:
        state = _enter(key, level, jnp.int32(0), params.physics, self.buckets)
        return self.get_obs(state), state

    def step_env(
        self, key: Array, state: ArenaState, action: Any, params: Any = None
    ) -> Step[ArenaState]:
        params = self.default_params if params is None else params
        state, reward = _step(
            key, state, jnp.asarray(action), params.physics, self.buckets, self.decision_period
        )
        if params.levels is not None and params.levels.stages.count.shape[1] > 1:
            earned = state.passed | (state.terms.pass_mark == 0)
            goes_on = state.over & state.terms.merges & earned & (state.life > 0)
            state = update_where(goes_on, self._next_arena, state, key, params, block=1)
        info = {"success": state.passed, **self.describe(state)}
        return self.get_obs(state), state, reward, state.over, info

    def _next_arena(self, old: ArenaState, key: Array, params: Any) -> ArenaState:
        index = jnp.argmax(params.levels.number == old.level)
        level = jax.tree.map(lambda x: jnp.asarray(x)[index], params.levels)
        key = random.fold_in(key, self.decision_period)
        new = _enter(key, level, old.stage + 1, params.physics, self.buckets)
        return new.replace(time=old.time, score=old.score, life=new.life * old.life / old.full_life)

    def describe(self, state: ArenaState) -> Info:
        return {"level": state.level}

    def is_terminated(self, state: ArenaState, params: Params | None = None) -> Array:
        return state.over

    def get_obs(self, state: ArenaState, params: Any = None, key: Any = None) -> Any:
        seen = {}
        if self.obs != "pixels":
            seen["rays"] = _sense(state, self.ray_angles, self.ray_classes, self.buckets)
        if self.obs != "rays":
            seen["pixels"] = _first_person(state, self.pixels, self.grayscale)
        return seen if self.obs == "both" else seen[str(self.obs)]

    def render(self, state: ArenaState, params: Any = None) -> Array:
        """The arena from above, 480 by 480."""
        return _overhead(state, (480, 480))

    def view(self, state: ArenaState) -> Array:
        """What the agent's camera sees, 480 by 480."""
        return _first_person(state, (480, 480), False)

    def action_space(self, params: Params | None = None) -> Discrete:
        return Discrete(rules.NUM_ACTIONS)

    def observation_space(self, params: Params | None = None) -> Box | Dict:
        count = len(self.ray_angles) * (int(self.ray_classes or 0) + 2)
        low = np.array([0] * count + [0, *[-np.inf] * 3, 0, 0, 0], np.float32)
        high = np.array([1] * count + [100, *[np.inf] * 3, 40, np.inf, 40], np.float32)
        spaces = {"pixels": self.pixel_space, "rays": Box(low, high, low.shape, jnp.float32)}
        return Dict(spaces) if self.obs == "both" else spaces[str(self.obs)]


def _read(sources: list[LevelFile]) -> tuple[Level, list[Origin]]:
    levels, origins = [], []
    for source in sources:
        contents = files.read(source.path)
        levels += [[settle(plan) for plan in level] for level in contents.levels]
        origins += [Origin(source.path, contents.shuffled)] * len(contents.levels)
    return plans.pack(levels), origins


_generate = jax.jit(generator.generate, static_argnums=1)
_step = jax.jit(rules.step, static_argnums=(4, 5))
_first_person = jax.jit(drawing.first_person, static_argnums=(1, 2))
_overhead = jax.jit(drawing.overhead, static_argnums=1)


@jax.jit(static_argnums=4)
def _enter(key: Array, level: Level, stage: Array, physics: Any, sizes: Any) -> ArenaState:
    state = placing.begin(key, jax.tree.map(lambda x: x[stage], level.stages), physics, sizes)
    return state.replace(level=level.number, stage=stage)


@jax.jit(static_argnums=(1, 2, 3))
def _sense(state: ArenaState, degrees: tuple[float, ...], classes: int, sizes: Any) -> Array:
    return jnp.concatenate([rays.rays(state, np.array(degrees), classes, sizes), rays.body(state)])
