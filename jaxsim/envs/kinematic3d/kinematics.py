"""Forward and inverse kinematics, for users. Arguments may have any leading axes, which broadcast.

A pose is a position and then a quaternion, as x, y, z, w. `base` is the base's x, y and yaw, and
`base_z` its height: -0.4 in Obstruction3D and Packing3D, and 0 elsewhere.
"""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.typing import ArrayLike

from jaxsim.envs.kinematic3d import arm
from jaxsim.geometry import frames
from jaxsim.geometry.planar import wrap

TOLERANCE = 1e-4  # in metres, and in radians
_STEPS, _RESTARTS = 24, 12
_AXES = np.tile(np.array([(0, 0, 0), (0, 0, 1)], np.float32), (7, 1, 1))


class Solution(NamedTuple):
    joints: Array  # (..., 7), within their limits. The last try if none was found
    found: Array  # bool (...)


def _checked(name: str, value: Any, length: int) -> Array:
    array = jnp.asarray(value, jnp.float32)
    if array.shape[-1:] != (length,):
        raise ValueError(f"{name} must have a last axis of {length}, not the shape {array.shape}.")
    return array


def forward_kinematics(joints: ArrayLike, base: Any = (0, 0, 0), base_z: Any = 0.0) -> Array:
    """The tool's pose."""
    return _forward(_checked("joints", joints, 7), _checked("base", base, 3), jnp.float32(base_z))


def inverse_kinematics(
    pose: ArrayLike, start: ArrayLike = arm.HOME, base: Any = (0, 0, 0), base_z: Any = 0.0
) -> Solution:
    """Joints that put the tool at `pose`, near `start` if they can be. Collisions are ignored."""
    arrays = _checked("pose", pose, 7), _checked("start", start, 7), _checked("base", base, 3)
    return Solution(*_inverse(*arrays, jnp.float32(base_z)))


@jax.jit
@partial(jnp.vectorize, signature="(j),(b),()->(p)")
def _forward(joints: Array, base: Array, base_z: Array) -> Array:
    return frames.to_pose(arm.tool_frame(jnp.concatenate([base, joints]), base_z))


@jax.jit
@partial(jnp.vectorize, signature="(p),(j),(b),()->(j),()")
def _inverse(pose: Array, start: Array, base: Array, base_z: Array) -> tuple[Array, Array]:
    goal = frames.from_pose(pose)
    others = np.random.default_rng(0).uniform(-1, 1, (_RESTARTS, 7)) * np.minimum(arm.LIMITS, np.pi)
    tries = jnp.asarray(others, jnp.float32).at[0].set(start)

    def improve(now: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
        step, joints, _ = now
        joints = jnp.where(step % _STEPS == 0, tries[step // _STEPS], joints)
        joints = jnp.clip(joints, -arm.LIMITS, arm.LIMITS)
        _, points, tool = arm.chain(jnp.concatenate([base, joints]), base_z, _AXES)
        axes = points[:, 1] - points[:, 0]
        jacobian = jnp.hstack([jnp.cross(axes, tool[3] - points[:, 0]), axes])
        twist = frames.to_pose(frames.compose(goal, frames.invert(tool)))[3:]
        error = jnp.concatenate([goal[3] - tool[3], twist[:3] * jnp.where(twist[3] < 0, -2, 2)])
        # Damped least squares. Damping by the error's size keeps steps short while it is large.
        square = jnp.sum(jacobian[:, None] * jacobian[..., None], axis=0)
        square += (0.02 * jnp.sum(error**2) + 1e-5) * np.eye(6, dtype=np.float32)
        change = jnp.sum(jacobian * jnp.linalg.solve(square, error), axis=1)
        found = jnp.abs(error).max() < TOLERANCE / 2
        return step + 1, jnp.where(found, joints, joints + change), found

    def goes_on(now: tuple[Array, Array, Array]) -> Array:
        return ~now[2] & (now[0] < _STEPS * _RESTARTS)

    _, joints, found = lax.while_loop(goes_on, improve, (jnp.int32(0), start, jnp.bool_(False)))
    endless = np.isinf(arm.LIMITS)
    joints = jnp.where(endless, start + wrap(joints - start), joints)
    return jnp.clip(joints, -arm.LIMITS, arm.LIMITS), found
