"""The solvers of the blocks games, and BabyAI's bot."""

import jax
import numpy as np
import pytest
from support import BOXOBAN, KEY, needs_boxoban, search, slow

import baselines
import jaxsim
from jaxsim.envs.blocks import state as s


def solve(id, episodes, **options):
    env, params = jaxsim.make(id, **options)
    policy = baselines.solver(env, params)
    return params, baselines.evaluate(env, params, policy, KEY, num_episodes=episodes)


@pytest.mark.parametrize(
    ("id", "options"),
    [("Sokoban-v0", {}), ("Sokoban-holes-v0", {"size": (6, 12), "boxes": 3, "difficulty": 10})],
)
def test_generated_puzzles_are_solved(id, options):
    score = solve(id, 100, **options)[1]
    assert score.solved.all() and score.steps.min() >= 3


@needs_boxoban
def test_hard_boxoban_levels_are_solved_within_their_time():
    assert solve("Sokoban-v0", 100, levels=BOXOBAN / "hard-000.txt")[1].solve_rate >= 0.9


def test_a_puzzle_with_no_solution_is_given_up(tmp_path):
    (tmp_path / "two.xsb").write_text("#####\n#$@.#\n#####\n\n#####\n#@$.#\n#####\n")
    assert solve("Sokoban-v0", 2, levels=tmp_path)[1].solved.tolist() == [False, True]


def test_labyrinths_are_walked_by_a_shortest_path_and_grow_harder():
    means = []
    for difficulty in (2, 10):
        params, score = solve("Labyrinth-v0", 100, pool=100, difficulty=difficulty)
        assert score.solved.all()
        for grid, steps in zip(np.asarray(params.levels.grid), score.steps, strict=True):
            start, goal = (tuple(np.argwhere(grid == tile)[0]) for tile in (s.AVATAR, s.GOAL))
            assert search(grid >= s.WALL, start)[goal] == steps
        means.append(score.mean_steps)
    assert means[1] > 3 * means[0]


def test_the_bot_wins_boss_levels():
    assert solve("BabyAI-BossLevel-v0", 200)[1].solve_rate >= 0.99


@slow
def test_demonstrations_are_whole_episodes():
    env, params = jaxsim.make("BabyAI-KeyInBox-v0")
    shown = jax.device_get(
        baselines.demonstrations(env, params, KEY, num_episodes=16, max_steps=64)
    )
    lengths = shown.valid.sum(1)
    assert shown.solved.all() and shown.obs["image"].shape == (16, 64, 7, 7, 3)
    assert not shown.obs["mission"][~shown.valid].any()
    assert (shown.action[np.arange(16), lengths - 1] == 5).all()  # the door is opened last
    np.testing.assert_allclose(shown.reward.sum(1), 1 - 0.9 * lengths / 576, rtol=1e-6)
