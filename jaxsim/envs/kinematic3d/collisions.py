"""What the robot and its load touch, in many poses at once.

Every pose gets the cheap tests: the arm against itself, and bounding boxes. Only the pairs of a pose
and a solid that pass those get the exact ones.
"""

import functools
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.core.fusion import once
from jaxsim.core.masked import all_at_once, for_each_true
from jaxsim.envs.kinematic3d import arm, hulls
from jaxsim.envs.kinematic3d.state import Layout
from jaxsim.envs.kinematic3d.task import Task
from jaxsim.geometry import frames, solids
from jaxsim.geometry.frames import compose, spread
from jaxsim.geometry.planar import direction
from jaxsim.geometry.solids import HALF, ORIGIN

TOUCHING = 1e-6
IGNORED, OBSTACLE, TARGET = np.uint8(0), np.uint8(1), np.uint8(2)


@jax.jit(static_argnums=0)
def contacts(
    task: Task, poses: Array, count: Array, layout: Layout, load: Array, marks: Array
) -> Array:
    """uint8 (K,): the union of the `marks` (S,) of all that is touched in each pose.

    `poses` is (11, K): configurations, and then the fingers' angle. Only the first `count` are
    tested against solids. Touching itself counts as an OBSTACLE.
    """
    test = all_at_once(partial(_contacts, task))
    return test(poses, count, layout.solids, layout.bounds, load, marks)


def base_boxes(task: Task) -> np.ndarray:
    return np.stack([hulls.PEDESTAL, hulls.CHASSIS][: 1 + task.solid_chassis], axis=-1)


def _contacts(
    task: Task, poses: Array, count: Array, shapes: Array, bounds: Array, load: Array, marks: Array
) -> Array:
    """With a first axis of worlds on each array. Inside, poses and then worlds are the last."""
    poses = poses.transpose(1, 2, 0)
    chain, fingers = arm.chain(poses[:10], task.base_z, hulls.LINK_ENDS), once(direction(poses[10]))
    touched = _touches_itself(chain, fingers).astype(jnp.uint8)
    if not task.parts:
        return touched.T

    near = _near(task, chain, jnp.moveaxis(bounds, 0, -1), jnp.moveaxis(load, 0, -1))
    marks, worlds = marks.T, len(count)
    near &= (marks != IGNORED)[:, None] & (np.arange(poses.shape[1])[:, None] < count)

    def test(found: Array, hits: Array) -> Array:
        solid, pose = jnp.divmod(jnp.minimum(found, near.size - 1), touched.size)
        solid, pose, world = once((solid, pose, pose % worlds))
        own = jax.tree.map(lambda x: _take(lax.collapse(x, -2), -1, pose), (chain, fingers))
        shape = _take(jnp.moveaxis(shapes, 3, 1).reshape(-1, 6, 3), 0, world * len(marks) + solid)
        hit = _touches(task, *own, _take(load, 0, world), shape)
        return hits.at[found].set(hit, mode="drop", unique_indices=True)

    block = min(near.size, 64 if jax.default_backend() == "cpu" else max(1024, touched.size // 4))
    hits = for_each_true(near, test, jnp.zeros(near.size, bool), block).reshape(near.shape)
    rows = (jnp.where(hit, mark, IGNORED) for hit, mark in zip(hits, marks, strict=True))
    return functools.reduce(jnp.bitwise_or, rows, touched).T


def _take(array: Array, axis: int, places: Array) -> Array:
    """With the chosen entries on the last axis."""
    return once(jnp.moveaxis(jnp.take(array, places, axis=axis, mode="clip"), axis, -1))


def _any(flags: Array) -> Array:
    """Over the first axis, in a form that vectorizes on a CPU."""
    return functools.reduce(jnp.logical_or, once(flags))


def _touches_itself(chain: arm.Chain, fingers: Any) -> Array:
    own = frames.swing(hulls.HAND_CENTRES, *fingers)
    centres = once(frames.point(chain.tool[:, :, None], own))
    hits = []
    for link in range(hulls.SELF_LINKS):
        start, end = chain.points[link, :, :, None]
        reach = spread(hulls.LINK_RADII[link] + hulls.HAND_RADII, 3)
        hits.append(solids.segment_to_point(start, end, centres) < reach**2)
    return _any(functools.reduce(jnp.logical_or, hits))


def _near(task: Task, chain: arm.Chain, bounds: Array, load: Array) -> Array:
    """bool (S, K, W): whether a solid's bounding box meets that of any part of the robot."""
    reach = jnp.linalg.norm(load[ORIGIN], axis=0) + jnp.linalg.norm(load[HALF], axis=0)
    reach = jnp.max(jnp.where(load[HALF, 0] > 0, reach, 0), axis=0, initial=hulls.HAND_REACH)
    parts = [(chain.tool[3], chain.tool[3], [once(reach)] * 3)]
    for ends, radius in zip(chain.points, hulls.LINK_RADII, strict=True):
        parts.append((jnp.minimum(*ends), jnp.maximum(*ends), [radius] * 3))
    for shape in np.moveaxis(base_boxes(task), -1, 0):
        centre, (wide, long, tall) = frames.point(chain.base, shape[ORIGIN]), shape[HALF]
        parts.append((centre, centre, [np.hypot(wide, long)] * 2 + [tall]))
    lowest, highest = once(bounds)[:, :, :, None]
    near = jnp.bool_(False)
    for low, high, extent in parts:
        x, y, z = (
            (low[i] - extent[i] <= highest[i]) & (high[i] + extent[i] >= lowest[i])
            for i in range(3)
        )
        near |= x & y & z
    return near


def _touches(task: Task, chain: arm.Chain, fingers: Any, load: Array, solid: Array) -> Array:
    """For pairs, on the last axis, of a pose and a solid. It works in the solid's frame."""
    inward = frames.invert(solid[:4])
    groups = (
        (chain.base, base_boxes(task)[..., None]),
        (chain.tool, frames.swing(hulls.HAND_BOXES, *fingers)),
        (chain.tool, load),
    )
    boxes = [compose(compose(inward, frame)[:, :, None], own) for frame, own in groups]
    boxes = once(jnp.concatenate(boxes, axis=2))
    hit = _any(solids.are_within(solid[:, :, None], boxes, TOUCHING, task.prisms))
    # To the links, a prism is the box round it.
    own = chain.points.transpose(2, 1, 0, 3)
    start, end = once(frames.point(inward[:, :, None, None], own)).swapaxes(0, 1)
    return hit | _any(
        solids.segment_to_box(start, end, solid[HALF]) < hulls.LINK_RADII[:, None] ** 2
    )
