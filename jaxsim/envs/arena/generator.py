"""New arenas from the recipes, on the device."""

from functools import cache

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core import random
from jaxsim.core.fusion import once
from jaxsim.envs.arena import plans
from jaxsim.envs.arena.recipes import RECIPES, Recipe
from jaxsim.envs.arena.state import SIDE, Items, Level, stack

PICKS = 6  # the most numbers that a recipe may ask for


def follow(recipe: Recipe, shares: np.ndarray) -> plans.Plan:
    """The plan for which each number is this share of the way through its range."""
    left = iter(shares)
    return recipe.make(lambda low, high: low + next(left) * (high - low))


@cache
def _tables() -> tuple[Level, np.ndarray, np.ndarray]:
    """The levels with every number at its least, and what each adds to the items and the mark."""
    corners = np.vstack([np.zeros(PICKS), np.eye(PICKS)])
    least, *rest = (plans.pack([[follow(each, shares)] for each in RECIPES]) for shares in corners)
    items = [level.stages.items - least.stages.items for level in rest]
    marks = [level.stages.terms.pass_mark - least.stages.terms.pass_mark for level in rest]
    return least, np.stack(items, 1)[:, :, 0], np.stack(marks, 1)[:, :, 0]


def generate(key: Array, categories: tuple[int, ...]) -> Level:
    """Each of the categories is as likely as another. The level's number is its category."""
    category = np.array([recipe.category for recipe in RECIPES], np.int32)
    weights = np.isin(category, categories) / np.bincount(category)[category]
    draws = once(random.uniform(key, (PICKS + 4,)))
    number = jnp.sum(np.float32(np.cumsum(weights) / weights.sum()) < draws[-1], dtype=jnp.int32)
    level, items, marks = jax.tree.map(lambda x: jnp.asarray(x)[number], _tables())
    stage = jax.tree.map(lambda x: x[0], level.stages)

    def mix(least: Array, extras: Array) -> Array:
        return sum((draws[i] * extras[i] for i in range(PICKS)), least)

    items = _turned(Items(*once(mix(stage.items, items))), *(draws[PICKS:-1] < 0.5))
    stage = stage._replace(
        items=stack(*items),
        starts=stack(*items[1:4])[None, :, stage.agent],
        terms=stage.terms._replace(pass_mark=mix(stage.terms.pass_mark, marks)),
    )
    return Level(jnp.asarray(category)[number], jax.tree.map(lambda x: x[None], stage))


def _turned(items: Items, flip_x: Array, flip_z: Array, swap: Array) -> Items:
    """One of the square's eight symmetries. What is random stays random."""

    def flipped(flip: Array, value: Array, about: float) -> Array:
        return jnp.where(flip & (value >= 0), about - value, value)

    x, z = flipped(flip_x, items.x, SIDE), flipped(flip_z, items.z, SIDE)
    yaw = flipped(swap, flipped(flip_z, flipped(flip_x, items.yaw, 360), 540), 810)
    return items._replace(x=jnp.where(swap, z, x), z=jnp.where(swap, x, z), yaw=yaw)
