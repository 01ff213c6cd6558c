"""One step: move if nothing is in the way, and then work the gripper."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.core.fusion import once
from jaxsim.core.masked import select, update_where
from jaxsim.envs.kinematic3d import arm, hulls
from jaxsim.envs.kinematic3d.collisions import TOUCHING, collides
from jaxsim.envs.kinematic3d.state import GRASPED, POSE, SIZE, Hand, Layout, State3D
from jaxsim.envs.kinematic3d.task import ROBOT_LENGTH, SCENERY, Task
from jaxsim.geometry import frames, planar, solids
from jaxsim.geometry.frames import compose

ACTION_NAMES = ("dx", "dy", "dyaw", *(f"djoint_{number}" for number in range(1, 8)), "gripper")
_SWEEP_STEP, _FINGER_STEP = 0.005, 0.01
_SHUT = hulls.CLOSED - 1.001 * _FINGER_STEP
_LIMITS = np.concatenate([np.full(3, np.inf, np.float32), arm.LIMITS])


def to_vector(task: Task, state: State3D) -> Array:
    hand = state.hand
    gripper = jnp.stack([hand.finger, (hand.held >= 0).astype(jnp.float32)])
    objects = task.flatten(state.layout.objects)
    return jnp.concatenate([state.configuration, gripper, hand.grip, objects])


def from_vector(task: Task, vector: Array) -> State3D:
    configuration, objects = vector[:10], task.unflatten(vector[ROBOT_LENGTH:])
    tool, layout = arm.tool_frame(configuration, task.base_z), _lay_out(task, objects)
    grasped = task.movable & (objects[:, GRASPED] > 0.5)
    held = jnp.where(grasped.any(), grasped.argmax(), -1).astype(jnp.int32)
    hand = _hand(task, objects, vector[10], held, vector[12:ROBOT_LENGTH])
    placed = (held < 0) & task.placed(layout)
    return State3D(configuration, tool, hand, layout, placed, jnp.int32(0))


def step(task: Task, state: State3D, action: Any) -> State3D:
    action = _clean(task, action)
    moved = move(task, state, action)[0].replace(time=state.time + 1)
    if not task.movable.any():
        return moved
    holding, (low, high) = moved.hand.held >= 0, moved.layout.bounds[..., task.loose_parts]
    tool, reach = moved.tool[3, :, None], np.linalg.norm(hulls.GRASP_ZONE[solids.HALF])
    in_reach = jnp.any(jnp.all((low - reach < tool) & (tool < high + reach), axis=0))
    acts = jnp.where(holding, action[10] > 0.5, (action[10] < -0.5) & in_reach)
    before = state.configuration, state.tool
    return update_where(acts, partial(_work_gripper, task), moved, before, block=1)


def action_limits(task: Task) -> np.ndarray:
    return np.array([task.max_move] * 10 + [1], np.float32)


def _clean(task: Task, action: Any) -> Array:
    if jnp.shape(action) != (len(ACTION_NAMES),):
        raise ValueError(f"An action has shape ({len(ACTION_NAMES)},), not {jnp.shape(action)}.")
    action, most = jnp.asarray(action, jnp.float32), action_limits(task)
    return jnp.where(jnp.isnan(action), 0, jnp.clip(action, -most, most))


def move(task: Task, state: State3D, action: Any) -> tuple[State3D, Array]:
    """The state after an action's motion, and whether that was refused."""
    start, hand = state.configuration, state.hand
    end = jnp.clip(start + _clean(task, action)[:10], -_LIMITS, _LIMITS)
    path, count = end[:, None], jnp.int32(1)
    if task.swept:
        count += jnp.int32(jnp.abs(end - start).max() / _SWEEP_STEP)
        turns = np.arange(1, round(task.max_move / _SWEEP_STEP) + 2, dtype=np.float32)
        path = start[:, None] + (end - start)[:, None] * jnp.minimum(turns / count, 1)
    end = once(jnp.where(np.arange(10) == 2, once(planar.turned(start[2], end[2] - start[2])), end))
    tool, layout, now = arm.tool_frame(end, task.base_z), state.layout, state.tool
    if task.container is not None:  # what rode in it may be left outside, and so be in the way
        layout, now = _carry(task, layout, hand, now, tool), tool
    refused = _collides(task, path, count, layout, hand)
    end, tool = select(refused, (start, state.tool), (end, tool))
    layout = _carry(task, layout, hand, now, tool)
    return state.replace(configuration=end, tool=tool, layout=layout), refused


def _collides(task: Task, path: Array, count: Array, layout: Layout, hand: Hand) -> Array:
    exempt = jnp.append(_carried(task, layout.objects, hand.held), False)[task.owners]
    poses = jnp.vstack([path, jnp.full(path.shape[1], hand.finger)])
    return collides(task, poses, count, layout, hand.load, exempt)


def _carried(task: Task, objects: Array, held: Array) -> Array:
    """bool (O,): the held object, and what rides in it. Its sides are taken along the world's."""
    carried = np.arange(len(objects)) == held
    if task.container is None:
        return carried
    container = objects[task.container]
    inside = jnp.all(abs(objects[:, :3] - container[:3]) < container[SIZE], axis=1)
    return carried | inside & task.movable & (held == task.container)


def _carry(task: Task, layout: Layout, hand: Hand, start: Array, end: Array) -> Layout:
    """Move what is carried, as the tool goes from one frame to another."""
    if not task.movable.any():
        return layout
    return update_where(hand.held >= 0, partial(_shift, task), layout, hand, start, end, block=16)


