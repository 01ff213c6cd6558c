"""Vectors and upright prisms in space, with y upwards.

Fields are arrays that broadcast. The overlap tests take NumPy arrays too, and then stay in NumPy.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from jax import Array

from jaxsim.geometry import planar
from jaxsim.geometry.planar import Box, Floats


def namespace(*trees: Any) -> Any:
    """`jax.numpy` if any array is JAX's, and otherwise `numpy`."""
    return jnp if any(isinstance(x, jax.Array) for x in jax.tree.leaves(trees)) else np


class Vec(struct.PyTreeNode):
    """One array for each component, since a last axis of 3 does not vectorize on a CPU."""

    x: Floats
    y: Floats
    z: Floats

    def __iter__(self) -> Any:
        return iter((self.x, self.y, self.z))

    def __add__(self, other: Vec) -> Vec:
        return Vec(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: Vec) -> Vec:
        return Vec(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, factor: Floats) -> Vec:
        return Vec(*(_times(x, factor) for x in self))

    def times(self, other: Vec) -> Vec:
        """Component by component."""
        return Vec(*map(_times, self, other, strict=True))

    def dot(self, other: Vec) -> Floats:
        return _times(self.x, other.x) + _times(self.y, other.y) + _times(self.z, other.z)

    def cross(self, other: Vec) -> Vec:
        (a, b, c), (x, y, z) = self, other
        return Vec(
            _times(b, z) - _times(c, y), _times(c, x) - _times(a, z), _times(a, y) - _times(b, x)
        )

    @property
    def length(self) -> Array:
        return jnp.sqrt(self.dot(self))

    def at_most(self, limit: Floats) -> Vec:
        """The vector, shortened if it is longer than `limit`."""
        return self * jnp.minimum(1, limit / (self.length + 1e-12))


def _times(a: Floats, b: Floats) -> Floats:
    # The compiler may not drop a product with 0, in case the other factor is infinite.
    return 0.0 if any(isinstance(x, float) and x == 0 for x in (a, b)) else a * b


class Prism(NamedTuple):
    """A box with upright sides, whose top and bottom may each slope along its length.

    That covers walls, wedges, leaning planks, and the stones of an arch.
    """

    x: Floats  # of the centre
    z: Floats
    cos: Floats  # of the turn from x towards z
    sin: Floats
    half_width: Floats  # along its own x
    half_length: Floats  # along its own z
    bottom: Floats  # heights at the centre
    top: Floats
    bottom_slope: Floats = 0.0
    top_slope: Floats = 0.0

    @property
    def plan(self) -> Box:
        """As seen from above."""
        return Box(*self[:6])

    def heights(self, start: Floats, end: Floats) -> tuple[Floats, Floats]:
        """The lowest bottom and highest top between two places along its length."""
        xp = namespace(self, start)
        start, end = (xp.clip(z, -self.half_length, self.half_length) for z in (start, end))
        return (
            self.bottom + xp.minimum(self.bottom_slope * start, self.bottom_slope * end),
            self.top + xp.maximum(self.top_slope * start, self.top_slope * end),
        )


def _offset(prism: Prism, point: Vec) -> Vec:
    """From the prism's nearest point to `point`, in the prism's own frame."""
    xp, (x, z) = namespace(prism, point), prism.plan.local((point.x, point.z))
    within = xp.clip(z, -prism.half_length, prism.half_length)
    above = point.y > prism.top + prism.top_slope * within
    below = point.y < prism.bottom + prism.bottom_slope * within
    slope = xp.where(above, prism.top_slope, xp.where(below, prism.bottom_slope, 0))
    rise = point.y - xp.where(above, prism.top, xp.where(below, prism.bottom, point.y))
    along = xp.clip((z + slope * rise) / (1 + slope * slope), -prism.half_length, prism.half_length)
    return Vec(x - xp.clip(x, -prism.half_width, prism.half_width), rise - slope * along, z - along)


def offset(prism: Prism, point: Vec) -> Vec:
    """From the prism's nearest point to `point`. It is zero inside."""
    own = _offset(prism, point)
    x, z = planar.rotate((own.x, own.z), prism.cos, prism.sin)
    return Vec(x, own.y, z)


def squared_distance(prism: Prism, point: Vec) -> Floats:
    own = _offset(prism, point)
    return own.dot(own)


def span(prism: Prism, footprint: Box) -> tuple[Floats, Floats]:
    """Where `footprint` starts and ends along the prism's length."""
    middle, reach = prism.plan.local(footprint.centre)[1], planar.extents(footprint, prism.plan)[1]
    return middle - reach, middle + reach


def beside(prism: Prism, footprint: Box) -> tuple[Floats, Floats, Floats]:
    """How deeply the two overlap from above, and the prism's bottom and top where they do."""
    xp, ((a, b), (c, d)) = namespace(prism, footprint), planar.clearances(prism.plan, footprint)
    depth = -xp.maximum(xp.maximum(a, b), xp.maximum(c, d))
    return depth, *prism.heights(*span(prism, footprint))


def section(prism: Prism, height: Floats, radius: float) -> Box:
    """Where the centre of a sphere at `height` touches the prism. Radius 0 means nowhere.

    It is exact for a box, and for the faces of a slope. A slope's side edges come out too sharp.
    """
    start, end = -prism.half_length, prism.half_length
    bottom, top = prism.heights(start, end)
    gap = jnp.maximum(jnp.maximum(bottom - height, height - top), 0)
    # What the sphere rests on is not in its way.
    reach = jnp.where(gap < 0.99 * radius, jnp.sqrt(jnp.abs(radius**2 - gap**2)), 0)
    faces = (prism.top_slope, height - prism.top), (-prism.bottom_slope, prism.bottom - height)
    for slope, rise in faces:
        edge = (rise - radius * jnp.sqrt(1 + slope**2)) / jnp.where(slope == 0, 1, slope)
        start = jnp.where(slope > 0, jnp.maximum(start, edge + reach), start)
        end = jnp.where(slope < 0, jnp.minimum(end, edge - reach), end)
    centre = prism.plan.at(0.0, (start + end) / 2)
    return Box(*centre, *prism[2:5], jnp.maximum(end - start, 0) / 2, reach)


def faces(prism: Prism) -> tuple[Vec, Array]:
    """Six outward normals n and limits d, on a new first axis: inside, n . point <= d.

    Faces 0, 1 and 2 are opposite 3, 4 and 5.
    """
    wide, long = Vec(prism.cos, 0.0, prism.sin), Vec(-prism.sin, 0.0, prism.cos)
    up, centre = Vec(0.0, 1.0, 0.0), Vec(prism.x, 0.0, prism.z)
    planes = [
        (up - long * prism.top_slope, prism.top),
        (wide, prism.half_width),
        (long, prism.half_length),
        (long * prism.bottom_slope - up, -prism.bottom),
        (wide * -1, prism.half_width),
        (long * -1, prism.half_length),
    ]
    rows = [(normal, reach + normal.dot(centre)) for normal, reach in planes]
    shape = jnp.shape(prism.x)
    return jax.tree.map(lambda *xs: jnp.stack([jnp.full(shape, x, jnp.float32) for x in xs]), *rows)
