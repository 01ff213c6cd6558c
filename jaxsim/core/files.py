"""Reading users' text files, and writing files so that a failure loses nothing."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from jaxsim.core.errors import LevelError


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
