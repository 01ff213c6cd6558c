from functools import partial

import gymnax
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from support import KEY, assert_same, write_map

import jaxsim
from jaxsim.envs.maze.state import LEFT, RIGHT


@pytest.fixture
def corridor(tmp_path):
    return jaxsim.make("Maze-v0", levels=write_map(tmp_path / "a.json", ["S..T"]), obs="position")


class Counting(jaxsim.Policy):
    """Plays its episode's step number, as an action that goes nowhere."""

    def init(self, key, obs, state):
        return jnp.int32(10)

    def act(self, carry, key, obs, state):
        return carry + 1, carry


class Plain:
    def __init__(self, action):
        self.action = action

    def init(self, key, obs, state):
        return None

    def act(self, carry, key, obs, state):
        return carry, self.action


def test_a_rollout_records_what_was_acted_on(corridor):
    keep = ("state", "final_observation")
    batch = jaxsim.rollout(*corridor, Plain(RIGHT), KEY, num_envs=2, num_steps=5, keep=keep)
    assert batch.obs[:, 0, 1].tolist() == batch.state.col[:, 0].tolist() == [0, 1, 2, 0, 1]
    assert batch.final_observation[:, 0, 1].tolist() == [1, 2, 3, 1, 2]
    assert batch.terminated[:, 1].tolist() == batch.success[:, 1].tolist() == [0, 0, 1, 0, 0]
    assert not batch.truncated.any()


def test_the_carry_starts_again_with_each_episode(corridor):
    env, params = corridor
    params = params.replace(max_steps_in_episode=3)
    batch = jaxsim.rollout(env, params, Counting(), KEY, num_envs=3, num_steps=7)
    assert batch.action[:, 2].tolist() == [10, 11, 12, 10, 11, 12, 10]
    assert batch.truncated[:, 2].tolist() == [0, 0, 1, 0, 0, 1, 0]
    assert not batch.terminated.any()


def test_a_changed_plain_policy_is_not_served_from_the_cache(corridor):
    policy = Plain(LEFT)
    jaxsim.rollout(*corridor, policy, KEY, num_envs=1, num_steps=3)
    policy.action = RIGHT
    assert jaxsim.rollout(*corridor, policy, KEY, num_envs=1, num_steps=3).success.any()


def test_params_can_be_mapped_over(corridor):
    env, params = corridor

    def endings(limit):
        own = params.replace(max_steps_in_episode=limit)
        return jaxsim.rollout(env, own, Counting(), KEY, num_envs=2, num_steps=12).truncated.sum(0)

    assert jax.vmap(endings)(jnp.array([2, 3, 12])).tolist() == [[6, 6], [4, 4], [1, 1]]


def test_a_gymnax_environment_with_continuous_actions():
    env, params = gymnax.make("Pendulum-v1")
    policy = jaxsim.random_policy(env, params)
    batch = jaxsim.rollout(env, params, policy, KEY, num_envs=50, num_steps=20)
    np.testing.assert_allclose([batch.action.min(), batch.action.max()], [-2, 2], atol=0.05)
    assert_same(batch, jaxsim.rollout(env, params, policy, KEY, num_envs=50, num_steps=20))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"num_envs": 0}, "num_envs must be"),
        ({"keep": "states"}, "Did you mean 'state'"),
        ({"num_envs": 10**6, "num_steps": 10**6}, "GB.*Lower num_envs"),
    ],
)
def test_bad_requests_are_refused(corridor, changes, message):
    with pytest.raises(ValueError, match=message):
        jaxsim.rollout(*corridor, Counting(), KEY, **{"num_envs": 1, "num_steps": 1} | changes)


def test_a_function_is_not_a_policy(corridor):
    with pytest.raises(TypeError, match="needs init"):
        jaxsim.rollout(*corridor, lambda obs: 0, KEY, num_envs=1, num_steps=1)


def test_the_batch_that_a_refusal_names_would_fit(corridor):
    def shapes(count):
        play = partial(jaxsim.rollout, *corridor, Counting(), num_envs=count, num_steps=10**5)
        return jax.eval_shape(play, KEY)

    with pytest.raises(ValueError, match="Lower num_envs to") as refusal:
        shapes(10**7)
    count = int(str(refusal.value).split()[-3].replace(",", ""))
    assert shapes(count).reward.shape == (10**5, count)
    with pytest.raises(ValueError, match="GB"):
        shapes(2 * count)
