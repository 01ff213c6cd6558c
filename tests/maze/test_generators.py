import random

import jax
import numpy as np
import pytest
from scipy import sparse, stats
from support import keys, search

import jaxsim
from jaxsim.envs.maze.state import GOAL
from jaxsim.geometry import passages


def generate(id, count, **options):
    env, _ = jaxsim.make(id, **options)
    levels = jax.device_get(jax.jit(jax.vmap(env.generate))(keys(count)))
    return [jax.tree.map(lambda x, i=i: x[i], levels) for i in range(count)]


def robocode_by_hand(rng, smallest, largest):
    """RoboCode's generator, step by step as its description gives it."""
    height, width = rng.randint(smallest, largest), rng.randint(smallest, largest)
    place = start = rng.randrange(height), rng.randrange(width)
    visited = {start}
    while True:
        down, right = rng.choice([(-1, 0), (1, 0), (0, -1), (0, 1)])
        if 0 <= place[0] + down < height and 0 <= place[1] + right < width:
            place = place[0] + down, place[1] + right
        visited.add(place)
        if place != start and rng.random() < 0.01:
            break
    unvisited = sorted(set(np.ndindex(height, width)) - visited)
    walls = np.zeros((height, width), bool)
    for cell in rng.sample(unvisited, len(unvisited) // 4):
        walls[cell] = True
    return walls, start, place


def features(walls, start, target):
    rows, cols = np.nonzero(walls)
    gaps = abs(rows - start[0]) + abs(cols - start[1])
    route = search(walls, start)[tuple(target)]
    return *walls.shape, *start, *target, route, walls.sum(), walls[0].sum(), gaps.min(initial=99)


@pytest.mark.parametrize(("id", "sides"), [("Maze-small-v0", (3, 5)), ("Maze-large-v0", (10, 15))])
def test_robocode_mazes_have_the_distribution_of_the_plain_generator(id, sides):
    count, rng = 6000, random.Random(0)
    theirs = np.array([features(*robocode_by_hand(rng, *sides)) for _ in range(count)])
    ours = []
    for level in generate(id, count):
        height, width = level.size
        assert level.walls[height:].all()
        assert level.walls[:, width:].all()
        ours.append(features(level.walls[:height, :width], level.start, level.target))
    assert np.array(ours)[:, 6].min() > 0
    for one, other in zip(np.array(ours).T, theirs.T, strict=True):
        assert stats.ks_2samp(one, other, method="asymp").pvalue > 1e-3


@pytest.mark.parametrize("size", [2, (2, 7), 10, (11, 6), 101])
def test_perfect_mazes_are_trees(size):
    for level in generate("Maze-perfect-v0", 16, size=size):
        floor = ~level.walls
        passages = (floor[1:] & floor[:-1]).sum() + (floor[:, 1:] & floor[:, :-1]).sum()
        found = search(level.walls, level.start)
        assert len(found) == floor.sum() == passages + 1
        assert floor[::2, ::2].all()
        assert found[tuple(level.target)] > 0


def test_the_spanning_tree_is_scipys():
    rng = np.random.default_rng(0)
    nodes, none = np.arange(42).reshape(6, 7), 2**32 - 1
    for _ in range(5):
        weights = rng.permutation(84).reshape(2, 6, 7).astype(np.uint32) + 1
        weights[0, :, -1] = weights[1, -1] = none
        real, ends = weights != none, np.stack([nodes + 1, nodes + 7])
        graph = sparse.coo_matrix(
            (weights[real], (np.stack([nodes] * 2)[real], ends[real])), (42, 42)
        )
        tree = np.stack(passages.spanning_tree(*weights))
        assert sorted(weights[tree]) == sorted(sparse.csgraph.minimum_spanning_tree(graph).data)


@pytest.mark.parametrize("wrap", [False, True])
def test_all_of_a_generated_rooms_floor_is_connected(wrap):
    levels = generate("Room-v0", 200, size=(6, 8), wrap=wrap)
    for level in levels:
        floor = set(zip(*np.nonzero(~level.walls), strict=True))
        assert set(search(level.walls, level.start, wrap)) == floor
        assert (level.tiles == GOAL).sum() == len(floor)
    assert 0.1 < np.mean([level.walls for level in levels]) < 0.3


def test_a_pool_serves_only_its_own_levels_and_all_of_them():
    env, params = jaxsim.make("Maze-perfect-v0", pool=5)
    drawn = jax.vmap(env.reset)(keys(200))[0]
    stored = [env.reset_to(keys(1)[0], index, params)[0] for index in range(env.num_levels)]
    assert len(np.unique(drawn, axis=0)) == 5
    np.testing.assert_array_equal(np.unique(drawn, axis=0), np.unique(stored, axis=0))
