"""A state as a dictionary of names and their places: [x, y], from the bottom left."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from jaxsim.core.errors import check_choice
from jaxsim.envs.blocks import boards
from jaxsim.envs.blocks import state as s
from jaxsim.envs.blocks.state import BlocksState, Game

Entities = dict[str, list[list[int]]]


def _layers(game: Game) -> dict[str, tuple[int, Callable[[Any], Any]]]:
    """For each name, what it adds to a tile, and how to find it."""
    layers: dict[str, tuple[int, Callable[[Any], Any]]] = {
        "avatar": (s.AVATAR, s.is_avatar),
        "wall": (s.WALL, lambda tiles: tiles == s.WALL),
        game.goal: (s.GOAL, s.is_goal),
    }
    if game.pushes:
        return layers | {"box": (s.BOX, s.is_box)}
    floor = s.FLOOR, lambda tiles: tiles != s.WALL
    return layers | {"trap": (s.TRAP, lambda tiles: tiles == s.TRAP), "floor": floor}


def to_entities(game: Game, state: BlocksState) -> Entities:
    tiles = np.asarray(state.grid)
    if tiles.ndim != 2:
        raise ValueError("This is a batch of states. Pick one with jax.tree.map.")
    return {
        name: np.argwhere(has(tiles[::-1].T)).tolist() for name, (_, has) in _layers(game).items()
    }


def from_entities(game: Game, entities: Mapping[str, Any]) -> BlocksState:
    layers = _layers(game)
    for name in entities:
        check_choice("entity", name, layers)
    places = {name: _places(name, entities.get(name, [])) for name in layers}
    width, height = np.concatenate([[[0, 0]], *places.values()]).max(0) + 1
    counts = {name: np.zeros((height, width), np.int32) for name in places}
    for name, (x, y) in ((name, each.T) for name, each in places.items()):
        np.add.at(counts[name], (height - 1 - y, x), 1)
    total = sum(count for name, count in counts.items() if name != "floor")
    rides = counts["avatar"] * game.pushes + counts.get("box", 0) * (not game.swallows)
    if (crowded := np.argwhere(total - (rides * counts[game.goal] == 1) > 1)).size:
        row, x = crowded[0].tolist()
        raise ValueError(f"Too many entities are at [{x}, {height - 1 - row}].")
    tiles = np.asarray(sum(counts[name] * tile for name, (tile, _) in layers.items()), np.uint8)
    if game.pushes or len(places["avatar"]):  # a labyrinth's may have been lost
        try:
            boards.check_enclosed(tiles)
        except boards.BoardError as error:
            raise ValueError(f"These entities are not a state: {error}.") from None
    return s.level_of(tiles, game)


def _places(name: str, value: Any) -> np.ndarray:
    try:
        places = np.array(value)
    except ValueError:
        places = np.array(None)
    if places.shape == (0,):
        return np.zeros((0, 2), int)
    if (
        places.shape[1:] != (2,)
        or places.dtype.kind not in "iu"
        or np.any(places // boards.MAX_SIDE)
    ):
        raise ValueError(f"{name} must be a list of [x, y], each from 0 to {boards.MAX_SIDE - 1}.")
    return places
