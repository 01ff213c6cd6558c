"""A grid game's situation as a dictionary of names and places: [x, y], from the bottom left."""

from dataclasses import dataclass
from typing import Any

import numpy as np

_FACINGS = [[1, 0], [0, -1], [-1, 0], [0, 1]]  # east, south, west and north
_GONE = 0  # the cell of a lost avatar


@dataclass(frozen=True)
class Naming:
    names: dict[str, Any]  # for each, a mask of a cell's bits and their value
    actions: list[str]
    has_hand: bool

    def to_state(self, grid: np.ndarray, cell: Any, facing: Any, hand: Any) -> dict[str, Any]:
        (height, width), by_place, present = grid.shape, grid[::-1].T, np.unique(grid).tolist()
        row, column = divmod(int(cell), width)
        state: dict[str, Any] = {"avatar": [] if cell == _GONE else [[column, height - 1 - row]]}
        for name, (mask, value) in self.names.items():
            if mask != 255 or value in present:
                state[name] = np.argwhere(by_place & mask == value).tolist()
        if self.has_hand:
            state["agent_direction"] = list(_FACINGS[facing])
            state["agent_carrying"] = [x for x, (_, value) in self.names.items() if value == hand]
        return state

    def from_state(self, state: dict[str, Any], shape: tuple[int, ...]) -> tuple[Any, ...]:
        def flat(name: str, place: Any) -> int:
            x, y = place
            if not (0 <= x < shape[1] and 0 <= y < shape[0]):
                raise ValueError(f"{name} is off the grid, at {place}.")
            return (shape[0] - 1 - y) * shape[1] + x

        def code(name: str) -> int:
            if name not in self.names:
                raise ValueError(f"There is nothing named {name!r} in this game.")
            return self.names[name][1]

        grid, state = np.zeros(shape, np.uint8), dict(state)
        cell = next((flat("avatar", place) for place in state.pop("avatar", [])), _GONE)
        facing = _FACINGS.index(list(state.pop("agent_direction", _FACINGS[0])))
        hand = next(map(code, state.pop("agent_carrying", [])), 0)
        for name, places in state.items():
            for place in places:
                grid.flat[flat(name, place)] |= code(name)
        return grid, cell, facing, hand
