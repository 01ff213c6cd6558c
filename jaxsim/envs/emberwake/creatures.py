"""How the creatures move. Each has a heading, and turns it towards what it wants."""

from collections.abc import Mapping

import jax
import jax.numpy as jnp
from jax import Array

from jaxsim.core import cells, slots
from jaxsim.core.fusion import once
from jaxsim.core.masked import select
from jaxsim.envs.emberwake import marsh
from jaxsim.envs.emberwake.config import Rules
from jaxsim.envs.emberwake.skiff import count_down
from jaxsim.envs.emberwake.state import (
    COIL,
    COILS,
    CREATURES,
    FINE,
    FLITTER,
    HAAR,
    PUFFCAP,
    REEDPIPE,
    REEDPIPES,
    SHELLBACK,
    SKATER,
    TAIL,
    Creatures,
    EmberwakeState,
    Markers,
    Trails,
    pixels,
)
from jaxsim.geometry import fixed

SLOT = slots.numbers(CREATURES)
BEAD_GAP = 8  # bits: beads are 16 pixels apart
_SWERVE = (SLOT % 2 * 2 - 1) * (fixed.TURN // 24)  # each tick, while something is in the way
_BEAT = 3 + SLOT % 4
_WOBBLE_CYCLE = 256


def by_kind(kind: Array, values: Mapping[int, Array | int], otherwise: Array | int = 0) -> Array:
    """A number for each creature. Selects vectorize, where a table lookup would not."""
    result = jnp.zeros_like(kind) + otherwise
    for code, value in values.items():
        result = jnp.where(kind == code, value, result)
    return result


def move(state: EmberwakeState, rules: Rules) -> Creatures:
    old, (x, y) = state.creatures, pixels(state.creatures)
    kind, skater = old.kind, rules.skater
    way = fixed.direction(old.heading)

    waits = (kind == SKATER) & (old.timer < skater.rest + skater.warning)
    dx, dy = fixed.along(way, jnp.where(waits, 0, old.speed))
    flow_x, flow_y = marsh.current_at(state.level, x, y)
    drifts = (kind == PUFFCAP) | (kind == HAAR)
    wanted = old.x + dx + jnp.where(drifts, flow_x, 0), old.y + dy + jnp.where(drifts, flow_y, 0)
    new_x, new_y = once(marsh.keep_in(*wanted, old.radius))
    aground = marsh.on_land(state.level, new_x >> FINE, new_y >> FINE, old.radius)
    aground = once(aground & (kind != HAAR))

    rate = {
        FLITTER: rules.flitter.turn,
        SKATER: jnp.where(old.timer < skater.rest, skater.turn, 0),
        SHELLBACK: rules.shellback.turn,
        COIL: rules.coil.turn,
    }
    goal_x, goal_y = _goals(state)
    turn = fixed.turn_towards(way, goal_x - x, goal_y - y, by_kind(kind, rate))
    # Each flitter leans left and right to a beat of its own, which keeps a swarm loose.
    leans, wobble = (old.timer * _BEAT + SLOT * 37) & 64 == 0, rules.flitter.wobble
    turn += jnp.where(kind == FLITTER, jnp.where(leans, wobble, -wobble), 0)
    # Always swerving the same way leads round an islet. A skater keeps to its line.
    hindered = (aground | marsh.at_edge(new_x, new_y, old.radius)) & (kind != SKATER)
    turn = jnp.where(hindered, _SWERVE, turn)

    active = old.surfaced & (kind != REEDPIPE)
    return old.replace(
        x=once(jnp.where(active & ~aground, new_x, old.x)),
        y=once(jnp.where(active & ~aground, new_y, old.y)),
        heading=once(jnp.where(active, (old.heading + turn) & (fixed.TURN - 1), old.heading)),
        timer=once(_next_timer(state, rules)),
    )


def _next_timer(state: EmberwakeState, rules: Rules) -> Array:
    old, skater = state.creatures, rules.skater
    cycles = {SKATER: skater.rest + skater.warning + skater.dash, REEDPIPE: rules.reedpipe.reload}
    timer = jnp.where(old.timer + 1 < by_kind(old.kind, cycles, _WOBBLE_CYCLE), old.timer + 1, 0)
    (x, y), (skiff_x, skiff_y) = pixels(old), pixels(state.skiff)
    crowds = fixed.within(x - skiff_x, y - skiff_y, rules.spawning.clearance)
    holds = ((old.timer == -1) & crowds) | ((old.timer >= 0) & (old.kind == PUFFCAP))
    return jnp.where(holds, old.timer, timer)


def swarmed(state: EmberwakeState) -> tuple[Array, Array, Array]:
    """The x, y and heat of the beacon that flitters favour."""
    slot = state.beacons.swarmed
    x, y = (cells.read(state.level.beacons, (jnp.int32(axis), slot)) for axis in range(2))
    return once((x, y, cells.take(state.beacons.heat, slot)))


def _goals(state: EmberwakeState) -> tuple[Array, Array]:
    """Flitters want the brightest light, coils the nearest ember, and the rest the skiff."""
    kind, skiff = state.creatures.kind, pixels(state.skiff)
    beacon_x, beacon_y, heat = swarmed(state)
    light = select(heat > state.skiff.heat, (beacon_x, beacon_y), skiff)
    goal = select(kind == FLITTER, once(light), skiff)

    meals = jax.tree.map(lambda column: cells.take(column, state.trails.meal), state.embers)
    meal_x, meal_y = once(select(meals.life > 0, pixels(meals), skiff))
    coil = jnp.where(kind == COIL, SLOT - COILS.start, -1)
    for i in range(len(meal_x)):
        goal = select(coil == i, (meal_x[i], meal_y[i]), goal)
    return goal


def follow(trails: Trails, before: Creatures, after: Creatures) -> Trails:
    """Note where each coil's head has got to. A ripple has all its beads beneath it."""
    before, after = (jax.tree.map(lambda column: column[COILS], each) for each in (before, after))
    travelled = trails.travelled + fixed.length(after.x - before.x, after.y - before.y)
    travelled = once(jnp.where(before.surfaced, travelled, -1))

    def extend(points: Array, head: Array) -> Array:
        onward = jnp.concatenate([head[None], points[:-1]])
        return jnp.where(travelled < 0, head, jnp.where(travelled >> BEAD_GAP, onward, points))

    x, y = extend(trails.x, after.x), extend(trails.y, after.y)
    return Trails(*once((x, y)), travelled & (2**BEAD_GAP - 1), trails.meal)


def beads(state: EmberwakeState) -> Markers:
    """The beads behind every coil's head, in one row. `life` is 1 for those that exist."""
    trails, coils = state.trails, jax.tree.map(lambda column: column[COILS], state.creatures)
    share = once(jnp.where(coils.surfaced & (coils.kind == COIL), trails.travelled, -1))
    share, count = once(jnp.tile(share >> (BEAD_GAP - 5), TAIL)), len(share)
    x, y = (
        points[count:] + ((points[:-count] - points[count:]) * share >> 5)
        for points in (trails.x.ravel(), trails.y.ravel())
    )
    return Markers(x, y, jnp.int16(share >= 0))


def lob(state: EmberwakeState, rules: Rules) -> Markers:
    """Each reedpipe sends a pod to where the skiff is, once its last has burst."""
    creatures, reedpipe = state.creatures, rules.reedpipe
    due = (creatures.kind == REEDPIPE) & (creatures.timer == reedpipe.reload >> 2)
    pods = state.pods.replace(life=count_down(state.pods.life))
    new = Markers(state.skiff.x, state.skiff.y, reedpipe.flight + reedpipe.burst)
    return once(select(due[REEDPIPES] & (pods.life == 0), new, pods))
