"""The verifier's finer points, each on a corridor that can be followed by hand."""

import jax
import numpy as np
import pytest
from support import KEY

import jaxsim
from jaxsim.envs.babyai import decode, missions, rules
from jaxsim.envs.babyai import state as s
from jaxsim.envs.babyai.draft import say
from jaxsim.envs.babyai.language import describe
from jaxsim.envs.babyai.verbs import GO, OPEN, PICK, PUT

ENV, PARAMS = jaxsim.make("BabyAI-GoToLocal-v0")
BALL, KEY_, DOOR = s.encode(s.BALL, s.RED), s.encode(s.KEY, s.BLUE), s.encode(s.DOOR, s.BLUE)
CODES = {"b": BALL, "k": KEY_, "D": s.encode(DOOR, 0, s.LOCKED), "O": DOOR}
_advance, _begin = jax.jit(ENV.advance), jax.jit(missions.begin, static_argnums=(1, 3))


def start(row, *clauses, **manner):
    """The middle row of a room of 6 by 6, with the agent at > facing east."""
    grid = np.pad(np.full((6, 6), s.EMPTY, np.uint8), 1, constant_values=s.WALL_CODE)
    things = [(CODES[mark], 25 + x) for x, mark in enumerate(row) if mark in CODES]
    for code, cell in things:
        grid.flat[cell] = code
    codes, cells = np.int16(things + [(0, s.NOWHERE)] * (3 - len(things))).T
    pose = np.int16(25 + row.index(">")), np.int32(0)
    scene = missions.Scene(grid, np.uint8(codes & 63), cells, *pose)
    return _begin(scene, 8, say(*clauses, **manner), None)


def play(state, letters, params=PARAMS):
    """Take the actions with these initials. Returns the last step; no earlier one may end it."""
    for letter in letters:
        step = _advance(KEY, state, "lrfpdt.".index(letter), params)
        assert step[1].time == len(letters) or not (step[3] or step[4])
        state = step[1]
    return step


def test_the_reward_falls_with_time_and_the_last_step_still_pays():
    state = start("> b", (GO, BALL))
    assert play(state, "f")[2:5] == (np.float32(1 - 0.9 / 64), True, False)
    assert play(state, "." * 63 + "f")[2:5] == (np.float32(0.1), True, True)
    assert play(state, "." * 64)[2:5] == (0, False, True)
    assert play(state, ".f", PARAMS.replace(max_steps_in_episode=3))[2] == np.float32(0.4)


def test_a_cell_whose_thing_was_taken_still_counts_until_a_drop():
    state = start(">b", (PICK, BALL), (GO, BALL))
    assert decode(state.mission.tokens) == "pick up the red ball, then go to the red ball"
    assert play(state, "p")[5]["success"]


def test_early_work_on_the_second_part_earns_nothing():
    state = start("k>b", (GO, BALL), (PICK, KEY_), after=True)
    assert decode(state.mission.tokens) == "go to the red ball after you pick up the blue key"
    assert play(state, ".llpll")[5]["success"]


def test_a_lock_needs_its_key_and_an_open_door_must_be_opened_again():
    opened = play(start("k>D", (OPEN, DOOR)), "tllpllt")
    assert opened[5]["success"] and opened[1].carrying == KEY_
    assert play(start(">O", (OPEN, DOOR)), "tt")[5]["success"]


def test_moving_the_other_thing_does_not_put():
    state = start("k>b", (PUT, BALL, KEY_))
    moved = play(state, "llpflld")[1]
    assert moved.grid[3, 2:4].tolist() == [KEY_, BALL] and moved.pending == 1
    assert play(state, "pflld")[5]["success"]


def test_a_strict_mission_ends_on_a_wrong_pickup():
    state = start("b>k", (PICK, describe(s.BALL)), strict=True)
    assert play(state, "p")[2:4] == (0, True)


def test_a_shut_door_hides_only_what_light_cannot_flood_round():
    obs = ENV.get_obs(start(">Db", (GO, BALL)))
    assert obs["image"][3, 4:].tolist() == [[6, 0, 0], [4, 2, 2], [1, 0, 0]]
    assert obs["image"][3, 0].tolist() == [2, 5, 0]


def test_bad_input_is_refused():
    with pytest.raises(ValueError, match="no level files"):
        jaxsim.make("BabyAI-GoTo-v0", levels="levels")
    with pytest.raises(ValueError, match="whole numbers from 0 to 33"):
        decode([1, 99])


def test_a_reward_is_the_float_nearest_to_its_fraction():
    draws, state = np.random.default_rng(0), ENV.reset(KEY, PARAMS)[1].replace(pending=np.uint8(0))
    limits = draws.integers(1, 2**20, 10_000, np.int32)
    times = draws.integers(0, limits, dtype=np.int32, endpoint=True)
    reward = jax.vmap(lambda time, limit: rules.reward(state.replace(time=time), limit))
    assert np.array_equal(
        reward(times, limits), np.float32((10.0 * limits - 9 * times) / (10.0 * limits))
    )
    assert reward(np.int32([2**30]), np.int32([2**31 - 1]))[0] == pytest.approx(0.55, abs=1e-5)
