"""The robot: a round base, a sliding arm, a gripper and a suction pad."""

from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.envs.kinematic2d.state import Robot
from jaxsim.geometry.planar import Box, Floats, Point, direction, disc, overlaps, turned

ACTION_NAMES = ("dx", "dy", "dtheta", "darm", "vacuum")
ACTION_HIGH = np.array([0.05, 0.05, np.pi / 16, 0.1, 1], np.float32)
ACTION_LOW = np.array([*-ACTION_HIGH[:4], 0], np.float32)


class Parts(NamedTuple):
    base: Box
    arm: Box
    gripper: Box
    pad: Box  # not solid, and there only while the vacuum is on

    @property
    def tip(self) -> Point:
        """The middle of the gripper's front, which held objects move with."""
        return self.gripper.at(self.gripper.half_width, 0.0)

    def touch(self, shapes: Box) -> Array:
        """Which shapes the solid parts overlap."""
        base, arm, gripper = (overlaps(part, shapes) for part in self[:3])
        return base | arm | gripper


class Body(NamedTuple):
    """A robot's dimensions."""

    base_radius: float = 0.1  # also the shortest that the arm gets
    arm_length: float = 0.2  # the longest
    gripper_height: float = 0.07  # across the arm
    gripper_width: float = 0.01  # along it

    def parts(self, robot: Robot) -> Parts:
        (cos, sin), wide = direction(robot.theta), self.gripper_width

        def ahead(distance: Floats, length: Floats, breadth: float) -> Box:
            x, y = robot.x + distance * cos, robot.y + distance * sin
            return Box(x, y, cos, sin, length / 2, breadth / 2)

        return Parts(
            base=disc(robot.x, robot.y, self.base_radius),
            arm=ahead(robot.arm / 2, robot.arm, wide / 2),
            gripper=ahead(robot.arm, wide, self.gripper_height),
            pad=ahead(robot.arm + 1.5 * wide, wide, self.gripper_height),
        )

    def at_rest(self, x: Floats, y: Floats, theta: Floats) -> Robot:
        """As an episode begins: arm in, and vacuum off."""
        return Robot(*map(jnp.float32, (x, y, theta, self.base_radius, 0)))

    def after(self, robot: Robot, action: Any) -> Robot:
        """Where an action would put the robot. Entries are clipped, and a NaN changes nothing."""
        action = jnp.asarray(action, jnp.float32)
        if action.shape != ACTION_HIGH.shape:
            raise ValueError(
                f"An action is ({', '.join(ACTION_NAMES)}), not an array of shape {action.shape}."
            )
        dx, dy, dtheta, darm, vacuum = (
            jnp.where(jnp.isnan(action[i]), idle, jnp.clip(action[i], low, high))
            for i, (idle, low, high) in enumerate(
                zip((0, 0, 0, 0, robot.vacuum), ACTION_LOW, ACTION_HIGH, strict=True)
            )
        )
        arm = jnp.clip(robot.arm + darm, self.base_radius, self.arm_length)
        return Robot(robot.x + dx, robot.y + dy, turned(robot.theta, dtheta), arm, vacuum)


def sucks(robot: Robot) -> Array:
    return robot.vacuum > 0.5
