"""What a game consists of. Arrays are int16 unless they say otherwise.

Things that move are placed in sixteenths of a pixel, and fixed things and radii in pixels.
Times are in ticks, and headings are those of `geometry.fixed`.
"""

from typing import Any

from flax import struct
from jax import Array

WIDTH, HEIGHT = 640, 480  # pixels
FINE = 4  # bits below the pixel
TICKS_PER_SECOND = 30
HEAT = 7  # bits below one of heat
FULL_HEAT = 100 << HEAT
NOWHERE = -1000  # the x and y of an absent islet or beacon, in pixels

KINDS = (
    *("nothing", "flitter", "skater", "puffcap", "shellback", "coil", "reedpipe", "haar"),
    *("bead", "ripple", "pod", "ember", "bolt", "beacon", "lit_beacon", "islet"),
    *("skiff", "gun", "shield", "lives", "current"),
)
NOTHING, FLITTER, SKATER, PUFFCAP, SHELLBACK, COIL, REEDPIPE, HAAR = range(8)
BEAD, RIPPLE, POD, EMBER, BOLT, BEACON, LIT_BEACON, ISLET = range(8, 16)
SKIFF, GUN, SHIELD, LIVES, CURRENT = range(16, 21)
CAST = KINDS[FLITTER : HAAR + 1]

CREATURES, BOLTS, EMBERS, BEACONS, ISLETS = 96, 8, 16, 5, 6
TAIL = 4  # beads behind a coil's head
# Kinds that need more than a slot have few homes, so that the rest is sized for those alone.
REEDPIPES, COILS, HAARS, SKATERS = slice(0, 8), slice(8, 12), slice(12, 16), slice(16, 32)
_ANY = slice(0, CREATURES)
HOMES = dict(zip(CAST, (_ANY, SKATERS, _ANY, _ANY, COILS, REEDPIPES, HAARS), strict=True))
ROOM = {name: home.stop - home.start for name, home in HOMES.items()}
PODS = ROOM["reedpipe"]  # each has its own


class Level(struct.PyTreeNode):
    number: Array  # int32 ()
    start: Array  # (2,)
    beacons: Array  # (2, BEACONS): x and y
    islets: Array  # (3, ISLETS): x, y and radius
    current: Array  # (3,): the drift's x and y, and the whirl 256 pixels from the middle
    budget: Array  # (), the most threat that surfaces at once
    pace: Array  # (), hundredths of a creature each second, while the skiff is cold
    opening: Array  # (7,), how many of each kind surface at the start; those kinds keep coming

    @property
    def has_beacon(self) -> Array:
        return self.beacons[0] != NOWHERE


class Skiff(struct.PyTreeNode):
    x: Array
    y: Array
    heading: Array  # of its last move
    aim: Array  # the heading of its last aim
    heat: Array
    locked: Array  # bool, whether the gun has overheated
    reload: Array  # until the next bolt
    shed: Array  # until the next ember
    safe: Array  # until it can be hurt again


class Creatures(struct.PyTreeNode):
    """Each array is (CREATURES,)."""

    kind: Array  # NOTHING in a free slot
    x: Array
    y: Array
    heading: Array
    radius: Array
    speed: Array
    # Negative while it is a ripple, and then its place in its cycle. A puffcap has no cycle, and
    # counts the halves that it has split off and that wait for a slot.
    timer: Array

    @property
    def surfaced(self) -> Array:
        return (self.kind != NOTHING) & (self.timer >= 0)

    @property
    def solid(self) -> Array:
        """Whether it can hurt and be hurt."""
        return self.surfaced & (self.kind != HAAR)


class Trails(struct.PyTreeNode):
    """Where each coil's head has been, newest first. Its beads slide from point to point."""

    x: Array  # (TAIL + 1, coils)
    y: Array
    travelled: Array  # (coils,), since the newest point
    meal: Array  # (coils,), the slot of the ember nearest to the head


class Bolts(struct.PyTreeNode):
    """Each array is (BOLTS,)."""

    x: Array
    y: Array
    heading: Array
    life: Array  # 0 in a free slot
    glanced: Array  # 1 once a shell has turned it into a harmless spark


class Markers(struct.PyTreeNode):
    """Embers (EMBERS,), or the spots that pods will land on (PODS,)."""

    x: Array
    y: Array
    life: Array  # 0 in a free slot


class Beacons(struct.PyTreeNode):
    heat: Array  # (BEACONS,)
    lit: Array  # bool (BEACONS,)
    scored: Array  # bool (BEACONS,), whether it has ever been lit
    swarmed: Array  # (), the one that flitters favour


class EmberwakeState(struct.PyTreeNode):
    time: Array  # int32 (), ticks since the episode began
    score: Array  # int32 ()
    lives: Array  # int32 ()
    finished: Array  # int32 (), levels finished in this episode
    level: Level
    skiff: Skiff
    creatures: Creatures
    trails: Trails
    bolts: Bolts
    embers: Markers
    pods: Markers
    beacons: Beacons
    waiting: Array  # (7,), what has yet to surface of the level's opening
    stirring: Array  # int32 (), progress towards the next creature
    bounty: Array  # (), the threat that can still score on this level
    clock: Array  # (), ticks on this level, up to an int16's limit
    pause: Array  # (), until play goes on
    won: Array  # bool (), whether the next level follows the pause

    @property
    def beacons_left(self) -> Array:
        return (self.level.has_beacon & ~self.beacons.lit).sum(dtype="int32")


def pixels(thing: Any) -> tuple[Array, Array]:
    """The x and y of something that moves, in whole pixels."""
    return thing.x >> FINE, thing.y >> FINE
