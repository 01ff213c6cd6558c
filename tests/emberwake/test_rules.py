"""The skiff, heat, beacons, lives and score, from hand-built positions."""

import marshes as m
import numpy as np
import pytest
from marshes import DOWN, LEFT, RIGHT, UP, add, heat, history, mark, place, run, scene, tuned
from pytest import approx
from support import KEY, assert_same

import jaxsim
from jaxsim.envs.emberwake import rewards
from jaxsim.envs.emberwake import state as s

pytestmark = pytest.mark.xdist_group("emberwake")
NO_COOLING = tuned(skiff={"cooling": 0})


@pytest.mark.parametrize("move", range(1, 9))
def test_moves_run_clockwise_from_up_at_one_speed(move):
    angle = np.pi / 4 * (move - 1)
    moved = place(run(scene(), 30, move).skiff) - (320, 240)
    assert moved == approx(135 * np.array([np.sin(angle), -np.cos(angle)]), abs=2)


def test_actions_split_into_move_and_aim():
    def sticks(env, actions):
        return np.transpose(env.sticks(np.array(actions))).tolist()

    assert sticks(m.ENV, [0, 7, 27, 80, 81, -1]) == [[0, 0], [0, 7], [3, 0], [8, 8], [0, 0], [0, 0]]
    env, params = jaxsim.make("Emberwake-v0", always_move=True)
    assert sticks(env, [0, 10, 63, 64]) == [[1, 1], [2, 3], [8, 8], [0, 0]]
    assert (m.ENV.action_space().n, env.action_space(params).n) == (81, 64)


def test_the_edge_stops_the_skiff():
    assert place(run(scene(), 70, UP).skiff).tolist() == [320, 8]


def test_the_skiff_slides_round_an_islet():
    path = place(history(scene(islets=[[400, 240, 40]]), 60, RIGHT)[0].skiff)
    assert np.linalg.norm(path - (400, 240), axis=1).min() > 47
    assert path[-1, 0] > 480


def test_each_bolt_adds_heat_and_flies_straight():
    state = run(scene(), 11, aim=RIGHT, params=NO_COOLING)
    assert heat(state.skiff) == 24
    assert place(state.bolts)[:3].tolist() == [[320 + 14 * t, 240] for t in (11, 6, 1)]


def test_an_islet_stops_a_bolt():
    state = scene(islets=[[400, 240, 20]])
    add(state, "puffcap", 445, 240, speed=0)
    state = run(run(state, aim=RIGHT), 12)
    assert not state.bolts.life.any()
    assert state.creatures.radius[0] == 16


def test_the_gun_locks_at_100_until_heat_is_under_40():
    states = history(scene(heat=93), 100, aim=UP, params=tuned(skiff={"cooling": 30}))[0]
    locked = states.skiff.locked
    assert locked[:60].all() and not locked[60]
    assert heat(states.skiff)[59:61].tolist() == [40, 39]
    assert (states.bolts.life == 35).any(axis=1).nonzero()[0][:2].tolist() == [0, 61]


def test_moving_hot_drops_embers_until_heat_is_30():
    state = run(scene(heat=38, start=[100, 240]), 60, RIGHT, params=NO_COOLING)
    assert heat(state.skiff) == 29
    assert place(state.embers)[state.embers.life > 0, 0].tolist() == [104.5, 140.5, 176.5]


def test_no_ember_drops_at_rest_or_against_the_edge():
    assert not run(scene(heat=90), 20).embers.life.any()
    assert not run(scene(heat=90, start=[320, 8]), 20, UP).embers.life.any()


def test_an_ember_glows_for_three_seconds_and_never_hurts_the_skiff():
    state = scene()
    mark(state.embers, 320, 240)
    states = history(state, 95)[0]
    assert (states.embers.life[:, 0] > 0).sum() == 89
    assert states.lives[-1] == 3


def test_currents_carry_embers_but_not_the_skiff():
    drift, whirl = scene(current={"drift": [30, -15]}), scene(current={"whirl": 60})
    for state in (drift, whirl):
        mark(state.embers, 320, 112)
    assert place(run(drift, 30).embers, 0).tolist() == [350, 97]
    assert place(run(whirl, 30).embers, 0) == approx([350, 115.5], abs=1)
    assert place(run(drift, 30).skiff).tolist() == [320, 240]


def test_an_ember_goes_out_on_land():
    state = scene(current={"drift": [60, 0]}, islets=[[150, 100, 30]])
    mark(state.embers, 100, 100)
    assert history(state, 15)[0].embers.life[:, 0].nonzero()[0][-1] == 9


def test_heat_flows_into_a_beacon_in_place_of_the_wake():
    states, earned, _ = history(scene(heat=90, beacons=[[320, 240], [30, 30]]), 70)
    assert heat(states.beacons)[[24, -1], 0] == approx([30, 75], abs=0.2)
    assert heat(states.skiff)[24] == approx(60, abs=0.2)
    assert states.beacons.lit[:, 0].argmax() == 49
    assert earned.nonzero()[0].tolist() == [49] and earned[49] == approx(0.5)
    assert not run(scene(heat=90, beacons=[[330, 240], [30, 30]]), 9, RIGHT).embers.life.any()


