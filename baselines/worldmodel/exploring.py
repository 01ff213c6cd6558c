"""Choose what to try next: the nearest of the most telling contexts that have not been tried."""

import numpy as np

from baselines.worldmodel import scoring
from baselines.worldmodel.dynamics import Prediction, relevance
from baselines.worldmodel.learner import Learner
from baselines.worldmodel.model import Pattern
from baselines.worldmodel.search import Verdict, search
from baselines.worldmodel.situations import ACTION, AHEAD, HAND, NARROW, WIDE, Situation, trial_keys

# What makes a context worth trying, from the most telling down.
NEW_CELL, NEW_PARTY, NEW_NEIGHBOUR, SECOND_LOOK = range(4)
_BUDGET, _GOAL_BUDGET = 4000, 20_000  # situations
_WEIGHTS = np.random.default_rng(0).integers(2**50, size=WIDE)  # of a hash


def next_trial(learner: Learner, now: Situation, curiosity: int) -> list[int]:
    """Actions that end in a context no less telling than `curiosity`, or none if there is none."""
    theory, by, ahead = learner.theory, learner.theory.by, AHEAD - HAND
    matters, narrow = relevance(theory), np.arange(WIDE - HAND) < NARROW - HAND

    # Contexts are also told apart by all that the rules test, taken together.
    tested = np.zeros(WIDE, np.uint8)
    for test in (test for rule in theory.rules for test in rule.tests):
        tested[test.slot] |= test.mask
    tried = (learner.contexts & tested) @ _WEIGHTS

    def assess(step: Prediction) -> Verdict:
        keys = trial_keys(theory.schema, step.context, by)
        tries, relevant = learner.trials[by][keys], matters[keys[:3]]
        own_way = learner.trials[ACTION][trial_keys(theory.schema, step.context, ACTION)][:, ahead]
        # Whatever lies to the sides is tried only with the barest of cells ahead.
        beside = narrow | (keys[1] == 0)
        reasons = [
            tries[:, ahead] == 0,
            np.any(relevant & (tries == 0), axis=1)
            | ~np.isin((step.context & tested) @ _WEIGHTS, tried),
            np.any(beside & (tries == 0), axis=1) | (own_way == 0),
            np.any(relevant & (tries == 1), axis=1),
        ]
        costs = np.where(np.any(reasons[: curiosity + 1], axis=0), 0, np.inf)
        return Verdict(np.zeros(len(costs)), costs)

    found = search(learner.tables, now, assess, _BUDGET, local=True)
    return found[0] if found else []


def goal_trial(learner: Learner, now: Situation) -> list[int]:
    """While no win is known: actions that get rid of something, to see whether that is one."""
    if not learner.scores or learner.theory.goal:
        return []
    for pattern in scoring.possible_goals(learner.schema, learner.outcomes):

        def assess(step: Prediction, pattern: Pattern = pattern) -> Verdict:
            left = pattern.matches(step.after.grid).sum((1, 2))
            return Verdict(6.0 * left, np.where(left == 0, -1e6, np.inf))

        if found := search(learner.tables, now, assess, _GOAL_BUDGET):
            return found[0]
    return []
