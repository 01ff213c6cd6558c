"""Reach, drive, or pick and place. None looks ahead: after a refusal, it tries another way."""

from typing import Any

import jax.numpy as jnp
import numpy as np
from flax import struct
from jax import Array

from baselines.solvers.kinematic3d import jobs
from baselines.solvers.kinematic3d.gantry import Gantry
from jaxsim import Policy
from jaxsim.core import random
from jaxsim.core.masked import update_where
from jaxsim.core.policy import unwrap
from jaxsim.envs.kinematic3d.task import Task
from jaxsim.envs.kinematic3d.tasks import motion, shelf, transport


class Driver(Policy):
    """Drives straight at the target. Against a wall it takes shorter steps, and turns."""

    reads_state = True

    def init(self, key: Array, obs: Any, state: Any) -> Array:
        return jnp.full(3, jnp.nan, jnp.float32)

    def act(self, carry: Array, key: Array, obs: Any, state: Any) -> tuple[Array, Array]:
        state = unwrap(state)
        base, draws = state.configuration[:3], random.uniform(key, (3,))
        way = state.layout.objects[0, :2] - base[:2]
        move = jnp.append(way * jnp.minimum(1, 0.4 / abs(way).max()), -base[2])
        nudge = move * draws[0] + (draws - 0.5) * np.array([0.03, 0.03, 0.1], np.float32)
        move = jnp.clip(jnp.where(jnp.all(base == carry), nudge, move), -0.4, 0.4)
        return base, jnp.pad(move, (0, 8))


class Reacher(Policy):
    reads_state = True

    gantry: Gantry

    def act(self, carry: Any, key: Array, obs: Any, state: Any) -> tuple[Any, Array]:
        state = unwrap(state)
        target = state.layout.objects[0]
        joints = self.gantry.posture(target[2]) - state.configuration[3:]
        drive = jnp.pad(target[:2] - state.tool[3, :2], (0, 1))
        return carry, jnp.clip(jnp.pad(jnp.concatenate([drive, joints]), (0, 1)), -0.4, 0.4)


class Errand(struct.PyTreeNode):
    goal: Array  # float32 (4,), the tool's x, y, z and yaw
    tries: Array  # int32 (), how many have failed since the hand last opened or closed
    held: Array  # int32 (), what was in the hand when the goal was chosen
    before: Array  # float32 (10,), the configuration before the last action
    gripped: Array  # bool (), whether that action worked the gripper


class Carrier(Policy):
    """Takes one thing at a time from above, to its spot."""

    reads_state = True

    task: Task = struct.field(pytree_node=False)
    gantry: Gantry

    def init(self, key: Array, obs: Any, state: Any) -> Errand:
        never = jnp.int32(-2), jnp.full(10, jnp.nan, jnp.float32), jnp.bool_(False)
        return Errand(jnp.zeros(4, jnp.float32), jnp.int32(0), *never)

    def act(self, carry: Errand, key: Array, obs: Any, state: Any) -> tuple[Errand, Array]:
        state, (job_key, shake_key) = unwrap(state), random.split(key)
        held, refused = state.hand.held, jnp.all(state.configuration == carry.before)
        begins, failed = held != carry.held, refused | carry.gripped
        tries = jnp.where(begins, 0, carry.tries + failed)
        goal = update_where(begins | failed, _choose, carry.goal, self, state, tries, job_key)
        move, arrives = self.gantry.steer(state, goal)
        # If even the way up is refused, a shake may free it.
        shakes = refused & (tries > 2) & (tries % 2 == 1)
        move = jnp.where(shakes, 0.02 * (random.uniform(shake_key, (10,)) - 0.5), move)
        grips = arrives & ~shakes
        action = jnp.append(move, grips * jnp.where(held >= 0, 1, -1).astype(jnp.float32))
        return Errand(goal, tries, held, state.configuration, grips), action


def _choose(_: Array, player: Carrier, state: Any, tries: Array, key: Array) -> Array:
    pick_key, put_key = random.split(key)
    pick = jobs.pick(player.task, state, player.gantry.hub, tries, pick_key)
    return jnp.where(state.hand.held >= 0, jobs.put(player.task, state, put_key), pick)


def player_for(task: Task) -> Policy:
    if isinstance(task, motion.BaseMotion):
        return Driver()
    if isinstance(task, motion.Motion):
        return Reacher(Gantry.build(task.base_z, 0, 0.3, (0.4, 0.85)))
    if isinstance(task, shelf.Shelf):
        behind = complex(*shelf.SHELF_AT[:2]) + 0.6j
        return Carrier(task, Gantry.build(task.base_z, behind, 0.4, (0.03, 0.96), zone=1.3))
    if isinstance(task, transport.Transport):
        table = complex(*transport.TABLE_AT[:2])
        return Carrier(task, Gantry.build(task.base_z, table, 0.55, (0.03, 0.7)))
    return Carrier(task, Gantry.build(task.base_z, 10, 0.55, (0.1, 0.27)))
