"""The keys of an arena file. The loader folds them to lower case."""

import itertools
import math
from collections import Counter
from typing import Annotated, Any, Self

import pydantic
from pydantic import AfterValidator, Field

from jaxsim.core.errors import suggest
from jaxsim.envs.arena.kinds import ALIASES, KINDS, NUMBERS
from jaxsim.envs.arena.shapes import SYMBOLS

MAX_OBJECTS = 512  # in one arena
MAX_ARENAS = 1024  # in one file
MAX_BLACKOUTS = 256

_BALLS = [kind.name for kind in KINDS if kind.round and kind.name not in ("", "Agent")]
_NAMES = [
    *dict.fromkeys(name.split()[0] for name in NUMBERS if name),
    *(f"{name}Bounce" for name in _BALLS if not name.endswith("Bounce")),
]


def _one_of(what: str, names: Any, aliases: dict[str, str]) -> AfterValidator:
    known = {name: name for name in names} | aliases
    folded = {name.lower(): meaning for name, meaning in known.items()}

    def check(name: str) -> str:
        if name.strip().lower() not in folded:
            raise ValueError(f"the {what} {name[:80]!r} is not supported.{suggest(name, known)}")
        return folded[name.strip().lower()]

    return AfterValidator(check)


Number = Annotated[float, Field(ge=-1e6, le=1e6)]
Amount = Annotated[float, Field(ge=0, le=1e6)]
_PLAIN_BALLS = [name for name in _BALLS if not any(KINDS[NUMBERS[name]].change)]


class _Model(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(alias_generator=str.lower)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        known = {name.lower() for name in cls.model_fields}
        for key in (key for key in data if key not in known):
            raise ValueError(f"the key {key!r} is not supported.{suggest(key, cls.model_fields)}")
        return {key: value for key, value in data.items() if value is not None}


class Vector(_Model):
    x: Number = 0
    y: Number = 0
    z: Number = 0

    @property
    def values(self) -> tuple[float, float, float]:
        return self.x, self.y, self.z


class Colour(_Model):
    r: Number = 0
    g: Number = 0
    b: Number = 0

    @property
    def values(self) -> tuple[float, float, float]:
        return self.r, self.g, self.b


class Item(_Model):
    name: Annotated[str, _one_of("object", _NAMES, ALIASES)]
    # Each of these lists has an entry for each object.
    positions: list[Vector] = []
    rotations: list[Number] = []
    sizes: list[Vector] = []
    colors: list[Colour] = []
    symbolNames: list[Annotated[str, _one_of("symbol", SYMBOLS, {})]] = []
    delays: list[Number] = []
    initialValues: list[Number] = []
    finalValues: list[Number] = []
    changeRates: list[Number] = []
    spawnCounts: list[Number] = []
    spawnColors: list[Colour] = []
    timesBetweenSpawns: list[Number] = []
    ripenTimes: list[Number] = []
    doorDelays: list[Number] = []
    timesBetweenDoorOpens: list[Number] = []
    moveDurations: list[Number] = []
    resetDurations: list[Number] = []
    # These hold for all of them.
    frozenAgentDelays: list[Number] = []
    skins: list[str] = []
    spawnProbability: Annotated[float, Field(ge=0, le=1)] = 1
    rewardNames: Annotated[
        list[Annotated[str, _one_of("reward", _PLAIN_BALLS, {})]], Field(max_length=16)
    ] = []
    rewardWeights: list[Amount] = []
    rewardSpawnPos: Vector = Vector()
    maxRewardCounts: list[Number] = []
    spawnedRewardSize: Vector = Vector(x=1)
    triggerZoneID: list[str] | str = []
    zoneVisibility: bool = True

    @property
    def count(self) -> int:
        names = itertools.takewhile("frozenAgentDelays".__ne__, list(Item.model_fields)[1:])
        return 1 if self.name == "Agent" else max(1, *(len(getattr(self, x)) for x in names))

    @pydantic.model_validator(mode="after")
    def _check_rewards(self) -> Self:
        if len(self.rewardWeights) != len(self.rewardNames):
            raise ValueError("rewardWeights needs one entry for each of rewardNames")
        return self


class Arena(_Model):
    t: Amount = 0
    timeLimit: Amount | None = None
    pass_mark: Number = 0
    passMark: Number | None = None
    blackouts: Annotated[
        list[Annotated[int, Field(ge=-(10**8), le=10**8)]], Field(max_length=MAX_BLACKOUTS)
    ] = []
    mergeNextArena: bool = False
    randomSeed: Annotated[int, Field(ge=-(2**31), lt=2**31)] = 0
    items: list[Item] = []

    @pydantic.field_validator("blackouts")
    @classmethod
    def _check_blackouts(cls, flips: list[int]) -> list[int]:
        if len(flips) > 1 and any(a >= b for a, b in itertools.pairwise([-1, *flips])):
            raise ValueError("should increase from 0, or be one negative number")
        return flips

    @pydantic.field_validator("items")
    @classmethod
    def _check_count(cls, items: list[Item]) -> list[Item]:
        if (count := sum(item.count for item in items)) > MAX_OBJECTS:
            raise ValueError(f"{count:,} objects are over the limit of {MAX_OBJECTS}")
        return items


class File(_Model):
    arenas: Annotated[dict[int, Arena], Field(min_length=1, max_length=MAX_ARENAS)]
    randomizeArenas: bool = False
    showNotification: bool = False
    canResetEpisode: bool = True
    canChangePerspective: bool = True

    @property
    def in_order(self) -> list[Arena]:
        """By id, with negative ids last."""
        order = sorted(self.arenas, key=lambda id: id if id >= 0 else math.inf)
        return [self.arenas[id] for id in order]

    @pydantic.field_validator("arenas", mode="wrap")
    @classmethod
    def _check_ids(cls, given: Any, validate: Any) -> Any:
        arenas = validate(given)
        for id, count in Counter(int(float(key)) for key in given).items():
            if count > 1:
                raise ValueError(f"two arenas have the id {id}")
        return arenas

    @pydantic.model_validator(mode="after")
    def _check_merges(self) -> Self:
        if self.in_order[-1].mergeNextArena:
            raise ValueError("the last arena has mergeNextArena, but no arena follows it")
        return self
