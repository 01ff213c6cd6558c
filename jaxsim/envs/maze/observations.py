"""What the agent sees."""

import jax.numpy as jnp
from jax import Array

from jaxsim.core import cells
from jaxsim.envs.maze.state import AGENT, FLOOR, GOAL, MazeState


def grid(state: MazeState) -> Array:
    """uint8 (H, W): FLOOR, WALL, GOAL or AGENT."""
    tiles = state.level.tiles
    if state.unvisited is not None and state.counts is not None:
        tiles = jnp.where((tiles == GOAL) & (state.counts > 0), FLOOR, tiles)
    return cells.write(tiles, (state.row, state.col), jnp.uint8(AGENT))


def position(state: MazeState) -> Array:
    """int16 (8,): row, column, the target's row and column, and a 1 for each valid action."""
    valid = [(state.here >> action & 1).astype(jnp.int16) for action in range(4)]
    return jnp.stack([state.row, state.col, *state.level.target, *valid])


def read_position(obs: Array) -> tuple[Array, Array, Array]:
    """The place, the target and the valid actions in a `position` observation."""
    return obs[:2], obs[2:4], obs[4:] == 1
