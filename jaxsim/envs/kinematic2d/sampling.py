"""Rejection sampling on the device. A loop runs until it succeeds, so no scene is ever invalid.

A candidate is built from uniform numbers, and a round tries several side by side.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.core import random
from jaxsim.envs.kinematic2d.robot import Body
from jaxsim.envs.kinematic2d.state import Rects, Robot
from jaxsim.envs.kinematic2d.task import Task
from jaxsim.geometry.planar import Box, contains, overlaps

T = TypeVar("T")
Range = tuple[float, float]

ANY_ANGLE = (-np.pi, np.pi)
MARGIN = 1e-5  # kept between things, so that rounding cannot make them overlap later
_SCATTER_WIDTH = 16
_SCATTER_ROUNDS = 2000  # then the scene is taken to be jammed, and is begun again


def between(share: Any, bounds: tuple[Any, Any]) -> Array:
    return bounds[0] + share * (bounds[1] - bounds[0])


def place_robot(key: Array, body: Body, x: Range, y: Range, theta: Range = ANY_ANGLE) -> Robot:
    return body.at_rest(*map(between, random.uniform(key, (3,)), (x, y, theta)))


def is_clear(task: Task, robot: Robot, box: Box) -> Array:
    """Whether a box keeps off the walls and the robot."""
    box = box.grown(MARGIN)
    return contains(task.room, box) & ~task.body.parts(robot).touch(box)


def first_valid(
    key: Array, propose: Callable[[Array], tuple[T, Array]], numbers: int, width: int = 8
) -> T:
    """The first candidate that passes. `propose` makes one, and a verdict, of uniform numbers."""

    def try_some(turn: Array) -> tuple[Array, Array]:
        draws = random.uniform(key, (numbers, width), turn)
        valid = jax.vmap(lambda column: propose(column)[1], 1)(draws)
        first = _first(valid)
        return draws[:, jnp.minimum(first, width - 1)], first < width

    return propose(retry(try_some, jnp.zeros(numbers, jnp.float32)))[0]


def retry(attempt: Callable[[Array], tuple[T, Array]], blank: T) -> T:
    """Call `attempt` with 0, 1, 2 and on until it says yes. `blank` is shaped like its result."""

    def again(carry: tuple[Array, T, Array]) -> tuple[Array, T, Array]:
        return carry[0] + 1, *attempt(carry[0])

    start = jnp.int32(0), blank, jnp.bool_(False)
    return lax.while_loop(lambda carry: ~carry[2], again, start)[1]


def scatter(
    key: Array,
    task: Task,
    robot: Robot,
    present: Box,
    propose: Callable[[Array], Rects],
    count: int,
) -> tuple[Rects, Array]:
    """Place `count` objects in turn, clear of `present` and each other. Also says if all fitted.

    `propose` turns uniform numbers (5, K) into K candidates.
    """
    # A column for each object holds its rectangle and then its box. Until placed it is far away.
    waiting = blank_rects(count)._replace(x=jnp.full(count, -100, jnp.float32))

    def columns(rects: Rects) -> Array:
        return jnp.stack(jnp.broadcast_arrays(*rects, *rects.boxes()[:-1]), dtype=jnp.float32)

    def boxes(table: Array) -> Box:
        return Box(*table[len(Rects._fields) :])

    def try_some(carry: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
        rounds, placed, table = carry
        new = columns(propose(random.uniform(key, (5, _SCATTER_WIDTH), rounds)))
        roomy = boxes(new).grown(MARGIN)
        valid = is_clear(task, robot, boxes(new)) & ~overlaps(roomy, present)
        valid &= ~overlaps(roomy, boxes(table[..., None])).any(0)
        first = _first(valid)
        found, chosen = first < _SCATTER_WIDTH, new[:, jnp.minimum(first, _SCATTER_WIDTH - 1)]
        table = jnp.where(found & (np.arange(count) == placed), chosen[:, None], table)
        return rounds + 1, placed + found, table

    _, placed, table = lax.while_loop(
        lambda carry: (carry[0] < _SCATTER_ROUNDS) & (carry[1] < count),
        try_some,
        (jnp.int32(0), jnp.int32(0), columns(waiting)),
    )
    return Rects(*table[: len(Rects._fields)]), placed == count


def _first(valid: Array) -> Array:
    """The first true place, or else the length. `argmax` and `any` would take two passes."""
    return jnp.where(valid, np.arange(len(valid), dtype=np.int32), len(valid)).min()


def blank_rects(count: int) -> Rects:
    return Rects(*[jnp.zeros(count, jnp.float32)] * len(Rects._fields))
