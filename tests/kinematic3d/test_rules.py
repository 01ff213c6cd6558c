"""Scenes set up by hand."""

from functools import cache

import jax
import numpy as np
import pytest
from support import KEY, slow

import jaxsim
from jaxsim.envs.kinematic3d import inverse_kinematics

pytestmark = pytest.mark.xdist_group("3D rules")

TRANSPORT = "Transport3D-o2-v0"
BOX_AT = {"box0.pose_x": 0.6, "box0.pose_y": 1.15}


@cache
def world(id):
    env = jaxsim.make(id)[0]
    return env, env.generate(KEY), jax.jit(env.step_env)


def scene(id, tool=None, base=(0, 1, 0), **changes):
    """With the tool at this place, pointing down, and its fingers along y."""
    env, obs, _ = world(id)
    obs = np.array(obs)
    if tool is not None:
        pose = *tool, 0.5**0.5, 0.5**0.5, 0, 0
        obs[:10] = *base, *inverse_kinematics(pose, base=base, base_z=env.task.base_z).joints
    for name, value in changes.items():
        obs[env.feature_names.index(name)] = value
    return env.state_from_obs(obs)


def place(name, x, y, z):
    return {f"{name}.pose_{axis}": value for axis, value in zip("xyz", (x, y, z), strict=True)}


def act(state, id=TRANSPORT, **entries):
    env, _, step = world(id)
    obs, state, *_ = step(KEY, state, np.float32([entries.get(x, 0) for x in env.action_names]))
    return {name: float(x) for name, x in env.features(np.asarray(obs)).items()}, state


def test_actions_are_clipped_joints_stop_at_their_limits_and_nan_does_nothing():
    state = scene(TRANSPORT, **{"robot.joint_6": 2.2, "robot.pos_base_rot": 3.1})
    seen, _ = act(state, dx=-np.inf, dy=np.nan, dyaw=0.1, djoint_6=0.2, gripper=np.nan)
    pose = [seen[f"robot.{x}"] for x in ("pos_base_x", "pos_base_y", "pos_base_rot", "joint_6")]
    assert pose == pytest.approx([-0.2, 0, 3.2 - 2 * np.pi, 2.23])
    with pytest.raises(ValueError, match=r"shape \(11,\), not \(5,\)"):
        world(TRANSPORT)[0].step_env(KEY, state, np.zeros(5))


def test_a_cube_is_grasped_though_the_move_is_refused_and_let_go_only_near_a_surface():
    state = scene(TRANSPORT, (0.6, 1, 0.05), **place("cube0", 0.6, 1, 0.025))
    seen, held = act(state, djoint_2=0.2, gripper=-1)  # into the floor
    assert (held.configuration == state.configuration).all() and seen["cube0.grasp_active"] == 1
    assert seen["robot.finger_state"] == pytest.approx(0.37)  # as in the reference, for 5 cm
    assert seen["robot.grasp_tf_z"] == pytest.approx(0.025, abs=1e-4)
    seen, lifted = act(held, djoint_2=-0.1, gripper=1)
    assert seen["cube0.pose_z"] > 0.06 and seen["robot.grasp_active"] == 1
    seen, _ = act(lifted, djoint_2=0.1, gripper=1)
    assert [seen[f"robot.{x}"] for x in ("grasp_active", "finger_state", "grasp_tf_qw")] == [0] * 3


def test_two_things_in_the_zone_are_not_grasped_and_a_crowded_grasp_undoes_its_step():
    cubes = place("cube0", 0.57, 1, 0.025) | place("cube1", 0.63, 1, 0.025)
    assert act(scene(TRANSPORT, (0.6, 1, 0.07), **cubes), gripper=-1)[1].hand.finger == 0
    cubes = place("cube0", 0.6, 1, 0.025) | place("cube1", 0.6, 1.06, 0.032)
    alone = scene(TRANSPORT, (0.59, 1, 0.084), **cubes | {"cube1.pose_y": -1})
    assert act(alone, dx=0.01, gripper=-1)[1].hand.held == 2  # the fingertips land on top
    state = scene(TRANSPORT, (0.59, 1, 0.084), **cubes | {"cube1.pose_z": 0.0285})
    assert act(state, dx=0.01)[0]["robot.pos_base_x"] == pytest.approx(0.01)
    seen = act(state, dx=0.01, gripper=-1)[0]
    assert seen["robot.pos_base_x"] == seen["robot.grasp_active"] == 0


def holding_the_box():
    cubes = place("cube0", 0.6, 1.2, 0.04) | place("cube1", -1, -1, 0.025)
    state = scene(TRANSPORT, (0.6, 1.005, 0.21), **BOX_AT | cubes)
    return act(act(state, gripper=-1)[1], djoint_2=-0.1)[1]


def test_a_cube_rides_in_the_box_which_can_be_let_go_in_the_air():
    before = holding_the_box()
    state = act(before, dy=0.2)[1]
    moved = (state.layout.objects - before.layout.objects)[:, 1]
    np.testing.assert_allclose(moved, [0, 0.2, 0.2, 0], atol=1e-5)
    assert act(state, gripper=1)[1].hand.held == -1


@slow
def test_quaternions_stay_normalised_over_100_000_steps_of_carrying():
    env = world(TRANSPORT)[0]
    turns = np.random.default_rng(0).uniform(-0.2, 0.2, (50_000, 1))
    actions = np.float32(np.stack([turns, -turns], 1).reshape(-1, 1) * np.eye(11)[[2, 9]].sum(0))
    start = holding_the_box()
    end = jax.lax.scan(lambda now, x: (env.step_env(KEY, now, x)[1], None), start, actions)[0]
    assert end.hand.held == 1
    np.testing.assert_allclose(np.linalg.norm(end.layout.objects[:, 3:7], axis=1), 1, atol=1e-6)
    np.testing.assert_allclose(end.layout.objects[1], start.layout.objects[1], atol=1e-3)


def test_a_sweep_meets_what_its_end_has_passed():
    id, base = "Obstruction3D-o0-v0", (-0.2, -0.1, 0)
    tall = place("target_block", 0.4, 0, 0.1) | place("target_region", 0.2, 0.3, 0.08)
    for height, refused in (0.15, True), (0.16, False):  # the fingertips are 0.029 lower
        state = scene(id, (0.4, -0.1, height), base, **tall)
        assert world(id)[0].is_refused(state, 0.2 * np.eye(11)[1]) == refused


def test_the_arm_cannot_fold_into_itself():
    env, action = world("Motion3D-v0")[0], -0.4 * np.eye(11)[8]
    bent = scene("Motion3D-v0")
    assert env.is_refused(bent, action) and not env.is_refused(bent, -action)


@pytest.mark.parametrize(
    ("id", "floating", "resting"),
    [
        ("KinematicShelf3D-o1", place("cube0", 2, 2.4, 0.4), place("cube0", 2, 2.4, 0.32)),
        (
            "Transport3D-o1",
            place("box0", 0.6, 0, 0.5) | place("cube0", 1, 0, 0.425),
            place("box0", 0.6, 0, 0.5) | place("cube0", 0.6, 0, 0.436),
        ),
    ],
)
def test_only_a_strict_goal_asks_that_things_rest(id, floating, resting):
    def solved(id, changes):
        return bool(world(id)[0].is_terminated(scene(id, **changes)))

    assert solved(f"{id}-v0", floating) and not solved(f"{id}-strict-v0", floating)
    assert solved(f"{id}-strict-v0", resting)
