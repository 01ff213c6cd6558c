import json

import jax
import numpy as np
import pytest
from support import (
    KEY,
    SI2_MAZES,
    SI2_ROOMS,
    assert_same,
    map_data,
    needs_si2_maps,
    play,
    write_map,
)

import jaxsim
from jaxsim.envs.maze.state import DOWN, LEFT, RIGHT, UP


@pytest.fixture
def make(tmp_path):
    def make(rows, obs="grid", **changes):
        path = write_map(tmp_path / "map.json", rows, **changes)
        return jaxsim.make("Maze-v0" if "T" in "".join(rows) else "Room-v0", levels=path, obs=obs)

    return make


def test_moves_bumps_and_counts(make):
    steps = play(*make(["S#T", "..."]), [UP, RIGHT, RIGHT, DOWN, UP, DOWN, RIGHT, RIGHT, UP])
    places = [tuple(step[1].position.tolist()) for step in steps]
    assert places == [(0, 0), (0, 0), (0, 0), (1, 0), (0, 0), (1, 0), (1, 1), (1, 2), (0, 2)]
    assert [step[2] for step in steps] == [-1] * 9
    assert [step[3] for step in steps] == [step[4]["success"] for step in steps] == [0] * 8 + [1]
    assert steps[-1][1].visits.tolist() == [[2, 0, 1], [2, 1, 1]]
    assert steps[-1][1].hits.tolist() == [[0, 2, 0], [0, 0, 0]]


def test_wrapping_comes_before_the_obstacle_test(make):
    steps = play(*make(["S.#", "...", ".T."], teleport=True), [LEFT, UP, LEFT, LEFT])
    assert [step[1].position.tolist() for step in steps] == [[0, 0], [2, 0], [2, 2], [2, 1]]
    assert steps[-1][1].hits[0, 2] == 1
    assert steps[-1][3]


def test_the_three_observations(make):
    rows = [".#T", "S.."]
    assert make(rows)[0].reset(KEY)[0].tolist() == [[0, 1, 2], [3, 0, 0]]
    assert make(rows, "position")[0].reset(KEY)[0].tolist() == [1, 0, 0, 2, 1, 0, 0, 1]
    centres = make(rows, "pixels")[0].reset(KEY)[0][21::42, 14::28].reshape(6, 3).tolist()
    assert len({tuple(colour) for colour in centres[:4]}) == 4
    assert centres[0] == centres[4] == centres[5]


def test_a_room_ends_when_its_connected_floor_is_visited(make):
    steps = play(*make([".S.#."]), [LEFT, RIGHT, RIGHT])
    assert [step[2] for step in steps] == [0, -1, 0]
    assert [step[3] for step in steps] == [False, False, True]
    assert steps[1][0].tolist() == [[0, 3, 2, 1, 0]]
    assert not play(*make([".S.#."], teleport=True), [LEFT, RIGHT, RIGHT])[-1][3]


def test_the_objective_is_tested_only_after_a_move(make):
    assert play(*make(["S#"]), [RIGHT])[0][3]
    env, params = make(["S.T"], target=[0, 0])
    assert not env.is_terminated(env.reset(KEY)[1])
    assert [step[3] for step in play(env, params, [RIGHT, LEFT])] == [False, True]


@pytest.mark.parametrize(
    "action", [-1, 4, 256, 2**31 - 1, 0.5, np.nan, np.inf, np.uint8(255), np.int8(-128)]
)
def test_any_other_action_is_a_step_on_the_spot(make, action):
    env, params = make(["...", ".S.", "..T"])
    first_obs, first = env.reset(KEY, params)
    obs, state, reward, terminated, truncated, _ = env.step(KEY, first, action, params)
    assert_same((obs, state.level), (first_obs, first.level))
    assert (reward, terminated, truncated, state.time) == (-1, False, False, 1)
    assert state.visits.tolist() == [[0, 0, 0], [0, 2, 0], [0, 0, 0]]


