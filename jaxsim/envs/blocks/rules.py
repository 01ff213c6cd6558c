"""One rule for all four games: walk, push one box, and see what the cell does."""

import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from jaxsim.core import cells, fusion
from jaxsim.core.errors import check_one_action
from jaxsim.envs.blocks import state as s
from jaxsim.envs.blocks.state import AVATAR, BOX, GOAL, BlocksState, Game

WIN_REWARD = 10


def move(game: Game, state: BlocksState, action: ArrayLike) -> tuple[BlocksState, Array]:
    """The next state and the reward. Anything but the four moves is a step on the spot."""
    check_one_action(action)
    grid, here = state.grid, state.cell
    right, down, left, up = (jnp.equal(action, a).astype(jnp.int16) for a in s.ACTIONS.tolist())
    stride = jnp.where(state.lost, 0, right - left + (down - up) * grid.shape[1])
    ahead, beyond = here + stride, jnp.clip(here + 2 * stride, 0, grid.size - 1)
    front = cells.take(grid, ahead)
    moves = (front <= GOAL) & (stride != 0)
    if game.pushes:
        back = cells.take(grid, beyond)
        pushes = s.is_box(front) & (back <= GOAL)
        moves, lost = moves | pushes, state.lost
        progress = pushes * (back.astype(jnp.int16) - (front & GOAL))
        stays = pushes & ~(game.swallows & (back == GOAL))
        changes = [(ahead, AVATAR * moves - BOX * pushes), (beyond, BOX * stays)]
        leaves = moves
    else:
        trapped = (front == s.TRAP) & (stride != 0)
        progress, lost = (moves & (front == GOAL)).astype(jnp.int16), state.lost | trapped
        changes, leaves = [(ahead, AVATAR * moves - progress)], moves | trapped

    tiles, numbers = grid.ravel(), np.arange(grid.size, dtype=np.int16)
    for cell, change in [(here, -AVATAR * leaves), *changes]:
        cell, change = fusion.once((cell, change.astype(jnp.int16)))
        tiles += jnp.where(numbers == cell, change.astype(jnp.uint8), 0)
    cell = jnp.where(leaves, ahead, here)
    new = BlocksState(tiles.reshape(grid.shape), cell, state.left - progress, lost, state.time + 1)
    points = WIN_REWARD * solved(new) + game.pushes * progress
    return new, points.astype(jnp.float32) + game.step_reward


def solved(state: BlocksState) -> Array:
    return state.left == 0
