"""Boxes, triangular prisms and capsules, turned any way.

A solid is an array (6, 3, ...): a frame, its half extents, and where its edge at +y starts and ends,
as shares of its half extent in x. That is -1 and 1 for a box. For a prism both are at its apex.
"""

import functools
import itertools
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core.fusion import once
from jaxsim.geometry import frames
from jaxsim.geometry.frames import dot
from jaxsim.geometry.spatial import Vec

ORIGIN, HALF, EDGE = 3, 4, 5
_ALONG = Vec(1.0, 0.0, 0.0), Vec(0.0, 1.0, 0.0), Vec(0.0, 0.0, 1.0)


def box(centre: Any, half: Any) -> np.ndarray:
    """One that is square to the axes."""
    return np.array([*frames.shift(*centre), half, (-1, 1, 0)], np.float32)


NOTHING = box((0, 0, 0), (-1e3, -1e3, -1e3))  # it touches nothing


def open_box(half: Any, thickness: float) -> list[np.ndarray]:
    """The bottom and four walls of a box about the origin."""
    sides = []
    for axis, sign in (2, -1), (0, -1), (0, 1), (1, -1), (1, 1):
        along = np.arange(3) == axis
        middle = along * sign * (half[axis] - thickness / 2)
        sides.append(box(middle, np.where(along, thickness / 2, half)))
    return sides


def _reach(solid: Any, own: Any, prisms: bool) -> Any:
    """How far a solid goes from its origin, along a direction that is given in its own frame."""
    x, y, z = Vec(*own).times(Vec(*solid[HALF]))
    if not prisms:
        return abs(x) + abs(y) + abs(z)
    top = jnp.maximum(solid[EDGE, 0] * x, solid[EDGE, 1] * x) + y
    return jnp.maximum(abs(x) - y, top) + abs(z)


def bounds(solid: Array, prisms: bool) -> Array:
    """(2, 3, ...): the least and the greatest x, y and z."""
    sign = frames.spread(np.array([-1, 1], np.float32), solid.ndim)
    return solid[ORIGIN] + sign * _reach(solid, [sign * axis for axis in solid[:3]], prisms)


def _directions(solid: Array, axes: Any, prisms: bool) -> tuple[list[Vec], list[Vec]]:
    """A solid's edges and its faces' normals, in the frame in which it has these axes."""
    x, y, z = axes
    if not prisms:
        return [x, y, z], [x, y, z]
    rise = 2 * solid[HALF, 1]
    runs = [(solid[EDGE, i] - end) * solid[HALF, 0] for i, end in enumerate((-1, 1))]
    # Only lengths near 1 keep the tolerance of `are_within` small.
    slants = [(run / rise, 1.0) for run in runs]
    return [x, z, *(x * a + y * b for a, b in slants)], [y, z, *(x * b - y * a for a, b in slants)]


@jax.jit(static_argnums=3)
def are_within(one: Array, other: Array, margin: Any, prisms: bool) -> Array:
    """Whether no separating axis shows two solids to be `margin` apart.

    `other` is given in the frame of `one`, whose own frame is not used. Solids that face each other
    with corners or the ends of edges can be up to 1.8 times the margin apart.
    """
    theirs, centre = [Vec(*row) for row in other[:3]], Vec(*other[ORIGIN])
    pairs = (one, _ALONG), (other, theirs)
    (edges, normals), (other_edges, other_normals) = (_directions(*x, prisms) for x in pairs)
    crossed = [a.cross(b) for a, b in itertools.product(edges, other_edges)]
    apart = []
    for axis in normals + other_normals + crossed:
        ours, own = list(axis), [axis.dot(x) for x in theirs]
        if prisms:  # they are not the same both ways round
            ahead, behind = (
                sign * axis.dot(centre)
                - _reach(one, Vec(*ours) * sign, True)
                - _reach(other, Vec(*own) * -sign, True)
                for sign in (1.0, -1.0)
            )
            gap = jnp.maximum(ahead, behind)
        else:
            gap = abs(axis.dot(centre)) - _reach(one, ours, False) - _reach(other, own, False)
        apart.append((gap > 1e-7) & (gap * gap > margin * margin * axis.dot(axis)))
    present = (one[HALF, 0] >= 0) & (other[HALF, 0] >= 0)
    return present & ~functools.reduce(jnp.logical_or, apart)


def touch(one: Array, other: Array, margin: Any, prisms: bool) -> Array:
    """`are_within`, for solids that are given in the same frame."""
    return are_within(one, frames.compose(frames.invert(one[:4]), other), margin, prisms)


def segment_to_box(start: Array, end: Array, half: Array) -> Array:
    """The squared distance between a segment and a box about the origin. Vectors are (3, ...)."""
    along = end - start

    def outside(share: Array) -> list[Array]:
        places = (start[i] + share * along[i] for i in range(3))
        return [x - jnp.clip(x, -half[i], half[i]) for i, x in enumerate(places)]

    # The distance is convex along the segment, so its slope says which half has the least.
    share = jnp.full(along.shape[1:], 0.5, jnp.float32)
    for step in 0.5 ** np.arange(2, 9):
        slope = dot(outside(share), along)
        share = once(share + jnp.where(slope > 0, -float(step), float(step)))
    nearest = outside(share)
    return dot(nearest, nearest)


def segment_to_point(start: Array, end: Array, point: Array) -> Array:
    """The squared distance."""
    along, offset = ([x[i] - start[i] for i in range(3)] for x in (end, point))
    share = jnp.clip(dot(offset, along) / dot(along, along), 0, 1)
    rest = [offset[i] - share * along[i] for i in range(3)]
    return dot(rest, rest)


def faces(solid: Array) -> tuple[Vec, Array]:
    """As `spatial.faces`. Faces 0 and 3 are the sides that slant in a prism."""
    x, y, z = (Vec(*row) for row in solid[:3])
    (wide, long, deep), (left, right, _) = solid[HALF], solid[EDGE]
    planes = [
        (x * (2 * long) + y * ((1 - right) * wide), (1 + right) * wide * long),
        (y, long),
        (z, deep),
        (y * ((1 + left) * wide) - x * (2 * long), (1 - left) * wide * long),
        (y * -1, long),
        (z * -1, deep),
    ]
    rows = [
        (normal * (1 / normal.length), (reach + normal.dot(Vec(*solid[ORIGIN]))) / normal.length)
        for normal, reach in planes
    ]
    return jax.tree.map(lambda *xs: jnp.stack(xs), *rows)
