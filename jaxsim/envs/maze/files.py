"""Read SI2's JSON maps."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import jax
import numpy as np
import pydantic
from jax import Array, lax

from jaxsim.core.documents import refusal
from jaxsim.core.errors import LevelError
from jaxsim.core.files import read_level_text
from jaxsim.core.levels import LevelFile
from jaxsim.envs.maze.levels import maze_level, room_level
from jaxsim.envs.maze.search import reachable
from jaxsim.envs.maze.state import MAX_SIDE, Level

MAX_FILE_BYTES = 4_000_000  # the largest map takes about 200,000, indented


def _tidy(word: Any) -> Any:
    return word.strip().lower() if isinstance(word, str) else word


def _not_a_flag(number: Any) -> Any:
    if isinstance(number, bool):
        raise ValueError("should be a number")
    return number


_Word = Annotated[str, pydantic.BeforeValidator(_tidy)]
_Number = Annotated[int, pydantic.BeforeValidator(_not_a_flag)]
_Side = Annotated[_Number, pydantic.Field(ge=1, le=MAX_SIDE)]


class MapFile(pydantic.BaseModel):
    """The file's object. Places are [x, y], and other keys are ignored."""

    width: _Side
    height: _Side
    type: Annotated[Literal["maze", "room"], pydantic.BeforeValidator(_tidy)]
    grid: list[list[_Word]]
    start: tuple[_Number, _Number] = (0, 0)
    target: tuple[_Number, _Number] | None = None
    teleport: bool = False


def read_maps(files: list[LevelFile], *, room: bool, wrap: bool | None = None) -> Level:
    """The files' mazes or rooms, stacked. A folder may hold both; the other kind is left out.

    `wrap`, if given, takes the place of every file's `teleport`.
    """
    kind, other, other_id = ("room", "maze", "Maze-v0") if room else ("maze", "room", "Room-v0")
    paths, maps = [], []
    for path, named in files:
        data = parse_map(path, read_level_text(path, MAX_FILE_BYTES))
        if data.type == kind:
            check_map(path, data)
            if kind == "maze" and data.target is None:
                raise LevelError(path, "target", "missing; a maze without one could never end")
            paths.append(path)
            maps.append(data if wrap is None else data.model_copy(update={"teleport": wrap}))
        elif named:
            raise LevelError(path, "type", f"this map is a {other}; play it with {other_id}")
    if not maps:
        folder = files[0].path.parent
        raise LevelError(folder, None, f"every map here is a {other}; play them with {other_id}")

    levels, solvable = _build(room, *_stack(maps))
    if not np.all(solvable):
        first = np.argmin(solvable)
        raise LevelError(paths[first], "target", _why_unreachable(maps[first]))
    return levels


def padded_level(data: MapFile) -> Level:
    """One checked map, at the largest size, so that every map shares compiled code."""
    levels, _ = _build(data.type == "room", *_stack([data], (MAX_SIDE, MAX_SIDE)))
    return jax.tree.map(lambda x: np.asarray(x)[0], levels)


def _why_unreachable(data: MapFile) -> str:
    cause = f"{list(data.target or ())} is unreachable from the start {list(data.start)}"
    if np.all(_build(False, *_stack([data.model_copy(update={"teleport": True})]))[1]):
        cause += ', except across the edges; set "teleport": true, or give Maze-v0 wrap=True'
    return cause


def parse_map(path: Path, text: str) -> MapFile:
    def fold_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        folded: dict[str, Any] = {}
        for key, value in pairs:
            first = folded.setdefault(_tidy(key), value)
            if first is not value and first != value:  # NaN differs even from itself
                raise LevelError(path, key, "given twice, with different values")
        return {key: value for key, value in folded.items() if value is not None}

    def whole_number(digits: str) -> int:
        if len(digits) > 100:
            raise LevelError(path, None, f"malformed JSON: a number has {len(digits):,} digits")
        return int(digits)

    try:
        data = json.loads(text, object_pairs_hook=fold_keys, parse_int=whole_number)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise LevelError(path, place, f"malformed JSON: {error.msg}") from None
    except RecursionError:
        raise LevelError(path, None, "malformed JSON: nested too deeply") from None
    if not isinstance(data, dict):
        raise LevelError(
            path, "top level", "should be one object with width, height, type and grid"
        )
    try:
        return MapFile.model_validate(data)
    except pydantic.ValidationError as error:
        raise refusal(path, error) from None


def check_map(path: Path, data: MapFile) -> None:
    if len(data.grid) != data.height:
        raise LevelError(path, "grid", f"has {len(data.grid)} rows, but height is {data.height}")
    for y, row in enumerate(data.grid):
        if len(row) != data.width:
            cause = f"ragged: row {y} has {len(row)} cells, but width is {data.width}"
            raise LevelError(path, f"grid[{y}]", cause)
    _check_place(path, data, "start", data.start)
    if data.type == "maze" and data.target is not None:
        _check_place(path, data, "target", data.target)


def _check_place(path: Path, data: MapFile, name: str, place: tuple[int, int]) -> None:
    x, y = place
    if not (0 <= x < data.width and 0 <= y < data.height):
        raise LevelError(path, name, f"[{x}, {y}] is outside the {data.width}x{data.height} map")
    if data.grid[y][x] == "obstacle":
        raise LevelError(path, name, f"[{x}, {y}] is on an obstacle")


def _stack(maps: list[MapFile], shape: Any = None) -> tuple[np.ndarray, ...]:
    """Walls, starts, targets, wraps and sizes, padded alike, with places as (row, column)."""
    sizes = np.array([(data.height, data.width) for data in maps], np.int16)
    walls = np.ones((len(maps), *(shape or sizes.max(0))), bool)
    for padded, data in zip(walls, maps, strict=True):
        padded[: data.height, : data.width] = np.array(data.grid, object) == "obstacle"
    starts = np.array([data.start for data in maps], np.int16)
    ends = [(data.type == "maze" and data.target) or data.start for data in maps]
    wraps = np.array([data.teleport for data in maps])
    return walls, starts[:, ::-1], np.array(ends, np.int16)[:, ::-1], wraps, sizes


@jax.jit(static_argnums=0)
def _build(room: bool, *columns: Array) -> tuple[Level, Array]:
    """The levels, and whether each can be solved."""

    def build(row: tuple[Array, ...]) -> tuple[Level, Array | bool]:
        walls, start, target, wrap, size = row
        if room:
            return room_level(walls, start, wrap, size), True
        level = maze_level(walls, start, target, wrap, size)
        return level, reachable(level)[target[0], target[1]]

    return lax.map(build, columns)
