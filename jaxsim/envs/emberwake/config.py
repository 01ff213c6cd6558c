"""Every number of the game, in the units of a YAML file, and as the integers that rules read."""

from collections.abc import Collection, Iterable, Iterator
from types import SimpleNamespace
from typing import Any, Self

import numpy as np
import pydantic
from jax import Array, lax

from jaxsim.core.errors import suggest
from jaxsim.envs.emberwake.state import BEACONS, CAST, FINE, HEAT, ISLETS, TICKS_PER_SECOND
from jaxsim.geometry.fixed import MAX_REACH, TURN

SPEED = 2**FINE / TICKS_PER_SECOND  # state units to one pixel a second
MAX_SPEED, MAX_CURRENT = 600, 120  # pixels a second
MIN_ISLET, MAX_ISLET = 16, 64  # radii
MAX_BUDGET, MAX_PACE = 1000, 30


def _number(default: float, scale: float, low: float, high: float) -> Any:
    return pydantic.Field(default, ge=low, le=high, json_schema_extra={"scale": scale})


def _count(default: int, low: int = 0, high: int = 10_000) -> Any:
    return _number(default, 1, low, high)


def _hundredths(default: float, high: float = 100) -> Any:
    return _number(default, 100, 0, high)


def _seconds(default: float, low: float = 0.03) -> Any:
    return _number(default, TICKS_PER_SECOND, low, 300)


def _speed(default: float, low: float = 0, high: float = MAX_SPEED) -> Any:
    """Pixels a second."""
    return _number(default, SPEED, low, high)


def _turn(default: float) -> Any:
    """Degrees a second."""
    return _number(default, TURN / 360 / TICKS_PER_SECOND, 0, 1800)


def _heat(default: float, low: float = 0) -> Any:
    return _number(default, 2**HEAT, low, 100)


def _heat_rate(default: float, low: float = 0, high: float = 300) -> Any:
    """Heat a second."""
    return _number(default, 2**HEAT / TICKS_PER_SECOND, low, high)


def _radius(default: int, high: int = 24) -> Any:
    return _count(default, 2, high)


def check_keys(given: Iterable[object], known: Collection[str]) -> None:
    for key in given:
        if key not in known:
            raise ValueError(
                f"unknown key {key!r}.{suggest(key, known)} Choose from: {', '.join(known)}."
            )


class Section(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(strict=True, frozen=True, allow_inf_nan=False)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: Any) -> Any:
        if isinstance(data, dict):
            check_keys(data, cls.model_fields)
        return {} if data is None else data  # a section whose lines are all commented out

    def ordered(self, low: str, high: str) -> Self:
        if getattr(self, low) > getattr(self, high):
            values = getattr(self, low), getattr(self, high)
            raise ValueError(f"{low} ({values[0]:g}) must not be over {high} ({values[1]:g})")
        return self


class Skiff(Section):
    radius: int = _radius(8, 12)
    speed: float = _speed(135, 15, 240)
    cooling: float = _heat_rate(3)
    safety: float = _seconds(2, 0)  # after a lost life


class Gun(Section):
    heat: float = _heat(8, 1)  # of each bolt
    unlock: float = _heat(40, 1)
    reload: float = _seconds(0.17)
    speed: float = _speed(420, 30, 720)
    radius: int = _radius(4, 12)
    life: float = _seconds(1.2)


class Wake(Section):
    threshold: float = _heat(30)
    cost: float = _heat(3, 0.5)
    interval: float = _seconds(0.25)
    life: float = _seconds(3)
    radius: int = _radius(7)
    ring: int = _count(34, 0, 100)  # the radius of the ring that a lost life leaves


class Beacon(Section):
    reach: int = _count(38, 16, 100)
    flow: float = _heat_rate(36, 1)
    lit: float = _heat(60, 1)
    out: float = _heat(20)
    full: float = _heat(75, 1)

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        return self.ordered("out", "lit").ordered("lit", "full")


class Spawning(Section):
    warning: float = _seconds(1)
    clearance: int = _count(100, 0, MAX_REACH)  # from the skiff
    lure: float = _hundredths(1.5, 10)  # how much of the pace full heat adds


class Score(Section):
    beacon: int = _count(50)
    level: int = _count(150)
    speed: int = _count(300)  # the bonus for a level finished at once
    par: float = _seconds(40)  # when that bonus has fallen to nothing
    creature: int = _count(3, 0, 1000)  # for each of its threat


class Generator(Section):
    """How levels grow. Each `_growth` is added for every level after the first."""

    beacons: int = _count(2, 1, BEACONS)
    beacons_growth: float = _hundredths(0.34, BEACONS)
    islets: int = _count(0, 0, ISLETS)
    islets_growth: float = _hundredths(0.75, ISLETS)
    budget: int = _count(6, 0, MAX_BUDGET)
    budget_growth: float = _hundredths(4)
    pace: float = _hundredths(0.4, MAX_PACE)  # creatures a second
    pace_growth: float = _hundredths(0.08, MAX_PACE)
    current: float = _speed(18, 0, MAX_CURRENT)
    current_from: int = _count(3, 1)  # the first level that has one


class Effects(Section):
    ripples: bool = True
    pulse: bool = True
    life_pause: float = _seconds(0.6, 0)
    level_pause: float = _seconds(1.2, 0)


class Creature(Section):
    first_level: int
    opening: float  # at the start of a level, for each level since its first; rounded up
    share: int  # how likely it is among the creatures that surface later
    threat: int
    radius: int
    speed: float

    @property
    def slimmest(self) -> int:
        return self.radius

    @property
    def fastest(self) -> float:
        return self.speed

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        if self.slimmest < 2:
            raise ValueError("radius is too small for so many splits")
        if self.fastest > MAX_SPEED:
            raise ValueError(f"speed would reach {self.fastest:g}; the limit is {MAX_SPEED}")
        if self.fastest > 2 * self.slimmest * TICKS_PER_SECOND:
            raise ValueError("speed is over its own width each tick, so it could jump over a bolt")
        return self


