"""Pictures of a maze."""

from jax import Array

from jaxsim.envs.maze import observations
from jaxsim.envs.maze.state import MazeState
from jaxsim.render.tiles import Tile, draw_tiles

_PAPER = (244, 240, 230)

# In the order of the tile codes. The four colours also differ in grey.
_TILES = (
    Tile(_PAPER),
    Tile((40, 48, 64)),
    Tile(_PAPER, mark=(245, 166, 35), radius=0.46, norm=1),
    Tile(_PAPER, mark=(30, 120, 215), radius=0.42),
)


def draw(state: MazeState, resolution: tuple[int, int], grayscale: bool = False) -> Array:
    return draw_tiles(observations.grid(state), _TILES, resolution, grayscale)
