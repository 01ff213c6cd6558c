"""The training loop: collect, estimate advantages, update."""

from typing import Any

import jax
import jax.numpy as jnp
from flax import struct
from jax import Array, lax

from baselines.ppo.collect import Steps, Worlds, advantages, collect, start_worlds
from baselines.ppo.config import Config
from baselines.ppo.policy import TrainedPolicy
from baselines.ppo.spec import describe
from baselines.ppo.update import Samples, optimizer, update
from jaxsim.core import random
from jaxsim.core.memory import check_fits, num_bytes
from jaxsim.core.statistics import Moments

MAX_POINTS = 100


class Learner(struct.PyTreeNode):
    """All that training carries from one update to the next."""

    policy: TrainedPolicy
    optimizer_state: Any
    worlds: Worlds
    return_moments: Moments
    updates: Array  # int32 ()
    key: Array  # each update's keys come from this and the update's number


class Curve(struct.PyTreeNode):
    """At most MAX_POINTS points, however long the run. Each covers the episodes since the last.

    The means are NaN where no episode ended.
    """

    steps: Array  # of all worlds, from the start of training
    episodes: Array
    solve_rate: Array
    mean_reward: Array
    mean_steps: Array


def train(env: Any, params: Any, config: Config, key: Array) -> tuple[TrainedPolicy, Curve]:
    """Train from scratch. A pure function: `vmap` it over keys, params or `config`'s numbers."""
    config.check()
    return _train(env, params, config, key)


@jax.jit(static_argnums=0)
def _train(env: Any, params: Any, config: Config, key: Array) -> tuple[TrainedPolicy, Curve]:
    learner, curve = lax.scan(
        lambda learner, stop: train_until(env, params, config, learner, stop),
        start(env, params, config, key),
        jnp.array(point_updates(config), jnp.int32),
    )
    return learner.policy, curve


def point_updates(config: Config) -> list[int]:
    """The number of updates done at each point of the curve."""
    points = min(MAX_POINTS, config.num_updates)
    return [(point + 1) * config.num_updates // points for point in range(points)]


@jax.jit(static_argnums=0)
def start(env: Any, params: Any, config: Config, key: Array) -> Learner:
    weights_key, worlds_key, train_key = random.split(key, 3)
    with jax.ensure_compile_time_eval():  # some environments build their bounds with JAX
        spec = describe(env, params, config)
    normalize_obs = config.normalize_obs and spec.obs_kind == "floats"
    policy = TrainedPolicy.untrained(spec, weights_key, normalize_obs)
    worlds = start_worlds(env, params, policy, worlds_key, config.num_envs)
    needed = num_bytes(worlds) + config.num_steps * num_bytes(worlds.obs)
    check_fits("PPO's batch", needed, "Lower num_envs or num_steps.")
    optimizer_state = optimizer(config).init(policy.weights)
    return Learner(policy, optimizer_state, worlds, Moments.start(), jnp.int32(0), train_key)


@jax.jit(static_argnums=0)
def train_until(
    env: Any, params: Any, config: Config, learner: Learner, stop: Array | int
) -> tuple[Learner, Curve]:
    """Go on until `stop` updates are done, and return one point of the curve."""
    config = jax.tree.map(jnp.float32, config)

    def iterate(carry: tuple[Learner, Array]) -> tuple[Learner, Array]:
        learner, steps = _iterate(env, params, config, carry[0])
        columns = (steps.ended, steps.solved, steps.tally.reward, steps.tally.steps)
        sums = [jnp.sum(x, where=steps.ended, dtype=jnp.float32) for x in columns]
        return learner, carry[1] + jnp.stack(sums)

    first = learner, jnp.zeros(4, jnp.float32)
    learner, sums = lax.while_loop(lambda carry: carry[0].updates < stop, iterate, first)
    steps = jnp.float32(learner.updates) * float(config.steps_per_update)
    return learner, Curve(steps, sums[0], *(sums[1:] / sums[0]))


def _iterate(env: Any, params: Any, config: Config, learner: Learner) -> tuple[Learner, Steps]:
    collect_key, update_key = random.split(random.fold_in(learner.key, learner.updates))
    policy, memory = learner.policy, learner.worlds.memory
    keys = random.keys(collect_key, config.num_steps)
    worlds, steps = collect(env, params, policy, config.gamma, learner.worlds, keys)

    moments, reward = learner.return_moments, steps.reward
    if config.normalize_reward:
        moments = moments.add(steps.discounted)
        reward = moments.scale(reward)
    samples = _samples(config, policy, memory, steps.replace(reward=reward), worlds)

    left = 1 - jnp.float32(learner.updates) / config.num_updates if config.anneal else 1
    policy, optimizer_state = update(
        config,
        config.learning_rate * left,
        policy,
        learner.optimizer_state,
        memory,
        samples,
        update_key,
    )
    # Only now, so that the update saw observations just as the actions did.
    if policy.obs_moments is not None:
        policy = policy.replace(obs_moments=policy.obs_moments.add(steps.obs))
    return Learner(
        policy, optimizer_state, worlds, moments, learner.updates + 1, learner.key
    ), steps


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
    standard = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
    log_prob = distribution.log_prob(steps.output)
    return Samples(steps.obs, steps.first, steps.output, log_prob, standard, advantage + values)
