"""PushPullHook2D: use an L-shaped hook to nudge a button on the table up to its target."""

from functools import cached_property

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core import random
from jaxsim.core.rejection import between, first_valid
from jaxsim.envs.kinematic2d.observations import (
    BRIGHT_RED,
    BROWN,
    BUTTON_RADIUS,
    NONE,
    SURFACE,
    Thing,
)
from jaxsim.envs.kinematic2d.sampling import MARGIN, is_clear
from jaxsim.envs.kinematic2d.state import KinematicState, Rects, Robot, stack
from jaxsim.envs.kinematic2d.tasks.stick import TableTask
from jaxsim.geometry.planar import Box, Point, disc, distance, gap, overlaps, pick

_THICK, _LONG, _SHORT = 0.05, 1.25, 0.625

# The hook's corners, anticlockwise from the elbow, in the frame of its long bar.
OUTLINE = np.array(
    [(0, 0), (-_LONG, 0), (-_LONG, -_THICK), (-_THICK, -_THICK), (-_THICK, -_SHORT), (0, -_SHORT)],
    np.float32,
) + np.array([_LONG / 2, _THICK / 2], np.float32)
EDGES = np.roll(OUTLINE, -1, axis=0) - OUTLINE


class PushPullHook(TableTask):
    """The solids are the hook's long bar, its short bar, and the movable button."""

    def things(self) -> list[Thing]:
        sides = {"width": _THICK, "length_side1": _LONG, "length_side2": _SHORT}
        return [
            Thing("hook", BROWN, SURFACE, kind="hook", fixed=sides),
            Thing("movable_button", (0, 0, 0.9), SURFACE, kind="button"),
            Thing("target_button", BRIGHT_RED, NONE, True, "button"),
        ]

    @cached_property
    def solid_owners(self) -> np.ndarray:
        return np.array([0, 0, 1])

    def solid_rects(self, rects: Rects) -> Rects:
        width, height = jnp.array([[-_LONG, -_THICK, 0], [-_THICK, -_SHORT, 0]], jnp.float32)
        return super().solid_rects(rects)._replace(width=width, height=height)

    def sample(self, key: Array) -> tuple[Robot, Rects]:
        robot_key, scene_key = random.split(key)
        robot = self.place_robot(robot_key)

        def propose(draws: Array) -> tuple[Rects, Array]:
            ranges = (0, 3.45), (0.9375, 1.5625), (np.pi / 4, 3 * np.pi / 4)
            left, top, theta = map(between, draws[:3], ranges, strict=True)
            hook = Rects(left, top, theta, 0, 0)
            x, y = between(draws[3:5], (1.25, 2.35)), between(draws[5:], (1.3, 1.95))
            apart = distance((x[0], y[0]), (x[1], y[1]))
            valid = (apart > 3 * BUTTON_RADIUS) & (apart < 6 * BUTTON_RADIUS)
            for sides in ((-_LONG, -_THICK), (-_THICK, -_SHORT)):
                bar = Rects(*hook[:3], *sides).boxes()
                valid &= is_clear(self, robot, bar)
                valid &= ~overlaps(disc(x[0], y[0], BUTTON_RADIUS + MARGIN), bar)
            return stack(hook, Rects(x, y, 0, 0, 0)), valid

        return robot, first_valid(scene_key, propose, 7, width=32)

    def push(self, solids: Box, held: Array) -> tuple[Box, Array]:
        """If one of hook and button is held and they overlap, the other jumps once.

        It jumps by the button's offset from the hook's outline, which need not end the overlap.
        """
        bar, button = pick(solids, 0), pick(solids, 2)
        touching = overlaps(disc(*button.centre, BUTTON_RADIUS), pick(solids, np.s_[:2])).any()
        pushed = touching & held.any() & ~held
        x, y = bar.at(*_nearest_on_outline(bar.local(button.centre)))
        x, y = solids.x + pushed * (button.x - x), solids.y + pushed * (button.y - y)
        return solids._replace(x=x, y=y), held | pushed

    def apart(self, state: KinematicState) -> Array:
        """The distance between the two buttons' centres."""
        return distance(pick(state.solids, 2).centre, pick(state.marks, 0).centre)

    def presses(self, state: KinematicState) -> Array:
        return jnp.full(2, self.apart(state) < 2 * BUTTON_RADIUS)

    def distance_left(self, state: KinematicState) -> Array:
        """Fetch the hook and bring it to the button. The button's own way counts five times."""
        fetch = self.distance_to_grasp(state, state.solids)[0]
        reach = gap(pick(state.solids, 2), pick(state.solids, np.s_[:2])).min()
        return fetch + reach + 5 * self.apart(state)


def _nearest_on_outline(point: Point) -> Point:
    (x, y), (dx, dy) = OUTLINE.T, EDGES.T
    share = jnp.clip(((point[0] - x) * dx + (point[1] - y) * dy) / (dx * dx + dy * dy), 0, 1)
    nearest = x + share * dx, y + share * dy
    return pick(nearest, jnp.argmin(distance(nearest, point)))
