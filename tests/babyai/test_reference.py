"""Against minigrid itself. `benchmarks/babyai_agreement.py` does this for every id, at length."""

import gymnasium
import pytest
from babyai_agreement import parity, statistics
from support import THOROUGH

import jaxsim

IDS = [id for id in jaxsim.registered() if id.startswith("BabyAI-")]
# Between them these have every verb, link and way to end, in two sizes of grid.
PLAYED = "MiniBossLevel-v0", "SynthS5R2-v1", "PutNextS5N2Carrying-v1", "OpenRedDoor-v0"
PLAYED += "KeyInBox-v0", "OpenDoorDebug-v0", "BossLevel-v0"

pytestmark = pytest.mark.xdist_group("minigrid")


def test_the_ids_are_minigrids():
    assert set(IDS) == {id for id in gymnasium.registry if id.startswith("BabyAI-")}


@pytest.mark.parametrize("id", IDS if THOROUGH else [f"BabyAI-{x}" for x in PLAYED])
def test_views_rewards_and_endings_are_minigrids(id):
    counts = parity(id, episodes=12, max_steps=256)
    assert counts["differ"] == 0
    assert counts["won"] >= 3


@pytest.mark.parametrize("id", IDS if THOROUGH else ["BabyAI-MiniBossLevel-v0"])
def test_levels_are_drawn_like_minigrids(id):
    assert min(statistics(id, 400)["p"].values()) > 1e-4
