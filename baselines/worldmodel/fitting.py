"""Find the simplest rules that agree with every example."""

from collections.abc import Sequence

import numpy as np
from scipy import optimize

from baselines.worldmodel.model import MAX_RULES, NOTHING, Change, Effect, Example, Rule, Test
from baselines.worldmodel.situations import (
    ACTION,
    AHEAD,
    ALIKE,
    BEYOND,
    GONE,
    HAND,
    HERE,
    KIND,
    NARROW,
    WIDE,
    Schema,
    Situation,
)


class Inexpressible(Exception):
    """The game did something that no model of this kind can say."""


def effect_of(
    schema: Schema, before: Situation, after: Situation, context: np.ndarray, places: np.ndarray
) -> Effect:
    """What changed, in terms of the window that `look` gave."""
    if not set(np.flatnonzero(before.grid != after.grid)) <= set(places):
        raise Inexpressible("a cell changed that was not next to the avatar, or two ahead of it")
    if after.cell != GONE and after.cell not in places:
        raise Inexpressible("the avatar went farther than the window reaches")
    old = dict(enumerate(context[HAND:].tolist(), HAND))
    seen = np.where(places < 0, 0, after.grid.ravel()[places]).tolist()
    new = dict(enumerate([int(after.hand), *seen], HAND))
    changes = []
    for mask, field in zip(schema.masks, schema.fields, strict=True):
        changed = [slot for slot in old if (old[slot] ^ new[slot]) & mask]
        for slot in changed:
            # An attribute that left one slot and is now in another was carried, whatever it is.
            sources = (x for x in changed if field.values and not (old[x] ^ new[slot]) & mask)
            source = next(sources, None)
            changes.append(Change(slot, mask, new[slot] & mask if source is None else 0, source))
    goes = None if after.cell == GONE else HERE + places.tolist().index(after.cell)
    return Effect(
        tuple(sorted(changes, key=lambda x: x[:2])), goes, int(after.facing - before.facing) % 4
    )


def fit_rules(schema: Schema, examples: Sequence[Example], old: Sequence[Rule]) -> tuple[Rule, ...]:
    """Rules for each effect. Those of `old` stay, for an effect on which they make no mistake."""
    contexts = np.array([example.context for example in examples], np.uint8).reshape(-1, WIDE)
    rules: list[Rule] = []
    for effect in dict.fromkeys(x.effect for x in examples if x.effect != NOTHING):
        own = np.array([example.effect == effect for example in examples])
        kept = [rule for rule in old if rule.effect == effect]
        if kept and np.array_equal(np.any([rule.fires(contexts) for rule in kept], axis=0), own):
            rules += kept
            continue
        deciding = _deciding_fields(schema, contexts, own)
        tests = [test for test in _tests(schema) if test[:2] in deciding]
        truths = np.array([x.passes(contexts[:, x.slot]) for x in tests], bool).reshape(
            -1, len(own)
        )
        costs = np.array([_cost(schema, *test[:2]) + 0.05 * (not test.holds) for test in tests])
        for shared in _groups(truths, own):
            chosen = _cheapest(~truths[shared][:, ~own], costs[shared])
            rules.append(Rule(tuple(tests[i] for i in np.flatnonzero(shared)[chosen]), effect))
    if len(rules) > MAX_RULES:
        raise Inexpressible(f"it needs more than {MAX_RULES} rules")
    return tuple(rules)


def _deciding_fields(
    schema: Schema, contexts: np.ndarray, own: np.ndarray
) -> list[tuple[int, int]]:
    """The cheapest slots and masks that tell an effect's examples from all others.

    Only a contradiction widens the window, or lets one direction differ from another.
    """
    every = list(dict.fromkeys(test[:2] for test in _tests(schema)))
    for fields in [x for x in every if x[0] < NARROW and x[0] != ACTION], every:
        slots, masks = np.array(fields).T
        values = contexts[:, slots] & masks.astype(np.uint8)
        ones, others = (np.unique(values[chosen], axis=0) for chosen in (own, ~own))
        differs = (ones[:, None] != others).reshape(-1, len(fields))
        if differs.any(1).all():
            chosen = _cheapest(differs.T, np.array([_cost(schema, *field) for field in fields]))
            return [fields[i] for i in np.flatnonzero(chosen)]
    raise Inexpressible("the same action in the same surroundings had two outcomes")


def _tests(schema: Schema) -> list[Test]:
    tests = [Test(ALIKE, 1, value, True) for value in (0, 1) if schema.label_mask]
    for slot, actions in (KIND, set(schema.kinds.tolist())), (ACTION, range(len(schema.actions))):
        tests += [Test(slot, 255, x, holds) for x in actions for holds in (True, False)]
    for slot in range(HAND if schema.has_hand else HERE, WIDE):
        for mask, field in zip(schema.masks, schema.fields, strict=True):
            ways = (True, False) if field.values else (True,)
            tests += [Test(slot, mask, x, holds) for x in schema.values(mask) for holds in ways]
    return tests


def _cost(schema: Schema, slot: int, mask: int) -> float:
    """About 1, and less for what is likelier to matter: the action, and what lies ahead."""
    cost = {KIND: 0.5, ALIKE: 1, AHEAD: 1, HAND: 1.1, BEYOND: 1.2, ACTION: 1.3}.get(slot, 1.7)
    return cost + 3 * (slot >= HAND and mask == schema.label_mask)


def _groups(truths: np.ndarray, own: np.ndarray) -> list[np.ndarray]:
    """Split an effect's examples into groups, each of whose shared tests admit no other example.

    Returns the shared tests of each.
    """
    groups: list[np.ndarray] = []
    others = truths[:, ~own]
    for passed in truths[:, own].T:
        for shared in groups:
            if not others[shared & passed].all(0).any():
                shared &= passed
                break
        else:
            groups.append(passed.copy())
    return groups


def _distinct(rows: np.ndarray) -> np.ndarray:
    """`np.unique` of rows, which is slow for many."""
    return rows[
        list({row.tobytes(): i for i, row in enumerate(np.packbits(rows, axis=1))}.values())
    ]


def _cheapest(excludes: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """The tests that exclude every counterexample most cheaply. `excludes` has a row a test."""
    if not excludes.size:
        return np.zeros(len(costs), bool)
    cover = optimize.LinearConstraint(_distinct(excludes.T), lb=1)
    result = optimize.milp(costs, integrality=1, bounds=optimize.Bounds(0, 1), constraints=cover)
    return result.x > 0.5
