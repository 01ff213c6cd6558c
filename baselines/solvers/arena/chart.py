"""The forager's map of where its centre can go, and the cost from each cell to something to do."""

from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from baselines.solvers.arena.senses import Senses
from jaxsim.envs.arena.kinds import Label
from jaxsim.envs.arena.state import SIDE
from jaxsim.geometry.planar import Point
from jaxsim.geometry.spatial import Vec

CELL = 0.5
SHAPE = (int(SIDE / CELL),) * 2

# What a cell holds. A ray that passes clears those before TRODDEN, and leaves the rest.
UNSEEN, FREE, YELLOW, GREEN, RED, BOX, TRODDEN, HOT, WALL, FIRM, DEADLY = range(11)
_MEANINGS = {
    Label.ARENA: FIRM,
    Label.MOVABLE: BOX,
    Label.HOLLOW_BOX: BOX,
    Label.GOOD: GREEN,
    Label.GOOD_MULTI: YELLOW,
    Label.DEATH_ZONE: DEADLY,
    Label.HOT_ZONE: HOT,
    Label.DATA_ZONE: FREE,
} | dict.fromkeys((Label.BAD, Label.BAD_MULTI, Label.DECOY, Label.DECOY_BOUNCE), RED)
_OF_LABEL = np.full(Label.NOTHING + 1, WALL, np.int8)
_OF_LABEL[list(_MEANINGS)] = list(_MEANINGS.values())

_STEP, HOT_TOLL, _NEVER = 10, 60, 16000
_TOLLS = {GREEN: 300, RED: 4000, BOX: 150, HOT: 500, WALL: 1500, FIRM: 4000, DEADLY: 8000}
_LOOK, _GREEN_LAST, _WANDER = 1600, 1800, 6000  # what each counts for, against 0 for yellow food
_FLOOR_LEVEL = 0.8  # the highest that its centre can be and still see what lies on the floor
_ALONG = np.arange(1, 96, dtype=np.float32) * CELL
_AROUND = np.mgrid[-3:4, -3:4].reshape(2, -1).astype(np.float32) * CELL


class Chart(NamedTuple):
    levels: Array  # int8 (2, *SHAPE): the floor, and the height that it was last raised to
    height: Array  # of that second level

    @classmethod
    def blank(cls) -> Chart:
        return cls(jnp.zeros((2, *SHAPE), jnp.int8), jnp.float32(0))

    def level(self, at: Vec) -> Array:
        return jnp.where(at.y > _FLOOR_LEVEL, self.levels[1], self.levels[0])


def _cell(x: Any, z: Any) -> tuple[Array, Array]:
    x, z = (jnp.clip(jnp.int32(place / CELL), 0, SHAPE[0] - 1) for place in (x, z))
    return x, z


def cells(at: Vec, ways: Point, distances: Any) -> tuple[Array, Array]:
    """The cells at these distances along each way."""
    return _cell(at.x + ways[0][:, None] * distances, at.z + ways[1][:, None] * distances)


def mark(chart: Chart, senses: Senses, ways: Point, sure: Array, stuck: Array, way: Array) -> Chart:
    """Add what the rays show. If it is `stuck`, what lies along its `way` is firm."""
    at, raised = senses.at, senses.at.y > _FLOOR_LEVEL
    new_height = raised & (jnp.abs(at.y - chart.height) > 0.3)
    level = jnp.where(new_height, UNSEEN, chart.level(at))

    def painted(place: tuple[Array, Array], values: Any) -> Array:
        return jnp.zeros(SHAPE, jnp.int8).at[place].max(jnp.int8(values))

    distance = senses.distance[:, None]
    passed = painted(cells(at, ways, _ALONG), distance - 0.2 > _ALONG) > 0
    met = painted(cells(at, ways, distance + 0.3), jnp.asarray(_OF_LABEL)[senses.label, None])
    level = jnp.where(passed & (level < TRODDEN), FREE, level)
    level = jnp.where((met > 0) & (level < WALL), met, level)

    near = _cell(at.x + _AROUND[0], at.z + _AROUND[1])
    ahead = _AROUND[0] * way[0] + _AROUND[1] * way[1] > 0
    own, there = ~_AROUND.any(0), level[near]
    there = jnp.where((there == FREE) | own, TRODDEN, there)
    there = jnp.where(
        stuck & ahead & ((there == WALL) | (there == UNSEEN) | (there == BOX)), FIRM, there
    )
    level = level.at[near].set(there)
    chosen = sure & (np.arange(2)[:, None, None] == raised)
    return Chart(jnp.where(chosen, level, chart.levels), jnp.where(new_height, at.y, chart.height))


def tolls(level: Array) -> Array:
    result = jnp.full(level.shape, _STEP, jnp.int16)
    for cell, toll in _TOLLS.items():
        result = jnp.where(level == cell, toll, result)
    return result


def _round(values: Array, fill: Any, reach: int = 1) -> dict[tuple[int, int], Array]:
    padded, side = jnp.pad(values, reach, constant_values=fill), range(2 * reach + 1)
    return {
        (x - reach, z - reach): padded[x : x + SHAPE[0], z : z + SHAPE[1]]
        for x in side
        for z in side
    }


def _count(mask: Array, reach: int = 1) -> Array:
    window = (2 * reach + 1,) * 2
    return lax.reduce_window(jnp.int16(mask), np.int16(0), lax.add, window, (1, 1), "SAME")


def costs_to_go(chart: Chart, at: Vec, health: Array) -> Array:
    level = chart.level(at)
    toll = tolls(level)
    toll += jnp.int16(12) * (_count(level >= HOT) > 0)
    toll += jnp.int16(40) * (_count((level == DEADLY) | (level == RED), 2) > 0)

    # The more cells of a ball's outline are marked, the larger it is.
    size = jnp.where(level == GREEN, _count(level == GREEN, 4), 0)
    patience = jnp.clip((health - 55) / 25, 0, 1)
    green = jnp.int16(_GREEN_LAST * patience + 900 * (1 - size / jnp.maximum(size.max(), 1)))
    goals = (
        (level == YELLOW, 0),
        (level == GREEN, green),
        (_count(level == UNSEEN) == 9, _LOOK),
        (_count(level == FREE, 2) == 25, _WANDER),
    )
    costs = jnp.full(SHAPE, _NEVER, jnp.int16)
    for where, worth in goals:
        costs = jnp.where(where, jnp.minimum(costs, worth), costs)
    slant, here = toll + toll // 5 * 2, _cell(at.x, at.z)

    def relax(carry: tuple[Array, Array]) -> tuple[Array, Array]:
        old = costs = carry[0]
        for _ in range(2):
            near = _round(costs, _NEVER)
            straight, diagonal = (
                jnp.minimum(
                    jnp.minimum(near[x, z], near[-x, -z]), jnp.minimum(near[z, -x], near[-z, x])
                )
                for x, z in ((1, 0), (1, 1))
            )
            costs = jnp.minimum(costs, jnp.minimum(straight + toll, diagonal + slant))
        # Changes to costs above the agent's own cannot alter its way.
        return costs, jnp.any((costs < old) & (costs < costs[here] + 100))

    return lax.while_loop(lambda carry: carry[1], relax, (costs, jnp.bool_(True)))[0]
