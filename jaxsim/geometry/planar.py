"""Boxes and discs in the plane. Fields are arrays that broadcast, so one call tests many pairs."""

import functools
from collections.abc import Iterable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core.masked import select

Floats = Any  # a float, or a NumPy or JAX array of them
Point = tuple[Floats, Floats]

_PI = float(np.nextafter(np.float32(np.pi), np.float32(0)))  # float32 rounds pi upwards


class Box(NamedTuple):
    """A turned rectangle, or a disc: a box of no size with a radius."""

    x: Floats  # of the centre
    y: Floats
    cos: Floats  # of the turn
    sin: Floats
    half_width: Floats
    half_height: Floats
    radius: Floats = None  # None if there are no discs, which makes every test cheaper

    @property
    def centre(self) -> Point:
        return self.x, self.y

    @property
    def angle(self) -> Array:
        return jnp.arctan2(self.sin, self.cos)

    def at(self, along: Floats, across: Floats) -> Point:
        """A point of the box's own frame, in the world."""
        dx, dy = rotate((along, across), self.cos, self.sin)
        return self.x + dx, self.y + dy

    def local(self, point: Point) -> Point:
        """A point of the world, in the box's own frame."""
        return rotate((point[0] - self.x, point[1] - self.y), self.cos, -self.sin)

    def grown(self, margin: Floats) -> Box:
        if self.radius is not None:
            return self._replace(radius=self.radius + margin)
        return self._replace(
            half_width=self.half_width + margin, half_height=self.half_height + margin
        )


def disc(x: Floats, y: Floats, radius: Floats) -> Box:
    return Box(x, y, 1.0, 0.0, 0.0, 0.0, radius)


def upright(left: Floats, bottom: Floats, right: Floats, top: Floats) -> Box:
    x, y = (left + right) / 2, (bottom + top) / 2
    return Box(x, y, 1.0, 0.0, right - x, top - y)


def pick[T](tree: T, index: Any) -> T:
    """Index every array in `tree`. Scalars stand for all places, and stay."""
    return jax.tree.map(lambda x: jnp.asarray(x)[index] if np.ndim(x) else x, tree)


def join(*boxes: Box) -> Box:
    """Single boxes and rows of them, as one row."""
    rounded = any(box.radius is not None for box in boxes)
    fields = [(*box[:-1], _radius(box)) if rounded else box[:-1] for box in boxes]
    return Box(*join_fields(fields))


def join_fields(records: Iterable[Iterable[Floats]]) -> list[Array]:
    """One float32 row for each field of some records, whose own fields are scalars or rows."""
    rows = [jnp.broadcast_arrays(*(jnp.atleast_1d(jnp.float32(x)) for x in row)) for row in records]
    return list(map(jnp.concatenate, zip(*rows, strict=True)))


@jax.jit  # traced once for each shape
def direction(angle: Floats) -> Point:
    """The cosine and sine, to within 1e-6, from a Pade ratio for the tangent of half the angle.

    On a CPU, `jnp.cos` does not vectorize, and the compiler repeats it in every loop that uses it.
    """
    half = wrap(jnp.float32(angle)) / 2
    square = half * half
    rise = half * (135135 + square * (-17325 + square * (378 - square)))
    run = 135135 + square * (-62370 + square * (3150 - 28 * square))
    length = rise * rise + run * run
    return (run - rise) * (run + rise) / length, 2 * rise * run / length


def rotate(vector: Point, cos: Floats, sin: Floats) -> Point:
    x, y = vector
    return x * cos - y * sin, x * sin + y * cos


def distance(a: Point, b: Point) -> Array:
    return jnp.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2)


def wrap(angle: Floats) -> Array:
    """The same angle, from -pi to pi."""
    return jnp.clip(angle - 2 * np.pi * jnp.round(angle / (2 * np.pi)), -_PI, _PI)


def turned(angle: Floats, turn: Floats) -> Array:
    """`wrap(angle + turn)`, except that at pi itself a turn outwards crosses over, and no other."""
    total = angle + turn
    crosses = jnp.abs(total) > jnp.where(total * turn > 0, _PI, _PI + 1e-6)
    laps = jnp.sign(total) * jnp.maximum(jnp.round(jnp.abs(total) / (2 * np.pi)), 1)
    return jnp.clip(jnp.where(crosses, total - 2 * np.pi * laps, total), -_PI, _PI)


def overlaps(a: Box, b: Box) -> Array:
    """The separating-axis test. Boxes that only touch do not overlap; discs do."""
    result = jnp.bool_(True)
    for x, y in clearances(a, b):
        if a.radius is None and b.radius is None:
            result &= (x < 0) & (y < 0)
        else:
            result &= _beyond(x, y) <= (_radius(a) + _radius(b)) ** 2
    return result


def gap(a: Box, b: Box) -> Array:
    """The distance between shapes: exact if one is a disc, and otherwise never too large."""
    squares = jnp.stack(jnp.broadcast_arrays(*(_beyond(x, y) for x, y in clearances(a, b))))
    return jnp.maximum(jnp.sqrt(squares.max(0)) - _radius(a) - _radius(b), 0)


