"""Each creature, and how they surface, from hand-built positions."""

import marshes as m
import numpy as np
import pytest
from marshes import DOWN, LEFT, RIGHT, UP, add, count, heat, history, mark, place, run, scene, tuned
from pytest import approx

from jaxsim.envs.emberwake import creatures
from jaxsim.envs.emberwake import state as s

pytestmark = pytest.mark.xdist_group("emberwake")
UNHURT = m.PARAMS.replace(godmode=True)


def distances(states, slot, point):
    return np.linalg.norm(place(states.creatures, slot) - point, axis=-1)


@pytest.mark.parametrize(("glow", "goal"), [(0, (100, 240)), (90, (540, 240))])
def test_a_flitter_flies_to_the_brightest_light(glow, goal):
    state = scene(heat=glow, start=[540, 240], beacons=[[100, 240], [30, 30]])
    state.beacons.heat[0] = 60 << s.HEAT
    slot = add(state, "flitter", 320, 240, UP)
    states = history(state, 150, params=UNHURT)[0]
    assert distances(states, slot, goal).min() < 15
    assert (heat(states.beacons)[-1, 0] < 60) == (glow == 0)


def test_flitters_move_on_to_a_much_brighter_beacon():
    state = scene(beacons=[[100, 100], [500, 100], [30, 400]])
    state.beacons.heat[:2] = 55 << s.HEAT, 75 << s.HEAT
    add(state, "flitter", 100, 100, speed=0)
    states = history(state, 60)[0]
    assert states.beacons.swarmed[[0, -1]].tolist() == [0, 1]
    assert heat(states.beacons)[-1, 0] == approx(50, abs=0.3)


def test_a_skater_stops_shows_its_line_and_dashes_along_it():
    state = scene()
    slot = add(state, "skater", 120, 240, UP)
    aimed = run(state, 30)
    assert aimed.creatures.heading[slot] == approx(m.heading(RIGHT), abs=10)
    states = history(aimed, 50, DOWN)[0]  # the skiff leaves, and the line stays
    path = place(states.creatures, slot)
    assert (path[:21] == (120, 240)).all()
    assert path[41] == approx([120 + 21 * 9, 240], abs=8) and (path[41:] == path[41]).all()
    assert states.lives[-1] == 3 and run(aimed, 50).lives == 2


def test_a_bolt_splits_a_puffcap_twice_and_then_pops_it():
    pieces = []
    for radius in (16, 12, 8):
        state = scene()
        add(state, "puffcap", 360, 240, UP, radius=radius)
        state = run(run(state, aim=RIGHT), 4)
        alive = state.creatures.kind == s.PUFFCAP
        pieces.append(
            (state.creatures.radius[alive].tolist(), state.creatures.heading[alive].tolist())
        )
    assert pieces == [([12, 12], [0, 512]), ([8, 8], [0, 512]), ([], [])]


def test_an_ember_pops_a_puffcap_whole_and_is_used_up():
    state = scene()
    add(state, "puffcap", 100, 100)
    mark(state.embers, 105, 100)
    mark(state.embers, 90, 100)
    state = run(state, 2)
    assert count(state, "puffcap") == 0 and (state.embers.life[:2] > 0).tolist() == [False, True]


def test_a_puffcap_rides_the_current():
    state = scene(current={"drift": [30, 0]})
    slot = add(state, "puffcap", 100, 100, speed=0)
    assert place(run(state, 30).creatures, slot).tolist() == [130, 100]


def test_half_a_puffcap_waits_for_a_free_slot():
    state = scene()
    add(state, "puffcap", 360, 240, speed=0)
    while not state.creatures.kind.all():
        add(state, "flitter", 100, 400, speed=0)
    state = run(run(state, aim=RIGHT), 5)
    assert (count(state, "puffcap"), count(state, "flitter")) == (1, 95)
    state.creatures.kind[50] = s.NOTHING
    assert count(run(state, 3), "puffcap") == 2


@pytest.mark.parametrize(
    ("facing", "survives"), [(LEFT, True), (m.UP_LEFT, True), (UP, False), (RIGHT, False)]
)
def test_only_a_shellbacks_front_turns_bolts_away(facing, survives):
    state = scene()
    add(state, "shellback", 370, 240, facing)
    states = history(run(state, aim=RIGHT), 12)[0]
    assert count(states, "shellback")[-1] == survives
    assert states.bolts.glanced[-1, 0] == survives and not states.bolts.life[-1].any()
    assert (np.diff(states.bolts.x[:, 0]) < 0).any() == survives


def test_a_shellback_turns_slowly_and_burns_on_the_wake():
    state = scene()
    slot = add(state, "shellback", 500, 240, RIGHT)
    turned = int(run(state, 30).creatures.heading[slot]) - m.heading(RIGHT)
    assert abs(turned) * 360 / 1024 == approx(52, abs=2)
    mark(state.embers, 530, 240)
    assert count(run(state, 15), "shellback") == 0


