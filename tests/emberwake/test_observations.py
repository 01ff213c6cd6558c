import itertools

import jax
import marshes as m
import numpy as np
import pytest
from marshes import LEFT, UP, add, mark, scene
from pytest import approx
from support import assert_same

import jaxsim
from jaxsim.envs.emberwake import entities, sprites, vector
from jaxsim.envs.emberwake import state as s
from jaxsim.render import stamps

pytestmark = pytest.mark.xdist_group("emberwake")
ARCADE = jaxsim.make("Emberwake-v0")[1]
ENVS = {
    "vector": m.ENV,
    "entities": jaxsim.make("Emberwake-v0", obs="entities")[0],
    "grey": jaxsim.make("Emberwake-v0", obs="pixels", grayscale=True)[0],
}


def observe(kind, state, params=ARCADE):
    return np.asarray(ENVS[kind].get_obs(state, params))


def test_the_vector_gives_the_nearest_thing_each_way():
    state = scene(heat=50, beacons=[[320, 340], [30, 30]])
    add(state, "shellback", 384, 248, LEFT)
    add(state, "flitter", 500, 240)
    add(state, "skater", 290, 210, UP, timer=32)
    mark(state.pods, 300, 240, life=40)
    seen = dict(zip(vector.FEATURES, observe("vector", state).tolist(), strict=True))
    expected = {
        **{"right.shellback": 1, "right.near": 0.48, "right.aside": 0.125, "right.closing": 1},
        **{"right.phase": 0.11, "up_left.skater": 1, "up_left.near": 0.68, "up_left.phase": 0.25},
        **{"up_left.closing": -0.7, "up_left.crossing": 0.7},
        **{"beacon.y": 1, "beacon.near": 0.3, "pod.x": -1, "pod.near": 0.84, "pod.detail": 0.31},
        **{"skiff.x": 0.5, "skiff.y": 0.5, "skiff.heat": 0.5, "skiff.loaded": 1},
        **{"skiff.lives": 0.375, "skiff.beacons": 0.39},
    }
    assert {name: x for name, x in seen.items() if x} == approx(expected, abs=0.011)


def test_the_table_has_a_masked_row_for_each_thing():
    state = scene(heat=50, beacons=[[100, 50]], islets=[[500, 400, 30]], current={"whirl": -15})
    add(state, "puffcap", 200, 100, LEFT)
    add(state, "flitter", 400, 100, timer=-20)
    mark(state.embers, 50, 450, life=70)
    table = observe("entities", state)
    rows = [(s.KINDS[kind], *rest) for mask, kind, *rest in table.tolist() if mask]
    assert rows == [
        ("puffcap", 79, 39, 192, 16),
        ("ripple", 159, 39, 0, 20),
        ("ember", 19, 179, 0, 70),
        ("beacon", 39, 19, 0, 0),
        ("islet", 199, 159, 0, 30),
        ("skiff", 127, 95, 0, 50),
        ("gun", 127, 95, 0, 0),
        ("lives", 0, 0, 0, 3),
        ("current", 127, 95, 0, 113),
    ]
    assert not table[table[:, 0] == 0].any() and table[entities.ROWS["embers"].start, 0] == 1
    assert s.RIPPLE not in observe("entities", state, m.PARAMS)[:, 1]


@pytest.mark.parametrize("kind", ENVS)
def test_fog_hides_what_is_inside_it_and_nothing_else(kind):
    def sights(x):
        for thing in (None, *s.CAST[:5], "pod", "ember")[: 7 if kind == "vector" else 8]:
            state = scene()
            add(state, "haar", 160, 240)
            if thing in s.CAST:
                add(state, thing, x, 240)
            elif thing:
                mark(getattr(state, thing + "s"), x, 240, life=10)
            yield observe(kind, state)

    clear, *fogged = sights(200)
    assert all(np.array_equal(clear, each) for each in fogged)
    clear, *shown = sights(240)
    assert not any(np.array_equal(clear, each) for each in shown)


@pytest.mark.parametrize("kind", ENVS)
def test_the_first_observation_is_that_of_the_first_state(kind):
    obs, state = ENVS[kind].reset(m.KEY, ARCADE.replace(level=9))
    assert_same(obs, observe(kind, state))


def test_every_kind_has_its_own_shape_and_grey_at_84_by_84():
    patches = {}
    for name in s.CAST:
        state = scene()
        add(state, name, 163, 243, UP)
        patches[name] = observe("grey", state)[39:46, 18:25, 0].astype(float)
    water = observe("grey", scene())[42, 21, 0]
    for one, other in itertools.combinations(patches.values(), 2):
        assert abs(one.max() - other.max()) >= 15
        shapes = [(patch - water) / (patch.max() - water) for patch in (one, other)]
        assert abs(shapes[0] - shapes[1]).sum() > 3


def test_the_halo_grows_with_heat():
    lit = [
        (observe("grey", scene(heat)) > observe("grey", scene())[0, 42]).sum()
        for heat in (0, 40, 90)
    ]
    assert lit[0] < lit[1] < lit[2]


def test_sprites_come_out_the_same_in_a_loop_as_in_a_scatter(monkeypatch):
    atlas = sprites.atlas(tuple(sprites.figures(m.CONFIG).values()), (0.5, 0.5), False)
    rng = np.random.default_rng(0)
    places = rng.integers(-50, len(atlas), 40), *rng.integers(0, 40, (2, 40))
    pictures = []
    for large in (0, 10**9):
        monkeypatch.setattr(stamps, "_LARGE", large)
        pictures.append(
            jax.jit(lambda *x: stamps.stamp(np.zeros((3, 60, 60), np.uint8), atlas, *x))(*places)
        )
    assert pictures[0].any()
    assert_same(*pictures)


def test_any_resolution_is_drawn_directly():
    env = jaxsim.make("Emberwake-v0", obs="pixels", resolution=(150, 200))[0]
    state = scene()
    add(state, "puffcap", 480, 120)
    picture = np.asarray(env.get_obs(state))
    assert picture.shape == (150, 200, 3) and tuple(picture[37, 150]) == sprites.GREEN
