"""Walk to the goals, or to each push of a plan."""

from functools import partial
from typing import Any

import jax.numpy as jnp
from flax import struct
from jax import Array

from baselines.solvers.blocks.search import Pushes, search
from jaxsim import Policy
from jaxsim.core.masked import one_by_one, update_where
from jaxsim.core.policy import unwrap
from jaxsim.envs.blocks import state as s
from jaxsim.envs.blocks.state import BlocksState
from jaxsim.geometry import grids


class Route(struct.PyTreeNode):
    distances: Array  # int16 (H, W)
    stage: Array  # int16 (), the goals or pushes that were left when it was planned

    @classmethod
    def blank(cls, state: BlocksState) -> Route:
        return cls(jnp.full(state.grid.shape, grids.FAR), jnp.int16(-1))


def _follow(route: Route, state: BlocksState, targets: Array, stage: Array) -> tuple[Route, Array]:
    """A step towards the nearest target. The route is planned once for each stage."""

    def plan(_: Route, grid: Array, targets: Array, stage: Array) -> Route:
        return Route(grids.distances(targets, (grid <= s.GOAL) | s.is_avatar(grid)), stage)

    route = update_where(route.stage != stage, plan, route, state.grid, targets, stage)
    near = route.distances.ravel()[state.cell + grids.strides(state.grid.shape)]
    return route, jnp.where(near.min() < grids.FAR, jnp.asarray(s.ACTIONS)[near.argmin()], s.NOOP)


class Walker(Policy):
    """Takes a shortest path to the nearest goal, and so on until none is left."""

    reads_state = True

    def init(self, key: Array, obs: Any, state: Any) -> Route:
        return Route.blank(unwrap(state))

    def act(self, carry: Route, key: Array, obs: Any, state: Any) -> tuple[Route, Array]:
        state = unwrap(state)
        return _follow(carry, state, state.grid == s.GOAL, state.left)


class Pusher(Policy):
    """Searches for all its pushes at the start. If it finds none, it waits."""

    reads_state = True

    boxes: int = struct.field(pytree_node=False)  # the most in any level
    swallows: bool = struct.field(pytree_node=False)
    positions: int = struct.field(pytree_node=False, default=2**18)  # the most that it keeps

    def init(self, key: Array, obs: Any, state: Any) -> tuple[Pushes, Route]:
        state = unwrap(state)
        solve = partial(search, boxes=self.boxes, swallows=self.swallows, room=self.positions)
        return one_by_one(solve)(state.grid), Route.blank(state)

    def act(self, carry: Any, key: Array, obs: Any, state: Any) -> tuple[Any, Array]:
        state, (plan, route) = unwrap(state), carry
        spot, direction = plan.spots[plan.left - 1], plan.directions[plan.left - 1]
        targets = (grids.numbers(state.grid.shape) == spot) & (plan.left > 0)
        route, action = _follow(route, state, targets, plan.left)
        pushes = (state.cell == spot) & (plan.left > 0)
        action = jnp.where(pushes, jnp.asarray(s.ACTIONS)[direction], action)
        return (plan.replace(left=plan.left - pushes), route), action
