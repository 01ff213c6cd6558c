import copy

import jax
import jax.numpy as jnp
import pytest
from support import KEY, THOROUGH, write_map

import jaxsim
from jaxsim.adapters import FiveValueEnv
from jaxsim.envs.maze.state import LEFT, RIGHT


def test_either_ending_is_done_and_the_info_is_small(tmp_path):
    env = FiveValueEnv("Maze-v0", levels=write_map(tmp_path / "a.json", ["S.T"]), max_steps=3)
    env = copy.deepcopy(env)
    state, seen = env.reset(KEY)[1], []
    for action in (RIGHT, RIGHT, LEFT, LEFT, LEFT):
        _, state, _, done, info = env.step(KEY, state, jnp.array([action]), env.default_params)
        seen += [(float(info["returned_episode_returns"]), bool(info["success"]))] * int(done)
    assert seen == [(-2, True), (-3, False)]
    assert all(value.shape == () for value in info.values())


@pytest.mark.parametrize("id", jaxsim.registered() if THOROUGH else ["BabyAI-GoToLocal-v0"])
def test_the_observation_is_one_array_of_its_spaces_shape(id):
    env = FiveValueEnv(id)
    obs = jax.eval_shape(env.reset, KEY)[0]
    assert (obs.shape, obs.dtype) == (env.observation_space().shape, jnp.float32)


def test_rejax_learns_a_maze():
    rejax = pytest.importorskip("rejax")
    env = FiveValueEnv("Maze-small-v0", obs="position", max_steps=30)
    settings = {"num_envs": 64, "num_steps": 16, "num_minibatches": 2, "learning_rate": 0.005}
    agent = rejax.PPO.create(env=env, total_timesteps=51_200, eval_freq=51_200, **settings)
    _, (_, returns) = jax.jit(agent.train)(jax.random.PRNGKey(0))
    assert returns[0].mean() < -12 < -7 < returns[-1].mean()
