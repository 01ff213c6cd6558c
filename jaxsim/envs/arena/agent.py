"""The agent's motion."""

import jax
import jax.numpy as jnp
from jax import Array

from jaxsim.core import slots
from jaxsim.core.masked import Head, select, update_where
from jaxsim.envs.arena import buckets, contacts
from jaxsim.envs.arena.shapes import DEADLY, HOT
from jaxsim.envs.arena.state import (
    FAR,
    FLOOR,
    GRAVITY,
    MARGIN,
    RADIUS,
    TICK,
    TURN,
    Agent,
    ArenaState,
    Physics,
    Slabs,
    Sphere,
)
from jaxsim.geometry.spatial import Vec, squared_distance


def signed(choice: Array) -> Array:
    """A move or a turn as 0, 1 or -1."""
    return jnp.float32(choice == 1) - jnp.float32(choice == 2)


def tick(
    state: ArenaState, move: Array, turn: Array, physics: Physics, sizes: buckets.Buckets
) -> Agent:
    agent = state.agent
    kept = jnp.where(agent.grounded & (move == 0), jnp.float32(physics.brake), 1)
    thrust = jnp.where(agent.grounded, signed(move) * jnp.float32(physics.thrust), 0)
    velocity = agent.velocity * kept + agent.forward * thrust - Vec(0.0, GRAVITY * TICK, 0.0)
    sphere = contacts.move(Sphere(agent.at, RADIUS, velocity * jnp.float32(physics.drag)))
    yaw = agent.yaw + TURN * signed(turn)
    moved = Agent(
        at=sphere.at,
        velocity=sphere.velocity,
        yaw=yaw - 360 * jnp.floor(yaw / 360),
        grounded=agent.at.y < FLOOR + RADIUS + MARGIN,
        zone=jnp.int32(0),
        room=agent.room - (sphere.at - agent.at).length,
        shove=agent.shove._replace(block=jnp.int32(-1)),
    )
    near = ((moved.room <= 0) | state.blocks_moving) & ~state.over
    for inside, _, slabs in buckets.each(sizes, state):
        tables = Head(state.slab_table, slabs), state.block_table
        block = buckets.block(slabs, state)
        moved = update_where(near & inside, _meet_slabs, moved, agent.at, *tables, block=block)
    return select(state.over, agent, moved)


@jax.jit  # traced once, for one world and for a batch
def _meet_slabs(agent: Agent, before: Vec, slab_table: Array, block_table: Array) -> Agent:
    sphere = Sphere(agent.at, RADIUS, agent.velocity)
    contact = contacts.collide(before, sphere, slab_table, block_table)
    slabs, at = Slabs.of(slab_table), contact.sphere.at
    # All the zones that it is in tie, and the deadly one has the lowest label.
    zones, squared = slabs.traits & (DEADLY | HOT), squared_distance(slabs.shape, at)
    squared, zone = slots.lowest(
        jnp.where(zones > 0, jnp.maximum(squared, RADIUS**2), FAR), zones, 8
    )
    room = jnp.minimum(contact.gap, jnp.sqrt(squared) - RADIUS)
    return agent.replace(
        at=at,
        velocity=contact.sphere.velocity,
        grounded=agent.grounded | contact.grounded,
        zone=jnp.where(squared <= RADIUS**2, zone, 0),
        room=jnp.where(contact.rounds > 0, 0, room),
        shove=contact.shove,
    )
