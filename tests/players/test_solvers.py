import gymnax
import jax
import numpy as np
import pytest
from support import KEY, MAPS, SI2_MAPS, SI2_MAZES, needs_si2_maps, search, write_map

import baselines
import jaxsim
from baselines.evaluation import film


def score(player, env, params):
    """One episode on each stored level."""
    return baselines.evaluate(env, params, player(env, params), KEY, num_episodes=env.num_levels)


def searches(params):
    """For each stored level, its target and an independent search from its start."""
    levels = jax.device_get(params.levels)
    columns = levels.walls, levels.size, levels.start, levels.target, levels.wrap
    for walls, (height, width), start, target, wrap in zip(*columns, strict=True):
        yield tuple(target), search(walls[:height, :width], start, wrap)


@pytest.mark.parametrize(
    ("id", "options"),
    [
        ("Maze-small-v0", {"pool": 10_000}),
        ("Maze-large-v0", {"pool": 10_000}),
        ("Maze-perfect-v0", {"pool": 10_000}),
        ("Maze-perfect-v0", {"pool": 8, "size": 101}),
        ("Maze-v0", {"pool": 1000, "wrap": True}),
        ("Maze-v0", {"levels": MAPS}),
        pytest.param("Maze-v0", {"levels": SI2_MAZES}, marks=needs_si2_maps),
        pytest.param("Maze-v0", {"levels": SI2_MAPS, "wrap": True}, marks=needs_si2_maps),
    ],
)
def test_the_solver_takes_a_shortest_path(id, options):
    env, params = jaxsim.make(id, obs="position", **options)
    result = score(baselines.solver, env, params)
    assert (result.solve_rate, result.reads_state) == (1, True)
    assert result.steps.tolist() == [found[target] for target, found in searches(params)]


@pytest.mark.parametrize(
    "options",
    [
        {"pool": 10_000},
        {"pool": 500, "size": (5, 12), "wrap": True},
        {"pool": 2, "size": 101},
        pytest.param({"levels": SI2_MAPS}, marks=needs_si2_maps),
    ],
)
def test_the_solver_covers_every_room(options):
    env, params = jaxsim.make("Room-v0", obs="position", **options)
    result = score(baselines.solver, env, params)
    areas = np.array([len(found) for _, found in searches(params)])
    assert result.solved.all()
    # Only steps onto new cells are free, so this counts the cells that were entered.
    np.testing.assert_array_equal(result.steps + result.rewards, areas - 1)
    assert result.steps.sum() < 1.5 * areas.sum()


@pytest.mark.parametrize(
    ("id", "options"),
    [
        ("Maze-large-v0", {"pool": 1000}),
        ("Maze-v0", {"pool": 1000, "wrap": True}),
        ("Room-v0", {"pool": 1000, "size": (2, 9), "wrap": True}),
        ("Room-v0", {"pool": 1000}),
        ("Maze-v0", {"levels": MAPS}),
        pytest.param("Room-v0", {"levels": SI2_MAPS}, marks=needs_si2_maps),
    ],
)
def test_the_explorer_finishes_without_the_state(id, options):
    class Blind(jaxsim.Policy):
        inner: jaxsim.Policy

        def init(self, key, obs, state):
            return self.inner.init(key, obs, None)

        def act(self, carry, key, obs, state):
            return self.inner.act(carry, key, obs, None)

    env, params = jaxsim.make(id, obs="position", **options)
    assert not baselines.explorer(env, params).reads_state
    result = score(lambda *args: Blind(baselines.explorer(*args)), env, params)
    assert result.solved.all()
    assert np.all(np.asarray(result.steps) <= [4 * len(found) for _, found in searches(params)])


def test_a_map_that_starts_on_its_target_takes_one_bump(tmp_path):
    path = write_map(tmp_path / "a.json", ["S.T"], target=[0, 0])
    assert score(baselines.solver, *jaxsim.make("Maze-v0", levels=path)).steps.tolist() == [1]


def test_a_solver_plays_on_through_resets():
    env, params = jaxsim.make("Room-v0", size=4)
    batch = jaxsim.rollout(
        env, params, baselines.solver(env, params), KEY, num_envs=64, num_steps=90
    )
    assert batch.success.sum(0).min() >= 3


def test_evaluate_plays_levels_in_turn_and_counts_a_time_out_as_unsolved(tmp_path):
    write_map(tmp_path / "a.json", ["S.T"])
    write_map(tmp_path / "b.json", ["S....T"])
    env, params = jaxsim.make("Maze-v0", levels=tmp_path)
    params, policy = params.replace(max_steps_in_episode=4), baselines.solver(env, params)
    result = baselines.evaluate(env, params, policy, KEY, num_episodes=301)
    assert result.steps.tolist() == [2, 4] * 150 + [2]
    assert result.solve_rate == pytest.approx(151 / 301)
    assert result.mean_reward == -result.mean_steps == pytest.approx(-902 / 301)


def test_a_film_shows_the_episode_that_was_scored():
    env, params = jaxsim.make("Maze-small-v0")
    policy = baselines.random_policy(env, params)
    steps = baselines.evaluate(env, params, policy, KEY, num_episodes=3).steps
    for episode in range(3):
        assert len(list(film(env, params, policy, KEY, episode=episode))) == steps[episode] + 1


def test_a_player_that_does_not_suit_the_environment_is_refused():
    with pytest.raises(ValueError, match="no scripted solver for CartPole"):
        baselines.solver(*gymnax.make("CartPole-v1"))
    with pytest.raises(ValueError, match='obs="position"'):
        baselines.explorer(*jaxsim.make("Maze-v0"))


def test_the_solver_finds_its_way_back_after_another_has_steered(tmp_path):
    env, params = jaxsim.make("Maze-v0", levels=write_map(tmp_path / "a.json", ["....ST"]))
    (obs, state), solver = env.reset(KEY, params), baselines.solver(env, params)
    carry = solver.init(KEY, obs, state)
    for _ in range(3):
        obs, state = env.step(KEY, state, 2, params)[:2]
    assert solver.act(carry, KEY, obs, state)[1] == 3
