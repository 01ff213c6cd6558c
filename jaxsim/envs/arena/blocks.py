"""The motion of pushable things, which slide, turn and fall, and stay upright."""

from functools import reduce
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core import slots
from jaxsim.core.fusion import once
from jaxsim.core.masked import Head, update_where
from jaxsim.envs.arena import buckets
from jaxsim.envs.arena.contacts import BLOCK_FRICTION
from jaxsim.envs.arena.shapes import SOLID
from jaxsim.envs.arena.state import (
    FAR,
    FLOOR,
    GRAVITY,
    SIDE,
    TICK,
    ArenaState,
    Blocks,
    Shove,
    Slabs,
    stack,
)
from jaxsim.geometry import planar
from jaxsim.geometry.planar import Box
from jaxsim.geometry.spatial import Prism, beside

_STEP = 0.06  # the highest ledge that a block rides over
_SLOP = 1e-3  # an overlap that is let be
_TOPPLE = 0.9  # how nearly its supports must all lie to one side for a block to slide off


def tick(state: ArenaState, sizes: buckets.Buckets) -> ArenaState:
    if not state.block_table.size:
        return state
    shove = state.agent.shove
    awake = state.blocks_moving | ((shove.block >= 0) & (jnp.abs(shove.x) + jnp.abs(shove.z) > 0))
    offsets, parts = state.part_offsets, np.s_[:8, : state.part_offsets.shape[1]]
    current = state.block_table, state.slab_table[parts], state.blocks_moving
    for inside, _, slabs in buckets.each(sizes, state):
        scene = Head(state.slab_table, slabs), Head(offsets, slabs)
        current = update_where(awake & inside, _slide, current, shove, *scene, block=4)
    slab_table = state.slab_table.at[parts].set(current[1])
    return state.replace(block_table=current[0], slab_table=slab_table, blocks_moving=current[2])


def pose(slab_table: Array, block_table: Array, offsets: Array) -> Array:
    """The slabs, with each part of a block where its block is."""
    count = offsets.shape[1]
    parts = Slabs.of(slab_table[:, :count])
    block = Blocks(*block_table.at[:, parts.block].get(mode="clip"))
    cos, sin = planar.direction(block.angle)
    frame = Box(block.x, block.z, cos, sin, 0.0, 0.0)
    bottom = block.y + offsets[1]
    top = bottom + (parts.shape.top - parts.shape.bottom)
    posed = stack(*frame.at(offsets[0], offsets[2]), *frame[2:4], *parts.shape[4:6], bottom, top)
    return slab_table.at[:8, :count].set(jnp.where(parts.block >= 0, posed, slab_table[:8, :count]))


@jax.jit  # traced once, for one world and for a batch
def _slide(current: Any, shove: Shove, slab_table: Array, offsets: Array) -> tuple[Array, ...]:
    """The next blocks, the places of their parts, and whether any still moves."""
    block_table, places, _ = current
    old, count = Blocks(*block_table), offsets.shape[1]
    numbers = np.arange(block_table.shape[1], dtype=np.int32)
    origin = Slabs.of(slab_table[:, :count]).shape.plan.centre
    blocks = old._replace(
        x=old.x + TICK * old.vx, z=old.z + TICK * old.vz, angle=old.angle + TICK * old.spin
    )
    table = pose(slab_table, stack(*blocks), offsets)
    slabs, parts = Slabs.of(table), Slabs.of(table[:, :count, None])
    member = parts.block[:, 0] == numbers[:, None]  # (blocks, parts)

    depth, bottom, top = beside(slabs.shape, parts.shape.plan)  # (parts, slabs)
    meets = (slabs.traits & SOLID > 0) & (slabs.block != parts.block) & (depth > _SLOP)
    low = top <= parts.shape.bottom + _STEP
    in_the_way = meets & ~low & (bottom < parts.shape.top - _STEP)
    nearest, obstacle = slots.nearest(jnp.where(in_the_way, 1 / (1 + jnp.abs(depth)), 2))
    blocks, pressed = _separate(blocks, table, member, origin, obstacle, nearest < 2)

    share = jnp.where(numbers == shove.block, blocks.give, 0)
    blocks = blocks._replace(
        vx=blocks.vx + share * shove.x,
        vz=blocks.vz + share * shove.z,
        spin=blocks.spin + share * shove.torque / blocks.spread,
    )
    rests = jnp.where(meets & low & (depth > 10 * _SLOP), top - offsets[1][:, None], -FAR)
    blocks = _rest(blocks, slabs, member, once(rests))

    motion = sum(jnp.abs(speed) for speed in (*blocks[4:8], *old[4:8], blocks.y - old.y))
    moving = jnp.any(member.any(1) & ((motion > 1e-5) | pressed))
    block_table = stack(*blocks)
    posed = pose(slab_table[:, :count], block_table, offsets)[:8]
    return block_table, places.at[:, :count].set(posed), moving


