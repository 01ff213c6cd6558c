"""ClutteredRetrieval2D: dig a block out of clutter, and take it to a region."""

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core import random
from jaxsim.core.rejection import between, first_valid, retry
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
from jaxsim.envs.kinematic2d.sampling import ANY_ANGLE, Pile, is_clear, place_robot, scatter
from jaxsim.envs.kinematic2d.state import KinematicState, Rects, Robot
from jaxsim.envs.kinematic2d.task import Task
from jaxsim.geometry.enclosure import separated
from jaxsim.geometry.planar import contains, direction, join, overlaps, pick

_SIDES = np.array([0.14, 0.21], np.float32)  # of the block, and of the region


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
        blank = self.body.at_rest(0, 0, 0), Pile.far_away(2 + self.count)
        robot, pile = retry(lambda turn: self._try_scene(random.fold_in(key, turn)), blank)
        return robot, pick(pile, np.s_[:, [0, 1, *(2 + string_order(self.count))]]).rects

    def solved(self, state: KinematicState) -> Array:
        return contains(pick(state.marks, 0), pick(state.solids, 0))

    def distance_left(self, state: KinematicState) -> Array:
        return self.distance_to_deliver(state, pick(state.marks, 0))

    def _try_scene(self, key: Array) -> tuple[tuple[Robot, Pile], Array]:
        robot_key, pair_key, clutter_key = random.split(key, 3)
        robot = place_robot(robot_key, self.body, (0.4, 2.1), (0.4, 2.1))

        def propose_pair(draws: Array) -> tuple[Pile, Array]:
            x, y, theta = (
                between(draws[:2], (0.1, 2.4)),
                between(draws[2:4], (0.1, 2.4)),
                between(draws[4:], ANY_ANGLE),
            )
            pair = Rects(x, y, theta, _SIDES, _SIDES)
            boxes = pair.boxes()
            apart = ~overlaps(pick(boxes, 0), pick(boxes, 1))
            return Pile.of(pair), is_clear(self, robot, boxes).all() & apart

        pair = first_valid(pair_key, propose_pair, 6, width=4)
        block = pick(pair.rects, 0)

        def propose_obstructions(draws: Array) -> Rects:
            # Two uniform numbers make a normal offset, by the Box-Muller transform.
            far = 0.25 * jnp.sqrt(-2 * jnp.log(draws[0]))
            cos, sin = direction(between(draws[1], ANY_ANGLE))
            x, y = block.x + far * cos, block.y + far * sin
            return Rects(x, y, between(draws[2], ANY_ANGLE), *between(draws[3:], (0.05, 0.2)))

        pile = Pile(pair.table[:, :1])
        pile, fitted = scatter(clutter_key, self, robot, pile, propose_obstructions, self.count)
        return (
            robot,
            Pile(jnp.hstack([pair.table, pile.table[:, 1:]])),
        ), fitted & self._is_in_the_open(robot, pile)

    def _is_in_the_open(self, robot: Robot, pile: Pile) -> Array:
        """Whether the base can drive to the corner that is farthest from the clutter."""
        radius, size = self.body.base_radius, np.array(self.size, np.float32)
        x, y = jnp.where(pile.table[:2].mean(1) > size / 2, 1.01 * radius, size - 1.01 * radius)
        return ~separated(join(pile.boxes, self.walls), radius, (robot.x, robot.y), (x, y))
