"""The kinematics of a holonomic base with a Kinova Gen3 arm. z is up.

A configuration is (10, ...): the base's x, y and yaw, and then the seven joints.
"""

from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core.fusion import once
from jaxsim.core.masked import all_at_once
from jaxsim.geometry import frames
from jaxsim.geometry.frames import compose, shift, turn
from jaxsim.geometry.planar import direction

MOUNT = 0.1199, 0, 0.3948  # where the arm stands on the base
HOME = np.array([0, -0.35, -np.pi, -2.5, 0, -0.87, np.pi / 2], np.float32)
LIMITS = np.array([np.inf, 2.41, np.inf, 2.66, np.inf, 2.23, np.inf], np.float32)  # either way

# Each joint moves by this, rolls about x by this, and then turns about z.
_JOINTS = [
    ((MOUNT[0], 0, MOUNT[2] + 0.15643), 3.1416),
    ((0, 0.005375, -0.12838), 1.5708),
    ((0, -0.21038, -0.006375), -1.5708),
    ((0, 0.006375, -0.21038), 1.5708),
    ((0, -0.20843, -0.006375), -1.5708),
    ((0, 0.00017505, -0.10593), 1.5708),
    ((0, -0.10593, -0.00017505), -1.5708),
]
_TOOL = compose(shift(0, 0, -0.061525 - 0.12), turn(0, np.pi))
_YAW = frames.hinge(lambda angle: turn(2, angle))
_HINGES = np.array(
    [
        [compose(compose(shift(*offset), turn(0, roll)), term) for term in _YAW]
        for offset, roll in _JOINTS
    ]
)
_HINGES[:, 1:, 3] = 0  # a joint's place does not turn with it
_NO_POINTS = np.zeros((7, 0, 3), np.float32)


class Chain(NamedTuple):
    base: Array  # a frame
    points: Array  # (7, P, 3, ...), those that were asked for on each link
    tool: Array  # a frame between the fingers. Its z points out, and they close along its x


def chain(configuration: Array, base_z: Any, points: np.ndarray = _NO_POINTS) -> Chain:
    """Forward kinematics. `points` (7, P, 3) are each in the frame of their link."""
    ndim, (cos, sin) = configuration.ndim + 1, once(direction(configuration[2:]))
    origin = jnp.stack([*configuration[:2], jnp.full_like(cos[0], base_z)])
    is_origin = frames.spread(np.arange(4) == 3, ndim)
    base = once(jnp.where(is_origin, origin, frames.swing(_YAW, cos[0], sin[0])))

    link, seen = base, []
    for joint, (terms, own) in enumerate(zip(_HINGES, points, strict=True), 1):
        link = compose(link, frames.swing(terms, cos[joint], sin[joint]))
        seen.append(frames.point(link[:, None], frames.spread(own.T, ndim + 1)))
    return Chain(base, once(jnp.stack(seen)), compose(link, frames.spread(_TOOL, ndim)))


def tool_frame(configuration: Array, base_z: Any) -> Array:
    """Of one configuration."""

    def of_worlds(configurations: Array, base_z: Array) -> Array:
        tool = chain(once(configurations.T), base_z).tool
        return jnp.moveaxis(tool, -1, 0)

    return all_at_once(of_worlds)(configuration, jnp.float32(base_z))
