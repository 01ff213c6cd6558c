"""One step, the same in every task."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.core.masked import select, update_where
from jaxsim.envs.kinematic2d.robot import Parts, sucks
from jaxsim.envs.kinematic2d.state import KinematicState, Rects, Robot
from jaxsim.envs.kinematic2d.task import Task
from jaxsim.geometry.planar import (
    Box,
    Point,
    contains,
    direction,
    overlaps,
    pick,
    rotate,
    turned,
    wrap,
)


def begin(task: Task, robot: Robot, features: Array) -> KinematicState:
    solids, marks = task.shapes(task.layout.read(features))
    held = _sucked(task, robot, task.body.parts(robot), solids)
    return KinematicState(robot, features, solids, marks, held, jnp.int32(0))


def step(task: Task, state: KinematicState, action: Array) -> KinematicState:
    """Move unless something would collide. Then nothing changes, not even the vacuum."""
    robot, carrying = task.body.after(state.robot, action), state.held.any()
    moved, refused = attempt(task, state, robot, carrying=False)
    state = select(refused | carrying, state, moved)
    if task.movable.any():
        # Most worlds hold nothing, and need not pay for moving objects.
        changing = state.replace(marks=None, time=None)
        changed = update_where(carrying, partial(_step_carrying, task), changing, robot, block=16)
        state = changed.replace(marks=state.marks, time=state.time)
    if task.layout.buttons:
        fresh = task.presses(state) & ~task.layout.pressed(state.features)
        state = state.replace(
            features=update_where(fresh.any(), task.layout.press, state.features, fresh)
        )
    return state.replace(time=state.time + 1)


def attempt(
    task: Task, state: KinematicState, robot: Robot, carrying: bool = True
) -> tuple[KinematicState, Array]:
    """Put the robot and all that it holds at any pose. Returns the state, and whether it collides.

    The state's `features` are not brought up to date. `carrying=False` says that nothing is held.
    """
    parts, solids, moving = task.body.parts(robot), state.solids, state.held
    refused = ~task.has_room_for(parts)
    if carrying and task.movable.any():
        solids, moving = task.push(carry(task, state, robot), state.held)
        refused |= _bumps(task, solids, moving)
    # Things that move together are never tested against each other.
    refused |= (parts.touch(solids) & ~moving).any()
    held = _sucked(task, robot, parts, solids)
    return state.replace(robot=robot, solids=solids, held=held), refused


def _sucked(task: Task, robot: Robot, parts: Parts, solids: Box) -> Array:
    if not task.movable.any():
        return jnp.zeros(len(task.movable), bool)
    touched, owners = overlaps(parts.pad, solids), task.solid_owners
    together = (owners[:, None] == owners) & task.movable
    if together.sum(1).max() > 1:
        touched = (together & touched).any(1)
    return touched & task.movable & sucks(robot)


def carry(task: Task, state: KinematicState, robot: Robot) -> Box:
    """The solids, once those that are held have followed the gripper to this pose."""
    old, new = task.body.parts(state.robot).tip, task.body.parts(robot).tip
    turn, solids = robot.theta - state.robot.theta, state.solids
    dx, dy = _swing((solids.x - old[0], solids.y - old[1]), turn)
    cos, sin = rotate((solids.cos, solids.sin), *direction(turn))
    x, y = solids.x + (new[0] - old[0] + dx), solids.y + (new[1] - old[1] + dy)
    return select(state.held, solids._replace(x=x, y=y, cos=cos, sin=sin), solids)


def _swing(offset: Point, turn: Array) -> Point:
    """How far a turn moves a point. It is exactly zero with no turn, so nothing drifts."""
    cos, sin = direction(turn)
    return rotate(offset, cos - 1, sin)


def _bumps(task: Task, solids: Box, moving: Array) -> Array:
    """Whether a moving solid overlaps a wall or a still one. Few move, so take them in turn."""

    def test_next(so_far: tuple[Array, Array]) -> tuple[Array, Array]:
        waiting, bumped = so_far
        index = jnp.argmax(waiting)
        box = pick(solids, index)
        bumped |= ~contains(task.room, box) | (overlaps(box, solids) & ~moving).any()
        return waiting & (np.arange(len(waiting)) != index), bumped

    return lax.while_loop(lambda so_far: so_far[0].any(), test_next, (moving, jnp.bool_(False)))[1]


@jax.jit(static_argnums=0)  # or `update_where` would trace it twice
def _step_carrying(task: Task, state: KinematicState, robot: Robot) -> KinematicState:
    moved, refused = attempt(task, state, robot)
    # Each thing's corner follows one of its solids, so that a push counts as well as a carry.
    rects, owners = task.layout.read(state.features), task.solid_owners
    is_part = np.arange(len(rects.x))[:, None] == owners
    part, has_part = is_part.argmax(1), is_part.any(1)
    old, new, held = pick((state.solids, moved.solids, state.held), part)
    turn = jnp.where(held, robot.theta - state.robot.theta, 0)
    dx, dy = _swing((rects.x - old.x, rects.y - old.y), turn)
    x, y = rects.x + (new.x - old.x + dx), rects.y + (new.y - old.y + dy)
    theta = jnp.where(held, turned(rects.theta, wrap(turn)), rects.theta)
    rects = select(has_part, Rects(x, y, theta, rects.width, rects.height), rects)
    after = begin(task, robot, task.layout.write(state.features, rects))
    return select(refused, state, after.replace(marks=None, time=None))
