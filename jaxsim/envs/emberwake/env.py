"""The Emberwake environment."""

from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.core import random
from jaxsim.core.environment import Box, Discrete, Info, Params, Step
from jaxsim.core.errors import check_choice, check_flag, check_int
from jaxsim.core.fusion import once
from jaxsim.core.levels import LevelFile, Source
from jaxsim.core.masked import select, update_where
from jaxsim.core.pixels import DrawnEnvironment
from jaxsim.core.trees import digest
from jaxsim.envs.emberwake import drawing, entities, generator, rewards, rules, vector
from jaxsim.envs.emberwake.config import PRESETS, Config, Rules
from jaxsim.envs.emberwake.files import read_config, read_levels
from jaxsim.envs.emberwake.state import (
    HEIGHT,
    KINDS,
    NOTHING,
    SKIFF,
    TICKS_PER_SECOND,
    WIDTH,
    EmberwakeState,
    Level,
)
from jaxsim.render import window


class EmberwakeParams(Params):
    rules: Any = None  # int16 (N,), from `Config.pack`
    campaign: Level | None = None  # the first levels, stacked; later ones are generated
    level: Array | int = 1  # the number of the level that an episode starts on
    lives: Array | int = 3
    godmode: Array | bool = False


@dataclass(unsafe_hash=True, kw_only=True)
class Emberwake(DrawnEnvironment[EmberwakeState]):
    """An action is `move * 9 + aim`. Each is 0 for none, or 1 for up and on clockwise to 8."""

    obs_kinds = ("vector", "entities", "pixels")
    suffixes = (".yaml", ".yml")
    reset_block = 1  # resets are rare, and one world's compiles the quickest

    level: int = 1
    lives: int = 3
    godmode: bool = False
    always_move: bool = False
    frame_skip: int = 1
    reward: str = "dense"
    preset: str = "arcade"
    config_path: Source | None = field(default=None, compare=False)
    render_mode: str | None = None
    fps: int = TICKS_PER_SECOND
    config: Config = field(init=False, repr=False)
    _campaign_digest: str = field(init=False, repr=False)

    def __post_init__(self) -> None:
        check_int("level", self.level, 1, 1_000_000)
        check_int("lives", self.lives, 1, 1_000_000)
        check_int("frame_skip", self.frame_skip, 1, 1024)
        check_flag("godmode", self.godmode)
        check_flag("always_move", self.always_move)
        check_choice("reward", self.reward, rewards.KINDS)
        check_choice("preset", self.preset, PRESETS)
        window.check_options(self.fps, self.render_mode)
        if self.levels is not None and self.level != 1:
            raise ValueError("Pass level or levels, not both. reset_to picks one of the levels.")
        self.config, self._campaign = PRESETS[self.preset], None
        if self.config_path is not None:
            if not isinstance(self.config_path, str | PathLike):
                raise ValueError(f"config_path must name a file, not {self.config_path!r}.")
            path = Path(self.config_path).expanduser()
            self.config, self._campaign = read_config(path, self.config.effects)
        self._rules, self._campaign_digest = self.config.pack(), digest(self._campaign)
        super().__post_init__()

    @property
    def steps_per_second(self) -> float:
        return TICKS_PER_SECOND / self.frame_skip

    @property
    def time_limit(self) -> int:
        return 30 * 60 * TICKS_PER_SECOND

    @property
    def default_params(self) -> EmberwakeParams:
        start = self.level, self.lives, self.godmode
        return EmberwakeParams(self.time_limit, self._stored, self._rules, self._campaign, *start)

    def generate(self, key: Array) -> Level:
        return _level(key, jnp.int32(self.level), self._rules, self._campaign)

    def read(self, files: list[LevelFile]) -> Level:
        return read_levels(files, self.config)

    def reset_env(self, key: Array, params: Any) -> tuple[Array, EmberwakeState]:
        if params.levels is not None:
            return super().reset_env(key, params)
        level = _level(key, jnp.int32(params.level), params.rules, params.campaign)
        return self.begin(key, level, params)

    def begin(self, key: Array, level: Level, params: Any) -> tuple[Array, EmberwakeState]:
        state = rules.begin(level, params.lives)
        return _observe(self, True, state, params.rules), state

    def step_env(
        self, key: Array, state: EmberwakeState, action: Any, params: Any = None
    ) -> Step[EmberwakeState]:
        params = self.default_params if params is None else params
        after = _ticks(self.frame_skip, key, state, *self.sticks(action), params)
        reward = rewards.reward(self.reward, state, after)
        info = {"success": after.finished > 0, **self.describe(after)}
        return self.get_obs(after, params), after, reward, self.is_terminated(after), info

    def describe(self, state: EmberwakeState) -> Info:
        left = state.beacons_left
        return {
            "score": state.score,
            "level": state.level.number,
            "lives": state.lives,
            "beacons": left,
        }

    def notes(self, state: EmberwakeState, params: Any) -> tuple[Array, ...]:
        return _entities(state, params.rules)[:3]

    def host_info(self, notes: tuple[np.ndarray, ...]) -> Info:
        """`data`, a list of `(x, y, kind)` in pixels for everything that can be seen."""
        kinds, xs, ys = notes
        shown = (kinds != NOTHING) & (kinds <= SKIFF)
        rows = zip(xs[shown].tolist(), ys[shown].tolist(), kinds[shown].tolist(), strict=True)
        return {"data": [(x, y, KINDS[kind]) for x, y, kind in rows]}

    def sticks(self, action: Any) -> tuple[Array, Array]:
        """An action's move and aim. One that is out of range does nothing."""
        action, ways = jnp.asarray(action), 8 if self.always_move else 9
        valid = (action >= 0) & (action < ways * ways)
        action = jnp.where(valid, action, 0).astype(jnp.int16)
        move, aim = lax.div(action, np.int16(ways)), lax.rem(action, np.int16(ways))
        offset = jnp.int16(valid & self.always_move)
        return move + offset, aim + offset

    def is_terminated(self, state: EmberwakeState, params: Params | None = None) -> Array:
        return state.lives <= 0

    def get_obs(self, state: EmberwakeState, params: Any = None, key: Any = None) -> Array:
        return _observe(self, False, state, self._packed(params))

    def render(self, state: EmberwakeState, params: Any = None) -> Array:
        """A 480 by 640 picture. With `render_mode="human"` it is shown too, unless it is traced."""
        frame = _render(self.config, state, self._packed(params))
        if self.render_mode == "human" and not isinstance(frame, jax.core.Tracer):
            window.show(frame, self.fps)
        return frame

    def action_space(self, params: Params | None = None) -> Discrete:
        return Discrete(64 if self.always_move else 81)

    def observation_space(self, params: Params | None = None) -> Box:
        if self.obs == "vector":
            return Box(-1, 1, (len(vector.FEATURES),), jnp.float32)
        if self.obs == "entities":
            return Box(0, 255, entities.SHAPE, jnp.uint8)
        return self.pixel_space

    def _packed(self, params: Any) -> Any:
        return self._rules if params is None else params.rules


