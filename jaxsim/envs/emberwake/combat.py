"""What hits what."""

from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.core import slots
from jaxsim.core.fusion import once
from jaxsim.envs.emberwake import marsh
from jaxsim.envs.emberwake.config import Rules
from jaxsim.envs.emberwake.creatures import beads, by_kind, swarmed
from jaxsim.envs.emberwake.state import (
    BEACONS,
    BOLTS,
    COIL,
    COILS,
    EMBERS,
    FINE,
    FLITTER,
    NOTHING,
    PUFFCAP,
    SHELLBACK,
    Bolts,
    Creatures,
    EmberwakeState,
    Markers,
    pixels,
)
from jaxsim.geometry import fixed

_SPARK_TICKS = 5
_RICOCHET = np.int16(3 * fixed.TURN // 8)
_FAR = 2**15 - 1


def threats(kind: Array, rules: Rules) -> Array:
    return by_kind(kind, dict(enumerate(rules.each("threat"), FLITTER)))


def clash(state: EmberwakeState, rules: Rules) -> tuple[EmberwakeState, Array]:
    """Fly the bolts, and let them and the embers strike. Also returns the threat that scores."""
    creatures, kind, puffcap = state.creatures, state.creatures.kind, rules.puffcap
    bolts, bolt = _fly(state, rules)
    nearest = _nearest_ember(state)
    warmed = creatures.solid & (nearest >> FINE < creatures.radius + rules.wake.radius)
    ember = once(jnp.where(warmed, 1 << (nearest & (EMBERS - 1)), 0))

    shot, burns = bolt & (2**BOLTS - 1) != 0, (ember != 0) & (kind != COIL)
    can_split = creatures.radius > puffcap.radius - puffcap.splits * puffcap.shrink
    splits = shot & ~burns & (kind == PUFFCAP) & can_split
    dies = burns | (shot & ~splits)
    appetite = jnp.clip(rules.coil.top_speed - creatures.speed, 0, rules.coil.hurry)
    hurry = jnp.where(splits, puffcap.hurry, jnp.where((ember != 0) & ~burns, appetite, 0))
    creatures = creatures.replace(
        kind=once(jnp.where(dies, NOTHING, kind)),
        radius=creatures.radius - jnp.where(splits, puffcap.shrink, 0),
        speed=creatures.speed + hurry,
        timer=creatures.timer + splits,
    )
    worth = jnp.where(creatures.kind == NOTHING, threats(kind, rules), 0)
    used = slots.unpack(slots.union(ember), EMBERS)
    state = state.replace(
        creatures=creatures,
        trails=state.trails.replace(meal=nearest[COILS] & (EMBERS - 1)),
        bolts=_land(state, bolts, slots.union(bolt), rules),
        embers=state.embers.replace(life=jnp.where(used, 0, state.embers.life)),
    )
    return state, slots.total(jnp.where(burns, 2 * worth, worth))


def _fly(state: EmberwakeState, rules: Rules) -> tuple[Bolts, Array]:
    """The moved bolts, and a word for each creature with a bit for the bolt that it stops.

    The bit is in the low byte for a hit, and in the high byte for a glance off a shell.
    """
    old, creatures, (x, y) = state.bolts, state.creatures, pixels(state.creatures)
    way = once(fixed.direction(old.heading))
    dx, dy = fixed.along(way, jnp.where(old.life > 0, rules.gun.speed, 0))
    new = old.replace(x=once(old.x + dx), y=once(old.y + dy))

    # A bolt sweeps a box along its path. Measure ahead and aside of it, in 32nds of a pixel.
    mid_x, mid_y = (old.x + new.x) >> (FINE + 1), (old.y + new.y) >> (FINE + 1)
    across, down = once([lax.div(each, np.int16(2)) for each in way])
    ahead, aside = once((mid_x * across + mid_y * down, mid_x * down - mid_y * across))
    tags: Any = (8 << slots.numbers(BOLTS)) + (
        old.heading >> 7
    )  # its bit, and its compass direction
    tags = once(jnp.where((old.life > 0) & (old.glanced == 0), tags, 0))
    across, down, ahead, aside, tags = (row[:, None] for row in (across, down, ahead, aside, tags))
    # Half the path, in 32nds, is the speed in 16ths.
    beyond = abs(x * across + y * down - ahead) - rules.gun.speed
    gap = jnp.maximum(beyond, abs(x * down - y * across - aside))
    tag = jnp.max(jnp.where(gap < (creatures.radius + rules.gun.radius) << 5, tags, 0), axis=0)

    bit = jnp.where(creatures.solid, tag >> 3, 0)
    return new, once(jnp.where(meets_shell(tag << 7, creatures, rules), bit << BOLTS, bit))


def meets_shell(heading: Array, creatures: Creatures, rules: Rules) -> Array:
    """Whether a bolt on this heading would strike a shellback's front."""
    shell = rules.shellback.shell
    angle = (heading - creatures.heading + fixed.TURN // 2 + (shell >> 1)) & (fixed.TURN - 1)
    return (creatures.kind == SHELLBACK) & (angle < shell)


def _land(state: EmberwakeState, bolts: Bolts, word: Array, rules: Rules) -> Bolts:
    """End the bolts that hit something, and turn back those that met a shell."""
    struck, glanced = slots.unpack(word, BOLTS), slots.unpack(word >> BOLTS, BOLTS)
    aground = marsh.on_land(state.level, *pixels(bolts), rules.gun.radius)
    ends = (bolts.life == 0) | struck | aground | ~marsh.in_field(*pixels(bolts))
    return bolts.replace(
        heading=(bolts.heading + jnp.where(glanced, _RICOCHET, 0)) & (fixed.TURN - 1),
        life=jnp.where(ends, 0, jnp.where(glanced, _SPARK_TICKS, bolts.life - 1)),
        glanced=bolts.glanced | glanced,
    )


def _nearest_ember(state: EmberwakeState) -> Array:
    """For each creature, the pixels to its nearest ember along the longer axis, then its slot."""
    embers, creatures, whole = state.embers, state.creatures, -(2**FINE)
    x, y = creatures.x & whole, creatures.y & whole
    ember_x, ember_y = once((embers.x & whole, embers.y & whole))
    tags = once(jnp.where(embers.life > 0, slots.numbers(EMBERS), _FAR))
    gap = jnp.maximum(abs(x - ember_x[:, None]), abs(y - ember_y[:, None]))
    return jnp.min(gap | tags[:, None], axis=0)


def blast_radius(life: Array, rules: Rules) -> Array:
    """How far the ring of a pod that is bursting has spread."""
    burst = rules.reedpipe.burst
    each_tick = lax.div(rules.reedpipe.blast << 8, burst)
    return rules.reedpipe.blast - ((jnp.clip(life, 1, burst) - 1) * each_tick >> 8)


def is_struck(state: EmberwakeState, rules: Rules) -> Array:
    """Whether a creature, a bead or a bursting pod touches the skiff."""
    skiff_x, skiff_y = pixels(state.skiff)

    def touches(things: Creatures | Markers, radius: Array, present: Array) -> Array:
        x, y = pixels(things)
        near = fixed.within(x - skiff_x, y - skiff_y, radius + rules.skiff.radius)
        return slots.union(jnp.int16(near & present)) != 0

    creatures, tail, pods = state.creatures, beads(state), state.pods
    bursts = (pods.life > 0) & (pods.life <= rules.reedpipe.burst)
    return (
        touches(creatures, creatures.radius, creatures.solid)
        | touches(tail, rules.coil.radius, tail.life > 0)
        | touches(pods, blast_radius(pods.life, rules), bursts)
    )


def drained(state: EmberwakeState, rules: Rules) -> Array:
    """The heat that flitters take from each beacon in this tick. They sip only their favourite."""
    creatures, (x, y) = state.creatures, pixels(state.creatures)
    beacon_x, beacon_y, _ = swarmed(state)
    sips = fixed.within(x - beacon_x, y - beacon_y, rules.beacon.reach)
    sips &= (creatures.timer >= 0) & (creatures.kind == FLITTER)
    taken = slots.total(jnp.where(sips, rules.flitter.drain, 0))
    return jnp.where(slots.numbers(BEACONS) == state.beacons.swarmed, taken, 0)
