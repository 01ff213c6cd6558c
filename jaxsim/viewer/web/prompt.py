"""A WebSocket connection that can answer a message as it arrives."""

from collections.abc import Callable
from typing import Any

from websockets.asyncio.server import ServerConnection
from websockets.frames import DATA_OPCODES, Frame, Opcode
from websockets.protocol import State

Answer = Callable[[str | bytes], str | None]


class PromptConnection(ServerConnection):
    """Waking a task for each message would take longer than the rest of a move."""

    _answer: Answer | None = None
    _queued = 0  # messages that went the usual way, which later ones must not overtake

    async def take(self) -> str | bytes:
        message = await self.recv()
        self._queued -= 1
        return message

    async def answer_all(self, answer: Answer) -> None:
        """Reply to each message with `answer`'s text, if any, until the connection closes."""
        self._answer = answer
        while True:
            if reply := answer(await self.take()):
                await self.send(reply)

    def process_event(self, event: Any) -> None:
        if isinstance(event, Frame) and event.fin and event.opcode in DATA_OPCODES:
            is_clear = not self._queued and not self.paused and self.protocol.state is State.OPEN
            if self._answer and is_clear and event.opcode is Opcode.TEXT:
                if reply := self._answer(bytes(event.data)):
                    self.protocol.send_text(reply.encode())
                    self.send_data()
                return
            self._queued += 1
        super().process_event(event)
