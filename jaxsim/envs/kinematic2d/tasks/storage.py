"""ClutteredStorage2D: put every block into a narrow shelf, whose mouth other blocks fill."""

from functools import cached_property

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core import random
from jaxsim.core.rejection import between, retry
from jaxsim.envs.kinematic2d.observations import (
    ALL,
    BLACK,
    NONE,
    PURPLE,
    SURFACE,
    Thing,
    numbered,
    string_order,
)
from jaxsim.envs.kinematic2d.robot import Body
from jaxsim.envs.kinematic2d.sampling import ANY_ANGLE, Pile, place_robot, scatter
from jaxsim.envs.kinematic2d.state import KinematicState, Rects, Robot, stack
from jaxsim.envs.kinematic2d.task import GRASP, Task
from jaxsim.geometry.planar import contains, direction, distance, pick, rotate

SHELF_Y, SHELF_DEPTH = 2.625, 0.375
COLUMN = 0.3175  # the opening has one of this width for each block that starts in it
_BLOCK = (0.28, 0.04)
_FLOOR_X, _FLOOR_Y = (0.8, 4.2), (0.8, 1.825)


class Storage(Task):
    """Solids 0 and 1 are the shelf to the left and right of its opening."""

    size = (5.0, 3.0)
    body = Body(0.2, 0.8, 0.14, 0.02)

    @property
    def columns(self) -> int:
        return max(self.count // 2, 1)

    def things(self) -> list[Thing]:
        blocks = [Thing(name, (0, 0.3, 1), SURFACE) for name in numbered("block", self.count)]
        return [
            Thing("shelf", BLACK, ALL, True),
            Thing("shelf", PURPLE, NONE, True, "opening"),
            *blocks,
        ]

    @cached_property
    def solid_owners(self) -> np.ndarray:
        return np.array([0, 0, *range(2, 2 + self.count)])

    def solid_rects(self, rects: Rects) -> Rects:
        band, opening = pick(rects, 0), pick(rects, 1)
        end = opening.x + opening.width
        left, right = band._replace(width=opening.x), band._replace(x=end, width=band.width - end)
        return stack(left, right, pick(rects, np.s_[2:]))

    def sample(self, key: Array) -> tuple[Robot, Rects]:
        robot_key, shelf_key, tilt_key, loose_key = random.split(key, 4)
        robot = place_robot(robot_key, self.body, _FLOOR_X, _FLOOR_Y)
        width, stored = COLUMN * self.columns, self.count // 2
        left = between(random.uniform(shelf_key), (0, self.size[0] - width))
        band = Rects(0, SHELF_Y, 0, self.size[0], SHELF_DEPTH)

        tilt = between(random.uniform(tilt_key, (stored,)), (-np.pi / 16, np.pi / 16))
        dx, dy = rotate((_BLOCK[0] / 2, _BLOCK[1] / 2), *direction(tilt))
        middles = left + COLUMN * (np.arange(stored, dtype=np.float32) + 0.5)
        inside = Rects(middles - dx, SHELF_Y + 2 * _BLOCK[1] - dy, tilt, *_BLOCK)

        def propose(draws: Array) -> Rects:
            x, y, theta = map(between, draws[:3], (_FLOOR_X, _FLOOR_Y, ANY_ANGLE), strict=True)
            return Rects(x, y, theta, *_BLOCK)

        def try_loose(turn: Array) -> tuple[Pile, Array]:
            # They cannot reach the shelf from there, so the pile starts empty.
            key = random.fold_in(loose_key, turn)
            return scatter(key, self, robot, Pile.far_away(0), propose, self.count - stored)

        loose = retry(try_loose, Pile.far_away(self.count - stored)).rects
        blocks = pick(stack(inside, loose), string_order(self.count))
        return robot, stack(band, band._replace(x=left, width=width), blocks)

    def loose(self, state: KinematicState) -> Array:
        """bool (S,): the blocks that are not yet stored."""
        return ~contains(pick(state.marks, 0), state.solids) & self.movable

    def solved(self, state: KinematicState) -> Array:
        return ~self.loose(state).any()

    def distance_left(self, state: KinematicState) -> Array:
        """Fetch the nearest loose block, and carry them all."""
        loose, grasps = self.loose(state), self.distance_to_grasp(state, state.solids)
        fetch = jnp.where(loose, grasps, self.size[0]).min()
        carries = distance(state.solids.centre, pick(state.marks, 0).centre) + 8 * GRASP
        return fetch + jnp.where(loose, carries, 0).sum()
