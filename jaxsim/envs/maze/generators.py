"""Random levels, made on the device. Every one can be solved."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.core import random
from jaxsim.envs.maze.levels import inside, maze_level, room_level
from jaxsim.envs.maze.search import mark
from jaxsim.envs.maze.state import DOWN, FLOOR, LEFT, RIGHT, TILE_SHIFT, UP, WALL, Level
from jaxsim.geometry.passages import passages

_STOP_CHANCE = 0.01
_WALK_CHUNK = 128
_ROOM_WALL_SHARE = 0.2


@jax.jit(static_argnums=(1, 2))
def robocode_maze(key: Array, smallest: int, largest: int) -> Level:
    """RoboCode's maze: a random walk ends on the target, and a quarter of the rest is wall."""
    size_key, start_key, walk_key, wall_key = random.split(key, 4)
    shape = (largest, largest)
    size = smallest + random.below(size_key, largest - smallest + 1, (2,))
    start = random.below(start_key, size, (2,))
    visited, target = _walk(walk_key, start, size, shape)
    unvisited = inside(shape, size) & ~visited
    walls = _sample(wall_key, unvisited, jnp.sum(unvisited, dtype=jnp.int32) // 4)
    return maze_level(walls, start, target, size=size)


@jax.jit(static_argnums=(1, 2))
def perfect_maze(key: Array, shape: tuple[int, int], wrap: bool = False) -> Level:
    """A maze with one route between any two cells, and a start and target anywhere in it."""
    tree_key, start_key, target_key = random.split(key, 3)
    floor = passages(tree_key, shape)
    start = _place(start_key, floor)
    target = _place(target_key, floor & ~mark(shape, start))
    return maze_level(~floor, start, target, wrap)


@jax.jit(static_argnums=(1, 2))
def scattered_room(key: Array, shape: tuple[int, int], wrap: bool = False) -> Level:
    """A room with scattered walls. Cells cut off from the start are filled in."""
    wall_key, start_key = random.split(key)
    start = _place(start_key, jnp.ones(shape, bool))
    # The start's row stays clear, so that it is never walled in.
    clear = jnp.arange(shape[0])[:, None] == start[0]
    level = room_level((random.uniform(wall_key, shape) < _ROOM_WALL_SHARE) & ~clear, start, wrap)
    return level.replace(cells=jnp.where(level.tiles == FLOOR, WALL << TILE_SHIFT, level.cells))


def _place(key: Array, allowed: Array) -> Array:
    return _unflatten(random.choose(key, allowed), allowed.shape)


def _unflatten(cell: Array, shape: tuple[int, ...]) -> Array:
    return cell // np.array([shape[1], 1], np.int32) % np.array(shape, np.int32)


def _walk(key: Array, start: Array, size: Array, shape: tuple[int, int]) -> tuple[Array, Array]:
    """The cells that RoboCode's walk visits, and its last.

    A walk that bumps into the edges has the law of a free walk, folded back at them like a
    reflection. A free walk is a cumulative sum, so a chunk of steps needs no loop.
    """
    steps = np.arange(_WALK_CHUNK, dtype=np.int32)
    so_far = np.triu(np.ones((_WALK_CHUNK, _WALK_CHUNK), np.float32))
    onward, back = np.array([[[DOWN], [RIGHT]], [[UP], [LEFT]]], np.uint32)
    area, period = shape[0] * shape[1], 2 * size[:, None]

    def walk_chunk(carry: tuple[Array, ...]) -> tuple[Array, ...]:
        _, taken, place, visited = carry
        draws = random.bits_at(key, taken + steps)
        moves = (draws & 3 == onward).astype(jnp.float32) - (draws & 3 == back)
        # A product is quicker than cumsum, and exact on numbers this small.
        free = place[:, None] + (moves @ so_far).astype(jnp.int32)
        free = lax.rem(jnp.maximum(free, -1 - free), period)
        path = jnp.minimum(free, period - free - 1)
        cells = path[0] * shape[1] + path[1]
        stops = (draws < np.uint32(_STOP_CHANCE * 2**32)) & (cells != first_cell)
        stop = jnp.min(jnp.where(stops, steps, _WALK_CHUNK))
        visited = visited.at[jnp.where(steps <= stop, cells, area)].set(True, mode="drop")
        return stop < _WALK_CHUNK, taken + _WALK_CHUNK, path.at[:, stop].get(mode="clip"), visited

    first_cell = start[0] * shape[1] + start[1]
    first: tuple[Array, ...] = (jnp.bool_(False), jnp.int32(0), start, jnp.zeros(area, bool))
    _, _, end, visited = lax.while_loop(lambda carry: ~carry[0], walk_chunk, first)
    return (visited | (first_cell == np.arange(area))).reshape(shape), end


def _sample(key: Array, allowed: Array, count: Array) -> Array:
    """`count` of the allowed cells, uniformly: those with the lowest of distinct random scores.

    Bisection finds the cut in about ten passes, which is far quicker than a sort.
    """
    score = jnp.where(allowed.reshape(-1), random.bits(key, (allowed.size,)), np.uint32(2**32 - 1))

    def bisect(carry: tuple[Array, ...]) -> tuple[Array, ...]:
        cut, bit, taken = carry
        would_take = jnp.sum(score < cut + bit, dtype=jnp.int32)
        fits = would_take <= count
        return jnp.where(fits, cut + bit, cut), bit >> 1, jnp.where(fits, would_take, taken)

    first: tuple[Array, ...] = (jnp.uint32(0), jnp.uint32(2**31), jnp.int32(0))
    cut, _, _ = lax.while_loop(lambda carry: (carry[2] < count) & (carry[1] > 0), bisect, first)
    return (score < cut).reshape(allowed.shape)
