"""Everything that can be seen, a row for each thing. Pictures are drawn from the same rows."""

from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core.fusion import interleave, once
from jaxsim.envs.emberwake import marsh
from jaxsim.envs.emberwake import state as s
from jaxsim.envs.emberwake.config import Rules
from jaxsim.envs.emberwake.creatures import beads, by_kind
from jaxsim.envs.emberwake.state import EmberwakeState, pixels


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
    "own": 5,  # the skiff, its gun, its shield, its lives and the current
}
_ENDS = np.cumsum(list(_SIZES.values())).tolist()
ROWS = {name: slice(end - _SIZES[name], end) for name, end in zip(_SIZES, _ENDS, strict=True)}
COLUMNS = ("mask", *Entities._fields)
SHAPE = _ENDS[-1], len(COLUMNS)


def _rows(shown: Any, kind: Any, x: Array, y: Array, heading: Any = 0, detail: Any = 0) -> Entities:
    columns = jnp.where(shown, kind, s.NOTHING), x, y, heading, detail
    return Entities(*(jnp.broadcast_to(column, x.shape).astype(jnp.int16) for column in columns))


def join(*parts: Entities) -> Entities:
    return Entities(*map(jnp.concatenate, zip(*parts, strict=True)))


def _unless_fogged(state: EmberwakeState, rows: Entities) -> Entities:
    hidden = marsh.in_fog(state.creatures, rows.x, rows.y) & (rows.kind != s.HAAR)
    return rows._replace(kind=once(jnp.where(hidden, s.NOTHING, rows.kind)))


def _per_second(speed: Array) -> Array:
    return speed * s.TICKS_PER_SECOND >> s.FINE


def creatures(state: EmberwakeState, rules: Rules) -> Entities:
    them = state.creatures
    kind = jnp.where(them.timer < 0, s.RIPPLE * rules.effects.ripples, them.kind)
    details = {
        s.SKATER: them.timer,
        s.PUFFCAP: them.radius,
        s.COIL: _per_second(them.speed),
        s.REEDPIPE: them.timer,
        s.HAAR: them.radius,
        s.RIPPLE: -them.timer,
    }
    heading = jnp.where(them.timer < 0, 0, them.heading)
    rows = _rows(them.kind != s.NOTHING, kind, *pixels(them), heading, by_kind(kind, details))
    return _unless_fogged(state, rows)


def small_things(state: EmberwakeState) -> Entities:
    """Beads, embers, bolts and pods' marks."""

    def markers(them: s.Markers, kind: int) -> Entities:
        return _rows(them.life > 0, kind, *pixels(them), detail=them.life)

    bolts = state.bolts
    rows = join(
        markers(beads(state), s.BEAD),
        markers(state.embers, s.EMBER),
        _rows(bolts.life > 0, s.BOLT, *pixels(bolts), bolts.heading, bolts.glanced),
        markers(state.pods, s.POD),
    )
    return _unless_fogged(state, once(rows))


def landmarks(state: EmberwakeState) -> Entities:
    """Beacons, islets and the skiff, which fog never hides."""
    level, skiff, beacons = state.level, state.skiff, state.beacons
    (x, y), (drift_x, drift_y, whirl) = pixels(skiff), _per_second(level.current)
    (beacon_x, beacon_y), (islet_x, islet_y, radius) = level.beacons, level.islets
    kind = jnp.where(beacons.lit, s.LIT_BEACON, s.BEACON)
    own = [
        (s.SKIFF, x, y, skiff.heading, skiff.heat >> s.HEAT),
        (s.GUN, x, y, skiff.aim, skiff.locked),
        (jnp.where(skiff.safe > 0, s.SHIELD, s.NOTHING), x, y, 0, skiff.safe),
        (s.LIVES, 0, 0, 0, jnp.minimum(state.lives, 255)),
        (s.CURRENT, s.WIDTH // 2 + drift_x, s.HEIGHT // 2 + drift_y, 0, 128 + whirl),
    ]
    return join(
        _rows(level.has_beacon, kind, beacon_x, beacon_y, 0, beacons.heat >> s.HEAT),
        _rows(radius > 0, s.ISLET, islet_x, islet_y, 0, radius),
        Entities(*(jnp.array(column, jnp.int16) for column in zip(*own, strict=True))),
    )


def entities(state: EmberwakeState, rules: Rules) -> Entities:
    """In the order of ROWS."""
    return join(creatures(state, rules), small_things(state), landmarks(state))


def table(state: EmberwakeState, rules: Rules, empty: bool = False) -> Array:
    """uint8 of SHAPE. A row is all zeros unless its mask is 1. For `empty`, see `drawing.draw`."""
    if empty:
        return jnp.pad(_bytes(landmarks(state)), ((ROWS["beacons"].start, 0), (0, 0)))
    parts = creatures(state, rules), small_things(state), landmarks(state)
    return jnp.concatenate([_bytes(rows) for rows in parts])


def _bytes(rows: Entities) -> Array:
    # x and y are in steps of 2.5 pixels, to fit.
    x, y, detail = rows.x * 51 >> 7, rows.y * 51 >> 7, jnp.minimum(rows.detail, 255)
    columns = 1, rows.kind, x, y, rows.heading >> 2, detail
    shown = rows.kind != s.NOTHING
    return interleave(once([jnp.uint8(jnp.where(shown, each, 0)) for each in columns]))
