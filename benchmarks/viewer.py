"""The web viewer: an agent's steps a second over loopback, and the gallery's frames a second."""

import asyncio
import json
import random
import re
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import tyro
from websockets.asyncio.client import connect
from websockets.client import ClientProtocol
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect as sync_connect
from websockets.uri import parse_uri

from jaxsim.bench.report import note_result

RESULTS = Path(__file__).parent / "results" / "viewer.json"
FAMILIES = (
    *("Maze-perfect-v0", "Sokoban-v0", "BabyAI-BossLevel-v0", "ClutteredRetrieval2D-o10-v0"),
    *("KinematicShelf3D-o3-v0", "Arena-v0", "Emberwake-v0"),
)
_QUIET = "--disable-background-networking", "--disable-component-update", "--disable-sync"


@contextmanager
def server(folder: Path) -> Iterator[list[str]]:
    """`jaxsim serve` in this folder, on free ports. Yields the page's address and the agents'."""
    command = sys.executable, "-uc", "import jaxsim.cli; jaxsim.cli.main()", "serve"
    flags = "--port", "0", "--agent-port", "0"
    with subprocess.Popen([*command, *flags], cwd=folder, stdout=subprocess.PIPE, text=True) as own:
        assert own.stdout
        try:
            yield re.findall(r"\w+://\S+", own.stdout.readline())
        finally:
            own.kill()


@contextmanager
def browser() -> Iterator[Any]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)


class LeanAgent:
    """A blocking socket. An asyncio client spends longer on each message than the server does."""

    def __init__(self, address: str) -> None:
        uri = parse_uri(address)
        self.socket, self.protocol = (
            socket.create_connection((uri.host, uri.port)),
            ClientProtocol(uri),
        )
        self.protocol.send_request(self.protocol.connect())
        self._exchange()

    async def ask(self, message: str) -> Any:
        self.protocol.send_text(message.encode())
        return self._exchange().data

    def _exchange(self) -> Any:
        self.socket.sendall(b"".join(self.protocol.data_to_send()))
        while not (events := self.protocol.events_received()):
            self.protocol.receive_data(self.socket.recv(4096))
        return events[0]


async def walk(address: str, client: str) -> float:
    """Steps per second of a random walk with no delay: the median of three rounds."""

    async def rounds(ask: Any) -> float:
        state, rates = json.loads(await ask('{"client": "agent"}')), []
        for _ in range(3):
            began, count = time.perf_counter(), 0
            while (spent := time.perf_counter() - began) < 1:
                move = {"action": "move", "direction": random.choice(state["valid_actions"])}
                state, count = json.loads(await ask(json.dumps(move))), count + 1
            rates.append(count / spent)
        return statistics.median(rates)

    if client == "blocking":
        with (agent := LeanAgent(address)).socket:
            return await rounds(agent.ask)
    async with connect(address, proxy=None) as connection:

        async def ask(message: str) -> Any:
            await connection.send(message)
            return await connection.recv()

        return await rounds(ask)


def steps_by_viewer(address: str, viewer: str) -> dict[str, float]:
    """`viewer` is "none", "reading" for one that parses every update, or "stalled"."""
    with sync_connect(address, proxy=None, close_timeout=0) as frontend:
        frontend.send('{"client": "frontend"}')
        for action in ("load_map", "start_sim"):
            frontend.send(json.dumps({"action": action, "filename": "open"}))
        while not json.loads(frontend.recv()).get("running"):
            pass
        if viewer == "none":
            frontend.close()

        def read() -> None:
            with suppress(ConnectionClosed):
                for message in frontend:
                    json.loads(message)

        if viewer == "reading":
            threading.Thread(target=read).start()
        return {client: asyncio.run(walk(address, client)) for client in ("blocking", "asyncio")}


def frame_rate(page: Any, id: str, wall: bool) -> float:
    """Random play, a step a frame, as the page shows it. A screen allows 60."""
    page.evaluate(
        """([id, wall]) => {
          const part = (name) => document.getElementById(`gallery-${name}`);
          [part("id").value, part("wall").checked, part("player").value] = [id, wall, "random"];
          [part("speed").value, part("clock").value] = ["0", -1];
          part("id").onchange();
        }""",
        [id, wall],
    )
    page.locator("#gallery-notice").filter(has_text="Compiling").wait_for()
    page.locator("#gallery-notice").wait_for(state="hidden", timeout=120_000)
    page.wait_for_timeout(1200)
    return float(page.locator("#gallery-rate").text_content().split()[0])


def main(ids: tuple[str, ...] = FAMILIES, steps: bool = True) -> None:
    """Time the protocol on a 50x50 map, and these ids in headless Chromium."""
    with tempfile.TemporaryDirectory() as scratch, server(Path(scratch)) as (site, agents):
        grid = [["floor"] * 50 for _ in range(50)]
        grid[48][49] = grid[49][48] = "obstacle"  # so that the run never ends
        data = {"width": 50, "height": 50, "type": "maze", "grid": grid, "target": [49, 49]}
        Path(scratch, "maps").mkdir()
        Path(scratch, "maps", "open.json").write_text(json.dumps(data))
        for viewer in ("none", "reading", "stalled") if steps else ():
            note_result(RESULTS, f"viewer {viewer}", steps_by_viewer(agents, viewer))
        with browser() as chromium:
            page = chromium.new_page()
            page.goto(f"{site}/#gallery")
            page.locator("#gallery-note").filter(has_text="Solved").wait_for()
            for id in ids:
                note_result(
                    RESULTS, id, {x: frame_rate(page, id, x == "wall") for x in ("single", "wall")}
                )


if __name__ == "__main__":
    tyro.cli(main)
