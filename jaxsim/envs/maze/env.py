"""The maze environments. They share every rule, and differ in their levels and what they count."""

from dataclasses import dataclass
from typing import Any, ClassVar

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core.environment import Box, Discrete, Params, Step
from jaxsim.core.errors import check_flag, check_size
from jaxsim.core.levels import LevelFile
from jaxsim.core.pixels import DrawnEnvironment
from jaxsim.envs.maze import drawing, generators, observations, rules
from jaxsim.envs.maze.files import read_maps
from jaxsim.envs.maze.state import AGENT, MAX_SIDE, Level, MazeState
from jaxsim.render.tiles import viewing_resolution


class Maze(DrawnEnvironment[MazeState]):
    """Actions 0 to 3 are up, down, left and right. Any other value is a step on the spot."""

    obs_kinds = ("grid", "position", "pixels")
    suffixes = (".json",)
    counted: ClassVar[bool] = False  # whether visits and hits are recorded
    room: ClassVar[bool] = False  # whether the task is to visit every cell

    @property
    def generated_shape(self) -> tuple[int, int]:
        raise NotImplementedError

    def shape(self, params: Params | None = None) -> tuple[int, int]:
        """Rows and columns, padding included."""
        levels = self._stored if params is None else params.levels
        return self.generated_shape if levels is None else levels.cells.shape[-2:]

    @property
    def time_limit(self) -> int:
        # Time enough to walk every passage both ways.
        rows, cols = self.shape()
        return max(1000, 4 * rows * cols)

    def read(self, files: list[LevelFile]) -> Level:
        return read_maps(files, room=False)

    def begin(self, key: Array, level: Level, params: Params) -> tuple[Array, MazeState]:
        state = rules.begin(level, counted=self.counted, room=self.room)
        return self.get_obs(state), state

    def step_env(
        self, key: Array, state: MazeState, action: Any, params: Params | None = None
    ) -> Step[MazeState]:
        state, reward = rules.move(state, action)
        solved = rules.solved(state)
        return self.get_obs(state), state, reward, solved, {"success": solved}

    def is_terminated(self, state: MazeState, params: Params | None = None) -> Array:
        return (state.time > 0) & rules.solved(state)

    def get_obs(self, state: MazeState, params: Params | None = None, key: Any = None) -> Array:
        if self.obs == "grid":
            return observations.grid(state)
        if self.obs == "position":
            return observations.position(state)
        return drawing.draw(state, self.pixels, self.grayscale)

    def render(self, state: MazeState, params: Params | None = None) -> Array:
        return _render(state)

    def action_space(self, params: Params | None = None) -> Discrete:
        return Discrete(4)

    def observation_space(self, params: Params | None = None) -> Box:
        rows, cols = self.shape(params)
        if self.obs == "grid":
            return Box(0, AGENT, (rows, cols), jnp.uint8)
        if self.obs == "position":
            low = np.array([0, 0, -1, -1, 0, 0, 0, 0], np.int16)
            high = np.array([rows - 1, cols - 1, rows - 1, cols - 1, 1, 1, 1, 1], np.int16)
            return Box(low, high, (8,), jnp.int16)
        return self.pixel_space


@jax.jit
def _render(state: MazeState) -> Array:
    return drawing.draw(state, viewing_resolution(state.level.cells.shape))


class SmallMaze(Maze):
    generated_shape = (5, 5)

    def generate(self, key: Array) -> Level:
        return generators.robocode_maze(key, 3, 5)


class LargeMaze(Maze):
    generated_shape = (15, 15)

    def generate(self, key: Array) -> Level:
        return generators.robocode_maze(key, 10, 15)


@dataclass(unsafe_hash=True, kw_only=True)
class PerfectMaze(Maze):
    default_size: ClassVar[int] = 11

    size: int | tuple[int, int] | None = None

    def __post_init__(self) -> None:
        if self.size is not None:
            if self.levels is not None:
                raise ValueError("size applies to generated levels; a map file has its own.")
            self.size = self.generated_shape
        super().__post_init__()

    @property
    def generated_shape(self) -> tuple[int, int]:
        return check_size(
            "size", self.default_size if self.size is None else self.size, 2, MAX_SIDE
        )

    def generate(self, key: Array) -> Level:
        return generators.perfect_maze(key, self.generated_shape)


@dataclass(unsafe_hash=True, kw_only=True)
class SI2Maze(PerfectMaze):
    counted = True
    default_size = 9

    wrap: bool | None = None  # by default a map file decides, and generated levels do not wrap

    def __post_init__(self) -> None:
        if self.wrap is not None:
            check_flag("wrap", self.wrap)
        super().__post_init__()

    def read(self, files: list[LevelFile]) -> Level:
        return read_maps(files, room=self.room, wrap=self.wrap)

    def generate(self, key: Array) -> Level:
        return generators.perfect_maze(key, self.generated_shape, bool(self.wrap))


class SI2Room(SI2Maze):
    room = True

    def generate(self, key: Array) -> Level:
        return generators.scattered_room(key, self.generated_shape, bool(self.wrap))
