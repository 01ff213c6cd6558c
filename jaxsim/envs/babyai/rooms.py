"""The fixed plan of a grid of rooms. Rooms, like cells, are counted along each row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from jaxsim.geometry import grids


@dataclass(frozen=True)
class Rooms:
    size: int  # of a room's side, with the walls that it shares
    rows: int
    cols: int

    @property
    def count(self) -> int:
        return self.rows * self.cols

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows * (self.size - 1) + 1, self.cols * (self.size - 1) + 1

    @property
    def middle(self) -> int:
        return self.rows // 2 * self.cols + self.cols // 2

    @cached_property
    def cells(self) -> np.ndarray:
        """int16 (rooms, size, size): the cells of each room and its walls."""
        view = np.lib.stride_tricks.sliding_window_view(grids.numbers(self.shape), [self.size] * 2)
        return view[:: self.size - 1, :: self.size - 1].reshape(-1, self.size, self.size)

    @property
    def floors(self) -> np.ndarray:
        """The same without the walls."""
        return self.cells[:, 1:-1, 1:-1]

    @cached_property
    def pairs(self) -> np.ndarray:
        """int32 (walls, 2): the rooms on either side of each inner wall."""
        rooms = np.arange(self.count, dtype=np.int32).reshape(self.rows, self.cols)
        sides = (rooms[:, :-1], rooms[:, 1:]), (rooms[:-1], rooms[1:])
        return np.concatenate([np.stack(pair, axis=-1).reshape(-1, 2) for pair in sides])

    @cached_property
    def walls(self) -> np.ndarray:
        """int16 (walls, size - 2): the cells of each inner wall that could be a door."""
        shared = [np.intersect1d(*self.cells[pair])[1:-1] for pair in self.pairs]
        return np.array(shared, np.int16).reshape(-1, self.size - 2)

    @cached_property
    def wall_at(self) -> np.ndarray:
        """int32 (rooms, 4): the inner wall in each direction, or -1."""
        table, upright = np.full((self.count, 4), -1, np.int32), self.rows * (self.cols - 1)
        for wall, (one, other) in enumerate(self.pairs):
            direction = grids.EAST if wall < upright else grids.SOUTH
            table[one, direction] = table[other, direction + 2] = wall
        return table
