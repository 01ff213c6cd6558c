"""Food that changes, and the trees, dispensers and buttons that make more."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core import random
from jaxsim.core.masked import select
from jaxsim.envs.arena import building, placing
from jaxsim.envs.arena.balls import AWAKE
from jaxsim.envs.arena.kinds import NUMBERS, Label
from jaxsim.envs.arena.shapes import CLEAR, DOOR, SOLID, UNSEEN
from jaxsim.envs.arena.state import (
    ENDLESS,
    MARGIN,
    RADIUS,
    SIDE,
    ArenaState,
    Items,
    Spawners,
    Sphere,
    stack,
)
from jaxsim.geometry import planar
from jaxsim.geometry.spatial import Vec, squared_distance

_OPEN_TICKS = 75  # for which a door that shuts again stays open
_HIGHEST_DROP = 50  # of a button's ball, if its height is random
_PINCHED = 0.005  # an overlap that stops a ball growing


def more_to_come(spawners: Spawners) -> Array:
    return jnp.any((spawners.left > 0) & jnp.any(spawners.weights * spawners.stock > 0, axis=1))


def tick(key: Array, state: ArenaState) -> ArenaState:
    return _spawn(key, _work_doors_and_buttons(_change(state)))


def _change(state: ArenaState) -> ArenaState:
    food, balls, slabs = state.food, state.balls, state.slabs
    change: Any = food.change
    squared = squared_distance(slabs.shape, planar.pick(balls.at, np.s_[:, None]))
    pinched = (slabs.traits & SOLID > 0) & (squared < (balls.radius[:, None] - _PINCHED) ** 2)
    blocked = change.swells & ~change.hangs & (change.last > food.worth) & pinched.any(1)
    rate = jnp.where((state.ticks >= change.starts) & ~blocked, change.rate, 0)
    worth = jnp.clip(change.last, food.worth - rate, food.worth + rate)
    resized = change.swells & (worth != food.worth)
    radius = jnp.where(resized, jnp.maximum(worth / 2, 0.01), balls.radius)
    change = change._replace(hangs=change.hangs & (worth != change.last))
    return state.replace(
        food=food._replace(worth=worth, change=change),
        ball_table=balls._replace(radius=radius).table,
        # A ball that grows may reach a sleeping one.
        ball_room=jnp.where(jnp.any(resized & food.present), AWAKE, state.ball_room),
    )


def _work_doors_and_buttons(state: ArenaState) -> ArenaState:
    spawners: Any = state.spawners
    items, slabs = _items(state), state.slabs
    since = state.ticks - spawners.opens
    is_open = (since >= 0) & (
        (spawners.period >= ENDLESS) | (since % spawners.period < _OPEN_TICKS)
    )
    is_door = spawners.door[:, None] == np.arange(len(slabs.traits), dtype=np.int32)
    opened, is_door = jnp.any(is_door & is_open[:, None], 0), is_door.any(0)
    traits = jnp.where(opened, jnp.int32(UNSEEN | DOOR), SOLID | CLEAR | DOOR)
    traits = jnp.where(is_door & (slabs.traits > 0), traits, slabs.traits)
    moved = traits != slabs.traits
    label = jnp.where(opened, jnp.int32(Label.NOTHING), Label.SPAWNER.value)

    near = squared_distance(building.bounds(items), state.agent.at) < (RADIUS + MARGIN) ** 2
    pressed = near & (items.kind == NUMBERS["SpawnerButton"])
    starts = pressed & ~spawners.pressed & (spawners.due >= ENDLESS)
    due = jnp.where(starts, state.ticks + spawners.interval, spawners.due)
    return state.replace(
        spawners=spawners._replace(due=due, pressed=pressed),
        slab_table=slabs._replace(traits=traits).table,
        slab_label=jnp.where(moved, label, state.slab_label),
        ball_room=jnp.where(moved.any(), AWAKE, state.ball_room),
        agent=state.agent.replace(room=jnp.where(moved.any(), 0, state.agent.room)),
    )


def _spawn(key: Array, state: ArenaState) -> ArenaState:
    """Make the ball that is longest due. Any others wait for a later tick."""
    spawners: Any = state.spawners
    items, balls, draws = _items(state), state.balls, random.uniform(key, (5,))
    is_tree, is_button = (items.kind == NUMBERS[name] for name in ("SpawnerTree", "SpawnerButton"))
    spots = _spots(items, spawners, is_tree, is_button, draws)
    away = balls.at - planar.pick(spots, np.s_[:, None])
    crowded = state.food.present & (away.length < balls.radius + 0.4 * spawners.last[:, None])
    free = ~state.food.present & (np.arange(len(balls.radius)) < state.ball_slots)
    ready = (spawners.due <= state.ticks) & (spawners.left > 0) & (items.kind > 0) & free.any()
    ready &= is_button | ~crowded.any(1)

    number = jnp.argmin(jnp.where(ready, spawners.due, jnp.inf))
    acts = ready & (np.arange(len(ready)) == number)
    own: Any = jax.tree.map(lambda x: x[number], spawners)
    choice = jnp.argmax(jnp.cumsum(own.weights) > draws[3] * own.weights.sum())
    gives = ready.any() & (draws[4] < own.chance) & (own.stock[choice] * own.weights[choice] > 0)
    spent = gives & acts[:, None] & (np.arange(len(own.stock)) == choice)
    due = jnp.where(is_button, ENDLESS, state.ticks + spawners.interval)
    spawners = spawners._replace(
        left=spawners.left - acts,
        due=jnp.where(acts, due, spawners.due),
        stock=spawners.stock - spent,
    )

    item = Items(own.kinds[choice], width=own.first, first=own.first, last=own.last, rate=own.rate)
    food: Any = placing.food(Items(*stack(*item)), changes=True)
    food = food._replace(
        colour=jnp.where(own.colour < 0, food.colour, own.colour),
        change=food.change._replace(swells=own.rate > 0, hangs=own.rate > 0),
    )
    ball = Sphere(planar.pick(spots, number), own.first / 2, Vec(0, 0, 0), Vec(0, 0, 0))
    slot = gives & (np.arange(len(free)) == jnp.argmax(free))
    return state.replace(
        spawners=spawners,
        food=select(slot, food, state.food),
        ball_table=jnp.where(slot, ball.table[:, None], state.ball_table),
        ball_room=jnp.where(gives, AWAKE, state.ball_room),
    )


def _spots(items: Items, spawners: Spawners, is_tree: Array, is_button: Array, draws: Array) -> Vec:
    """Where each one's next ball would be."""
    radius = spawners.last / 2
    cos, sin = planar.direction(2 * np.pi * draws[0])
    reach = 1 + 1.2 * draws[1]
    branch = Vec(
        items.x + reach * cos, items.y + 0.68 * items.height - radius, items.z + reach * sin
    )
    x, y, z = (
        jnp.where(given < 0, draw * limit, given)
        for given, draw, limit in zip(
            spawners.spot.T, draws[:3], (SIDE, _HIGHEST_DROP, SIDE), strict=True
        )
    )
    chosen = Vec(jnp.clip(x, radius, SIDE - radius), y + radius, jnp.clip(z, radius, SIDE - radius))
    chamber = Vec(items.x, items.y + 0.25 + radius, items.z)
    return select(is_tree, branch, select(is_button, chosen, chamber))


def _items(state: ArenaState) -> Items:
    table: Any = state.spawner_table
    return Items(*table)
