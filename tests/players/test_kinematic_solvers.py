import jax
import numpy as np
import pytest
from scenes import Scene, rect
from support import KEY

import baselines
import jaxsim
from jaxsim.wrappers import EpisodeStatistics


@pytest.mark.parametrize(
    "id",
    [
        "motion2d_hard",
        "obstruction2d_hard",
        "clutteredretrieval2d_medium",
        "clutteredstorage2d_medium",
        "stickbutton2d_hard",
        "pushpullhook2d",
    ],
)
def test_the_solver_solves_and_is_paid_for_progress(id):
    env, params = jaxsim.make(id, reward="shaped")
    wrapped, episodes = EpisodeStatistics(env), 32
    result = baselines.evaluate(
        wrapped, params, baselines.solver(wrapped, params), KEY, num_episodes=episodes
    )
    assert result.reads_state
    assert result.solved.sum() >= episodes - 1
    assert np.all((result.rewards + result.steps)[result.solved] > 0)


def walled(gap):
    return Scene(
        "Motion2D-p1-v0",
        robot={"x": 0.25, "y": 0.3, "theta": 1, "arm_joint": 0.15},
        obstacle0=rect(0.5, 0, 0.01, 2),
        obstacle1=rect(0.5, 2 + gap, 0.01, 0.5 - gap),
    )


@pytest.mark.xdist_group("planner")
def test_a_plan_leads_to_its_goal_with_no_step_refused():
    scene, goal = walled(0.26), [1, 0.3, -2, 0.2, 1]
    plan, steps = baselines.plan_motion(scene.env, scene.state, goal), 0
    assert plan.found
    while not plan.finished:
        assert scene["robot.vacuum"] == [0]
        plan, action = jax.jit(baselines.Plan.follow)(plan, scene.state)
        assert scene.step(*action)
        steps += 1
    np.testing.assert_allclose(scene.state.robot, goal, atol=1e-5)
    assert 70 < steps < 78  # 1.8 m up and as far down, at 0.05 a step


@pytest.mark.xdist_group("planner")
def test_the_planner_takes_the_cheapest_goal_that_it_can_reach():
    goals = np.float32(
        [[x, y, 0, 0.1, 0] for x, y in [(1, 1), (0.5, 1), (0.2, 2), (9, 1), (np.nan, 1)]]
    )
    wide, narrow = walled(0.26), walled(0.19)
    states = jax.tree.map(lambda *x: np.stack(x), wide.state, narrow.state)
    plans = jax.vmap(
        lambda state: baselines.plan_motion(wide.env, state, goals, np.float32([0, 0, 5, -99, -99]))
    )(states)
    assert plans.goal.tolist() == [0, 2]
    assert plans.found.all()
    assert not baselines.plan_motion(narrow.env, narrow.state, goals[0]).found


def test_the_planner_refuses_bad_input():
    scene = walled(0.3)
    with pytest.raises(ValueError, match="x, y, theta, arm, vacuum"):
        baselines.plan_motion(scene.env, scene.state, [1, 1])
    with pytest.raises(ValueError, match="2D kinematic"):
        baselines.plan_motion(jaxsim.make("Maze-v0")[0], scene.state, [1, 1, 0, 0.1, 0])
