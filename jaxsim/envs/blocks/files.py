"""Read collections of levels: .xsb, .sok, and Boxoban's .txt."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jaxsim.core.errors import LevelError
from jaxsim.core.files import read_level_text
from jaxsim.envs.blocks import boards, notation
from jaxsim.envs.blocks.boards import MAX_SIDE, BoardError
from jaxsim.envs.blocks.state import TRAP, WALL, Game

MAX_FILE_BYTES = 50_000_000  # one of Boxoban's takes 115,000

_TILES = np.full(128, WALL, np.uint8)
for _tile, _symbols in notation.SYMBOLS.items():
    _TILES[[ord(symbol) for symbol in _symbols]] = _tile
_CELL = re.escape("".join(notation.SYMBOLS.values()))
_STRAY = re.compile(rf"[^{_CELL}0-9()|]")
_BOARD_SIGN = re.compile(r"#|^[ \t_-]*[0-9(]*\*[*_ -]*$")
_WALLED = re.compile(r"[\s_-]*#\S*#|[\s_-]*#.*#[\s_-]*$")
_EMPTY_ROW = re.compile(r"\s*[0-9]*[_-][\s_-]*")
_MOVES = re.compile(r"[\s0-9()]*[lurd][lurd\s0-9()]*", re.I)
_KEY = re.compile(r"\s*([a-z][\w -]*?)\s*:(.*)", re.I)


class Puzzle(NamedTuple):
    """One level of a collection."""

    path: Path
    line: int  # of its first row, from 1
    title: str
    tiles: np.ndarray  # uint8 (H, W)
    solutions: tuple[str, ...]  # the LURD text that follows its board


@dataclass
class _Entry:
    before: list[str]  # the lines of text just before the board
    rows: list[tuple[int, str]] = field(default_factory=list)
    after: list[str] = field(default_factory=list)


def read(path: Path, game: Game) -> list[Puzzle]:
    """Every level of a file. If any is bad, this raises `LevelError`."""
    # Old collections have Latin-1 in their notes. Boards are ASCII, so no level depends on it.
    text = read_level_text(path, MAX_FILE_BYTES, errors="replace")
    if "\0" in text:
        raise LevelError(path, None, "not UTF-8; save it as UTF-8")
    entries = _entries(path, re.split("\r\n?|\n", text))
    if not entries:
        raise LevelError(path, None, "there is no board in the file")
    return [_puzzle(path, entry, number, game) for number, entry in enumerate(entries, 1)]


def stack(puzzles: list[Puzzle]) -> np.ndarray:
    """uint8 (levels, H, W), padded with wall below and to the right."""
    shape = np.max([puzzle.tiles.shape for puzzle in puzzles], axis=0)
    grids = np.full((len(puzzles), *shape), WALL, np.uint8)
    for grid, puzzle in zip(grids, puzzles, strict=True):
        grid[: len(puzzle.tiles), : puzzle.tiles.shape[1]] = puzzle.tiles
    return grids


def _without_comment_blocks(path: Path, lines: list[str]) -> Iterator[tuple[int, str]]:
    opened = 0
    for number, line in enumerate(lines, 1):
        word = line.strip().lower().replace("_", "-")
        if word.startswith("comment-end"):
            opened = 0
        elif word == "comment:" and not opened:
            opened = number
            yield number, line
        elif not opened:
            yield number, line
    if opened:  # it might have swallowed levels
        raise LevelError(path, f"line {opened}", 'this "Comment:" has no "Comment-End:"')


def _is_row(line: str) -> bool:
    """Whether a line is meant as a row. One with a slip in it counts, so as to be refused."""
    if line.lstrip().startswith((";", "::")):
        return False
    strays = len(_STRAY.findall(line.replace("\t", "")))
    if strays:
        return strays <= 2 and _WALLED.match(line) is not None
    return _BOARD_SIGN.search(line) is not None and re.fullmatch(r"\s*#\s*\d+\s*", line) is None


def _entries(path: Path, lines: list[str]) -> list[_Entry]:
    entries: list[_Entry] = []
    text: list[str] = []
    for number, line in _without_comment_blocks(path, lines):
        in_board = bool(entries) and not text
        if _is_row(line):
            if not in_board:
                # Text that touches the board below and not the one above is that board's heading.
                start = max((i + 1 for i, x in enumerate(text) if not x.strip()), default=0)
                entries.append(_Entry(text, after=[]))
                if len(entries) > 1:
                    entries[-2].after = text[:start] if start else text
                text = []
            entries[-1].rows.append((number, line))
        elif in_board and _EMPTY_ROW.fullmatch(line):
            entries[-1].rows.append((number, ""))
        else:
            text.append(line)
    if entries:
        entries[-1].after = text
    return entries


def _title(entry: _Entry, number: int) -> str:
    def keyed(lines: list[str]) -> list[str]:
        keys = filter(None, map(_KEY.match, lines))
        return [key[2].strip() for key in keys if key[1].lower() == "title"]

    last = "\n".join(line.strip() for line in entry.before).rstrip().split("\n\n")[-1].split("\n")
    # A paragraph that starts right under the board above is about that board.
    heading = (
        []
        if number > 1
        and len(last) == len(entry.before) - _trailing_blanks(entry.before)
        and entry.before[0].strip()
        and _KEY.match(last[0])
        else last
    )
    plain = [x.lstrip(";: ") for x in heading if not _KEY.match(x) and not _MOVES.fullmatch(x)]
    titles = keyed(entry.after) or keyed(heading) or plain[::-1]
    return next(filter(None, titles), f"level {number}")


def _trailing_blanks(lines: list[str]) -> int:
    return next((i for i, line in enumerate(reversed(lines)) if line.strip()), len(lines))


def _solutions(lines: list[str]) -> tuple[str, ...]:
    """Each run of lines that are only moves."""
    marked = (re.sub(r"(?i)^\s*solution[^:]*:", "\n", line) for line in lines)
    kept = "".join(x.replace("\n", "|") if _MOVES.fullmatch(x) else "|" for x in marked)
    return tuple(filter(None, "".join(kept.split()).split("|")))


def _puzzle(path: Path, entry: _Entry, number: int, game: Game) -> Puzzle:
    title, rows = _title(entry, number), []

    def refusal(line: int, cause: object) -> LevelError:
        return LevelError(path, f"{title!r}, line {line}", str(cause))

    for line, text in entry.rows:
        try:
            rows += [(line, row) for row in _rows(text, game)]
        except ValueError as error:
            raise refusal(line, error) from None
        if len(rows) > 2 * MAX_SIDE:
            break
    try:
        tiles = boards.check_level(_tiles([row for _, row in rows]), game)
    except BoardError as error:
        raise refusal(rows[error.row][0], error) from None
    return Puzzle(path, rows[0][0], title, tiles, _solutions(entry.after))


def _rows(line: str, game: Game) -> list[str]:
    line = line.rstrip()
    if "\t" in line:
        raise ValueError("there is a tab in the board; use spaces")
    trap = notation.SYMBOLS[TRAP]
    if stray := _STRAY.search(line) or (game.pushes and re.search(re.escape(trap), line)):
        raise ValueError(f"{stray[0]!r} in column {stray.start() + 1} is not a tile")
    if re.search("[0-9(|)]", line):
        line = notation.expand(line, 2 * MAX_SIDE**2)
    return [row.rstrip(" -_") for row in line.removesuffix("|").split("|")]


def _tiles(rows: list[str]) -> np.ndarray:
    while len(rows) > 1 and not rows[-1]:
        rows.pop()
    indent = min((len(row) - len(row.lstrip(" -_")) for row in rows if row), default=0)
    width = max(map(len, rows)) - indent
    if max(width, len(rows)) > MAX_SIDE:
        raise BoardError(f"the board is over the limit of {MAX_SIDE} cells a side")
    text = "".join(row[indent:].ljust(width) for row in rows)
    return _TILES[np.frombuffer(text.encode(), np.uint8)].reshape(len(rows), width)
