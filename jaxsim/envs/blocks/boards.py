"""Check that tiles from outside make a level."""

import numpy as np
from scipy import ndimage

from jaxsim.envs.blocks import state as s
from jaxsim.envs.blocks.state import Game

MAX_SIDE, MAX_BOXES = 100, 255


class BoardError(ValueError):
    """Its `row` is the one at fault, counted from 0 at the top."""

    def __init__(self, cause: str, row: int = 0) -> None:
        super().__init__(cause)
        self.row = row


def inside(tiles: np.ndarray) -> np.ndarray:
    """The cells that the avatar could walk to, were there no boxes."""
    regions = ndimage.label(tiles < s.WALL)[0]
    return regions == regions[s.is_avatar(tiles)][0]


def check_enclosed(tiles: np.ndarray) -> np.ndarray:
    """Raise `BoardError` unless there is one avatar and walls are round it. Returns `inside`."""
    rows = np.nonzero(s.is_avatar(tiles))[0]
    if len(rows) != 1:
        raise BoardError(f"there must be one player, not {len(rows)}", rows[1] if len(rows) else 0)
    region = inside(tiles)
    edge = region.copy()
    edge[1:-1, 1:-1] = False
    if edge.any():
        raise BoardError("the player can walk off the board", _first_row(edge))
    return region


def check_level(tiles: np.ndarray, game: Game) -> np.ndarray:
    """Raise `BoardError` for a level that cannot be played. Returns it, with wall outside."""
    region, boxes, goals = check_enclosed(tiles), s.is_box(tiles), s.is_goal(tiles)
    count = np.count_nonzero(boxes)
    if game.pushes and not count:
        raise BoardError("there are no boxes")
    if not game.pushes and count:
        raise BoardError("a labyrinth has no boxes", _first_row(boxes))
    if count > MAX_BOXES:
        raise BoardError(f"there are {count} boxes; the limit is {MAX_BOXES}")
    if game == s.CLASSIC and count != goals.sum():
        raise BoardError(f"the numbers of boxes ({count}) and goals ({goals.sum()}) differ")
    if not (goals & (region | (game == s.CLASSIC))).any():
        raise BoardError(f"there is no {game.goal} that the player can reach")
    stranded = ~region & ((tiles == s.BOX) | (tiles == s.GOAL) & (not game.swallows))
    if stranded.any():
        name = "box" if tiles[stranded][0] == s.BOX else game.goal
        raise BoardError(f"a {name} is out of the player's reach", _first_row(stranded))
    if game.swallows:  # a box on a hole has fallen in
        tiles = np.where(tiles == s.BOX + s.GOAL, s.GOAL, tiles)
    return np.where((tiles == s.FLOOR) & ~region, s.WALL, tiles).astype(np.uint8)


def _first_row(mask: np.ndarray) -> int:
    return int(np.nonzero(mask)[0][0])
