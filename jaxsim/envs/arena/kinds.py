"""Every kind of object: its name, sizes, shape and worth, and what a ray calls it."""

from enum import IntEnum
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from jaxsim.envs.arena import shapes
from jaxsim.envs.arena.shapes import CLEAR, DEADLY, HOT, SOLID, UNSEEN, Part


class Label(IntEnum):
    """The classes of a ray, in their order in the observation."""

    ARENA = 0
    IMMOVABLE = 1
    MOVABLE = 2
    GOOD = 3
    GOOD_MULTI = 4
    BAD = 5
    SPAWNER = 6
    DEATH_ZONE = 7
    HOT_ZONE = 8
    RAMP = 9  # never reported: ramps are immovable
    BUTTON = 10
    SIGN = 11
    DECOY = 12
    DECOY_BOUNCE = 13
    HOLLOW_BOX = 14
    BAD_MULTI = 15
    DATA_ZONE = 16
    AGENT = 17
    NOTHING = 31  # an empty slot


Size = tuple[float, float, float]


class Kind(NamedTuple):
    name: str
    label: Label
    low: Size
    high: Size
    colour: int = -1  # 0xRRGGBB, or -1 if the file chooses
    parts: tuple[Part, ...] = ()  # none for a sphere
    mass: tuple[float, float] = 0, 0  # as a multiple of the agent's, before and in version 4
    turn: float = 0  # degrees added to the file's
    grounded: bool = False  # whether the file's y is ignored
    zone: bool = False
    worth: float = 0  # for each unit of diameter
    ends: bool = False  # whether touching it ends the episode
    change: Size = 0, 0, 0  # the default first and last worth, and ticks before it changes
    swells: bool = False  # whether its diameter follows its worth

    @property
    def round(self) -> bool:
        return not self.parts

    @property
    def movable(self) -> bool:
        return self.mass[0] > 0

    @property
    def settles(self) -> bool:
        """Whether it is laid on what is beneath it, and then stays."""
        return not (self.round or self.movable or self.grounded)

    @property
    def bounds(self) -> tuple[float, ...]:
        """The middle and half of x, the same of z, and the top, in the unit cube."""
        parts = self.parts or (Part(),)
        spans = [np.array([getattr(part, axis) for part in parts]) for axis in "xz"]
        plan = (value for x in spans for value in ((x.max() + x.min()) / 2, np.ptp(x) / 2))
        return *plan, max(max(part.top) for part in parts)

    @property
    def balance(self) -> tuple[float, ...]:
        """The centre of mass and the variance about it: x and z, then x and z again."""
        parts = self.parts or (Part(),)
        spans = np.array([(part.x, part.z) for part in parts])
        middles, sides = spans.mean(2), np.ptp(spans, axis=2)
        weights = sides.prod(1) * [max(part.top) - min(part.bottom) for part in parts]
        centre = np.average(middles, 0, weights)
        return *centre, *np.average((middles - centre) ** 2 + sides**2 / 12, 0, weights)


_GREEN, _YELLOW, _RED, _GREY, _GLASS = 0x3FBF4F, 0xF5C52E, 0xE03131, 0x9A9AA0, 0xBFE3F2
_WALL, _ZONE = ((0.1,) * 3, (40, 10, 40)), ((1, 0.5, 1), (40, 10, 40))
_TUNNEL, _BOX = ((2.5,) * 3, (10,) * 3), ((0.5,) * 3, (10,) * 3)


def _ball(name: str, label: Label, colour: int, worth: float, ends: bool, **more: Any) -> Kind:
    return Kind(name, label, (0.5,) * 3, (5,) * 3, colour, worth=worth, ends=ends, **more)


def _zone(name: str, label: Label, colour: int, traits: int) -> Kind:
    return Kind(name, label, *_ZONE, colour, shapes.plain(traits), grounded=True, zone=True)


def _hook(name: str, *bars: shapes.Span) -> Kind:
    sizes = (1, 0.3, 3), (5, 2, 20)
    return Kind(name, Label.MOVABLE, *sizes, 0xA8794A, shapes.hook(*bars), (1.5, 1.8), turn=90)


def _one_size(name: str, label: Label, size: Size, colour: int, *rest: Any) -> Kind:
    return Kind(name, label, size, size, colour, *rest)


_DECAY: dict[str, Any] = {"change": (2.5, 0.5, 150)}
_RIPEN: dict[str, Any] = {"change": (0.5, 2.5, 150)}

