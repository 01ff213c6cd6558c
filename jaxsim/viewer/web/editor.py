"""What the map editor asks of the server."""

from typing import Any

import jax
import numpy as np

from jaxsim.core import episodes
from jaxsim.core.errors import check_choice, check_flag, check_int
from jaxsim.envs.maze import generators
from jaxsim.envs.maze.files import padded_level
from jaxsim.envs.maze.search import FAR, distances, mark
from jaxsim.envs.maze.state import MAX_SIDE, Level
from jaxsim.viewer.web.maps import Maps, from_message

_GENERATORS = {
    "maze": jax.jit(generators.perfect_maze, static_argnums=(1, 2)),
    "room": jax.jit(generators.scattered_room, static_argnums=(1, 2)),
}


class Editor:
    """Each public method is a request."""

    def __init__(self, maps: Maps) -> None:
        self._maps = maps

    def names(self) -> dict[str, Any]:
        return {"names": self._maps.names()}

    def open(self, name: str) -> dict[str, Any]:
        return {"map": self._maps.read(name).model_dump(exclude_none=True)}

    def save(self, name: str, data: Any, overwrite: bool) -> dict[str, Any]:
        path = self._maps.path(name)
        if path.exists() and overwrite is not True:
            return {"exists": path.name}
        return {"saved": self._maps.write(name, data).name}

    def generate(self, kind: str, width: int, height: int, wrap: bool, seed: int) -> dict[str, Any]:
        check_choice("type", kind, _GENERATORS)
        check_flag("wrap", wrap)
        shape = check_int("height", height, 2, MAX_SIDE), check_int("width", width, 2, MAX_SIDE)
        level = jax.device_get(_GENERATORS[kind](episodes.seed_key(seed), shape, wrap))
        target = level.target[::-1].tolist() if kind == "maze" else [width - 1, height - 1]
        grid = np.where(level.walls, "obstacle", "floor").tolist()
        sizes = {"width": width, "height": height, "type": kind, "teleport": wrap}
        return {
            "map": sizes | {"grid": grid, "start": level.start[::-1].tolist(), "target": target}
        }

    def check(self, data: Any) -> dict[str, Any]:
        """Whether the map can be won, in words, and the floor that cannot be reached."""
        parsed = from_message(data)
        level = padded_level(parsed)
        moves = np.asarray(_from_start(level))
        cut_off = np.argwhere((moves == FAR) & ~level.walls)[:, ::-1].tolist()
        if parsed.type == "room":
            good, verdict = True, f"Solvable: there are {np.sum(moves < FAR):,} cells to visit."
        elif parsed.target is None or moves[parsed.target[::-1]] == FAR:
            good, verdict = False, "Not solvable: the target cannot be reached."
        else:
            good, verdict = True, f"Solvable in {moves[parsed.target[::-1]]:,} moves."
        return {"solvable": good, "verdict": verdict, "cut_off": cut_off}


@jax.jit
def _from_start(level: Level) -> jax.Array:
    return distances(level, mark(level.cells.shape, level.start))
