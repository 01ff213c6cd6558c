"""Draw boxes and discs at any resolution."""

import math

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.core.masked import for_each_true, one_by_one
from jaxsim.geometry.planar import Box, disc, gap, pick
from jaxsim.render.colours import Colour, channels

_LARGE, _TILE = 200 * 200, (32, 32)  # pixels


def draw_shapes(
    shapes: Box,
    colours: Array,
    ground: Colour,
    view: tuple[float, float, float, float],
    resolution: tuple[int, int],
    grayscale: bool = False,
) -> Array:
    """A uint8 (height, width, 3 or 1) picture of `shapes` (N,), the last on top, with y upwards.

    `colours` is (N, 3), from 0 to 255. `view` is left, bottom, right and top, and is centred in the
    picture with square pixels. Edges are smooth, and no shape is too thin to show.
    """
    (left, bottom, right, top), (height, width) = view, resolution
    pixel = max((right - left) / width, (top - bottom) / height)
    # In a large picture, a CPU paints each shape only on the tiles that it touches.
    is_tiled = jax.default_backend() == "cpu" and height * width > _LARGE
    tile = np.array(_TILE if is_tiled else resolution, np.int32)
    counts = -(-np.array(resolution, np.int32) // tile)
    x = (left + right) / 2 + pixel * (np.arange(counts[1] * tile[1]) - (width - 1) / 2)
    y = (bottom + top) / 2 - pixel * (np.arange(counts[0] * tile[0]) - (height - 1) / 2)
    # One long row vectorizes well.
    xs, ys = (_to_tiles(axis.astype(np.float32), tile) for axis in np.meshgrid(x, y))

    # The fade lies outside a shape, so take half of its width off first.
    radius = 0.0 if shapes.radius is None else shapes.radius
    trimmed = [jnp.maximum(x - pixel / 2, 0) for x in (*shapes[4:6], radius + 0 * shapes.x)]
    shapes = Box(*shapes[:4], *trimmed)
    blank = channels(jnp.array(ground, jnp.float32), grayscale)

    def draw(shapes: Box, colours: Array, blank: Array) -> Array:
        def paint(number: Array, place: Array | int, picture: Array) -> Array:
            centres = disc(jnp.asarray(xs)[place], jnp.asarray(ys)[place], 0.0)
            cover = jnp.maximum(1 - gap(centres, pick(shapes, number)) / pixel, 0)
            old = lax.dynamic_index_in_dim(picture, place, keepdims=False)
            new = old + cover * (colours[number][:, None] - old)
            return lax.dynamic_update_index_in_dim(picture, new, place, 0)

        picture = jnp.broadcast_to(blank[:, None], (len(xs), len(blank), xs.shape[1]))
        if is_tiled:
            gaps = gap(disc(xs.mean(1), ys.mean(1), 0.0), pick(shapes, np.s_[:, None]))
            near = gaps < pixel * (math.hypot(*_TILE) / 2 + 1)
            picture = for_each_true(
                near, lambda at, x: paint(*divmod(at[0], len(xs)), x), picture, 1
            )
        else:
            picture = lax.fori_loop(0, len(colours), lambda i, x: paint(i, 0, x), picture)
        picture = jnp.rint(picture).astype(jnp.uint8).reshape(*counts, -1, *tile)
        return picture.transpose(0, 3, 1, 4, 2).reshape(*counts * tile, -1)[:height, :width]

    return one_by_one(draw)(shapes, channels(colours, grayscale), blank)


def _to_tiles(plane: np.ndarray, tile: np.ndarray) -> np.ndarray:
    """(tiles, pixels of one)."""
    rows = plane.reshape(len(plane) // tile[0], tile[0], -1, tile[1])
    return rows.swapaxes(1, 2).reshape(-1, tile.prod())