KINDS = (
    _one_size("", Label.NOTHING, (0, 0, 0), 0),
    _one_size("Agent", Label.AGENT, (1, 1, 1), 0x2F6FE0),
    Kind("Wall", Label.IMMOVABLE, *_WALL, -1, shapes.plain(SOLID)),
    Kind("WallTransparent", Label.IMMOVABLE, *_WALL, _GLASS, shapes.plain(SOLID | CLEAR)),
    Kind("Ramp", Label.IMMOVABLE, (0.5, 0.1, 0.5), _WALL[1], -1, shapes.RAMP),
    Kind("CylinderTunnel", Label.IMMOVABLE, *_TUNNEL, -1, shapes.arch(SOLID), grounded=True),
    Kind(
        "CylinderTunnelTransparent",
        *(Label.IMMOVABLE, *_TUNNEL, _GLASS, shapes.arch(SOLID | CLEAR)),
        grounded=True,
    ),
    Kind("LightBlock", Label.MOVABLE, *_BOX, 0xD9B382, shapes.plain(SOLID), (1, 2.2)),
    Kind("HeavyBlock", Label.MOVABLE, *_BOX, 0x7D5A3C, shapes.plain(SOLID), (2, 4.2)),
    _hook("UBlock", (0.3, 0.55), (0.3, -0.55)),
    _hook("LBlock", (0.3, -0.55)),
    _hook("JBlock", (-0.3, -0.55)),
    _one_size("HollowBox", Label.HOLLOW_BOX, (1.1,) * 3, 0xB59B77, shapes.HOLLOW, (5, 5)),
    _zone("DeathZone", Label.DEATH_ZONE, 0xF01414, DEADLY | CLEAR),
    _zone("HotZone", Label.HOT_ZONE, 0xFF8A14, HOT | CLEAR),
    _zone("DataZone", Label.DATA_ZONE, 0x5AB4FF, CLEAR),
    _zone("DataZone unseen", Label.DATA_ZONE, 0, UNSEEN),
    _ball("GoodGoal", Label.GOOD, _GREEN, 1, True),
    _ball("GoodGoalMulti", Label.GOOD_MULTI, _YELLOW, 1, False),
    _ball("BadGoal", Label.BAD, _RED, -1, True),
    _ball("BadGoalMulti", Label.BAD_MULTI, 0xF07818, -1, False),
    _ball("DecoyGoal", Label.DECOY, _GREY, 0, True),
    _ball("DecoyGoalBounce", Label.DECOY_BOUNCE, _GREY, 0, True),
    _ball("DecoyGoalMulti", Label.DECOY, _GREY, 0, False),
    _ball("DecayGoal", Label.GOOD_MULTI, _YELLOW, 1, False, **_DECAY),
    _ball("RipenGoal", Label.GOOD_MULTI, _YELLOW, 1, False, **_RIPEN),
    _ball("DecayGoalEpEnding", Label.GOOD, _GREEN, 1, True, **_DECAY),
    _ball("RipenGoalEpEnding", Label.GOOD, _GREEN, 1, True, **_RIPEN),
    _ball("ShrinkGoal", Label.GOOD, _GREEN, 1, True, change=(2.5, 0.5, 0), swells=True),
    _ball("GrowGoal", Label.GOOD, _GREEN, 1, True, change=(0.5, 2.5, 0), swells=True),
    _one_size("SpawnerTree", Label.SPAWNER, (5.19, 5.95, 5.02), 0x2E7D4F, shapes.TREE),
    _one_size(
        "SpawnerDispenserTall", Label.SPAWNER, (1.67, 4.46, 1.67), -1, shapes.dispenser(0.34)
    ),
    _one_size("SpawnerContainerShort", Label.SPAWNER, (1.67,) * 3, -1, shapes.dispenser(0.91)),
    _one_size("SpawnerButton", Label.BUTTON, (1.3,) * 3, 0x79B8E8, shapes.BUTTON),
    *(
        _one_size(f"SignBoard {symbol}", Label.SIGN, (1.4,) * 3, -1, shapes.sign(symbol))
        for symbol in shapes.SYMBOLS
    ),
)
NUMBERS = {kind.name: number for number, kind in enumerate(KINDS)}
NOTHING, AGENT = 0, 1

PARTS = tuple(part for kind in KINDS for part in kind.parts)
FIRST_PART = np.cumsum([0] + [len(kind.parts) for kind in KINDS])

ALIASES = {
    "Cardbox1": "LightBlock",
    "Cardbox2": "HeavyBlock",
    "UObject": "UBlock",
    "LObject": "LBlock",
    "LObject2": "JBlock",
    "AntiDecayGoal": "RipenGoal",
    "SpawnerDispenser": "SpawnerDispenserTall",
    "SpawnerContainer": "SpawnerContainerShort",
    "SignPosterboard": "SignBoard",
    "Pillar-Button": "SpawnerButton",
}


@cache
def column(field: str, of_parts: bool = False) -> np.ndarray:
    """One field of every kind or part, as float32, with them on the last axis."""
    return np.array([getattr(row, field) for row in (PARTS if of_parts else KINDS)], np.float32).T
