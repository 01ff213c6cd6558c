"""Many small sprites on one picture. The lighter value wins, so their order does not matter."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.core.masked import one_by_one

_LARGE = 256  # bytes of a sprite from which a loop beats a scatter on a CPU
_WINDOWS = lax.ScatterDimensionNumbers((1, 2), (), (0, 1))


def stamp(picture: Array, atlas: np.ndarray, sprite: Array, row: Array, column: Array) -> Array:
    """Lighten a uint8 (height, width, channels) picture with sprites from an atlas of the same form.

    `sprite` (N,) is negative where there is none. `row` and `column` are its top left corner, and
    the whole sprite must be on the picture.
    """
    height, _, channels = picture.shape
    # Whole rows of bytes vectorize, where pixels of three would not.
    sheet = jnp.asarray(atlas.reshape(*atlas.shape[:2], -1))
    corners = jnp.int32(row), jnp.int32(column) * channels
    in_turn = atlas[0].size >= _LARGE and jax.default_backend() == "cpu"
    draw = one_by_one(partial(_in_turn, sheet)) if in_turn else partial(_at_once, sheet)
    return draw(picture.reshape(height, -1), jnp.int32(sprite), *corners).reshape(picture.shape)


def _at_once(sheet: Array, picture: Array, sprite: Array, row: Array, column: Array) -> Array:
    corners = jnp.stack([jnp.where(sprite < 0, len(picture), row), column], axis=1)
    sprites = sheet.at[sprite].get(mode="clip", wrap_negative_indices=False)
    return lax.scatter_max(picture, corners, sprites, _WINDOWS, mode="drop")


def _in_turn(sheet: Array, picture: Array, sprite: Array, row: Array, column: Array) -> Array:
    shown = jnp.nonzero(sprite >= 0, size=len(sprite))[0]

    def draw(turn: Array, picture: Array) -> Array:
        corner = row[shown[turn]], column[shown[turn]]
        under = lax.dynamic_slice(picture, corner, sheet.shape[1:])
        lit = jnp.maximum(under, sheet[sprite[shown[turn]]])
        return lax.dynamic_update_slice(picture, lit, corner)

    return lax.fori_loop(0, jnp.sum(sprite >= 0), draw, picture)
