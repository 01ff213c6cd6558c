"""Whether a disc can travel between two points among boxes. Exact, and with no grid.

Grow each box by the disc's radius and link those that then overlap. The way is shut exactly when
some ring of links crosses the line between the points an odd number of times.
"""

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.geometry.planar import Box, Point, distance, nearest_point, pick

_CORNERS = np.array([[-1, -1, 1, 1], [-1, 1, -1, 1]], np.float32)[..., None, None]


def separated(boxes: Box, radius: float, start: Point, end: Point) -> Array:
    """Whether `boxes` (N,), which must not cross each other, shut `start` off from `end`."""
    one, other = pick(boxes, np.s_[:, None]), pick(boxes, np.s_[None, :])
    corner = one.at(_CORNERS[0] * one.half_width, _CORNERS[1] * one.half_height)  # (4, N, N)
    facing = nearest_point(other, corner)
    linked = distance(corner, facing) < 2 * radius
    # A link bends at a point in both grown boxes, so that all of it is ground the disc cannot use.
    bend = (corner[0] + facing[0]) / 2, (corner[1] + facing[1]) / 2
    odd = _crosses(one.centre, bend, start, end) ^ _crosses(bend, other.centre, start, end)
    even, odd = ((links | links.T) for links in ((linked & ~odd).any(0), (linked & odd).any(0)))

    # Each box has two nodes, and an odd link swaps them. An odd ring joins a box's two nodes.
    count = len(even)
    joined = jnp.block([[even, odd], [odd, even]]).astype(jnp.float32)
    joined = lax.fori_loop(0, count.bit_length(), lambda _, x: jnp.minimum(x @ x, 1), joined)
    return jnp.trace(joined, offset=count) > 0


def _crosses(a: Point, b: Point, c: Point, d: Point) -> Array:
    return (_is_left(a, b, c) != _is_left(a, b, d)) & (_is_left(c, d, a) != _is_left(c, d, b))


def _is_left(a: Point, b: Point, point: Point) -> Array:
    return (b[0] - a[0]) * (point[1] - a[1]) > (b[1] - a[1]) * (point[0] - a[0])