def contains(outer: Box, inner: Box) -> Array:
    """Whether all of `inner` is in the box `outer`, boundary included."""
    (x, y), (wide, tall) = outer.local(inner.centre), extents(inner, outer)
    return (jnp.abs(x) + wide + _radius(inner) <= outer.half_width) & (
        jnp.abs(y) + tall + _radius(inner) <= outer.half_height
    )


def nearest_point(box: Box, point: Point) -> Point:
    x, y = box.local(point)
    wide, tall = box.half_width, box.half_height
    return box.at(jnp.clip(x, -wide, wide), jnp.clip(y, -tall, tall))


def overlap_span(a: Box, b: Box) -> tuple[Array, Array]:
    """The shifts along x between which `a` overlaps `b`. A disc counts as its bounding square."""
    low, high = jnp.float32(-np.inf), jnp.float32(np.inf)
    for frame, other in ((a, b), (b, a)):
        offsets = rotate((b.x - a.x, b.y - a.y), frame.cos, -frame.sin)
        rates, halves = (frame.cos, -frame.sin), (frame.half_width, frame.half_height)
        for offset, rate, half, extent in zip(
            offsets, rates, halves, extents(other, frame), strict=True
        ):
            inverse = 1 / jnp.where(jnp.abs(rate) < 1e-6, 1e-6, rate)
            middle = offset * inverse
            reach = (half + extent + _radius(a) + _radius(b)) * jnp.abs(inverse)
            low, high = jnp.maximum(low, middle - reach), jnp.minimum(high, middle + reach)
    return low, high


def cast(origin: Point, way: Point, box: Box) -> Array:
    """How far a ray goes to a box with rounded corners: infinity if it misses, and less than 0 if
    it starts inside. `way` is a unit vector."""
    start, way = box.local(origin), rotate(way, box.cos, -box.sin)
    if not _is_point(box):
        # The box is the discs round all its points. The ray can enter by just one of them.
        halves, entry = (box.half_width, box.half_height), jnp.float32(0)
        for place, rate, half in zip(start, way, halves, strict=True):
            ahead = jnp.where(rate < 0, place, -place) - half - box.radius
            entry = jnp.maximum(entry, ahead / (jnp.abs(rate) + 1e-9))
        x, y = (
            place - jnp.clip(place + entry * rate, -half, half)
            for place, rate, half in zip(start, way, halves, strict=True)
        )
        start = x, y
    along, aside = -start[0] * way[0] - start[1] * way[1], start[0] * way[1] - start[1] * way[0]
    inside = box.radius**2 - aside**2
    hits = (inside > -1e-5) & (along > 0)
    return jnp.where(hits, along - jnp.sqrt(jnp.abs(inside)), jnp.inf)


def separation(a: Box, b: Box, origin: Point) -> tuple[Point, Array, Point]:
    """The unit way out of `b` for `a`, how far it must go, and where they press on each other.

    `origin` is where `a` came from, so that it leaves a thin box by the side that it entered.
    """
    options = []
    for frame, other, sign in ((b, a, 1), (a, b, -1)):
        offset = rotate((a.x - b.x, a.y - b.y), frame.cos, -frame.sin)
        before = rotate((origin[0] - b.x, origin[1] - b.y), frame.cos, -frame.sin)
        axes = (frame.cos, frame.sin), (-frame.sin, frame.cos)
        for i, (half, extent) in enumerate(zip(frame[4:6], extents(other, frame), strict=True)):
            side = jnp.where(before[i] < 0, -1, 1)
            way, depth = (side * axes[i][0], side * axes[i][1]), half + extent - side * offset[i]
            # The corner that is in deepest, or nearer the middle of its edge if that lies flush.
            lean = rotate(way, other.cos, -other.sin)
            corner = [
                -sign * size * jnp.clip(size * rate / (jnp.abs(depth) + 0.01), -1, 1)
                for size, rate in zip(other[4:6], lean, strict=True)
            ]
            options.append((way, depth, nearest_point(frame, other.at(*corner))))
    return functools.reduce(lambda one, other: select(other[1] < one[1], other, one), options)


def clearances(a: Box, b: Box) -> list[Point]:
    """The room between two shapes along the axes of each. A disc has no axes of its own."""
    views = [(b, a)] if _is_point(a) else [(a, b)] if _is_point(b) else [(a, b), (b, a)]
    result = []
    for frame, other in views:
        (x, y), (wide, tall) = frame.local(other.centre), extents(other, frame)
        result.append((abs(x) - wide - frame.half_width, abs(y) - tall - frame.half_height))
    return result


def extents(box: Box, frame: Box) -> Point:
    """How far `box` reaches from its centre along the axes of `frame`."""
    if _is_point(box):
        return 0.0, 0.0
    cos, sin = map(abs, rotate((box.cos, box.sin), frame.cos, -frame.sin))
    wide, tall = box.half_width, box.half_height
    return wide * cos + tall * sin, wide * sin + tall * cos


def _beyond(x: Array, y: Array) -> Array:
    return jnp.where(x > 0, x * x, 0) + jnp.where(y > 0, y * y, 0)


def _is_point(box: Box) -> bool:
    return all(isinstance(half, float) and half == 0 for half in (box.half_width, box.half_height))


def _radius(box: Box) -> Floats:
    return 0.0 if box.radius is None else box.radius
