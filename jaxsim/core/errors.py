"""Errors for bad input, and the checks that raise them."""

import difflib
import importlib
from collections.abc import Collection
from numbers import Integral
from os import PathLike
from typing import Any


class LevelError(ValueError):
    """A level file cannot be used. The message reads `file: place: cause`."""

    def __init__(self, file: str | PathLike[str], place: str | None, cause: str) -> None:
        super().__init__(file, place, cause)
        self.file, self.place, self.cause = str(file), place, cause

    def __str__(self) -> str:
        return ": ".join(part for part in (self.file, self.place, self.cause) if part)


def require(module: str, extra: str) -> Any:
    """Import an optional package, or say which extra has it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError:
        raise ValueError(
            f'This needs {module}. In a clone, run: pip install ".[{extra}]"'
        ) from None


def suggest(name: object, known: Collection[str]) -> str:
    """Return " Did you mean ...?" with the nearest known name, or nothing if none is near."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    nearest = difflib.get_close_matches(str(name).lower(), by_lower_case, n=1, cutoff=0.5)
    return f" Did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""


def check_choice(what: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(
            f"Unknown {what} {value!r}.{suggest(value, choices)} Choose from: {', '.join(choices)}."
        )


def check_int(name: str, value: object, low: int, high: int = 2**31 - 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise ValueError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}.")
    return int(value)


def check_flag(name: str, value: object) -> None:
    if not isinstance(value, bool):
        raise ValueError(f"{name} must be True or False, not {value!r}.")


def check_one_action(action: Any) -> None:
    import numpy as np  # listing the ids is quicker without it

    if shape := np.shape(action):
        raise ValueError(f"An action is one number, not an array {shape}. Use vmap.")


def check_size(name: str, value: object, low: int, high: int) -> tuple[int, int]:
    """Read one side length, or a (height, width) pair."""
    sides = value if isinstance(value, tuple | list) else (value, value)
    if len(sides) != 2:
        raise ValueError(f"{name} must be one number or a (height, width) pair, not {value!r}.")
    return check_int(name, sides[0], low, high), check_int(name, sides[1], low, high)
