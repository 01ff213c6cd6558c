"""The motion planner: draw the arm in, drive to the best of many goals, and reach out."""

import math
from typing import Any, Self

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from jax import Array, lax

from baselines.solvers.kinematic2d.lattice import explore
from jaxsim.core.errors import check_int
from jaxsim.core.policy import unwrap
from jaxsim.envs.kinematic2d import rules
from jaxsim.envs.kinematic2d.robot import ACTION_HIGH, ACTION_LOW
from jaxsim.envs.kinematic2d.state import KinematicState, Robot
from jaxsim.envs.kinematic2d.task import Task
from jaxsim.geometry.planar import wrap

_CLOSE = 2e-5


class Plan(struct.PyTreeNode):
    """A way to a goal, and how far along it the robot is."""

    waypoints: Array  # float32 (horizon + 1, 5), poses as in `Robot`
    length: Array  # int32 (), how many of them count; 0 if no goal could be reached
    goal: Array  # int32 (), which goal they lead to
    done: Array  # int32 (), how many are behind

    @classmethod
    def empty(cls, horizon: int) -> Self:
        return cls(jnp.zeros((horizon + 1, 5), jnp.float32), *[jnp.int32(0)] * 3)

    @property
    def found(self) -> Array:
        return self.length > 0

    @property
    def finished(self) -> Array:
        return self.done >= self.length

    @jax.jit
    def follow(self, state: KinematicState) -> tuple[Self, Array]:
        """The plan one step on, and that step's action. A finished plan stands still."""
        here = jnp.stack(state.robot)
        target = jnp.where(self.finished, here, self.waypoints[self.done])
        way = (target - here).at[2].apply(wrap)[:4]
        move = jnp.clip(way, ACTION_LOW[:4], ACTION_HIGH[:4])
        arrives = (jnp.abs(way - move) < _CLOSE).all()
        vacuum = jnp.where(arrives, target[4], here[4])
        return self.replace(done=self.done + (arrives & ~self.finished)), jnp.append(move, vacuum)


def plan_motion(env: Any, state: Any, goals: Any, costs: Any = 0.0, *, horizon: int = 256) -> Plan:
    """Plan for one world; `vmap` batches it. Whatever is held comes along.

    `goals` is one pose (x, y, theta, arm, vacuum), or a row for each of several. The plan leads to
    the reachable one whose cost, plus its distance in metres, is least. The vacuum changes on
    arrival. `horizon` is the most steps that the base may take.
    """
    task, goals = getattr(unwrap(env), "task", None), jnp.asarray(goals, jnp.float32)
    if not isinstance(task, Task):
        raise ValueError(f"plan_motion needs a 2D kinematic environment, not {env.name}.")
    if goals.ndim not in (1, 2) or goals.shape[-1] != len(Robot._fields) or not goals.size:
        raise ValueError(
            f"A goal is ({', '.join(Robot._fields)}), but goals has shape {goals.shape}."
        )
    state, goals = unwrap(state), Robot(*jnp.atleast_2d(goals).T)
    return plan_to(task, check_int("horizon", horizon, 1, 10_000), state, goals, costs)


@jax.jit(static_argnums=(0, 1))
def plan_to(task: Task, horizon: int, state: KinematicState, goals: Robot, costs: Array) -> Plan:
    lattice, (shortest, longest) = explore(task, state, horizon), task.body[:2]

    def is_open(goal: Robot) -> Array:
        in_range = (goal.arm > shortest - _CLOSE) & (goal.arm < longest + _CLOSE)
        reach = can_slide(task, state, goal._replace(arm=shortest), goal.arm)
        return in_range & jnp.isfinite(jnp.stack(goal)).all() & reach & lattice.can_reach(goal)

    travel = jnp.maximum(jnp.abs(goals.x - state.robot.x), jnp.abs(goals.y - state.robot.y))
    costs = jnp.where(jax.vmap(is_open)(goals), costs + travel, np.inf)
    best = jnp.argmin(costs).astype(jnp.int32)
    goal = jnp.stack(goals)[:, best]
    nodes, count = lattice.path_to(Robot(*goal))
    poses = jnp.stack(jnp.broadcast_arrays(*lattice.pose(nodes)), 1)
    waypoints = jnp.where(
        (np.arange(horizon + 1) < count)[:, None], jnp.vstack([poses, goal]), goal
    )

    is_in = state.robot.arm < shortest + _CLOSE
    found = (costs[best] < np.inf) & (is_in | can_slide(task, state, state.robot, shortest))
    return Plan(waypoints, jnp.where(found, count + 1, 0), best, jnp.int32(is_in))


def can_slide(task: Task, state: KinematicState, robot: Robot, arm: Array | float) -> Array:
    """Whether every step is free as the arm slides, at full speed, from this pose to `arm`."""
    speed = float(ACTION_HIGH[3])
    steps = math.ceil((task.body.arm_length - task.body.base_radius) / speed - _CLOSE)

    def is_refused(limit: Array) -> Array:
        slid = robot._replace(arm=robot.arm + jnp.clip(arm - robot.arm, -limit, limit))
        return rules.attempt(task, state, slid)[1]

    return ~lax.map(is_refused, speed * np.arange(1, steps + 1, dtype=np.float32)).any()
