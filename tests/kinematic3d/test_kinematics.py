import jax
import numpy as np
import pytest
from support import keys

import jaxsim
from jaxsim.envs.kinematic3d import arm, forward_kinematics, inverse_kinematics


def test_the_tool_is_where_the_reference_has_it_at_home():
    expected = 0.273576, 0.001346, 0.617460, 0.705801, 0.705799, 0.042963, 0.042963
    np.testing.assert_allclose(forward_kinematics(arm.HOME), expected, atol=2e-6)
    moved = forward_kinematics(arm.HOME, (1, 2, np.pi / 2), -0.4)[:3]
    np.testing.assert_allclose(moved, (1 - 0.001346, 2.273576, 0.217460), atol=2e-6)
    with pytest.raises(ValueError, match="joints must have a last axis of 7"):
        forward_kinematics(np.zeros(10))


def test_inverse_kinematics_reaches_what_can_be_reached():
    rng = np.random.default_rng(0)
    joints, base = rng.uniform(-2.2, 2.2, (300, 7)), rng.uniform(-1, 1, (300, 3))
    poses = forward_kinematics(joints, base).at[0, 2].set(3)
    solution = inverse_kinematics(poses, base=base)
    assert not solution.found[0] and solution.found.mean() > 0.98
    assert np.all(abs(solution.joints) <= arm.LIMITS)
    reached, poses = (x[solution.found] for x in (forward_kinematics(solution.joints, base), poses))
    np.testing.assert_allclose(abs(reached), abs(poses), atol=1e-4)

    # Motion3D tests its targets by a formula, where the reference ran inverse kinematics.
    targets = jax.vmap(jaxsim.make("Motion3D-v0")[0].generate)(keys(300))[:, -3:]
    upright = np.hstack([targets, np.tile([0, 0, 0, 1], (300, 1))])
    assert inverse_kinematics(upright, base=0 * base).found.mean() > 0.9