class Flitter(Creature):
    first_level: int = _count(1, 1)
    opening: float = _hundredths(1.2)
    share: int = _count(100, 0, 100)
    threat: int = _count(1, 0, 100)
    radius: int = _radius(7)
    speed: float = _speed(66)
    turn: float = _turn(240)
    wobble: float = _turn(150)
    drain: float = _heat_rate(4, 0, 50)
    loyalty: float = _heat(25)  # how much brighter another beacon must be to draw them away


class Skater(Creature):
    first_level: int = _count(2, 1)
    opening: float = _hundredths(0.3)
    share: int = _count(30, 0, 100)
    threat: int = _count(3, 0, 100)
    radius: int = _radius(9)
    speed: float = _speed(270)
    turn: float = _turn(360)
    rest: float = _seconds(1)
    warning: float = _seconds(0.7)
    dash: float = _seconds(0.7)


class Puffcap(Creature):
    first_level: int = _count(3, 1)
    opening: float = _hundredths(0.3)
    share: int = _count(30, 0, 100)
    threat: int = _count(2, 0, 100)
    radius: int = _radius(16)
    speed: float = _speed(26)
    splits: int = _count(2, 0, 8)
    shrink: int = _count(4, 1, 12)  # of the radius, at each split
    hurry: float = _speed(15, 0, 60)  # added to the speed at each split

    @property
    def slimmest(self) -> int:
        return self.radius - self.splits * self.shrink

    @property
    def fastest(self) -> float:
        return self.speed + self.splits * self.hurry


class Shellback(Creature):
    first_level: int = _count(4, 1)
    opening: float = _hundredths(0.25)
    share: int = _count(20, 0, 100)
    threat: int = _count(4, 0, 100)
    radius: int = _radius(14)
    speed: float = _speed(45)
    turn: float = _turn(52)
    shell: float = _number(150, TURN / 360, 0, 360)  # degrees of its front


class Coil(Creature):
    first_level: int = _count(5, 1)
    opening: float = _hundredths(0.15)
    share: int = _count(10, 0, 100)
    threat: int = _count(5, 0, 100)
    radius: int = _radius(8)
    speed: float = _speed(64)
    turn: float = _turn(220)
    hurry: float = _speed(9, 0, 60)  # added to the speed by each ember
    top_speed: float = _speed(160)

    @property
    def fastest(self) -> float:
        return max(self.speed, self.top_speed)


class Reedpipe(Creature):
    first_level: int = _count(6, 1)
    opening: float = _hundredths(0.25)
    share: int = _count(10, 0, 100)
    threat: int = _count(4, 0, 100)
    radius: int = _radius(10)
    speed: float = _speed(0, 0, 0)
    reload: float = _seconds(4)
    flight: float = _seconds(1.5)
    burst: float = _seconds(0.3)
    blast: int = _radius(44, 100)


class Haar(Creature):
    first_level: int = _count(7, 1)
    opening: float = _hundredths(0.2)
    share: int = _count(0, 0, 100)
    threat: int = _count(0, 0, 100)
    radius: int = _radius(68, MAX_REACH)
    speed: float = _speed(22)
    cooling: float = _heat_rate(20)


class Config(Section):
    skiff: Skiff = Skiff()
    gun: Gun = Gun()
    wake: Wake = Wake()
    beacon: Beacon = Beacon()
    spawning: Spawning = Spawning()
    score: Score = Score()
    generator: Generator = Generator()
    effects: Effects = Effects()
    flitter: Flitter = Flitter()
    skater: Skater = Skater()
    puffcap: Puffcap = Puffcap()
    shellback: Shellback = Shellback()
    coil: Coil = Coil()
    reedpipe: Reedpipe = Reedpipe()
    haar: Haar = Haar()

    def pack(self) -> np.ndarray:
        """Every number in state units. One array is much quicker to pass to a step than many."""
        values = (getattr(getattr(self, part), name) * scale for part, name, scale in _fields())
        return np.array([round(value) for value in values], np.int16)


PRESETS = {
    "arcade": Config(),
    "training": Config(effects=Effects(ripples=False, pulse=False, life_pause=0, level_pause=0)),
}


def _fields() -> Iterator[tuple[str, str, float]]:
    for part, section in Config.model_fields.items():
        for name, field in type(section.default).model_fields.items():
            yield part, name, (field.json_schema_extra or {}).get("scale", 1)


_PLACES = {(part, name): place for place, (part, name, _) in enumerate(_fields())}


class _Part:
    def __init__(self, packed: Array, part: str) -> None:
        self._packed, self._part = packed, part

    def __getattr__(self, name: str) -> Array:
        return lax.index_in_dim(self._packed, _PLACES[self._part, name], keepdims=False)


class Rules(SimpleNamespace):
    """A packed `Config` by name: `rules.gun.speed` is an int16 scalar, in state units."""

    def __init__(self, packed: Array) -> None:
        super().__init__(**{part: _Part(packed, part) for part in Config.model_fields})
        self._packed = packed

    def select(self, names: Iterable[tuple[str, str]]) -> Array:
        """Several numbers, each named by its section and key, as one array."""
        return self._packed[np.array([_PLACES[name] for name in names], np.int32)]

    def each(self, name: str) -> list[Array]:
        """A number that every kind of creature has, for each of the seven."""
        return [getattr(getattr(self, kind), name) for kind in CAST]
