"""Agents for `jaxsim serve`, or for any server of SI2 Maze's protocol."""

import asyncio
import json
import os
import random
import sys
from typing import Any

from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, WebSocketException

SERVER = "ws://127.0.0.1:8765"


class Agent:
    """Override the two `deliberate` methods. Each returns "N", "S", "E" or "W", or None to wait."""

    def __init__(self, server_uri: str = SERVER, delay: float = 0.15) -> None:
        self.server_uri, self.delay = server_uri, delay
        self.current_state: dict[str, Any] = {}  # the server's latest `state` message
        self.visited: set[str] = set()  # as "x,y"
        self.probabilities: dict[str, float] = {}  # to show; by default 1 for the move chosen

    async def deliberate_maze(self) -> str | None:
        raise NotImplementedError

    async def deliberate_room(self) -> str | None:
        raise NotImplementedError

    def reset_memory(self) -> None:
        """Forget what has been learned of the map."""
        self.visited.clear()

    async def send_telemetry(self, websocket: Any) -> None:
        chances = {way: self.probabilities.get(way, 0) for way in "NSEW"}
        data = {"visited": list(self.visited), "current_probs": chances}
        await websocket.send(json.dumps({"action": "telemetry", "data": data}))

    async def run(self) -> None:
        """Play until the server closes. Raises `ValueError` if it is absent, or refuses."""
        try:
            websocket = await connect(self.server_uri, proxy=None, ping_timeout=None)
        except (OSError, WebSocketException) as error:
            raise ValueError(
                f"No server at {self.server_uri}. Start `jaxsim serve`. {error}"
            ) from None
        async with websocket:
            try:
                await websocket.send(json.dumps({"client": "agent"}))
                async for message in websocket:
                    await self._react(websocket, json.loads(message))
            except ConnectionClosed:
                return

    async def _react(self, websocket: Any, message: dict[str, Any]) -> None:
        if message["type"] == "error":
            raise ValueError(message["message"])
        if message["type"] == "reset":
            self.reset_memory()
        if message["type"] != "state":
            return
        self.current_state = message
        if message["objective_reached"]:  # which also means that no run is under way
            return
        self.visited.add("{},{}".format(*message["position"]))
        self.probabilities, is_room = {}, message["target"] is None
        direction = await (self.deliberate_room() if is_room else self.deliberate_maze())
        if direction is not None:
            self.probabilities = self.probabilities or {direction: 1}
            await self.send_telemetry(websocket)
            await websocket.send(json.dumps({"action": "move", "direction": direction}))
            await asyncio.sleep(self.delay)


class RandomAgent(Agent):
    async def deliberate_maze(self) -> str | None:
        ways = self.current_state["valid_actions"] or ["N"]
        self.probabilities = dict.fromkeys(ways, 1 / len(ways))
        return random.choice(ways)

    deliberate_room = deliberate_maze


class KeyboardAgent(Agent):
    """Reads W, A, S and D from the terminal."""

    async def run(self) -> None:
        import termios  # Windows has neither, and the other agents work there
        import tty

        if not sys.stdin.isatty():
            return await super().run()
        usual = termios.tcgetattr(sys.stdin)
        tty.setcbreak(sys.stdin)
        try:
            return await super().run()
        finally:
            termios.tcsetattr(sys.stdin, termios.TCSADRAIN, usual)

    async def deliberate_maze(self) -> str | None:
        loop, ready = asyncio.get_running_loop(), asyncio.Event()
        loop.add_reader(sys.stdin, ready.set)
        try:
            while await ready.wait():
                ready.clear()
                if (key := os.read(sys.stdin.fileno(), 1).lower()) in (b"", b"q"):
                    raise SystemExit
                if direction := {b"w": "N", b"s": "S", b"d": "E", b"a": "W"}.get(key):
                    return direction
        finally:
            loop.remove_reader(sys.stdin)
        return None

    deliberate_room = deliberate_maze
