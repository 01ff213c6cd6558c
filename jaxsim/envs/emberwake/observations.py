"""The entity table, and the egocentric vector. Fog hides the same things from both."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.core import cells, slots
from jaxsim.core.fusion import once
from jaxsim.envs.emberwake import marsh
from jaxsim.envs.emberwake import state as s
from jaxsim.envs.emberwake.config import Rules
from jaxsim.envs.emberwake.creatures import SLOT, beads, by_kind
from jaxsim.envs.emberwake.state import EmberwakeState, pixels
from jaxsim.geometry import fixed


class Entities(NamedTuple):
    """Columns of int16. Places are in pixels."""

    kind: Array  # NOTHING for a row that is empty or hidden
    x: Array
    y: Array
    heading: Array
    detail: Array


_SIZES = {
    "creatures": s.CREATURES,
    "beads": s.ROOM["coil"] * s.TAIL,
    "embers": s.EMBERS,
    "bolts": s.BOLTS,
    "pods": s.PODS,
    "beacons": s.BEACONS,
    "islets": s.ISLETS,
    "own": 5,  # the skiff, its gun, its shield and the current; a spare makes 160 rows
}
_ENDS = np.cumsum(list(_SIZES.values())).tolist()
ROWS = {name: slice(end - _SIZES[name], end) for name, end in zip(_SIZES, _ENDS, strict=True)}
NUM_ROWS = _ENDS[-1]
COLUMNS = ("mask", *Entities._fields)


def _rows(
    present: Any, kind: Any, x: Array, y: Array, heading: Any = 0, detail: Any = 0
) -> Entities:
    columns = jnp.where(present, kind, s.NOTHING), x, y, heading, detail
    return Entities(*(jnp.broadcast_to(column, x.shape).astype(jnp.int16) for column in columns))


def _unless_fogged(state: EmberwakeState, rows: Entities) -> Entities:
    hidden = marsh.in_fog(state.creatures, rows.x, rows.y) & (rows.kind != s.HAAR)
    return rows._replace(kind=jnp.where(hidden, s.NOTHING, rows.kind))


def _creatures(state: EmberwakeState, rules: Rules) -> Entities:
    creatures = state.creatures
    kind = jnp.where(creatures.timer < 0, s.RIPPLE * rules.effects.ripples, creatures.kind)
    details = {
        s.SKATER: creatures.timer,
        s.PUFFCAP: creatures.radius,
        s.COIL: _per_second(creatures.speed),
        s.REEDPIPE: creatures.timer,
        s.HAAR: creatures.radius,
        s.RIPPLE: -creatures.timer,
    }
    heading = jnp.where(creatures.timer < 0, 0, creatures.heading)
    present = creatures.kind != s.NOTHING
    return _rows(present, kind, *pixels(creatures), heading, by_kind(kind, details))


def _markers(markers: s.Markers, kind: int) -> Entities:
    return _rows(markers.life > 0, kind, *pixels(markers), detail=markers.life)


def _per_second(speed: Array) -> Array:
    return speed * s.TICKS_PER_SECOND >> s.FINE


def _join(*parts: Entities) -> Entities:
    return Entities(*map(jnp.concatenate, zip(*parts, strict=True)))


def entities(state: EmberwakeState, rules: Rules) -> Entities:
    """Everything that can be seen, in the order of ROWS. Beacons and islets stand above fog."""
    level, skiff, bolts, beacons = state.level, state.skiff, state.bolts, state.beacons
    afloat = _join(
        _creatures(state, rules),
        _markers(beads(state), s.BEAD),
        _markers(state.embers, s.EMBER),
        _rows(bolts.life > 0, s.BOLT, *pixels(bolts), bolts.heading, bolts.glanced),
        _markers(state.pods, s.POD),
    )
    (x, y), (drift_x, drift_y, whirl) = pixels(skiff), _per_second(level.current)
    own = [
        (s.SKIFF, x, y, skiff.heading, skiff.heat >> s.HEAT),
        (s.GUN, x, y, skiff.aim, skiff.locked),
        (jnp.where(skiff.safe > 0, s.SHIELD, s.NOTHING), x, y, 0, skiff.safe),
        (s.CURRENT, drift_x, drift_y, 0, whirl),
        (s.NOTHING, 0, 0, 0, 0),
    ]
    return _join(
        _unless_fogged(state, afloat),
        _rows(level.has_beacon, s.BEACON + beacons.lit, *level.beacons, 0, beacons.heat >> s.HEAT),
        _rows(level.islets[2] > 0, s.ISLET, *level.islets[:2], 0, level.islets[2]),
        Entities(*(jnp.array(column, jnp.int16) for column in zip(*own, strict=True))),
    )


def table(state: EmberwakeState, rules: Rules) -> Array:
    """int16 (NUM_ROWS, COLUMNS). A row is all zeros unless its mask is 1."""
    rows = entities(state, rules)
    place, result = slots.numbers(len(COLUMNS)), jnp.int16(1)
    for number, column in enumerate(rows, 1):  # twice as quick as `stack` on a CPU
        result = jnp.where(place == number, column[:, None], result)
    return jnp.where(rows.kind[:, None] != s.NOTHING, result, 0)


_WAYS = ("up", "up_right", "right", "down_right", "down", "down_left", "left", "up_left")
_OF_SECTOR = ("near", "aside", "closing", "crossing", "phase", *s.CAST[:-1])
_LANDMARKS = ("beacon", "islet", "pod", "haar", "bead")
_OWN = ("x", "y", "heat", "locked", "loaded", "safe", "lives", "beacons", "flow_x", "flow_y")
FEATURES = (
    *(f"{way}.{name}" for name in _OF_SECTOR for way in _WAYS),
    *(f"{kind}.{name}" for name in ("x", "y", "near", "detail") for kind in _LANDMARKS),
    *(f"skiff.{name}" for name in _OWN),
)
_NONE, _NO_WORD = 2**15 - 1, 2**31 - 1
_ONE = 128


def vector(state: EmberwakeState, rules: Rules) -> Array:
    """float32 (FEATURES,), each from -1 to 1. It is worked out in 128ths, to be exact."""
    skiff, (x, y) = state.skiff, pixels(state.skiff)
    own = [
        x * 51 >> 8,
        y * 68 >> 8,
        (skiff.heat >> 4) * 41 >> 8,
        skiff.locked * _ONE,
        (skiff.reload <= 1) * _ONE,
        2 * skiff.safe,
        16 * jnp.minimum(state.lives, 8),
        25 * beacons_left(state),
        *(4 * flow for flow in marsh.current_at(state.level, x, y)),
    ]
    parts = [*_sectors(state), *_landmarks(state), *(jnp.int16(value)[None] for value in own)]
    return jnp.float32(jnp.clip(once(jnp.concatenate(parts)), -_ONE, _ONE)) * np.float32(1 / _ONE)


def beacons_left(state: EmberwakeState) -> Array:
    return jnp.sum(state.level.has_beacon & ~state.beacons.lit, dtype=jnp.int32)


def _nearness(distance: Array) -> Array:
    """From _ONE at no distance to 0 at 512 pixels. Two slopes keep the detail close by."""
    return jnp.maximum(jnp.maximum(_ONE - distance, (512 - distance) * 3 >> 5), 0)


def _sectors(state: EmberwakeState) -> list[Array]:
    """The nearest creature in each compass direction, by _OF_SECTOR."""
    creatures, ways, skiff = state.creatures, slots.numbers(8), pixels(state.skiff)
    x, y = pixels(creatures)
    dx, dy = x - skiff[0], y - skiff[1]
    seen = creatures.surfaced & (creatures.kind != s.HAAR) & ~marsh.in_fog(creatures, x, y)
    ranked = once((jnp.minimum(fixed.length(dx, dy) >> 2, 254) << 7) + SLOT)
    sector = once(jnp.where(seen, fixed.octant(dx, dy), -1))
    nearest = slots.least(jnp.where(sector == ways[:, None], ranked, _NONE))
    found = nearest != _NONE
    slot = once(jnp.where(found, nearest & 127, 0))
    them = jax.tree.map(lambda column: cells.take(column, slot), creatures)
    them = them.replace(kind=once(jnp.where(found, them.kind, 0)))

    dx, dy = (a - b for a, b in zip(pixels(them), skiff, strict=True))
    headings = jnp.asarray(ways * (fixed.TURN // 8))
    way_x, way_y = fixed.direction(headings)
    crossing, closing = fixed.direction(them.heading - headings)
    phase = jnp.where((them.kind == s.SKATER) | (them.kind == s.REEDPIPE), them.timer, them.radius)
    features = (
        _nearness(fixed.length(dx, dy)),
        ((dy >> 1) * way_x - (dx >> 1) * way_y) >> 4,
        -2 * closing,
        2 * crossing,
        phase,
    )
    kinds = [jnp.int16(them.kind == code) * _ONE for code in range(s.FLITTER, s.HAAR)]
    return [*(jnp.where(found, each, 0) for each in features), *kinds]


def _landmarks(state: EmberwakeState) -> list[Array]:
    """The nearest of each of _LANDMARKS: its direction's x and y, its nearness and a detail."""
    level, skiff, tail, pods = state.level, pixels(state.skiff), beads(state), state.pods
    haar_x, haar_y, haar_radius = marsh.fog_banks(state.creatures)

    def visible(markers: s.Markers) -> tuple[Array, ...]:
        x, y = pixels(markers)
        return (markers.life > 0) & ~marsh.in_fog(state.creatures, x, y), x, y, markers.life

    def nearest(present: Array, x: Array, y: Array, detail: Array) -> Array:
        # All that is wanted rides along in the low bits of the distance, which spares a lookup.
        dx, dy = x - skiff[0], y - skiff[1]
        high = (jnp.minimum(fixed.length(dx, dy) >> 2, 254) << 4) + jnp.minimum(detail >> 3, 15)
        word = jnp.int32(high) << 19 | jnp.int32((dx >> 1) + 512) << 9 | ((dy >> 1) + 256)
        return slots.least(jnp.where(present, word, _NO_WORD))

    groups = [
        (level.has_beacon & ~state.beacons.lit, *level.beacons, state.beacons.heat >> s.HEAT),
        (level.islets[2] > 0, *level.islets),
        visible(pods),
        (haar_radius > 0, haar_x, haar_y, haar_radius),
        visible(tail),
    ]
    words = jnp.stack([nearest(*group) for group in groups])
    dx, dy = (words >> 9 & 1023) - 512, (words & 511) - 256
    half = jnp.maximum(fixed.length(dx, dy), 1)
    features = (
        lax.div(dx * _ONE, half),
        lax.div(dy * _ONE, half),
        _nearness(2 * half),
        (words >> 19 & 15) * 8,
    )
    return [jnp.int16(jnp.where(words == _NO_WORD, 0, each)) for each in features]