@jax.jit
def _entities(state: EmberwakeState, packed: Array) -> entities.Entities:
    return entities.entities(state, Rules(packed))


@jax.jit(static_argnums=(0, 1))
def _observe(env: Emberwake, empty: bool, state: EmberwakeState, packed: Array) -> Array:
    if env.obs == "vector":
        return vector.vector(state, empty)
    if env.obs == "entities":
        return entities.table(state, Rules(packed), empty)
    return drawing.draw(state, packed, env.config, env.pixels, env.grayscale, empty)


@jax.jit(static_argnums=0)
def _render(config: Config, state: EmberwakeState, packed: Array) -> Array:
    return drawing.draw(state, packed, config, (HEIGHT, WIDTH))


@jax.jit
def _level(key: Array, number: Array, packed: Array, campaign: Level | None) -> Level:
    level = generator.generate(key, number, Rules(packed))
    if campaign is None:
        return level
    given = jax.tree.map(lambda x: jnp.asarray(x).at[number - 1].get(mode="clip"), campaign)
    return select(number <= len(campaign.number), given, level)


def _next_level(level: Level, key: Array, params: EmberwakeParams) -> Level:
    number = jnp.minimum(level.number + 1, rules.MAX_COUNT)
    return _level(random.fold_in(key, 2), number, params.rules, params.campaign)


@jax.jit(static_argnums=0)
def _ticks(
    count: int, key: Array, state: EmberwakeState, move: Array, aim: Array, params: EmberwakeParams
) -> EmberwakeState:
    def tick(state: EmberwakeState, key: Array) -> tuple[EmberwakeState, None]:
        state = rules.tick(key, state, move, aim, jnp.bool_(params.godmode), Rules(params.rules))
        due = once(state.won & (state.pause == 0))
        level = update_where(due, _next_level, state.level, key, params, block=1)
        state = select(due, rules.go_on(state, level), state.replace(level=level))
        return once(state.replace(level=None)).replace(level=level), None

    return tick(state, key)[0] if count == 1 else lax.scan(tick, state, random.keys(key, count))[0]
