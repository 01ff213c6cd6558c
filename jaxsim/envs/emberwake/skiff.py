"""The skiff, its heat, and the bolts and embers that it makes."""

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core import slots
from jaxsim.core.fusion import once
from jaxsim.core.masked import select
from jaxsim.envs.emberwake import marsh
from jaxsim.envs.emberwake.config import Rules
from jaxsim.envs.emberwake.state import (
    BEACONS,
    BOLTS,
    EMBERS,
    FINE,
    FULL_HEAT,
    Bolts,
    EmberwakeState,
    Level,
    Markers,
    Skiff,
    pixels,
)
from jaxsim.geometry import fixed

EIGHTH = fixed.TURN // 8
_COMPASS = slots.numbers(8) * EIGHTH
# Reversing a slot's bits spreads the last 2, 4 or 8 slots evenly round the ring.
_RING = np.array([int(f"{slot:04b}"[::-1], 2) for slot in range(EMBERS)], np.int16)
_RING *= fixed.TURN // EMBERS


def heading_of(compass: Array) -> Array:
    """The heading of a move or an aim from 1 to 8."""
    return (compass - 1) * EIGHTH


def _step_towards(skiff: Skiff, heading: Array, rules: Rules) -> tuple[Array, Array]:
    dx, dy = fixed.along(fixed.direction(heading), rules.skiff.speed)
    return marsh.keep_in(skiff.x + dx, skiff.y + dy, rules.skiff.radius)


def sail(skiff: Skiff, move: Array, level: Level, rules: Rules) -> Skiff:
    """Move. At an islet, slide round it by the smallest swerve that is clear."""
    x, y = _step_towards(skiff, jnp.asarray(_COMPASS), rules)
    blocked = jnp.int16(slots.pack(marsh.on_land(level, x >> FINE, y >> FINE, rules.skiff.radius)))
    way = jnp.int16(-1)
    for swerve in (-2, 2, -1, 1, 0):
        other = (move - 1 + swerve) & 7
        way = jnp.where((move > 0) & (blocked >> other & 1 == 0), other, way)
    x, y = once(select(way >= 0, _step_towards(skiff, way * EIGHTH, rules), (skiff.x, skiff.y)))
    return skiff.replace(x=x, y=y, heading=jnp.where(move > 0, heading_of(move), skiff.heading))


def fire(skiff: Skiff, bolts: Bolts, aim: Array, rules: Rules) -> tuple[Skiff, Bolts]:
    slot, reload = slots.first(bolts.life == 0), count_down(skiff.reload)
    slot = once(jnp.where((aim > 0) & (reload == 0) & ~skiff.locked, slot, BOLTS))
    fires = slot < BOLTS
    new = Bolts(skiff.x, skiff.y, heading_of(aim), rules.gun.life, jnp.int16(0))
    heat = once(jnp.minimum(skiff.heat + fires * rules.gun.heat, FULL_HEAT))
    skiff = skiff.replace(
        aim=jnp.where(aim > 0, new.heading, skiff.aim),
        heat=heat,
        locked=skiff.locked | (heat == FULL_HEAT),
        reload=jnp.where(fires, rules.gun.reload, reload),
    )
    return skiff, once(select(slots.numbers(BOLTS) == slot, new, bolts))


def shed(state: EmberwakeState, moved: Array, rules: Rules) -> EmberwakeState:
    """Heat goes into a beacon if one is near, or else into the wake, and a little into the air."""
    skiff, beacons, (x, y) = state.skiff, state.beacons, pixels(state.skiff)
    room = rules.beacon.full - beacons.heat
    near = fixed.within(state.level.beacons[0] - x, state.level.beacons[1] - y, rules.beacon.reach)
    fed = slots.numbers(BEACONS) == slots.first(near & (room > 0))
    given = jnp.where(fed, jnp.minimum(room, jnp.minimum(skiff.heat, rules.beacon.flow)), 0)
    flow = slots.total(given)

    wait = count_down(skiff.shed)
    wants = moved & (flow == 0) & (wait == 0) & (skiff.heat > rules.wake.threshold)
    slot = once(jnp.where(wants, slots.first(state.embers.life == 0), EMBERS))
    drops, new = slot < EMBERS, Markers(skiff.x, skiff.y, rules.wake.life)

    cooling = jnp.where(flow == 0, rules.skiff.cooling, 0)
    cooling += marsh.in_fog(state.creatures, x, y) * rules.haar.cooling
    heat = once(jnp.maximum(skiff.heat - flow - drops * rules.wake.cost - cooling, 0))
    return state.replace(
        skiff=skiff.replace(
            heat=heat,
            locked=skiff.locked & (heat >= rules.gun.unlock),
            shed=jnp.where(drops, rules.wake.interval, wait),
        ),
        beacons=beacons.replace(heat=beacons.heat + given),
        embers=once(select(slots.numbers(EMBERS) == slot, new, state.embers)),
    )


def scatter(skiff: Skiff, heat: Array, embers: Markers, vacant: Array, rules: Rules) -> Markers:
    """Turn heat into a ring of embers round the skiff, in those of the last slots that are free."""
    dx, dy = fixed.along(fixed.direction(jnp.asarray(_RING)), rules.wake.ring)
    ring = Markers(skiff.x + (dx << FINE), skiff.y + (dy << FINE), rules.wake.life)
    afforded = (EMBERS - slots.numbers(EMBERS)) * jnp.int32(rules.wake.cost) <= heat
    return select(afforded & vacant & (embers.life == 0), ring, embers)


def drift(embers: Markers, level: Level) -> Markers:
    """Embers ride the current, and go out when they are old or wash ashore."""
    dx, dy = marsh.current_at(level, *pixels(embers))
    glows = embers.life > 0
    moved = embers.replace(x=once(embers.x + glows * dx), y=once(embers.y + glows * dy))
    afloat = marsh.in_field(*pixels(moved)) & ~marsh.on_land(level, *pixels(moved))
    return moved.replace(life=afloat * count_down(embers.life))


def count_down(ticks: Array) -> Array:
    return jnp.maximum(ticks - 1, 0)
