"""What the agent sees. Like minigrid's, these arrays are indexed [x][y]."""

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core import cells, fusion
from jaxsim.envs.babyai import state as s
from jaxsim.envs.babyai.state import BabyAIState
from jaxsim.geometry import grids

SIDE = 7
OWN_SPOT = SIDE // 2, SIDE - 1
_BITS = np.uint8(1) << np.arange(SIDE, dtype=np.uint8)


def cells_in_view(state: BabyAIState) -> Array:
    """int32 (7, 7). Those past the edge are some other cell, but the outer wall hides them."""
    right, back = np.indices((SIDE, SIDE)) - np.array(OWN_SPOT)[:, None, None]
    strides = grids.strides(state.grid.shape)[:, None, None]
    offsets = (right * np.roll(strides, -1, axis=0) - back * strides).astype(np.int32)
    return jnp.clip(state.cell + jnp.asarray(offsets)[state.direction], 0, state.grid.size - 1)


def _light_table() -> np.ndarray:
    """For a row's clear cells and lit cells, each as 7 bits: the cells lit in the row beyond."""
    clear, passes = np.indices((2**SIDE, 2**SIDE))
    passes &= clear
    for _ in range(SIDE):
        passes |= (passes << 1 | passes >> 1) & clear
    return ((passes | passes << 1 | passes >> 1) % 2**SIDE).astype(np.uint8).ravel()


_BEYOND = _light_table()


def _visible(codes: Array) -> Array:
    """bool (7, 7). Light floods along each row, and on to the cells ahead and diagonally ahead."""
    opaque = (s.kind_of(codes) == s.WALL) | (s.state_of(codes) != s.OPEN)
    clear = jnp.sum(jnp.where(opaque, 0, _BITS[:, None]), axis=0, dtype=jnp.uint8)
    lit, rows = jnp.asarray(_BITS[OWN_SPOT[0]]), []
    for y in reversed(range(SIDE)):
        beyond = cells.look_up(_BEYOND, clear[y].astype(jnp.int32) << SIDE | lit)
        rows.append(lit | beyond)
        lit = beyond
    return jnp.stack(rows[::-1]) & _BITS[:, None] != 0


def view(state: BabyAIState) -> Array:
    """uint8 (7, 7): codes, with UNSEEN where hidden, and what is carried on the agent's spot."""
    codes = cells.take(state.grid, cells_in_view(state))
    own = np.zeros((SIDE, SIDE), bool)
    own[OWN_SPOT] = True
    return jnp.where(own, state.carrying, jnp.where(_visible(codes), codes, s.UNSEEN))


def in_sight(state: BabyAIState) -> Array:
    """bool (H, W), indexed [y][x] like the state's grid: the cells that the view shows."""
    shown = jnp.where(view(state) == s.UNSEEN, state.grid.size, cells_in_view(state))
    mask = jnp.zeros(state.grid.size, bool).at[shown].set(True, mode="drop")
    return mask.reshape(state.grid.shape)


def channels(codes: Array) -> Array:
    """Codes as uint8 (..., 3): kind, colour and a door's state."""
    return fusion.once(codes)[..., None] >> np.array([0, 3, 6], np.uint8) & 7


def whole_grid(state: BabyAIState) -> Array:
    """uint8 (W, H, 3). The agent covers its cell, with its direction as the state."""
    agent = jnp.array([s.AGENT, s.RED, state.direction], jnp.uint8)
    here = state.cell == grids.numbers(state.grid.shape).T
    return jnp.where(here[..., None], agent, channels(state.grid.T))
