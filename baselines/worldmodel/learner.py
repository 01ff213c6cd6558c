"""Keep a model that agrees with every transition so far. It sees nothing else of the game."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np

from baselines.worldmodel import fitting, scoring, transfer
from baselines.worldmodel.dynamics import Tables, predict, tables_of
from baselines.worldmodel.fitting import Inexpressible
from baselines.worldmodel.model import Example, Model
from baselines.worldmodel.situations import (
    ACTION,
    KIND,
    WIDE,
    Schema,
    Situation,
    look,
    trial_keys,
    trial_table,
)


class Learner:
    """With `scores` false it learns only what moves. `sources` are models to start from."""

    def __init__(
        self, name: str, schema: Schema, scores: bool = True, sources: Sequence[Model] = ()
    ) -> None:
        self.schema, self.scores, self.sources = schema, scores, sources
        self.revisions: list[int] = []  # the count of transitions at each
        self.outcomes: list[scoring.Outcome] = []
        self.trials = {by: trial_table(schema, np.int32) for by in (KIND, ACTION)}
        self.contexts = np.zeros((0, WIDE), np.uint8)  # of every transition
        self._own: dict[Example, None] = {}
        self.inheritance = transfer.inherit(schema, sources, ())
        start = self.inheritance.model if self.inheritance else Model(name, schema)
        self._adopt(dataclasses.replace(start, game=name, examples=()))

    @property
    def transitions(self) -> int:
        return len(self.contexts)

    @property
    def model(self) -> Model:
        return dataclasses.replace(self.theory, examples=self._examples())

    def observe(
        self, before: Situation, action: int, after: Situation, reward: float, ended: bool
    ) -> bool:
        """Take in one transition, of NumPy values. Returns whether it was a surprise."""
        guess, context, places = jax.device_get(_foresee(self.tables, before, np.int32(action)))
        moved_otherwise = not all(map(np.array_equal, guess.after, after, strict=True))
        right = guess.ended == ended and abs(guess.reward - reward) < scoring.TOLERANCE
        surprised = moved_otherwise or (self.scores and not right)
        self.contexts = np.vstack([self.contexts, context])
        for by, table in self.trials.items():
            table[trial_keys(self.schema, context, by)] += 1
        try:
            effect = fitting.effect_of(self.schema, before, after, context, places)
            self._own[Example(tuple(context.tolist()), effect)] = None
            if self.scores:
                old, new = (np.bincount(x.grid.ravel(), minlength=256) for x in (before, after))
                self.outcomes.append(scoring.Outcome(old, new, effect, reward, ended))
            if surprised and not self.theory.beyond_it:
                self.revisions.append(self.transitions)
                self._revise(rescore=self.scores and not right)
        except Inexpressible as error:
            self._adopt(dataclasses.replace(self.theory, beyond_it=str(error)))
        return surprised

    def _revise(self, rescore: bool) -> None:
        self.inheritance = transfer.inherit(self.schema, self.sources, list(self._own))
        rules = fitting.fit_rules(self.schema, self._examples(), self.theory.rules)
        scores = scoring.fit_scoring(self.schema, self.outcomes) if rescore else {}
        self._adopt(dataclasses.replace(self.theory, rules=rules, **scores))

    def _examples(self) -> tuple[Example, ...]:
        inherited = self.inheritance.model.examples if self.inheritance else ()
        return tuple(dict.fromkeys([*self._own, *inherited]))

    def _adopt(self, theory: Model) -> None:
        self.theory = theory  # the model, without its examples
        self.tables = tables_of(theory, WIDE)


@jax.jit
def _foresee(tables: Tables, now: Situation, action: jax.Array) -> tuple[Any, ...]:
    return predict(tables, now, action), *look(tables.schema, now, action, WIDE)
