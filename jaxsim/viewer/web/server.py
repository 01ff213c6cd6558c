"""Two ports: one for the page and its tools, and one for SI2's protocol."""

import asyncio
import contextlib
import errno
import inspect
import ipaddress
import json
import logging
import socket
from collections.abc import AsyncIterator, Callable
from functools import partial
from http import HTTPStatus
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from websockets.asyncio.server import Server, ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from jaxsim.core.errors import check_choice, check_int
from jaxsim.viewer.web.editor import Editor
from jaxsim.viewer.web.gallery import Gallery, Player
from jaxsim.viewer.web.maps import Maps
from jaxsim.viewer.web.prompt import PromptConnection
from jaxsim.viewer.web.si2 import Hub, parse

MAX_MESSAGE_BYTES = 2**20  # the largest map takes about 120,000
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_POLICY = "default-src 'self'; connect-src 'self' ws:; frame-ancestors 'none'"
_LOG = logging.getLogger(__name__)
# Browsers open spare connections and drop them, which is no news.
_LOG.addFilter(lambda record: "opening handshake failed" not in record.getMessage())


class Ports(NamedTuple):
    page: int
    agents: int


class Viewer:
    def __init__(self, maps: Path, players: Callable[[], dict[str, Player]], host: str) -> None:
        self._maps, self._players, self._host = Maps(maps), players, host
        self._hub, self._ports = Hub(self._maps), Ports(0, 0)
        page = resources.files(__package__).joinpath("page")
        self._files = {f"/{file.name}": file.read_text("utf-8") for file in page.iterdir()}

    @contextlib.asynccontextmanager
    async def listening(self, ports: Ports) -> AsyncIterator[Ports]:
        """Yields the ports in use, since 0 asks for any free one."""
        async with (
            await self._listen(ports.page, "--port", self._serve_tools, self._answer) as page,
            await self._listen(
                ports.agents, "--agent-port", self._hub.serve, self._guard
            ) as agents,
        ):
            self._ports = Ports(*(next(iter(x.sockets)).getsockname()[1] for x in (page, agents)))
            yield self._ports

    async def _listen(self, port: int, flag: str, handler: Any, screen: Any) -> Server:
        try:
            return await serve(
                handler,
                self._host,
                check_int(flag, port, 0, 65535),
                create_connection=PromptConnection,
                process_request=screen,
                compression=None,
                max_size=MAX_MESSAGE_BYTES,
                ping_timeout=None,  # an agent may think, or wait at a prompt, as long as it likes
                close_timeout=1,
                logger=_LOG,
            )
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise ValueError(f"Port {port} is in use. Choose another with {flag}.") from None
            raise ValueError(f"Cannot listen on {self._host}, port {port}: {error}") from None

    def _guard(self, connection: ServerConnection, request: Request) -> Response | None:
        """Only our own page, and programs that are no page, may connect."""
        hosts, origins = request.headers.get_all("Host"), request.headers.get_all("Origin")
        with contextlib.suppress(ValueError):
            (host,) = (urlsplit(f"//{each}").hostname for each in hosts)
            places = {(x.scheme, x.hostname, x.port or 80) for x in map(urlsplit, origins)}
            ours = {("http", host, port) for port in self._ports}
            if not origins or (places <= ours and self._is_our_name(host or "")):
                return None
        return connection.respond(HTTPStatus.FORBIDDEN, "Pages from elsewhere may not connect.\n")

    def _is_our_name(self, host: str) -> bool:
        """Any other name may be a stranger's, made to lead here."""
        with contextlib.suppress(ValueError):
            return bool(ipaddress.ip_address(host))
        return host in ("localhost", self._host.lower(), socket.gethostname().lower())

    def _answer(self, connection: ServerConnection, request: Request) -> Response | None:
        path = request.path.partition("?")[0]
        if path in ("/editor", "/gallery"):
            return self._guard(connection, request)
        path = "/index.html" if path == "/" else path
        if path not in self._files:
            return connection.respond(HTTPStatus.NOT_FOUND, "There is no such page.\n")
        text = self._files[path].replace("{{agent-port}}", str(self._ports.agents))
        response = connection.respond(HTTPStatus.OK, text)
        del response.headers["Content-Type"]
        response.headers["Content-Type"] = f"{_TYPES[Path(path).suffix]}; charset=utf-8"
        response.headers.update({"Content-Security-Policy": _POLICY, "Cache-Control": "no-cache"})
        return response

    async def _serve_tools(self, connection: ServerConnection) -> None:
        """A request is {"call": NAME, "with": {...}}. A picture is sent ahead of its reply."""
        is_editor = connection.request is not None and connection.request.path == "/editor"
        tool = Editor(self._maps) if is_editor else Gallery(self._players)
        calls = {x: f for x, f in inspect.getmembers(tool, inspect.ismethod) if x[0] != "_"}
        with contextlib.suppress(ConnectionClosed):
            async for message in connection:
                if (fields := parse(message)).get("call") == "status":
                    reply = self._hub.status()
                else:
                    reply = await asyncio.to_thread(partial(_call, calls, fields))
                if "picture" in reply:
                    await connection.send(reply.pop("picture"))
                if "saved" in reply:
                    self._hub.list_maps()
                await connection.send(json.dumps(reply))


def _call(calls: dict[str, Any], fields: dict[str, Any]) -> dict[str, Any]:
    try:
        check_choice("call", fields.get("call"), calls)
        return calls[fields["call"]](**fields.get("with", {}))
    except (ValueError, TypeError, OSError) as error:
        return {"error": str(error)}
