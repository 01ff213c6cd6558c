"""Draw a grid of tile codes at any resolution."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.render.colours import Colour, channels


class Tile(NamedTuple):
    """A centred mark on a plain ground."""

    ground: Colour
    mark: Colour = (0, 0, 0)
    radius: float = 0.0  # as a share of the cell's side
    norm: float = 2.0  # 1 gives a diamond, 2 a disc, and more a rounded square


def draw_tiles(
    codes: Array, tiles: Sequence[Tile], resolution: tuple[int, int], grayscale: bool = False
) -> Array:
    """A uint8 (height, width, 3 or 1) picture in which cell (r, c) shows `tiles[codes[r, c]]`.

    Where cells must share a pixel the highest code shows, so small things never vanish.
    """
    for axis, pixels in enumerate(resolution):
        codes = _shrink(codes, axis, pixels)
    sheets = _sheets(tuple(tiles), codes.shape, resolution, grayscale)
    depth = 1 if grayscale else 3
    rows, cols = (_owners(*pair) for pair in zip(codes.shape, resolution, strict=True))
    # Widening first lets the second lookup copy whole lines, and the rest is a vector select.
    lines = _widen(codes, np.repeat(cols, depth))
    per_pixel = lines[rows]
    picture = jnp.asarray(sheets[0])
    for code in range(1, len(tiles)):
        picture = jnp.where(per_pixel == code, sheets[code], picture)
    return picture.reshape(*resolution, depth)


def viewing_resolution(shape: tuple[int, ...]) -> tuple[int, int]:
    """Square cells, as large as suits a screen."""
    cell = min(32, 640 // max(shape))
    return shape[0] * cell, shape[1] * cell


def _widen(codes: Array, cols: np.ndarray) -> Array:
    """`codes[:, cols]` as a product, which the compiler keeps apart from the loop over pixels."""
    picks = (np.arange(codes.shape[1])[:, None] == cols).astype(np.float32)
    return (codes.astype(jnp.float32) @ picks).astype(jnp.uint8)


def _owners(few: int, many: int) -> np.ndarray:
    """Which of `few` near-equal runs each of `many` places belongs to."""
    return np.arange(many, dtype=np.int32) * few // many


def _shrink(codes: Array, axis: int, pixels: int) -> Array:
    cells = codes.shape[axis]
    if cells <= pixels:
        return codes
    groups = np.array_split(np.arange(cells), np.flatnonzero(np.diff(_owners(pixels, cells))) + 1)
    members = np.array([np.resize(group, -(-cells // pixels)) for group in groups], np.int32)
    return jnp.take(codes, members, axis=axis).max(axis + 1)


@lru_cache(maxsize=8)
def _sheets(
    tiles: tuple[Tile, ...], shape: tuple[int, int], resolution: tuple[int, int], grayscale: bool
) -> np.ndarray:
    """For each tile, the picture of a grid full of it: uint8 (tiles, height, width * channels)."""
    (y, tall), (x, wide) = (_offsets(*pair) for pair in zip(shape, resolution, strict=True))
    side = np.minimum(tall[:, None], wide)
    sheets = []
    for tile in tiles:
        distance = (y[:, None] ** tile.norm + x**tile.norm) ** (1 / tile.norm)
        # The edge fades over one pixel, and the pixels at the centre always show the mark.
        cover = np.clip((tile.radius - distance) * side + 0.5, 0, 1)
        cover = np.maximum(cover, (y * tall <= 0.5)[:, None] & (x * wide <= 0.5))
        cover = cover[..., None] * (tile.radius > 0)
        colour = cover * tile.mark + (1 - cover) * tile.ground
        sheets.append(channels(colour, grayscale))
    return np.rint(sheets).astype(np.uint8).reshape(len(tiles), resolution[0], -1)


def _offsets(cells: int, pixels: int) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's distance from its cell's centre in cells, and that cell's size in pixels."""
    owner = _owners(cells, pixels)
    size = np.bincount(owner)[owner]
    place = np.arange(pixels) - np.searchsorted(owner, owner)
    return np.abs(place + 0.5 - size / 2) / size, size
