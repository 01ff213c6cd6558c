"""The training loop: collect, estimate advantages, update."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from jax import Array, lax

from baselines.ppo.collect import Steps, Worlds, advantages, collect, start_worlds
from baselines.ppo.config import Config
from baselines.ppo.policy import TrainedPolicy
from baselines.ppo.spec import describe
from baselines.ppo.update import Samples, optimizer, update
from jaxsim.core import random
from jaxsim.core.memory import check_fits
from jaxsim.core.sharding import BY_WORLD, COPIED, WHOLE, Devices, Shards
from jaxsim.core.statistics import Moments, moments
from jaxsim.core.trees import num_bytes

MAX_POINTS = 100


class Learner(struct.PyTreeNode):
    """All that training carries from one update to the next."""

    policy: TrainedPolicy
    optimizer_state: Any
    worlds: Worlds
    return_moments: Moments
    updates: Array  # int32 ()
    words: Array  # uint32 (2,); each update's keys come from these and the update's number
    totals: Array  # float32 (points, 4): the episodes, wins, reward and steps of each point


LAYOUT = Learner(COPIED, COPIED, BY_WORLD, COPIED, COPIED, COPIED, COPIED)  # type: ignore[arg-type]


class Curve(struct.PyTreeNode):
    """At most MAX_POINTS points, however long the run. Each covers the episodes since the last.

    The means are NaN where no episode ended.
    """

    steps: Array  # of all worlds, from the start of training
    episodes: Array
    solve_rate: Array
    mean_reward: Array
    mean_steps: Array


def train(
    env: Any, params: Any, config: Config, key: Array, *, devices: Devices = None
) -> tuple[TrainedPolicy, Curve]:
    """Train from scratch. A pure function: `vmap` it over keys, params or `config`'s numbers.

    `devices` is as in `rollout`. They share the worlds, and average their gradients.
    """
    shards = Shards.of(devices)
    config.check(shards.count)
    return _train(env, params, config, key, shards)


@jax.jit(static_argnums=(0, 4))
def _train(
    env: Any, params: Any, config: Config, key: Array, shards: Shards
) -> tuple[TrainedPolicy, Curve]:
    learner = start(env, params, config, key, shards)
    learner = train_until(env, params, config, learner, config.num_updates, shards)
    return learner.policy, curve_of(config, learner.totals)


def point_updates(config: Config) -> list[int]:
    """The number of updates done at each point of the curve."""
    points = min(MAX_POINTS, config.num_updates)
    return [(point + 1) * config.num_updates // points for point in range(points)]


@jax.jit
def curve_of(config: Config, totals: Array) -> Curve:
    steps = np.array(point_updates(config), float) * config.steps_per_update
    return Curve(jnp.asarray(steps, jnp.float32), totals[:, 0], *(totals[:, 1:] / totals[:, :1]).T)


@jax.jit(static_argnums=(0, 4))
def start(env: Any, params: Any, config: Config, key: Array, shards: Shards = WHOLE) -> Learner:
    with jax.ensure_compile_time_eval():  # some environments build their bounds with JAX
        spec = describe(env, params, config)

    def on_device(params: Any, config: Config, key: Array) -> Learner:
        weights_key, worlds_key, train_key = random.split(key, 3)
        normalize_obs = config.normalize_obs and spec.obs_kind == "floats"
        policy = TrainedPolicy.untrained(spec, weights_key, normalize_obs)
        count = config.num_envs // shards.count
        worlds = start_worlds(env, params, policy, shards.own(worlds_key), count)
        needed = num_bytes(worlds) + config.num_steps * num_bytes(worlds.obs)
        check_fits(
            "PPO's batch", needed, "num_envs", config.num_envs, shards, config.num_minibatches
        )
        totals = jnp.zeros((len(point_updates(config)), 4), jnp.float32)
        rest = Moments.start(), jnp.int32(0), jax.random.key_data(train_key), totals
        return Learner(policy, optimizer(config).init(policy.weights), worlds, *rest)

    return shards.map(on_device, COPIED, LAYOUT)(params, config, key)


@jax.jit(static_argnums=(0, 5))
def train_until(
    env: Any, params: Any, config: Config, learner: Learner, stop: Any, shards: Shards = WHOLE
) -> Learner:
    """Go on until `stop` updates are done. Where a run pauses has no bearing on its result."""

    def on_device(params: Any, config: Config, learner: Learner, stop: Array) -> Learner:
        iterate = partial(_iterate, env, shards, params, jax.tree.map(jnp.float32, config))
        return lax.while_loop(lambda learner: learner.updates < stop, iterate, learner)

    inputs = COPIED, COPIED, LAYOUT, COPIED
    return shards.map(on_device, inputs, LAYOUT)(params, config, learner, stop)


def _iterate(env: Any, shards: Shards, params: Any, config: Config, learner: Learner) -> Learner:
    key = shards.own(random.fold_in(random.wrap(learner.words), learner.updates))
    collect_key, update_key = random.split(key)
    policy, memory = learner.policy, learner.worlds.memory
    keys = random.keys(collect_key, config.num_steps)
    worlds, steps = collect(env, params, policy, config.gamma, learner.worlds, keys)

    return_moments, reward = learner.return_moments, steps.reward
    if config.normalize_reward:
        return_moments = return_moments.add(steps.discounted, shards)
        reward = return_moments.scale(reward)
    samples = _samples(config, policy, memory, steps.replace(reward=reward), worlds)
    mean, variance = moments(samples.advantage.ravel(), shards)
    samples = samples.replace(advantage=(samples.advantage - mean) / (jnp.sqrt(variance) + 1e-8))

    left = 1 - jnp.float32(learner.updates) / config.num_updates if config.anneal else 1
    rate, state = config.learning_rate * left, learner.optimizer_state
    policy, state = update(config, rate, policy, state, memory, samples, update_key, shards)
    # Only now, so that the update saw observations just as the actions did.
    if policy.obs_moments is not None:
        policy = policy.replace(obs_moments=policy.obs_moments.add(steps.obs, shards))

    columns = steps.ended, steps.solved, steps.tally.reward, steps.tally.steps
    sums = jnp.stack([jnp.sum(x, where=steps.ended, dtype=jnp.float32) for x in columns])
    point = jnp.sum(learner.updates >= np.array(point_updates(config), np.int32))
    totals = learner.totals.at[point].add(shards.sum(sums), mode="drop")
    updates = learner.updates + 1
    return Learner(policy, state, worlds, return_moments, updates, learner.words, totals)


def _samples(
    config: Config, policy: TrainedPolicy, memory: Array, steps: Steps, after: Worlds
) -> Samples:
    _, distribution, values = policy.unroll(memory, steps.obs, steps.first)
    last_value = policy.step(after.memory, after.obs, after.first)[2]
    advantage = advantages(
        steps.reward,
        jnp.concatenate([values, last_value]),
        steps.ended,
        steps.final_value,
        config.gamma,
        config.gae_lambda,
    )
    log_prob = distribution.log_prob(steps.output)
    return Samples(steps.obs, steps.first, steps.output, log_prob, advantage, advantage + values)
