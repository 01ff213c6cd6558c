"""Players for mazes and rooms."""

from typing import Any

import jax.numpy as jnp
import numpy as np
from flax import struct
from jax import Array

from jaxsim import Policy
from jaxsim.core import cells
from jaxsim.core.masked import update_where
from jaxsim.core.policy import unwrap
from jaxsim.envs.maze.observations import read_position
from jaxsim.envs.maze.search import FAR, around, distances
from jaxsim.envs.maze.state import GOAL, MOVES

_ACTIONS = np.arange(4, dtype=np.uint8)


class ShortestPath(Policy):
    """Searches out from the target as far as the agent, and then walks downhill."""

    reads_state = True

    def init(self, key: Array, obs: Any, state: Any) -> Array:
        return _to_target(None, unwrap(state))

    def act(self, carry: Array, key: Array, obs: Any, state: Any) -> tuple[Array, Array]:
        state = unwrap(state)
        strayed = cells.read(carry, (state.row, state.col)) == FAR  # by another's actions
        carry = update_where(strayed, _to_target, carry, state)
        ahead = around(carry, state.position, state.level.size)
        # A bump stays put, which wins a map that starts on its target.
        here = cells.read(carry, (state.row, state.col))
        return carry, jnp.argmin(jnp.where(state.valid_actions, ahead, here)).astype(jnp.int32)


def _to_target(_: Any, state: Any) -> Array:
    return distances(state.level, state.level.tiles == GOAL, until=state.position)


class Route(struct.PyTreeNode):
    distances: Array  # int16 (H, W), to the cells that were unvisited when it was planned
    unvisited: Array  # int16 (), how many those were; the route is stale once that changes


class Coverage(Policy):
    """Steps to an unvisited neighbour, and plans a route to the nearest one when there is none."""

    reads_state = True

    def init(self, key: Array, obs: Any, state: Any) -> Route:
        return Route(jnp.full(unwrap(state).level.cells.shape, FAR), jnp.int16(-1))

    def act(self, carry: Route, key: Array, obs: Any, state: Any) -> tuple[Route, Array]:
        state = unwrap(state)
        size = state.level.size
        fresh = state.valid_actions & (around(state.counts, state.position, size) == 0)
        stale = (carry.unvisited != state.unvisited) | (
            cells.read(carry.distances, (state.row, state.col)) == FAR
        )
        carry = update_where(~fresh.any() & stale, _plan, carry, state)
        downhill = _cheapest(around(carry.distances, state.position, size), state.valid_actions)
        # A fixed order of preference sweeps the room in lanes.
        return carry, jnp.where(fresh.any(), jnp.argmax(fresh).astype(jnp.int32), downhill)


def _plan(_: Route, state: Any) -> Route:
    remaining = (state.level.tiles == GOAL) & (state.counts == 0)
    return Route(distances(state.level, remaining, until=state.position), state.unvisited)


class Trail(struct.PyTreeNode):
    # uint8 (H, W). Zero if unseen; else bits 0 to 3 are the moves tried, and the rest the way back.
    marks: Array
    behind: Array  # uint8 (), the action that undoes the last one
    advanced: Array  # bool (), whether the last action tried something new


class Explorer(Policy):
    """Depth-first search by Tremaux's rule, trying the moves towards the target first.

    It walks no passage more than twice, so it ends every maze and room, wrapped or not.
    """

    shape: tuple[int, int] = struct.field(pytree_node=False)

    def init(self, key: Array, obs: Any, state: Any) -> Trail:
        nowhere = jnp.uint8(len(_ACTIONS))
        return Trail(jnp.zeros(self.shape, jnp.uint8), nowhere, jnp.bool_(True))

    def act(self, carry: Trail, key: Array, obs: Array, state: Any) -> tuple[Trail, Array]:
        position, target, valid = read_position(obs)
        place = position[0], position[1]
        old = cells.read(carry.marks, place)
        way_back = jnp.where(old == 0, carry.behind, (old >> 4) - 1)
        tried = (old >> _ACTIONS & 1 == 1) | (carry.behind == _ACTIONS)

        # Where a move over the edge lands is unknown until it is tried.
        ahead = position + MOVES
        seen = carry.marks.at[ahead[:, 0], ahead[:, 1]].get(
            mode="fill", fill_value=0, wrap_negative_indices=False
        )
        untried = valid & ~tried & (seen == 0)
        closed_a_loop = carry.advanced & (old != 0)
        advance = untried.any() & ~closed_a_loop
        gap = jnp.where(target[0] < 0, 0, jnp.abs(ahead - target).sum(1, dtype=jnp.int16))
        retreat = jnp.where(closed_a_loop, carry.behind, way_back)
        action = jnp.where(advance, _cheapest(gap, untried).astype(jnp.uint8), retreat)

        tried_bits = jnp.sum((tried | (action == _ACTIONS)) << _ACTIONS, dtype=jnp.uint8)
        marks = cells.write(carry.marks, place, (way_back + 1) << 4 | tried_bits)
        # Actions come in opposite pairs, so flipping the lowest bit turns round.
        return Trail(marks, action ^ 1, advance), action.astype(jnp.int32) % len(_ACTIONS)


def _cheapest(costs: Array, allowed: Array) -> Array:
    return jnp.argmin(jnp.where(allowed, costs, FAR + 1)).astype(jnp.int32)
