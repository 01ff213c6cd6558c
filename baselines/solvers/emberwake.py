"""A player for Emberwake that looks a third of a second ahead."""

from typing import Any, ClassVar

import jax.numpy as jnp
import numpy as np
from flax import struct
from jax import Array

from jaxsim import Policy
from jaxsim.core import slots
from jaxsim.core.fusion import once
from jaxsim.core.policy import unwrap
from jaxsim.envs.emberwake import marsh
from jaxsim.envs.emberwake import state as s
from jaxsim.envs.emberwake.combat import meets_shell
from jaxsim.envs.emberwake.config import Rules
from jaxsim.envs.emberwake.creatures import beads
from jaxsim.envs.emberwake.skiff import EIGHTH, heading_of
from jaxsim.envs.emberwake.state import EmberwakeState, pixels
from jaxsim.geometry import fixed

_AHEAD = (2, 5, 9)  # the ticks at which each move is tested
_WARY = 30  # pixels of room below which a creature is a worry
_RANGE = 200  # of the shots that are worth their heat
_NOTICE = 6, 22  # ticks ahead at which to heed a skater's dash, and a pod's burst
_MOVES = slots.numbers(9)


class Pilot(Policy):
    """Makes for the nearest beacon that needs heat, dodging and shooting on the way.

    It sees through fog. All its sums are in integers, so it plays alike on every backend.
    """

    reads_state: ClassVar[bool] = True

    rules: Array
    always_move: bool = struct.field(pytree_node=False, default=False)

    def act(self, carry: Any, key: Array, obs: Any, state: Any) -> tuple[Any, Array]:
        state, rules = unwrap(state), Rules(self.rules)
        goal, feeding = _goal(state, rules)
        costs = _move_costs(state, goal, rules)
        aim, fires = _aim(state, feeding, rules)
        if self.always_move:
            return carry, jnp.int32(jnp.argmin(costs[1:]) * 8 + aim)
        return carry, jnp.int32(jnp.argmin(costs) * 9 + jnp.where(fires, aim + 1, 0))


def _goal(state: EmberwakeState, rules: Rules) -> tuple[Array, Array]:
    """Where to go, and whether that is near enough to be feeding it."""
    beacons, (x, y) = state.beacons, pixels(state.skiff)
    distance = fixed.length(state.level.beacons[0] - x, state.level.beacons[1] - y)
    near = distance < rules.beacon.reach
    # Fill a beacon to the brim before leaving it, so that it lasts.
    topping_up = near & (beacons.heat < rules.beacon.full - (2 << s.HEAT))
    wanted = state.level.has_beacon & (~beacons.lit | topping_up)
    best = jnp.argmin(jnp.where(wanted, distance, 2000))
    return state.level.beacons[:, best], near[best]


def _velocities(state: EmberwakeState, rules: Rules) -> tuple[Array, Array]:
    creatures, skater = state.creatures, rules.skater
    rests = (creatures.kind == s.SKATER) & (
        creatures.timer < skater.rest + skater.warning - _NOTICE[0]
    )
    speed = jnp.where(rests, 0, creatures.speed)
    return once(fixed.along(fixed.direction(creatures.heading), speed))


def _move_costs(state: EmberwakeState, goal: Array, rules: Rules) -> Array:
    """How bad each of the nine moves is: the way left to go, and how close things will come."""
    skiff, creatures, tail, pods = state.skiff, state.creatures, beads(state), state.pods
    ways = fixed.direction(heading_of(jnp.asarray(_MOVES)))
    step = fixed.along(ways, rules.skiff.speed * (_MOVES > 0))
    speed_x, speed_y = _velocities(state, rules)
    soon = (pods.life > 0) & (pods.life < rules.reedpipe.burst + _NOTICE[1])

    danger = jnp.zeros(len(_MOVES), jnp.int32)
    x, y = jnp.full(len(_MOVES), skiff.x), jnp.full(len(_MOVES), skiff.y)
    for ticks, passed in zip(_AHEAD, np.diff(_AHEAD, prepend=0).tolist(), strict=True):
        new_x, new_y = marsh.keep_in(x + step[0] * passed, y + step[1] * passed, rules.skiff.radius)
        aground = marsh.on_land(state.level, new_x >> s.FINE, new_y >> s.FINE, rules.skiff.radius)
        x, y = once((jnp.where(aground, x, new_x), jnp.where(aground, y, new_y)))
        moved = creatures.replace(x=creatures.x + speed_x * ticks, y=creatures.y + speed_y * ticks)
        for things, radius, present in (
            (moved, creatures.radius, creatures.solid),
            (tail, rules.coil.radius, tail.life > 0),
            (pods, rules.reedpipe.blast - _WARY // 2, soon),
        ):
            dx, dy = once(things.x) - x[:, None], once(things.y) - y[:, None]
            distance = fixed.length(dx >> s.FINE, dy >> s.FINE)
            worry = jnp.maximum(_WARY + radius + rules.skiff.radius - distance, 0) * present
            worry = jnp.minimum(worry, 2 * _WARY)
            danger += slots.total((worry * worry >> 4) * worry >> 6)
        if ticks == _AHEAD[1]:
            left = _way_left(state, goal, x >> s.FINE, y >> s.FINE, rules)
    return left + danger * (skiff.safe < 12)


def _way_left(state: EmberwakeState, goal: Array, x: Array, y: Array, rules: Rules) -> Array:
    """The distance to the goal's reach, and more if an islet is just ahead."""
    dx, dy = goal[0] - x, goal[1] - y
    distance = jnp.maximum(fixed.length(dx, dy), 1)
    probe = x + dx * 24 // distance, y + dy * 24 // distance
    hindered = marsh.on_land(state.level, *probe, rules.skiff.radius)
    hindered &= distance > rules.beacon.reach
    return jnp.maximum(distance - rules.beacon.reach // 2, 0) + 4 * hindered


def _aim(state: EmberwakeState, feeding: Array, rules: Rules) -> tuple[Array, Array]:
    """The compass direction, from 0, with the best target, and whether to fire."""
    skiff, creatures = state.skiff, state.creatures
    dx, dy = (a - b for a, b in zip(pixels(creatures), pixels(skiff), strict=True))
    flight = fixed.length(dx, dy) * 16 // rules.gun.speed
    speed_x, speed_y = _velocities(state, rules)
    lead = jnp.minimum(flight, 30)
    dx, dy = once((dx + (speed_x * lead >> s.FINE), dy + (speed_y * lead >> s.FINE)))
    way = once(fixed.octant(dx, dy))
    way_x, way_y = fixed.direction(way * EIGHTH)
    aside, distance = abs((dx >> 1) * way_y - (dy >> 1) * way_x) >> 5, fixed.length(dx, dy)

    target = creatures.solid & ~meets_shell(way * EIGHTH, creatures, rules)
    target &= (aside < creatures.radius + rules.gun.radius + 4) & (distance < _RANGE)
    target &= (creatures.kind != s.PUFFCAP) | (distance < 50)
    best = slots.least(jnp.where(target, distance * 8 + way, _RANGE * 8))

    # Heat is also fuel, so keep some even with nothing to shoot at.
    stokes = skiff.heat < jnp.where(feeding, s.FULL_HEAT // 2, s.FULL_HEAT * 5 // 8)
    has_room = skiff.heat + rules.gun.heat < s.FULL_HEAT
    return best & 7, has_room & (stokes | (best < _RANGE * 8))
