"""What every reader of a text file promises, tried on an example of its format."""

import json
import random
import re
from pathlib import Path

import jax
import pytest
from support import MAPS, ROOT, assert_same

import jaxsim
from baselines import worldmodel
from baselines.experiments import results
from baselines.ppo import runs
from jaxsim.cli import learn
from jaxsim.envs.arena import files as arena
from jaxsim.envs.blocks import files as blocks
from jaxsim.envs.blocks.state import CLASSIC
from jaxsim.envs.emberwake import files as emberwake
from jaxsim.envs.emberwake.config import PRESETS
from jaxsim.viewer import games
from jaxsim.viewer.web.maps import Maps

EXAMPLES, DATA = ROOT / "examples", ROOT / "tests" / "data"
EPISODE = {"total_reward": -3.5, "num_steps": 4, "solved": True}
RESULTS = {"version": 1, "config": {}, "reads_state": False, "per_episode": [EPISODE]}
READERS = {
    "map": (MAPS / "portal.json", lambda path: Maps(path.parent).read(path.name)),
    "sokoban": (
        EXAMPLES / "sokoban/yard.sok",
        lambda path: blocks.stack(blocks.read(path, CLASSIC)),
    ),
    "arena": (EXAMPLES / "arenas/rake.yaml", lambda path: repr(arena.read(path).levels)),
    "emberwake": (
        EXAMPLES / "emberwake/causeway.yaml",
        lambda path: emberwake.read_config(path, PRESETS["arcade"].effects)[1],
    ),
    "replay": (DATA / "emberwake-replay-v1.json", games.load),
    "model": (DATA / "world-model-v1.json", worldmodel.load),
    "tasks": (
        "tasks:\n  - game: maze\n    levels: 3\n    options: {size: 21}\n",
        lambda path: learn._read_tasks(None, None, path),
    ),
    "run": (
        json.dumps({"version": 1, "id": "Maze-v0", "seed": 0, "config": {"gamma": 0.9}}, indent=1),
        lambda path: runs.read(path.parent),
    ),
    "results": (json.dumps(RESULTS, indent=1), results.read),
}
SLIPS = "", "-1", "1e999", "9" * 30, "NaN", "null", "true", "[]", "{}", '"x"', "\t", "é", "\0", ":"


@pytest.fixture(params=READERS)
def reader(request, tmp_path):
    """The example's text, and a function that reads bytes in its place."""
    example, read = READERS[request.param]

    def read_bytes(data):
        (tmp_path / "run.json").write_bytes(data)
        return read(tmp_path / "run.json")

    return example.read_text("utf-8") if isinstance(example, Path) else example, read_bytes


def test_the_ways_of_saving_change_nothing(reader):
    text, read = reader
    clean = read(text.encode())
    for saved in (f"\ufeff{text}".replace("\n", "\r\n"), f"\n\n{text}\n \n", text.rstrip()):
        assert_same(jax.tree.leaves(read(saved.encode())), jax.tree.leaves(clean))
    with pytest.raises(jaxsim.LevelError):
        read(text.encode("utf-16"))


def test_a_slip_is_read_or_refused_in_words(reader):
    (text, read), draws, refused = reader, random.Random(0), 0
    words = list(re.finditer(r"[\w.\-]+|\S", text[:3000]))
    for _ in range(150):
        word, slip = draws.choice(words), draws.choice(SLIPS)
        try:
            read((text[: word.start()] + slip + text[word.end() :]).encode())
        except jaxsim.LevelError as error:
            assert error.cause and "run.json" in str(error)
            refused += 1
    assert refused > 20
