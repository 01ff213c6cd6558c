"""Pictures of a game of blocks."""

from jax import Array

from jaxsim.envs.blocks.state import CHEESE, CLASSIC, HOLES, LABYRINTH, BlocksState, Game
from jaxsim.render.tiles import Tile, draw_tiles

_PAPER, _TINT, _WOOD, _BLUE = (244, 240, 230), (250, 214, 150), (156, 96, 48), (30, 120, 215)
_GOALS = {
    CLASSIC: Tile(_TINT, mark=(235, 150, 25), radius=0.2, norm=1),
    HOLES: Tile(_TINT, mark=(10, 10, 14), radius=0.4),
    LABYRINTH: Tile(_PAPER, mark=(245, 166, 35), radius=0.46, norm=1),
    CHEESE: Tile(_PAPER, mark=(240, 200, 30), radius=0.36, norm=4),
}
# In the order of the tile codes, from BOX on.
_REST = (
    Tile(_PAPER, mark=_WOOD, radius=0.42, norm=8),
    Tile(_TINT, mark=(70, 175, 100), radius=0.42, norm=8),
    Tile(_PAPER, mark=_BLUE, radius=0.36),
    Tile(_TINT, mark=_BLUE, radius=0.36),
    Tile((40, 48, 64)),
    Tile((250, 205, 200), mark=(205, 40, 45), radius=0.56, norm=0.65),
)


def draw(
    game: Game, state: BlocksState, resolution: tuple[int, int], grayscale: bool = False
) -> Array:
    return draw_tiles(state.grid, (Tile(_PAPER), _GOALS[game], *_REST), resolution, grayscale)
