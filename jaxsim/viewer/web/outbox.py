"""Messages on their way to a frontend, which never keep an agent waiting."""

import asyncio
import contextlib
import time
from collections import deque
from collections.abc import Callable

from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

RATE = 30  # of news, each second
BURST = 64  # how much news may come at once before any is skipped


class Outbox:
    """Replies are all sent, in order. Of news that comes too quickly, only the latest is."""

    def __init__(self, connection: ServerConnection) -> None:
        self._connection, self._queue = connection, deque[str]()
        self._latest: dict[str, Callable[[], str]] = {}  # by kind
        self._wake, self._emptied = asyncio.Event(), asyncio.Event()
        self._credit, self._since = float(BURST), time.monotonic()

    def reply(self, message: str) -> None:
        self._queue.append(message)
        self._emptied.clear()
        self._wake.set()

    def tell(self, kind: str, write: Callable[[], str]) -> None:
        """`write` is called only if its message is sent."""
        if not self._latest and len(self._queue) < BURST and self._spend():
            self.reply(write())
        else:
            self._latest[kind] = write
            self._wake.set()

    async def drained(self) -> None:
        if self._queue:
            await self._emptied.wait()

    async def deliver(self) -> None:
        try:
            with contextlib.suppress(ConnectionClosed):
                while True:
                    await self._send_all()
        finally:
            self._queue.clear()
            self._emptied.set()

    async def _send_all(self) -> None:
        await self._wake.wait()
        while self._queue:
            await self._connection.send(self._queue.popleft())
        self._emptied.set()
        self._wake.clear()
        if self._latest:
            await asyncio.sleep(1 / RATE)
            latest, self._latest = self._latest, {}
            self._credit, self._since = 0, time.monotonic()
            for write in latest.values():
                self.reply(write())

    def _spend(self) -> bool:
        now = time.monotonic()
        self._credit, self._since = min(BURST, self._credit + RATE * (now - self._since)), now
        if self._credit < 1:
            return False
        self._credit -= 1
        return True
