"""Motion2D: drive through gaps in thin walls to a target."""

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core import random
from jaxsim.core.rejection import between
from jaxsim.envs.kinematic2d.observations import (
    ALL,
    BLACK,
    NONE,
    PURPLE,
    Thing,
    numbered,
    string_order,
)
from jaxsim.envs.kinematic2d.sampling import place_robot
from jaxsim.envs.kinematic2d.state import KinematicState, Rects, Robot, stack
from jaxsim.envs.kinematic2d.task import Task
from jaxsim.geometry.planar import Floats, contains, disc, pick

WALL = 0.01  # thickness


class Motion(Task):
    """Obstacle 2i lies below passage i, and obstacle 2i + 1 above it."""

    def things(self) -> list[Thing]:
        walls = [Thing(name, BLACK, ALL, True) for name in numbered("obstacle", 2 * self.count)]
        return [Thing("target_region", PURPLE, NONE, True), *walls]

    def sample(self, key: Array) -> tuple[Robot, Rects]:
        robot_key, target_key, gap_key = random.split(key, 3)
        x, y = random.uniform(target_key, (2,))
        target = Rects(between(x, (2.2, 2.25)), between(y, (0.3, 2.2)), 0, 0.25, 0.25)
        passage, is_upper = np.divmod(string_order(2 * self.count), 2)
        bottom, height = random.uniform(gap_key, (2, self.count))[:, passage]
        bottom = between(bottom, (0.2, 2.3))
        top = bottom + between(height, (0.25, 0.4))
        # A gap can reach past the ceiling. The wall above it then has a negative height.
        height = jnp.where(is_upper, self.size[1] - top, bottom)
        walls = Rects(self.wall_x(passage), jnp.where(is_upper, top, 0), 0, WALL, height)
        return place_robot(robot_key, self.body, (0.25, 0.3), (0.3, 2.2)), stack(target, walls)

    def wall_x(self, passage: Floats) -> Floats:
        return 0.5 + 1.48 * passage / max(self.count - 1, 1)

    def solved(self, state: KinematicState) -> Array:
        return contains(pick(state.marks, 0), disc(state.robot.x, state.robot.y, 0.0))

    def distance_left(self, state: KinematicState) -> Array:
        """Along the axes, through the middle of each gap that is still ahead."""
        robot, target = state.robot, pick(state.marks, 0)
        y, total = robot.y, jnp.abs(target.x - robot.x)
        for places in np.argsort(string_order(2 * self.count)).reshape(-1, 2):
            lower, upper = (pick(state.solids, place) for place in places)
            top = jnp.minimum(upper.y - upper.half_height, self.size[1])
            middle = jnp.where(robot.x < lower.x, (lower.y + lower.half_height + top) / 2, y)
            y, total = middle, total + jnp.abs(middle - y)
        return total + jnp.abs(target.y - y)
