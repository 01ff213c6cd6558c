"""Draw boxes and discs at any resolution."""

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.geometry.planar import Box, disc, gap
from jaxsim.render.colours import Colour, channels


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
    x = (left + right) / 2 + pixel * (np.arange(width) - (width - 1) / 2)
    y = (bottom + top) / 2 - pixel * (np.arange(height) - (height - 1) / 2)
    # One long row vectorizes well, whatever the picture's width.
    xs, ys = (axis.ravel().astype(np.float32) for axis in np.meshgrid(x, y))
    centres = disc(xs, ys, 0.0)

    def paint(picture: Array, layer: tuple[Box, Array]) -> tuple[Array, None]:
        shape, colour = layer
        cover = jnp.maximum(1 - gap(centres, shape) / pixel, 0)
        return picture + cover * (colour[:, None] - picture), None

    # The fade lies outside a shape, so take half of its width off first.
    radius = 0.0 if shapes.radius is None else shapes.radius
    trimmed = [jnp.maximum(x - pixel / 2, 0) for x in (*shapes[4:6], radius + 0 * shapes.x)]
    blank = channels(jnp.array(ground, jnp.float32), grayscale)[:, None]
    layers = Box(*shapes[:4], *trimmed), channels(colours, grayscale)
    picture = lax.scan(paint, jnp.repeat(blank, height * width, axis=1), layers)[0]
    return jnp.rint(picture).astype(jnp.uint8).T.reshape(height, width, -1)
