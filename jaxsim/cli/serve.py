"""`jaxsim serve` and `jaxsim agent`."""

import asyncio
import contextlib
import importlib
import os
import sys
from functools import partial
from pathlib import Path
from typing import Any, Literal

import baselines
from baselines import ppo
from baselines.ppo import runs as run_folders
from baselines.solvers.si2 import ExplorerAgent
from jaxsim.cli.common import show
from jaxsim.viewer.agents import SERVER, KeyboardAgent, RandomAgent
from jaxsim.viewer.web.gallery import Player
from jaxsim.viewer.web.server import Ports, Viewer


def main(
    maps: Path = Path("maps"),
    runs: Path = Path("runs"),
    port: int = 8080,
    agent_port: int | None = None,
    host: str = "127.0.0.1",
) -> None:
    """Start the web viewer, and the server for SI2's agents.

    Args:
        maps: The folder of maps. It is made when the first is saved.
        runs: The gallery offers every trained policy under this folder.
        port: The page's port.
        agent_port: The port of SI2's protocol; by default $PORT, or else 8765.
        host: The address to listen on. Whoever can reach it can read and overwrite the maps.
    """
    if agent_port is None and not os.environ.get("PORT", "0").isdigit():
        raise ValueError(f"PORT must be a number, not {os.environ['PORT']!r}.")
    wanted = Ports(port, int(os.environ.get("PORT", 8765)) if agent_port is None else agent_port)

    async def serve() -> None:
        async with Viewer(maps, partial(_players, runs), host).listening(wanted) as ports:
            name = f"[{host}]" if ":" in host else host
            show(f"Open http://{name}:{ports.page}  Agents connect to ws://{name}:{ports.agents}")
            await asyncio.Future()

    # uvloop answers an agent sooner, and has no build for Windows.
    importlib.import_module("asyncio" if sys.platform == "win32" else "uvloop").run(serve())


def _players(runs: Path) -> dict[str, Player]:
    def trained(path: Path, *_: Any) -> Any:
        return ppo.load(path)

    found = {"solver": Player(baselines.solver), "random": Player(baselines.random_policy)}
    for path in sorted(runs.rglob(run_folders.POLICY_FILE)):
        with contextlib.suppress(ValueError):  # with no record, nothing says what it plays
            id, options = (
                run_folders.read(path.parent).id,
                run_folders.observation_options(path.parent),
            )
            found[f"{path.parent}/"] = Player(partial(trained, path), id, options)
    return found


def agent(
    kind: Literal["random", "keyboard", "explorer"], /, server: str = SERVER, delay: float = 0.15
) -> None:
    """Connect an agent to `jaxsim serve`.

    Args:
        kind: The keyboard agent takes W, A, S and D, and Q quits.
        server: Where it listens.
        delay: The seconds to wait after each move.
    """
    kinds = {"random": RandomAgent, "keyboard": KeyboardAgent, "explorer": ExplorerAgent}
    show("Load a map on the page, and press Start.")
    asyncio.run(kinds[kind](server, 0 if kind == "keyboard" else delay).run())
