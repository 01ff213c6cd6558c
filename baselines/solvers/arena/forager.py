"""A policy that has only the rays, the 7 numbers about its body, and its memory.

It works out its heading from how it moves, and maps what the rays meet. It eats the yellow food
that it finds, looks wherever it has not seen, and leaves green food, which ends the episode, until
last. A ray cannot tell a ramp from a wall, so when nothing else is left it tries walls.
"""

from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from flax import struct
from jax import Array

from baselines.solvers.arena import chart
from baselines.solvers.arena.chart import Chart
from baselines.solvers.arena.senses import Senses, steer
from jaxsim import Policy
from jaxsim.core.masked import select, update_where
from jaxsim.envs.arena.agent import signed
from jaxsim.envs.arena.kinds import Label
from jaxsim.envs.arena.state import FORWARD, TURN, stack
from jaxsim.geometry import planar
from jaxsim.geometry.spatial import Vec

_REPLAN = 4  # steps
_LOOKS = np.arange(1, 17, dtype=np.float32) * chart.CELL  # distances at which a way is judged
_TOP_SPEED = 16


class _Memory(NamedTuple):
    chart: Chart
    costs: Array  # int16, from each cell to the best thing to do
    at: Vec
    heading: Array  # radians from x towards z
    oriented: Array  # whether that is known yet
    steps: Array
    stalled: Array  # steps for which it has pushed and not moved
    way: Array  # float32 (2,), its last


class Forager(Policy):
    degrees: tuple[float, ...] = struct.field(pytree_node=False)  # of the rays, all the way round
    decision_period: int = struct.field(pytree_node=False)

    def init(self, key: Array, obs: Any, state: Any) -> _Memory:
        at, zero = Senses.of(obs, len(self.degrees)).at, jnp.int32(0)
        costs = jnp.zeros(chart.SHAPE, jnp.int16)
        way = jnp.zeros(2, jnp.float32)
        return _Memory(Chart.blank(), costs, at, jnp.float32(0), jnp.bool_(False), zero, zero, way)

    def act(self, carry: _Memory, key: Array, obs: Any, state: Any) -> tuple[_Memory, Array]:
        senses = Senses.of(obs, len(self.degrees))
        at, velocity, moved = senses.at, senses.velocity, senses.at - carry.at
        # A jump means that a merged arena has begun.
        jumped = moved.length > self.decision_period
        carry = update_where(jumped, lambda _, obs: self.init(key, obs, None), carry, obs)
        # At first it goes straight, so its heading is the angle between two views of its motion.
        found = jnp.arctan2(moved.z, moved.x) + jnp.arctan2(velocity.x, velocity.z)
        oriented = carry.oriented | (~jumped & (velocity.x**2 + velocity.z**2 > 0.25))
        heading = jnp.where(carry.oriented, carry.heading, found)
        forward = planar.direction(heading)
        ways = planar.direction(heading - np.radians(self.degrees).astype(np.float32))
        motion = planar.rotate((velocity.z, -velocity.x), *forward)

        stuck = carry.stalled > 3
        marked = chart.mark(carry.chart, senses, ways, oriented, stuck, carry.way)
        due = oriented & ((carry.steps % _REPLAN == 0) | stuck)
        costs = update_where(due, _replan, carry.costs, marked, at, senses.health, block=1)
        way, speed = _best_way(marked, costs, senses, ways, forward, motion, carry.way)
        climbing = (velocity.y > 0.3) & (motion[0] ** 2 + motion[1] ** 2 > 1)
        way = select(climbing, (carry.way[0], carry.way[1]), way)
        action = jnp.where(oriented, steer(way, speed, forward, motion), FORWARD)

        turn = signed(action % 3) * np.float32(np.radians(TURN) * self.decision_period)
        slow = moved.x**2 + moved.z**2 < 0.03**2
        stalled = jnp.where(slow & ~stuck, carry.stalled + (action >= FORWARD), 0) * oriented
        steps = carry.steps + oriented
        return _Memory(
            marked, costs, at, heading - turn, oriented, steps, stalled, stack(*way)
        ), action


def _replan(_: Array, marked: Chart, at: Vec, health: Array) -> Array:
    return chart.costs_to_go(marked, at, health)


def _best_way(
    marked: Chart,
    costs: Array,
    senses: Senses,
    ways: planar.Point,
    forward: planar.Point,
    motion: planar.Point,
    last: Array,
) -> tuple[planar.Point, Array]:
    """The ray along which the costs fall the most, and a safe speed for it."""
    at, label, distance = senses.at, senses.label, senses.distance
    cells = chart.cells(at, ways, _LOOKS)
    clear = distance[:, None] > _LOOKS
    tolls = chart.tolls(marked.level(at)[cells])
    tolls = jnp.where(clear, jnp.minimum(tolls, chart.HOT_TOLL), tolls)
    harmful = (label == Label.BAD) | (label == Label.DEATH_ZONE) | (label == Label.BAD_MULTI)
    harm = at.x + distance * ways[0], at.z + distance * ways[1]
    # How far each way goes before it passes close to something harmful.
    along, aside = planar.rotate(
        (harm[0] - at.x, harm[1] - at.z), ways[0][:, None], -ways[1][:, None]
    )
    close = harmful & (along > 0.3 * distance) & (jnp.abs(aside) < jnp.minimum(0.4, distance))
    safe = jnp.where(close, along, 50).min(1)

    total = costs[cells] + 0.8 * jnp.cumsum(jnp.float32(tolls), axis=1)
    total = jnp.where(safe[:, None] > _LOOKS, total, 1e6)
    lined_up = jnp.abs(ways[0] * forward[0] + ways[1] * forward[1])
    kept_on = ways[0] * last[0] + ways[1] * last[1]
    best = jnp.argmin(total.min(1) - 8 * lined_up - 8 * kept_on)
    reach = _LOOKS[0] * (1 + jnp.argmin(total[best]))

    pace = jnp.sqrt(motion[0] ** 2 + motion[1] ** 2)
    drifting = jnp.argmax(ways[0] * motion[0] + ways[1] * motion[1])
    room = jnp.minimum(safe[best], jnp.where(pace > 2, safe[drifting], 50))
    speed = jnp.minimum(jnp.minimum(5 + 2.5 * reach, 3 * room - 0.5), _TOP_SPEED)
    return (ways[0][best], ways[1][best]), speed
