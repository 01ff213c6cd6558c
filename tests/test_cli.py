import json
import re

import pytest
from PIL import Image
from support import MAPS, SI2_MAPS, SI2_MAZES, SI2_ROOMS, needs_si2_maps

from jaxsim.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(command, *paths):
        main([*command.split(), *map(str, paths)])
        return capsys.readouterr().out

    return run


def read(path):
    return json.loads(path.read_text())


def test_eval_scores_a_map_and_films_it(run, tmp_path):
    printed = run("eval Maze-v0 --video a.gif --json a.json --levels", MAPS / "portal.json")
    assert re.search(r"solver +state +1000/1000 \(100.0%\) +-2.0 +2.0", printed)
    assert read(tmp_path / "a.json")["solve_rate"] == 1
    with Image.open(tmp_path / "a.gif") as film:
        assert film.n_frames == 3


def test_eval_takes_options_and_says_what_the_policy_sees(run):
    printed = run(
        "eval Room-v0 --policy explorer --option size=3,4 --option wrap=true --episodes 9"
    )
    assert re.search(r"explorer +obs +9/9", printed)


@needs_si2_maps
@pytest.mark.parametrize("path", SI2_MAZES + SI2_ROOMS, ids=lambda path: path.stem)
def test_eval_solves_si2s_own_maps(run, path):
    id = "Maze-v0" if path in SI2_MAZES else "Room-v0"
    assert "(100.0%)" in run(f"eval {id} --policy solver --levels", path)


@needs_si2_maps
def test_si2s_walled_off_maze_is_refused_as_saved_and_solved_with_wrap(run):
    with pytest.raises(SystemExit, match=r"unreachable.*wrap=True"):
        run("eval Maze-v0 --levels", SI2_MAPS / "maze04.json")
    assert "(100.0%)" in run("eval Maze-v0 --option wrap=true --levels", SI2_MAPS / "maze04.json")


def test_a_trained_policy_can_be_evaluated_and_is_never_overwritten(run, tmp_path):
    command = "train small_maze --obs position --steps 60000 --set num_envs=32 --set hidden=32"
    run(command)
    first = (tmp_path / "runs/Maze-small-v0-1/run.json").read_text()
    assert "Maze-small-v0-2" in run(command)
    assert (tmp_path / "runs/Maze-small-v0-1/run.json").read_text() == first
    assert read(tmp_path / "runs/Maze-small-v0-2/run.json")["curve"] == json.loads(first)["curve"]
    assert (tmp_path / "runs/Maze-small-v0-1/curve.png").exists()

    run("eval small_maze --policy runs/Maze-small-v0-1 --json a.json")
    assert read(tmp_path / "a.json")["mean_steps"] < 15  # random play takes over 30
    with pytest.raises(SystemExit, match="already in use"):
        run(f"{command} --out runs/Maze-small-v0-1")
    with pytest.raises(SystemExit, match="trained on observations of shape"):
        run("eval small_maze --obs grid --policy runs/Maze-small-v0-1")


def test_bench_writes_a_table_json_and_a_plot(run, tmp_path):
    printed = run(
        "bench Maze-v0 --obs position --peers --batches 8 --rounds 1 --json a.json --plot a.png "
        "--levels",
        MAPS / "portal.json",
    )
    ours, peer = read(tmp_path / "a.json")["results"]
    assert ours["peer"] == peer["label"] == "gymnax FourRooms"
    timing = ours["timings"][0]
    assert ours["times_peer"] == timing["steps_per_second"] / peer["timings"][0]["steps_per_second"]
    assert (timing["batch"], timing["observation_bytes"]) == (8, 16)
    assert timing["episodes"] > 0
    assert "FourRooms" in printed
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_bench_times_kindergarden_in_another_python(run, tmp_path):
    # A stand-in for that Python, which says that every round took two seconds.
    python = tmp_path / "python"
    python.write_text("#!/bin/sh\nwhile read request; do echo '[2.0, 1, 76]'; done\n")
    python.chmod(0o755)
    run("bench Motion2D-p0* --peers --batches 4 8 --rounds 1 --json a.json --kinder-python", python)
    ours, peer = read(tmp_path / "a.json")["results"]
    assert ours["peer"] == peer["label"] == "kindergarden Motion2D-p0-v0"
    assert [(t["batch"], t["steps_per_second"]) for t in peer["timings"]] == [(1, 512)]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("bench motion2d_easy --peers", "no Python at .venv-kinder"),
        ("eval Maze-larg", "Did you mean 'Maze-large-v0'"),
        ("eval Maze-v0 --policy solvr", "Did you mean 'solver'"),
        ("eval Maze-v0 --option size", "NAME=VALUE"),
        ("eval Maze-v0 --levels none.json", "none.json: cannot be read"),
        ("eval Maze-v0 --video a.avi", ".gif or .mp4"),
        ("eval Maze-v0 --episodes 0", "num_episodes must be"),
        ("train Maze-v0 --set gama=0.9", "Did you mean 'gamma'"),
        ("train Maze-v0 --obs position --set network=cnn", "needs a grid"),
        ("bench Maze-v0 --batches 0", "batch size must be"),
        ("bench Maze-v0 --plot a.txt", ".png"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_no_files(run, tmp_path, command, message):
    with pytest.raises(SystemExit, match=re.escape(message)):
        run(command)
    assert not list(tmp_path.iterdir())
