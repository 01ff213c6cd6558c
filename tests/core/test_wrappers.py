import gymnax
import numpy as np
import pytest
from gymnax.wrappers import LogWrapper
from support import KEY, write_map

import baselines
import jaxsim
from jaxsim import wrappers
from jaxsim.envs.maze.state import LEFT, RIGHT


@pytest.fixture
def corridor(tmp_path):
    path = write_map(tmp_path / "a.json", ["S....T"])
    return jaxsim.make("Maze-v0", levels=path, obs="position")[0]


def run(env, actions, limit=100):
    params = env.default_params.replace(max_steps_in_episode=limit)
    state, steps = env.reset(KEY, params)[1], []
    for action in actions:
        steps.append(env.step(KEY, state, action, params))
        state = steps[-1][1]
    return steps


def test_frame_stack_forgets_the_last_episode(corridor):
    steps = run(wrappers.FrameStack(corridor, 3), [RIGHT] * 5)
    columns = [step[0][:, 1].tolist() for step in steps]
    assert columns == [[0, 0, 1], [0, 1, 2], [1, 2, 3], [2, 3, 4], [0, 0, 0]]
    assert steps[-1][5]["final_observation"][:, 1].tolist() == [3, 4, 5]


def test_frame_skip_sums_rewards_and_stops_at_either_ending(corridor):
    env = wrappers.FrameSkip(corridor, 3)
    won = run(env, [RIGHT, RIGHT])
    assert [step[2] for step in won] == [-3, -2]
    assert won[1][3] & won[1][5]["success"] & ~won[1][4]
    timed_out = run(env, [RIGHT, RIGHT], limit=4)[1]
    assert (timed_out[2], timed_out[3], timed_out[4]) == (-1, False, True)


def test_statistics_are_final_on_the_last_step_and_start_again(corridor):
    infos = [step[5] for step in run(wrappers.EpisodeStatistics(corridor), [LEFT] + [RIGHT] * 7)]
    assert [info["episode_length"] for info in infos] == [1, 2, 3, 4, 5, 6, 1, 2]
    assert infos[5]["episode_return"] == -6


def test_observation_moments_last_across_episodes(corridor):
    steps = run(wrappers.NormalizeObservation(corridor), [RIGHT] * 7)
    seen = np.array([0, 1, 2, 3, 4, 5, 0, 1, 2])
    assert steps[-1][0][1] == pytest.approx((2 - seen.mean()) / seen.std(), abs=1e-3)
    assert steps[3][0][1] == pytest.approx((4 - 2) / np.sqrt(2), abs=1e-3)


def test_rewards_are_scaled_by_the_spread_of_the_discounted_return(corridor):
    steps = run(wrappers.NormalizeReward(corridor, gamma=0.5), [LEFT] * 4, limit=3)
    assert steps[-1][2] == pytest.approx(-1 / np.std([-1, -1.5, -1.75, -1]), rel=1e-2)


def test_a_solver_sees_through_a_stack_of_wrappers(corridor):
    env = wrappers.EpisodeStatistics(wrappers.FrameStack(wrappers.NormalizeObservation(corridor)))
    params = env.default_params
    result = baselines.evaluate(env, params, baselines.solver(env, params), KEY, num_episodes=2)
    assert result.steps.tolist() == [5, 5]


def test_gymnax_and_jaxsim_wrap_each_other(corridor):
    assert run(LogWrapper(corridor), [RIGHT] * 5)[-1][5]["returned_episode_returns"] == -5
    logged, params = LogWrapper(corridor), corridor.default_params
    policy = baselines.explorer(corridor, params)
    assert baselines.evaluate(logged, params, policy, KEY, num_episodes=1).steps.tolist() == [5]
    cartpole = wrappers.EpisodeStatistics(gymnax.make("CartPole-v1")[0])
    assert [s[5]["episode_length"] for s in run(cartpole, [0] * 4, limit=3)] == [1, 2, 3, 1]


def test_a_wrapper_will_not_bypass_another_librarys_step(corridor):
    with pytest.raises(TypeError, match="wrappers first"):
        wrappers.FrameStack(LogWrapper(corridor))
