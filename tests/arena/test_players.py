"""The low-level API, the scripted players and the command that scores them."""

import csv
import json

import numpy as np
import pytest
from arenas import DATA, EXAMPLES, FORWARD, agent, arena, item, needs_animalai_files, write
from PIL import Image
from support import KEY

import baselines
import jaxsim
from jaxsim import wrappers
from jaxsim.adapters.animalai import AAIActions, AnimalAIEnvironment, Braitenberg
from jaxsim.cli import main
from jaxsim.envs.arena import files, reflex
from jaxsim.envs.arena.kinds import Label
from jaxsim.viewer.controls import Pad, controls_for

low_level = pytest.mark.xdist_group("arena low-level")
TUTORIAL = arena(agent(5, 5, yaw=45), item("GoodGoal", (30, 0, 15), 1))


def tutorial_returns(path, rays, episodes=3):
    env = AnimalAIEnvironment(
        file_name="env/AnimalAI",
        arenas_configurations=path,
        useCamera=False,
        useRayCasts=True,
        raysPerSide=rays // 2,
        rayMaxDegrees=30,
        preset="2021",
    )
    (behavior,), returns = env.behavior_specs, []
    for _ in range(episodes):
        player, total = Braitenberg(rays), 0
        env.step()
        deciding, ended = env.get_steps(behavior)
        while not ended:
            action = player.get_action(env.get_obs_dict(deciding.obs)["rays"])
            env.set_actions(behavior, action.action_tuple)
            env.step()
            deciding, ended = env.get_steps(behavior)
            total += deciding.reward.sum() + ended.reward.sum()
        returns.append(total)
    env.close()
    return returns


@low_level
@pytest.mark.parametrize(("rays", "tolerance"), [(5, 0.005), (9, 1e-5)])
def test_the_tutorials_loop_gets_its_published_return(tmp_path, rays, tolerance):
    returns = tutorial_returns(write(tmp_path / "a.yaml", TUTORIAL), rays)
    assert returns == [pytest.approx(0.9142, abs=tolerance)] * 3
    assert len(set(returns)) == 1


@low_level
def test_the_low_level_api_shows_the_camera_and_takes_arenas_in_turn(tmp_path):
    ball = item("GoodGoal", (20, 0, 8), 2)
    path = write(tmp_path / "a.yaml", arena(agent(), ball, blackouts="[1]"), arena(agent(7)))
    env = AnimalAIEnvironment(arenas_configurations=path, resolution=32, worker_id=3)
    (behavior,) = env.behavior_specs

    def seen():
        return env.get_obs_dict(env.get_steps(behavior)[0].obs)

    first = seen()
    assert (first["camera"].shape, first["health"], first["rays"]) == ((32, 32, 3), 100, [])
    assert first["camera"][14, 16] == pytest.approx(np.divide((0x3F, 0xBF, 0x4F), 255), abs=0.06)
    for _ in range(2):
        env.set_actions(behavior, AAIActions().FORWARDSRIGHT.action_tuple)
        env.step()
    assert seen()["velocity"][2] > 2
    assert not seen()["camera"].any()
    for x in (7, 20):
        env.reset()
        assert seen()["position"][0] == x
    with pytest.raises(ValueError, match="each 0, 1 or 2"):
        env.set_actions(behavior, AAIActions().LEFT.action_tuple._replace(discrete=[[0, 3]]))
    with pytest.raises(ValueError, match="Unknown argument 'timescael'"):
        AnimalAIEnvironment(timescael=1)


@pytest.mark.parametrize(
    ("seen", "previous", "tutorial", "package"),
    [
        ({0: Label.GOOD, 2: Label.GOOD_MULTI}, 0, 5, 2),
        ({1: Label.GOOD, 0: Label.BAD}, 0, 4, 1),
        ({1: Label.GOOD, 4: Label.GOOD}, 0, 5, 2),
        ({3: Label.BAD}, 0, 7, 7),
        ({}, 6, 2, 2),
        ({}, 4, 4, 0),
    ],
)
def test_braitenbergs_rules(seen, previous, tutorial, package):
    label = np.array([seen.get(ray, Label.IMMOVABLE) for ray in range(5)])
    assert [reflex.react(label, previous, x) for x in ("tutorial", "6.2.0")] == [tutorial, package]


@needs_animalai_files
def test_braitenberg_gets_the_returns_recorded_in_unity():
    with (DATA / "braitenberg_returns.csv").open() as file:
        recorded = {
            DATA / "competition" / row["file"]: float(row["return"]) for row in csv.DictReader(file)
        }
    paths = [path for path in recorded if path.name < "01-20" or "07-" < path.name < "07-10"]
    assert all(files.read(path).levels[0][0].fixed for path in paths)
    env, params = jaxsim.make("Arena-v0", levels=paths, rays_per_side=7, ray_max_degrees=30)
    policy = baselines.braitenberg(env, params).replace(previous=FORWARD)
    score = baselines.evaluate(env, params, policy, KEY, num_episodes=len(paths))
    errors = np.abs(score.rewards - np.array([recorded[path] for path in paths]))
    assert errors.max() < 0.01
    assert np.mean(errors < 3e-4) > 0.9  # to the tick


def test_the_planner_finds_ramps_detours_and_tools():
    env, params = jaxsim.make("Arena-v0", levels=EXAMPLES)
    score = baselines.evaluate(env, params, baselines.solver(env, params), KEY, num_episodes=4)
    assert score.solved.all()
    assert score.reads_state


def test_eval_reports_and_draws_the_explorers_pass_rates(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    wall, goal = item("Wall", (20, 0, 20), (20, 2, 1)), item("GoodGoal", (20, 0, 24), 1)
    write(tmp_path / "03-01-01.yaml", arena(agent(yaw=130), wall, goal))
    write(tmp_path / "04-01-01.yaml", arena(agent(), wall.replace("Wall", "DeathZone"), goal))
    write(tmp_path / "04-02-01.yaml", arena(agent(), goal, pass_mark=5))
    main(
        [
            "eval",
            "Arena-v0",
            "--levels",
            ".",
            "--policy",
            "explorer",
            "--episodes",
            "3",
            "--json",
            "out.json",
        ]
    )
    record = json.loads((tmp_path / "out.json").read_text())
    rates = {name: row["rate"] for name, row in record["categories"].items()}
    assert (rates, record["reads_state"]) == ({"03 obstacles": 1, "04 avoidance": 0.5}, False)
    assert "1/2 (50.0%)" in capsys.readouterr().out
    with Image.open(tmp_path / "runs" / "eval-1" / "categories.png") as picture:
        assert picture.width > 500


def test_players_refuse_sensors_that_they_cannot_use():
    with pytest.raises(ValueError, match="ray_max_degrees=180"):
        baselines.explorer(*jaxsim.make("Arena-v0"))
    with pytest.raises(ValueError, match="needs its rays"):
        baselines.braitenberg(*jaxsim.make("Arena-v0", obs="pixels"))
    env, params = jaxsim.make("Arena-v0")
    with pytest.raises(ValueError, match="not wrapped"):
        baselines.braitenberg(wrappers.NormalizeObservation(env), params)


def test_the_keys_drive_and_turn():
    controls = controls_for(jaxsim.make("Arena-v0")[0])
    sticks = (0, -1), (1, -1), (-1, 0), (0, 1), (0, 0)
    assert [controls.action(Pad(stick)) for stick in sticks] == [3, 4, 2, 6, 0]
