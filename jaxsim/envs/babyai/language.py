"""The grammar of missions: what a description matches, and how a sentence is written."""

from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.typing import ArrayLike

from jaxsim.envs.babyai.state import COLOURS, GREY, KINDS, colour_of, encode, kind_of, state_of
from jaxsim.envs.babyai.verbs import NO_CLAUSE, PUT

MAX_TOKENS = 72
WORDS = (
    "",  # padding
    *("go", "to", "pick", "up", "open", "put", "next", "and", ",", "then", "after", "you"),
    *("the", "a", *COLOURS, *KINDS, "object"),
    *("on", "your", "left", "right", "in", "front", "of", "behind"),
)

ANY_KIND, ANY_COLOUR = 0, len(COLOURS)
PLACES = (None, "left", "right", "front", "behind")


def describe(kind: Any = ANY_KIND, colour: Any = ANY_COLOUR, place: Any = 0) -> Any:
    """A description is a number. An object's code describes it by kind and colour."""
    return encode(kind, colour, place)


class Sentence(NamedTuple):
    """One clause, or two groups of one or of two. Any clause but the first may be absent."""

    verbs: Array  # int32 (C,)
    descriptions: Array  # int32 (C, 2): what each clause is about, and what PUT puts it next to
    after: Array  # bool (), whether the second group is to be done first
    strict: Array  # bool (C,)

    @property
    def used(self) -> Array:
        """bool (C, 2): the descriptions that are said."""
        return jnp.stack([self.verbs != NO_CLAUSE, self.verbs == PUT], axis=1)


def matches(descriptions: Array, codes: Array, places: Array) -> Array:
    """bool (..., N). Bit p of `places` (N,) says that a thing is at place p."""
    wanted = descriptions[..., None]
    kind = (kind_of(wanted) == ANY_KIND) | (kind_of(wanted) == kind_of(codes))
    colour = (colour_of(wanted) == ANY_COLOUR) | (colour_of(wanted) == colour_of(codes))
    return kind & colour & (places >> state_of(wanted) & 1 == 1)


def _table(*phrases: str) -> np.ndarray:
    rows = [[WORDS.index(word) for word in phrase.split()] for phrase in phrases]
    width = max(map(len, rows))
    return np.array([row + [0] * (width - len(row)) for row in rows], np.uint8)


_VERBS = _table("", "go to", "pick up", "open", "put")
_ARTICLES, _COLOURS = _table("the", "a"), _table(*COLOURS, "")
_NOUNS = _table("object", "", "", "", *KINDS)
_PLACES = _table("", "on your left", "on your right", "in front of you", "behind you")
_LINKS = _table("", "next to", "and", ", then", "after you")


def write(sentence: Sentence, counts: Array) -> Array:
    """uint8 (MAX_TOKENS,). `counts` (C, 2) says how many things each description matches."""
    verbs, said = sentence.verbs, sentence.descriptions
    several = (counts > 1) | (said == describe(colour=GREY))  # to minigrid, walls are grey objects

    def words(table: np.ndarray, row: Array) -> Array:
        return jnp.asarray(table)[row.astype(jnp.int32)]

    parts = (_ARTICLES, several), (_COLOURS, colour_of(said)), (_NOUNS, kind_of(said))
    phrases = jnp.concatenate([words(*part) for part in (*parts, (_PLACES, state_of(said)))], -1)
    phrases = jnp.where(sentence.used[..., None], phrases, 0)
    number = np.arange(len(verbs))
    link = jnp.where(number == len(verbs) // 2, 3 + sentence.after, 2)
    link = jnp.where((number > 0) & (verbs != NO_CLAUSE), link, 0)
    clause = words(_LINKS, link), words(_VERBS, verbs), phrases[:, 0], words(_LINKS, verbs == PUT)
    tokens = jnp.concatenate([*clause, phrases[:, 1]], axis=1).reshape(-1)
    places = jnp.where(tokens != 0, jnp.cumsum(tokens != 0, dtype=jnp.int32) - 1, MAX_TOKENS)
    return jnp.zeros(MAX_TOKENS, jnp.uint8).at[places].set(tokens, mode="drop")


def decode(tokens: ArrayLike) -> Any:
    """A mission's text, just as minigrid writes it. A batch of missions gives a list."""
    tokens = np.asarray(tokens)
    if tokens.ndim == 0 or tokens.dtype.kind not in "iu" or np.any(tokens // len(WORDS)):
        raise ValueError(f"A mission is an array of whole numbers from 0 to {len(WORDS) - 1}.")
    if tokens.ndim > 1:
        return [decode(row) for row in tokens]
    return " ".join(WORDS[token] for token in tokens if token).replace(" ,", ",")
