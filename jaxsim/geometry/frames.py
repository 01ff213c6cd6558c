"""Rigid frames in space.

A frame is an array (4, 3, ...): its x, y and z axes, and then its origin. Any further axes come
last, where a CPU vectorizes them, and broadcast. A pose is (7, ...): a position, and a quaternion
as x, y, z, w.
"""

from collections.abc import Callable
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core.fusion import once


def spread(array: Any, ndim: int) -> Any:
    """With axes of length 1 at the end, up to `ndim`."""
    return array.reshape(array.shape + (1,) * (ndim - array.ndim))


def shift(x: float, y: float, z: float) -> np.ndarray:
    return np.array([*np.eye(3), (x, y, z)], np.float32)


def turn(axis: int, angle: float) -> np.ndarray:
    frame, (i, j) = shift(0, 0, 0), ((axis + 1) % 3, (axis + 2) % 3)
    frame[[i, i, j, j], [i, j, i, j]] = np.cos(angle), np.sin(angle), -np.sin(angle), np.cos(angle)
    return frame


def dot(a: Any, b: Any) -> Any:
    """Of vectors on the first axis."""
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def point(frame: Any, own: Any) -> Any:
    """A point (3, ...) of the frame's own, as seen from outside."""
    return own[0] * frame[0] + own[1] * frame[1] + own[2] * frame[2] + frame[3]


def compose(outer: Any, inner: Any) -> Any:
    """`inner`, which is given in `outer`, as seen from outside. Rows past the fourth are kept."""
    rows = spread(np.arange(len(inner)), inner.ndim)
    turned = sum(inner[:, k, None] * outer[None, k] for k in range(3))
    moved = turned + outer[None, 3] * (rows == 3).astype(np.float32)
    if isinstance(moved, np.ndarray):
        return np.where(rows < 4, moved, inner)
    return once(moved if len(inner) == 4 else jnp.where(rows < 4, moved, inner))


def invert(frame: Array) -> Array:
    axes = frame[:3].swapaxes(0, 1)
    return once(jnp.concatenate([axes, -dot(axes, frame[3, :, None])[None]]))


def hinge(at_angle: Callable[[float], np.ndarray]) -> np.ndarray:
    """Three terms for `swing`, from a function whose result turns about fixed axes by the angle."""
    start, quarter, half = (at_angle(angle) for angle in (0, np.pi / 2, np.pi))
    middle = (start + half) / 2
    return np.stack([middle, start - middle, quarter - middle]).astype(np.float32)


def swing(terms: Any, cos: Array, sin: Array) -> Array:
    """The function behind `hinge`, with the angles' axes added at the end."""
    terms = spread(terms, terms.ndim + jnp.ndim(cos))
    return terms[0] + terms[1] * cos + terms[2] * sin


def from_pose(pose: Array) -> Array:
    x, y, z, w = pose[3:]
    twice = 2 / (x * x + y * y + z * z + w * w)
    products = [
        (-y * y - z * z, x * y + z * w, x * z - y * w),
        (x * y - z * w, -x * x - z * z, y * z + x * w),
        (x * z + y * w, y * z - x * w, -x * x - y * y),
    ]
    axes = spread(np.eye(3, dtype=np.float32), pose.ndim + 1) + twice * jnp.array(products)
    return once(jnp.concatenate([axes, pose[None, :3]]))


def to_pose(frame: Array) -> Array:
    """The quaternion has length 1, and its largest entry is positive."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = frame[:3]
    # Each row is the quaternion times one of its own entries. The longest is the most exact.
    rows = jnp.array(
        [
            (1 + xx - yy - zz, xy + yx, xz + zx, yz - zy),
            (xy + yx, 1 - xx + yy - zz, yz + zy, zx - xz),
            (xz + zx, yz + zy, 1 - xx - yy + zz, xy - yx),
            (yz - zy, zx - xz, xy - yx, 1 + xx + yy + zz),
        ]
    )
    best = rows[0], rows[0, 0]
    for i in range(1, 4):
        best = jnp.where(rows[i, i] > best[1], rows[i], best[0]), jnp.maximum(rows[i, i], best[1])
    quaternion = once(best[0])
    return jnp.concatenate([frame[3], quaternion / jnp.sqrt(jnp.sum(quaternion**2, axis=0))])
