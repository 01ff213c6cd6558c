"""The parts that each object is built from, in a cube of side 1 that stands on y = 0."""

import itertools
import re
from typing import NamedTuple

# What a part does, as bits.
SOLID, DEADLY, HOT, CLEAR, DOOR, UNSEEN = (1 << bit for bit in range(6))

Span = tuple[float, float]
_WHOLE = -0.5, 0.5


class Part(NamedTuple):
    x: Span = _WHOLE
    z: Span = _WHOLE
    bottom: Span = 0, 0  # at the start and the end of z
    top: Span = 1, 1
    across: bool = False  # whether the slopes run along x in place of z
    traits: int = SOLID
    colour: int = -1  # 0xRRGGBB, or -1 for the object's own


def _box(x: Span, y: Span, z: Span, traits: int = SOLID, colour: int = -1) -> Part:
    return Part(x, z, (y[0], y[0]), (y[1], y[1]), False, traits, colour)


def plain(traits: int) -> tuple[Part, ...]:
    return (Part(traits=traits),)


RAMP = (Part(top=(1, 0)),)


def arch(traits: int) -> tuple[Part, ...]:
    """Seven stones that follow the upper half of a pipe, with a bore of 0.85."""
    half = (0.14, 0.42, 0.49), (0.325, 0.29, 0.39), (0.425, 0, 0.27), (0.5, 0, 0)
    joints = [(-x, bottom, top) for x, bottom, top in reversed(half)] + list(half)
    return tuple(
        Part((a[0], b[0]), _WHOLE, (a[1], b[1]), (a[2], b[2]), True, traits)
        for a, b in itertools.pairwise(joints)
    )


def hook(*bars: Span) -> tuple[Part, ...]:
    """A spine along z, and a bar centred on each of these (x, z)."""
    ends = (Part((x - 0.45, x + 0.45), (z - 0.05, z + 0.05)) for x, z in bars)
    return Part((-0.15, 0.15)), *ends


HOLLOW = (
    _box(_WHOLE, (0, 0.04), _WHOLE),
    *(Part(x=side) for side in ((-0.5, -0.46), (0.46, 0.5))),
    *(Part(z=side) for side in ((-0.5, -0.46), (0.46, 0.5))),
)

TREE = (
    _box((-0.06, 0.06), (0, 0.68), (-0.06, 0.06), colour=0x6E4B2E),
    _box(_WHOLE, (0.68, 0.85), _WHOLE, traits=0),
    _box((-0.3, 0.3), (0.85, 1), (-0.3, 0.3), traits=0),
)


def dispenser(roof: float) -> tuple[Part, ...]:
    """A chamber under `roof`, with a floor that slopes down to a clear door at +z."""
    return (
        _box((-0.5, -0.42), (0, roof), _WHOLE),
        _box((0.42, 0.5), (0, roof), _WHOLE),
        _box(_WHOLE, (0, roof), (-0.5, -0.42)),
        _box(_WHOLE, (roof, 1), _WHOLE),
        Part((-0.42, 0.42), (-0.42, 0.5), top=(0.15 * roof, 0)),
        _box((-0.42, 0.42), (0, roof), (0.44, 0.5), SOLID | CLEAR | DOOR, 0xDDEEFF),
    )


BUTTON = (
    Part(z=(-0.5, 0.35)),
    _box((-0.25, 0.25), (0.15, 0.65), (0.35, 0.5), colour=0xF2D43D),
)

# Five rows of five, from the top.
SYMBOLS = {
    "default": "",
    "transparent": "",
    "left-arrow": "..#.. .#... ##### .#... ..#..",
    "right-arrow": "..#.. ...#. ##### ...#. ..#..",
    "up-arrow": "..#.. .###. #.#.# ..#.. ..#..",
    "down-arrow": "..#.. ..#.. #.#.# .###. ..#..",
    "u-turn-arrow": ".#### .#..# .#..# ###.# .#..#",
    "letter-a": ".###. #...# ##### #...# #...#",
    "letter-b": "####. #...# ####. #...# ####.",
    "letter-c": ".#### #.... #.... #.... .####",
    "square": "##### ##### ##### ##### #####",
    "triangle": "..#.. ..#.. .###. .###. #####",
    "circle": ".###. #...# #...# #...# .###.",
    "star": "..#.. ##### .###. .#.#. #...#",
    "tick": "....# ...#. #..#. .##.. .#...",
    "cross": "#...# .#.#. ..#.. .#.#. #...#",
}


def sign(symbol: str) -> tuple[Part, ...]:
    """A board whose symbol reads from +z."""
    strokes = (
        _box(
            (0.4 - 0.16 * run.end(), 0.4 - 0.16 * run.start()),
            (0.74 - 0.16 * number, 0.9 - 0.16 * number),
            (0.07, 0.08),
            traits=0,
            colour=0x14141E,
        )
        for number, row in enumerate(SYMBOLS[symbol].split())
        for run in re.finditer("#+", row)
    )
    return Part(z=(-0.07, 0.07), traits=SOLID | CLEAR * (symbol == "transparent")), *strokes