@jax.jit(static_argnums=0)
def _shift(task: Task, layout: Layout, hand: Hand, start: Array, end: Array) -> Layout:
    objects, grips = layout.objects, frames.from_pose(hand.grip[:, None])
    if task.container is not None:
        own = compose(frames.invert(start)[..., None], frames.from_pose(objects[:, POSE].T))
        grips = jnp.where(np.arange(len(objects)) == hand.held, grips, own)
    poses = frames.to_pose(compose(end[..., None], grips)).T
    poses = jnp.where(_carried(task, objects, hand.held)[:, None], poses, objects[:, POSE])
    return _lay_out(task, jnp.hstack([poses, objects[:, GRASPED:]]))


def _lay_out(task: Task, objects: Array) -> Layout:
    shapes = task.shapes(objects)
    if np.any(task.owners != SCENERY):
        owners = frames.from_pose(objects[:, POSE].T)[..., task.owners]
        shapes = jnp.where(task.owners == SCENERY, shapes, compose(owners, shapes))
    return Layout(objects, shapes, solids.bounds(shapes, task.prisms))


def _hand(task: Task, objects: Array, finger: Array, held: Array, grip: Array) -> Hand:
    """With object `held` at the pose `grip`, or empty if that is -1."""
    owned = [np.flatnonzero(task.owners == number) for number in np.flatnonzero(task.movable)]
    table = np.full((len(objects) + 1, max(map(len, owned), default=0)), -1, np.int32)
    for number, own in zip(np.flatnonzero(task.movable), owned, strict=True):
        table[number, : len(own)] = own
    chosen = jnp.asarray(table)[held]
    load = compose(frames.from_pose(grip[:, None]), task.shapes(objects)[..., chosen])
    load = jnp.where(chosen >= 0, load, solids.NOTHING[..., None])
    return Hand(finger, held, jnp.where(held >= 0, grip, 0), load)


def _work_gripper(task: Task, state: State3D, before: tuple[Array, Array]) -> State3D:
    """Let go if a surface is near, or grasp if one object is. A bad grasp returns to `before`."""
    hand, layout = state.hand, state.layout
    holding, numbers = hand.held >= 0, np.arange(len(layout.objects), dtype=np.int32)
    near, target, finger, touched = _feel(task, state)
    releases = holding & jnp.any(near & np.array([part.surface for part in task.parts]))
    undone = (target >= 0) & jnp.any(touched & (task.owners != target))

    own = frames.from_pose(layout.objects[target, POSE])
    grip = frames.to_pose(compose(frames.invert(state.tool), own))
    new = _hand(task, layout.objects, jnp.where(holding, 0, finger), target, grip)
    hand = select(releases | (target >= 0) & ~undone, new, hand)
    objects = layout.objects.at[:, GRASPED].set((numbers == hand.held).astype(jnp.float32))
    configuration, tool = select(undone, before, (state.configuration, state.tool))
    placed = (hand.held < 0) & task.placed(layout)
    return State3D(configuration, tool, hand, layout.replace(objects=objects), placed, state.time)


def _feel(task: Task, state: State3D) -> tuple[Array, Array, Array, Array]:
    """The solids near the load or the grasp zone, and the one object in that zone, or -1.

    Then the fingers' angle when they first touch that object, and the solids that they touch.
    Both come from one loop, whose turn -1 has the load or zone in place of the hand's boxes.
    """
    hand, shapes = state.hand, state.layout.solids[:, :, None]
    holding, tool = hand.held >= 0, compose(frames.invert(shapes[:4]), state.tool[..., None, None])
    probe = jnp.where(holding, hand.load, hulls.GRASP_ZONE[..., None])
    probe = jnp.pad(
        probe, ((0, 0), (0, 0), (0, hulls.HAND_BOXES.shape[-1] - probe.shape[-1])), "edge"
    )
    owned = task.loose_parts & (task.owners == np.arange(len(task.things))[:, None])

    def angle(turn: Array) -> Array:
        return hand.finger + np.float32(_FINGER_STEP) * turn.astype(jnp.float32)

    def target(near: Array) -> Array:
        in_zone = jnp.any(near & owned, axis=1)
        return jnp.where(~holding & (in_zone.sum() == 1), in_zone.argmax(), -1).astype(jnp.int32)

    def close(now: tuple[Array, ...]) -> tuple[Array, ...]:
        turn = now[0] + 1
        fingers = frames.swing(hulls.HAND_BOXES, *planar.direction(angle(turn)))
        boxes = compose(tool, once(jnp.where(turn < 0, probe, fingers))[..., None])
        gap = jnp.where(holding, np.float32(task.release_gap), np.float32(TOUCHING))
        touched = once(solids.are_within(shapes, boxes, gap, task.prisms)).any(0)
        near = jnp.where(turn < 0, touched, now[1])
        shut = jnp.any(touched & (task.owners == target(near))) | (angle(turn) > _SHUT)
        return turn, near, touched, (target(near) < 0) | (turn >= 0) & shut

    blank = jnp.zeros(len(task.parts), bool)
    start: tuple[Array, ...] = jnp.int32(-2), blank, blank, jnp.bool_(False)
    turn, near, touched, _ = lax.while_loop(lambda now: ~now[3], close, start)
    return near, target(near), angle(turn), touched


def is_stuck(task: Task, state: State3D) -> Array:
    """Whether the arm is in collision. A load may rest on something, so it is left out."""
    empty = jnp.broadcast_to(solids.NOTHING[..., None], state.hand.load.shape)
    hand = state.hand.replace(load=empty)
    return _collides(task, state.configuration[:, None], jnp.int32(1), state.layout, hand)
