"""Two games that the learner was not written for, and how to show it a game of your own.

Run this file to learn both.
"""

from dataclasses import dataclass

import jax.numpy as jnp
import numpy as np
from flax import struct
from jax import Array

from baselines import worldmodel
from jaxsim.core import random
from jaxsim.core.environment import Box, Discrete
from jaxsim.core.levels import LevelEnvironment

WALL = 1


class State(struct.PyTreeNode):
    """The fields of a `worldmodel.Situation`, and the time."""

    grid: Array
    cell: Array
    facing: Array
    hand: Array
    time: Array


@dataclass(unsafe_hash=True, kw_only=True)
class Room(LevelEnvironment):
    """A walled room, with each of `scattered` on a cell of its own."""

    size: int = 7
    scattered = ()

    def generate(self, key):
        inner = self.size - 2
        order = jnp.argsort(random.bits(key, (inner**2,)))
        things = np.tile(np.uint8(self.scattered), inner // 4)
        grid = jnp.zeros(inner**2, jnp.uint8).at[order[1 : 1 + len(things)]].set(things)
        cell = (order[0] // inner + 1) * self.size + order[0] % inner + 1
        grid = jnp.pad(grid.reshape(inner, inner), 1, constant_values=WALL)
        return State(grid, jnp.int32(cell), jnp.int32(0), jnp.uint8(0), jnp.int32(0))

    def begin(self, key, level, params):
        return self.get_obs(level), level

    def step_env(self, key, state, action, params=None):
        stride = jnp.int32([0, 1, -1, -self.size, self.size])[action]
        tiles, cell, reward, won = self.rules(state.grid.ravel(), state.cell, stride)
        state = state.replace(grid=tiles.reshape(state.grid.shape), cell=cell, time=state.time + 1)
        return self.get_obs(state), state, jnp.float32(reward), won | (cell == 0), {"success": won}

    def get_obs(self, state, params=None, key=None):
        return state.grid.ravel().at[state.cell].add(16).reshape(state.grid.shape)

    def action_space(self, params=None):
        return Discrete(5)

    def observation_space(self, params=None):
        return Box(0, 31, (self.size, self.size), jnp.uint8)


class Thaw(Room):
    """Gather the berries. Ice melts as you step off it, and water drowns you."""

    ICE, WATER, BERRY = 2, 4, 8
    names = "wall", "ice", "water", "berry"
    scattered = WALL, ICE, ICE, ICE, ICE, BERRY, BERRY

    def rules(self, tiles, cell, stride):
        ahead = tiles[cell + stride]
        moves = (stride != 0) & (ahead != WALL)
        tiles = tiles.at[cell].set(
            jnp.where(moves & (tiles[cell] == self.ICE), self.WATER, tiles[cell])
        )
        tiles = tiles.at[cell + stride].multiply(jnp.uint8(ahead != self.BERRY))
        won, drowns = ~jnp.any(tiles == self.BERRY), ahead == self.WATER
        reward = 2 * (ahead == self.BERRY) + 5 * won - 3 * drowns
        return tiles, jnp.where(drowns, 0, cell + moves * stride), reward, won


class Tow(Room):
    """A cart behind you follows, until it rolls onto a dock. Ledges cannot be climbed upwards."""

    CART, DOCK, LEDGE = 2, 4, 8
    names = "wall", "cart", "dock", "ledge"
    scattered = CART, CART, DOCK, DOCK, DOCK, LEDGE, LEDGE

    def rules(self, tiles, cell, stride):
        ahead, behind = tiles[cell + stride], tiles[cell - stride]
        climbs = (ahead & self.LEDGE != 0) & (stride == -self.size)
        moves = (stride != 0) & (ahead & (WALL | self.CART) == 0) & ~climbs
        towed = jnp.uint8(self.CART) * (moves & (behind & self.CART != 0))
        tiles = (
            tiles.at[cell].add(towed * (tiles[cell] != self.DOCK)).at[cell - stride].subtract(towed)
        )
        won = ~jnp.any(tiles & self.CART)
        return tiles, cell + moves * stride, won - 0.01, won


def game(kind, size=11):
    schema = worldmodel.Schema(tuple(map(worldmodel.Field, kind.names)), *worldmodel.MOVES)
    return worldmodel.Game(kind.__name__.lower(), schema, practice=kind(), trial=kind(size=size))


if __name__ == "__main__":
    for kind in Thaw, Tow:
        agent = worldmodel.Agent(game(kind))
        agent.explore()
        print(f"{kind.__name__}, after {agent.learner.transitions} transitions:\n{agent.model}\n")
