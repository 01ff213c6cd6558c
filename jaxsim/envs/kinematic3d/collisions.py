"""Whether the robot or its load hits anything, for many poses at once.

Every pose gets the cheap tests: the arm against itself, and bounding boxes. Only the pairs of a
pose and a solid that pass those get the exact ones.
"""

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


@jax.jit(static_argnums=0)
def collides(
    task: Task, poses: Array, count: Array, layout: Layout, load: Array, exempt: Array
) -> Array:
    """Whether the robot hits itself in any pose, or hits a solid in any of the first `count`.

    `poses` is (11, K): configurations, and then the fingers' angle. `exempt` is bool (S,).
    """
    test = all_at_once(partial(_collides, task))
    return test(poses, count, layout.solids, layout.bounds, load, exempt)


def base_boxes(task: Task) -> np.ndarray:
    return np.stack([hulls.PEDESTAL, hulls.CHASSIS][: 1 + task.solid_chassis], axis=-1)


def _collides(
    task: Task, poses: Array, count: Array, shapes: Array, bounds: Array, load: Array, exempt: Array
) -> Array:
    """With a first axis of worlds on each array. Inside, poses and then worlds are the last."""
    poses, (worlds, size) = once(poses.transpose(1, 2, 0)), exempt.shape
    chain, fingers = arm.chain(poses[:10], task.base_z, hulls.LINK_ENDS), once(direction(poses[10]))
    hits = _any(_touches_itself(chain, fingers))
    if not task.parts:
        return hits

    near = _near(task, chain, jnp.moveaxis(bounds, 0, -1), jnp.moveaxis(load, 0, -1))
    near = once(near & ~exempt.T[:, None] & (np.arange(poses.shape[1])[:, None] < count) & ~hits)

    def test(found: Array, hits: Array) -> Array:
        solid, pose = jnp.divmod(jnp.minimum(found, near.size - 1), near.size // size)
        solid, pose, world = once((solid, pose, pose % worlds))
        own = jax.tree.map(lambda x: _take(lax.collapse(x, -2), -1, pose), (chain, fingers))
        shape = jnp.moveaxis(shapes, 0, -2)[:, :, world, solid]
        hit = _touches(task, own[0], own[1], _take(load, 0, world), once(shape))
        # Reading `near` again keeps it an array of its own, which vectorizes.
        return hits.at[world].max(hit & jnp.take(near.ravel(), found, fill_value=False))

    most = 64 if jax.default_backend() == "cpu" else max(1024, near.size // 32)
    return for_each_true(near, test, hits, min(near.size, most))


def _take(array: Array, axis: int, places: Array) -> Array:
    """With the chosen entries on the last axis."""
    return once(jnp.moveaxis(jnp.take(array, places, axis=axis, mode="clip"), axis, -1))


def _any(flags: Array, axes: int = 1) -> Array:
    """Over the first axes. On a CPU a sum is quicker than `any`."""
    return jnp.sum(flags, tuple(range(axes)), jnp.int32) > 0


def _touches_itself(chain: arm.Chain, fingers: Any) -> Array:
    own = frames.swing(hulls.HAND_CENTRES, *fingers)
    centres = once(frames.point(chain.tool[:, :, None], own))[:, None]
    start, end = jnp.moveaxis(chain.points[: hulls.SELF_LINKS], 0, 2)[:, :, :, None]
    reach = spread(hulls.LINK_RADII[: hulls.SELF_LINKS, None] + hulls.HAND_RADII, 4)
    return _any(solids.segment_to_point(start, end, centres) < reach**2, 2)


def _near(task: Task, chain: arm.Chain, bounds: Array, load: Array) -> Array:
    """bool (S, K, W): whether a solid's bounding box meets that of any part of the robot."""
    reach = jnp.linalg.norm(load[ORIGIN], axis=0) + jnp.linalg.norm(load[HALF], axis=0)
    reach = jnp.max(jnp.where(load[HALF, 0] > 0, reach, 0), axis=0, initial=hulls.HAND_REACH)
    parts: list[Any] = [(chain.tool[3], chain.tool[3], [once(reach)] * 3)]
    for ends, radius in zip(chain.points, hulls.LINK_RADII, strict=True):
        parts.append((jnp.minimum(*ends), jnp.maximum(*ends), [radius] * 3))
    for shape in np.moveaxis(base_boxes(task), -1, 0):
        centre, (wide, long, tall) = frames.point(chain.base, shape[ORIGIN]), shape[HALF]
        parts.append((centre, centre, [np.hypot(wide, long)] * 2 + [tall]))
    # (3, parts, K, W). Written out part by part, the test is too long to vectorize.
    lows, highs = (
        once(jnp.stack([jnp.stack([x[end][i] + sign * x[2][i] for x in parts]) for i in range(3)]))
        for end, sign in ((0, -1), (1, 1))
    )
    lowest, highest = once(bounds)[:, :, None, :, None]
    x, y, z = (
        (lows[i, :, None] <= highest[i]) & (highs[i, :, None] >= lowest[i]) for i in range(3)
    )
    return _any(x & y & z)


def _touches(task: Task, chain: arm.Chain, fingers: Any, load: Array, solid: Array) -> Array:
    """For pairs, on the last axis, of a pose and a solid. It works in the solid's frame."""
    inward = frames.invert(solid[:4])[:, :, None]
    base, tool = (compose(inward, frame[:, :, None]) for frame in (chain.base, chain.tool))
    hand = jnp.concatenate([frames.swing(hulls.HAND_BOXES, *fingers), load], axis=2)
    groups = compose(base, base_boxes(task)[..., None]), compose(tool, once(hand))
    boxes = once(jnp.concatenate(groups, axis=2))
    hit = _any(once(solids.are_within(solid[:, :, None], boxes, TOUCHING, task.prisms)))
    # To the links, a prism is the box round it.
    ends = chain.points.transpose(2, 1, 0, 3)
    start, end = once(frames.point(inward[:, :, None], ends)).swapaxes(0, 1)
    distances = solids.segment_to_box(start, end, solid[HALF])
    return hit | _any(distances < hulls.LINK_RADII[:, None] ** 2)
