"""Boxes, triangular prisms and capsules, turned any way.

A solid is an array (6, 3, ...): a frame, its half extents, and the middle and half width of its
side at +y, as shares of its half extent in x. Those are 0 and 1 for a box. A prism has no such
side, so they are its apex and 0.
"""

import functools
import itertools
from typing import Any, NamedTuple, Self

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
    return np.array([*frames.shift(*centre), half, (0, 1, 0)], np.float32)


NOTHING = box((0, 0, 0), (-1e3, -1e3, -1e3))  # it touches nothing


def open_box(half: Any, thickness: float) -> list[np.ndarray]:
    """The bottom and four walls of a box about the origin."""
    sides = []
    for axis, sign in (2, -1), (0, -1), (0, 1), (1, -1), (1, 1):
        along = np.arange(3) == axis
        middle = along * sign * (half[axis] - thickness / 2)
        sides.append(box(middle, np.where(along, thickness / 2, half)))
    return sides


class _Shape(NamedTuple):
    half: Any
    apex: Any
    top: Any

    @classmethod
    def of(cls, solid: Array) -> Self:
        return cls(tuple(solid[HALF]), solid[EDGE, 0], solid[EDGE, 1])


def _span(solid: _Shape, own: Any, prisms: bool) -> tuple[Any, Any]:
    """How far back and ahead of its origin a solid goes, along a direction in its own frame."""
    x, y, z = Vec(*own).times(Vec(*solid.half))
    wide, deep = abs(x), abs(z)
    if not prisms:
        return (wide + abs(y) + deep,) * 2
    apex = solid.apex * x + y  # the middle of the edge at +y, which is `solid.top` as wide
    top = solid.top * wide
    return jnp.maximum(wide + y, top - apex) + deep, jnp.maximum(wide - y, top + apex) + deep


def bounds(solid: Array, prisms: bool) -> Array:
    """(2, 3, ...): the least and the greatest x, y and z."""
    back, ahead = _span(_Shape.of(solid), solid[:3], prisms)
    return jnp.stack([solid[ORIGIN] - back, solid[ORIGIN] + ahead])


def _directions(shape: _Shape, axes: Any, prisms: bool) -> tuple[list[Vec], list[Vec]]:
    """A solid's edges and its faces' normals, in the frame in which it has these axes."""
    x, y, z = axes
    if not prisms:
        return [x, y, z], [x, y, z]
    scale = shape.half[0] / (2 * shape.half[1])
    slants = [(shape.apex + side * (shape.top - 1)) * scale for side in (-1, 1)]
    return [x, z, *(x * slant + y for slant in slants)], [y, z, *(x - y * a for a in slants)]


@jax.jit(static_argnums=3)
def are_within(one: Array, other: Array, margin: Any, prisms: bool) -> Array:
    """Whether no separating axis shows two solids to be `margin` apart.

    `other` is given in the frame of `one`, whose own frame is not used. Solids that face each other
    with corners or the ends of edges can be up to 1.8 times the margin apart.
    """
    theirs, centre = [Vec(*row) for row in other[:3]], Vec(*other[ORIGIN])
    shapes = _Shape.of(one), _Shape.of(other)
    edges, normals = _directions(shapes[0], _ALONG, prisms)
    other_edges, other_normals = _directions(shapes[1], theirs, prisms)
    crossed = [a.cross(b) for a, b in itertools.product(edges, other_edges)]
    apart = []
    for axis in normals + other_normals + crossed:
        back, ahead = _span(shapes[0], axis, prisms)
        other_back, other_ahead = _span(shapes[1], map(axis.dot, theirs), prisms)
        along = axis.dot(centre)
        if prisms:
            gap = jnp.maximum(along - ahead - other_back, -along - back - other_ahead)
        else:
            gap = abs(along) - ahead - other_back
        apart.append((gap > 1e-7) & (gap * gap > margin * margin * axis.dot(axis)))
    present = (one[HALF, 0] >= 0) & (other[HALF, 0] >= 0)
    return present & ~functools.reduce(jnp.logical_or, apart)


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
    (wide, long, deep), apex, top = _Shape.of(solid)
    left, right = apex - top, apex + top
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
