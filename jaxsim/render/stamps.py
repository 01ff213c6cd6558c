"""Many small sprites on one picture. The lighter value wins, so their order does not matter."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.core.masked import one_by_one

_LARGE = 256  # bytes of a sprite from which a loop beats a scatter on a CPU
_WINDOWS = lax.ScatterDimensionNumbers((1, 2, 3), (), (1, 2))


def stamp(planes: Array, atlas: np.ndarray, sprite: Array, row: Array, column: Array) -> Array:
    """Lighten a uint8 (channels, height, width) picture with sprites of the same form.

    `sprite` (N,) picks from the atlas, and is negative where there is none. `row` and `column`
    are its top left corner, and the whole sprite must be on the picture.
    """
    in_turn = atlas[0].size >= _LARGE and jax.default_backend() == "cpu"
    draw = one_by_one(_in_turn) if in_turn else _at_once
    return draw(jnp.asarray(atlas), planes, jnp.int32(sprite), jnp.int32(row), jnp.int32(column))


def _at_once(atlas: Array, planes: Array, sprite: Array, row: Array, column: Array) -> Array:
    corners = jnp.stack([jnp.where(sprite < 0, planes.shape[1], row), column], axis=1)
    sprites = atlas.at[sprite].get(mode="clip", wrap_negative_indices=False)
    return lax.scatter_max(planes, corners, sprites, _WINDOWS, mode="drop")


def _in_turn(atlas: Array, planes: Array, sprite: Array, row: Array, column: Array) -> Array:
    shown = jnp.nonzero(sprite >= 0, size=len(sprite))[0]
    sprites, rows, columns = sprite[shown], row[shown], column[shown]

    def draw(turn: Array, planes: Array) -> Array:
        corner = np.int32(0), rows[turn], columns[turn]
        lit = jnp.maximum(lax.dynamic_slice(planes, corner, atlas.shape[1:]), atlas[sprites[turn]])
        return lax.dynamic_update_slice(planes, lit, corner)

    return lax.fori_loop(0, jnp.sum(sprite >= 0), draw, planes)
