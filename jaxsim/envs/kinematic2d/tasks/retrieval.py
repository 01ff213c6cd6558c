"""ClutteredRetrieval2D: dig a block out of clutter, and take it to a region."""

import jax.numpy as jnp
from jax import Array

from jaxsim.core import random
from jaxsim.envs.kinematic2d.observations import (
    ALL,
    BROWN,
    NONE,
    PURPLE,
    RED,
    SURFACE,
    Thing,
    numbered,
    string_order,
)
from jaxsim.envs.kinematic2d.sampling import (
    ANY_ANGLE,
    between,
    blank_rects,
    first_valid,
    is_clear,
    place_robot,
    retry,
    scatter,
)
from jaxsim.envs.kinematic2d.state import KinematicState, Rects, Robot, stack
from jaxsim.envs.kinematic2d.task import Task
from jaxsim.geometry.enclosure import separated
from jaxsim.geometry.planar import contains, direction, join, overlaps, pick


class Retrieval(Task):
    """Solid 0 is the block."""

    def things(self) -> list[Thing]:
        others = [Thing(name, RED, ALL) for name in numbered("obstruction", self.count)]
        return [
            Thing("target_block", PURPLE, SURFACE),
            Thing("target_region", BROWN, NONE, True),
            *others,
        ]

    def sample(self, key: Array) -> tuple[Robot, Rects]:
        blank = self.body.at_rest(0, 0, 0), blank_rects(self.count + 2)
        return retry(lambda turn: self._try_scene(random.fold_in(key, turn)), blank)

    def solved(self, state: KinematicState) -> Array:
        return contains(pick(state.marks, 0), pick(state.solids, 0))

    def distance_left(self, state: KinematicState) -> Array:
        return self.distance_to_deliver(state, pick(state.marks, 0))

    def _try_scene(self, key: Array) -> tuple[tuple[Robot, Rects], Array]:
        robot_key, pair_key, clutter_key = random.split(key, 3)
        robot = place_robot(robot_key, self.body, (0.4, 2.1), (0.4, 2.1))

        def propose_pair(draws: Array) -> tuple[tuple[Rects, Rects], Array]:
            block, region = (
                Rects(
                    between(x, (0.1, 2.4)),
                    between(y, (0.1, 2.4)),
                    between(turn, ANY_ANGLE),
                    side,
                    side,
                )
                for (x, y, turn), side in zip(draws.reshape(2, 3), (0.14, 0.21), strict=True)
            )
            one, other = block.boxes(), region.boxes()
            clear = is_clear(self, robot, one) & is_clear(self, robot, other)
            return (block, region), clear & ~overlaps(one, other)

        block, region = first_valid(pair_key, propose_pair, 6, width=4)

        def propose_obstructions(draws: Array) -> Rects:
            # Two uniform numbers make a normal offset, by the Box-Muller transform.
            far = 0.25 * jnp.sqrt(-2 * jnp.log(draws[0]))
            cos, sin = direction(between(draws[1], ANY_ANGLE))
            x, y = block.x + far * cos, block.y + far * sin
            return Rects(x, y, between(draws[2], ANY_ANGLE), *between(draws[3:], (0.05, 0.2)))

        clutter, fitted = scatter(
            clutter_key, self, robot, block.boxes(), propose_obstructions, self.count
        )
        scene = robot, stack(block, region, pick(clutter, string_order(self.count)))
        return scene, fitted & self._is_in_the_open(robot, stack(block, clutter))

    def _is_in_the_open(self, robot: Robot, solids: Rects) -> Array:
        """Whether the base can drive to the corner that is farthest from the clutter."""
        inset = 1.01 * self.body.base_radius
        x, y = (
            jnp.where(places.mean() > side / 2, inset, side - inset)
            for places, side in zip(solids[:2], self.size, strict=True)
        )
        boxes = join(solids.boxes(), self.walls)
        return ~separated(boxes, self.body.base_radius, (robot.x, robot.y), (x, y))
