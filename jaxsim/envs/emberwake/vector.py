"""The egocentric vector: what is nearest to the skiff, and how the skiff itself is doing."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.core import cells, slots
from jaxsim.core.fusion import once
from jaxsim.envs.emberwake import marsh
from jaxsim.envs.emberwake import state as s
from jaxsim.envs.emberwake.creatures import SLOT, beads
from jaxsim.envs.emberwake.state import EmberwakeState, pixels
from jaxsim.geometry import fixed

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


def vector(state: EmberwakeState, empty: bool = False) -> Array:
    """float32 (FEATURES,), each from -1 to 1, in exact 128ths. For `empty`, see `drawing.draw`."""
    skiff, (x, y) = state.skiff, pixels(state.skiff)
    own = [
        x * 51 >> 8,
        y * 68 >> 8,
        (skiff.heat >> 4) * 41 >> 8,
        skiff.locked * _ONE,
        (skiff.reload <= 1) * _ONE,
        2 * skiff.safe,
        16 * jnp.minimum(state.lives, 8),
        25 * state.beacons_left,
        *(4 * flow for flow in marsh.current_at(state.level, x, y)),
    ]
    sectors = [jnp.zeros(len(_WAYS) * len(_OF_SECTOR), jnp.int16)] if empty else _sectors(state)
    parts = [*sectors, *_landmarks(state, empty), *(jnp.int16(value)[None] for value in own)]
    return jnp.float32(jnp.clip(once(jnp.concatenate(parts)), -_ONE, _ONE)) * np.float32(1 / _ONE)


def _nearness(distance: Array) -> Array:
    """From _ONE at no distance to 0 at 512 pixels. Two slopes keep the detail close by."""
    return jnp.maximum(jnp.maximum(_ONE - distance, (512 - distance) * 3 >> 5), 0)


def _sectors(state: EmberwakeState) -> list[Array]:
    """The nearest creature in each compass direction, by _OF_SECTOR."""
    creatures, ways, skiff = state.creatures, slots.numbers(8), pixels(state.skiff)
    x, y = pixels(creatures)
    dx, dy = x - skiff[0], y - skiff[1]
    seen = creatures.solid & ~marsh.in_fog(creatures, x, y)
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
        2 * closing,
        2 * crossing,
        phase,
    )
    kinds = [jnp.int16(them.kind == code) * _ONE for code in range(s.FLITTER, s.HAAR)]
    return [*(jnp.where(found, each, 0) for each in features), *kinds]


def _landmarks(state: EmberwakeState, empty: bool) -> list[Array]:
    """The nearest of each of _LANDMARKS: its direction's x and y, its nearness and a detail."""
    level, skiff = state.level, pixels(state.skiff)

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
    ]
    if not empty:
        banks = marsh.fog_banks(state.creatures)
        groups += [visible(state.pods), (banks[2] > 0, *banks), visible(beads(state))]
    absent = [jnp.int32(_NO_WORD)] * (len(_LANDMARKS) - len(groups))
    words = jnp.stack([nearest(*group) for group in groups] + absent)
    dx, dy = (words >> 9 & 1023) - 512, (words & 511) - 256
    half = jnp.maximum(fixed.length(dx, dy), 1)
    features = (
        lax.div(dx * _ONE, half),
        lax.div(dy * _ONE, half),
        _nearness(2 * half),
        (words >> 19 & 15) * 8,
    )
    return [jnp.int16(jnp.where(words == _NO_WORD, 0, each)) for each in features]
