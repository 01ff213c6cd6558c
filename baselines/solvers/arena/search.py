"""A search for a way to pass, in the arena's own rules.

It keeps an archive of the best state found in each cell of a coarse grid over everything that
moves, as Go-Explore does. Each round takes states that are new or promising, and drives from each
towards food, a part of the scenery or a spot nearby. Nothing in it knows of ramps or tools.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from baselines.solvers.arena.senses import steer
from jaxsim.core import random, slots
from jaxsim.core.masked import select
from jaxsim.envs.arena import blocks
from jaxsim.envs.arena.shapes import SOLID
from jaxsim.envs.arena.state import ENDLESS, FAR, SIDE, ArenaState, Slabs, stack
from jaxsim.geometry import planar

Step = Callable[[Array, ArenaState, Array], ArenaState]  # key, state, action

LEG, MAX_LEGS = 12, 512  # a route is made of legs of this many steps
_DRIVES, _LEGS = 64, 4  # in one round, and of one drive
_NODES, _CELLS = 16384, 1 << 17


class Route(NamedTuple):
    actions: Array  # int8 (MAX_LEGS, LEG)
    marks: Array  # float32 (MAX_LEGS, 2), where the agent should be after each leg
    legs: Array  # int32

    @classmethod
    def empty(cls, legs: int = MAX_LEGS) -> Route:
        return cls(
            jnp.zeros((legs, LEG), jnp.int8), jnp.zeros((legs, 2), jnp.float32), jnp.int32(0)
        )


class _Node(NamedTuple):
    state: ArenaState  # without its scenery
    parent: Array
    drive: Route  # from the parent
    depth: Array  # legs from the root
    cells: Array  # int32 (3,), of the scene alone, with the agent's place, and with its motion too
    eaten: Array  # the worth of the food that is gone
    gap: Array  # to the nearest food
    stirred: Array  # how far the food is from where it was at the root


class _Archive(NamedTuple):
    nodes: _Node
    size: Array
    best: Array  # float32 (_CELLS,), the highest score in each of the finest cells
    tries: Array  # int32 (_CELLS,), drives that began in each of the coarser ones
    members: Array  # int32 (_CELLS,), nodes in each
    winner: Array  # the node that passes, or -1
    rounds: Array


def search(key: Array, root: ArenaState, step: Step, rounds: Array) -> tuple[Route, Array]:
    """A route that passes, or an empty one, and how many of the `rounds` it took."""
    first = _describe(root, root, jnp.int32(0), Route.empty(_LEGS), jnp.int32(0))
    archive = _Archive(
        jax.tree.map(lambda x: jnp.zeros((_NODES, *x.shape), x.dtype).at[0].set(x), first),
        jnp.int32(1),
        jnp.full(_CELLS, -jnp.inf, jnp.float32),
        jnp.zeros(_CELLS, jnp.int32),
        jnp.zeros(_CELLS, jnp.int32),
        jnp.int32(-1),
        jnp.int32(0),
    )

    def goes_on(archive: _Archive) -> Array:
        has_room = archive.size <= _NODES - _DRIVES * _LEGS
        return (archive.winner < 0) & (archive.rounds < rounds) & has_room

    def one_round(archive: _Archive) -> _Archive:
        choose_key, drive_key = random.split(random.fold_in(key, archive.rounds))
        chosen = _choose(choose_key, archive)
        starts = jax.tree.map(lambda x: x[chosen], archive.nodes)
        drive = partial(_drive, root, step)
        found = jax.vmap(drive)(random.keys(drive_key, _DRIVES), chosen, starts)
        found = jax.tree.map(lambda x: x.reshape(_DRIVES * _LEGS, *x.shape[2:]), found)
        tries = archive.tries.at[starts.cells[:, :2]].add(1)
        return _keep(archive._replace(tries=tries, rounds=archive.rounds + 1), found, root)

    archive = lax.while_loop(goes_on, one_round, archive)
    return _trace(archive.nodes, jnp.maximum(archive.winner, 0)), archive.rounds


def _choose(key: Array, archive: _Archive) -> Array:
    """Where to drive from. Each round weighs promise against novelty in a new way."""
    nodes, draws = archive.nodes, random.uniform(key, (5 + _DRIVES,))
    scene, place, motion = nodes.cells.T
    greed, pull, stir, spread = draws[:4] ** 2
    weight = (
        12 * greed * nodes.eaten
        - 0.6 * pull * nodes.gap
        + 3 * stir * nodes.stirred
        - 3 * spread * jnp.log1p(jnp.float32(archive.tries[scene]))
        - 2 * jnp.log(2 + jnp.float32(archive.tries[place]))
        - jnp.log1p(jnp.float32(archive.members[place]))
        + 6 * draws[4] * (nodes.state.score - nodes.eaten)
    )
    live = (np.arange(_NODES) < archive.size) & (nodes.state.score >= archive.best[motion])
    weight = jnp.where(live, weight, -1e9)
    totals = jnp.cumsum(jnp.exp(weight - weight.max()))
    chosen = jnp.searchsorted(totals, draws[5:] * totals[-1]).astype(jnp.int32)
    return jnp.minimum(chosen, archive.size - 1)


def _drive(root: ArenaState, step: Step, key: Array, parent: Array, start: _Node) -> _Node:
    """The node at the end of each leg."""
    state = start.state.replace(**{name: getattr(root, name) for name in _SCENERY})
    if root.block_table.size:
        table = blocks.pose(root.slab_table, state.block_table, root.part_offsets)
        state = state.replace(slab_table=table)

    def leg(carry: Any, key: Array) -> tuple[Any, _Node]:
        state, aim, drive = carry
        aim_key, change_key, step_key = random.split(key, 3)
        there = planar.distance(aim.spot, (state.agent.at.x, state.agent.at.z)) < 1.5
        changes = (drive.legs == 0) | there | (random.uniform(change_key) < 0.15)
        aim = select(changes, _new_aim(aim_key, state), aim)

        def one_step(state: ArenaState, key: Array) -> tuple[ArenaState, Array]:
            action = _act(aim, state)
            return step(key, state, action), action.astype(jnp.int8)

        state, actions = lax.scan(one_step, state, random.keys(step_key, LEG))
        now = (np.arange(_LEGS) == drive.legs)[:, None]
        mark = stack(state.agent.at.x, state.agent.at.z)
        actions, marks = select(now, (actions, mark), drive[:2])
        drive = Route(actions, marks, drive.legs + 1)
        return (state, aim, drive), _describe(root, state, parent, drive, start.depth + drive.legs)

    no_aim = jax.tree.map(jnp.zeros_like, jax.eval_shape(_new_aim, key, state))
    return lax.scan(leg, (state, no_aim, Route.empty(_LEGS)), random.keys(key, _LEGS))[1]


class _Aim(NamedTuple):
    for_food: Array
    spot: planar.Point  # or else where to go
    liking: Array  # float32 (balls,), which scales the distance to each
    speed: Array
    reverse: Array
    settles: Array  # whether it stops as soon as it has eaten enough


def _new_aim(key: Array, state: ArenaState) -> _Aim:
    at, (own_key, ball_key, slab_key) = state.agent.at, random.split(key, 3)
    kind, u, v, reach, speed, reverse, fancy = random.uniform(own_key, (7,))
    cos, sin = planar.direction(2 * np.pi * u)
    nearby = at.x + (2 + 30 * reach**2) * cos, at.z + (2 + 30 * reach**2) * sin

    slabs = state.slabs
    odds = jnp.where(slabs.block >= 0, 8, jnp.where(slabs.shape.top_slope != 0, 4, 1))
    luck = random.uniform(slab_key, slabs.block.shape) / odds
    luck *= 2 + planar.distance(slabs.shape.plan.centre, (at.x, at.z))
    number = slots.nearest(jnp.where(slabs.traits & SOLID > 0, luck, FAR))[1]
    plan = Slabs.of(state.slab_table[:, number]).shape.plan
    on = plan.at((2 * u - 1) * (plan.half_width + 0.7), (2 * v - 1) * (plan.half_height + 0.7))
    # Going on past the spot pushes what is there, or takes a ramp at speed.
    beyond = 1 + 12 * reach / (planar.distance(on, (at.x, at.z)) + 0.1) * (fancy < 0.5)
    through = at.x + (on[0] - at.x) * beyond, at.z + (on[1] - at.z) * beyond
    ahead = at.x + 30 * state.agent.velocity.x, at.z + 30 * state.agent.velocity.z

    spot = select(kind < 0.6, through, select(kind < 0.68, ahead, nearby))
    spot = select((kind < 0.6) & (plan.x > 2 * SIDE), nearby, spot)
    liking = 1 + 8 * fancy**3 * random.uniform(ball_key, state.food.worth.shape)
    speed = jnp.where(kind > 0.98, -1, jnp.where(speed > 0.6, 30, 2 + 25 * speed))
    reverse = jnp.where(reverse < 0.1, jnp.float32(-1), 0)
    return _Aim(kind < 0.3, spot, liking, speed, reverse, fancy > 0.3)


def _act(aim: _Aim, state: ArenaState) -> Array:
    agent, balls = state.agent, state.balls
    distance = (balls.at - agent.at).length
    wanted = state.food.good & (~state.food.ends | _enough(state, state.food.worth))
    distance, number = slots.nearest(jnp.where(wanted, distance * aim.liking, FAR))
    x, _, z, _, vx, _, vz = state.ball_table[:7, number]
    lead = jnp.minimum(distance / 15, 1)
    x, z = select(aim.for_food & wanted.any(), (x + lead * vx, z + lead * vz), aim.spot)
    forward, velocity = ((vector.x, vector.z) for vector in (agent.forward, agent.velocity))
    action = steer((x - agent.at.x, z - agent.at.z), aim.speed, forward, velocity, aim.reverse)
    return jnp.where((aim.speed < 0) | (aim.settles & idling_passes(state)), 0, action)


def idling_passes(state: ArenaState) -> Array:
    """Whether the score would still pass after health has run out."""
    return _enough(state, -state.health / 100 - 1 / state.full_life) & (state.terms.budget > 0)


def _enough(state: ArenaState, more: Array) -> Array:
    return state.score + more >= state.terms.pass_mark


_SCENERY = "slab_table", "slab_label", "slab_colour", "part_offsets", "spawner_table"


def _describe(
    root: ArenaState, state: ArenaState, parent: Array, drive: Route, depth: Array
) -> _Node:
    agent, food, balls, pushed = state.agent, state.food, state.balls, state.blocks
    good, forward = food.good, agent.forward
    scene = _hash(
        *(jnp.where(good, place / 2, -1) for place in balls.at),
        *(place / 2 for place in (pushed.x, 4 * pushed.y, pushed.z, 4 * pushed.angle)),
    )
    if state.spawners is not None:  # waiting may be what it takes
        scene += _hash(state.ticks / 100, state.spawners.due >= ENDLESS)
    place = scene + _hash(stack(agent.at.x / 2, 3 * agent.at.y, agent.at.z / 2)) * 31
    axis = 1.4 * (forward.x**2 - forward.z**2), 2.8 * forward.x * forward.z
    motion = place + _hash(stack(agent.velocity.x / 9, agent.velocity.z / 9, *axis)) * 977
    away, moved = (balls.at - agent.at).length, (balls.at - root.balls.at).length
    return _Node(
        state.replace(**dict.fromkeys(_SCENERY)),
        parent,
        drive,
        depth,
        jnp.int32(jnp.stack([scene, place + 1, motion]) % _CELLS),
        jnp.where(root.food.present & ~food.present, food.worth, 0).sum(),
        jnp.where(good, away, 2 * SIDE).min(),
        jnp.where(good, jnp.minimum(moved, 8), 0).max(),
    )


def _hash(*values: Array) -> Array:
    """Of the nearest whole numbers."""
    whole = jnp.int32(jnp.round(jnp.hstack(values))).astype(jnp.uint32)
    counters = whole + np.arange(len(whole), dtype=np.uint32) * np.uint32(65599)
    return jnp.sum(random.bits_at(jax.random.key(0), counters), dtype=jnp.uint32)


def _keep(archive: _Archive, found: _Node, root: ArenaState) -> _Archive:
    state, cell = found.state, found.cells[:, 2]
    food, score = state.food, state.score
    worth = jnp.where(food.good, food.worth, 0)
    to_be_had = jnp.where(food.ends, 0, worth).sum(1) + jnp.where(food.ends, worth, 0).max(1)
    hopeful = _enough(state, to_be_had) | (root.spawners is not None)
    resting = (state.agent.velocity.length < 0.5) & (state.agent.zone == 0) & ~state.over
    enough = resting & idling_passes(state) & ~idling_passes(root)
    passes = (state.passed | enough) & (found.depth <= MAX_LEGS)
    fit = hopeful & ~state.over & (found.depth < MAX_LEGS) & (score > archive.best[cell] + 0.005)
    rank = jnp.argsort(jnp.argsort(-score))
    beaten = jnp.any((cell == cell[:, None]) & fit & (rank < rank[:, None]), axis=1)
    kept = passes | (fit & ~beaten)
    numbers = jnp.where(kept, archive.size + jnp.cumsum(kept, dtype=jnp.int32) - 1, _NODES)
    return archive._replace(
        nodes=jax.tree.map(lambda xs, x: xs.at[numbers].set(x, mode="drop"), archive.nodes, found),
        size=archive.size + jnp.sum(kept, dtype=jnp.int32),
        best=archive.best.at[cell].max(jnp.where(kept, score, -jnp.inf)),
        members=archive.members.at[found.cells[:, 1]].add(jnp.int32(kept)),
        winner=jnp.where(passes.any(), numbers[jnp.argmax(jnp.where(passes, score, -jnp.inf))], -1),
    )


def _trace(nodes: _Node, last: Array) -> Route:
    def earlier(carry: tuple[Array, Any]) -> tuple[Array, Any]:
        number, route = carry
        drive = jax.tree.map(lambda x: x[number], nodes.drive)
        legs = jnp.arange(_LEGS, dtype=jnp.int32)
        legs = jnp.where(legs < drive.legs, nodes.depth[number] - drive.legs + legs, MAX_LEGS)
        route = jax.tree.map(lambda xs, x: xs.at[legs].set(x, mode="drop"), route, drive[:2])
        return nodes.parent[number], route

    route = lax.while_loop(lambda carry: carry[0] > 0, earlier, (last, Route.empty()[:2]))[1]
    return Route(*route, nodes.depth[last])
