"""Recorded games give the same bits as when they were recorded, alone or in a batch.

Run as a script, with PYTHONPATH=tests, this records them again. Do that only with a new id.
"""

import hashlib
import json

import jax
import marshes as m
import numpy as np
import pytest
from support import ROOT

import baselines
import jaxsim
from jaxsim.viewer import games

pytestmark = pytest.mark.xdist_group("emberwake")
REPLAY = ROOT / "tests" / "data" / "emberwake-replay-v1.json"
HASHES = ROOT / "tests" / "data" / "emberwake-hashes.json"
OPTIONS = {"level": 8, "lives": 2}
VIEWS = {
    "vector": {},
    "entities": {"obs": "entities"},
    "grey": {"obs": "pixels", "grayscale": True},
}


def digest(tree):
    arrays = map(np.ascontiguousarray, jax.tree.leaves(tree))
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()


def hashes(recording):
    env, params = jaxsim.make("Emberwake-v0", **OPTIONS)
    states = list(games.states(env, params, recording))[::-50]
    views = {name: jaxsim.make("Emberwake-v0", **each)[0].get_obs for name, each in VIEWS.items()}
    views |= {"states": lambda state, _: state, "frames": m.ENV.render}
    found = {name: digest([see(state, params) for state in states]) for name, see in views.items()}
    return found | {"score": int(states[0].score), "level": int(states[0].level.number)}


def test_recorded_games_give_the_stored_hashes():
    saved = games.load(REPLAY)
    assert [hashes(game) for game in saved.games] == json.loads(HASHES.read_text())


def test_a_batch_gives_the_same_frames_as_one_world():
    env, params = jaxsim.make("Emberwake-v0", **OPTIONS)
    states = list(games.states(env, params, games.load(REPLAY).games[0]))[100:400:100]
    batch = jax.tree.map(lambda *each: np.stack(each), *states)
    assert digest(list(jax.vmap(m.ENV.render)(batch))) == digest(list(map(m.ENV.render, states)))


def record(seed):
    env, params = jaxsim.make("Emberwake-v0", **OPTIONS)
    game, act = games.Game(env, params, seed), jax.jit(baselines.solver(env, params).act)
    while not game.ended and len(game.recording.actions) < 1500:
        game.step(act((), None, None, game.state)[1].item())
    return game.recording


if __name__ == "__main__":
    recordings = [record(seed) for seed in range(2)]
    games.save(REPLAY, "Emberwake-v0", OPTIONS, recordings)
    HASHES.write_text(json.dumps([hashes(each) for each in recordings], indent=1) + "\n")
