"""The whole loop, on real games."""

import dataclasses
import io
import json
import runpy
from functools import cache

import pytest
from support import KEY, ROOT, slow

import baselines
import jaxsim
from baselines import ppo, worldmodel
from baselines.worldmodel import model
from baselines.worldmodel.checking import mistakes
from baselines.worldmodel.situations import KIND
from jaxsim.cli import main

pytestmark = pytest.mark.xdist_group("world models")

SMALL = runpy.run_path(str(ROOT / "examples" / "worldmodel" / "small_games.py"))


@cache
def learned(name):
    agent = worldmodel.Agent(SMALL["game"](SMALL[name]) if name in SMALL else worldmodel.game(name))
    assert agent.explore()
    return agent


def random_play(env):
    params = env.default_params
    policy = jaxsim.random_policy(env, params)
    return jaxsim.rollout(env, params, policy, KEY, num_envs=100, num_steps=200, keep="state")


@pytest.mark.parametrize(
    "name", ["sokoban", *(pytest.param(x, marks=slow) for x in ("unlock-local", "Thaw", "Tow"))]
)
def test_a_game_is_learned_exactly_and_solved_through_its_model(name):
    agent = learned(name)
    assert not mistakes(agent.game, agent.model, random_play(agent.game.trial))[0].any()
    assert all(agent.play(seed).solved for seed in range(3))


def test_an_unfinished_model_is_unsure_where_it_is_wrong_and_play_revises_it():
    agent = worldmodel.Agent(worldmodel.game("sokoban"))
    assert not agent.explore(budget=4)
    wrong, unsure = mistakes(agent.game, agent.model, random_play(agent.game.trial))
    assert wrong.any() and unsure[wrong].mean() > 0.9 > unsure.mean()

    # This source plans to walk through walls.
    model = learned("sokoban").model
    wall = model.schema.masks[-1]
    rules = tuple(
        x if x.effect.changes else x._replace(tests=tuple(t for t in x.tests if t.mask != wall))
        for x in model.rules
    )
    agent = worldmodel.Agent(agent.game, sources=[dataclasses.replace(model, rules=rules)])
    attempt = agent.play(seed=0)
    assert attempt.solved and len(attempt.plans) == 1 + len(agent.learner.revisions) > 1


@slow
def test_a_policy_trained_in_the_model_plays_the_real_game():
    agent = learned("labyrinth")
    env, real = worldmodel.LearnedEnv(agent.game, agent.model), agent.game.trial
    policy, _ = ppo.train(
        env, env.default_params, ppo.preset(env).replace(total_steps=500_000), KEY
    )
    assert (
        baselines.evaluate(real, real.default_params, policy, KEY, num_episodes=200).solve_rate
        > 0.5
    )


def test_the_commands_learn_transfer_replay_and_inspect(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tasks.yaml").write_text("tasks:\n- {game: labyrinth, levels: 1}\n")
    main(["learn", "--config", "tasks.yaml"])
    main(["learn", "--game", "labyrinth", "--levels", "1"])
    main(["learn", "--game", "labyrinth", "--levels", "0", "--scratch"])
    first, second, third = (
        json.loads((tmp_path / f"runs/learn-{run}/1-labyrinth/plans.json").read_text())
        for run in (1, 2, 3)
    )
    assert first["levels"][0]["solved"] and first["revisions"] == third["revisions"] != []
    assert (second["revisions"], second["source"]["game"]) == ([], "labyrinth")
    main(["replay", "runs/learn-1/1-labyrinth/practice.json", "practice.gif"])

    monkeypatch.setattr("sys.stdin", io.StringIO("wait fly"))
    main(["inspect", "runs/learn-1/1-labyrinth"])
    printed = capsys.readouterr().out
    assert "wait: right" in printed and "Unknown action 'fly'" in printed
    for flags, cause in [
        ("--transfer maze", "SOURCE:GAME"),
        ("--game mase", "mean 'maze'"),
        ("", "one of"),
    ]:
        with pytest.raises(SystemExit, match=cause):
            main(["learn", *flags.split()])


def test_a_learned_babyai_ignores_an_action_out_of_range():
    game = worldmodel.game("unlock-local")
    turn = model.Rule((model.Test(KIND, 255, 0, True),), model.Effect(turns=3))
    env = worldmodel.LearnedEnv(game, worldmodel.Model(game.name, game.schema, (turn,)))
    state = env.reset(KEY)[1]
    facings = [env.step_env(KEY, state, x, env.default_params)[1].now.facing for x in (0, -1, 7)]
    assert facings == [(state.now.facing + 3) % 4, state.now.facing, state.now.facing]
