"""The kindergarden package as a peer: one world on one core, in a process of its own."""

import json
import statistics
import subprocess
from pathlib import Path
from typing import Any, Self

from jaxsim.bench.timing import MIN_STEPS, Timing

DEFAULT_PYTHON = Path(".venv-kinder/bin/python")


class Kinder:
    """Calls the functions of `kinder_worker.py`. It starts on the first call; use it in `with`."""

    def __init__(self, python: Path = DEFAULT_PYTHON) -> None:
        self.python = python
        self._process: subprocess.Popen[str] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.communicate()

    def check(self) -> None:
        if not self.python.is_file():
            raise ValueError(
                f"There is no Python at {self.python}. Install kindergarden==0.2.5 in a virtual "
                "environment of its own, and name its Python with --kinder-python."
            )

    def call(self, *request: Any) -> Any:
        if self._process is None:
            self.check()
            # -I keeps this folder off the path, where this file would hide the package.
            command = [str(self.python), "-I", str(Path(__file__).with_name("kinder_worker.py"))]
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)
        assert self._process.stdin and self._process.stdout
        print(json.dumps(request), file=self._process.stdin, flush=True)
        reply = self._process.stdout.readline()
        if not reply:
            raise ValueError(f"kindergarden failed in {self.python}. Its error is above.")
        return json.loads(reply)


class KinderTrial:
    """One id, timed in rounds like a `Trial`."""

    def __init__(self, kinder: Kinder, id: str) -> None:
        kinder.check()
        self.kinder, self.id, self.label = kinder, id, f"kindergarden {id}"
        self._rounds: list[list[Any]] = []

    def time_round(self) -> None:
        self._rounds.append(self.kinder.call("play", self.id, len(self._rounds), MIN_STEPS))

    def result(self) -> Timing:
        seconds, episodes, sizes = zip(*self._rounds, strict=True)
        rate = MIN_STEPS / statistics.median(seconds)
        return Timing(self.label, 1, rate, 0.0, 0, sizes[0], sum(episodes))
