"""Peers that run in a Python of their own, since they are large or conflict with JAX."""

import json
import statistics
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from jaxsim.bench.timing import Timing

KINDER_PYTHON, ENVPOOL_PYTHON = Path(".venv-kinder/bin/python"), Path(".venv-envpool/bin/python")


class Worker:
    """Calls the functions of `worker.py`. It starts on the first call; use it in `with`."""

    def __init__(self, python: Path, package: str, flag: str) -> None:
        self.python, self.package, self.flag = python, package, flag
        self._process: subprocess.Popen[str] | None = None

    @classmethod
    def kinder(cls, python: Path) -> Self:
        return cls(python, "kindergarden==0.2.5", "--kinder-python")

    @classmethod
    def envpool(cls, python: Path) -> Self:
        return cls(python, "envpool", "--envpool-python")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.communicate()

    def check(self) -> None:
        if not self.python.is_file():
            raise ValueError(
                f"There is no Python at {self.python}. Install {self.package} in a virtual "
                f"environment of its own, and name its Python with {self.flag}."
            )

    def call(self, *request: Any) -> Any:
        if self._process is None:
            self.check()
            # -I keeps this folder off the path, where its files could hide a peer's.
            command = [str(self.python), "-I", str(Path(__file__).with_name("worker.py"))]
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)
        assert self._process.stdin and self._process.stdout
        print(json.dumps(request), file=self._process.stdin, flush=True)
        reply = self._process.stdout.readline()
        if not reply:
            raise ValueError(f"{self.package} failed in {self.python}. Its error is above.")
        return json.loads(reply)


class Setting(NamedTuple):
    """One way to run a peer."""

    batch: int
    request: tuple[Any, ...]  # a function of the worker, and its arguments up to seed and steps


@dataclass(frozen=True)
class Outsider:
    """A peer that has batch sizes of its own."""

    label: str
    worker: Worker
    settings: tuple[Setting, ...]
    steps: int  # in a round

    def __post_init__(self) -> None:
        self.worker.check()


class OutsideTrial:
    """One setting, timed in rounds like a `Trial`."""

    def __init__(self, peer: Outsider, setting: Setting) -> None:
        self.peer, self.setting = peer, setting
        self._rounds: list[list[Any]] = []

    def time_round(self) -> None:
        request = *self.setting.request, len(self._rounds), self.peer.steps
        self._rounds.append(self.peer.worker.call(*request))

    def result(self) -> Timing:
        seconds, episodes, sizes = zip(*self._rounds, strict=True)
        rate = self.peer.steps / statistics.median(seconds)
        return Timing(self.peer.label, self.setting.batch, rate, 0.0, 0, sizes[0], sum(episodes))
