"""Read a YAML file of rules and levels."""

from pathlib import Path
from typing import Annotated, Any, Self

import jax
import numpy as np
import pydantic
from pydantic import Field
from scipy import ndimage

from jaxsim.core.documents import read_yaml, refusal
from jaxsim.core.errors import LevelError
from jaxsim.core.levels import LevelFile
from jaxsim.envs.emberwake import config as c
from jaxsim.envs.emberwake import state as s
from jaxsim.envs.emberwake.config import Config, Section
from jaxsim.envs.emberwake.state import Level

MAX_FILE_BYTES = 1_000_000
MAX_LEVELS = 1000  # in one file
_GRID = 4  # pixels between the points of the search for open water

_Flow = Annotated[float, Field(ge=-c.MAX_CURRENT, le=c.MAX_CURRENT)]
_Point = Annotated[list[int], Field(min_length=2, max_length=2)]
_Islet = Annotated[list[int], Field(min_length=3, max_length=3)]


class Current(Section):
    drift: Annotated[list[_Flow], Field(min_length=2, max_length=2)] = [0, 0]
    whirl: _Flow = 0


class LevelPlan(Section):
    start: _Point
    beacons: Annotated[list[_Point], Field(min_length=1, max_length=s.BEACONS)]
    islets: Annotated[list[_Islet], Field(max_length=s.ISLETS)] = []
    current: Current = Current()
    creatures: dict[str, Annotated[int, Field(ge=0)]] = {}
    budget: int = Field(10, ge=0, le=c.MAX_BUDGET)
    pace: float = Field(0.5, ge=0, le=c.MAX_PACE)

    @pydantic.field_validator("creatures")
    @classmethod
    def _check_creatures(cls, counts: dict[str, int]) -> dict[str, int]:
        c.check_keys(counts, s.CAST)
        for name, count in counts.items():
            if count > s.ROOM[name]:
                raise ValueError(f"{name}: {count} are more than fit; the limit is {s.ROOM[name]}")
        if (total := sum(counts.values())) > s.CREATURES:
            raise ValueError(f"{total} in all are more than fit; the limit is {s.CREATURES}")
        return counts

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        places = {"start": [self.start], "beacons": self.beacons, "islets": self.islets}
        for name, points in places.items():
            for x, y, *_ in points:
                if not (0 <= x < s.WIDTH and 0 <= y < s.HEIGHT):
                    raise ValueError(f"{name}: [{x}, {y}] is off the {s.WIDTH}x{s.HEIGHT} field")
        for *_, radius in self.islets:
            if not c.MIN_ISLET <= radius <= c.MAX_ISLET:
                limits = f"from {c.MIN_ISLET} to {c.MAX_ISLET}"
                raise ValueError(f"islets: a radius must be {limits}, not {radius}")
        if self.creatures.get("reedpipe") and not self.islets:
            raise ValueError("creatures: a reedpipe needs an islet to stand on")
        return self


class _File(Config):
    levels: Annotated[list[LevelPlan], Field(max_length=MAX_LEVELS)] = []


def read_config(path: Path, effects: c.Effects) -> tuple[Config, Level | None]:
    """The file's config, on top of a preset's effects, and its levels, if it has any."""
    file = _read(path)
    sections = {name: getattr(file, name) for name in Config.model_fields}
    changes = file.effects.model_dump(exclude_unset=True)
    sections["effects"] = effects.model_copy(update=changes)
    config = Config(**sections)
    return config, _stack(_levels(path, file.levels, config)) if file.levels else None


def read_levels(files: list[LevelFile], config: Config) -> Level:
    """The levels of files that hold nothing else, stacked."""
    levels = []
    for path, _ in files:
        file = _read(path)
        if others := sorted(file.model_fields_set - {"levels"}):
            raise LevelError(path, others[0], "rules need config_path=; levels= takes only levels")
        if not file.levels:
            raise LevelError(path, "levels", "missing")
        levels += _levels(path, file.levels, config)
    return _stack(levels)


def _read(path: Path) -> _File:
    try:
        return _File.model_validate(read_yaml(path, MAX_FILE_BYTES))
    except pydantic.ValidationError as error:
        raise refusal(path, error) from None


def _stack(levels: list[Level]) -> Level:
    return jax.tree.map(lambda *each: np.stack(each), *levels)


def _levels(path: Path, plans: list[LevelPlan], config: Config) -> list[Level]:
    for index, plan in enumerate(plans):
        if problem := _why_unwinnable(plan, config):
            raise LevelError(path, f"levels[{index}].{problem[0]}", problem[1])
    return [build_level(plan, number) for number, plan in enumerate(plans, 1)]


def build_level(plan: LevelPlan, number: int) -> Level:
    absent = [s.NOWHERE, s.NOWHERE]
    fields = {
        "start": plan.start,
        "beacons": np.transpose(plan.beacons + [absent] * (s.BEACONS - len(plan.beacons))),
        "islets": np.transpose(plan.islets + [[*absent, 0]] * (s.ISLETS - len(plan.islets))),
        "current": np.multiply([*plan.current.drift, plan.current.whirl], c.SPEED),
        "budget": plan.budget,
        "pace": 100 * plan.pace,
        "opening": [plan.creatures.get(name, 0) for name in s.CAST],
    }
    arrays: dict[str, Any] = {name: np.rint(x).astype(np.int16) for name, x in fields.items()}
    arrays["number"] = np.int32(number)
    return Level(**arrays)


def _why_unwinnable(plan: LevelPlan, config: Config) -> tuple[str, str] | None:
    """A key and a cause, unless the skiff has open water from the start to every beacon."""
    y, x = np.ogrid[: s.HEIGHT : _GRID, : s.WIDTH : _GRID]
    # A strait must be wider than the skiff by a step, or it could not line up with it.
    berth = config.skiff.radius + max(config.skiff.speed / s.TICKS_PER_SECOND, _GRID) / 2 + 1
    water = (x >= berth) & (x <= s.WIDTH - berth) & (y >= berth) & (y <= s.HEIGHT - berth)
    for islet_x, islet_y, radius in plan.islets:
        water &= (x - islet_x) ** 2 + (y - islet_y) ** 2 >= (radius + berth) ** 2
    pools, _ = ndimage.label(water)
    start = np.clip(np.rint(np.divide(plan.start[::-1], _GRID)), 0, np.array(water.shape) - 1)
    home = pools[tuple(start.astype(int))]
    if not home:
        return "start", f"{plan.start} is too near to an islet or the edge"
    for index, (beacon_x, beacon_y) in enumerate(plan.beacons):
        near = (x - beacon_x) ** 2 + (y - beacon_y) ** 2 < (config.beacon.reach - _GRID) ** 2
        if not (near & (pools == home)).any():
            return f"beacons[{index}]", f"{[beacon_x, beacon_y]} is unreachable from the start"
    return None
