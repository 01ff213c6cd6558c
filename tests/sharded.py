"""Run as a script on several devices, this checks them against one, and prints a digest.

It takes a folder, and may take a coordinator's address, a count of processes and its own number.
"""

import sys

import jax

if len(sys.argv) > 2:
    address = sys.argv[2]
    jax.distributed.initialize(address, *map(int, sys.argv[3:]), coordinator_bind_address=address)

import numpy as np
from support import KEY, assert_same
from toy_tasks import Recall

import baselines
import jaxsim
from baselines import ppo
from jaxsim.bench.timing import Subject, Trial
from jaxsim.core.sharding import Shards
from jaxsim.core.trees import digest

shards = Shards.of("all")
assert shards.count > 1
env, params = jaxsim.make("Maze-small-v0")
policy, sizes = jaxsim.random_policy(env, params), {"num_envs": 24, "num_steps": 50}

batch = jaxsim.rollout(env, params, policy, KEY, **sizes, devices="all")
assert len(batch.obs.sharding.device_set) == shards.count
with jax.no_tracing():
    jaxsim.rollout(env, params, policy, KEY, **sizes, devices="all")
batch = shards.fetch(batch)
assert batch.terminated.any()
assert_same(batch, jax.device_get(jaxsim.rollout(env, params, policy, KEY, **sizes)))

scores = (
    baselines.evaluate(env, params, policy, KEY, num_episodes=19, devices=x) for x in ("all", None)
)
assert_same(*(jax.device_get((score.steps, score.solved)) for score in scores))

trial = Trial(Subject.of("maze", env, params), 16, shards)
trial.time_round(seconds=0)
assert trial.result().episodes > 16

env = Recall()
config = ppo.Config(30_000, 128, 8, 2, 2, hidden=(16,), recurrent=True, learning_rate=0.03)
run = env, env.default_params, config, KEY
learned, curve = ppo.fit(*run, devices="all", folder=sys.argv[1])
assert curve.mean_reward[-1] > 0.95 and curve.steps[-1] == 30 * 1024
for weights in jax.tree.leaves(learned):
    copies = [np.asarray(shard.data) for shard in weights.addressable_shards]
    assert all(np.array_equal(copy, copies[0]) for copy in copies)
assert digest(ppo.fit(*run, devices="all", folder=sys.argv[1])[0]) == digest(learned)
print(digest(learned))
