"""The arena's state and levels. Lengths are in Unity's units, and y is up."""

from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from flax import struct
from jax import Array

from jaxsim.envs.arena.kinds import Label, column
from jaxsim.geometry.planar import Floats, direction
from jaxsim.geometry.spatial import Prism, Vec

SIDE = 40.0  # the floor runs from 0 to this in x and z
FLOOR = -0.01  # its height
RADIUS = 0.5  # of the agent
TICK = 0.02  # seconds
GRAVITY = 9.81
TURN = 2.0  # degrees in a tick
MARGIN = 0.02  # things this close are touching
RIGHT, LEFT, FORWARD, BACK = 1, 2, 3, 6  # an action is a turn plus a move
ENDLESS = 1e9  # a count or a time that is never reached. Unlike infinity, it keeps a state finite
FAR = 1e4  # where empty slots are kept


class Physics(struct.PyTreeNode):
    """The constants that differ between builds of Animal-AI."""

    thrust: Floats  # speed added in a tick
    drag: Floats  # what a tick leaves of the agent's speed
    brake: Floats  # and what it leaves of that, with no move
    masses: Floats  # float32 (kinds,), as multiples of the agent's


PHYSICS = {
    "v4": Physics(1.0, 0.968, 0.9, column("mass")[1]),
    "v3": Physics(1.0, 0.968, 0.9, column("mass")[0]),
    "2021": Physics(0.6, 0.976, 1.0, column("mass")[0]),
}


class Items(NamedTuple):
    """One object or a row of them, as a file gives it. A negative place, yaw or size is random."""

    kind: Any = 0
    x: Any = -1
    y: Any = 0  # of the underside
    z: Any = -1
    yaw: Any = -1  # degrees, clockwise from +z
    width: Any = -1
    height: Any = -1
    length: Any = -1
    red: Any = -1
    green: Any = -1
    blue: Any = -1
    slope: Any = 0  # along its length, if it has come to rest on uneven supports
    speed: Any = 0  # at which a ball is launched
    first: Any = 0  # the worth of changing food
    last: Any = 0
    rate: Any = 0  # of that change, in a tick
    delay: Any = 0  # ticks before it begins

    @property
    def size(self) -> tuple[Any, Any, Any]:
        return self.width, self.height, self.length


class Terms(NamedTuple):
    """What an arena asks of the agent."""

    budget: Any  # float32, ticks for which full health lasts; 0 for ever
    pass_mark: Any  # float32
    frozen: Any  # int32, ticks before the agent may move
    flips: Any  # int32 (flips,), ticks at which the lights change
    blink: Any  # int32, ticks between changes that go on for ever, or 0
    merges: Any  # bool, whether passing leads on to another arena


class Spawners(NamedTuple):
    """Trees, dispensers and buttons. Each field has a row for each."""

    item: Any  # int32
    door: Any  # int32, its slab, or -1
    left: Any  # float32, balls still to come
    due: Any  # float32, the tick of the next; ENDLESS while a button waits to be pressed
    interval: Any  # float32, ticks from one ball to the next, or from a press to its ball
    first: Any  # float32, a new ball's diameter
    last: Any  # float32, and a ripe one's
    rate: Any  # float32, its growth in a tick
    colour: Any  # int32, or -1 for the ball's own
    opens: Any  # float32, the tick at which a door opens
    period: Any  # float32, ticks from one opening to the next; ENDLESS if it stays open
    chance: Any  # float32, that a press gives a ball
    spot: Any  # float32 (3,), where that ball appears; negative is random
    kinds: Any  # int32 (choices,), the balls that it chooses among
    weights: Any  # float32 (choices,)
    stock: Any  # float32 (choices,), how many of each remain
    pressed: Any  # bool, whether the agent is touching it


class Stage(NamedTuple):
    """One arena before its random choices. The last item is always empty."""

    items: Any  # float32 (fields, items), see `Items`
    fixed: Any  # int32, how many items are in place. The rest are placed at reset, in order
    count: Any  # int32, how many items there are
    agent: Any  # int32, which item
    starts: Any  # float32 (starts, 3), places to choose the agent's from
    num_starts: Any  # int32
    slab_item: Any  # int32 (slabs,), the item that each slot shows. Those of blocks are first
    slab_part: Any  # int32 (slabs,), in `kinds.PARTS`
    part_block: Any  # int32 (parts,), for the first slabs: the block that they move with, or -1
    ball_item: Any  # int32 (balls,)
    block_item: Any  # int32 (blocks,)
    needs: Any  # int32 (2,), slots for balls and for slabs
    seed: Any  # int32, which fixes the random choices unless it is 0
    terms: Terms
    spawners: Spawners | None  # None if no arena has food that changes or appears


class Level(NamedTuple):
    number: Any  # int32
    stages: Stage  # merged arenas, on a leading axis


class Slabs(NamedTuple):
    """The parts of everything that is not a sphere."""

    shape: Prism
    traits: Any  # int32, bits from `shapes`
    block: Any  # int32, the block that it is part of, or -1

    @classmethod
    def of(cls, table: Any) -> Slabs:
        return cls(Prism(*table[:10]), *(row.astype(np.int32) for row in table[10:]))

    @property
    def table(self) -> Array:
        return stack(*self.shape, self.traits, self.block)


