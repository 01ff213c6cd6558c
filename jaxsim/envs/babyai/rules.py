"""What an action does, and whether that fulfils the mission."""

import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

from jaxsim.core import cells, slots
from jaxsim.core.errors import check_one_action
from jaxsim.envs.babyai import state as s
from jaxsim.envs.babyai.state import BabyAIState, colour_of, encode, kind_of, state_of


def step(state: BabyAIState, action: ArrayLike) -> BabyAIState:
    """Anything but the seven actions is the same as DONE, which does nothing."""
    check_one_action(action)
    new, front = _act(state, action)
    return _verify(state, new, action, front)


def _act(state: BabyAIState, action: ArrayLike) -> tuple[BabyAIState, Array]:
    """The next state, and the code now on the cell that the agent faced."""
    left, right, forward, pick_up, drop, toggle = (jnp.equal(action, a) for a in range(s.DONE))
    ahead, held, things = state.ahead, state.carrying, state.things
    front = cells.take(state.grid, ahead)
    kind, door_state = kind_of(front), state_of(front)

    picks = pick_up & (kind >= s.KEY) & (held == s.EMPTY)
    drops = drop & (front == s.EMPTY) & (held != s.EMPTY)
    unpacks = toggle & (kind == s.BOX)
    fits = (door_state != s.LOCKED) | (held == encode(s.KEY, colour_of(front)))
    swings = toggle & (kind == s.DOOR) & fits

    faced = things.cell == ahead
    inside = (things.cell == s.BOXED) & jnp.roll(faced, 1)
    contents = jnp.maximum(slots.union(jnp.where(inside, things.code, 0)), s.EMPTY)
    swung = encode(s.DOOR, colour_of(front), (door_state == s.OPEN).astype(jnp.uint8))
    new_front = jnp.where(picks | drops, held, jnp.where(swings, swung, front))
    new_front = jnp.where(unpacks, contents, new_front)

    cell = jnp.where(faced & (picks | unpacks), jnp.where(picks, s.HELD, s.NOWHERE), things.cell)
    cell = jnp.where((things.cell == s.HELD) & drops | inside & unpacks, ahead, cell)
    new = state.replace(
        grid=cells.put(state.grid, ahead, new_front),
        # Even a drop that fails refreshes the verifier's memory.
        things=things.replace(cell=cell, remembered=jnp.where(drop, cell, things.remembered)),
        cell=jnp.where(forward & s.is_clear(front), ahead, state.cell),
        direction=(state.direction + right - left) & 3,
        carrying=jnp.where(picks | drops, front, held),
        time=state.time + 1,
    )
    return new, new_front


def _verify(old: BabyAIState, new: BabyAIState, action: ArrayLike, front: Array) -> BabyAIState:
    mission, active = new.mission, old.active
    ahead, near, faced, held = _clauses_in_reach(new)
    was_empty, is_empty = old.carrying == s.EMPTY, new.carrying == s.EMPTY
    at_door = jnp.equal(action, s.TOGGLE) & (kind_of(front) == s.DOOR)
    holds = jnp.equal(action, s.PICK_UP) & ~is_empty

    def when(condition: Array, clauses: Array) -> Array:
        return jnp.where(condition, clauses, 0)

    # A clause that has only now begun to count has not seen the hand, and takes it to be empty.
    fresh = mission.go & ahead | when(at_door & (state_of(front) == s.OPEN), mission.open & faced)
    picked = when(holds, mission.pick & held)
    placed = when(is_empty & ~was_empty, mission.put & faced & near)
    done = active & (fresh | when(was_empty, picked) | placed)
    hands_over = old.pending & ~done & mission.first == 0
    done |= when(hands_over, old.pending & ~active & (fresh | picked))

    wrong = (
        active & ~done & mission.strict & (when(at_door, mission.open) | when(holds, mission.pick))
    )
    return new.replace(pending=old.pending & ~done, failed=wrong != 0)


def _clauses_in_reach(state: BabyAIState) -> list[Array]:
    """The clauses that name a thing: remembered ahead, beside the cell ahead, ahead, and held."""
    things, ahead = state.things, state.ahead
    named, gap = things.named.astype(jnp.uint16), jnp.abs(things.cell - ahead)
    subject, anchor = named & 15, named >> 4
    # One pass over the slots answers all four, in four bits each.
    word = slots.union(
        jnp.where(things.remembered == ahead, subject, 0)
        | jnp.where((gap == 1) | (gap == state.grid.shape[1]), anchor << 4, 0)
        | jnp.where(gap == 0, subject << 8, 0)
        | jnp.where(things.cell == s.HELD, subject << 12, 0)
    )
    return [(word >> shift & 15).astype(jnp.uint8) for shift in range(0, 16, 4)]


def solved(state: BabyAIState) -> Array:
    return state.pending == 0


def reward(state: BabyAIState, max_steps: Array) -> Array:
    """1 - 0.9 steps / max_steps on success."""
    # A limit of over a million loses its last bits, so that these fit.
    spare = jnp.maximum(12 - lax.clz(max_steps), 0)
    whole, used = 10 * (max_steps >> spare), 9 * (jnp.minimum(state.time, max_steps) >> spare)
    return jnp.where(solved(state), _share(whole - used, whole), 0)


def _share(part: Array, whole: Array) -> Array:
    """The float32 nearest to `part / whole`, from 0.1 to 1. A GPU's division may miss it."""
    guess = (part.astype(jnp.float32) / whole.astype(jnp.float32) * 2**28).astype(jnp.int32)
    more, left = jnp.divmod((part << 28) - guess * whole, whole)  # the overflows cancel
    return (2 * (guess + more) + (left != 0)).astype(jnp.float32) * 2**-29
