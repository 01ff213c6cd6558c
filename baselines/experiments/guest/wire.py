"""Messages between a program and its host: one line of JSON each, with arrays and mazes tagged."""

import base64
import dataclasses
import json
from typing import Any

import numpy as np

Cell = tuple[int, int]  # row and column


@dataclasses.dataclass(frozen=True)
class MazeRecord:
    """RoboCode's state of a maze. A room has no goal."""

    agent: Cell
    obstacles: frozenset[Cell]
    height: int
    width: int
    goal: Cell | None
    wrap: bool = False  # whether opposite edges are joined


def encode(message: Any) -> bytes:
    return json.dumps(message, default=_plain).encode() + b"\n"


def decode(line: bytes) -> Any:
    return json.loads(line, object_hook=_rich)


def _plain(thing: Any) -> Any:
    if isinstance(thing, MazeRecord):
        return {"__maze__": vars(thing)}
    if isinstance(thing, set | frozenset):
        return list(thing)
    array = np.asarray(thing)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"A {type(thing).__name__} is not made of numbers, so cannot be sent.")
    if array.ndim == 0:
        return array.item()
    return {"__array__": [array.dtype.str, array.shape, base64.b64encode(array.tobytes()).decode()]}


def _rich(fields: dict[str, Any]) -> Any:
    if "__array__" in fields:
        dtype, shape, text = fields["__array__"]
        return np.frombuffer(bytearray(base64.b64decode(text)), dtype).reshape(shape)
    if maze := fields.get("__maze__"):
        cells = {"agent": tuple(maze["agent"]), "goal": maze["goal"] and tuple(maze["goal"])}
        return MazeRecord(**maze | cells | {"obstacles": frozenset(map(tuple, maze["obstacles"]))})
    return fields
