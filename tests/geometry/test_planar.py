"""The geometry against hand-worked cases, and against Shapely on random ones."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import shapely
from scenes import polygons

from jaxsim.geometry import planar
from jaxsim.geometry.enclosure import separated
from jaxsim.geometry.planar import Box, disc, upright
from jaxsim.render import shapes

COUNT = 4000


def random_boxes(seed, count=COUNT):
    rng = np.random.default_rng(seed)
    turn = rng.uniform(-np.pi, np.pi, count)
    fields = *rng.uniform(0, 1, (2, count)), np.cos(turn), np.sin(turn)
    return Box(*np.float32([*fields, *rng.uniform(0.01, 0.5, (2, count))]))


def test_boxes_overlap_as_in_shapely():
    a, b = random_boxes(0), random_boxes(1)
    expected = shapely.intersects(polygons(a), polygons(b))
    assert 0.2 < expected.mean() < 0.8
    np.testing.assert_array_equal(planar.overlaps(a, b), expected)
    np.testing.assert_array_equal(planar.contains(a, b), shapely.covers(polygons(a), polygons(b)))
    assert np.all(planar.gap(a, b) <= shapely.distance(polygons(a), polygons(b)) + 1e-6)


def test_a_disc_keeps_its_exact_distance_however_it_is_stored():
    boxes, places = random_boxes(0), random_boxes(1)
    expected = shapely.distance(polygons(boxes), shapely.points(places.x, places.y)) - 0.1
    plain = disc(places.x, places.y, 0.1)
    for discs in (plain, planar.join(plain)):
        np.testing.assert_allclose(planar.gap(discs, boxes), np.maximum(expected, 0), atol=1e-6)
        np.testing.assert_array_equal(planar.overlaps(boxes, discs), expected <= 0)


def test_touching():
    square = upright(0.0, 0.0, 1.0, 1.0)
    assert not planar.overlaps(square, upright(1.0, 0.0, 2.0, 1.0))
    assert planar.overlaps(square, disc(1.5, 0.5, 0.5))
    assert planar.contains(square, square)


@pytest.mark.parametrize("level", [False, True])
def test_the_span_is_where_a_sliding_box_overlaps(level):
    a, b = random_boxes(2), random_boxes(3)
    a = a._replace(cos=1.0, sin=0.0) if level else a
    low, high = planar.overlap_span(a, b)
    for shift in (-0.7, -0.1, 0.3):
        expected = planar.overlaps(a._replace(x=a.x + shift), b)
        np.testing.assert_array_equal((low < shift) & (shift < high), expected)


def test_direction_is_the_cosine_and_sine():
    angles = np.linspace(-2 * np.pi, 2 * np.pi, 100_001, dtype=np.float32)
    expected = np.cos(np.float64(angles)), np.sin(np.float64(angles))
    np.testing.assert_allclose(jax.jit(planar.direction)(angles), expected, rtol=0, atol=1e-6)
    assert planar.direction(0) == (1, 0)


def test_angles_stay_within_pi():
    angles, turns = np.float32([3.1, -3.1, np.pi, 0.5, 10]), np.float32([0.1, -0.1, 0, 0.25, -1])
    expected = [3.2 - 2 * np.pi, 2 * np.pi - 3.2, np.pi, 0.75, 9 - 2 * np.pi]
    np.testing.assert_allclose(planar.turned(angles, turns), expected, atol=1e-6)
    assert np.abs(np.float64(planar.wrap(np.float32([np.pi, -np.pi, 7, -100])))).max() <= np.pi


def test_a_ring_shuts_in_only_a_disc_wider_than_its_gaps():
    sides = [(-1, -1, 1, -0.9), (-1, 0.9, 1, 1), (-1, -0.9, -0.9, 0.9), (0.9, -0.9, 1, 0.6)]
    ring = planar.join(upright(*np.float32(sides).T))
    assert not separated(ring, 0.14, (0, 0.1), (3, 0))
    assert separated(ring, 0.16, (0, 0.1), (3, 0))
    assert not separated(ring, 0.16, (-3, 0.1), (3, 0))


def test_enclosure_agrees_with_shapely():
    rng, check, verdicts = np.random.default_rng(0), jax.jit(separated), []
    for seed in range(150):
        # One small box in each cell of a grid, so that none cross.
        x, y = np.float32(np.indices((5, 5)).reshape(2, -1) + rng.uniform(-0.1, 0.1, (2, 25)))
        boxes = random_boxes(seed, 25)
        boxes = Box(x, y, boxes.cos, boxes.sin, boxes.half_width / 2, boxes.half_height / 2)
        grown = shapely.union_all(shapely.buffer(polygons(boxes), 0.35, quad_segs=64))
        start, end = (1.5, 2.5), (-2.0, 1.3)
        if not grown.covers(shapely.Point(start)):
            pieces = shapely.get_parts(shapely.box(-3, -3, 7, 7).difference(grown))
            verdicts.append(not shapely.covers(pieces, shapely.MultiPoint([start, end])).any())
            assert check(boxes, 0.35, start, end) == verdicts[-1], seed
    assert 10 < sum(verdicts) < len(verdicts) - 10


def test_drawing_by_tiles_leaves_nothing_out(monkeypatch):
    draws = np.random.default_rng(0)
    x, y, turn, wide, tall, radius = draws.random((6, 30), np.float32) ** [
        [1],
        [1],
        [1],
        [6],
        [6],
        [9],
    ]
    boxes = planar.Box(
        *jnp.float32([x, y, np.cos(7 * turn), np.sin(7 * turn), wide / 4, tall / 4, radius / 9])
    )
    scene = boxes, jnp.float32(255 * draws.random((30, 3))), (0, 0, 0), (0, 0, 1, 1), (230, 250)
    tiled = shapes.draw_shapes(*scene)
    monkeypatch.setattr(shapes, "_LARGE", 10**9)
    np.testing.assert_allclose(np.int32(tiled), shapes.draw_shapes(*scene), atol=1)
