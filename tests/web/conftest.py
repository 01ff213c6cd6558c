import shutil
from typing import Any, NamedTuple

import pytest
import viewer
from support import ROOT, write_map

from jaxsim.core.files import write_json


class Site(NamedTuple):
    folder: Any
    page: str
    agents: str


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """`jaxsim serve`, with one map and one trained policy."""
    folder = tmp_path_factory.mktemp("site")
    (folder / "maps").mkdir()
    write_map(folder / "maps/bend.json", ["S.#", "#.T"])
    record = {"id": "Maze-large-v0", "seed": 0, "config": {}}
    write_json(folder / "runs/first/run.json", record)
    shutil.copy(ROOT / "tests/data/policy-v1.npz", folder / "runs/first/policy.npz")
    with viewer.server(folder) as addresses:
        yield Site(folder, *addresses)
