import csv
import json

import numpy as np
import pytest
from scipy import stats

from baselines.experiments.guest.rrt import BiRRT
from jaxsim.cli import main

SEARCH = """
import os
from collections import deque

class GeneratedApproach:
    def __init__(self, action_space, observation_space, primitives):
        self.collides = primitives["check_action_collision"]

    def reset(self, state, info):
        print("a new maze")
        with open(__file__ + ".count", "a+") as file:
            count = file.tell()
            file.write(".")
        1 / (count - 1)
        if count == 3:
            os._exit(7)
        while count == 5:
            pass

    def get_action(self, maze):
        queue, seen = deque([(maze.agent, None)]), {maze.agent, *maze.obstacles}
        while queue[0][0] != maze.goal:
            (row, col), first = queue.popleft()
            ways = (row - 1, col), (row + 1, col), (row, col - 1), (row, col + 1)
            for action, (r, c) in enumerate(ways):
                free = 0 <= r < maze.height and 0 <= c < maze.width and (r, c) not in maze.obstacles
                assert first is not None or self.collides(maze, action) != free
                if free and (r, c) not in seen:
                    seen.add((r, c))
                    queue.append(((r, c), action if first is None else first))
        return queue[0][1]
"""
DRIVER = """
class GeneratedApproach:
    def __init__(self, action_space, observation_space, primitives):
        self.names, self.primitives = observation_space.feature_names, primitives

    def reset(self, state, info):
        x, y = (state[self.names.index(f"target_region.{name}")] + 0.1 for name in "xy")
        self.actions = iter(self.primitives["plan_motion"](state, [x, y, 0, 0.1, 0]))

    def get_action(self, state):
        action = next(self.actions)
        assert not self.primitives["check_action_collision"](state, action)
        return action
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(flags, folder="out"):
        main(["run", *flags.split(), f"hydra.run.dir={folder}"])
        return json.loads((tmp_path / folder / "results.json").read_text())

    return run


def test_a_file_plays_the_solvers_episodes_and_loses_only_those_that_go_wrong(run, tmp_path):
    solver = run("approach=solver environment=small_maze seed=3 num_eval_tasks=8", "solver")
    draws = np.random.default_rng(3)
    assert [x["seed"] for x in solver["per_episode"]] == [
        draws.integers(0, 2**63) for _ in range(8)
    ]
    assert (solver["solve_rate"], solver["eval_seed"], solver["eval_complete"]) == (1, 3, True)
    assert solver["versions"]["jax"] and solver["config"]["environment"]["id"] == "Maze-small-v0"

    (tmp_path / "approach.py").write_text(SEARCH, "utf-8-sig", newline="\r\n")
    ours = run("approach.load_dir=. seed=3 num_eval_tasks=8 eval_timeout=2 render_videos=true")
    episodes = ours["per_episode"]
    assert [episodes[i] for i in (0, 2, 4, 6, 7)] == [
        solver["per_episode"][i] for i in (0, 2, 4, 6, 7)
    ]
    assert "ZeroDivisionError" in episodes[1]["error"] and "status 7" in episodes[3]["error"]
    assert (episodes[5]["timed_out"], episodes[5]["num_steps"]) == (True, 0)
    assert (ours["solve_rate"], ours["num_crashed_episodes"], ours["eval_complete"]) == (
        5 / 8,
        2,
        False,
    )
    assert ours["mean_eval_steps"] == sum(x["num_steps"] or 0 for x in episodes) / 6
    assert (tmp_path / "out/approach.log").read_text().count("a new maze") == 8
    assert (tmp_path / "out/videos/episode_0.gif").exists()
    with pytest.raises(SystemExit, match="already in use"):
        run("seed=3")


def test_a_robots_file_gets_the_vector_and_the_planner(run, tmp_path):
    (tmp_path / "drive.py").write_text(DRIVER)
    result = run("approach.load_dir=drive.py environment=motion2d_medium num_eval_tasks=3")
    assert result["solve_rate"] == 1, result["per_episode"]


def test_learners_train_and_can_be_played_again(run):
    flags = "approach=ppo num_eval_tasks=50 environment.obs=position"
    trained = run(f"{flags} approach.total_steps=60000 +approach.num_envs=32 +approach.hidden=[32]")
    assert trained["mean_eval_steps"] < 15 and not trained["reads_state"]
    assert run(f"{flags} approach.load_dir=out", "again")["per_episode"] == trained["per_episode"]
    planned = run("approach=worldmodel environment=Labyrinth-v0 num_eval_tasks=3", "planned")
    assert (planned["solve_rate"], planned["mean_eval_reward"]) == (1, 10)


@pytest.mark.parametrize("launcher", ["joblib", "submitit_local"])
def test_a_failed_job_of_a_sweep_loses_no_other_and_the_report_says_so(launcher, tmp_path, capsys):
    flags = (
        f"run -m approach=worldmodel,random hydra/launcher={launcher} hydra.sweep.dir={tmp_path}"
    )
    with pytest.raises(SystemExit, match="A job failed"):
        main(flags.split())
    main(["report", str(tmp_path)])
    printed = capsys.readouterr().out
    assert (
        "0 failed: ValueError: A world model cannot be learned" in printed and "random" in printed
    )


def test_a_reports_intervals_are_those_of_the_textbook(tmp_path):
    def write(name, approach, wins, **more):
        episodes = [{"total_reward": -1, "num_steps": 1, "solved": i < wins} for i in range(100)]
        config = {"environment": {"id": "=A1"}, "approach": approach}
        record = {"version": 1, "config": config, "reads_state": False, "per_episode": episodes}
        (tmp_path / name).mkdir()
        (tmp_path / name / "results.json").write_text(json.dumps(record | more))

    for wins in (40, 50, 60):
        curve = {"steps": [1, 2, 3], "mean_reward": [None, wins, 2 * wins]}
        write(str(wins), {"name": "ppo", "gamma": 0.9}, wins, curve=curve)
    write("one", {"name": "ppo", "gamma": 1}, 100)
    write("newer", {}, 0, version=2)
    main(["report", str(tmp_path)])
    with (tmp_path / "report/scores.csv").open() as file:
        three, one = csv.DictReader(file)
    assert (three["environment"], three["approach"], three["runs"]) == (
        "'=A1",
        "ppo gamma=0.9",
        "3",
    )
    assert float(three["solve_rate_low"]) == pytest.approx(0.5 - 4.303 * 0.1 / 3**0.5, abs=1e-4)
    assert float(one["solve_rate_low"]) == pytest.approx(100 / (100 + stats.norm.ppf(0.975) ** 2))
    assert {path.name for path in tmp_path.glob("report/*.png")} == {"scores.png", "curves.png"}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("environment=smal_maze", "Did you mean 'small_maze'"),
        ("num_eval_tasks=0", "num_eval_tasks"),
        ("approach=worldmodel approach.budget=lots", "approach: budget"),
        ("approach=file", "approach.load_dir="),
        ("approach.load_dir=none", "has no approach.py"),
    ],
)
def test_bad_settings_get_one_line(run, flags, message):
    with pytest.raises(SystemExit, match=message):
        run(flags)


def test_the_rrt_finds_a_way_round_a_wall():
    def extend(one, other):
        return list(np.linspace(one, other, int(np.linalg.norm(other - one) / 0.02) + 2)[1:])

    def collides(point):
        return abs(point[0] - 0.5) < 0.05 and point[1] < 0.8

    draws, start, goal = np.random.default_rng(0), np.array([0.1, 0.1]), np.array([0.9, 0.1])
    planner = BiRRT(
        lambda _: draws.random(2), extend, collides, lambda a, b: np.hypot(*a - b), draws
    )
    path = np.array(planner.query(start, goal))
    np.testing.assert_allclose(path[[0, -1]], [start, goal])
    assert not any(map(collides, path)) and np.hypot(*np.diff(path, axis=0).T).max() <= 0.02
    assert planner.query(start, np.array([0.5, 0.5])) is None
