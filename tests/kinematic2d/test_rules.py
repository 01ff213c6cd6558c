"""Hand-worked steps. The small robot's pad lies 0.01 to 0.02 beyond the end of its arm."""

import numpy as np
import pytest
from pytest import approx
from scenes import Scene, rect

pytestmark = pytest.mark.xdist_group("kinematic rules")

UP, DOWN = np.pi / 2, -np.pi / 2
ROBOT = "robot.x robot.y robot.theta robot.arm_joint robot.vacuum"
BLOCK = "target_block.x target_block.y target_block.theta"
FAR = rect(2.2, 2.2, 0.1, 0.1)


def near(*values):
    return approx(list(values), abs=2e-6)


def cluttered(obstruction=FAR, region=(0.2, 0.2), options=None, **robot):
    """The robot faces a block that its pad touches."""
    return Scene(
        "ClutteredRetrieval2D-o1-v0",
        options,
        robot={"x": 1, "y": 1} | robot,
        target_block=rect(1.115, 0.93, 0.14, 0.14),
        target_region=rect(*region, 0.21, 0.21),
        obstruction0=obstruction,
    )


def test_moves_are_in_the_world_frame_and_the_vacuum_is_kept_as_given():
    scene = cluttered(y=2, theta=3.1)
    assert scene.step(0.05, -0.02, 0.1, 0.04, 0.3)
    assert scene[ROBOT] == near(1.05, 1.98, 3.2 - 2 * np.pi, 0.14, 0.3)
    assert (scene.reward, scene.terminated) == (-1, False)
    for darm, arm in ((0.1, 0.2), (-0.1, 0.1), (-0.1, 0.1)):
        scene.step(darm=darm)
        assert scene["robot.arm_joint"] == near(arm)


def test_actions_are_clipped_and_nan_changes_nothing():
    scene = cluttered(y=2)
    scene.step(9, -np.inf, np.inf, 7, 2)
    assert scene[ROBOT] == near(1.05, 1.95, np.pi / 16, 0.2, 1)
    before = scene.obs
    scene.step(*[np.nan] * 5)
    np.testing.assert_array_equal(scene.obs, before)
    scene.step(np.nan, 0.01, vacuum=-3)
    assert scene[ROBOT] == near(1.05, 1.96, np.pi / 16, 0.2, 0)


def test_an_action_of_the_wrong_shape_is_refused():
    scene = cluttered()
    with pytest.raises(ValueError, match=r"dx, dy, dtheta, darm, vacuum.*shape \(2,\)"):
        scene.env.step_env(None, scene.state, np.zeros(2))


def test_a_collision_drops_the_whole_action():
    scene = cluttered()
    assert not scene.step(0.02, 0.01, vacuum=1)
    assert scene[ROBOT] == near(1, 1, 0, 0.1, 0)
    assert scene.state.time == 1


@pytest.mark.parametrize(
    ("theta", "x", "allowed"),
    [(0, 0.131, True), (0, 0.129, False), (np.pi, 0.136, True), (np.pi, 0.134, False)],
)
def test_walls_stop_the_base_and_the_gripper(theta, x, allowed):
    assert cluttered(x=x, theta=theta).step(-0.03) == allowed


def test_a_grasp_starts_and_ends_one_step_late():
    scene = cluttered()
    scene.step(dy=0.01, vacuum=0.6)
    assert scene[BLOCK] == near(1.115, 0.93, 0)
    scene.step(dx=0.05, darm=0.02, vacuum=0.5)
    assert scene[BLOCK] == near(1.185, 0.93, 0)
    scene.step(dx=-0.05)
    assert scene[BLOCK] == near(1.185, 0.93, 0)


def test_a_held_block_turns_with_the_robot():
    scene = cluttered(vacuum=1)
    for _ in range(8):
        scene.step(dtheta=np.pi / 16, vacuum=1)
    assert scene[BLOCK] == near(1.07, 1.115, UP)


def test_a_held_block_collides_even_as_it_is_let_go():
    scene = cluttered(rect(1.28, 0.9, 0.1, 0.1), vacuum=1)
    assert not scene.step(dx=0.03)
    assert scene["robot.x robot.vacuum target_block.x"] == near(1, 1, 1.115)
    assert scene.step(dx=0.02)


def test_the_pad_holds_all_that_it_touches():
    scene = cluttered(rect(1.115, 1.08, 0.1, 0.1), y=1.07, vacuum=1)
    assert scene.step(dy=0.05, vacuum=1)
    assert scene["target_block.y obstruction0.y"] == near(0.98, 1.13)


def test_retrieval_ends_when_all_of_the_block_is_in_the_region():
    scene = cluttered(region=(1.15, 0.9), vacuum=1)
    scene.step(dx=0.03, vacuum=1)
    assert not scene.terminated
    scene.step(dx=0.01, vacuum=1)
    assert (scene.reward, scene.terminated) == (-1, True)


def test_the_shaped_reward_adds_progress_in_steps():
    scene = cluttered(region=(2, 0.895), options={"reward": "shaped"}, vacuum=1)
    scene.step(dx=0.05, vacuum=1)
    assert scene.reward == approx(0, abs=1e-4)
    scene.step(dx=-0.025, vacuum=1)
    assert scene.reward == approx(-1.5, abs=1e-4)


