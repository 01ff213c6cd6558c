"""Reading users' text files, and writing files so that a failure loses nothing."""

import csv
import itertools
import json
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from jaxsim.core.errors import LevelError

_CLAIM = ".claimed"


def read_level_text(path: Path, max_bytes: int, errors: str = "strict") -> str:
    """The text of a UTF-8 level file, with or without a byte order mark."""
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
        if len(data) > max_bytes:
            raise LevelError(path, None, f"the file is over the limit of {max_bytes:,} bytes")
        return data.decode("utf-8-sig", errors)
    except OSError as error:
        raise LevelError(path, None, f"cannot be read: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise LevelError(path, f"byte {error.start}", "not UTF-8; save it as UTF-8") from None


@contextmanager
def atomic_path(path: str | PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` if the block succeeds, and vanishes if not."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    # Writers choose the format by the suffix, so it stays last.
    scratch = path.with_name(f".{path.stem}-{uuid.uuid4().hex[:8]}{path.suffix.lower()}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: str | PathLike[str], text: str) -> None:
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_json(path: str | PathLike[str], data: Any) -> None:
    write_text(path, json.dumps(data, indent=1, default=str, allow_nan=False) + "\n")


def write_csv(path: Path, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front."""

    def plain(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and cell.startswith((*"=+-@\t\r",)) else cell

    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(map(plain, row) for row in (names, *rows))


def new_folder(out: Path | None, name: str) -> Path:
    """A folder that no other run has or will get: `out`, or else the first free runs/NAME-N."""
    if out is None:
        folders = (Path("runs") / f"{name}-{number}" for number in itertools.count(1))
        return next(folder for folder in folders if _claim(folder))
    if not _claim(out):
        raise ValueError(f"{out} is already in use. Choose a new or empty folder.")
    return out


def _claim(folder: Path) -> bool:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        return False
    folder.mkdir(parents=True, exist_ok=True)
    try:
        (folder / _CLAIM).touch(exist_ok=False)
    except FileExistsError:
        return False
    return True
