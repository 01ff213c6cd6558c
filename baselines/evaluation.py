"""Score a policy on whole episodes, and film one."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from flax import struct
from jax import Array, lax

from jaxsim.core import random
from jaxsim.core.errors import check_int
from jaxsim.core.masked import select, update_where
from jaxsim.core.policy import as_argument
from jaxsim.core.rollout import begin_episode, succeeded
from jaxsim.core.statistics import Tally

MAX_EPISODES = 100_000_000


class Evaluation(struct.PyTreeNode):
    solve_rate: Array
    mean_reward: Array
    mean_steps: Array
    solved: Array = struct.field(repr=False)  # bool (num_episodes,)
    rewards: Array = struct.field(repr=False)  # float32 (num_episodes,)
    steps: Array = struct.field(repr=False)  # int32 (num_episodes,)
    reads_state: bool = struct.field(pytree_node=False)  # whether the policy saw the true state


class _Episode(struct.PyTreeNode):
    obs: Any
    state: Any
    carry: Any
    key: Array  # each step's keys come from this and the step's number
    tally: Tally
    solved: Array
    ended: Array


def evaluate(env: Any, params: Any, policy: Any, key: Array, *, num_episodes: int) -> Evaluation:
    """Play `num_episodes` episodes to their end. Stored levels are played in turn."""
    num_episodes = check_int("num_episodes", num_episodes, 1, MAX_EPISODES)
    # A policy that does not say is taken to use all that it is given.
    reads_state = getattr(policy, "reads_state", True)
    return _evaluate(env, num_episodes, reads_state, params, as_argument(policy), key)


def film(
    env: Any, params: Any, policy: Any, key: Array, *, episode: int = 0, every: int = 1
) -> Iterator[Array]:
    """Frames of an episode that `evaluate` plays with this key: each `every`th, and the last."""
    policy = as_argument(policy)
    now, steps = _begin(env, params, policy, key, episode), 0
    while not now.ended:
        if steps % every == 0:
            yield env.render(now.state, params)
        now, steps = _step(env, params, policy, now), steps + 1
    yield env.render(now.state, params)


@jax.jit(static_argnums=(0, 1, 2))
def _evaluate(
    env: Any, num_episodes: int, reads_state: bool, params: Any, policy: Any, key: Array
) -> Evaluation:
    # A world whose episode ends takes the next one, so that none waits long for the slowest.
    most = 256 if jax.default_backend() == "cpu" else 16384
    worlds = min(num_episodes, most, max(most // 8, num_episodes // 8))

    def begin(_: _Episode, number: Array, params: Any, policy: Any, key: Array) -> _Episode:
        return _begin(env, params, policy, key, number)

    def play(now: _Episode, number: Array, starts: Array) -> _Episode:
        now = update_where(starts, begin, now, number, params, policy, key, block=1)
        return _step(env, params, policy, now)

    def step(carry: tuple[Any, ...]) -> tuple[Any, ...]:
        episodes, numbers, free, results = carry
        taken = jnp.minimum(numbers.max() + jnp.cumsum(free, dtype=jnp.int32), num_episodes)
        numbers = jnp.where(free, taken, numbers)
        episodes = jax.vmap(play)(episodes, numbers, free & (numbers < num_episodes))
        scores = episodes.solved, episodes.tally
        results = jax.tree.map(lambda xs, x: xs.at[numbers].set(x, mode="drop"), results, scores)
        return episodes, numbers, episodes.ended | (numbers == num_episodes), results

    def goes_on(carry: tuple[Any, ...]) -> Array:
        return ~carry[2].all() | (carry[1].max() < num_episodes - 1)

    one = jax.eval_shape(partial(_begin, env), params, policy, key, jnp.int32(0))
    blank = jax.tree.map(lambda x: jnp.zeros((worlds, *x.shape), x.dtype), one)
    results = jnp.zeros(num_episodes, bool), Tally.zeros((num_episodes,))
    start = blank, jnp.full(worlds, -1, jnp.int32), jnp.ones(worlds, bool), results
    solved, tally = lax.while_loop(goes_on, step, start)[3]
    each = solved, tally.reward, tally.steps
    solve_rate, mean_reward, mean_steps = (jnp.mean(x, dtype=jnp.float32) for x in each)
    solve_rate = jnp.where(solved.all(), 1, solve_rate)  # n * (1 / n) can round below 1
    return Evaluation(solve_rate, mean_reward, mean_steps, *each, reads_state=reads_state)


@jax.jit(static_argnums=0)
def _begin(env: Any, params: Any, policy: Any, key: Array, number: Array) -> _Episode:
    begin_key, play_key = random.split(random.fold_in(key, number))
    stored = _is_ours(env) and getattr(params, "levels", None) is not None
    obs, state, carry = begin_episode(env, params, policy, begin_key, number if stored else None)
    return _Episode(obs, state, carry, play_key, Tally.zeros(), jnp.bool_(False), jnp.bool_(False))


@jax.jit(static_argnums=0)
def _step(env: Any, params: Any, policy: Any, now: _Episode) -> _Episode:
    """One step. After the end the world runs on, which is cheap, and the score stands still."""
    act_key, step_key = random.split(random.fold_in(now.key, now.tally.steps))
    carry, action = policy.act(now.carry, act_key, now.obs, now.state)
    step = env.advance if _is_ours(env) else env.step
    obs, state, reward, terminated, truncated, info = step(step_key, now.state, action, params)
    score = now.tally.add(reward), succeeded(info), terminated | truncated
    old_score = now.tally, now.solved, now.ended
    score = select(now.ended, old_score, score)
    return _Episode(obs, state, carry, now.key, *score)


def _is_ours(env: Any) -> bool:
    # Ask the class, since other libraries' wrappers pass unknown attributes straight through.
    return hasattr(type(env), "advance")
