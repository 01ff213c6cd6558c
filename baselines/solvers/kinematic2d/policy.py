"""The loop that every 2D solver runs: look, plan one skill, follow the plan, and look again."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from flax import struct
from jax import Array, lax

from baselines.solvers.kinematic2d.planner import Plan, plan_to
from baselines.solvers.kinematic2d.skills import spread
from baselines.solvers.kinematic2d.strategies import STRATEGIES, Strategy
from jaxsim import Policy
from jaxsim.core import random
from jaxsim.core.masked import update_where
from jaxsim.core.policy import unwrap
from jaxsim.envs.kinematic2d.robot import ACTION_HIGH
from jaxsim.envs.kinematic2d.state import KinematicState
from jaxsim.envs.kinematic2d.task import Task

_HORIZON = 128  # steps of the base in one plan; enough to cross the widest room
_MAX_FAILURES = 200  # then it gives up, so that a hopeless episode does not slow its batch


class Memory(struct.PyTreeNode):
    plan: Plan
    pose: Array  # float32 (5,), before the last action; if it is the same now, that was refused
    setbacks: Array  # float32 (S,), see `Strategy.empty_handed`
    failures: Array  # int32 (), plans that found no way


class Solver(Policy):
    """It keeps no phase, so it can take over in any state and recovers from any surprise."""

    reads_state = True

    task: Task = struct.field(pytree_node=False)

    @property
    def strategy(self) -> Strategy:
        return STRATEGIES[type(self.task)](self.task)

    def init(self, key: Array, obs: Any, state: Any) -> Memory:
        setbacks = jnp.zeros(len(self.task.movable), jnp.float32)
        return Memory(Plan.empty(_HORIZON), jnp.zeros(5, jnp.float32), setbacks, jnp.int32(0))

    def act(self, carry: Memory, key: Array, obs: Any, state: Any) -> tuple[Memory, Array]:
        state = unwrap(state)
        plan_key, shake_key = random.split(key)
        pose = jnp.stack(state.robot)
        stuck = (pose == carry.pose).all()
        trying = ~self.task.solved(state) & (carry.failures < _MAX_FAILURES)
        rethink = trying & carry.plan.finished
        carry = update_where(
            rethink, partial(_rethink, self.strategy), carry, plan_key, state, block=1
        )
        plan, action = carry.plan.follow(state)

        # With no way on, let go and shift a little. That also gives the next plan a new lattice.
        lost = ~plan.found | (stuck & ~rethink)
        shake = jnp.append(spread(shake_key, 4) * ACTION_HIGH[:4], 0)
        plan = plan.replace(length=jnp.where(lost, 0, plan.length))
        return carry.replace(plan=plan, pose=pose), jnp.where(lost, shake, action)


def _rethink(strategy: Strategy, memory: Memory, key: Array, state: KinematicState) -> Memory:
    keys, holding = random.keys(key, strategy.draws), state.held.any()
    empty_handed = jax.vmap(lambda key: strategy.empty_handed(key, state, memory.setbacks))
    if strategy.task.movable.any():
        options = lax.cond(
            holding, jax.vmap(lambda key: strategy.holding(key, state)), empty_handed, keys
        )
    else:
        options = empty_handed(keys)
    plan = plan_to(strategy.task, _HORIZON, state, *options)
    setbacks = jnp.where(holding & plan.found, 0, memory.setbacks + state.held)
    return Memory(plan, memory.pose, setbacks, memory.failures + ~plan.found)
