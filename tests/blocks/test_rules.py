"""Hand-worked games, and Boxoban against Jumanji's Sokoban where both are here."""

import jax
import numpy as np
import pytest
from support import BOXOBAN, KEY, assert_same, keys, needs_boxoban, play

import jaxsim
from jaxsim.envs.blocks import from_lurd, to_lurd, to_xsb
from jaxsim.envs.blocks import state as s


@pytest.fixture
def game(tmp_path):
    def game(id, *rows):
        wall = "#" * (len(rows[0]) + 2)
        (tmp_path / "level.xsb").write_text("\n".join([wall, *(f"#{x}#" for x in rows), wall]))
        return jaxsim.make(id, levels=tmp_path / "level.xsb")

    return game


def inner(state):
    return [row[1:-1] for row in to_xsb(state).splitlines()[1:-1]]


def test_boxoban_scores_a_box_on_a_goal_off_it_and_the_win(game):
    steps = play(*game("Sokoban-v0", "@$. ", "    "), from_lurd("r"))
    assert steps[0][2:4] == (pytest.approx(10.9), True) and steps[0][4]["success"]

    steps = play(*game("Sokoban-v0", "@$.. ", "  $  "), from_lurd("rrr"))
    assert [float(step[2]) for step in steps] == pytest.approx([0.9, -0.1, -1.1])
    assert inner(steps[-1][1]) == ["  .+$", "  $  "]


def test_a_wall_or_a_second_box_blocks_a_push(game):
    env, params = game("Sokoban-v0", "@$$..", "$   .")
    for *_, state in (step[:2] for step in play(env, params, [*from_lurd("rdul"), 0, 5, -1])):
        assert inner(state) == ["@$$..", "$   ."]


def test_a_hole_swallows_any_number_of_boxes_and_can_be_walked_on(game):
    steps = play(*game("Sokoban-holes-v0", "@$.$ ", "     "), from_lurd("rrdrrul"))
    assert [float(step[2]) for step in steps] == [1, 0, 0, 0, 0, 0, 11]
    assert inner(steps[1][1]) == ["  +$ ", "     "]
    assert [bool(step[3]) for step in steps] == [False] * 6 + [True]


def test_a_labyrinth_is_won_at_its_last_goal_and_lost_in_a_trap(game):
    env, params = game("Labyrinth-v0", "^@..")
    won, (lost,) = play(env, params, from_lurd("rr")), play(env, params, from_lurd("l"))
    assert [(float(step[2]), bool(step[3])) for step in won] == [(0, False), (10, True)]
    assert (lost[2], lost[3], lost[4]["success"]) == (0, True, False)
    assert env.to_entities(lost[1])["avatar"] == []


def test_entities_count_from_the_bottom_left(game):
    env, params = game("Sokoban-holes-v0", "@$ ", "  .")
    entities = env.to_entities(env.reset(KEY, params)[1])
    assert len(entities.pop("wall")) == 14
    assert entities == {"avatar": [[1, 2]], "box": [[2, 2]], "hole": [[3, 1]]}
    env, params = game("Labyrinth-cheese-v0", "@.")
    entities = env.to_entities(env.reset(KEY, params)[1])
    assert entities["cheese"] == [[2, 1]] and "goal" not in entities
    for change, cause in [
        ({"goal": []}, "Unknown entity 'goal'"),
        ({"trap": [[0, 0]]}, r"Too many entities are at \[0, 0\]"),
        ({"avatar": [1, 1]}, "avatar must be a list of"),
        ({"wall": []}, "walk off the board"),
    ]:
        with pytest.raises(ValueError, match=cause):
            env.from_entities(entities | change)


@pytest.mark.parametrize("id", ["Sokoban-v0", "Sokoban-holes-v0", "Labyrinth-cheese-v0"])
def test_random_play_keeps_the_state_whole_and_it_converts_both_ways(id):
    env, params = jaxsim.make(id, size=(7, 9))
    policy = jaxsim.random_policy(env, params)
    states = jaxsim.rollout(env, params, policy, KEY, num_envs=8, num_steps=200, keep="state").state
    for time, world in np.ndindex(20, 8):
        state = jax.tree.map(lambda x, at=(10 * time, world): x[at], jax.device_get(states))
        assert_same(env.from_entities(env.to_entities(state)), state.replace(time=np.int32(0)))
        if id == "Sokoban-v0":
            assert s.is_box(state.grid).sum() == s.is_goal(state.grid).sum() == 4


def test_moves_are_written_as_lurd(game):
    env, params = game("Sokoban-v0", "@ $ .")
    actions = [s.UP, s.RIGHT, s.NOOP, s.RIGHT, s.LEFT, s.RIGHT, s.RIGHT]
    assert to_lurd(env, env.reset(KEY, params)[1], actions) == "rRlrR"
    assert from_lurd("2(u 2R)\nd").tolist() == [s.UP, s.RIGHT, s.RIGHT] * 2 + [s.DOWN]
    for text, cause in [("lux", "move 3 is 'x'"), ("9999999999l", "limit"), ("2(l", "never")]:
        with pytest.raises(ValueError, match=cause):
            from_lurd(text)


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"size": 4}, "size must be"), ({"boxes": 9}, "from 1 to 8"), ({"difficulty": 0}, "1 to 10")],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        jaxsim.make("Sokoban-v0", **options)


@needs_boxoban
def test_boxoban_plays_as_in_jumanji():
    jumanji = pytest.importorskip("jumanji")
    from jaxsim.bench.peers import jumanji_levels

    env, params = jaxsim.make("Sokoban-v0", levels=BOXOBAN)
    levels = jumanji_levels(params.levels.grid)
    other = jumanji.make("Sokoban-v0", generator=levels, viewer=object())  # its own leaks files
    theirs = jax.vmap(other.reset)(keys(256))[0]
    tiles = np.array([s.FLOOR, s.WALL, s.GOAL, s.AVATAR, s.BOX], np.uint8)
    ours = s.level_of(tiles[theirs.fixed_grid] + tiles[theirs.variable_grid], s.CLASSIC)
    step, their_step = (jax.jit(jax.vmap(f)) for f in (env.step_env, other.step))
    for ways in np.random.default_rng(0).integers(4, size=(119, 256)):
        _, ours, reward, *_ = step(keys(256), ours, from_lurd("urdl")[ways])
        theirs, timestep = their_step(theirs, ways)
        assert np.array_equal(ours.grid, tiles[theirs.fixed_grid] + tiles[theirs.variable_grid])
        np.testing.assert_allclose(reward, timestep.reward, atol=1e-6)
