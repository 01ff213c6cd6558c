"""Against kindergarden 0.2.5 (MIT): its recorded steps, and the spread of its resets."""

import json
from functools import cache

import jax
import numpy as np
import pytest
import shapely
from kinder_agreement import PERCENTILES, compare_resets, compare_steps, measures
from scenes import CONFIGS, TRACES, needs_traces, polygons
from support import ROOT, keys

import jaxsim

RESETS = 2000
HARDEST = [
    pytest.param(id, marks=pytest.mark.xdist_group(f"resets of {id}"))
    for id in (
        "Motion2D-p3-v0",
        "Obstruction2D-o4-v0",
        "ClutteredRetrieval2D-o25-v0",
        "ClutteredStorage2D-b15-v0",
        "StickButton2D-b5-v0",
        "PushPullHook2D-v0",
    )
]


@cache
def resets(id):
    env = jaxsim.make(id)[0]
    return env, *jax.device_get(jax.vmap(env.reset)(keys(RESETS)))


@needs_traces
@pytest.mark.parametrize("name", CONFIGS)
def test_recorded_steps(name):
    env = jaxsim.make(name)[0]
    described = json.loads((TRACES / "features.json").read_text())["configs"][name]
    assert described["env_id"] == f"kinder/{env.name}"
    assert list(env.feature_names) == described["obs_features"]
    assert env.action_space().high.tolist() == described["action_high"]
    assert env.action_space().low.tolist() == described["action_low"]
    counts = compare_steps(env, np.load(TRACES / f"{name}.npz"))
    assert counts["agree_as_angles"] == counts["steps"]


@pytest.mark.parametrize("id", HARDEST)
def test_resets_have_the_percentiles_of_1000_of_the_references(id):
    env, obs, _ = resets(id)
    ours, theirs = measures(env, obs), np.load(ROOT / "tests/data/kinder-percentiles.npz")[id]
    varies = np.ptp(theirs, axis=0) > 1e-4
    np.testing.assert_allclose(np.median(ours, 0)[~varies], theirs[0, ~varies], atol=1e-4)
    shares = (ours[:, None] < theirs).mean(0)
    # The Kolmogorov-Smirnov bound for these sample sizes, at a level of 1e-5 for each measure.
    assert np.abs(shares - PERCENTILES[:, None] / 100)[:, varies].max() < 0.096


def test_the_comparison_of_resets_sees_a_small_shift():
    one, other = np.random.default_rng(0).uniform(size=(2, RESETS, 3)) * [1, 1, 0]
    assert compare_resets(one, other)["least_p"] > 0.01
    assert compare_resets(one, other + np.array([0, 0.1, 0]))["least_p"] < 1e-6


@pytest.mark.parametrize("id", HARDEST)
def test_every_reset_is_valid(id):
    env, _, states = resets(id)
    assert not jax.vmap(env.is_terminated)(states).any()
    assert not jax.vmap(env.is_refused, (0, None))(states, np.zeros(5)).any()
    shapes, task = polygons(states.solids), env.task
    assert shapely.covers(polygons(task.room), shapes[:, task.movable]).all()
    for one, other in zip(*np.triu_indices(len(task.movable), 1), strict=True):
        if task.solid_owners[one] != task.solid_owners[other]:
            assert not shapely.intersects(shapes[:, one], shapes[:, other]).any()


@pytest.mark.xdist_group("resets of ClutteredRetrieval2D-o25-v0")
def test_the_robot_starts_in_the_largest_open_piece_of_the_room():
    states = resets("ClutteredRetrieval2D-o25-v0")[2]
    robots = shapely.points(states.robot.x, states.robot.y)
    for shapes, robot in zip(polygons(states.solids)[:500], robots, strict=False):
        free = shapely.box(0.1, 0.1, 2.4, 2.4) - shapely.union_all(shapely.buffer(shapes, 0.1))
        assert max(shapely.get_parts(free), key=shapely.area).covers(robot)
