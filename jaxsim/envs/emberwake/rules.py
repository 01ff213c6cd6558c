"""One tick of the game, from the skiff's move to the score."""

import jax.numpy as jnp
from jax import Array, lax

from jaxsim.core import slots
from jaxsim.core.fusion import once
from jaxsim.core.masked import select
from jaxsim.envs.emberwake import combat, creatures, skiff, spawning
from jaxsim.envs.emberwake.config import Rules
from jaxsim.envs.emberwake.skiff import count_down
from jaxsim.envs.emberwake.state import (
    BEACONS,
    BOLTS,
    CREATURES,
    EMBERS,
    FINE,
    NOTHING,
    PODS,
    ROOM,
    TAIL,
    Beacons,
    Bolts,
    Creatures,
    EmberwakeState,
    Level,
    Markers,
    Skiff,
    Trails,
)

MAX_COUNT = 2_000_000_000  # the score and the level's number stop here
_MAX_CLOCK = 30_000


def _zeros(count: int, *shape: int) -> list[Array]:
    return [jnp.zeros(shape, jnp.int16)] * count


def begin(level: Level, lives: Array | int) -> EmberwakeState:
    """A game at the start of `level`."""
    zero, no, (x, y) = jnp.int16(0), jnp.bool_(False), level.start << FINE
    unlit = jnp.zeros(BEACONS, bool)
    return EmberwakeState(
        time=jnp.int32(0),
        score=jnp.int32(0),
        lives=jnp.int32(lives),
        finished=jnp.int32(0),
        level=level,
        skiff=Skiff(x, y, zero, zero, zero, no, zero, zero, zero),
        creatures=Creatures(*_zeros(7, CREATURES)),
        trails=Trails(*_zeros(2, TAIL + 1, ROOM["coil"]), *_zeros(2, ROOM["coil"])),
        bolts=Bolts(*_zeros(5, BOLTS)),
        embers=Markers(*_zeros(3, EMBERS)),
        pods=Markers(*_zeros(3, PODS)),
        beacons=Beacons(jnp.zeros(BEACONS, jnp.int16), unlit, unlit, zero),
        waiting=level.opening,
        stirring=jnp.int32(0),
        bounty=level.budget,
        clock=zero,
        pause=zero,
        won=no,
    )


def go_on(state: EmberwakeState, level: Level) -> EmberwakeState:
    """The same game at the start of its next level."""
    kept = {"time": state.time, "score": state.score, "finished": state.finished}
    return begin(level, state.lives).replace(**kept)


def tick(
    key: Array, state: EmberwakeState, move: Array, aim: Array, godmode: Array, rules: Rules
) -> EmberwakeState:
    """Play one tick, or sit out one of a pause. `move` and `aim` are from 0 to 8."""
    played = _play(key, state, move, aim, godmode, rules)
    waited = state.replace(pause=count_down(state.pause))
    stands = once((state.pause > 0) | state.won | (state.lives <= 0))
    return select(stands, waited, played).replace(time=state.time + 1)


def _play(
    key: Array, state: EmberwakeState, move: Array, aim: Array, godmode: Array, rules: Rules
) -> EmberwakeState:
    # A slot that is emptied in this tick waits for the next, so nothing seems to become another.
    old = state
    sailed = skiff.sail(state.skiff, move, state.level, rules)
    armed, bolts = skiff.fire(sailed, state.bolts, aim, rules)
    state = state.replace(skiff=armed, bolts=bolts)
    state = skiff.shed(state, (sailed.x != old.skiff.x) | (sailed.y != old.skiff.y), rules)

    moved = creatures.move(state, rules)
    state = state.replace(
        creatures=moved,
        trails=creatures.follow(state.trails, state.creatures, moved),
        pods=creatures.lob(state, rules),
    )
    state, earned = combat.clash(state, rules)
    state = _tend_beacons(state, earned, rules)
    hurt = combat.is_struck(state, rules) & (state.skiff.safe == 0) & ~godmode & ~state.won
    state = _suffer(state, once(hurt), old.embers.life == 0, rules)
    state = state.replace(embers=skiff.drift(state.embers, state.level))
    return spawning.spawn(key, state, old.creatures.kind == NOTHING, rules)


def _tend_beacons(state: EmberwakeState, earned: Array, rules: Rules) -> EmberwakeState:
    """Drain the beacons, see which burn, and add up the tick's score."""
    beacons, points = state.beacons, rules.score
    heat = once(jnp.maximum(beacons.heat - combat.drained(state, rules), 0))
    order = slots.numbers(BEACONS)
    appeal = heat + jnp.where((order == beacons.swarmed) & (heat > 0), rules.flitter.loyalty, 0)
    swarmed = slots.least((-appeal & -8) | order) & 7
    lit = heat >= jnp.where(beacons.lit, jnp.maximum(rules.beacon.out, 1), rules.beacon.lit)
    won = (lit | ~state.level.has_beacon).all()
    earned = jnp.minimum(earned, state.bounty)
    early = jnp.int32(jnp.maximum(points.par - state.clock, 0))
    gain = (
        jnp.sum(lit & ~beacons.scored, dtype=jnp.int32) * points.beacon
        + jnp.int32(earned) * points.creature
        + won * (points.level + lax.div(points.speed * early, jnp.int32(points.par)))
    )
    return state.replace(
        beacons=Beacons(heat, lit, beacons.scored | lit, swarmed),
        score=jnp.minimum(state.score + gain, MAX_COUNT),
        finished=state.finished + won,
        bounty=state.bounty - earned,
        clock=jnp.minimum(state.clock + 1, _MAX_CLOCK),
        pause=won * rules.effects.level_pause,
        won=won,
    )


def _suffer(state: EmberwakeState, hurt: Array, vacant: Array, rules: Rules) -> EmberwakeState:
    """Lose a life, if the skiff is hurt."""
    boat = state.skiff.replace(safe=count_down(state.skiff.safe))
    doused = boat.replace(heat=jnp.int16(0), locked=jnp.bool_(False), safe=rules.skiff.safety)
    return state.replace(
        lives=state.lives - hurt,
        skiff=select(hurt, doused, boat),
        embers=skiff.scatter(boat, hurt * boat.heat, state.embers, vacant, rules),
        pause=jnp.where(hurt, rules.effects.life_pause, state.pause),
    )
