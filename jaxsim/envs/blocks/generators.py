"""Random levels, made on the device. Every one can be solved."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.core import random
from jaxsim.core.masked import select
from jaxsim.envs.blocks.state import AVATAR, BOX, FLOOR, GOAL, TRAP, WALL
from jaxsim.geometry import grids
from jaxsim.geometry.passages import passages

MAX_DIFFICULTY = 10
_WALL_SHARE, _GAP_SHARE, _TRAP_SHARE = 0.15, 0.06, 0.03


@jax.jit(static_argnums=(1, 2))
def labyrinth(key: Array, shape: tuple[int, int], difficulty: int) -> Array:
    """Tiles of a maze with a few loops. Traps take the place of walls, so they cut no route."""
    maze_key, wall_key, start_key, goal_key = random.split(key, 4)
    inner = shape[0] - 2, shape[1] - 2
    fate = random.uniform(wall_key, inner)
    floor = passages(maze_key, inner) | (fate < _GAP_SHARE)
    tiles = jnp.where(floor, FLOOR, jnp.where(fate > 1 - _TRAP_SHARE * difficulty, TRAP, WALL))
    numbers = grids.numbers(inner)
    junctions = (np.indices(inner) % 2 == 0).all(0)
    start = numbers == random.choose(start_key, junctions)
    steps = grids.distances(start, floor).astype(jnp.int32)
    longest = jnp.max(jnp.where(steps < grids.FAR, steps, 0))
    far_enough = steps == -(-longest * difficulty // MAX_DIFFICULTY)
    tiles += AVATAR * start + GOAL * (numbers == random.choose(goal_key, far_enough))
    return jnp.pad(tiles.astype(jnp.uint8), 1, constant_values=WALL)


@jax.jit(static_argnums=(1, 2, 3))
def sokoban(key: Array, shape: tuple[int, int], boxes: int, difficulty: int) -> Array:
    """Tiles of a puzzle made by playing backwards from its solution. No box starts on a goal.

    The same moves also win when the goals are holes, since a box that vanishes blocks nothing.
    """

    def redraw(carry: tuple[Array, ...]) -> tuple[Array, ...]:
        return carry[0] + 1, *_puzzle(random.fold_in(key, carry[0]), shape, boxes, difficulty)

    blank: tuple[Array, ...] = jnp.int32(0), jnp.bool_(False), jnp.zeros(shape, jnp.uint8)
    return lax.while_loop(lambda carry: ~carry[1], redraw, blank)[2]


def _puzzle(key: Array, shape: tuple[int, int], count: int, difficulty: int) -> tuple[Array, Array]:
    """Whether the attempt worked, and its tiles. Masks are packed rows, and places (2, ...)."""
    room_key, goal_key, pull_key, start_key = random.split(key, 4)
    floor, avatar = _room(room_key, shape)
    free = grids.unpack_rows(floor & ~_mask(avatar[:, None], shape), shape[1])
    # A box can be pulled only from a cell with two more in line.
    lines = [grids.shifted(free, step) & grids.shifted(free, 2 * step) for step in grids.STEPS]
    roomy = free & jnp.any(jnp.stack(lines), axis=0)
    scores = jnp.where(roomy, random.uniform(goal_key, shape), 0).ravel()
    scores, cells = lax.top_k(scores, count)
    goals = jnp.stack(jnp.divmod(cells, shape[1]))
    steps = grids.STEPS.T[:, None, :]

    def spread(places: Array) -> Array:
        """Steps to the nearest goal, as the crow flies."""
        gaps = jnp.abs(places[..., None] - goals.reshape(2, *[1] * (places.ndim - 1), -1))
        return jnp.min(gaps[0] + gaps[1], axis=-1)

    def pull(turn: Array, carry: tuple) -> tuple:
        (boxes, avatar), best = carry
        clear = floor & ~_mask(boxes, shape)
        reach = grids.flood_rows(_mask(avatar[:, None], shape), clear)
        targets = boxes[..., None] + steps
        allowed = _test(reach, targets) & _test(clear, targets + steps)
        now, then = spread(boxes), spread(targets)
        score = jnp.where(now.min() > 0, now.sum(dtype=jnp.int32), 0)
        best = select(score > best[0], (score, boxes, reach), best)
        # Get every box off the goals, and then favour pulls that lead away from them.
        appeal = 2 * (now == 0)[:, None] + 0.5 * (then - now[:, None]).astype(jnp.float32)
        appeal += 1.5 * random.uniform(pull_key, (count, 4), turn)
        box, way = jnp.divmod(jnp.argmax(jnp.where(allowed, appeal, -9)), 4)
        target, step = targets[:, box, way], jnp.asarray(grids.STEPS)[way]
        pulled = jnp.where(np.arange(count) == box, target[:, None], boxes), target + step
        return select(allowed.any(), pulled, (boxes, avatar)), best

    first = (goals, avatar), (jnp.int32(0), goals, floor)
    score, boxes, reach = lax.fori_loop(0, count * difficulty + 2, pull, first)[1]
    start = grids.numbers(shape) == random.choose(start_key, grids.unpack_rows(reach, shape[1]))
    layers = (WALL, ~floor), (GOAL, _mask(goals, shape)), (BOX, _mask(boxes, shape))
    tiles = AVATAR * start + sum(tile * grids.unpack_rows(rows, shape[1]) for tile, rows in layers)
    return (score > 0) & (scores.min() > 0), tiles.astype(jnp.uint8)


def _room(key: Array, shape: tuple[int, int]) -> tuple[Array, Array]:
    """A walled room with short walls scattered in it, and a place in it."""
    wall_key, place_key = random.split(key)
    fate = random.uniform(wall_key, (shape[0] - 2, shape[1] - 2)) / _WALL_SHARE
    down, across = (
        grids.shifted(abs(fate - x) < 0.2, step)
        for x, step in zip((0.2, 0.6), grids.STEPS, strict=False)
    )
    place = 1 + random.below(place_key, jnp.int32(shape) - 2, (2,))
    floor = grids.pack_rows(jnp.pad(~((fate < 1) | down | across), 1))
    return grids.flood_rows(_mask(place[:, None], shape), floor), place


def _mask(places: Array, shape: tuple[int, int]) -> Array:
    """Packed rows that are true at these places, which must differ."""
    bits = np.uint32(1) << places[1].astype(jnp.uint32)
    on_row = np.arange(shape[0], dtype=np.int32)[:, None] == places[0]
    return jnp.sum(jnp.where(on_row, bits, 0), axis=1, dtype=jnp.uint32)


def _test(rows: Array, places: Array) -> Array:
    return jnp.take(rows, places[0], mode="clip") >> places[1].astype(jnp.uint32) & 1 == 1
