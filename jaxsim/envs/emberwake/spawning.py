"""New creatures. At most one is added in a tick, and only ever to a free slot."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.core import cells, random, slots
from jaxsim.core.fusion import once
from jaxsim.core.masked import select
from jaxsim.envs.emberwake import marsh
from jaxsim.envs.emberwake.combat import threats
from jaxsim.envs.emberwake.config import Rules
from jaxsim.envs.emberwake.creatures import SLOT, by_kind
from jaxsim.envs.emberwake.state import (
    CAST,
    CREATURES,
    FINE,
    FLITTER,
    FULL_HEAT,
    HAAR,
    HEIGHT,
    HOMES,
    ISLETS,
    PUFFCAP,
    REEDPIPE,
    TICKS_PER_SECOND,
    WIDTH,
    Creatures,
    EmberwakeState,
    Level,
    pixels,
)
from jaxsim.geometry import fixed

_DUE = 100 * 100 * TICKS_PER_SECOND  # the `stirring` that makes one creature


def spawn(key: Array, state: EmberwakeState, vacant: Array, rules: Rules) -> EmberwakeState:
    """Part a split puffcap, or else try to start a ripple. What cannot be placed waits."""
    creatures, level = state.creatures, state.level
    words = once([random.bits(key, (), turn) for turn in range(3)])
    draws = [half for word in words for half in (word >> 16, word & 0xFFFF)]

    # The opening comes first. After it, a kind is drawn each tick until one is accepted.
    owed = slots.last(state.waiting > 0)
    opening = owed >= 0
    index = once(jnp.where(opening, owed, _below(draws[0], len(CAST))))
    kind = index + FLITTER
    lure = lax.div(rules.spawning.lure * jnp.int32(state.skiff.heat), np.int32(FULL_HEAT))
    stirring = jnp.minimum(state.stirring + level.pace * (100 + lure), _DUE)
    threat = slots.total(threats(creatures.kind, rules)) + threats(kind, rules)
    accepted = _below(draws[1], 100) < _of(kind, rules.each("share"))
    due = (stirring == _DUE) & (threat <= level.budget) & (cells.take(level.opening, index) > 0)
    ripple, fits = _ripple(kind, draws[2:], state, rules)

    parent = slots.first((creatures.kind == PUFFCAP) & (creatures.timer > 0))
    parts = parent < CREATURES
    new = once(select(parts, _twin(creatures, parent), ripple))
    free = _free_slot(vacant, new.kind)
    surfaces = once(~parts & (opening | (due & accepted)) & fits & (free >= 0))
    slot = once(jnp.where(parts | surfaces, free, -1))

    parted = jnp.int16(once(jnp.where(free >= 0, parent, -1)) == SLOT)
    return state.replace(
        creatures=select(slot == SLOT, new, creatures.replace(timer=creatures.timer - parted)),
        waiting=state.waiting - (surfaces & (slots.numbers(len(CAST)) == owed)),
        stirring=jnp.where(surfaces, 0, stirring),
    )


def _below(draw: Array, limit: Array | int) -> Array:
    """A 16-bit draw as a number from 0 to `limit` - 1."""
    return (draw * jnp.uint32(limit) >> 16).astype(jnp.int16)


def _of(kind: Array, values: list[Any]) -> Array:
    return by_kind(kind, dict(enumerate(values, FLITTER)))


def _free_slot(vacant: Array, kind: Array) -> Array:
    """The last one in the kind's home, or -1. That keeps the small homes free for longest."""
    low = once(_of(kind, [home.start for home in HOMES.values()]))
    high = once(_of(kind, [home.stop for home in HOMES.values()]))
    return slots.last(vacant & (low <= SLOT) & (high > SLOT))


def _ripple(
    kind: Array, draws: list[Array], state: EmberwakeState, rules: Rules
) -> tuple[Creatures, Array]:
    """A creature at a random place, and whether it may surface there."""
    radius, level = once(_of(kind, rules.each("radius"))), state.level
    heading = _below(draws[0], fixed.TURN)
    anywhere = (
        radius + _below(draws[1], WIDTH - 2 * radius),
        radius + _below(draws[2], HEIGHT - 2 * radius),
    )
    x, y = once(select(kind == REEDPIPE, _shore(level, draws[3], heading), anywhere))
    skiff_x, skiff_y = pixels(state.skiff)
    fits = (kind == REEDPIPE) | (kind == HAAR) | ~marsh.on_land(level, x, y, radius)
    fits &= marsh.in_field(x, y) & ~fixed.within(x - skiff_x, y - skiff_y, rules.spawning.clearance)
    speed, timer = _of(kind, rules.each("speed")), -rules.spawning.warning
    return Creatures(kind, x << FINE, y << FINE, heading, radius, speed, timer), fits


def _shore(level: Level, draw: Array, heading: Array) -> tuple[Array, Array]:
    """A place on the rim of an islet, where bolts can reach. An absent one's is off the field."""
    islet = _below(draw, ISLETS)
    x, y, radius = (cells.read(level.islets, (jnp.int32(row), islet)) for row in range(3))
    dx, dy = fixed.along(fixed.direction(heading), radius - 2)
    return x + dx, y + dy


def _twin(creatures: Creatures, parent: Array) -> Creatures:
    """The other half of a puffcap, which sets off the opposite way."""
    half = jax.tree.map(
        lambda column: cells.take(column, jnp.minimum(parent, CREATURES - 1)), creatures
    )
    return half.replace(kind=PUFFCAP, heading=half.heading ^ (fixed.TURN // 2), timer=0)
