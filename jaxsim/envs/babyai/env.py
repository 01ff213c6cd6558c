"""The BabyAI environment. Its ids differ only in how their levels are drawn."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core.environment import Box, Dict, Discrete, Info, Params, Step
from jaxsim.core.errors import check_choice
from jaxsim.core.pixels import DrawnEnvironment
from jaxsim.envs.babyai import drawing, generator, language, observations, rules
from jaxsim.envs.babyai.catalogue import TASKS
from jaxsim.envs.babyai.rooms import Rooms
from jaxsim.envs.babyai.state import AGENT, BOX, DONE, GREY, LOCKED, BabyAIState
from jaxsim.geometry.grids import NORTH

_render = jax.jit(drawing.draw_rooms)


@lru_cache(maxsize=256)
def _text(tokens: bytes) -> str:
    return language.decode(np.frombuffer(tokens, np.uint8))


@dataclass(unsafe_hash=True, kw_only=True)
class BabyAI(DrawnEnvironment[BabyAIState]):
    """Actions 0 to 6 are left, right, forward, pick up, drop, toggle and done."""

    obs_kinds = ("view", "grid", "pixels")
    max_resolution = 1024

    task: str = "GoToLocal-v0"

    def __post_init__(self) -> None:
        check_choice("task", self.task, TASKS)
        if self.levels is not None:
            raise ValueError("BabyAI has no level files. For a fixed set of levels, pass pool=.")
        super().__post_init__()

    @property
    def steps_per_second(self) -> float:
        return 6

    @property
    def time_limit(self) -> int:
        return TASKS[self.task].time_limit

    def max_steps(self, state: BabyAIState, params: Params | None = None) -> Array:
        """The mission's own limit, unless `params` has been given another than its default."""
        limit = jnp.int32(self.time_limit if params is None else params.max_steps_in_episode)
        return jnp.where(limit == self.time_limit, state.mission.max_steps, limit)

    def generate(self, key: Array) -> BabyAIState:
        return generator.generate(self.task, key)

    def begin(self, key: Array, level: BabyAIState, params: Params) -> tuple[Any, BabyAIState]:
        return self.get_obs(level), level

    def step_env(
        self, key: Array, state: BabyAIState, action: Any, params: Params | None = None
    ) -> Step[BabyAIState]:
        state = rules.step(state, action)
        reward = rules.reward(state, self.max_steps(state, params))
        info = {"success": rules.solved(state)}
        return self.get_obs(state), state, reward, self.is_terminated(state), info

    def is_terminated(self, state: BabyAIState, params: Params | None = None) -> Array:
        return rules.solved(state) | state.failed

    def is_truncated(self, state: BabyAIState, params: Params) -> Array:
        return state.time >= self.max_steps(state, params)

    def get_obs(self, state: BabyAIState, params: Params | None = None, key: Any = None) -> Any:
        obs = {"direction": state.direction, "mission": state.mission.tokens}
        if self.obs == "view":
            return obs | {"image": observations.channels(observations.view(state))}
        if self.obs == "grid":
            carrying = observations.channels(state.carrying)
            return obs | {"image": observations.whole_grid(state), "carrying": carrying}
        return obs | {"image": drawing.draw_view(state, self.pixels, self.grayscale)}

    def render(self, state: BabyAIState, params: Params | None = None) -> Array:
        return _render(state)

    def notes(self, state: BabyAIState, params: Params) -> Array:
        return state.mission.tokens

    def host_info(self, notes: np.ndarray) -> Info:
        return {"mission": _text(notes.tobytes())}

    def action_space(self, params: Params | None = None) -> Discrete:
        return Discrete(DONE + 1)

    def observation_space(self, params: Params | None = None) -> Dict:
        def codes(*shape: int) -> Box:
            highs = (BOX, GREY, LOCKED) if self.obs == "view" else (AGENT, GREY, NORTH)
            return Box(0, np.full((*shape, 3), highs, np.uint8), (*shape, 3), jnp.uint8)

        words = Box(0, len(language.WORDS) - 1, (language.MAX_TOKENS,), jnp.uint8)
        spaces = {"direction": Discrete(4), "mission": words}
        if self.obs == "view":
            return Dict(spaces | {"image": codes(observations.SIDE, observations.SIDE)})
        if self.obs == "grid":
            rows, cols = Rooms(*TASKS[self.task].plan).shape
            return Dict(spaces | {"image": codes(cols, rows), "carrying": codes()})
        return Dict(spaces | {"image": self.pixel_space})
