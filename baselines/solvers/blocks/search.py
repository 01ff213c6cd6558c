"""Best-first search over Sokoban's pushes, 32 positions at a time.

A cell's uint32 has a bit for each of the 32, so one flood finds where all their avatars can walk.
A box is pushed only where a goal can still be reached, and a position with a frozen box is dropped.
"""

from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from flax import struct
from jax import Array, lax

from jaxsim.core import random
from jaxsim.core.errors import check_int
from jaxsim.envs.blocks import state as s
from jaxsim.geometry import grids
from jaxsim.geometry.grids import FAR

MAX_PUSHES = 2048
_LANES = 32
_BITS = np.uint32(1) << np.arange(_LANES, dtype=np.uint32)
_CHUNK = 32  # rows of the queue that are scanned together
_CLOSED = np.int32(2**31 - 1)
_GONE = 0  # the cell of a box that has vanished, or was never there: a corner, so out of play


class Pushes(struct.PyTreeNode):
    """A plan, from its last push to its first."""

    spots: Array  # int16 (MAX_PUSHES,), the cell to push from
    directions: Array  # int8 (MAX_PUSHES,)
    left: Array  # int16 (), how many there are


class _Board(NamedTuple):
    floor: Array  # bool (H, W)
    goal: Array
    pushes: Array  # int16 (H * W,), the least that take a lone box to a goal, or FAR
    swallows: bool


class _Positions(NamedTuple):
    """Each array has one leading axis."""

    boxes: Array  # int16 (..., B)
    avatar: Array  # int16, or _GONE if this is no position
    steps: Array  # int32, taken so far, as the crow flies
    origin: Array  # int32: (the parent's number * B + the box) * 4 + the direction


class _Search(NamedTuple):
    current: _Positions
    expanded: _Positions  # 32 for each round so far
    rounds: Array
    # The queue. Entry i is in lane i % 32, and each round takes the best of every lane.
    ranks: Array  # int32 (rows, 32): the priority, and then the row; or _CLOSED
    origins: Array
    queued: Array
    seen: Array  # uint32, a hash table of the positions that have been queued


