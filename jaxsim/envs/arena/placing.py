"""The start of an arena: random objects find room among the fixed ones, on the device."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.core import random
from jaxsim.core.masked import select
from jaxsim.envs.arena import buckets, building
from jaxsim.envs.arena.balls import AWAKE
from jaxsim.envs.arena.building import DRAWS, SLACK, about, pick
from jaxsim.envs.arena.kinds import NOTHING, Label
from jaxsim.envs.arena.shapes import SOLID
from jaxsim.envs.arena.state import (
    FLOOR,
    Agent,
    ArenaState,
    Blocks,
    Change,
    Food,
    Items,
    Physics,
    Shove,
    Slabs,
    Sphere,
    Stage,
    stack,
)
from jaxsim.geometry.spatial import Vec, beside

_TRIES, _AGENT_TRIES = 20, 100


def begin(key: Array, stage: Stage, physics: Physics, sizes: buckets.Buckets) -> ArenaState:
    seeded = jnp.stack([stage.seed, stage.seed]).astype(jnp.uint32)
    words = jnp.where(stage.seed == 0, jax.random.key_data(key), seeded)
    items = _place(jax.random.wrap_key_data(words, impl="threefry2x32"), stage)
    zero, agent = jnp.float32(0), pick(items, stage.agent)

    owners = pick(items, stage.slab_item)
    shape, traits = building.prisms(owners, stage.slab_part)
    count, painted = len(stage.part_block), building.part_field(stage.slab_part, "colour")
    block = jnp.pad(stage.part_block, (0, len(traits) - count), constant_values=-1)
    slabs = Slabs(shape, traits, jnp.where(owners.kind == NOTHING, -1, block))
    blocks = _blocks(pick(items, stage.block_item), physics)
    balls = pick(items, stage.ball_item)
    ahead = building.frame(balls)
    launch = Vec(-ahead.sin, 0.0, ahead.cos) * balls.speed
    spawners = None if stage.spawners is None else pick(items, stage.spawners.item)
    return ArenaState(
        time=jnp.int32(0),
        ticks=jnp.int32(0),
        agent=Agent(
            at=building.centres(agent),
            velocity=Vec(zero, zero, zero),
            yaw=agent.yaw,
            grounded=jnp.bool_(False),
            zone=jnp.int32(0),
            room=zero,
            shove=Shove(jnp.int32(-1), zero, zero, zero),
        ),
        life=jnp.where(stage.terms.budget > 0, stage.terms.budget, 1),
        score=zero,
        over=jnp.bool_(False),
        terms=stage.terms,
        slab_table=slabs.table,
        slab_label=jnp.int32(jnp.where(traits == 0, Label.NOTHING.value, about(owners, "label"))),
        slab_colour=jnp.where(painted < 0, colours(owners), jnp.int32(painted)),
        ball_table=Sphere(building.centres(balls), balls.width / 2, launch, Vec(0, 0, 0)).table,
        ball_room=jnp.full(len(stage.ball_item), AWAKE),
        ball_slots=stage.needs[0],
        food=food(balls, stage.spawners is not None),
        block_table=stack(*blocks),
        part_offsets=_offsets(slabs, blocks, count),
        blocks_moving=jnp.any(slabs.block >= 0),
        spawners=stage.spawners,
        spawner_table=None if spawners is None else stack(*spawners),
        bucket=buckets.number(sizes, stage.needs),
        level=jnp.int32(0),
        stage=jnp.int32(0),
    )


def colours(items: Items) -> Array:
    own, chosen = about(items, "colour"), map(jnp.int32, (items.red, items.green, items.blue))
    return jnp.where(own < 0, sum(x << 16 - 8 * i for i, x in enumerate(chosen)), jnp.int32(own))


def food(balls: Items, changes: bool) -> Food:
    worth = jnp.where(balls.rate > 0, balls.first, about(balls, "worth") * balls.width)
    swells = about(balls, "swells") > 0
    change = Change(balls.last, balls.rate, balls.delay, swells, jnp.zeros_like(swells))
    label, ends = jnp.int32(about(balls, "label")), about(balls, "ends") > 0
    return Food(label, worth, ends, colours(balls), change if changes else None)


def _place(key: Array, stage: Stage) -> Items:
    given, (first_key, key) = jnp.asarray(stage.items), random.split(key)
    draws = random.uniform(first_key, (DRAWS, given.shape[1]))
    numbers = np.arange(given.shape[1], dtype=np.int32)

    def attempt(carry: Any) -> Any:
        table, index, tries, turn = carry
        draws, is_agent = random.uniform(key, (DRAWS + 1,), turn), index == stage.agent
        item = Items(*given[:, index])
        start = jnp.asarray(stage.starts)[jnp.int32(draws[-1] * stage.num_starts)]
        item = select(is_agent, item._replace(x=start[0], y=start[1], z=start[2]), item)
        item = building.resolve(item, draws[:-1])

        shape, traits = building.prisms(Items(*table[:, stage.slab_item]), stage.slab_part)
        traits = jnp.where(stage.slab_item < index, traits, 0)
        spheres = building.hits_spheres(item, Items(*table), numbers == stage.agent)
        barred = building.outside(item) | jnp.any(spheres & (numbers < index))
        barred |= building.hits_slabs(item, shape, traits, is_agent).any()
        done = ~barred | (tries + 1 >= jnp.where(is_agent, _AGENT_TRIES, _TRIES))

        # A wall lands on what is beneath it. An agent that found no room stands on top.
        depth, _, top = beside(shape, building.bounds(item).plan)
        under = (depth > 0) & (traits & SOLID > 0) & (is_agent | (top < item.y + SLACK))
        lands = (about(item, "settles") > 0) | (is_agent & barred)
        item = item._replace(
            y=jnp.where(lands, jnp.where(under, top, FLOOR).max(), item.y),
            kind=jnp.where(barred & ~is_agent, NOTHING, item.kind),
        )
        table = table.at[:, index].set(stack(*item))
        return table, index + done, jnp.where(done, 0, tries + 1), turn + 1

    start = stack(*building.resolve(Items(*given), draws)), stage.fixed, jnp.int32(0), jnp.int32(0)
    return Items(*lax.while_loop(lambda carry: carry[1] < stage.count, attempt, start)[0])


def _blocks(items: Items, physics: Physics) -> Blocks:
    x, z, x_spread, z_spread = about(items, "balance")
    x, z = building.frame(items).at(x * items.width, z * items.length)
    mass = jnp.asarray(physics.masses, jnp.float32)[jnp.int32(items.kind)]
    spread = x_spread * items.width**2 + z_spread * items.length**2
    angle, give = items.yaw * np.float32(-np.pi / 180), 1 / jnp.maximum(mass, 0.01)
    return Blocks(x, items.y, z, angle, 0, 0, 0, 0, give, jnp.maximum(spread, 0.01))


def _offsets(slabs: Slabs, blocks: Blocks, count: int) -> Array:
    if not count:
        return jnp.zeros((3, 0), jnp.float32)
    parts = Slabs.of(slabs.table[:, :count])
    block = Blocks(*stack(*blocks).at[:, parts.block].get(mode="clip"))
    x, z = parts.shape.plan.local((block.x, block.z))
    return stack(-x, parts.shape.bottom - block.y, -z)
