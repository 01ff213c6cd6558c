"""A learning curve as it grows: in a CSV file, and for TensorBoard."""

from pathlib import Path
from typing import Any, Self

import numpy as np

from baselines.ppo.training import Curve
from jaxsim.core.errors import require
from jaxsim.core.files import write_csv

CURVE_FILE = "curve.csv"


class Logs:
    def __init__(self, folder: Path, tensorboard: bool) -> None:
        self._path, self._written = folder / CURVE_FILE, -1
        self._board: Any = None
        if tensorboard:
            # A resumed run writes its whole curve again, so readers must drop what they have.
            board = require("tensorboardX", "tensorboard")
            self._board = board.SummaryWriter(str(folder / "tensorboard"), purge_step=0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._board is not None:
            self._board.close()

    def write(self, curve: Curve) -> None:
        if len(curve.steps) == self._written:
            return
        names = list(vars(curve))
        rows = [
            [int(steps), int(episodes), *(None if np.isnan(x) else x for x in means)]
            for steps, episodes, *means in zip(*vars(curve).values(), strict=True)
        ]
        write_csv(self._path, names, rows)
        for steps, *values in rows[max(self._written, 0) :] if self._board else ():
            for name, value in zip(names[1:], values, strict=True):
                if value is not None:
                    self._board.add_scalar(name, value, steps)
        self._written = len(rows)
