"""A level in the making. Its moves have the odds of minigrid's, with no loop of tries in them."""

import math
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.core import random
from jaxsim.envs.babyai import state as s
from jaxsim.envs.babyai.language import Sentence
from jaxsim.envs.babyai.missions import Scene
from jaxsim.envs.babyai.rooms import Rooms
from jaxsim.geometry import grids

_OBJECTS = np.array([s.encode(k, c) for k in (s.KEY, s.BALL, s.BOX) for c in range(6)], np.int32)
_NEVER = np.int32(2**31 - 1)


class Draft:
    """A recipe calls its methods while being traced. If a requirement fails, it is all redrawn."""

    def __init__(self, key: Array, rooms: Rooms) -> None:
        self.rooms, self._key, self._drawn = rooms, key, 0
        grid = np.full(math.prod(rooms.shape), s.WALL_CODE, np.uint8)
        grid[rooms.floors] = s.EMPTY
        self._grid = jnp.asarray(grid)
        self.doors = jnp.zeros(len(rooms.pairs), jnp.int32)  # a code for each inner wall, or 0
        self._gaps = np.zeros(len(rooms.pairs), bool)  # the walls that have been taken out
        spots = self.below(rooms.size - 2, len(rooms.pairs)).astype(jnp.int16)
        steps = rooms.walls[:, -1] - rooms.walls[:, 0]
        self._doorways = rooms.walls[:, 0] + spots * (steps // max(rooms.size - 3, 1))
        self._codes, self._cells = jnp.zeros(0, jnp.int32), jnp.zeros(0, jnp.int16)
        # Objects keep their distance from the agent even before it is placed, and it waits here.
        self._cell = jnp.int16(rooms.cells[rooms.middle, rooms.size // 2, rooms.size // 2])
        self._direction = jnp.int32(0)
        self.accepted = jnp.bool_(True)

    # Chance

    def _scores(self, *shape: int) -> Array:
        """Random int32 values below _NEVER, and all different."""
        size = math.prod(shape)
        index = np.arange(size, dtype=np.int32).reshape(shape)
        self._drawn += size
        words = random.bits_at(self._key, index + (self._drawn - size))
        return (words >> 2).astype(jnp.int32) & -(1 << size.bit_length()) | index

    def below(self, limit: Any, *shape: int) -> Array:
        share = self._scores(*shape) >> 14
        return share * limit >> 16

    def colour(self, *shape: int) -> Array:
        return self.below(len(s.COLOURS), *shape)

    def shuffled(self, count: int) -> Array:
        return jnp.argsort(self._scores(count)).astype(jnp.int32)

    def choose(self, allowed: Array) -> Array:
        """The index of a true entry along the last axis. There must be one."""
        best = jnp.min(jnp.where(allowed, self._scores(*allowed.shape), _NEVER), axis=-1)
        self.require(jnp.all(best != _NEVER))
        return (best & (1 << allowed.size.bit_length()) - 1) % allowed.shape[-1]

    def other_room(self, room: Any) -> Array:
        return (room + 1 + self.below(self.rooms.count - 1)) % self.rooms.count

    def require(self, condition: Array) -> None:
        self.accepted &= condition

    # Walls and doors

    def add_door(self, room: Any, side: Any, colour: Any, state: Any = s.CLOSED) -> Array:
        """A door, or one for each of several sides. Returns what describes them."""
        walls = jnp.asarray(self.rooms.wall_at)[room, side]
        self.doors = self.doors.at[walls].set(jnp.int32(s.encode(s.DOOR, colour, state)))
        return jnp.int32(s.encode(s.DOOR, colour))

    def before_door(self, room: int, side: int) -> Array:
        """The cell of a room that is next to one of its doors."""
        stride = grids.strides(self.rooms.shape)[side]
        return self._doorways[self.rooms.wall_at[room, side]] - stride

    def remove_wall(self, room: int, side: int) -> None:
        wall = self.rooms.wall_at[room, side]
        self._gaps[wall] = True
        gap = np.isin(np.arange(self._grid.size), self.rooms.walls[wall])
        self._grid = jnp.where(gap, s.EMPTY, self._grid)

    def connect(self, locked_room: Any = -1, colours: Array | None = None) -> None:
        """Add closed doors in a random order until all rooms are joined. A locked one gets none."""
        pairs, count = self.rooms.pairs, self.rooms.count
        if count == 1:
            return
        turns = jnp.where(jnp.any(pairs == jnp.int32(locked_room), axis=1), _NEVER, 0)
        turns = jnp.where(self._gaps | (self.doors != 0), -1, turns | self._scores(len(pairs)))
        touches = (pairs == np.arange(count)[:, None, None]).any(-1)

        def relax(_: Array, joined: Array) -> Array:
            """The turn on which each room is joined to the first."""
            through = jnp.maximum(joined[pairs].min(1), turns)
            return jnp.minimum(joined, jnp.where(touches, through, _NEVER).min(1))

        start = jnp.asarray(np.where(np.arange(count) == 0, np.int32(-1), _NEVER))
        last = lax.fori_loop(0, count - 1, relax, start).max()
        self.require(last != _NEVER)
        colours = self.colour(len(pairs)) if colours is None else colours
        added = (turns >= 0) & (turns <= last)
        self.doors = jnp.where(added, s.encode(s.DOOR, colours, s.CLOSED), self.doors)

    def open_doors(self) -> None:
        self.doors &= s.encode(7, 7)

    # Objects

    def any_objects(self, count: int) -> Array:
        return s.encode(s.KEY + self.below(3, count), self.colour(count))

    def new_objects(self, count: int) -> Array:
        """Codes that differ from each other, and from all that have been added."""
        used = jnp.any(self._codes == _OBJECTS[:, None], axis=1)
        order = jnp.argsort(jnp.where(used, _NEVER, self._scores(len(_OBJECTS))))
        return jnp.asarray(_OBJECTS)[order[:count]]

    def add(self, codes: Any, rooms: Any = None) -> Array:
        """Put objects on free cells of these rooms, or of random ones. A code of 0 is left out."""
        shape, codes = jnp.shape(codes), jnp.int32(codes).reshape(-1)
        rooms = self.below(self.rooms.count, len(codes)) if rooms is None else rooms
        rooms = jnp.broadcast_to(jnp.int32(rooms), codes.shape)
        floors, width = self.rooms.floors, self.rooms.shape[1]
        gap = jnp.abs(floors - self._cell)
        free = (self._grid[floors] == s.EMPTY) & (gap > 1) & (gap != width)
        scores = jnp.where(free, self._scores(*floors.shape), _NEVER)

        # A room's first object takes its lowest score, its second the next, and so on.
        def take(scores: Array, room: Array) -> tuple[Array, Array]:
            best = scores[room].min()
            return jnp.where(scores == best, _NEVER, scores), best

        best = lax.scan(take, scores, rooms)[1]
        self.require(jnp.all(best != _NEVER))
        cells = jnp.take(floors.ravel(), best & (1 << floors.size.bit_length()) - 1, mode="clip")
        self.put(codes, jnp.where(codes == 0, s.NOWHERE, cells))
        return codes.reshape(shape)

    def put(self, codes: Any, cells: Any) -> None:
        codes, cells = jnp.int32(codes).reshape(-1), jnp.int16(cells).reshape(-1)
        self._codes = jnp.concatenate([self._codes, codes])
        self._cells = jnp.concatenate([self._cells, cells])
        self._grid = _painted(self._grid, cells, codes)

    def place_agent(self, room: Any = None) -> None:
        """On a bare cell, facing a bare cell or a wall."""
        room = self.below(self.rooms.count) if room is None else room
        spots = self.rooms.cells if self._gaps.any() else self.rooms.floors
        cells, grid = jnp.asarray(spots)[room].ravel(), self.scene.grid.ravel()
        ahead = jnp.take(grid, cells[:, None] + grids.strides(self.rooms.shape), mode="clip")
        allowed = (grid[cells] == s.EMPTY)[:, None] & (s.kind_of(ahead) <= s.WALL)
        pose = self.choose(allowed.ravel())
        self._cell, self._direction = cells[pose >> 2], pose & 3

    # The whole

    @property
    def scene(self) -> Scene:
        doorways = jnp.where(self.doors == 0, s.NOWHERE, self._doorways)
        grid = _painted(self._grid, doorways, self.doors).reshape(self.rooms.shape)
        codes = jnp.concatenate([self.doors & s.encode(7, 7), self._codes]).astype(jnp.uint8)
        cells = jnp.concatenate([doorways, self._cells])
        return Scene(grid, codes, cells, self._cell, self._direction)

    def all_in_reach(self) -> Array:
        """Whether the agent could face every thing, passing any door and moving nothing."""
        kinds = s.kind_of(self.scene.grid)
        start = grids.pack_rows(grids.numbers(kinds.shape) == self._cell)
        reached = grids.flood_rows(start, grids.pack_rows((kinds == s.EMPTY) | (kinds == s.DOOR)))
        return jnp.all(grids.pack_rows(kinds >= s.DOOR) & ~grids.beside_rows(reached) == 0)


def _painted(grid: Array, cells: Array, codes: Array) -> Array:
    places = cells.astype(jnp.int32)
    return grid.at[places].set(codes.astype(jnp.uint8), mode="drop", wrap_negative_indices=False)


def say(*clauses: tuple[Any, ...], after: Any = False, strict: Any = False) -> Sentence:
    """One clause, or two in sequence. A clause is a verb and its one or two descriptions."""
    rows = jnp.array([[*clause, 0][:3] for clause in clauses], jnp.int32)
    return Sentence(
        rows[:, 0], rows[:, 1:], jnp.bool_(after), jnp.full(len(rows), jnp.array(strict))
    )
