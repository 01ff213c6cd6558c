import copy
from functools import partial

import gymnasium
import jax
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from support import MAPS, THOROUGH, assert_same, search, write_map

import baselines
import jaxsim
from jaxsim.adapters import GymEnv, VectorEnv
from jaxsim.adapters.worlds import to_gymnasium
from jaxsim.core import episodes
from jaxsim.envs.maze.state import LEFT, RIGHT
from jaxsim.viewer.games import Game


def test_gymnasium_accepts_the_adapter_and_sees_an_episode_end(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    check_env(gymnasium.make("jaxsim/Maze-small-v0", fps=1000).unwrapped)

    env = gymnasium.make("jaxsim/Maze-v0", levels=MAPS / "portal.json", obs="position")
    env.unwrapped.params = env.unwrapped.params.replace(max_steps_in_episode=2)
    first = env.reset(seed=0)[0]
    assert [env.step(0)[2:4] for _ in range(2)] == [(False, False), (False, True)]
    np.testing.assert_array_equal(env.reset()[0], first)


@pytest.mark.xdist_group("emberwake")
def test_emberwake_lists_what_can_be_seen():
    env = gymnasium.make("jaxsim/Emberwake-v0", level=2, render_mode="rgb_array")
    _, info = env.reset(seed=0)
    assert [kind for _, _, kind in info["data"]] == ["beacon", "beacon", "skiff"]
    x, y, _ = info["data"][-1]
    info = env.step(3 * 9 + 1)[-1]
    assert {(x + 4, y, "skiff"), (x + 4, y - 14, "bolt")} < set(info.pop("data"))
    assert info == {"success": False, "score": 0, "level": 2, "lives": 3, "beacons": 2}
    assert env.render().shape == (480, 640, 3)


FAMILIES = [
    *("Sokoban-holes-v0", "BabyAI-GoToLocal-v0", "motion2d_easy", "Motion3D-v0"),
    *("Arena-v0", "Emberwake-v0"),
]


@pytest.mark.filterwarnings("ignore:.*(infinity|symmetric and normalized)")  # KinDER's own bounds
@pytest.mark.parametrize("id", jaxsim.registered() if THOROUGH else FAMILIES)
def test_each_family_passes_the_checker_and_a_snapshot_repeats_its_future(id):
    env = gymnasium.make(f"jaxsim/{id}").unwrapped
    check_env(env, skip_render_check=True, skip_close_check=True)
    env.reset(seed=2**62)
    actions, snapshot = [env.action_space.sample() for _ in range(3)], env.get_state()
    future, twin = [env.step(action) for action in actions], copy.deepcopy(env)
    twin.reset(seed=1)
    twin.set_state(snapshot)
    assert data_equivalence([twin.step(action) for action in actions], future, exact=True)


def test_every_id_has_the_spaces_of_its_environment():
    for id in jaxsim.registered():
        assert gymnasium.spec(f"jaxsim/{id}").kwargs == {"env": id}
        env, params = jaxsim.make(id)
        for space in (env.action_space(params), env.observation_space(params)):
            assert to_gymnasium(space).shape == getattr(space, "shape", None)


def test_a_seed_gives_the_same_episode_in_every_interface():
    env, params = jaxsim.make("Maze-small-v0")
    single, many = GymEnv(env), VectorEnv(env, 3)
    firsts = many.reset(seed=2**40)[0]
    keys = jax.numpy.stack([episodes.seed_key(2**40 + i) for i in range(3)])
    scores = baselines.evaluate(env, params, baselines.solver(env, params), keys, num_episodes=3)
    for world in range(3):
        np.testing.assert_array_equal(single.reset(seed=2**40 + world)[0], firsts[world])
        state = single.get_state().state
        assert_same(jax.device_get(Game(env, params, 2**40 + world).state), state)
        way = search(state.level.walls, state.level.start)[tuple(state.level.target.tolist())]
        assert scores.steps[world] == way


@pytest.fixture
def corridor(tmp_path):
    levels = write_map(tmp_path / "a.json", ["S.T"])
    return partial(
        gymnasium.make_vec, "jaxsim/Maze-v0", 2, levels=levels, obs="position", max_steps=3
    )


def test_next_step_resets_give_the_right_statistics(corridor):
    env = RecordEpisodeStatistics(corridor())
    assert env.metadata["autoreset_mode"] == AutoresetMode.NEXT_STEP
    env.reset(seed=0)
    steps = [env.step(np.array([RIGHT, LEFT])) for _ in range(8)]
    assert [step[0][0, 1] for step in steps] == [1, 2, 0, 1, 2, 0, 1, 2]
    assert [step[1][0] for step in steps[:4]] == [-1, -1, 0, -1]
    assert [bool(step[3][1]) for step in steps] == [0, 0, 1, 0, 0, 0, 1, 0]
    assert (list(env.length_queue), list(env.return_queue)) == (
        [2, 3, 2, 3, 2],
        [-2, -3, -2, -3, -2],
    )
    assert all(step[0] in env.observation_space for step in steps)


def test_same_step_resets_keep_the_final_observation(corridor):
    env = corridor(autoreset_mode=AutoresetMode.SAME_STEP, render_mode="rgb_array")
    env.reset(seed=[5, None])
    env.step([RIGHT, LEFT])
    obs, _, terminated, truncated, info = env.step([RIGHT, LEFT])
    assert (obs[0, 1], info["final_obs"][0][1], info["final_obs"][1]) == (0, 2, None)
    assert terminated.tolist() == info["final_info"]["success"].tolist() == [True, False]
    assert not truncated.any() and not info["success"].any()
    assert len(env.render()) == 2


def test_without_auto_reset_a_mask_chooses_the_worlds(corridor):
    env = corridor(autoreset_mode="Disabled")
    env.reset()
    env.step([RIGHT, RIGHT])
    ended = env.step([RIGHT, 7.5])[2]
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step([RIGHT, RIGHT])
    assert env.reset(options={"reset_mask": ended})[0][:, 1].tolist() == [0, 1]
    assert env.step([RIGHT, RIGHT])[2].tolist() == [False, True]
    with pytest.raises(ValueError, match=r"shape \(2,\), not \(3,\)"):
        env.reset()
        env.step([0, 0, 0])


def test_vector_dicts_lie_in_their_space_and_episodes_differ():
    env = gymnasium.make_vec("jaxsim/BabyAI-GoToLocal-v0", 4, max_steps=1)
    seen = [env.reset(seed=0)[0]] + [env.step(env.action_space.sample())[0] for _ in range(6)]
    assert all(obs in env.observation_space for obs in seen)
    assert len({obs["image"].tobytes() for obs in seen[::2]}) == 4
