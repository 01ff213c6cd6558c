"""Draw boxes and discs at any resolution."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.core.masked import for_each_true, one_by_one
from jaxsim.geometry.planar import Box, disc, gap, pick
from jaxsim.render.colours import Colour, channels

_LARGE, _TILE = 200 * 200, 32  # pixels
Layer = tuple[Box, Array]  # a shape and its colour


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
    is_tiled = jax.default_backend() == "cpu" and height * width > _LARGE
    rows, columns = (np.arange(side + -side % _TILE * is_tiled) for side in resolution)
    x = (left + right) / 2 + pixel * (columns - (width - 1) / 2)
    y = (bottom + top) / 2 - pixel * (rows - (height - 1) / 2)
    places = np.array(np.meshgrid(x, y), np.float32)

    # The fade lies outside a shape, so take half of its width off first.
    radius = 0.0 if shapes.radius is None else shapes.radius
    trimmed = [jnp.maximum(x - pixel / 2, 0) for x in (*shapes[4:6], radius + 0 * shapes.x)]
    blank = channels(jnp.array(ground, jnp.float32), grayscale)[:, None]
    draw = partial(_by_tiles if is_tiled else _whole, places, pixel)
    layers = Box(*shapes[:4], *trimmed), channels(colours, grayscale)
    return (one_by_one(draw) if is_tiled else draw)(layers, blank)[:height, :width]


def _paint(picture: Array, xs: Any, ys: Any, pixel: float, layer: Layer) -> Array:
    """The picture is (channels, pixels). One long row vectorizes well, whatever the width."""
    cover = jnp.maximum(1 - gap(disc(xs, ys, 0.0), layer[0]) / pixel, 0)
    return picture + cover * (layer[1][:, None] - picture)


def _whole(places: np.ndarray, pixel: float, layers: Layer, blank: Array) -> Array:
    def paint(picture: Array, layer: Layer) -> tuple[Array, None]:
        return _paint(picture, places[0].ravel(), places[1].ravel(), pixel, layer), None

    picture = lax.scan(paint, jnp.repeat(blank, places[0].size, axis=1), layers)[0]
    return jnp.rint(picture).astype(jnp.uint8).T.reshape(*places.shape[1:], -1)


def _by_tiles(places: np.ndarray, pixel: float, layers: Layer, blank: Array) -> Array:
    """Paint each shape only on the tiles that it touches."""
    down, across = (side // _TILE for side in places.shape[1:])
    xs, ys = places.reshape(2, down, _TILE, across, _TILE).swapaxes(2, 3).reshape(2, -1, _TILE**2)

    def paint(found: Array, tiles: Array) -> Array:
        number, tile = jnp.divmod(found[0], len(xs))
        old, own_xs, own_ys = (lax.dynamic_index_in_dim(x, tile, 0, False) for x in (tiles, xs, ys))
        new = _paint(old, own_xs, own_ys, pixel, pick(layers, number))
        return lax.dynamic_update_index_in_dim(tiles, new, tile, 0)

    gaps = gap(disc(xs.mean(1), ys.mean(1), 0.0), pick(layers[0], np.s_[:, None]))
    tiles = jnp.broadcast_to(blank, (len(xs), len(blank), _TILE**2))
    tiles = for_each_true(gaps < pixel * (_TILE / 2**0.5 + 1), paint, tiles, 1)
    tiles = jnp.rint(tiles).astype(jnp.uint8).reshape(down, across, -1, _TILE, _TILE)
    return tiles.transpose(0, 3, 1, 4, 2).reshape(*places.shape[1:], -1)
