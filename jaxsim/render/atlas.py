"""Draw a grid whose tiles are too many for `draw_tiles`, by copying them from a sheet."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core import cells
from jaxsim.render.colours import Colour, channels

Layers = list[tuple[Colour, Any]]  # from the bottom up: a colour, and where it lies
Painter = Callable[[int, np.ndarray, np.ndarray], Layers]  # gets y and x, from -0.5 to 0.5


def draw_atlas(
    tiles: Array, paint: Painter, count: int, resolution: tuple[int, int], grayscale: bool = False
) -> Array:
    """A uint8 (height, width, 3 or 1) picture of int32 `tiles`, which are all under `count`."""
    tall, wide = (-(-pixels // n) for pixels, n in zip(resolution, tiles.shape, strict=True))
    lines = tiles[:, None, :] * tall + np.arange(tall, dtype=np.int32)[:, None]
    picture = cells.look_up(_sheet(paint, count, tall, wide, grayscale), lines)
    picture = picture.reshape(len(tiles) * tall, tiles.shape[1] * wide, -1)
    for axis, pixels in enumerate(resolution):
        if picture.shape[axis] != pixels:  # leave out lines, evenly
            kept = (2 * np.arange(pixels, dtype=np.int32) + 1) * picture.shape[axis] // (2 * pixels)
            picture = jnp.take(picture, kept, axis=axis, mode="clip")
    return picture


@lru_cache(maxsize=8)
def _sheet(paint: Painter, count: int, tall: int, wide: int, grayscale: bool) -> np.ndarray:
    """uint8 (count * tall, wide * channels): every line of every tile."""
    fine = max(1, min(4, 96 // max(tall, wide)))  # samples along a pixel's side
    y, x = np.meshgrid(
        *((np.arange(n * fine) + 0.5) / (n * fine) - 0.5 for n in (tall, wide)), indexing="ij"
    )
    tiles = []
    for tile in range(count):
        canvas = np.zeros((*y.shape, 3), np.float32)
        for colour, where in paint(tile, y, x):
            canvas[np.broadcast_to(where, y.shape)] = colour
        smooth = canvas.reshape(tall, fine, wide, fine, 3).mean((1, 3))
        tiles.append(np.rint(channels(smooth, grayscale)).astype(np.uint8))
    return np.reshape(tiles, (count * tall, -1))
