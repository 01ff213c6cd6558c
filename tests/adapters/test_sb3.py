"""These need PyTorch, and run once the `sb3` extra is installed."""

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers
from support import write_map

from jaxsim.envs.maze.state import LEFT, RIGHT

sb3 = pytest.importorskip("stable_baselines3")

from stable_baselines3.common.evaluation import evaluate_policy  # noqa: E402
from stable_baselines3.common.vec_env import VecMonitor  # noqa: E402

from jaxsim.adapters.sb3 import VecEnv  # noqa: E402


def test_both_endings_are_reported_as_sb3_expects(tmp_path):
    levels = write_map(tmp_path / "a.json", ["S.T"])
    env = VecMonitor(VecEnv("Maze-v0", 2, levels=levels, obs="position", max_steps=2))
    env.reset()
    env.step(np.array([RIGHT, LEFT]))
    obs, _, done, (won, late) = env.step(np.array([RIGHT, LEFT]))
    assert done.all() and obs[0, 1] == 0 and won["terminal_observation"][1] == 2
    assert [(x["is_success"], x["TimeLimit.truncated"]) for x in (won, late)] == [(1, 0), (0, 1)]
    assert (won["episode"]["r"], late["episode"]["l"]) == (-2, 2)


def test_ppo_learns_a_maze():
    env = VecMonitor(VecEnv("Maze-small-v0", 64, obs="position", max_steps=30))
    model = sb3.PPO("MlpPolicy", env, 0.005, n_steps=16, batch_size=512, seed=0).learn(40_000)
    assert evaluate_policy(model, env, 256, deterministic=False)[0] > -7  # random play gets -16


@pytest.mark.parametrize(
    ("policy", "id"), [("MultiInputPolicy", "BabyAI-GoToLocal-v0"), ("MlpPolicy", "motion2d_easy")]
)
def test_dicts_and_continuous_actions_train(policy, id):
    model = sb3.PPO(policy, VecEnv(id, 4, max_steps=5), n_steps=16).learn(64)
    assert np.isfinite(model.rollout_buffer.returns).all() and model.num_timesteps == 64


def test_emberwake_trains_under_the_cnn_policy():
    env = gymnasium.make("jaxsim/Emberwake-v0", obs="pixels", resolution=(120, 160))
    env = wrappers.ResizeObservation(wrappers.GrayscaleObservation(env), (84, 84))
    model = sb3.PPO("CnnPolicy", wrappers.FrameStackObservation(env, 4), n_steps=64, n_epochs=1)
    before = [weights.detach().clone() for weights in model.policy.parameters()]
    model.learn(128)
    assert model.observation_space.shape == (4, 84, 84)
    assert all((a != b).any() for a, b in zip(before, model.policy.parameters(), strict=True))
