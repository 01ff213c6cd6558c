"""The balls' motion. One that has come to rest sleeps until something could have reached it."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core import slots
from jaxsim.core.masked import Head, select, update_slots
from jaxsim.envs.arena import buckets, contacts
from jaxsim.envs.arena.state import FAR, GRAVITY, TICK, ArenaState, Sphere
from jaxsim.geometry.spatial import Vec

AWAKE = np.float32(-1)

_SPIN_CAP = 7  # radians in a second
_SPIN_KEPT = 1 - 0.05 * TICK
# As in Unity, a ball that has been slow for a while is stopped.
_SLOW, _SLOW_TICKS, _AT_REST = 0.1, 20, 1e-3


def tick(state: ArenaState, sizes: buckets.Buckets) -> ArenaState:
    free, change = state.food.present, state.food.change
    if change is not None:
        free &= ~change.hangs
    speeds = jnp.where(free & (state.ball_room < 0), sum(map(jnp.abs, state.balls.velocity)), 0)
    room = state.ball_room - jnp.where(state.ball_room < 0, 0, TICK * slots.greatest(speeds))
    awake = free & ((room < 0) | state.blocks_moving)
    current, before = (state.ball_table, room), state.ball_table[:7]
    for inside, balls, slabs in buckets.each(sizes, state):
        others = Head(before, balls), Head(free, balls)
        tables = Head(state.slab_table, slabs), state.block_table
        block = buckets.block(slabs, state)
        current = update_slots(awake & inside, _roll, current, *others, *tables, block=block)
    return state.replace(ball_table=current[0], ball_room=current[1])


@jax.jit  # traced once, for one world and for a batch
def _roll(
    own: tuple[Array, Array],
    slot: Array,
    ball_table: Array,
    free: Array,
    slab_table: Array,
    block_table: Array,
) -> tuple[Array, Array]:
    ball = Sphere.of(own[0])
    before = ball.at
    ball, room = _knock(ball, ball_table, free & (np.arange(len(free), dtype=np.int32) != slot))
    ball = ball._replace(
        velocity=ball.velocity - Vec(0.0, GRAVITY * TICK, 0.0),
        spin=(ball.spin * _SPIN_KEPT).at_most(_SPIN_CAP * ball.radius),
    )
    ball = contacts.collide(before, contacts.move(ball), slab_table, block_table).sphere
    # One slow tick may be the top of a flight, so the last one counts too.
    speeds = ball.velocity, Sphere.of(own[0]).velocity, ball.spin.replace(y=0.0)
    squared = sum(speed.dot(speed) for speed in speeds)
    drowsy = jnp.where(squared < 2 * _SLOW**2, own[1] + 1 / _SLOW_TICKS, AWAKE)
    rests = (squared < _AT_REST**2) | (drowsy >= 0)
    ball = select(rests, ball._replace(velocity=contacts.STILL, spin=contacts.STILL), ball)
    return ball.table, jnp.where(rests, jnp.maximum(room, 0), drowsy)


def _knock(ball: Sphere, ball_table: Array, counts: Array) -> tuple[Sphere, Array]:
    """Take this ball's half of a meeting with the nearest other, and say how far away that is."""
    others = Sphere.of(ball_table)
    reach = jnp.maximum((ball.at - others.at).length - others.radius, 0)
    reach, nearest = slots.nearest(jnp.where(counts, reach, FAR))
    other = Sphere.of(ball_table.at[:, nearest].get(mode="promise_in_bounds"))
    away, gap = ball.at - other.at + Vec(0.0, 1e-7, 0.0), reach - ball.radius
    normal, allowed = away * (1 / away.length), jnp.maximum(gap, 0) / TICK
    ball = contacts.press(ball, normal, other.velocity, allowed=allowed, share=0.5)
    return ball._replace(at=ball.at + normal * jnp.clip(-gap / 2, 0, 0.1)), gap
