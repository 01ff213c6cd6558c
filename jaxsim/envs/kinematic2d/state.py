"""The arrays that describe an episode. Lengths are in metres, and angles in radians."""

from typing import NamedTuple

from flax import struct
from jax import Array

from jaxsim.geometry.planar import Box, Floats, direction, join_fields, rotate


class Robot(NamedTuple):
    """A pose of the robot, in the order of an action's entries. Each is float32 ()."""

    x: Floats
    y: Floats
    theta: Floats
    arm: Floats  # from the base's centre to the gripper's
    vacuum: Floats  # 0 to 1; it sucks above 0.5


class Rects(NamedTuple):
    """Objects as KinDER gives them: turned about the corner (x, y). A disc has no sides."""

    x: Floats
    y: Floats
    theta: Floats
    width: Floats  # either side may be negative
    height: Floats

    def boxes(self, radius: Floats = None) -> Box:
        cos, sin = direction(self.theta)
        wide, tall = self.width / 2, self.height / 2
        dx, dy = rotate((wide, tall), cos, sin)
        return Box(self.x + dx, self.y + dy, cos, sin, abs(wide), abs(tall), radius)


class KinematicState(struct.PyTreeNode):
    """`robot` and `features` are the whole truth. The rest follows from them, and saves work."""

    robot: Robot
    features: Array  # float32 (D - 9,), the observation after the robot's part
    solids: Box  # float32 (S,), all that can be bumped into, but for walls and tables
    marks: Box  # float32 (M,), the regions and buttons that nothing bumps into
    held: Array  # bool (S,), the solids that will move with the robot on the next step
    time: Array  # int32 (), steps taken


def stack(*rects: Rects) -> Rects:
    """Single objects and rows of them, as one row."""
    return Rects(*join_fields(rects))
