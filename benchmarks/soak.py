"""Long random play with bad actions mixed in. It counts invalid states, and watches memory."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import psutil
import tyro
from families import FAMILIES, RESULTS
from jax import Array, lax

import jaxsim
from jaxsim.bench.report import note_result
from jaxsim.core import random
from jaxsim.core.policy import is_discrete
from jaxsim.envs.babyai import state as babyai
from jaxsim.envs.blocks import state as blocks
from jaxsim.envs.emberwake import state as emberwake

BAD = np.array([np.nan, np.inf, -np.inf, -1, 0.5, 1000, 3e38, -(2**31)], np.float32)
BAD_SHARE, STRIDE, STRIDES = 0.05, 16, 16  # states are checked after each stride


def _maze(env: Any, state: Any) -> Array:
    inside = jnp.all((state.position >= 0) & (state.position < state.level.size))
    return inside & ~state.level.walls[state.row, state.col]


def _blocks(env: Any, state: Any) -> Array:
    grid = state.grid
    counts = (
        blocks.is_avatar(grid).sum() == 1,
        blocks.is_box(grid).sum() == blocks.is_goal(grid).sum(),
    )
    return jnp.all(jnp.array([*counts, state.left == jnp.sum(grid == blocks.BOX)]))


def _babyai(env: Any, state: Any) -> Array:
    things = jnp.sum(babyai.kind_of(state.grid) >= babyai.DOOR) == jnp.sum(state.things.cell >= 0)
    return things & babyai.is_clear(state.grid.ravel()[state.cell]) & (state.direction // 4 == 0)


def _robot(env: Any, state: Any) -> Array:
    return ~env.is_stuck(state)


def _arena(env: Any, state: Any) -> Array:
    x, y, z = state.agent.at
    return (jnp.minimum(x, z) > 0) & (jnp.maximum(x, z) < 40) & (y > 0) & (y < 40)


def _emberwake(env: Any, state: Any) -> Array:
    (x, y), heat = emberwake.pixels(state.skiff), state.skiff.heat
    afloat = (x >= 0) & (x < emberwake.WIDTH) & (y >= 0) & (y < emberwake.HEIGHT)
    return afloat & (heat >= 0) & (heat <= emberwake.FULL_HEAT) & (state.lives > 0)


RULES: dict[str, Callable[[Any, Any], Array]] = dict(
    zip(FAMILIES, (_maze, _blocks, _babyai, _robot, _robot, _arena, _emberwake), strict=True)
)


def _within(space: Any, value: Array) -> Array:
    low, high = (0, space.n - 1) if is_discrete(space) else (space.low, space.high)
    return jnp.all(jnp.isfinite(value) & (value >= low) & (value <= high))


def soak(family: str, steps: int, worlds: int = 1024) -> dict[str, Any]:
    env, params = jaxsim.make(FAMILIES[family])
    policy, space = jaxsim.random_policy(env, params), env.observation_space(params)

    def step(state: Any, key: Array) -> tuple[Any, Array]:
        act_key, when_key, which_key, step_key = random.split(key, 4)
        action = policy.act((), act_key, None, None)[1]
        bad = jnp.asarray(BAD)[random.below(which_key, len(BAD), action.shape)]
        action = jnp.where(random.uniform(when_key, action.shape) < BAD_SHARE, bad, action)
        obs, state, reward, terminated, truncated, _ = env.step(step_key, state, action, params)
        within = jax.tree.leaves(jax.tree.map(_within, getattr(space, "spaces", space), obs))
        return state, jnp.stack(
            [jnp.stack([*within, jnp.isfinite(reward)]).all(), terminated | truncated]
        )

    def stride(state: Any, key: Array) -> tuple[Any, Array]:
        state, flags = lax.scan(step, state, random.keys(key, STRIDE))
        seen_well, ended = flags.T
        numbers = jnp.stack([~jnp.isnan(x).any() for x in jax.tree.leaves(state)]).all()
        valid = numbers & RULES[family](env, state)
        return state, jnp.stack([jnp.sum(~seen_well) + ~valid, ended.sum()])

    @jax.jit
    def run(states: Any, turn: int) -> tuple[Any, Array]:
        def all_worlds(states: Any, key: Array) -> tuple[Any, Array]:
            return jax.vmap(stride)(states, random.keys(key, worlds))

        states, counts = lax.scan(all_worlds, states, random.keys(jax.random.key(1), STRIDES, turn))
        return states, counts.sum((0, 1))

    states = jax.vmap(env.reset, (0, None))(random.keys(jax.random.key(0), worlds), params)[1]
    size, totals, memory = worlds * STRIDE * STRIDES, np.zeros(2, int), []
    for turn in range(-(-steps // size)):
        states, counts = run(states, turn)
        totals += np.asarray(counts)
        memory.append(psutil.Process().memory_info().rss)
    growth = (memory[-1] - memory[len(memory) // 10]) / 1e6
    invalid, episodes = totals.tolist()
    return {
        "steps": size * len(memory),
        "episodes": episodes,
        "invalid": invalid,
        "growth_mb": growth,
    }


def main(families: tuple[str, ...] = tuple(FAMILIES), steps: int = 100_000_000) -> None:
    for family in families:
        note_result(RESULTS / "soak.json", family, soak(family, steps))


if __name__ == "__main__":
    tyro.cli(main)
