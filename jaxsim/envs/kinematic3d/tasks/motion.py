"""Reach a point, with the tool or with the base."""

from dataclasses import dataclass

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core.rejection import between, first_valid
from jaxsim.envs.kinematic3d import arm
from jaxsim.envs.kinematic3d.state import Layout, State3D
from jaxsim.envs.kinematic3d.task import FREE, POINT, SCENERY, Part, Task, Thing, cuboid
from jaxsim.geometry.solids import box

_SHOULDER = np.array([arm.MOUNT[0], 0, arm.MOUNT[2] + 0.28481], np.float32)
_UPPER_ARM, _FOREARM, _HAND = 0.42076, 0.31436, 0.287455

# KinDER's room is a scanned mesh. These are its walls, as x and y from and to, and their height.
_ROOM = [
    (-4.3, -3.775, -6.6, 7, 3),
    (3.257, 3.76, -6.6, 3.3, 3),
    (-4.3, 1, 6.53, 7, 3),
    (-4.3, 3.76, -6.6, -6.1, 3),
    (0.49, 3.76, 2.72, 7, 3),
    (-0.55, 1.142, -6.6, -2.163, 3),
    (-3.3, -0.55, -6.6, -2.57, 0.17),
    (-3.3, -0.55, -6.6, -3.15, 0.6),
    (2.69, 3.76, -6.6, -4.469, 3),
    (2.55, 2.66, -4.12, -4, 3),
    (-4.3, 3.76, -6.6, 7, -0.005),
]


@dataclass(frozen=True)
class Motion(Task):
    max_move = 0.4
    view = (2.1, -0.9, 1.5), (0.1, 0.3, 0.5)
    target_radius = 0.1

    @property
    def things(self) -> list[Thing]:
        return [Thing("target", POINT, cuboid((FREE,) * 3, (0, 0, 0)))]

    @property
    def parts(self) -> list[Part]:
        return []

    def sample(self, key: Array) -> Array:
        def propose(draws: Array) -> tuple[Array, Array]:
            point = between(
                draws,
                (np.array([0.12, 0.1, 0.4], np.float32), np.array([0.62, 0.9, 0.9], np.float32)),
            )
            # The arm must be able to reach it from home, with the tool pointing up.
            wrist = point - np.array([0, 0, _HAND], np.float32) - _SHOULDER
            span = jnp.linalg.norm(wrist)
            elbow = jnp.arccos(
                (span**2 - _UPPER_ARM**2 - _FOREARM**2) / (2 * _UPPER_ARM * _FOREARM)
            )
            slack = jnp.arccos((span**2 + _FOREARM**2 - _UPPER_ARM**2) / (2 * span * _FOREARM))
            bend = jnp.arccos(wrist[2] / span) - slack
            return point, (elbow <= arm.LIMITS[3]) & (bend <= arm.LIMITS[5])  # NaN if too far

        return cuboid(first_valid(key, propose, 3), (0, 0, 0))[None]

    def placed(self, layout: Layout) -> Array:
        return jnp.bool_(True)

    def distance_left(self, state: State3D) -> Array:
        return jnp.linalg.norm(state.tool[3] - state.layout.objects[0, :3])

    def solved(self, state: State3D) -> Array:
        return self.distance_left(state) < self.target_radius


@dataclass(frozen=True)
class BaseMotion(Motion):
    solid_chassis = True
    view = (-0.2, -0.3, 9.5), (-0.2, 0.1, 0)
    target_radius = 0.05

    @property
    def parts(self) -> list[Part]:
        parts = []
        for west, east, south, north, top in _ROOM:
            low, high = np.array([(west, south, -0.5), (east, north, top)])
            colour = -1 if top < 0 else 0x8494A8
            parts.append(Part(SCENERY, colour, box((high + low) / 2, (high - low) / 2)))
        return parts

    def sample(self, key: Array) -> Array:
        def propose(draws: Array) -> tuple[Array, Array]:
            point = between(draws, (-2, 2))
            return point, jnp.linalg.norm(point) >= self.target_radius

        return cuboid((*first_valid(key, propose, 2, width=2), 0.2), (0, 0, 0))[None]

    def distance_left(self, state: State3D) -> Array:
        return jnp.linalg.norm(state.configuration[:2] - state.layout.objects[0, :2])
