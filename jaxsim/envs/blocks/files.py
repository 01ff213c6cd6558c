"""Read collections of levels: .xsb, .sok, and Boxoban's .txt."""

import re
from collections.abc import Sequence
from itertools import pairwise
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


Rows = list[tuple[int, str]]  # with their line numbers


def read(path: Path, game: Game) -> list[Puzzle]:
    """Every level of a file. If any is bad, this raises `LevelError`."""
    # Old collections have Latin-1 in their notes. Boards are ASCII, so no level depends on it.
    text = read_level_text(path, MAX_FILE_BYTES, errors="replace")
    if "\0" in text:
        raise LevelError(path, None, "not UTF-8; save it as UTF-8")
    found, notes = _split(_without_comment_blocks(re.split("\r\n?|\n", text)))
    if not found:
        raise LevelError(path, None, "there is no board in the file")
    # A "Title:" between two boards could be either's, so see where the last board has its own.
    titles_follow = bool(_titles(notes[-1]))
    puzzles = []
    for number, (rows, (before, after)) in enumerate(zip(found, pairwise(notes), strict=True), 1):
        stated = _titles(after)[:1] if titles_follow else _titles(before)[-1:]
        title = next(filter(None, stated + _headings(before)), f"level {number}")
        tiles = _read_board(path, title, rows, game)
        puzzles.append(Puzzle(path, rows[0][0], title, tiles, _solutions(after)))
    return puzzles


def stack(puzzles: Sequence[Puzzle]) -> np.ndarray:
    """uint8 (levels, H, W), padded with wall below and to the right."""
    shape = np.max([puzzle.tiles.shape for puzzle in puzzles], axis=0)
    grids = np.full((len(puzzles), *shape), WALL, np.uint8)
    for grid, puzzle in zip(grids, puzzles, strict=True):
        grid[: len(puzzle.tiles), : puzzle.tiles.shape[1]] = puzzle.tiles
    return grids


def _without_comment_blocks(lines: list[str]) -> list[str]:
    """Prose between "Comment:" and "Comment-End:" may look like anything, even a board."""
    lines, opened = list(lines), None
    for number, line in enumerate(lines):
        if re.match(r"(?i)\s*comment:", line):
            opened = number
        elif opened is not None and re.match(r"(?i)\s*comment[-_]end", line):
            lines[opened : number + 1], opened = ["Comment:"] * (number + 1 - opened), None
    return lines


def _is_row(line: str) -> bool:
    """Whether a line is meant as a row. One with a slip in it counts, so as to be refused."""
    if line.lstrip().startswith((";", "::")):
        return False
    strays = len(_STRAY.findall(line.replace("\t", "")))
    if strays:
        return strays <= 2 and _WALLED.match(line) is not None
    return _BOARD_SIGN.search(line) is not None and re.fullmatch(r"\s*#\s*\d+\s*", line) is None


def _split(lines: list[str]) -> tuple[list[Rows], list[list[str]]]:
    """The boards, and the text before, between and after them."""
    found: list[Rows] = []
    notes: list[list[str]] = [[]]
    for number, line in enumerate(lines, 1):
        in_board = bool(found) and not notes[-1]
        if in_board and (_is_row(line) or _EMPTY_ROW.fullmatch(line)):
            found[-1].append((number, line))
        elif _is_row(line):
            found.append([(number, line)])
            notes.append([])
        else:
            notes[-1].append(line)
    return found, notes


def _titles(lines: list[str]) -> list[str]:
    keys = filter(None, map(_KEY.match, lines))
    return [key[2].strip() for key in keys if key[1].lower() == "title"]


def _headings(lines: list[str]) -> list[str]:
    """The plain lines of the last paragraph, from the bottom up."""
    last = "\n".join(line.strip() for line in lines).rstrip().rpartition("\n\n")[2].split("\n")
    return [x.lstrip(";: ") for x in last[::-1] if not (_KEY.match(x) or _MOVES.fullmatch(x))]


def _solutions(lines: list[str]) -> tuple[str, ...]:
    """Each run of lines that are only moves."""
    marked = (re.sub(r"(?i)^\s*solution[^:]*:", "\n", line) for line in lines)
    kept = "".join(x.replace("\n", "|") if _MOVES.fullmatch(x) else "|" for x in marked)
    return tuple(filter(None, "".join(kept.split()).split("|")))


def _read_board(path: Path, title: str, lines: Rows, game: Game) -> np.ndarray:
    def refusal(line: int, cause: object) -> LevelError:
        return LevelError(path, f"{title!r}, line {line}", str(cause))

    rows: Rows = []
    for line, text in lines:
        try:
            rows += [(line, row) for row in _rows(text, game)]
        except ValueError as error:
            raise refusal(line, error) from None
        if len(rows) > 2 * MAX_SIDE:
            break
    try:
        return boards.check_level(_tiles([row for _, row in rows]), game)
    except BoardError as error:
        raise refusal(rows[error.row][0], error) from None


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