def test_a_coil_eats_the_wake_and_speeds_up():
    state = scene(start=[600, 440])
    slot = add(state, "coil", 100, 200, UP)
    for y in (150, 110, 70):
        mark(state.embers, 130, y, life=300)
    state = run(state, 70)
    assert count(state, "coil") == 1 and not state.embers.life.any()
    assert state.creatures.speed[slot] * 30 / 16 == approx(64 + 3 * 9, abs=2)


def test_a_coils_beads_trail_it_and_hurt_but_only_the_head_can_be_hit():
    state = scene(start=[600, 240])
    slot = add(state, "coil", 100, 240, RIGHT)
    state = run(state, 60)
    tail, head = creatures.beads(state), place(state.creatures, slot)
    beads = place(tail)[np.array(tail.life) > 0]
    assert head[0] - beads[:, 0] == approx([16, 32, 48, 64], abs=4)

    state.creatures.speed[slot] = 0
    for (x, _), left in ((beads[2], 1), (head, 0)):
        state.skiff.x[...], state.skiff.y[...] = 16 * x, 16 * 300
        after = run(run(state, aim=UP), 8)
        assert count(after, "coil") == left and creatures.beads(after).life.sum() == 4 * left
    state.skiff.x[...], state.skiff.y[...] = 16 * beads[3]
    assert run(state).lives == 2


def test_a_reedpipe_lobs_a_pod_over_land_to_where_the_skiff_was():
    state = scene(islets=[[100, 240, 30], [220, 240, 40]])
    slot = add(state, "reedpipe", 128, 240)
    marked = run(state, 31)
    assert place(marked.pods, slot).tolist() == [320, 240] and marked.pods.life[slot] == 54
    assert history(marked, 54)[0].lives.tolist() == [3] * 44 + [2] * 10
    assert run(run(marked, 10, RIGHT), 44).lives == 2  # 45 pixels off, where the ring just reaches
    safe = run(run(marked, 13, RIGHT), 41)
    assert safe.lives == 3 and place(safe.creatures, slot).tolist() == [128, 240]


def test_a_reedpipe_can_be_shot_from_its_own_shore():
    state = scene(islets=[[200, 240, 40]])
    add(state, "reedpipe", 238, 240)
    assert count(run(state, 10, aim=LEFT), "reedpipe") == 0


def test_haar_cools_and_cannot_hurt_or_be_hurt():
    state = scene(heat=50)
    add(state, "haar", 330, 240, speed=0)
    mark(state.embers, 330, 240)
    state = run(run(state, aim=RIGHT), 29)
    assert heat(state.skiff) == approx(58 - 20 - 3, abs=0.2)
    assert (count(state, "haar"), state.lives, state.embers.life[0]) == (1, 3, 60)


@pytest.mark.parametrize("name", ["flitter", "shellback", "coil"])
def test_a_chaser_finds_its_way_round_an_islet(name):
    state = scene(islets=[[220, 240, 48]])
    slot = add(state, name, 120, 240, RIGHT)
    states = history(state, 330, params=UNHURT)[0]
    assert distances(states, slot, (220, 240)).min() > 48
    assert distances(states, slot, (320, 240)).min() < 40


@pytest.mark.parametrize("aim", range(1, 9))
def test_the_fastest_bolt_hits_the_thinnest_creature_at_any_range(aim):
    params = tuned(gun={"speed": 720, "radius": 2})
    way = np.array([np.sin(np.pi / 4 * (aim - 1)), -np.cos(np.pi / 4 * (aim - 1))])
    for distance in range(48, 72, 3):  # one tick's flight
        for aside, left in ((0, 0), (9, 1)):
            state = scene()
            x, y = np.rint((320, 240) + distance * way + aside * way[::-1] * (1, -1))
            add(state, "flitter", x, y, speed=0, radius=2)
            assert count(run(state, 4, aim=aim, params=params), "flitter") == left


def test_creatures_surface_a_second_after_a_ripple_and_never_near_the_skiff():
    states = history(scene(creatures={"flitter": 40}), 80, params=UNHURT)[0]
    rippling = (states.creatures.kind > 0) & (states.creatures.timer < 0)
    assert rippling[:, -1].sum() == 30 and count(states, "flitter")[-1] == 40
    assert np.linalg.norm(place(states.creatures)[rippling] - (320, 240), axis=-1).min() >= 100

    state = scene()
    slot = add(state, "flitter", 320, 240, timer=-5)
    held = run(state, 20, aim=UP)
    assert (held.creatures.timer[slot], held.lives, count(held, "flitter")) == (-1, 3, 1)
    assert run(held, 30, LEFT).creatures.timer[slot] > 0


def test_glowing_brings_more_creatures_up_to_the_budget():
    def surfaced(glow, budget):
        state = scene(heat=glow, creatures={"flitter": 1}, pace=1.0, budget=budget)
        params = tuned(skiff={"cooling": 0}).replace(godmode=True)
        return count(run(state, 300, params=params), "flitter")

    cold, hot = surfaced(0, 90), surfaced(99, 90)
    assert 7 <= cold <= 11 and hot >= 1.5 * cold
    assert surfaced(99, 5) == 5
