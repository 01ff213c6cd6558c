"""StickButton2D: press every button. Those far onto the table need the stick."""

import jax.numpy as jnp
from jax import Array, lax

from jaxsim.core import random
from jaxsim.core.rejection import between, first_valid
from jaxsim.envs.kinematic2d.observations import (
    BRIGHT_RED,
    BROWN,
    BUTTON_RADIUS,
    NONE,
    SURFACE,
    Thing,
    numbered,
)
from jaxsim.envs.kinematic2d.robot import sucks
from jaxsim.envs.kinematic2d.sampling import is_clear, place_robot
from jaxsim.envs.kinematic2d.state import KinematicState, Rects, Robot, stack
from jaxsim.envs.kinematic2d.task import GRASP, Task
from jaxsim.geometry.planar import disc, gap, overlaps, pick


class TableTask(Task):
    """A room whose far half is a table. The base cannot cross its edge, but tools can."""

    size = (3.5, 2.5)
    base_limit = 1.25

    def place_robot(self, key: Array) -> Robot:
        return place_robot(key, self.body, (0.3, 3.2), (0.3, 0.95))


class StickButton(TableTask):
    def things(self) -> list[Thing]:
        names = numbered("button", self.count)
        buttons = [Thing(name, BRIGHT_RED, NONE, True, "button") for name in names]
        return [Thing("stick", BROWN, SURFACE), *buttons]

    def sample(self, key: Array) -> tuple[Robot, Rects]:
        robot_key, stick_key, button_key = random.split(key, 3)
        robot = self.place_robot(robot_key)

        def propose_stick(draws: Array) -> tuple[Rects, Array]:
            x, y = between(draws[0], (0, 3.45)), between(draws[1], (0.625, 1.125))
            stick = Rects(x, y, 0, 0.05, 1.25)
            return stick, is_clear(self, robot, stick.boxes())

        stick = first_valid(stick_key, propose_stick, 2, width=4)

        def propose_button(draws: Array) -> tuple[tuple[Array, Array], Array]:
            x, y = between(draws[0], (0.05, 3.45)), between(draws[1], (0.05, 2.45))
            button = disc(x, y, BUTTON_RADIUS)
            return (x, y), is_clear(self, robot, button) & ~overlaps(button, stick.boxes())

        keys = random.keys(button_key, self.count)
        x, y = lax.map(lambda key: first_valid(key, propose_button, 2, width=4), keys)
        return robot, stack(stick, Rects(x, y, 0, 0, 0))

    def presses(self, state: KinematicState) -> Array:
        parts, buttons = self.body.parts(state.robot), disc(*state.marks.centre, BUTTON_RADIUS)
        by_pad = sucks(state.robot) & overlaps(parts.pad, buttons)
        return parts.touch(buttons) | by_pad | overlaps(pick(state.solids, 0), buttons)

    def distance_left(self, state: KinematicState) -> Array:
        """To the nearest button. If one is out of reach, by way of the stick's near end."""
        waiting = ~self.layout.pressed(state.features)
        stick, buttons = pick(state.solids, 0), disc(*state.marks.centre, BUTTON_RADIUS)
        by_hand = gap(self.body.parts(state.robot).gripper, buttons)
        handle = disc(*stick.at(0.0, -stick.half_height), 0.0)
        by_stick = self.distance_to_grasp(state, handle)[0] + gap(stick, buttons)
        far = (
            waiting & (buttons.y > self.base_limit + self.body.base_radius + BUTTON_RADIUS)
        ).any()
        nearest = jnp.where(waiting, jnp.where(far, by_stick, by_hand), self.size[0] * 2).min()
        return nearest + 8 * GRASP * (waiting.sum(dtype=jnp.float32) - 1)
