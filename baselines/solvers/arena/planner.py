"""A policy that reads the true state: it searches for a route that passes, and follows it."""

from typing import Any, NamedTuple

import jax.numpy as jnp
from flax import struct
from jax import Array, lax

from baselines.solvers.arena.search import LEG, Route, idling_passes, search
from jaxsim import Policy
from jaxsim.core import random
from jaxsim.core.masked import update_where
from jaxsim.core.policy import unwrap
from jaxsim.envs.arena import rules
from jaxsim.envs.arena.state import ArenaState, Physics
from jaxsim.geometry.planar import distance

_ASTRAY = 0.05  # how far from its mark the agent may be before it plans again
_IDLE_ROUNDS = 8  # to spend where doing nothing would pass


class _Carry(NamedTuple):
    route: Route
    steps: Array  # taken along it
    rounds: Array  # of search left for this episode


class Planner(Policy):
    """If it finds no way within `rounds` of search, it stands still."""

    reads_state = True

    physics: Physics
    buckets: Any = struct.field(pytree_node=False)
    decision_period: int = struct.field(pytree_node=False)
    rounds: int = 300

    def init(self, key: Array, obs: Any, state: Any) -> _Carry:
        return _Carry(Route.empty(), jnp.int32(0), jnp.int32(self.rounds))

    def act(self, carry: _Carry, key: Array, obs: Any, state: Any) -> tuple[_Carry, Array]:
        state, (leg, step) = unwrap(state), jnp.divmod(carry.steps, LEG)
        # Rounding differs between programs, and a few collisions can make that matter.
        x, z = carry.route.marks[leg - 1]
        off = distance((x, z), (state.agent.at.x, state.agent.at.z))
        astray = (step == 0) & ((leg >= carry.route.legs) | (off > _ASTRAY))
        replans = astray & (carry.rounds > 0) & ~state.over
        carry = update_where(replans, _plan, carry, self, key, state, block=1)
        leg, step = jnp.divmod(carry.steps, LEG)
        action = jnp.where(leg < carry.route.legs, carry.route.actions[leg, step], 0)
        return carry._replace(steps=carry.steps + 1), jnp.int32(action)


def _plan(carry: _Carry, planner: Planner, key: Array, state: ArenaState) -> _Carry:
    def step(key: Array, state: ArenaState, action: Array) -> ArenaState:
        sizes, ticks = planner.buckets, planner.decision_period
        return rules.step(key, state, action, planner.physics, sizes, ticks)[0]

    def attempt(carry: _Carry) -> _Carry:
        route, spent = search(random.fold_in(key, carry.rounds), state, step, carry.rounds)
        return carry._replace(route=route, rounds=carry.rounds - spent)

    rounds = jnp.where(idling_passes(state), jnp.minimum(carry.rounds, _IDLE_ROUNDS), carry.rounds)
    start = _Carry(Route.empty(), jnp.int32(0), rounds)
    return lax.while_loop(
        lambda carry: (carry.route.legs == 0) & (carry.rounds > 0), attempt, start
    )
