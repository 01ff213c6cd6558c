"""Pictures of the rooms, from above."""

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.envs.babyai import observations
from jaxsim.envs.babyai import state as s
from jaxsim.envs.babyai.state import BabyAIState
from jaxsim.geometry import grids
from jaxsim.render.atlas import Layers, draw_atlas

_PAPER, _RULE, _STONE = (244, 240, 230), (226, 221, 208), (40, 48, 64)
_FOG, _INK = (14, 17, 24), (20, 24, 34)
# In the order of the colours' numbers. They also differ in grey.
_PAINTS = (208, 44, 48), (52, 178, 84), (32, 72, 212), (168, 84, 214), (244, 190, 26), (156,) * 3

# Tiles past the codes: the agent by direction, and then facing up with each code in its hand.
_WALKING, _HOLDING = 256, 260


def _paint(tile: int, y: np.ndarray, x: np.ndarray) -> Layers:
    if tile >= _HOLDING:
        held = _paint(tile - _HOLDING, (y - 0.2) / 0.62, x / 0.62)[2:]
        return [*_paint(_WALKING + grids.NORTH, y, x), *held]
    square = np.maximum(abs(x), abs(y))
    floor: Layers = [(_RULE, True), (_PAPER, square < 0.48)]
    if tile >= _WALKING:
        down, across = grids.STEPS[tile - _WALKING]
        along, aside = x * across + y * down, abs(x * down - y * across)
        notch = along < -0.12 - 0.75 * aside
        return [*floor, (_INK, (aside < (0.42 - along) / 2.2) & (along > -0.38) & ~notch)]
    kind, paint, radius = s.kind_of(tile), _PAINTS[s.colour_of(tile) % 6], np.hypot(x, y)
    if kind == s.DOOR:
        frame = square > 0.37 if s.state_of(tile) == s.OPEN else True
        keyhole = (np.hypot(x, y + 0.1) < 0.16) | (abs(x) < 0.08) & (abs(y - 0.1) < 0.2)
        marks = False, (abs(x) < 0.04) & (abs(y) < 0.37), keyhole, False
        return [*floor, (paint, frame), (_INK, marks[s.state_of(tile)])]
    bow = abs(np.hypot(x + 0.2, y) - 0.15) < 0.08
    blade = (abs(x - 0.19) < 0.23) & (abs(y) < 0.07) | (abs(x - 0.3) < 0.08) & (abs(y - 0.1) < 0.14)
    shapes = {s.KEY: bow | blade, s.BALL: radius < 0.32, s.BOX: (square < 0.37) & (square > 0.17)}
    plain = {s.UNSEEN: _FOG, s.WALL: _STONE}
    return [(plain[kind], True)] if kind in plain else [*floor, (paint, shapes.get(kind, False))]


def draw_view(state: BabyAIState, resolution: tuple[int, int], grayscale: bool) -> Array:
    """What the agent sees, with itself at the bottom, facing up."""
    tiles = observations.view(state).astype(jnp.int32).at[observations.OWN_SPOT].add(_HOLDING)
    return draw_atlas(tiles.T, _paint, _HOLDING + 64, resolution, grayscale)


def draw_rooms(state: BabyAIState) -> Array:
    """The whole level, a little darker where the agent does not see. The corner shows its hand."""
    shape, cell = state.grid.shape, min(40, 640 // max(state.grid.shape))
    tiles = state.grid.astype(jnp.int32)
    tiles = jnp.where(grids.numbers(shape) == state.cell, _WALKING + state.direction, tiles)
    tiles = tiles.at[0, 0].set(jnp.where(state.carrying == s.EMPTY, s.WALL, state.carrying))
    picture = draw_atlas(tiles, _paint, _HOLDING, (shape[0] * cell, shape[1] * cell))
    lit = observations.in_sight(state).at[0, 0].set(state.carrying != s.EMPTY)
    lit = jnp.repeat(jnp.repeat(lit, 3 * cell, axis=1), cell, axis=0).reshape(picture.shape)
    return jnp.where(lit, picture, picture - (picture >> 2))
