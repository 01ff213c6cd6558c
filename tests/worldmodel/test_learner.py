"""The learner on transitions written by hand, and the planners."""

import dataclasses
import json

import numpy as np
import pytest
from support import ROOT

import jaxsim
from baselines import worldmodel
from baselines.worldmodel import Field, Learner, Schema, Situation, pddl

pytestmark = pytest.mark.xdist_group("world models")

SCHEMA = Schema((Field("wall"), Field("coin")), *worldmodel.MOVES)
RIGHT, LEFT = 1, 2


def corridor(row):
    """Seven cells, inside a wall: @ is the avatar and $ a coin."""
    grid = np.pad(np.uint8([[{"#": 1, "$": 2}.get(x, 0) for x in row]]), 1, constant_values=1)
    return Situation(grid, np.int32(10 + row.index("@")), np.int32(0), np.uint8(0))


def taught(*transitions, schema=SCHEMA, sources=()):
    learner = Learner("corridor", schema, sources=sources)
    for before, action, after, *outcome in transitions:
        learner.observe(corridor(before), action, corridor(after), *(outcome or (0, False)))
    return learner


COINS = [
    ("@  $ $ ", RIGHT, " @ $ $ "),
    ("@  $ $ ", LEFT, "@  $ $ "),
    ("@  $ $ ", 0, "@  $ $ "),
    ("  @$ $ ", RIGHT, "   @ $ ", 1, False),
    ("    @$ ", RIGHT, "     @ ", 6, True),
]


def test_rules_rewards_and_the_ending_are_found_and_printed():
    assert str(taught(*COINS).model).splitlines() == [
        "if the action is a move and ahead has no wall and ahead has no coin: go ahead",
        "if ahead has coin: go ahead, ahead gets no coin",
        "otherwise nothing changes",
        "reward +1 for one coin less, -1 for one more",
        "it ends when no coin is left, with reward +5",
    ]


@pytest.mark.parametrize(
    ("transitions", "cause"),
    [
        ([("@  $   ", RIGHT, " @    $")], "a cell changed that was not next to the avatar"),
        ([("@      ", RIGHT, "      @")], "farther than the window"),
        ([COINS[0], ("@  $ $ ", RIGHT, "@  $ $ ")], "had two outcomes"),
        ([(*COINS[0], 0, True)], "it ended, though"),
        ([(*COINS[0], 1, False), (*COINS[0], 2, False)], "its rewards are not"),
    ],
)
def test_a_game_beyond_the_model_is_named_as_such(transitions, cause):
    assert cause in str(taught(*transitions).model).splitlines()[-1]


def test_transfer_matches_roles_and_repairs_only_what_is_contradicted():
    source = taught(*COINS).model
    renamed = dataclasses.replace(SCHEMA, fields=(Field("wall"), Field("gem")))
    learner = taught(*COINS, schema=renamed, sources=[source])
    assert (learner.revisions, learner.inheritance.roles) == ([], {"wall": "wall", "coin": "gem"})
    # Here a coin is taken from afar, and the avatar stays.
    repaired = taught(("  @$ $ ", RIGHT, "  @  $ ", 1, False), sources=[source]).model
    assert source.rules[0] in repaired.rules and source.rules[1] not in repaired.rules
    assert repaired.endings == source.endings


def test_a_model_file_loads_whole_and_a_bad_one_is_refused(tmp_path):
    model, path = taught(*COINS).model, tmp_path / "model.json"
    worldmodel.save(path, model)
    assert (
        worldmodel.load(path) == model == worldmodel.load(ROOT / "tests/data/world-model-v1.json")
    )
    saved = json.loads(path.read_text())
    unknown_field = saved | {
        "model": saved["model"] | {"rules": [[[[5, 64, 0, True]], [[], 5, 0]]]}
    }
    for data, cause in [
        (saved | {"version": 2}, "newer"),
        ({}, "format"),
        (unknown_field, "field"),
    ]:
        path.write_text(json.dumps(data))
        with pytest.raises(jaxsim.LevelError, match=cause):
            worldmodel.load(path)


def test_both_planners_fetch_the_key_and_know_when_there_is_none(monkeypatch, tmp_path):
    facts = """reached hall, holding bare, lies key hall, fits key door, joins hall door,
        joins vault door, stage s0, next s0 s1, needs s1 vault"""
    problem = pddl.Problem(frozenset(tuple(x.split()) for x in facts.split(",")), ("stage", "s1"))
    hopeless = problem._replace(facts=problem.facts - {("lies", "key", "hall")})
    plan = "(fetch key hall bare) (open door key hall) (enter door vault) (advance s1 vault s0)"
    assert pddl.text(*pddl.solve(problem)) == plan and pddl.solve(hopeless) is None

    driver = pddl.find_fast_downward()
    assert pddl.text(*pddl.solve_with(driver, problem)) == plan
    assert pddl.solve_with(driver, hopeless) is None
    monkeypatch.setenv("FAST_DOWNWARD_PATH", str(tmp_path))
    with pytest.raises(ValueError, match="There is no Fast Downward at"):
        pddl.find_fast_downward(driver)
