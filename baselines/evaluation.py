"""Score a policy on whole episodes, and film one."""

import itertools
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from jax import Array, lax

from jaxsim.core import episodes, random
from jaxsim.core.errors import check_int
from jaxsim.core.masked import update_where
from jaxsim.core.policy import as_argument
from jaxsim.core.sharding import COPIED, Devices, Shards
from jaxsim.core.statistics import Tally
from jaxsim.render.video import steps_per_frame, write_video

MAX_EPISODES = 100_000_000


class Evaluation(struct.PyTreeNode):
    solve_rate: Array
    mean_reward: Array
    mean_steps: Array
    solved: Array = struct.field(repr=False)  # bool (num_episodes,)
    rewards: Array = struct.field(repr=False)  # float32 (num_episodes,)
    steps: Array = struct.field(repr=False)  # int32 (num_episodes,)
    reads_state: bool = struct.field(pytree_node=False)  # whether the policy saw the true state

    def summary(self) -> dict[str, Any]:
        """As plain numbers."""
        return {
            "num_episodes": len(self.solved),
            "num_solved": int(np.count_nonzero(self.solved)),
            "solve_rate": float(np.asarray(self.solved).mean()),
            "mean_reward": float(np.asarray(self.rewards, float).mean()),
            "mean_steps": float(np.asarray(self.steps).mean()),
            "reads_state": self.reads_state,
        }


def evaluate(
    env: Any, params: Any, policy: Any, key: Array, *, num_episodes: int, devices: Devices = None
) -> Evaluation:
    """Play `num_episodes` episodes to their end. Stored levels are played in turn.

    `key` is one key, or one for each episode. `devices` is as in `rollout`.
    """
    num_episodes = check_int("num_episodes", num_episodes, 1, MAX_EPISODES)
    if jax.eval_shape(jax.random.key_data, key).shape[:-1] not in ((), (num_episodes,)):
        raise ValueError(f"Pass one key, or one for each of the {num_episodes:,} episodes.")
    # A policy that does not say is taken to use all that it is given.
    fixed = env, Shards.of(devices), num_episodes, getattr(policy, "reads_state", True)
    return _evaluate(*fixed, params, as_argument(policy), key)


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


def write_film(
    path: Path, env: Any, params: Any, policy: Any, key: Array, lengths: dict[int, int]
) -> None:
    """Film episodes of an evaluation. `lengths` has each one's number, and the steps it took."""
    every = steps_per_frame(path, sum(lengths.values()))
    films = (film(env, params, policy, key, episode=i, every=every) for i in lengths)
    write_video(path, itertools.chain.from_iterable(films), env.steps_per_second)


@jax.jit(static_argnums=(0, 1, 2, 3))
def _evaluate(
    env: Any, shards: Shards, num_episodes: int, reads_state: bool, *inputs: Any
) -> Evaluation:
    scores = shards.map(partial(_play, env, shards, num_episodes), COPIED, COPIED)(*inputs)
    solved, tally = jax.tree.map(lambda x: x[:num_episodes], scores)
    each = solved, tally.reward, tally.steps
    solve_rate, mean_reward, mean_steps = (jnp.mean(x, dtype=jnp.float32) for x in each)
    solve_rate = jnp.where(solved.all(), 1, solve_rate)  # n * (1 / n) can round below 1
    return Evaluation(solve_rate, mean_reward, mean_steps, *each, reads_state=reads_state)


def _play(
    env: Any, shards: Shards, total: int, params: Any, policy: Any, key: Array
) -> tuple[Array, Tally]:
    """Each device plays a run of the episodes. The last runs may be short, and are padded."""
    room = -(-total // shards.count)
    first = room * shards.index()
    count = jnp.clip(jnp.int32(total - first), 0, room)
    # A world whose episode ends takes the next one, so that none waits long for the slowest.
    most = 256 if jax.default_backend() == "cpu" else 16384
    worlds = min(room, most, max(most // 8, room // 8))

    def begin(
        _: episodes.Episode, number: Array, params: Any, policy: Any, key: Array
    ) -> episodes.Episode:
        return _begin(env, params, policy, key, number)

    def play(now: episodes.Episode, number: Array, starts: Array) -> episodes.Episode:
        now = update_where(starts, begin, now, first + number, params, policy, key, block=1)
        return _step(env, params, policy, now)

    def step(carry: tuple[Any, ...]) -> tuple[Any, ...]:
        playing, numbers, free, results = carry
        taken = jnp.minimum(numbers.max() + jnp.cumsum(free, dtype=jnp.int32), count)
        numbers = jnp.where(free, taken, numbers)
        playing = jax.vmap(play)(playing, numbers, free & (numbers < count))
        scores = playing.solved, playing.tally
        results = jax.tree.map(lambda xs, x: xs.at[numbers].set(x, mode="drop"), results, scores)
        return playing, numbers, playing.ended | (numbers == count), results

    def goes_on(carry: tuple[Any, ...]) -> Array:
        return ~carry[2].all() | (carry[1].max() < count - 1)

    one = jax.eval_shape(partial(_begin, env), params, policy, key, jnp.int32(0))
    blank = jax.tree.map(lambda x: jnp.zeros((worlds, *x.shape), x.dtype), one)
    results = jnp.zeros(room, bool), Tally.zeros((room,))
    start = blank, jnp.full(worlds, -1, jnp.int32), jnp.ones(worlds, bool), results
    return shards.join(lax.while_loop(goes_on, step, start)[3])


@jax.jit(static_argnums=0)
def _begin(env: Any, params: Any, policy: Any, key: Array, number: Array) -> episodes.Episode:
    words = jax.random.key_data(key)
    key = random.fold_in(key, number) if words.ndim == 1 else random.wrap(words[number])
    stored = episodes.is_ours(env) and getattr(params, "levels", None) is not None
    return episodes.start(env, params, policy, key, number if stored else None)


_step = jax.jit(episodes.play, static_argnums=0)
