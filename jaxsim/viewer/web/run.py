"""One run on a map, as SI2's protocol tells of it.

A call into JAX takes longer than a message does, so the rules of `Maze-v0` are applied to every
cell and action when the map is loaded, and each move is then looked up.
"""

import json
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.envs.maze import rules
from jaxsim.envs.maze.files import MapFile, padded_level
from jaxsim.envs.maze.state import DOWN, LEFT, MAX_SIDE, RIGHT, UP, Level

ACTIONS = {"N": UP, "S": DOWN, "E": RIGHT, "W": LEFT}  # in the protocol's order
_ON_THE_SPOT = len(ACTIONS)


class Run:
    def __init__(self, data: MapFile) -> None:
        self.data, self.text = data, data.model_dump_json(exclude_none=True)
        level = padded_level(data)
        *tables, unvisited = jax.device_get(_tabulate(level))
        # For each cell and action: where the agent ends up, the cell counted, and whether it wins.
        self._after, self._counted, self._wins = (table.tolist() for table in tables)
        self._region = int(unvisited) + 1 if data.type == "room" else None
        self._has_target = data.type == "maze" and data.target is not None
        self._messages: dict[tuple[int, bool], str] = {}
        self._open = level.cells.ravel().tolist()
        self.rewind(running=False)

    def rewind(self, running: bool) -> None:
        self._cell, self.running = self.data.start[1] * MAX_SIDE + self.data.start[0], running
        self._visits, self._hits = {self._cell: 1}, dict[int, int]()
        self.solved = False

    def move(self, direction: Any) -> None:
        action = (
            ACTIONS.get(direction, _ON_THE_SPOT) if isinstance(direction, str) else _ON_THE_SPOT
        )
        here = self._cell
        self._cell, counted = self._after[here][action], self._counted[here][action]
        if counted >= 0:
            counts = self._visits if counted == self._cell else self._hits
            counts[counted] = counts.get(counted, 0) + 1
        if (self._has_target and self._wins[here][action]) or len(self._visits) == self._region:
            self.running, self.solved = False, True

    def for_agent(self) -> str:
        """The `state` message."""
        if (key := (self._cell, self.running)) not in self._messages:
            data, ways = self.data, self._open[self._cell]
            self._messages[key] = json.dumps({
                "type": "state",
                "position": _place(self._cell),
                "valid_actions": [name for name, action in ACTIONS.items() if ways >> action & 1],
                "objective_reached": not self.running,
                "target": data.target if data.type == "maze" else None,
                "start": data.start,
                "width": data.width,
                "height": data.height,
            })  # fmt: skip
        return self._messages[key]

    def for_frontend(self) -> dict[str, Any]:
        """The `state` of an `update`."""
        visits, hits = (
            {f"{cell % MAX_SIDE},{cell // MAX_SIDE}": count for cell, count in counts.items()}
            for counts in (self._visits, self._hits)
        )
        return {"agent_pos": _place(self._cell), "visits": visits, "hits": hits}


def _place(cell: int) -> list[int]:
    return [cell % MAX_SIDE, cell // MAX_SIDE]


@jax.jit
def _tabulate(level: Level) -> tuple[Any, ...]:
    def step(cell: Any, action: Any) -> tuple[Array, ...]:
        start = jnp.stack(jnp.divmod(cell, MAX_SIDE))
        state = rules.begin(level.replace(start=start), counted=False, room=False)
        (row, col, on_map, _), after = rules.ahead(state, action), rules.move(state, action)[0]
        counted = jnp.where(on_map, row * MAX_SIDE + col, -1)
        return after.row * MAX_SIDE + after.col, counted, rules.solved(after)

    cells, actions = np.arange(MAX_SIDE**2, dtype=np.int16), np.arange(_ON_THE_SPOT + 1)
    tables = jax.vmap(jax.vmap(step, (None, 0)), (0, None))(cells, actions)
    return *tables, rules.begin(level, counted=False, room=True).unvisited
