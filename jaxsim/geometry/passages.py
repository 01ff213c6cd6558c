"""The passages of a random maze with one route between any two cells."""

import functools

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.core import cells, random
from jaxsim.core.fusion import once
from jaxsim.geometry import grids

_HEAVIEST = np.uint32(2**32 - 1)


def passages(key: Array, shape: tuple[int, int]) -> Array:
    """bool (H, W): junctions at even places, and the doors between them that form a tree."""
    rows, cols = np.indices(shape)
    is_door = (rows + cols) % 2 == 1
    # An even side leaves a last line of cells with a junction on one side only: dead ends.
    is_end = np.where(rows % 2, rows == shape[0] - 1, cols == shape[1] - 1) & is_door
    is_door &= ~is_end
    numbers = np.cumsum(is_door).reshape(shape) - 1
    weights = jnp.where(is_door, random.bits_at(key, numbers.astype(np.uint32)), _HEAVIEST)
    weights = jnp.pad(weights, [(0, side % 2) for side in shape], constant_values=_HEAVIEST)
    east, south = spanning_tree(weights[::2, 1::2], weights[1::2, ::2])
    blocks = jnp.stack([jnp.ones_like(east), east, south, jnp.zeros_like(east)], axis=-1)
    floor = blocks.reshape(*east.shape, 2, 2).swapaxes(1, 2).reshape(weights.shape)
    return floor[: shape[0], : shape[1]] | is_end


def spanning_tree(east: Array, south: Array) -> tuple[Array, Array]:
    """Which of a grid's edges, east and south of each node, form the minimum spanning tree.

    Weights are distinct uint32, and the largest where an edge would leave the grid. Boruvka's
    method joins every group to its nearest at once, so it takes log(nodes) rounds.
    """
    back = (grids.shifted(x, grids.STEPS[i + 2], _HEAVIEST) for i, x in enumerate((east, south)))
    weights, nodes = once([east, south, *back]), grids.numbers(east.shape).astype(np.int32)

    def join(carry: tuple[Array, Array]) -> tuple[Array, Array]:
        group, taken = carry  # `taken` has a bit for each direction
        others = grids.around(group)
        offers = [jnp.where(x != group, w, _HEAVIEST) for x, w in zip(others, weights, strict=True)]
        own = once(functools.reduce(jnp.minimum, offers))
        best = cells.take(cells.lower(jnp.full(own.shape, _HEAVIEST), group, own), group)
        wins = [(offer == best) & (best != _HEAVIEST) for offer in offers]
        nearest = functools.reduce(
            jnp.minimum, map(jnp.where, wins, others, [nodes.size] * 4, strict=True)
        )
        parent = cells.lower(jnp.full(own.shape, nodes.size, jnp.int32), group, once(nearest))
        parent = jnp.where(parent == nodes.size, nodes, parent)
        # When two groups take the same edge, the lower is the root.
        grand = cells.take(parent, parent)
        root = _roots(jnp.where(grand == nodes, jnp.minimum(parent, nodes), grand))
        taken |= sum(win.astype(jnp.uint8) << way for way, win in enumerate(wins))
        return cells.take(root, group), taken

    first = jnp.asarray(nodes), jnp.zeros(nodes.shape, jnp.uint8)
    taken = lax.while_loop(lambda carry: jnp.any(carry[0] != carry[0][0, 0]), join, first)[1]
    east, south = (taken >> i | grids.shifted(taken, grids.STEPS[i]) >> (i + 2) for i in range(2))
    return east & 1 == 1, south & 1 == 1


def _roots(parent: Array) -> Array:
    def jump(carry: tuple[Array, Array]) -> tuple[Array, Array]:
        higher = cells.take(carry[0], carry[0])
        return higher, jnp.any(higher != carry[0])

    return lax.while_loop(lambda carry: carry[1], jump, (parent, jnp.bool_(True)))[0]