def test_a_batch_of_actions_needs_vmap(make):
    env, params = make(["ST"])
    with pytest.raises(ValueError, match="Use vmap"):
        env.step(KEY, env.reset(KEY)[1], np.zeros(3, int), params)


def test_success_on_the_last_allowed_step_still_terminates(make):
    env, params = make(["ST"])
    params, state = params.replace(max_steps_in_episode=1), env.reset(KEY)[1]
    for action, won in ((RIGHT, True), (LEFT, False)):
        *_, terminated, truncated, info = env.step(KEY, state, action, params)
        assert (terminated, truncated, info["success"]) == (won, True, won)


class Reference:
    """SI2's rules, as its description gives them, in plain Python."""

    def __init__(self, data):
        self.data, self.place = data, tuple(data["start"])
        self.counts = np.zeros((data["height"], data["width"]), int)
        self.counts[self.place[::-1]] = 1
        self.region, edge = set(), [self.place]
        while edge:
            self.region.add(place := edge.pop())
            edge += [p for a in range(4) if self.is_floor(p := self.ahead(place, a))]
            edge = [place for place in edge if place not in self.region]

    def ahead(self, place, action):
        dx, dy = {UP: (0, -1), DOWN: (0, 1), LEFT: (-1, 0), RIGHT: (1, 0)}.get(action, (0, 0))
        x, y, width, height = place[0] + dx, place[1] + dy, self.data["width"], self.data["height"]
        if self.data.get("teleport"):
            return x % width, y % height
        return (x, y) if 0 <= x < width and 0 <= y < height else None

    def is_floor(self, place):
        return place is not None and self.data["grid"][place[1]][place[0]] != "obstacle"

    def move(self, action):
        ahead = self.ahead(self.place, action)
        if ahead is not None:
            self.counts[ahead[::-1]] += 1
        if self.is_floor(ahead):
            self.place = ahead
        if self.data["type"] == "maze":
            return self.place == tuple(self.data["target"])
        return all(self.counts[y, x] for x, y in self.region)


def check_against_reference(id, paths):
    env, params = jaxsim.make(id, levels=paths, obs="position")
    step, rng, endings = jax.jit(env.step_env), np.random.default_rng(0), 0
    for index, path in enumerate(paths):
        reference = Reference(json.loads(path.read_text()))
        state = env.reset_to(KEY, index, params)[1]
        for action in rng.integers(5, size=3000).tolist():
            obs, state, _, terminated, _ = step(KEY, state, action, params)
            assert terminated == reference.move(action)
            valid = [reference.is_floor(reference.ahead(reference.place, a)) for a in range(4)]
            obs = obs.tolist()
            assert (obs[1], obs[0], obs[4:]) == (*reference.place, valid)
            if terminated:
                endings += 1
                break
        height, width = reference.counts.shape
        assert state.counts[:height, :width].tolist() == reference.counts.tolist()
        assert state.counts.sum() == reference.counts.sum()
    return endings


@pytest.mark.parametrize("id", ["Maze-v0", "Room-v0"])
def test_random_maps_of_mixed_sizes_follow_the_reference(id, tmp_path):
    rng, paths = np.random.default_rng(1), []
    for index in range(30):
        marks = rng.choice([".", "#"], rng.integers(1, 6, size=2), p=[0.7, 0.3])
        marks.flat[rng.integers(marks.size)] = "S"
        data = map_data(["".join(row) for row in marks], teleport=index % 2 == 0)
        if id == "Maze-v0":
            data |= {"type": "maze", "target": max(Reference(data).region)}
        paths.append(tmp_path / f"{index}.json")
        paths[-1].write_text(json.dumps(data))
    assert check_against_reference(id, paths) > 20


@needs_si2_maps
@pytest.mark.parametrize(("id", "paths"), [("Maze-v0", SI2_MAZES), ("Room-v0", SI2_ROOMS)])
def test_si2s_own_maps_follow_the_reference(id, paths):
    assert check_against_reference(id, paths) > 0
