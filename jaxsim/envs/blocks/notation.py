"""Sokoban's text forms: rows of a board, run lengths, and moves as LURD."""

import re
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from jaxsim.envs.blocks import state as s
from jaxsim.envs.blocks.state import AVATAR, BOX, FLOOR, GOAL, TRAP, WALL
from jaxsim.geometry import grids

MAX_MOVES = 1_000_000
SYMBOLS = {  # the usual one first
    FLOOR: " -_",
    GOAL: ".",
    BOX: "$b",
    BOX + GOAL: "*B",
    AVATAR: "@p",
    AVATAR + GOAL: "+P",
    WALL: "#",
    TRAP: "^",
}
_LETTERS = "rdlu"  # for each of `grids.STEPS`
_TOKEN = re.compile(r"([0-9]*)(.?)", re.S)


def expand(text: str, limit: int) -> str:
    """Undo run lengths: "2(2#-)" is "##-##-". Raises `ValueError` past `limit` characters."""
    groups: list[tuple[int, list[str]]] = [(1, [])]
    total = 0
    for digits, symbol in _TOKEN.findall(text):
        if digits and symbol in ("", ")", "|"):
            raise ValueError(f"nothing follows the count {digits[:20]}")
        count = limit + 1 if len(digits) > 9 else int(digits or 1)
        if symbol == "(":
            groups.append((count, []))
            continue
        if symbol == ")":
            if len(groups) == 1:
                raise ValueError('a ")" closes nothing')
            count, parts = groups.pop()
            symbol = "".join(parts)
            total -= len(symbol)
        total += count * len(symbol)
        if total > limit:
            raise ValueError(f"it comes to more than the limit of {limit:,} characters")
        groups[-1][1].append(count * symbol)
    if len(groups) > 1:
        raise ValueError('a "(" is never closed')
    return "".join(groups[0][1])


def to_xsb(state: Any) -> str:
    """A state's board, as the lines of an .xsb file."""
    return "".join("".join(SYMBOLS[tile][0] for tile in row) + "\n" for row in state.grid.tolist())


def from_lurd(text: str) -> np.ndarray:
    """int32 actions. Letter case does not matter, and run lengths and spaces are allowed."""
    try:
        letters = expand("".join(text.split()), MAX_MOVES).lower()
    except ValueError as error:
        raise ValueError(f"Not a LURD solution: {error}.") from None
    if stray := re.search("[^lurd]", letters):
        raise ValueError(f"Not a LURD solution: move {stray.start() + 1} is {stray[0]!r}.")
    return s.ACTIONS[[_LETTERS.index(letter) for letter in letters]]


def to_lurd(env: Any, state: Any, actions: ArrayLike) -> str:
    """Actions taken from `state`, with capitals for pushes. Any that moves nothing is left out."""
    cells, pushes = env.retrace(state, actions)
    letters = dict(zip(grids.strides(state.grid.shape).tolist(), _LETTERS, strict=True))
    moves = zip(np.diff(cells, prepend=state.cell).tolist(), pushes.tolist(), strict=True)
    return "".join(letters[x].upper() if push else letters[x] for x, push in moves if x)
