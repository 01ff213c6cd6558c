"""A Python program in a process of its own, so that its crash or endless loop costs one episode."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Self

from baselines.experiments.guest import wire

GUEST = Path(wire.__file__).parent
MAX_REPLY_BYTES = 2**26
MAX_ERROR_LENGTH = 4000
_START = "import runpy, sys; sys.path.append(sys.argv.pop()); runpy.run_module('guest')"

# Given a program and streams, it starts `command`, and says where that finds the program.
Launcher = Callable[..., tuple[subprocess.Popen, str]]


def command(python: str, library: str) -> list[str]:
    """`library` is the folder that holds the guest package."""
    return [python, "-B", "-P", "-u", "-c", _START, library]


def launch_plainly(program: Path, **streams: Any) -> tuple[subprocess.Popen, str]:
    own = command(sys.executable, str(GUEST.parent))
    return subprocess.Popen(own, start_new_session=True, **streams), str(program)


class Crashed(Exception):
    """The program raised an error, or its process ended."""


class Guest:
    """Use it in `with`. After a `TimeoutError`, or the end of its process, it is not `alive`."""

    def __init__(
        self, program: Path, log: Path, offers: Mapping[str, Callable[..., Any]], launch: Launcher
    ) -> None:
        self._offers, self._used, self._unread = offers, set[str](), bytearray()
        self._socket, theirs = socket.socketpair()
        with theirs, log.open("ab") as output:
            self._process, self.path = launch(program, stdin=theirs, stdout=theirs, stderr=output)
        self.alive, self.deadline = True, 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self.alive:
            self.alive = False
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            self._socket.close()

    def allow(self, seconds: float) -> None:
        """The time for all the calls from now on."""
        self.deadline = time.monotonic() + seconds

    def call(self, *request: Any) -> Any:
        """Raises `Crashed` or `TimeoutError`."""
        try:
            reply = self._exchange(request)
            while "call" in reply:
                reply = self._exchange(self._answer(reply["call"], reply["arguments"]))
            if "error" not in reply:
                return reply["result"]
        except TimeoutError:
            self.close()
            raise
        except OSError, EOFError:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(1)
            self.close()
            raise Crashed(f"Its process ended with status {self._process.returncode}.") from None
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            self.close()
            raise Crashed(f"Its reply could not be read: {error}") from None
        raise Crashed(str(reply["error"])[-MAX_ERROR_LENGTH:])

    def _answer(self, name: str, arguments: list[Any]) -> dict[str, Any]:
        began = time.monotonic()
        try:
            return {"result": self._offers[name](*arguments)}
        except Exception as error:
            return {"error": f"{name}: {error}"}
        finally:
            if name not in self._used:  # compiling is not the program's doing
                self._used.add(name)
                self.deadline += time.monotonic() - began

    def _exchange(self, message: Any) -> Any:
        self._wait_no_longer()
        self._socket.sendall(wire.encode(message))
        data = self._unread
        while b"\n" not in data:
            self._wait_no_longer()
            if not (data := self._socket.recv(2**20)):  # type: ignore[assignment]
                raise EOFError
            self._unread += data
            if len(self._unread) > MAX_REPLY_BYTES:
                raise ValueError(f"it is over the limit of {MAX_REPLY_BYTES:,} bytes")
        line, _, self._unread = self._unread.partition(b"\n")
        return wire.decode(bytes(line))

    def _wait_no_longer(self) -> None:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._socket.settimeout(left)
