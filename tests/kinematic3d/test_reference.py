"""Against recorded steps of kindergarden 0.2.5 (MIT), and with the solver in every task."""

import json

import numpy as np
import pytest
from kinder3d_agreement import compare_steps
from scenes import TRACES, needs_traces
from support import KEY, slow

import baselines
import jaxsim
from jaxsim.core.registry import lookup, matching

CONFIGS = [name for id in matching("*3D*") for name in lookup(id).aliases if name != "motion3d"]
QUICK = "basemotion3d", "packing3d_hard"


@needs_traces
@pytest.mark.parametrize(
    "name", [x if x in QUICK else pytest.param(x, marks=slow) for x in CONFIGS]
)
def test_recorded_steps(name):
    counts = compare_steps(jaxsim.make(name)[0], np.load(TRACES / f"{name}.npz"))
    assert counts["agree"] >= 0.99 * counts["steps"]


@needs_traces
def test_features_and_actions_are_the_references():
    described = json.loads((TRACES / "features.json").read_text())["configs"]
    for name in CONFIGS:
        env = jaxsim.make(name)[0]
        assert described[name]["env_id"] == f"kinder/{env.name}"
        assert list(env.feature_names) == described[name]["obs_features"]
        assert env.action_space().high.tolist() == described[name]["action_high"]


@pytest.mark.parametrize(
    "id",
    [
        "Motion3D-v0",
        "Transport3D-o2-strict-v0",
        *(
            pytest.param(id, marks=slow)
            for id in (
                "BaseMotion3D-v0",
                "Obstruction3D-o2-v0",
                "KinematicShelf3D-o10-strict-v0",
                "Packing3D-p3-v0",
            )
        ),
    ],
)
def test_the_solver_solves(id):
    env, params = jaxsim.make(id)
    policy = baselines.solver(env, params)
    assert baselines.evaluate(env, params, policy, KEY, num_episodes=20).solve_rate >= 0.9
