"""Find when a game ends and what it pays, from how many cells of each sort there are."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from baselines.worldmodel.fitting import Inexpressible
from baselines.worldmodel.model import (
    MAX_ENDINGS,
    MAX_PAYMENTS,
    Effect,
    Ending,
    Pattern,
    Payment,
)
from baselines.worldmodel.situations import Schema

TOLERANCE = 1e-4


class Outcome(NamedTuple):
    """Of one step."""

    before: np.ndarray  # (256,), how many cells have each code
    after: np.ndarray
    effect: Effect
    reward: float
    ended: bool


def patterns(schema: Schema, outcomes: Sequence[Outcome]) -> dict[Pattern, np.ndarray]:
    """The patterns of one or two fields whose counts have changed, simplest first.

    Each has its counts, (2, outcomes): before and after.
    """
    changing = {change.mask for outcome in outcomes for change in outcome.effect.changes}
    singles = [Pattern(mask, value) for mask in schema.masks for value in schema.values(mask)]
    found = [x for x in singles if x.value and x.mask in changing]
    pairs = itertools.product(found, singles)
    found += [Pattern(a.mask | b.mask, a.value | b.value) for a, b in pairs if a.mask != b.mask]
    censuses = np.array([outcome[:2] for outcome in outcomes]).reshape(-1, 2, 256).swapaxes(0, 1)
    counts = {x: censuses[..., x.matches(np.arange(256))].sum(-1) for x in found}
    return {x: count for x, count in counts.items() if np.any(count[0] != count[1])}


def possible_goals(schema: Schema, outcomes: Sequence[Outcome]) -> dict[Pattern, np.ndarray]:
    """The patterns that have never run out in a game that went on, and when each did run out."""
    ended = np.array([outcome.ended for outcome in outcomes], bool)
    counts = patterns(schema, outcomes).items()
    return {x: new == 0 for x, (old, new) in counts if old.all() and new[~ended].all()}


def fit_scoring(schema: Schema, outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """A model's `endings`, `payments` and `step_reward`."""
    endings = _endings(schema, outcomes)
    terms = [
        (Payment(0, pattern=x), new - old) for x, (old, new) in patterns(schema, outcomes).items()
    ]
    for effect in dict.fromkeys(outcome.effect for outcome in outcomes):
        terms.append((Payment(0, effect=effect), np.array([x.effect == effect for x in outcomes])))
    # Of terms that have always been equal, only the simplest is worth trying.
    terms = list({np.float32(x[1]).tobytes(): x for x in terms[::-1]}.values())[::-1]
    terms.sort(
        key=lambda term: (term[0].effect is not None, (term[0].pattern or (0,))[0].bit_count())
    )
    columns = [np.ones(len(outcomes)), *endings.values(), *(column for _, column in terms)]
    table = np.unique(np.column_stack([*columns, [x.reward for x in outcomes]]), axis=0)
    fixed = 1 + len(endings)
    for size in range(MAX_PAYMENTS + 1):
        for chosen in itertools.combinations(range(len(terms)), size):
            known = table[:, [*range(fixed), *(fixed + i for i in chosen)]]
            weights = np.linalg.lstsq(known, table[:, -1])[0]
            if np.abs(known @ weights - table[:, -1]).max() < TOLERANCE:
                step_reward, *rewards = (round(float(x), 5) + 0 for x in weights)
                paid = zip(chosen, rewards[len(endings) :], strict=True)
                return {
                    "step_reward": step_reward,
                    "endings": tuple(map(Ending, endings, rewards, strict=False)),
                    "payments": tuple(terms[i][0]._replace(reward=x) for i, x in paid),
                }
    raise Inexpressible(f"its rewards are not a sum over {MAX_PAYMENTS} counts or effects")


def _endings(schema: Schema, outcomes: Sequence[Outcome]) -> dict[Pattern | None, np.ndarray]:
    """The fewest causes that explain every ending, and when each held."""
    left = np.array([outcome.ended for outcome in outcomes])
    lost = np.array([outcome.effect.goes is None for outcome in outcomes])
    causes: dict[Pattern | None, np.ndarray] = {None: lost & left[lost].all()}
    causes.update(possible_goals(schema, outcomes).items())
    chosen = {}
    while left.any():
        best = max(causes, key=lambda cause: np.sum(causes[cause] & left))
        chosen[best] = causes[best]
        if not np.any(causes[best] & left) or sum(x is not None for x in chosen) > MAX_ENDINGS:
            raise Inexpressible("it ended, though the avatar was there and nothing had run out")
        left = left & ~causes[best]
    return chosen
