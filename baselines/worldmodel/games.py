"""How each game's state is shown to the learner. Nothing here knows a rule."""

from dataclasses import dataclass, field
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array

import jaxsim
from baselines.worldmodel.situations import FACING, GONE, NOWHERE, Field, Schema, Situation
from jaxsim.core import cells, fusion
from jaxsim.core.errors import check_choice
from jaxsim.envs.babyai import rules as babyai_rules
from jaxsim.envs.babyai import state as babyai
from jaxsim.envs.blocks import state as blocks
from jaxsim.geometry import grids

MOVES = (
    ("wait", "right", "left", "up", "down"),
    (NOWHERE, grids.EAST, grids.WEST, grids.NORTH, grids.SOUTH),
)


@dataclass(frozen=True)
class Game:
    """For an environment whose state has a `Situation`'s four fields. Others override two methods.

    The learner explores `practice`, whose levels should be small, and is then tried on `trial`.
    """

    name: str
    schema: Schema
    practice: Any
    trial: Any
    practice_options: dict[str, Any] = field(default_factory=dict, compare=False)  # for replays
    has_mission = False  # whether rewards and endings are given, and not learned
    idle_action = 0  # what an action out of range counts as

    def encode(self, state: Any) -> Situation:
        return Situation(state.grid, state.cell, state.facing, state.hand)

    def decode(self, now: Situation, like: Any) -> Any:
        """A state of the game, to draw and observe. What a situation lacks comes from `like`."""
        return like.replace(**now._asdict())

    def judge(self, now: Situation, state: Any, params: Any = None) -> tuple[Array, Array]:
        """With a mission: whether it is met, and the reward. `state` has it, and the time."""
        raise NotImplementedError

    def targets(self, state: Any) -> np.ndarray:
        """With a mission: bool (H, W), the cells that it is about."""
        raise NotImplementedError


class Blocks(Game):
    """The fields are the goal, the box or trap, and the wall."""

    def encode(self, state: blocks.BlocksState) -> Situation:
        tiles = state.grid
        layers = (
            blocks.is_goal(tiles),
            blocks.is_box(tiles) | (tiles == blocks.TRAP),
            tiles == blocks.WALL,
        )
        grid = sum(layer.astype(jnp.uint8) << bit for bit, layer in enumerate(layers))
        cell = jnp.where(state.lost, GONE, state.cell).astype(jnp.int32)
        return Situation(grid, cell, jnp.int32(0), jnp.uint8(0))

    def decode(self, now: Situation, like: blocks.BlocksState) -> blocks.BlocksState:
        codes, cell = now.grid.ravel(), fusion.once(now.cell.astype(jnp.int16))
        tiles = codes if self.trial.game.pushes else jnp.where(codes & 2, blocks.TRAP, codes)
        tiles += np.uint8(blocks.AVATAR) * (grids.numbers(now.grid.shape).ravel() == cell)
        tiles = fusion.once(jnp.where(codes >= 4, blocks.WALL, tiles))
        return like.replace(grid=tiles.reshape(now.grid.shape), cell=cell, lost=now.cell == GONE)


def _from_babyai(code: Array) -> Array:
    kind = babyai.kind_of(code)
    state = jnp.where(kind == babyai.DOOR, babyai.state_of(code) + 1, 0)
    fields = babyai.encode(jnp.maximum(kind, 3) - 2, babyai.colour_of(code) + 1, state)
    return jnp.where(kind == babyai.EMPTY, 0, fields)


def _to_babyai(fields: Array) -> Array:
    kind, state = babyai.kind_of(fields), jnp.maximum(babyai.state_of(fields), 1) - 1
    code = babyai.encode(kind + 1 + (kind > 1), babyai.colour_of(fields) - 1 & 7, state)
    return jnp.where(kind == 0, babyai.EMPTY, code)


class BabyAI(Game):
    """The whole grid is seen. A mission is to pick up or to open one of some things."""

    has_mission = True
    idle_action = babyai.DONE

    def encode(self, state: babyai.BabyAIState) -> Situation:
        grid, hand = _from_babyai(state.grid), _from_babyai(state.carrying)
        return Situation(grid, state.cell.astype(jnp.int32), state.direction, hand)

    def decode(self, now: Situation, like: babyai.BabyAIState) -> babyai.BabyAIState:
        grid, carrying = _to_babyai(now.grid), _to_babyai(now.hand)
        cell = now.cell.astype(jnp.int16)
        return like.replace(grid=grid, cell=cell, direction=now.facing, carrying=carrying)

    def judge(self, now: Situation, state: Any, params: Any = None) -> tuple[Array, Array]:
        ahead = cells.take(now.grid, state.replace(cell=now.cell, direction=now.facing).ahead)
        shown = _to_babyai(jnp.where(state.mission.pick != 0, now.hand, ahead))
        met = jnp.any((state.things.named != 0) & (state.things.code == shown))
        return met, babyai_rules.reward(
            state.replace(pending=~met), self.trial.max_steps(state, params)
        )

    def targets(self, state: babyai.BabyAIState) -> np.ndarray:
        named = np.asarray(state.things.cell)[np.asarray(state.things.named) != 0]
        return np.isin(grids.numbers(state.grid.shape), named)


_BLOCKS: dict[str, tuple[str, dict[str, Any]]] = {  # the id, and the options of its practice levels
    "labyrinth": ("Labyrinth-v0", {"size": 7}),
    "maze": ("Labyrinth-cheese-v0", {"size": 7}),
    "sokoban": ("Sokoban-v0", {"size": 7, "boxes": 3, "difficulty": 2}),
    "sokoban-holes": ("Sokoban-holes-v0", {"size": 7, "boxes": 3, "difficulty": 2}),
}
_BABYAI = {"pickup": "Pickup-v0", "unlock-local": "UnlockLocal-v0", "unlock": "Unlock-v1"}
GAMES = (*_BLOCKS, *_BABYAI)


def game_of(id: str) -> str:
    """The name of the game whose trial levels are those of this id."""
    names = {id: name for name, (id, _) in _BLOCKS.items()}
    names |= {f"BabyAI-{task}": name for name, task in _BABYAI.items()}
    if id not in names:
        raise ValueError(
            f"A world model cannot be learned of {id}. Choose from: {', '.join(names)}."
        )
    return names[id]


def game(name: str, **options: Any) -> Game:
    """One of `GAMES`. `options` are those of `jaxsim.make`, for its trial levels."""
    check_choice("game", name, GAMES)
    if name in _BLOCKS:
        id, small = _BLOCKS[name]
        practice, trial = (jaxsim.make(id, **each)[0] for each in (small, options))
        rules = trial.game
        fields = map(Field, (rules.goal, "box" if rules.pushes else "trap", "wall"))
        return Blocks(name, Schema(tuple(fields), *MOVES), practice, trial, small)
    attributes = (
        Field("thing", ("wall", *babyai.KINDS)),
        Field("colour", babyai.COLOURS, label=True),
        Field("state", ("open", "closed", "locked")),
    )
    actions = "left", "right", "forward", "pickup", "drop", "toggle", "done"
    schema = Schema(attributes, actions, (FACING,) * len(actions), has_hand=True)
    trial = jaxsim.make(f"BabyAI-{_BABYAI[name]}", **options)[0]
    return BabyAI(name, schema, jaxsim.make("BabyAI-SynthS5R2-v1")[0], trial)
