"""Drive the robot like a gantry: the base gives x and y, the arm gives z, and the tool points down.

The base always faces a hub, and moves round it in arcs. So the arm's pedestal never crosses the
furniture that stands there.
"""

from typing import Self

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from jax import Array

from jaxsim.envs.kinematic3d import arm, forward_kinematics, inverse_kinematics
from jaxsim.envs.kinematic3d.state import State3D
from jaxsim.geometry.planar import wrap

_DOWN = 0.5**0.5, 0.5**0.5, 0, 0  # at a yaw of 0 the fingers close along y
_POSTURES, _CLIMB, _STRIDE = 48, 0.07, 0.19


def plane(vector: Array) -> Array:
    """x and y as a complex number."""
    return jax.lax.complex(vector[..., 0], vector[..., 1])


def turn(angle: Array) -> Array:
    return jax.lax.complex(jnp.cos(angle), jnp.sin(angle))


def tool_yaw(state: State3D) -> Array:
    return state.configuration[2] + state.configuration[9] - arm.HOME[6]


class Gantry(struct.PyTreeNode):
    heights: Array  # float32 (P,), of the tool
    postures: Array  # float32 (P, 7), the joints for each
    offset: Array  # complex64 (), from the arm's pedestal to the tool, in the base's frame
    hub: Array  # complex64 ()
    zone: float  # within this distance of the hub, the tool travels at the greatest height
    low_road: float  # and elsewhere at this one

    @classmethod
    def build(
        cls, base_z: float, hub: complex, reach: float, span: tuple[float, float], zone: float = 99
    ) -> Self:
        heights, aside = np.linspace(*span, _POSTURES), forward_kinematics(arm.HOME)[1]
        poses = jnp.float32([(arm.MOUNT[0] + reach, aside, z, *_DOWN) for z in heights])
        postures = inverse_kinematics(poses, base_z=base_z).joints
        offset = jnp.complex64(reach + 1j * aside)
        return cls(jnp.float32(heights), postures, offset, jnp.complex64(hub), zone, span[0] + 0.15)

    def posture(self, height: Array) -> Array:
        return jax.vmap(jnp.interp, (None, None, 1))(height, self.heights, self.postures)

    def _road(self, place: Array) -> Array:
        return jnp.where(abs(place - self.hub) < self.zone, self.heights[-1], self.low_road)

    def steer(self, state: State3D, goal: Array) -> tuple[Array, Array]:
        """A move towards the tool's x, y, z and yaw, and whether it is the last.

        The tool goes up, across and down.
        """
        now, height, twist = state.configuration, state.tool[3, 2], wrap(goal[3] - tool_yaw(state))
        heading = jnp.angle(self.hub - plane(goal))
        start = plane(now) + arm.MOUNT[0] * turn(now[2]) - self.hub
        end = plane(goal) - self.offset * turn(heading) - self.hub
        arc, swing = jnp.angle(end * start.conj()), wrap(heading - now[2])
        far = jnp.max(
            abs(jnp.stack([jnp.hypot(arc * abs(end), abs(end) - abs(start)), swing, twist - swing]))
        )
        bent = jnp.max(abs(now[3:9] - self.posture(height)[:6]))
        above = (far < 1e-3) & (bent < 0.03)

        road = self._road(plane(state.tool[3]))
        share = jnp.where(above | (height > road - 0.01), _STRIDE / jnp.maximum(far, _STRIDE), 0)
        wanted = jnp.where(above, goal[2], jnp.maximum(road, self._road(plane(goal))))
        joints = self.posture(height + jnp.clip(wanted - height, -_CLIMB, _CLIMB))
        radius = jnp.maximum(abs(start) + share * (abs(end) - abs(start)), 0.999 * abs(self.offset))
        base = self.hub + radius * start / abs(start) * turn(share * arc)
        base -= arm.MOUNT[0] * turn(now[2] + share * swing) + plane(now)
        drive = jnp.stack([base.real, base.imag, share * swing])
        move = jnp.concatenate([drive, joints[:6] - now[3:9], share * (twist - swing)[None]])
        excess = jnp.maximum(abs(move).max() / 0.2, 1)
        return move / excess, above & (abs(wanted - height) < _CLIMB) & (excess == 1)
