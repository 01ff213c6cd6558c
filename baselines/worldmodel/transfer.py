"""Carry what was learned of one game into another, whose entities may have other names."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from baselines.worldmodel.model import Change, Effect, Ending, Example, Model, Pattern, Rule, Test
from baselines.worldmodel.situations import AHEAD, HAND, KIND, Schema


class Inheritance(NamedTuple):
    model: Model  # in the new game's terms, less the examples that it has contradicted
    source: str
    roles: dict[str, str]  # the new name of each entity that has one


def inherit(schema: Schema, sources: Sequence[Model], own: Sequence[Example]) -> Inheritance | None:
    """The source, and the matching of its entities, that agree best with the examples so far.

    Entities of one name are matched first. Only a source with the same actions can serve.
    """
    outcomes = {example.context: example.effect for example in own}
    best, most = None, (-np.inf, 0.0)
    for source in sources:
        alike = dataclasses.replace(source.schema, fields=schema.fields) == schema
        for pairs in _matchings(source.schema, schema) if alike and not source.beyond_it else ():
            model = _renamed(source, schema, pairs)
            agreed, wrong = _compare(model, outcomes)
            named = sum(source.schema.fields[old] == schema.fields[new] for old, new in pairs)
            score = agreed - 3 * len(wrong), named + len(pairs) / 10
            if score > most:
                kept = tuple(x for x in model.examples if _situation(x.context) not in wrong)
                roles = {source.schema.fields[a].name: schema.fields[b].name for a, b in pairs}
                best = Inheritance(dataclasses.replace(model, examples=kept), source.game, roles)
                most = score
    return best


def _situation(context: tuple[int, ...]) -> tuple[int, int]:
    return context[KIND], context[AHEAD]


def _compare(model: Model, outcomes: dict[tuple, Effect]) -> tuple[int, set[tuple[int, int]]]:
    """How many sorts of situation the model's examples cover and its rules get right, and which
    they get wrong."""
    covered, wrong = {_situation(example.context) for example in model.examples}, set()
    for context, effect in outcomes.items():
        rules = (rule for rule in model.rules if rule.fires(np.array(context)))
        if next((rule.effect for rule in rules), Effect()) != effect:
            wrong.add(_situation(context))
    return len(covered & set(map(_situation, outcomes)) - wrong), wrong & covered


def _matchings(old: Schema, new: Schema) -> Iterator[list[tuple[int, int]]]:
    """Pairs of fields' numbers."""
    same = [(i, new.fields.index(x)) for i, x in enumerate(old.fields) if x in new.fields]
    left, right = (
        [i for i, x in enumerate(one.fields) if x not in other.fields and not x.values][:4]
        for one, other in ((old, new), (new, old))
    )
    for count in range(len(left) + 1):
        for ones in itertools.combinations(left, count):
            for others in itertools.permutations(right, count):
                yield [*same, *zip(ones, others, strict=True)]


def _renamed(model: Model, schema: Schema, pairs: list[tuple[int, int]]) -> Model:
    """Without all that needs an entity that the new game lacks."""
    masks = [(model.schema.masks[old], schema.masks[new]) for old, new in pairs]
    lost = 255 - sum(old for old, _ in masks)
    code = [sum((x & a) // (a & -a) * (b & -b) for a, b in masks) for x in range(256)]

    def effect(old: Effect) -> Effect:
        changes = (Change(x.slot, code[x.mask], code[x.value], x.source) for x in old.changes)
        return old._replace(changes=tuple(sorted(changes, key=lambda x: x[:2])))

    def survives(old: Effect) -> bool:
        return not any(change.mask & lost for change in old.changes)

    def pattern(old: Pattern | None) -> Pattern | None:
        return old and Pattern(code[old.mask], code[old.value])

    rules = []
    for tests, old in model.rules:
        moot = [x for x in tests if x.slot >= HAND and x.mask & lost]
        if survives(old) and all(test.passes(0) for test in moot):
            kept = (x for x in tests if x not in moot)
            new = (
                x if x.slot < HAND else Test(x.slot, code[x.mask], code[x.value], x.holds)
                for x in kept
            )
            rules.append(Rule(tuple(new), effect(old)))
    examples = {
        (*context[:HAND], *(code[x] for x in context[HAND:])): effect(old)
        for context, old in model.examples
        if survives(old) and not any(x & lost for x in context[HAND : model.width])
    }
    endings = (x for x in model.endings if not (x.pattern and x.pattern.mask & lost))
    payments = (
        x
        for x in model.payments
        if survives(x.effect or Effect()) and not (x.pattern and x.pattern.mask & lost)
    )
    return Model(
        model.game,
        schema,
        tuple(rules),
        tuple(Ending(pattern(x.pattern), x.reward) for x in endings),
        tuple(
            x._replace(pattern=pattern(x.pattern), effect=x.effect and effect(x.effect))
            for x in payments
        ),
        model.step_reward,
        tuple(itertools.starmap(Example, examples.items())),
    )
