"""A player for BabyAI. It reads the mission from the state, but knows only the cells it has seen.

Each step it finds the cost of facing every cell, and takes up the first errand that it can.
"""

from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from flax import struct
from jax import Array

from jaxsim import Policy
from jaxsim.core import random
from jaxsim.core.policy import unwrap
from jaxsim.envs.babyai import state as s
from jaxsim.envs.babyai.observations import in_sight
from jaxsim.envs.babyai.state import BabyAIState, colour_of, kind_of, state_of
from jaxsim.geometry import grids
from jaxsim.geometry.grids import FAR

# A cost's last two bits are the direction of the first move. A step outweighs turning round, so
# that every action brings the goal nearer.
_TURN, _STEP = 4, 12
_DOOR, _BLOCKER = 6 * _STEP, 100 * _STEP
_DIAGONALS = grids.STEPS + np.roll(grids.STEPS, -1, axis=0)


class Memory(struct.PyTreeNode):
    seen: Array  # bool (H, W)
    cleared: Array  # bool (H, W), where something was in the way
    clearing: Array  # int16 (), the cell of the last such thing, until it is picked up


class Errand(NamedTuple):
    cells: Array  # bool (H, W), any one of which is to be faced
    action: Any  # to take there


class Bot(Policy):
    reads_state = True

    def init(self, key: Array, obs: Any, state: Any) -> Memory:
        blank = jnp.zeros(unwrap(state).grid.shape, bool)
        return Memory(blank, blank, jnp.int16(s.NOWHERE))

    def act(self, carry: Memory, key: Array, obs: Any, state: Any) -> tuple[Memory, Array]:
        state = unwrap(state)
        memory = carry.replace(seen=carry.seen | in_sight(state))
        cost, toll = _costs(state, memory.seen)
        named = jnp.zeros(state.grid.size, jnp.uint8)
        named = (
            named.at[state.things.cell]
            .set(state.things.named, mode="drop", wrap_negative_indices=False)
            .reshape(state.grid.shape)
        )
        cells, action = _first(_errands(state, memory, cost < FAR, named))

        # Putting a thing on a taken cell means clearing that first.
        best = jnp.where(cells, cost + jnp.where(action == s.DROP, toll, 0), FAR)
        empties_hand = (action == s.PICK_UP) & (state.carrying != s.EMPTY)
        best = jnp.where(empties_hand, _dropping_costs(state, memory, cost, named), best)
        goal = jnp.argmin(best)
        memory, action = _move(
            state, memory, goal, cost, jnp.where(empties_hand, s.DROP, action), named
        )
        # Turning or walking at random gets it out of the rare corner that no errand does.
        return memory, jnp.where(best.ravel()[goal] < FAR, action, random.below(key, s.TOGGLE))


def _costs(state: BabyAIState, seen: Array) -> tuple[Array, Array]:
    """The cost of facing each cell, and the toll for passing it."""
    grid, careful = state.grid, state.mission.strict != 0
    toll = jnp.where(kind_of(grid) == s.DOOR, np.int16(_DOOR), np.int16(_BLOCKER))
    shut = (kind_of(grid) == s.WALL) | (state_of(grid) == s.LOCKED) | careful
    toll = jnp.where(seen, jnp.where(s.is_clear(grid), 0, jnp.where(shut, FAR, toll)), FAR)
    start = jnp.full(grid.shape, FAR)
    for direction, stride in enumerate(grids.strides(grid.shape)):
        turns = jnp.abs((direction - state.direction + 1) % 4 - 1)
        first = (_STEP + _TURN * turns + direction).astype(jnp.int16)
        start = jnp.where(grids.numbers(grid.shape) == state.cell + stride, first, start)
    return grids.costs(start, _STEP, toll), toll


