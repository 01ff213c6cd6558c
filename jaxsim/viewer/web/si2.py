"""SI2 Maze's protocol, for one agent and one frontend."""

import asyncio
import contextlib
import json
from functools import partial
from typing import Any

from websockets.asyncio.server import broadcast
from websockets.exceptions import ConnectionClosed

from jaxsim.viewer.web.maps import Maps
from jaxsim.viewer.web.outbox import Outbox
from jaxsim.viewer.web.prompt import PromptConnection
from jaxsim.viewer.web.run import Run

_RESET = json.dumps({"type": "reset"})


def parse(message: str | bytes) -> dict[str, Any]:
    """A message's fields, or none if it is malformed."""
    try:
        fields = json.loads(message)
    except ValueError, RecursionError:
        return {}
    return fields if isinstance(fields, dict) else {}


class Hub:
    def __init__(self, maps: Maps) -> None:
        self._maps = maps
        self._run: Run | None = None
        self._agent: PromptConnection | None = None
        self._frontend: Outbox | None = None

    async def serve(self, connection: PromptConnection) -> None:
        with contextlib.suppress(ConnectionClosed):
            role = parse(await connection.take()).get("client")
            if role not in ("agent", "frontend"):
                return
            if (self._agent if role == "agent" else self._frontend) is not None:
                message = f"Another {role} is already connected."
                await connection.send(json.dumps({"type": "error", "message": message}))
            elif role == "agent":
                await self._serve_agent(connection)
            else:
                await self._serve_frontend(connection)

    def list_maps(self) -> None:
        if self._frontend is not None:
            self._frontend.reply(json.dumps({"type": "map_list", "maps": self._maps.names()}))

    def status(self) -> dict[str, Any]:
        """For our own page, since the protocol says nothing until something happens."""
        return {"update": json.loads(self._update())}

    async def _serve_agent(self, connection: PromptConnection) -> None:
        self._agent = connection
        try:
            if self._run is not None and self._run.running:
                await connection.send(self._run.for_agent())
            await connection.answer_all(self._answer_agent)
        finally:
            self._agent = None

    def _answer_agent(self, message: str | bytes) -> str | None:
        fields, run = parse(message), self._run
        if run is None or not run.running:
            return None
        if fields.get("action") == "move":
            run.move(fields.get("direction"))
            if self._frontend is not None:
                self._frontend.tell("update", self._update)
            return run.for_agent()
        if fields.get("action") == "telemetry" and self._frontend is not None:
            self._frontend.tell("telemetry", partial(_telemetry, fields.get("data")))
        return None

    async def _serve_frontend(self, connection: PromptConnection) -> None:
        self._frontend = outbox = Outbox(connection)
        delivery = asyncio.create_task(outbox.deliver())
        try:
            self.list_maps()
            while not delivery.done():
                await self._obey(outbox, parse(await connection.take()))
                await outbox.drained()
        finally:
            self._frontend = None
            delivery.cancel()

    async def _obey(self, outbox: Outbox, fields: dict[str, Any]) -> None:
        action, notice = fields.get("action"), None
        if action == "save_map":
            self._save(outbox, fields)
            return
        if action == "load_map":
            try:
                self._run = await asyncio.to_thread(Run, self._maps.read(fields.get("filename")))
            except ValueError as error:
                notice = str(error)
        elif action in ("start_sim", "reset_sim") and self._run is not None:
            self._run.rewind(running=action == "start_sim")
        elif action == "stop_sim" and self._run is not None:
            self._run.running = False
        elif action not in ("stop_sim", "reset_sim"):
            return
        outbox.reply(self._update(notice))
        if self._agent is not None and action != "stop_sim":
            messages = [] if action == "start_sim" else [_RESET]
            # Both are written at once, so no move can come between them and no agent is awaited.
            for message in messages + ([self._run.for_agent()] if self._run else []):
                broadcast([self._agent], message)

    def _save(self, outbox: Outbox, fields: dict[str, Any]) -> None:
        try:
            self._maps.write(fields.get("filename"), fields.get("map_data"))
        except (ValueError, RecursionError) as error:
            outbox.reply(
                json.dumps({"type": "save_response", "success": False, "error": str(error)})
            )
        else:
            outbox.reply(json.dumps({"type": "save_response", "success": True, "error": None}))
            self.list_maps()

    def _update(self, notice: str | None = None) -> str:
        run = self._run
        fields = {
            "type": "update",
            "state": run.for_frontend() if run else {},
            "running": bool(run and run.running),
            "agent_connected": self._agent is not None,
            # These two are ours.
            **({"solved": True} if run and run.solved else {}),
            **({"notice": notice} if notice else {}),
        }
        return f'{json.dumps(fields)[:-1]}, "map": {run.text if run else "null"}}}'


def _telemetry(data: Any) -> str:
    try:
        return json.dumps({"type": "agent_telemetry", "data": data})
    except RecursionError:
        return json.dumps({"type": "agent_telemetry", "data": None})
