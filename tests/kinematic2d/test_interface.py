"""Options, saved scenes, states from observations, and pictures."""

import jax
import numpy as np
import pytest
from scenes import CONFIGS, IDS, Scene, rect
from support import KEY, assert_same, keys

import baselines
import jaxsim

pytestmark = pytest.mark.xdist_group("kinematic interface")


def test_every_variant_and_config_is_registered():
    assert (len(IDS), len(CONFIGS)) == (24, 16)
    assert jaxsim.make("stickbutton2d_hard")[0] == jaxsim.make("StickButton2D-b5-v0")[0]
    assert jaxsim.make("motion2d_easy")[1].max_steps_in_episode == 1000


def test_numbered_objects_are_in_the_order_of_text():
    env = jaxsim.make("ClutteredRetrieval2D-o1-v0", num_obstructions=12)[0]
    names = [name.removesuffix(".x") for name in env.feature_names if name.endswith(".x")]
    assert names[2:8] == ["target_region", *(f"obstruction{i}" for i in (0, 1, 10, 11, 2))]
    assert env.observation_space().shape == (149,)


@pytest.mark.parametrize(
    ("id", "options", "message"),
    [
        ("motion2d_easy", {"num_passages": 9}, "from 0 to 8"),
        ("motion2d_easy", {"num_blocks": 3}, "num_passages"),
        ("motion2d_easy", {"reward": "dense"}, "sparse, shaped"),
        ("obstruction2d_easy", {"num_obstructions": 7}, "from 0 to 6"),
        ("clutteredretrieval2d_easy", {"num_obstructions": -1}, "from 0 to 50"),
        ("clutteredstorage2d_easy", {"num_blocks": 4}, "must be odd"),
        ("stickbutton2d_easy", {"num_buttons": 0}, "from 1 to 100"),
        ("stickbutton2d_easy", {"num_buttons": 2.5}, "whole number"),
    ],
)
def test_bad_options_are_refused(id, options, message):
    with pytest.raises(ValueError, match=message):
        jaxsim.make(id, **options)


def test_the_observation_is_the_whole_state():
    env, params = jaxsim.make("Obstruction2D-o2-v0")
    policy = baselines.random_policy(env, params)
    batch = jaxsim.rollout(env, params, policy, KEY, num_envs=64, num_steps=500, keep="state")
    assert batch.state.held.any()
    rebuilt = jax.vmap(jax.vmap(env.state_from_obs))(batch.obs).replace(time=batch.state.time)
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, atol=1e-6), rebuilt, batch.state)
    assert_same(env.features(batch.obs)["robot.arm_joint"], batch.state.robot.arm)
    with pytest.raises(ValueError, match=r"shape \(49,\), not \(64, 49\)"):
        env.state_from_obs(batch.obs[0])


@pytest.fixture(scope="module")
def scenes():
    return np.asarray(jax.vmap(jaxsim.make("Motion2D-p1-v0")[0].reset)(keys(3))[0])


def test_saved_observations_are_levels(scenes, tmp_path):
    np.save(tmp_path / "a.npy", scenes[0].astype(">f8"))
    np.save(tmp_path / "b.npy", np.asfortranarray(scenes[1:]))
    env = jaxsim.make("Motion2D-p1-v0", levels=tmp_path)[0]
    assert_same(np.stack([env.reset_to(KEY, i)[0] for i in range(env.num_levels)]), scenes)


def changed(scenes, column, value):
    scenes = scenes.copy()
    scenes[1, column] = value
    return scenes


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda scenes: scenes[:, :19], r"\(3, 19\), but an observation is 39 floats"),
        (lambda scenes: scenes[:0], "0 scenes"),
        (lambda scenes: scenes.astype(object), "not an array saved by numpy.save"),
        (lambda scenes: changed(scenes, 1, np.nan), "row 1: robot.y is nan"),
        (lambda scenes: changed(scenes, 3, 0.2), "row 1: robot.base_radius is 0.2, but .* 0.1"),
        (lambda scenes: changed(scenes, 0, 0.05), "row 1: the robot overlaps"),
    ],
)
def test_bad_scenes_are_refused(scenes, tmp_path, spoil, message):
    np.save(tmp_path / "bad.npy", spoil(scenes))
    with pytest.raises(jaxsim.LevelError, match=f"bad.npy: .*{message}"):
        jaxsim.make("Motion2D-p1-v0", levels=tmp_path / "bad.npy")


@pytest.mark.parametrize("content", [None, b"", b"0.1, 0.2", b"\x93NUMPY\x01\x00\x76\x00{'descr"])
def test_a_file_that_is_no_array_is_refused(tmp_path, content):
    if content is not None:
        (tmp_path / "bad.npy").write_bytes(content)
    with pytest.raises(jaxsim.LevelError, match=r"bad\.npy"):
        jaxsim.make("Motion2D-p1-v0", levels=tmp_path / "bad.npy")


def test_a_picture_has_y_upwards_and_shows_thin_walls():
    scene = Scene(
        "Motion2D-p1-v0",
        {"obs": "pixels", "resolution": 32},
        robot={"x": 0.25, "y": 2.25},
        target_region=rect(2, 0.25, 0.25, 0.25),
        obstacle0=rect(1.2, 0, 0.01, 1),
        obstacle1=rect(1.2, 1.4, 0.01, 1.1),
    )
    picture = np.asarray(scene.env.get_obs(scene.state), int)
    red, green, blue = np.moveaxis(picture, -1, 0)
    assert blue[3, 2] > red[3, 2] + 100
    assert red[27, 27] > green[27, 27] + 30
    darkest = green[:, 12:20].min(1)
    assert darkest[[5, 25]].max() < 150 < darkest[16]
