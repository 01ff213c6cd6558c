"""Levels without end, from a key and a number."""

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.core import random, slots
from jaxsim.core.fusion import once
from jaxsim.envs.emberwake.config import MAX_BUDGET, MAX_PACE, MIN_ISLET, Rules
from jaxsim.envs.emberwake.state import BEACONS, CAST, ISLETS, NOWHERE, ROOM, Level
from jaxsim.geometry import fixed

# The start, each beacon and each islet has one cell of a 4 by 3 grid to itself. Everything keeps
# MARGIN from its cell's sides, so the sides are open water that leads everywhere.
CELL, MARGIN = 160, 26
_PLACES = 1 + BEACONS + ISLETS
_GROWN = 1000  # levels after this are no harder
_LIMITS = {"beacons": BEACONS, "islets": ISLETS, "budget": MAX_BUDGET, "pace": 100 * MAX_PACE}
_ROOM = np.array([ROOM[name] for name in CAST], np.int16)
_ON_LAND = np.array([name == "reedpipe" for name in CAST])


def generate(key: Array, number: Array, rules: Rules) -> Level:
    """Level `number`, counting from 1."""
    beacons, islets, budget, pace, opening = _counts(jnp.clip(number, 1, _GROWN), rules)
    words = random.bits(key, (4, _PLACES))
    cell = jnp.sum(words[0][:, None] > words[0], axis=1, dtype=jnp.int16)
    size = MIN_ISLET + 8 * (1 + jnp.int16(words[1] >> 30))
    edge = MARGIN + jnp.where(slots.numbers(_PLACES) > BEACONS, size, 16)
    jitter = jnp.int16((words[2:] >> 16) * jnp.uint32(CELL - 2 * edge + 1) >> 16)
    places = once(jnp.stack([cell & 3, cell >> 2]) * CELL + edge + jitter)
    discs = jnp.concatenate([places, size[None]])[:, -ISLETS:]
    absent = np.array([[NOWHERE], [NOWHERE], [0]], np.int16)
    return Level(
        number=number,
        start=places[:, 0],
        beacons=jnp.where(slots.numbers(BEACONS) < beacons, places[:, 1:-ISLETS], NOWHERE),
        islets=jnp.where(slots.numbers(ISLETS) < islets, discs, absent),
        current=_current(number, jnp.int16(words[1, 0] & 2047), rules),
        budget=budget,
        pace=pace,
        opening=jnp.where(_ON_LAND & (islets == 0), 0, opening),
    )


def _counts(number: Array, rules: Rules) -> list[Array]:
    """Each of _LIMITS, and then the opening."""
    first = rules.select(("generator", name) for name in _LIMITS)
    growth = rules.select(("generator", f"{name}_growth") for name in _LIMITS)
    # The pace and its growth are both in hundredths already.
    grown = first + lax.div(growth * (number - 1), np.array([100, 100, 100, 1], np.int32))
    grown = once(jnp.int16(jnp.minimum(grown, np.array(list(_LIMITS.values()), np.int32))))
    since = number - rules.select((name, "first_level") for name in CAST) + 1
    opening = lax.div(rules.select((name, "opening") for name in CAST) * since + 99, np.int32(100))
    return [*grown, jnp.int16(jnp.clip(opening, 0, _ROOM))]


def _current(number: Array, draw: Array, rules: Rules) -> Array:
    """A drift, a whirl and still water take turns."""
    speed, since = rules.generator.current, number - rules.generator.current_from
    drift = fixed.along(fixed.direction(draw), speed)
    current = jnp.stack([*drift, jnp.where(draw & fixed.TURN, speed, -speed)])
    turn = jnp.where(since < 0, -1, lax.rem(since, np.int32(3)))
    return jnp.where(turn == np.array([0, 0, 1], np.int32), current, 0)
