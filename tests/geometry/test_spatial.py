"""Prisms, swept spheres and the camera, against slow methods that share no code with them."""

import jax
import numpy as np
import pytest
import shapely

from jaxsim.geometry import planar, spatial
from jaxsim.geometry.spatial import Prism, Vec
from jaxsim.render.camera import Camera, Scene, photograph


def random_prism(rng, sloped=True):
    angle, (wide, long) = rng.uniform(0, 7), rng.uniform(0.3, 2, 2)
    slopes = rng.uniform(-0.5, 0.5, 2) / long * sloped
    return Prism(
        *rng.uniform(-1, 1, 2), np.cos(angle), np.sin(angle), wide, long, -0.5, 0.6, *slopes
    )


def own_frame(prism, x, z):
    x, z = x - prism.x, z - prism.z
    return x * prism.cos + z * prism.sin, z * prism.cos - x * prism.sin


def distance(prism, x, y, z):
    x, z = own_frame(prism, x, z)
    ends = -prism.half_length, prism.half_length
    low = [(end, prism.bottom + prism.bottom_slope * end) for end in ends]
    high = [(end, prism.top + prism.top_slope * end) for end in ends]
    side = shapely.distance(
        shapely.Polygon(low + high[::-1]), shapely.points(*np.broadcast_arrays(z, y))
    )
    return np.hypot(side, np.maximum(abs(x) - prism.half_width, 0))


@pytest.mark.parametrize("seed", range(5))
def test_the_nearest_point_of_a_prism(seed):
    rng = np.random.default_rng(seed)
    prism, point = random_prism(rng), Vec(*rng.uniform(-3, 3, (3, 500)))
    np.testing.assert_allclose(
        spatial.squared_distance(prism, point) ** 0.5, distance(prism, *point), atol=1e-9
    )
    np.testing.assert_allclose(
        distance(prism, *(point - spatial.offset(prism, point))), 0, atol=1e-9
    )


@pytest.mark.parametrize("height", [0, 0.9, -0.8, 1.2])
def test_a_swept_sphere_stops_where_marching_does(height):
    rng, steps = np.random.default_rng(0), np.arange(0, 12, 0.005)
    for _ in range(8):
        prism, angle = random_prism(rng, sloped=False), rng.uniform(-0.4, 0.4)
        way = np.cos(angle), np.sin(angle)
        gaps = distance(prism, steps * way[0] - 6, height, steps * way[1])
        outline = spatial.section(prism, height, 0.5)
        found = planar.cast((-6, 0), way, outline) if outline.radius > 0 else np.inf
        assert found == pytest.approx(steps[gaps < 0.5].min(initial=np.inf), abs=0.006)


def test_a_swept_sphere_meets_a_slopes_face():
    ramp = Prism(0.0, 0.0, 1.0, 0.0, 2.0, 4.0, 0.0, 3.0, 0.0, 0.75)
    # At height 2 the face is at z = -4 / 3, and its normal leans 3 / 5 towards the ray.
    found = planar.cast((0.0, -9.0), (0.0, 1.0), spatial.section(ramp, 2.0, 0.5))
    assert found == pytest.approx(9 - 4 / 3 - 0.5 / 0.6, abs=1e-4)


def test_separation_of_boxes():
    box, wall = planar.upright(0.0, 0.0, 2.0, 2.0), planar.upright(1.9, -5.0, 1.95, 5.0)
    way, depth, point = planar.separation(box, wall, box.centre)
    assert (*way, depth, *point) == pytest.approx((-1, 0, 0.1, 1.95, 1), abs=1e-5)
    # From the other side, it has gone nearly through.
    assert planar.separation(box, wall, (3.0, 1.0))[:2] == ((1, 0), pytest.approx(1.95))


def test_the_camera_shows_what_marching_finds_first():
    rng, (height, width) = np.random.default_rng(1), (20, 28)
    prisms = [random_prism(rng)._replace(x=x, z=z) for x, z in ((-2, 0), (1, 2), (0, -9), (2, -2))]
    scene = Scene(
        prisms=Prism(*np.float32(prisms).T),
        prism_colours=np.int32([0xFF0000, 0x00FF00, 0xFFFFFF, -1]),
        clear=np.zeros(4, bool),
        centres=Vec(*np.float32([[0.5, 0.3, -1.5]]).T),
        radii=np.float32([0.8]),
        sphere_colours=np.int32([0x0000FF]),
        ground=-2.0,
        tile=1.0,
        backdrop=(0, 0xFFFF00, 0x808000),
    )
    up, forward = Vec(0.0, 0.96, 0.28), Vec(0.0, -0.28, 0.96)
    camera = Camera(Vec(0.0, 2.0, -6.0), Vec(1.0, 0.0, 0.0), up, forward, 50, 14)
    draw = jax.jit(lambda clear: photograph(camera, scene._replace(clear=clear), (height, width)))
    picture = np.asarray(draw(scene.clear))

    rows, columns = np.mgrid[:height, :width][..., None] + 0.5
    pixel, depth = 2 * np.tan(np.radians(25)) / height, np.arange(0, 14, 0.02)
    way = (
        forward
        + up * (pixel * (height / 2 - rows))
        + camera.right * (pixel * (columns - width / 2))
    )
    point = camera.at + way * depth
    inside = [spatial.squared_distance(prism, point) == 0 for prism in prisms[:2]]
    inside += [(point - scene.centres).dot(point - scene.centres) < 0.64, point.y < -2]
    first = np.argmin(
        [np.where(x, depth, 99).min(-1) for x in (depth > 13.97 + 0 * rows, *inside)], 0
    )
    expected = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0)])[first]
    assert set(first.ravel()) == set(range(5))
    assert np.mean(((picture > 0) == expected).all(-1)) > 0.98

    tinted = np.asarray(draw(np.arange(4) == 0))
    assert np.mean(tinted[first == 1][:, 0] >= 127) > 0.95
    assert tinted[first == 1][:, 1].any()
    np.testing.assert_array_equal(tinted[first == 3], picture[first == 3])
