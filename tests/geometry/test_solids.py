"""Frames and solids, against SciPy."""

import numpy as np
import pytest
from scipy import optimize
from scipy.spatial.transform import Rotation

from jaxsim.geometry import frames, solids

COUNT = 300


def random_poses(rng):
    return np.hstack([rng.uniform(-1, 1, (COUNT, 3)), Rotation.random(COUNT, rng).as_quat()]).T


def random_solids(rng, prisms):
    shapes = np.stack([solids.box((0, 0, 0), x) for x in rng.uniform(0.1, 1, (COUNT, 3))], -1)
    if prisms:
        shapes[solids.EDGE, 0, ::2], shapes[solids.EDGE, 1, ::2] = rng.uniform(-1, 1, COUNT // 2), 0
    return shapes


def corners(solid):
    apex, top, _ = solid[solids.EDGE]
    outline = (-1, -1), (1, -1), (apex - top, 1), (apex + top, 1)
    own = np.array([(x, y, z) for x, y in outline for z in (-1, 1)]) * solid[solids.HALF]
    return own @ solid[:3] + solid[solids.ORIGIN]


def test_poses_become_frames_and_back():
    poses = np.float32(random_poses(np.random.default_rng(0)))
    frame = frames.from_pose(poses)
    np.testing.assert_allclose(frame[:3].T, Rotation.from_quat(poses[3:].T).as_matrix(), atol=1e-6)
    back = frames.to_pose(frame)
    np.testing.assert_allclose(back[3:] * np.sign(back[6] * poses[6]), poses[3:], atol=1e-6)
    undone = frames.compose(frames.invert(frame), frame)
    assert abs(undone - frames.shift(0, 0, 0)[..., None]).max() < 1e-6


@pytest.mark.parametrize("prisms", [False, True])
def test_solids_touch_when_a_linear_program_finds_a_common_point(prisms):
    rng = np.random.default_rng(1)
    ones, poses = random_solids(rng, prisms), np.float32(random_poses(rng))
    poses[:3] *= 1.5
    others = np.asarray(frames.compose(frames.from_pose(poses), random_solids(rng, prisms)))
    touches, bounds = solids.are_within(ones, others, 0.0, prisms), solids.bounds(others, prisms)
    assert 0.2 < touches.mean() < 0.8
    for i, touch in enumerate(touches.tolist()):
        one, other = corners(ones[..., i]), corners(others[..., i])
        mixes = np.vstack([np.hstack([one.T, -other.T]), np.kron(np.eye(2), np.ones(8))])
        assert optimize.linprog(np.zeros(16), A_eq=mixes, b_eq=[0, 0, 0, 1, 1]).success == touch
        np.testing.assert_allclose(
            np.asarray(bounds)[..., i], [other.min(0), other.max(0)], atol=1e-5
        )


def test_a_segments_distance_from_a_box_is_its_nearest_points():
    start, end, half = np.float32(np.random.default_rng(2).uniform(-1, 1, (3, 3, COUNT)))
    points = np.linspace(start, end, 2001)
    nearest = np.linalg.norm(np.maximum(abs(points) - abs(half) / 2, 0), axis=1).min(0)
    found = np.sqrt(solids.segment_to_box(start, end, abs(half) / 2))
    np.testing.assert_allclose(found, nearest, atol=0.01)