class Sphere(NamedTuple):
    at: Vec  # of the centre
    radius: Any
    velocity: Vec
    spin: Any = None  # Vec, times the radius; None for the agent, which cannot roll

    @classmethod
    def of(cls, table: Any) -> Sphere:
        spin = Vec(*table[7:]) if len(table) > 7 else None
        return cls(Vec(*table[:3]), table[3], Vec(*table[4:7]), spin)

    @property
    def table(self) -> Array:
        return stack(*self.at, self.radius, *self.velocity, *self.spin)


class Blocks(NamedTuple):
    """The things that can be pushed. They stay upright."""

    x: Any  # of the centre of mass
    y: Any  # of the underside
    z: Any
    angle: Any  # radians, from x towards z
    vx: Any
    vy: Any
    vz: Any
    spin: Any
    give: Any  # the agent's mass over the block's
    spread: Any  # the mean squared distance of its mass from the upright axis

    def velocity_at(self, x: Any, z: Any) -> Vec:
        return Vec(self.vx - self.spin * (z - self.z), self.vy, self.vz + self.spin * (x - self.x))


class Change(NamedTuple):
    """How each ball's worth moves."""

    last: Array  # float32
    rate: Array  # float32, in a tick
    starts: Array  # float32, a tick
    swells: Array  # bool, whether the diameter follows
    hangs: Array  # bool, whether it is held in the air until it is ripe


class Food(NamedTuple):
    label: Array  # int32 (balls,), NOTHING once it is gone
    worth: Array  # float32 (balls,)
    ends: Array  # bool (balls,)
    colour: Array  # int32 (balls,)
    change: Change | None

    @property
    def present(self) -> Array:
        return self.label != Label.NOTHING

    @property
    def good(self) -> Array:
        return (self.label == Label.GOOD) | (self.label == Label.GOOD_MULTI)


class Shove(NamedTuple):
    """What the agent did to a block in the last tick, as changes to the agent's own velocity."""

    block: Any
    x: Any
    z: Any
    torque: Any


class Agent(struct.PyTreeNode):
    at: Vec  # float32, of the centre
    velocity: Vec  # float32
    yaw: Array  # float32, degrees clockwise from +z
    grounded: Array  # bool
    zone: Array  # int32, the trait of the zone that it is in, or 0
    room: Array  # float32, how far it can go before it could meet a slab. Zero it to move one
    shove: Shove

    @property
    def forward(self) -> Vec:
        cos, sin = direction(self.yaw * np.float32(np.pi / 180))
        return Vec(sin, 0.0, cos)

    @property
    def right(self) -> Vec:
        return Vec(self.forward.z, 0.0, -self.forward.x)


class ArenaState(struct.PyTreeNode):
    """Slabs, balls and blocks are each one table, so that a few worlds' can be fetched at once."""

    time: Array  # int32, steps
    ticks: Array  # int32, in this arena
    agent: Agent
    life: Array  # float32, health in units of which `full_life` are 100
    score: Array  # float32, the return so far
    over: Array  # bool
    terms: Terms
    slab_table: Array  # float32 (12, slabs)
    slab_label: Array  # int32 (slabs,)
    slab_colour: Array  # int32 (slabs,)
    ball_table: Array  # float32 (10, balls)
    ball_room: Array  # float32 (balls,), how far others can move before it wakes; negative if awake
    ball_slots: Array  # int32, how many slots this arena may fill
    food: Food
    block_table: Array  # float32 (10, blocks)
    part_offsets: Array  # float32 (3, parts), of the first slabs from their blocks
    blocks_moving: Array  # bool
    spawners: Spawners | None
    spawner_table: Array | None  # float32 (fields, spawners), their `Items`
    bucket: Array  # int32, see `buckets`
    level: Array  # int32
    stage: Array  # int32

    @property
    def slabs(self) -> Slabs:
        return Slabs.of(self.slab_table)

    @property
    def balls(self) -> Sphere:
        return Sphere.of(self.ball_table)

    @property
    def blocks(self) -> Blocks:
        return Blocks(*self.block_table)

    @property
    def full_life(self) -> Array:
        # Counting in ticks keeps the time budget exact.
        return jnp.where(self.terms.budget > 0, self.terms.budget, 1)

    @property
    def health(self) -> Array:
        return jnp.clip(100 * self.life / self.full_life, 0, 100)

    @property
    def passed(self) -> Array:
        return self.over & (self.score >= self.terms.pass_mark)

    @property
    def lit(self) -> Array:
        flips = jnp.sum(self.terms.flips <= self.ticks, dtype=jnp.int32)
        blinks = self.ticks // jnp.maximum(self.terms.blink, 1)
        return jnp.where(self.terms.blink > 0, blinks, flips) % 2 == 0


def stack(*rows: Any) -> Array:
    return jnp.stack(jnp.broadcast_arrays(*map(jnp.float32, rows)))
