"""Sokoban and Labyrinth. They share every rule, and differ in their `Game` and their levels."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from numpy.typing import ArrayLike

from jaxsim.core.environment import Box, Discrete, Params, Step
from jaxsim.core.errors import check_int, check_size
from jaxsim.core.levels import LevelFile
from jaxsim.core.pixels import DrawnEnvironment
from jaxsim.envs.blocks import boards, drawing, entities, files, generators, rules
from jaxsim.envs.blocks import state as s
from jaxsim.envs.blocks.state import BlocksState, Game
from jaxsim.render.tiles import viewing_resolution


@dataclass(unsafe_hash=True, kw_only=True)
class Blocks(DrawnEnvironment[BlocksState]):
    """Actions 0 to 4 are wait, right, left, up and down. Any other value waits too."""

    obs_kinds = ("grid", "pixels")
    suffixes = (".xsb", ".sok", ".txt")
    game: ClassVar[Game]
    default_size: ClassVar[int]
    max_size: ClassVar[int]

    size: int | tuple[int, int] | None = None
    difficulty: int | None = None
    puzzles: tuple[files.Puzzle, ...] = field(default=(), init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        given = [x for x in ("size", "difficulty", "boxes") if getattr(self, x, None) is not None]
        if self.levels is None:
            self._settle_generator()
        elif given:
            raise ValueError(f"{given[0]} applies to generated levels, not to those of a file.")
        super().__post_init__()

    def _settle_generator(self) -> None:
        size = self.default_size if self.size is None else self.size
        self.size = check_size("size", size, 5, self.max_size)
        difficulty = 5 if self.difficulty is None else self.difficulty
        self.difficulty = check_int("difficulty", difficulty, 1, generators.MAX_DIFFICULTY)

    def shape(self, params: Params | None = None) -> tuple[int, int]:
        """Rows and columns, walls and padding included."""
        levels: Any = self._stored if params is None else params.levels
        shape: Any = self.size if levels is None else levels.grid.shape[-2:]
        return shape

    @property
    def steps_per_second(self) -> float:
        return 6

    def read(self, sources: list[LevelFile]) -> BlocksState:
        self.puzzles = tuple(x for source in sources for x in files.read(source.path, self.game))
        return jax.device_put(s.level_of(files.stack(self.puzzles), self.game))

    def begin(self, key: Array, level: BlocksState, params: Params) -> tuple[Array, BlocksState]:
        return self.get_obs(level), level

    def step_env(
        self, key: Array, state: BlocksState, action: Any, params: Params | None = None
    ) -> Step[BlocksState]:
        state, reward = rules.move(self.game, state, action)
        info = {"success": rules.solved(state)}
        return self.get_obs(state), state, reward, self.is_terminated(state), info

    def is_terminated(self, state: BlocksState, params: Params | None = None) -> Array:
        return (state.time > 0) & rules.solved(state) | state.lost

    def get_obs(self, state: BlocksState, params: Params | None = None, key: Any = None) -> Array:
        if self.obs == "grid":
            return state.grid
        return drawing.draw(self.game, state, self.pixels, self.grayscale)

    def render(self, state: BlocksState, params: Params | None = None) -> Array:
        return _render(self.game, state)

    def action_space(self, params: Params | None = None) -> Discrete:
        return Discrete(5)

    def observation_space(self, params: Params | None = None) -> Box:
        if self.obs == "grid":
            return Box(0, s.TRAP, self.shape(params), jnp.uint8)
        return self.pixel_space

    def to_entities(self, state: BlocksState) -> entities.Entities:
        """Each entity's name, and a list of its places: [x, y], from the bottom left."""
        return entities.to_entities(self.game, state)

    def from_entities(self, places: Mapping[str, Any]) -> BlocksState:
        """The state that `to_entities` describes, at time 0."""
        return jax.device_put(entities.from_entities(self.game, places))

    def retrace(self, state: BlocksState, actions: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """The avatar's cell after each action, and whether that action was a push."""
        actions = np.asarray(actions, np.int32)
        # Padding with waits lets solutions of unlike lengths share one program.
        padded = np.pad(actions, (0, -len(actions) % 1024))
        cells, pushes = jax.device_get(_retrace(self.game, state, padded))
        return cells[: len(actions)], pushes[: len(actions)]


@jax.jit(static_argnums=0)
def _retrace(game: Game, state: BlocksState, actions: Array) -> tuple[Array, Array]:
    def move(old: BlocksState, action: Array) -> tuple[BlocksState, tuple[Array, Array]]:
        new = rules.move(game, old, action)[0]
        return new, (new.cell, s.is_box(old.grid.ravel()[new.cell]))

    return lax.scan(move, state, actions)[1]


@jax.jit(static_argnums=0)
def _render(game: Game, state: BlocksState) -> Array:
    return drawing.draw(game, state, viewing_resolution(state.grid.shape))


@dataclass(unsafe_hash=True, kw_only=True)
class Sokoban(Blocks):
    game = s.CLASSIC
    default_size, max_size = 10, 32

    boxes: int | None = None

    def _settle_generator(self) -> None:
        super()._settle_generator()
        rows, cols = self.shape()
        most = min(20, (rows - 2) * (cols - 2) // 8)
        boxes = min(4, most) if self.boxes is None else self.boxes
        self.boxes = check_int("At this size, boxes", boxes, 1, most)

    def most_boxes(self, params: Params | None = None) -> int:
        """In any one level."""
        levels = self._stored if params is None else params.levels
        if levels is None:
            return int(self.boxes or 0)
        return int(s.is_box(np.asarray(levels.grid)).sum((-2, -1)).max())

    @property
    def time_limit(self) -> int:
        # Boxoban's, for each of its boards that would fit and each of its sets of boxes.
        rows, cols = self.shape()
        return 120 * -(-rows * cols // 100) * max(1, -(-self.most_boxes() // 4))

    def generate(self, key: Array) -> BlocksState:
        return s.level_of(
            generators.sokoban(key, self.size, self.boxes, self.difficulty), self.game
        )


class HoleSokoban(Sokoban):
    game = s.HOLES

    @property
    def time_limit(self) -> int:
        return max(2000, super().time_limit)


class Labyrinth(Blocks):
    game = s.LABYRINTH
    default_size, max_size = 13, boards.MAX_SIDE

    @property
    def time_limit(self) -> int:
        rows, cols = self.shape()
        return max(1000, rows * cols)

    def generate(self, key: Array) -> BlocksState:
        return s.level_of(generators.labyrinth(key, self.size, self.difficulty), self.game)


class CheeseLabyrinth(Labyrinth):
    game = s.CHEESE