def _separate(
    blocks: Blocks, table: Array, member: Array, origin: Any, obstacle: Array, found: Array
) -> tuple[Blocks, Array]:
    """Push each part out of its deepest obstacle and out of the fence, with no friction."""
    parts, other = Slabs.of(table[:, : len(found)]), Slabs.of(table[:, obstacle])
    plan, block_table = parts.shape.plan, stack(*blocks)
    x, z = (jnp.where(place < SIDE / 2, -SIDE, jnp.float32(2 * SIDE)) for place in plan.centre)
    fences = Box(x, plan.y, 1, 0, SIDE, 2 * SIDE), Box(plan.x, z, 1, 0, 2 * SIDE, SIDE)
    boxes = jax.tree.map(stack, other.shape.plan, *fences)  # (3, parts)
    (way_x, way_z), depth, point = once(planar.separation(plan, boxes, origin))
    first = np.arange(3)[:, None] == 0
    active = (depth > _SLOP) & (found | ~first)

    def side(number: Array) -> tuple[Array, Array, Array]:
        """A block's lever, how much it yields, and its speed along the way out."""
        block = Blocks(*block_table.at[:, number].get(mode="clip"))
        lever = (point[0] - block.x) * way_z - (point[1] - block.z) * way_x
        velocity = block.velocity_at(*point)
        speed = velocity.x * way_x + velocity.z * way_z
        return lever, block.give * (1 + lever**2 / block.spread), speed

    lever, yields, speed = side(parts.block)
    other_yields, other_speed = (
        jnp.where(first & (other.block >= 0), value, 0) for value in side(other.block)[1:]
    )
    needs = depth, jnp.maximum(other_speed - speed, 0)
    amounts = once([jnp.where(active, x, 0) / (yields + other_yields + 1e-9) for x in needs])
    parted = (amount * way for amount in amounts for way in (way_x, way_z, lever))
    changes = once(stack(*(sum(each) for each in (*parted, jnp.float32(active)))))
    # A block takes the mean of its contacts, so that two along one wall do not count double.
    *totals, contacts = slots.total(jnp.where(member, changes[:, None], 0))
    x, z, turn, vx, vz, spin = (total * blocks.give / jnp.maximum(contacts, 1) for total in totals)
    blocks = blocks._replace(
        x=blocks.x + x,
        z=blocks.z + z,
        angle=planar.wrap(blocks.angle + turn / blocks.spread),
        vx=blocks.vx + vx,
        vz=blocks.vz + vz,
        spin=blocks.spin + spin / blocks.spread,
    )
    return blocks, contacts > 0


def _rest(blocks: Blocks, slabs: Slabs, member: Array, rests: Array) -> Blocks:
    """Fall, or rub on what is beneath. `rests` (parts, slabs) is where each would stop a block."""
    by_part = (jnp.where(own[:, None], row, -FAR) for own, row in zip(member.T, rests, strict=True))
    rests = once(reduce(jnp.maximum, by_part))  # (blocks, slabs)
    ground = jnp.maximum(rests.max(1), FLOOR)
    vy = blocks.vy - GRAVITY * TICK
    landed, raised = blocks.y + TICK * vy <= ground, ground > FLOOR
    bears = raised[:, None] & (rests > ground[:, None] - _STEP)

    def mean(values: Array) -> Array:
        return jnp.where(bears, values, 0).sum(1) / jnp.maximum(jnp.float32(bears).sum(1), 1)

    lean = [mean(way) for way in _ways_from(slabs.shape, blocks.x[:, None], blocks.z[:, None])]
    topples = lean[0] ** 2 + lean[1] ** 2 > _TOPPLE**2
    carriers = Blocks(*jnp.where(slabs.block >= 0, stack(*blocks)[:, slabs.block], 0))
    carried = mean(carriers.vx), mean(carriers.vz)
    slip = blocks.vx - carried[0], blocks.vz - carried[1]
    # Sliding and turning draw on the same friction.
    speed = jnp.sqrt(slip[0] ** 2 + slip[1] ** 2 + blocks.spread * blocks.spin**2)
    lost = jnp.minimum(BLOCK_FRICTION * GRAVITY * TICK / (speed + 1e-9), 1) * (landed & ~topples)
    push = jnp.float32(landed & topples) * (GRAVITY * TICK / 2)
    return blocks._replace(
        y=jnp.where(landed, ground, blocks.y + TICK * vy),
        vx=blocks.vx - lost * slip[0] + push * lean[0],
        vy=jnp.where(landed, 0, vy),
        vz=blocks.vz - lost * slip[1] + push * lean[1],
        spin=blocks.spin * (1 - lost),
    )


def _ways_from(shape: Prism, x: Array, z: Array) -> tuple[Array, Array]:
    """Unit vectors from each slab to a point, from above. They are zero over the slab."""
    near = planar.nearest_point(shape.plan, (x, z))
    distance = jnp.maximum(planar.distance(near, (x, z)), 0.01)
    return (x - near[0]) / distance, (z - near[1]) / distance
