"""Obstruction2D: put a block on a surface that other blocks cover. The view is from the side."""

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core import random
from jaxsim.core.rejection import between, first_valid
from jaxsim.envs.kinematic2d.observations import ALL, NONE, PURPLE, RED, Thing, numbered
from jaxsim.envs.kinematic2d.sampling import MARGIN, place_robot
from jaxsim.envs.kinematic2d.state import KinematicState, Rects, Robot, stack
from jaxsim.envs.kinematic2d.task import Task
from jaxsim.geometry.planar import Box, contains, disc, pick

HOVER = 0.025  # how far above the surface the block may be
_SIDES = (0.05, 0.2)


class Obstruction(Task):
    """Solid 0 is the block."""

    size = ((1 + 5**0.5) / 2, 1.0)
    floor = 0.1

    def things(self) -> list[Thing]:
        others = [Thing(name, RED, ALL) for name in numbered("obstruction", self.count)]
        return [
            Thing("target_surface", PURPLE, NONE, True),
            Thing("target_block", PURPLE, ALL),
            *others,
        ]

    def sample(self, key: Array) -> tuple[Robot, Rects]:
        robot_key, scene_key, height_key = random.split(key, 3)
        right, count = self.size[0], self.count
        anywhere = (0.1, right - 0.1)

        def propose(draws: Array) -> tuple[tuple[Array, Array], Array]:
            """Everything stands on the table, so only left edges and widths decide."""
            width, spare = between(draws[0], _SIDES), between(draws[1], (0.02, 0.05))
            start, span = between(draws[2], anywhere), width + spare  # of the surface
            rows = [(between(draws[3], anywhere), width)]
            for size, coin, place in draws[4:].reshape(count, 3):
                width = between(size, _SIDES)
                near = between(place, (start - width, start + span))
                rows.append((jnp.where(coin < 0.9, near, between(place, anywhere)), width))
            ends = [(x - MARGIN, x + width + MARGIN) for x, width in rows]
            unsolved = jnp.abs(rows[0][0] - start - spare / 2) > spare / 2 + MARGIN
            valid = unsolved & (start + span <= right)
            for i, (low, high) in enumerate(ends):
                valid &= (low > 0) & (high < right)
                for other_low, other_high in ends[:i]:
                    valid &= (high < other_low) | (other_high < low)
            lefts, widths = map(jnp.stack, zip((start, span), *rows, strict=True))
            return (lefts, widths), valid

        # Each obstruction makes a valid scene several times rarer.
        lefts, widths = first_valid(scene_key, propose, 4 + 3 * count, width=8 << max(count - 1, 0))
        heights = between(random.uniform(height_key, (count + 1,)), _SIDES)
        surface = Rects(lefts[0], 0, 0, widths[0], self.floor)
        blocks = Rects(lefts[1:], self.floor + 1e-6, 0, widths[1:], heights)
        robot = place_robot(robot_key, self.body, anywhere, (0.8, 0.9), (-np.pi / 2, -np.pi / 2))
        return robot, stack(surface, blocks)

    def solved(self, state: KinematicState) -> Array:
        """The block's two lowest corners, moved down a little, are in the surface."""
        block, surface = pick(state.solids, 0), pick(state.marks, 0)
        along = jnp.where(block.sin > 0, -block.half_width, block.half_width)
        across = jnp.where(block.cos > 0, -block.half_height, block.half_height)
        flip = jnp.where(jnp.abs(along * block.sin) < jnp.abs(across * block.cos), -1, 1)
        corners = block.at(along, across), block.at(flip * along, -flip * across)
        lowest, second = (contains(surface, disc(x, y - HOVER, 0.0)) for x, y in corners)
        return lowest & second

    def resting_place(self, state: KinematicState) -> Box:
        """The block, upright over the middle of the surface."""
        block = pick(state.solids, 0)
        y = self.floor + HOVER / 2 + block.half_height
        return block._replace(x=state.marks.x[0], y=y, cos=1.0, sin=0.0)

    def distance_left(self, state: KinematicState) -> Array:
        return self.distance_to_deliver(state, self.resting_place(state))
