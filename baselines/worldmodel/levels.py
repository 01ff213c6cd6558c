"""What a model implies of one level: where the avatar can go, and how far things are from done."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from baselines.worldmodel.dynamics import Tables, predict
from baselines.worldmodel.model import Model
from baselines.worldmodel.situations import GONE, Situation

MAX_PAIRED_CELLS = 400  # `pair_distances` takes the cube of this in bytes, for each action
_PROBES = 64


class Survey(NamedTuple):
    yields: np.ndarray  # bool (H, W): cells that can be entered or changed with an empty hand
    tools: dict[
        int, list[int]
    ]  # for the code of each other cell that gives way, what it does so to


def survey(tables: Tables, now: Situation) -> Survey:
    """Found by trying every action at each sort of cell, with each sort of thing in hand."""
    codes = np.unique(np.append(now.grid, [0, now.hand])).astype(np.uint8)
    padded = np.resize(codes, -(-len(codes) // _PROBES) * _PROBES)
    gives, taken = (np.asarray(x)[: len(codes), : len(codes)] for x in _probe(tables, padded))
    hands = taken[:, 0] & tables.schema.has_hand
    tools = {
        int(code): codes[row & hands].tolist()
        for code, row in zip(codes, gives, strict=True)
        if not row[0] and np.any(row & hands)
    }
    return Survey(np.isin(now.grid, codes[gives[:, 0]]), tools)


@jax.jit
def _probe(tables: Tables, codes: Array) -> tuple[Array, Array]:
    """bool (cell, hand): whether the cell gives way, and whether it ends up in the hand."""

    def one(code: Array, hand: Array, action: Array) -> tuple[Array, Array]:
        grid = jnp.zeros((5, 5), jnp.uint8).at[2, 3].set(code)
        after = predict(tables, Situation(grid, jnp.int32(12), jnp.int32(0), hand), action).after
        gives = (after.cell == 13) | (after.grid[2, 3] != code)
        return gives & (after.cell != GONE), (after.hand == code) & (code != hand)

    for axes in (None, None, 0), (None, 0, None), (0, None, None):
        one = jax.vmap(one, axes)
    gives, taken = one(codes, codes, jnp.arange(len(tables.schema.actions), dtype=jnp.int32))
    return gives.any(-1), taken.any(-1)


def pushed_entity(model: Model, goal_value: int) -> int:
    """The bit of the goal's entity if rules move it from cell to cell, or else 0."""
    given = (x.mask for _, effect in model.rules for x in effect.changes if x.value == x.mask)
    return next((mask for mask in given if mask & goal_value and mask.bit_count() == 1), 0)


@jax.jit
def pair_distances(tables: Tables, now: Situation, bit: Array) -> Array:
    """float32 (cells, cells): the steps to win, were the avatar at one and the entity at the other.

    All other such entities are taken away. So a level is lost if any of its own gives infinity.
    """
    size = now.grid.size
    numbers = jnp.arange(size, dtype=jnp.int32)

    def one(cell: Array, item: Array, action: Array) -> Array:
        grid = now.grid & ~bit | bit * (numbers == item).reshape(now.grid.shape)
        step = predict(tables, now._replace(grid=grid, cell=cell), action)
        item = jnp.sum(numbers * (step.after.grid.ravel() & bit != 0), dtype=jnp.int32)
        return jnp.where(step.won, size**2, jnp.where(step.ended, 0, step.after.cell * size + item))

    for axes in (None, None, 0), (None, 0, None):
        one = jax.vmap(one, axes)
    actions = jnp.arange(len(tables.schema.actions), dtype=jnp.int32)
    following = lax.map(lambda cell: one(cell, numbers, actions), numbers).reshape(size**2, -1)

    def relax(carry: tuple[Array, Array]) -> tuple[Array, Array]:
        steps = jnp.append(carry[0], -1)[following].min(1) + 1
        return steps, jnp.any(steps != carry[0])

    start = jnp.full(size**2, jnp.inf, jnp.float32), jnp.bool_(True)
    return lax.while_loop(lambda carry: carry[1], relax, start)[0].reshape(size, size)