def test_only_creatures_drain_a_beacon_and_relighting_scores_nothing():
    state = run(run(scene(heat=60, beacons=[[320, 240], [30, 30]]), 50), 40, LEFT)
    state = run(state, 100)
    assert (heat(state.beacons)[0], state.score) == (60, 50)
    for y in (230, 240, 250):
        add(state, "flitter", 320, y, speed=0)
    states = history(state, 110)[0]
    out = states.beacons.lit[:, 0].argmin()
    assert heat(states.beacons)[out - 1, 0] >= 20 > heat(states.beacons)[out, 0]
    assert out == approx(40 / 12 * 30, abs=1)

    state = m.at(states, -1)
    state.creatures.kind[:], state.skiff.heat[...], state.skiff.x[...] = 0, 90 << s.HEAT, 320 * 16
    state = run(state, 50)
    assert state.beacons.lit[0] and state.score == 50


def test_a_level_ends_when_all_beacons_burn_whatever_is_left_alive():
    state = scene(heat=60, beacons=[[320, 240]])
    add(state, "puffcap", 100, 400, speed=0)
    states, earned, ended = history(state, 50)
    assert states.level.number.tolist() == [1] * 49 + [2]
    assert states.score[-1] == 50 + 150 + 300 * (1200 - 49) // 1200
    assert earned.sum() == approx(states.score[-1] / 100) and not ended.any()
    assert (states.finished[-1], states.lives[-1], states.time[-1]) == (1, 3, 50)
    assert not states.creatures.kind[-1].any() and not states.beacons.heat[-1].any()


def test_a_slow_finish_earns_no_bonus():
    state = scene(heat=60, beacons=[[320, 240]])
    state.clock[...] = 1200
    assert run(state, 50).score == 200


def test_a_touch_costs_a_life_and_dumps_heat_as_a_ring():
    state = scene(heat=25)
    add(state, "puffcap", 330, 240, speed=0, radius=8)
    states, earned, ended = history(state, 62)
    first = m.at(states, 0)
    ring = place(first.embers)[first.embers.life > 0] - (320, 240)
    assert np.linalg.norm(ring, axis=1) == approx([34] * 8, abs=1)
    assert ring.mean(axis=0) == approx([0, 0], abs=0.5)
    assert (heat(first.skiff), first.level.number) == (0, 1)
    assert earned.nonzero()[0].tolist() == [0, 61] and earned[0] == -1  # two safe seconds between
    assert not ended.any()


def test_the_last_life_ends_the_game_and_godmode_loses_none():
    state = scene()
    state.lives[...] = 1
    add(state, "flitter", 325, 240)
    states, _, ended = history(state, 80, DOWN)
    assert ended.all() and not states.lives.any()
    assert run(state, 5, params=m.PARAMS.replace(godmode=True)).lives == 1


def test_kills_score_double_by_ember_and_only_up_to_the_budget():
    shot, burnt, many = scene(), scene(), scene(budget=4)
    add(shot, "skater", 350, 240)
    add(burnt, "skater", 100, 100)
    mark(burnt.embers, 100, 100)
    for x in range(350, 550, 30):
        add(many, "flitter", x, 240, speed=0)
    many = run(many, 50, aim=RIGHT)
    assert (run(shot, 3, aim=RIGHT).score, run(burnt).score) == (9, 18)
    assert (m.count(many, "flitter"), many.score) == (0, 12)


def test_pauses_hold_the_world_still():
    arcade = jaxsim.make("Emberwake-v0")[1]
    hurt = scene()
    add(hurt, "flitter", 325, 240)
    xs = history(hurt, 20, LEFT, params=arcade)[0].skiff.x
    assert (xs[:19] == xs[0]).all() and xs[19] < xs[0]
    numbers = history(scene(heat=60, beacons=[[320, 240]]), 90, params=arcade)[0].level.number
    assert numbers.argmax() == 49 + 36


def test_frame_skip_and_the_sparse_reward():
    env, params = jaxsim.make("Emberwake-v0", preset="training", frame_skip=25, reward="sparse")
    state, earned = scene(heat=60, beacons=[[320, 240]]), []
    add(state, "flitter", 500, 400)
    halfway = run(state, 25)
    for _ in range(2):
        _, state, reward, _, info = env.step_env(KEY, state, 0, params)
        earned.append(reward)
        if len(earned) == 1:
            assert_same(state, halfway)
    assert earned == [0, 1]
    assert info == {"success": True, "score": 487, "level": 2, "lives": 3, "beacons": 2}


def test_the_shaped_reward_pays_for_progress_and_takes_it_back():
    first = scene(heat=90, beacons=[[420, 240], [30, 30]])
    near = run(first, 10, RIGHT)
    back, lit = run(near, 10, LEFT), run(run(near, 10, RIGHT), 50)
    assert rewards.reward("shaped", first, near) == approx(45 / 400)
    assert rewards.reward("shaped", near, back) == approx(-45 / 400)
    assert lit.beacons.lit[0] and rewards.reward("shaped", first, lit) > 0.5 + 1
