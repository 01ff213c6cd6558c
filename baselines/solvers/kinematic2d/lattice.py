"""Breadth-first search over the poses that whole steps reach, 32 of them to a machine word.

The environment tests only where a step ends, so a path over free poses is sure to work.
"""

from itertools import product
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.envs.kinematic2d import rules
from jaxsim.envs.kinematic2d.state import KinematicState, Robot
from jaxsim.envs.kinematic2d.task import Task
from jaxsim.geometry.planar import Box, Floats, contains, join, overlap_span, overlaps, pick, wrap

SPACING, HEADINGS = 0.0499, 32  # just under the longest step, and exactly the widest turn
_TURN = 2 * np.pi / HEADINGS
_WORD = 32
_MARGIN = 1e-4
_MAX_HELD = 2  # solids; more are carried, but are not steered round obstacles

# The moves to a node's neighbours as (column, row, heading). Earlier ones win a tie.
_MOVES = np.array(
    sorted(product((-1, 0, 1), repeat=3), key=lambda move: (abs(move[2]), -move.count(0))), np.int32
)
_CELL = np.array(list(product((0, 1), repeat=3)), np.int32)
_CELL_SIZE = np.array([SPACING, SPACING, _TURN], np.float32)


class Lattice(NamedTuple):
    """Node (column, row, heading) is bit `column` of a uint32 (words, HEADINGS, rows) set."""

    origin: Robot  # the pose of node (0, 0, 0)
    reached: Array  # (horizon, words, HEADINGS, rows): the nodes within each number of steps

    def pose(self, nodes: Array) -> Robot:
        return _pose(self.origin, *jnp.moveaxis(nodes, -1, 0))

    def around(self, pose: Robot) -> Array:
        """int32 (8, 3): the nodes of the cell that holds a pose. Each is one step from it."""
        offsets = (jnp.stack(pose[:3]) - jnp.stack(self.origin[:3])) / _CELL_SIZE
        return jnp.floor(offsets).astype(jnp.int32) + _CELL

    def can_reach(self, pose: Robot) -> Array:
        return _has(self.reached[-1], self.around(pose)).any()

    def path_to(self, pose: Robot) -> tuple[Array, Array]:
        """The nodes (horizon, 3) of a shortest path to beside a pose, and how many count."""
        nodes = self.around(pose)
        waits = jnp.sum(~jax.vmap(_has, (0, None))(self.reached, nodes), 0, dtype=jnp.int32)

        def back(node: Array, earlier: Array) -> tuple[Array, Array]:
            beside = node + _MOVES
            node = beside[jnp.argmax(_has(earlier, beside))]
            return node, node

        path = lax.scan(back, nodes[jnp.argmin(waits)], self.reached, reverse=True)[1]
        return path, waits.min() + 1


def explore(task: Task, state: KinematicState, horizon: int) -> Lattice:
    """Where the robot can go with its arm drawn in and its load in hand."""
    robot = state.robot
    column, row = (jnp.floor(place / SPACING).astype(jnp.int32) for place in robot[:2])
    x, y = robot.x - column * SPACING, robot.y - row * SPACING
    origin = robot._replace(x=x, y=y, arm=jnp.float32(task.body.base_radius))
    free = _free_nodes(task, state, origin)
    start = jnp.zeros_like(free).at[column // _WORD, 0, row].set(1 << jnp.uint32(column % _WORD))

    def spread(nodes: Array, _: None) -> tuple[Array, Array]:
        # No node on the rim is free, so what rolls round from the far side is empty.
        wide = nodes | nodes << 1 | nodes >> 1
        wide |= jnp.roll(nodes, 1, 0) >> (_WORD - 1) | jnp.roll(nodes, -1, 0) << (_WORD - 1)
        for axis in (1, 2):
            wide = lax.optimization_barrier(wide)
            wide |= jnp.roll(wide, 1, axis) | jnp.roll(wide, -1, axis)
        return nodes | wide & free, nodes

    return Lattice(origin, lax.scan(spread, start, length=horizon)[1])


def _free_nodes(task: Task, state: KinematicState, origin: Robot) -> Array:
    words = int(task.size[0] / SPACING) // _WORD + 1
    rows = np.arange(int((task.base_limit or task.size[1]) / SPACING) + 1, dtype=np.float32)
    still = state.solids._replace(x=jnp.where(state.held, -100, state.solids.x))

    columns = np.arange(words * _WORD, dtype=np.float32)
    base = task.body.parts(_pose(origin, columns, rows[:, None], 0)).base.grown(_MARGIN)
    hit = ~contains(task.base_room, base) | overlaps(base, pick(still, np.s_[:, None, None])).any(0)
    bits = hit.reshape(len(rows), words, _WORD) << np.arange(_WORD, dtype=np.uint32)
    blocked = jnp.sum(bits, -1, dtype=jnp.uint32).T[:, None]

    # Sliding along a row, a box meets each obstacle over one span, which is a run of bits.
    tools = jax.vmap(lambda heading: _tools(task, state, _pose(origin, 0, 0, heading)), out_axes=1)(
        np.arange(HEADINGS, dtype=np.float32)
    )
    tools = jax.tree.map(lambda x: jnp.repeat(x, len(rows), axis=1), tools.grown(_MARGIN))
    tools = tools._replace(y=tools.y + SPACING * np.tile(rows, HEADINGS))
    first = _WORD * np.arange(words, dtype=np.int32)[:, None]

    def columns_hit(obstacle: Box) -> tuple[Array, ...]:
        """(tools, HEADINGS x rows): the first column, and the one after the last."""
        ends = (
            jnp.clip(end / SPACING + 1, 0, len(columns)) for end in overlap_span(tools, obstacle)
        )
        return tuple(jnp.int32(end) for end in ends)

    def add(hit: Array, spans: tuple[Array, ...]) -> tuple[Array, None]:
        for low, high in zip(*spans, strict=True):
            hit |= _bits_from(low - first) & ~_bits_from(high - first)
        return hit, None

    spans = lax.map(columns_hit, join(still, task.walls))
    hit = lax.scan(add, jnp.zeros((words, HEADINGS * len(rows)), jnp.uint32), spans)[0]
    return ~(blocked | hit.reshape(words, HEADINGS, len(rows)))


def _tools(task: Task, state: KinematicState, robot: Robot) -> Box:
    """The gripper and what it holds. A spare place repeats the gripper."""
    gripper = task.body.parts(robot).gripper
    if not task.movable.any():
        return join(gripper)
    order = jnp.argsort(~state.held)[:_MAX_HELD]
    tools = join(gripper, pick(rules.carry(task, state, robot), order))
    used = jnp.concatenate([jnp.ones(1, bool), state.held[order]])
    return jax.tree.map(lambda row: jnp.where(used, row, row[0]), tools)


def _pose(origin: Robot, column: Floats, row: Floats, heading: Floats) -> Robot:
    x, y = origin.x + SPACING * column, origin.y + SPACING * row
    return origin._replace(x=x, y=y, theta=wrap(origin.theta + _TURN * heading))


def _bits_from(first: Array) -> Array:
    """A word whose bits from `first` upwards are set. A shift by 32 leaves none."""
    return np.uint32(2**_WORD - 1) << jnp.clip(first, 0, _WORD).astype(jnp.uint32)


def _has(nodes: Array, places: Array) -> Array:
    column, row, heading = jnp.moveaxis(places, -1, 0)
    word = nodes.at[column // _WORD, heading % HEADINGS, row].get(mode="clip")
    return word >> (column % _WORD).astype(jnp.uint32) & 1 == 1