def test_motion_has_passages_and_ends_on_the_robots_centre():
    walls = {"obstacle0": rect(0.5, 0, 0.01, 2.28), "obstacle1": rect(0.5, 2.6, 0.01, -0.1)}
    target = rect(2.2, 1, 0.25, 0.25)
    for y, passes in ((2.39, True), (2.37, False)):
        scene = Scene("Motion2D-p1-v0", robot={"x": 0.45, "y": y}, target_region=target, **walls)
        assert scene.step(0.05) == passes
    scene = Scene("Motion2D-p1-v0", robot={"x": 2.14, "y": 1.1}, target_region=target, **walls)
    assert [scene.step(0.05) and bool(scene.terminated) for _ in range(2)] == [False, True]


@pytest.mark.parametrize(
    ("block", "solved"),
    [
        (rect(1.01, 0.124, 0.1, 0.2), True),
        (rect(1.01, 0.126, 0.1, 0.2), False),
        (rect(1.04, 0.11, 0.1, 0.2), False),
        (rect(1.01, 0.105, 0.1, 0.2, 0.15), True),
        (rect(1.01, 0.105, 0.1, 0.2, 0.25), False),
        (rect(1.11, 0.31, 0.1, 0.2, np.pi), True),
        (rect(1.11, 0.11, 0.2, 0.1, UP), True),
    ],
)
def test_obstruction_tests_the_two_lowest_corners(block, solved):
    surface = rect(1, 0, 0.13, 0.1)
    robot = {"x": 0.3, "y": 0.21}
    scene = Scene("Obstruction2D-o0-v0", robot=robot, target_surface=surface, target_block=block)
    assert not scene.step(dy=-0.02)  # the table
    assert scene.terminated == solved


def test_the_shelf_is_solid_on_each_side_of_its_opening():
    opening = {"x1": 2, "y1": 2.625, "width1": 0.3175, "height1": 0.375}
    for x, fits in ((2.13, False), (2.16, True), (2.19, False)):
        scene = Scene(
            "ClutteredStorage2D-b1-v0",
            robot={"x": x, "y": 2, "theta": UP, "arm_joint": 0.53, "vacuum": 1},
            shelf=rect(0, 2.625, 5, 0.375) | opening,
            block0=rect(x - 0.14, 2.56, 0.28, 0.04),
        )
        assert scene.step(darm=0.1) == fits
        assert scene.terminated == fits


def with_buttons(first, second, **robot):
    buttons = {f"button{i}": {"x": x, "y": y} for i, (x, y) in enumerate((first, second))}
    return Scene("StickButton2D-b2-v0", robot=robot, stick=rect(1.115, 0.9, 0.05, 1.25), **buttons)


def test_the_table_stops_only_the_base_and_the_pad_presses():
    scene = with_buttons((2, 1.405), (3, 2), x=2, y=1.14, theta=UP)
    assert not scene.step(dy=0.02)
    assert scene.step(darm=0.1)
    assert scene["button0.color_r button0.color_g"] == near(0.9, 0)
    scene.step(vacuum=1)
    scene.step(darm=-0.1)
    assert scene["button0.color_r button0.color_g button1.color_g"] == near(0, 0.9, 0)
    assert (scene.reward, scene.terminated) == (-1, False)


def test_the_stick_presses_and_the_last_step_is_free():
    scene = with_buttons((1.25, 2), (1, 1.18), x=1, y=1, vacuum=1)
    scene.step(0.05, 0.05, vacuum=1)
    assert (scene.reward, scene.terminated) == (0, True)


def with_hook(button, target=(3, 2), **robot):
    """The long bar covers x from 1.115 to 1.165, and the short one y from 1.95 to 2."""
    return Scene(
        "PushPullHook2D-v0",
        robot={"x": 1, "y": 1, "vacuum": 1} | robot,
        hook={"x": 1.115, "y": 2, "theta": UP},
        movable_button=dict(zip("xy", button, strict=True)),
        target_button=dict(zip("xy", target, strict=True)),
    )


@pytest.mark.parametrize(
    ("button", "move", "after"),
    [
        ((1.22, 1.5), (0.025, 0), (1.25, 1.5)),  # 0.03 from the long bar
        ((1.5, 1.89), (0, -0.02), (1.5, 1.85)),  # pulled by the short one
        ((1.075, 2.04), (-0.02, 0.01), (1.055, 2.07)),  # off the elbow
        ((1.2, 1.5), (0.045, 0), (1.19, 1.5)),  # inside the bar, so inwards
        ((1.3, 1.5), (0.05, 0), (1.3, 1.5)),
    ],
)
def test_the_button_jumps_by_its_offset_from_the_hook(button, move, after):
    scene = with_hook(button)
    assert scene.step(*move, vacuum=1)
    assert scene["movable_button.x movable_button.y"] == near(*after)


def test_a_held_button_shifts_the_hook():
    scene = with_hook((1.22, 1.3), x=1.3, y=1.1, theta=np.arctan2(0.2, -0.08), arm_joint=0.155)
    assert scene.state.held.tolist() == [False, False, True]
    assert scene.step(-0.025, vacuum=1)
    assert scene["hook.x hook.y movable_button.x"] == near(1.145, 2, 1.195)


def test_both_buttons_turn_green_when_they_meet():
    scene = with_hook((1.22, 1.5), (1.34, 1.5))
    scene.step(0.025, vacuum=1)
    assert scene["movable_button.color_g movable_button.color_b target_button.color_g"] == near(
        0.9, 0, 0.9
    )
    assert (scene.reward, scene.terminated) == (0, True)