def _errands(state: BabyAIState, memory: Memory, in_reach: Array, named: Array) -> list[Errand]:
    """What is worth doing, best first. Each is empty if it does not apply."""
    grid, mission, things = state.grid, state.mission, state.things
    clause = state.active & -state.active
    go, pick, open_, put = (
        verb & clause != 0 for verb in (mission.go, mission.pick, mission.open, mission.put)
    )
    known, unknown = in_reach & memory.seen, in_reach & ~memory.seen
    subject, anchor = known & (named & clause != 0), known & (named >> 4 & clause != 0)
    held = jnp.sum(things.named, where=things.cell == s.HELD, dtype=jnp.uint8)
    holds_subject, holds_anchor = held & clause != 0, held >> 4 & clause != 0

    locked = known & (state_of(grid) == s.LOCKED)
    fits = locked & (s.encode(s.KEY, colour_of(grid)) == state.carrying)

    def keys_to(doors: Array) -> Array:
        colours = jnp.where(doors, 1 << colour_of(grid), 0)
        wanted = jnp.bitwise_or.reduce(colours, axis=None) >> colour_of(grid) & 1 == 1
        return known & (kind_of(grid) == s.KEY) & wanted

    spots = known & grids.beside(anchor) & ((grid == s.EMPTY) | (kind_of(grid) >= s.KEY))
    # With the place to put it behind a lock, the hand is needed for the key.
    has_use = anchor.any() | holds_anchor | unknown.any()
    return [
        Errand(grids.numbers(grid.shape) == memory.clearing, s.PICK_UP),
        Errand(known & holds_subject & (go | pick), s.PICK_UP),  # which is to drop it first
        Errand(subject & go, s.DONE),
        Errand(subject & (pick | put & ~holds_subject & has_use), s.PICK_UP),
        Errand(spots & put & holds_subject, s.DROP),
        Errand(subject & open_ & (~locked | fits), s.TOGGLE),
        Errand(keys_to(subject & open_), s.PICK_UP),
        Errand(unknown, s.DONE),
        Errand(fits, s.TOGGLE),
        Errand(keys_to(locked), s.PICK_UP),
        Errand(known & (kind_of(grid) == s.BOX) & (named == 0), s.TOGGLE),
    ]


def _first(errands: list[Errand]) -> Errand:
    offers = sum(errand.cells.astype(jnp.int32) << i for i, errand in enumerate(errands[::-1]))
    offers = jnp.asarray(offers)
    top = jnp.sum(offers.max() >= 2 ** np.arange(1, len(errands)), dtype=jnp.int32)
    actions = jnp.array([errand.action for errand in errands[::-1]], jnp.int32)
    return Errand(offers >> top == 1, actions[top])


def _dropping_costs(state: BabyAIState, memory: Memory, cost: Array, named: Array) -> Array:
    """For each cell, the cost of dropping something there and the trouble that it would make."""
    grid = state.grid
    free = (grid == s.EMPTY) | (kind_of(grid) == s.DOOR)
    sides = grids.around(free)
    # Going round a cell, count the runs of free ground that it joins.
    runs = sum(
        (sides[i] & ~(grids.shifted(free, corner) & sides[(i + 1) % 4])).astype(jnp.int16)
        for i, corner in enumerate(_DIAGONALS)
    )
    needed = (named & (state.pending | state.pending << 4) != 0) & ~free
    trouble = 30 * (runs > 1) + 15 * memory.cleared + 4 * grids.beside(needed)
    allowed = (grid == s.EMPTY) & memory.seen & (cost < _BLOCKER)
    return jnp.where(allowed, cost + (_STEP * trouble).astype(jnp.int16), FAR)


def _move(
    state: BabyAIState, memory: Memory, goal: Array, cost: Array, action: Array, named: Array
) -> tuple[Memory, Array]:
    """One step towards the goal, or the errand's own action once the goal is ahead."""
    ahead = state.ahead
    front, turn = state.grid.ravel()[ahead], (cost.ravel()[goal] - state.direction) & 3
    arrived = (goal == ahead) & ((action != s.DROP) | (front == s.EMPTY))
    spare_box = (kind_of(front) == s.BOX) & (named.ravel()[ahead] == 0)
    blocked = (turn == 0) & ~arrived & (kind_of(front) >= s.KEY) & ~spare_box
    action = jnp.select(
        [turn == 1, turn != 0, arrived, s.is_clear(front), ~blocked, state.carrying == s.EMPTY],
        [s.RIGHT, s.LEFT, action, s.FORWARD, s.TOGGLE, s.PICK_UP],
        s.LEFT,
    ).astype(jnp.int32)
    clearing = jnp.where(blocked, ahead, memory.clearing)
    cleared = memory.cleared | (grids.numbers(state.grid.shape) == clearing)
    gone = (clearing == ahead) & (action == s.PICK_UP)
    return Memory(memory.seen, cleared, jnp.where(gone, s.NOWHERE, clearing)), action
