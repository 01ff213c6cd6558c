"""Placing the robot and objects at random."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.core import random
from jaxsim.core.rejection import between, first_true
from jaxsim.envs.kinematic2d.robot import Body
from jaxsim.envs.kinematic2d.state import Rects, Robot
from jaxsim.envs.kinematic2d.task import Task
from jaxsim.geometry.planar import Box, contains, overlaps

Range = tuple[float, float]

ANY_ANGLE = (-np.pi, np.pi)
MARGIN = 1e-5  # kept between things, so that rounding cannot make them overlap later
_SCATTER_WIDTH = 16
_SCATTER_ROUNDS = 2000  # then the scene is taken to be jammed, and is begun again


def place_robot(key: Array, body: Body, x: Range, y: Range, theta: Range = ANY_ANGLE) -> Robot:
    return body.at_rest(*map(between, random.uniform(key, (3,)), (x, y, theta), strict=True))


def is_clear(task: Task, robot: Robot, box: Box) -> Array:
    """Whether a box keeps off the walls and the robot."""
    box = box.grown(MARGIN)
    return contains(task.room, box) & ~task.body.parts(robot).touch(box)


class Pile(NamedTuple):
    """Objects in one array, which compiles to far fewer loops than an array for each field."""

    table: Any  # float32 (11, N); a column is an object's rectangle, and then its box

    @classmethod
    def of(cls, rects: Rects) -> Self:
        return cls(jnp.stack(jnp.broadcast_arrays(*rects, *rects.boxes()[:-1]), dtype=jnp.float32))

    @classmethod
    def far_away(cls, count: int) -> Self:
        """Stand-ins that touch nothing."""
        return cls(np.tile(np.array([[-9, -9, 0, 0, 0, -9, -9, 1, 0, 0, 0]], np.float32).T, count))

    @property
    def rects(self) -> Rects:
        return Rects(*self.table[: len(Rects._fields)])

    @property
    def boxes(self) -> Box:
        return Box(*self.table[len(Rects._fields) :])


def scatter(
    key: Array, task: Task, robot: Robot, pile: Pile, propose: Callable[[Array], Rects], count: int
) -> tuple[Pile, Array]:
    """Add `count` objects to a pile in turn, each clear of all before it. Says if all fitted.

    `propose` turns uniform numbers (5, K) into K candidates.
    """
    table = jnp.hstack([pile.table, Pile.far_away(count).table])
    places = np.arange(table.shape[1])

    def try_some(carry: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
        rounds, placed, table = carry
        new = Pile.of(propose(random.uniform(key, (5, _SCATTER_WIDTH), rounds)))
        hits = overlaps(new.boxes.grown(MARGIN), Pile(table[..., None]).boxes).any(0)
        first = first_true(is_clear(task, robot, new.boxes) & ~hits)
        found, chosen = first < _SCATTER_WIDTH, new.table[:, jnp.minimum(first, _SCATTER_WIDTH - 1)]
        table = jnp.where(found & (places == placed), chosen[:, None], table)
        return rounds + 1, placed + found, table

    _, placed, table = lax.while_loop(
        lambda carry: (carry[0] < _SCATTER_ROUNDS) & (carry[1] < len(places)),
        try_some,
        (jnp.int32(0), jnp.int32(len(places) - count), table),
    )
    return Pile(table), placed == len(places)
