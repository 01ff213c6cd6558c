"""Levels without end, from a key and a number."""

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core import random, slots
from jaxsim.envs.emberwake.config import MAX_BUDGET, MAX_PACE, Rules
from jaxsim.envs.emberwake.state import BEACONS, CAST, ISLETS, NOWHERE, ROOM, WIDTH, Level
from jaxsim.geometry import fixed

# The start, each beacon and each islet has one cell of a 4 by 3 grid to itself. Everything keeps
# MARGIN from its cell's sides, so the sides are open water that leads everywhere.
CELL, MARGIN = 160, 26
ISLET_RADII = (24, 32, 40, 48)
_PLACES = 1 + BEACONS + ISLETS
_GROWN = 1000  # levels after this are no harder


def generate(key: Array, number: Array, rules: Rules) -> Level:
    """Level `number`, counting from 1."""
    number, plan = jnp.int32(number), rules.generator
    age = jnp.clip(number, 1, _GROWN) - 1

    def grown(base: Array, growth: Array, limit: int) -> Array:
        return jnp.minimum(base + growth * age // 100, limit).astype(jnp.int16)

    words = random.bits(key, (5, _PLACES))
    draws = (words >> 17).astype(jnp.int16)
    cell = jnp.sum(words[0][:, None] > words[0], axis=1, dtype=jnp.int16)
    is_islet = slots.numbers(_PLACES) > BEACONS
    size = ISLET_RADII[0] + (ISLET_RADII[1] - ISLET_RADII[0]) * (draws[1] % len(ISLET_RADII))
    edge = MARGIN + jnp.where(is_islet, size, 16)
    corner = jnp.stack([cell % (WIDTH // CELL), cell // (WIDTH // CELL)]) * CELL
    places = corner + edge + draws[2:4] % (CELL - 2 * edge + 1)

    has_beacon = slots.numbers(BEACONS) < grown(plan.beacons, plan.beacons_growth, BEACONS)
    has_islet = slots.numbers(ISLETS) < grown(plan.islets, plan.islets_growth, ISLETS)
    islets = jnp.concatenate([places, size[None]])[:, -ISLETS:]

    since = jnp.minimum(number, _GROWN) - rules.cast("first_level") + 1
    room = np.array([ROOM[name] * (name != "reedpipe") for name in CAST], np.int16)
    room += has_islet[0] * np.array([ROOM[name] * (name == "reedpipe") for name in CAST], np.int16)
    return Level(
        number=number,
        start=places[:, 0],
        beacons=jnp.where(has_beacon, places[:, 1:-ISLETS], NOWHERE),
        islets=jnp.where(has_islet, islets, np.array([[NOWHERE], [NOWHERE], [0]], np.int16)),
        current=_current(number - plan.current_from, draws[4, 0], plan.current),
        budget=grown(plan.budget, plan.budget_growth, MAX_BUDGET),
        pace=grown(plan.pace, 100 * jnp.int32(plan.pace_growth), 100 * MAX_PACE),
        opening=jnp.clip((rules.cast("opening") * since + 99) // 100, 0, room).astype(jnp.int16),
    )


def _current(since: Array, draw: Array, speed: Array) -> Array:
    """A drift, a whirl and still water take turns."""
    drift = fixed.along(fixed.direction(draw), speed)
    current = jnp.stack([*drift, jnp.where(draw & fixed.TURN, speed, -speed)])
    return jnp.where((since >= 0) & (since % 3 == np.array([0, 0, 1], np.int32)), current, 0)