def search(grid: Array, *, boxes: int, swallows: bool, room: int) -> Pushes:
    """A plan that solves the level, or an empty one if `room` positions hold none."""
    room = 1 << (check_int("positions", room, 2**10, 2**22) - 1).bit_length()
    board, numbers = _board(grid, swallows), grids.numbers(grid.shape)
    places = jnp.flatnonzero(s.is_box(grid) & board.floor, size=max(boxes, 1), fill_value=_GONE)
    avatar = jnp.sum(s.is_avatar(grid) * numbers, dtype=jnp.int16)
    lanes, spare = jnp.zeros(_LANES, jnp.int32), 4 * _LANES * len(places)
    first = _Positions(
        jnp.tile(places.astype(jnp.int16), (_LANES, 1)),
        jnp.where(_BITS == 1, avatar, _GONE),
        lanes,
        lanes,
    )
    start = _Search(
        current=first,
        expanded=_Positions(*(jnp.zeros((room, *x.shape[1:]), x.dtype) for x in first)),
        rounds=jnp.int32(0),
        ranks=jnp.full(room + spare + _CHUNK * _LANES, _CLOSED),
        origins=jnp.zeros(room + spare, jnp.int32),
        queued=jnp.int32(0),
        seen=jnp.zeros(2 * room, jnp.uint32),
    )

    def goes_on(now: _Search) -> Array:
        has_room = (now.queued < room) & (now.rounds < room // _LANES)
        return has_room & jnp.any(now.current.avatar != _GONE) & ~_won(board, now.current).any()

    return _trace_back(board, lax.while_loop(goes_on, lambda now: _round(board, now), start))


def _board(grid: Array, swallows: bool) -> _Board:
    floor = grids.flood(s.is_avatar(grid), grid < s.WALL)
    goal, sides = s.is_goal(grid) & floor, grids.around(floor)

    def pull(carry: tuple[Array, Array]) -> tuple[Array, Array]:
        pushes = carry[0]
        for direction, onward in enumerate(grids.around(carry[0], FAR)):
            pushes = jnp.where(
                floor & sides[direction - 2], jnp.minimum(pushes, onward + 1), pushes
            )
        return pushes, jnp.any(pushes != carry[0])

    start = jnp.where(goal, np.int16(0), FAR), jnp.bool_(True)
    pushes = lax.while_loop(lambda carry: carry[1], pull, start)[0]
    return _Board(floor, goal, pushes.ravel().at[_GONE].set(0), swallows)


def _won(board: _Board, positions: _Positions) -> Array:
    return (positions.avatar != _GONE) & jnp.all(board.pushes[positions.boxes] == 0, axis=1)


def _round(board: _Board, now: _Search) -> _Search:
    """Queue the children of the current positions, and take the next."""
    base = now.rounds * _LANES
    expanded = _Positions(
        *(
            lax.dynamic_update_slice_in_dim(table, new, base, 0)
            for table, new in zip(now.expanded, now.current, strict=True)
        )
    )
    boxes, avatar, steps, _ = now.current
    box, direction = boxes[..., None], np.arange(4)
    target, walk = _push(board, avatar[:, None, None], box, direction)
    keys = _hash(boxes).sum(1, dtype=jnp.uint32)[:, None, None] - _hash(box) + _hash(target)
    keys += _hash(box + np.int16(2**14))  # the avatar ends where the box was
    is_new, seen = _note(now.seen, keys.ravel(), _legal(board, now.current).ravel())

    needed = board.pushes[boxes].astype(jnp.int32)
    others = needed.sum(1, keepdims=True, dtype=jnp.int32) - needed
    needed = others[..., None] + board.pushes[target]
    greed = max(2, boxes.shape[1] ** 2 // 8)  # with many boxes, any plan is better than a short one
    priority = (steps[:, None, None] + walk + greed * needed).ravel()
    chosen = jnp.zeros(len(is_new), jnp.int32)
    places, index = jnp.cumsum(is_new, dtype=jnp.int32), np.arange(len(is_new), dtype=np.int32)
    chosen = chosen.at[jnp.where(is_new, places - 1, len(is_new))].set(index, mode="drop")
    row_bits = (len(now.ranks) // _LANES).bit_length()
    ranks = jnp.minimum(priority[chosen], (_CLOSED >> row_bits) - 1) << row_bits
    ranks = jnp.where(index < places[-1], ranks | (now.queued + index) // _LANES, _CLOSED)
    ranks = lax.dynamic_update_slice(now.ranks, ranks, (now.queued,))
    origins = chosen + base * 4 * boxes.shape[1]
    origins = lax.dynamic_update_slice(now.origins, origins, (now.queued,))
    queued = now.queued + places[-1]

    best = _best_of_lanes(ranks, queued)
    entries = (best & (1 << row_bits) - 1) * _LANES + np.arange(_LANES, dtype=np.int32)
    ranks = ranks.at[entries].set(_CLOSED, mode="drop", unique_indices=True)
    current = _child(board, expanded, jnp.take(origins, entries, mode="clip"))
    idle = best == _CLOSED  # such a lane must have no boxes, or its bits would spill into the next
    current = current._replace(
        boxes=jnp.where(idle[:, None], _GONE, current.boxes),
        avatar=jnp.where(idle, _GONE, current.avatar),
    )
    return _Search(current, expanded, now.rounds + 1, ranks, origins, queued, seen)


def _push(board: _Board, avatar: Array, box: Array, direction: Any) -> tuple[Array, Array]:
    """Where a box ends up, and the least steps that walking to it and pushing can take."""
    stride, width = jnp.asarray(grids.strides(board.floor.shape))[direction], board.floor.shape[1]
    target = jnp.clip(box + stride, 0, board.floor.size - 1)
    if board.swallows:
        target = jnp.where(board.goal.ravel()[target], _GONE, target)
    (row, col), (own_row, own_col) = jnp.divmod(box - stride, width), jnp.divmod(avatar, width)
    return target, (1 + abs(row - own_row) + abs(col - own_col)).astype(jnp.int32)


def _parts(origin: Array, boxes: int) -> tuple[Array, Array, Array]:
    return *jnp.divmod(origin >> 2, boxes), origin & 3


def _child(board: _Board, expanded: _Positions, origin: Array) -> _Positions:
    parent, slot, direction = _parts(origin, expanded.boxes.shape[1])
    boxes, avatar, steps, _ = (jnp.take(x, parent, axis=0, mode="clip") for x in expanded)
    moved = slot[:, None] == np.arange(boxes.shape[1])
    box = jnp.sum(boxes, axis=1, where=moved, dtype=jnp.int16)
    target, walk = _push(board, avatar, box, direction)
    return _Positions(jnp.where(moved, target[:, None], boxes), box, steps + walk, origin)


def _legal(board: _Board, positions: _Positions) -> Array:
    """bool (32, B, 4): the pushes that can be made and are not plainly fatal."""
    shape = board.floor.shape
    floor, goal, alive = (
        jnp.where(mask, ~np.uint32(0), np.uint32(0))
        for mask in (board.floor, board.goal, board.floor & (board.pushes.reshape(shape) < FAR))
    )

    def plane(cells: Array) -> Array:
        bits = jnp.broadcast_to(_BITS[:, None], cells.shape)
        return jnp.zeros(floor.size, jnp.uint32).at[cells].add(bits).reshape(shape) & floor

    boxes = plane(positions.boxes)
    doomed = jnp.bitwise_or.reduce(_frozen(boxes, floor, alive) & ~goal, axis=None)
    reach = grids.around(grids.flood(plane(positions.avatar[:, None]) & ~doomed, floor & ~boxes))
    onward = grids.around(alive & ~boxes)
    pushes = jnp.stack([boxes & reach[way - 2] & onward[way] for way in range(4)], axis=-1)
    return pushes.reshape(-1, 4)[positions.boxes] & _BITS[:, None, None] != 0


def _frozen(boxes: Array, floor: Array, alive: Array) -> Array:
    """The boxes that can never move: each is held on both axes, by walls, dead ends or the rest."""
    east, south, west, north = grids.around(alive)

    def thaw(carry: tuple[Array, Array]) -> tuple[Array, Array]:
        free = grids.around(floor & ~carry[0])
        moves = free[0] & free[2] & (east | west) | free[1] & free[3] & (south | north)
        return carry[0] & ~moves, jnp.any(carry[0] & moves != 0)

    return lax.while_loop(lambda carry: carry[1], thaw, (boxes, jnp.bool_(True)))[0]


def _hash(cells: Array) -> Array:
    return random.mix(cells.astype(jnp.uint32) * np.uint32(0x9E3779B9))


def _note(seen: Array, keys: Array, offered: Array) -> tuple[Array, Array]:
    """Which of the offered keys are new, and the table with them in it.

    An entry is a key's high bits and its place in `keys`. So of equal keys only the last counts as
    new, whatever the order of the writes. A key that loses its slot is only searched again.
    """
    spare = np.uint32((1 << len(keys).bit_length()) - 1)
    slots = (random.mix(keys) % len(seen)).astype(jnp.int32)
    entries = keys & ~spare | np.arange(len(keys), dtype=np.uint32)
    offered &= seen[slots] ^ entries > spare
    seen = seen.at[jnp.where(offered, slots, len(seen))].max(entries, mode="drop")
    clash = seen[slots] ^ entries
    return offered & ((clash == 0) | (clash > spare)), seen


def _best_of_lanes(ranks: Array, queued: Array) -> Array:
    size = _CHUNK * _LANES

    def scan(chunk: Array, best: Array) -> Array:
        return jnp.minimum(best, lax.dynamic_slice(ranks, (chunk * size,), (size,)))

    best = lax.fori_loop(0, -(-queued // size), scan, jnp.full(size, _CLOSED))
    return best.reshape(_CHUNK, _LANES).min(0)


def _trace_back(board: _Board, end: _Search) -> Pushes:
    won, table = _won(board, end.current), end.expanded
    strides = jnp.asarray(grids.strides(board.floor.shape))

    def back(carry: tuple[Pushes, Array, Array]) -> tuple[Pushes, Array, Array]:
        plan, origin, _ = carry
        parent, slot, direction = _parts(origin, table.boxes.shape[1])
        spots = plan.spots.at[plan.left].set(table.boxes[parent, slot] - strides[direction])
        directions = plan.directions.at[plan.left].set(direction.astype(jnp.int8))
        return Pushes(spots, directions, plan.left + 1), table.origin[parent], parent != 0

    blank = Pushes(jnp.zeros(MAX_PUSHES, jnp.int16), jnp.zeros(MAX_PUSHES, jnp.int8), jnp.int16(0))
    start = blank, end.current.origin[won.argmax()], won.any() & (end.rounds > 0)
    plan = lax.while_loop(lambda carry: carry[2] & (carry[0].left <= MAX_PUSHES), back, start)[0]
    return plan.replace(left=jnp.where(plan.left > MAX_PUSHES, 0, plan.left))
