"""Plan on two levels: subgoals from PDDL, and a search in the model for each."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import jax
import numpy as np
from scipy import ndimage

from baselines.worldmodel import levels, pddl
from baselines.worldmodel.dynamics import Prediction, tables_of
from baselines.worldmodel.games import Game
from baselines.worldmodel.model import Model
from baselines.worldmodel.pddl import Atom, Problem
from baselines.worldmodel.search import Verdict, search
from baselines.worldmodel.situations import Situation
from jaxsim.geometry import grids

SUBGOAL_BUDGET, BUDGET = 40_000, 1_500_000  # situations
WHOLE_SEARCH = "(win)"  # the one step of a plan that has no subgoals
_GREED = 3
_distances = jax.jit(grids.distances)

Predicate = Callable[[Prediction], Any]
Solver = Callable[[Problem], list[Atom] | None]


class Plan(NamedTuple):
    problem: Problem
    steps: list[tuple[str, list[int]]]  # each operator, and the actions that carry it out

    @property
    def actions(self) -> list[int]:
        return [action for _, actions in self.steps for action in actions]


class Planner:
    """For one situation. `state` is the real game's, of which only a mission is read."""

    def __init__(self, game: Game, model: Model, now: Situation, state: Any) -> None:
        self.game, self.model, self.now, self.state = game, model, now, state
        self.tables, self.goal = tables_of(model), model.goal
        self.open, self.tools = levels.survey(self.tables, now)
        regions, count = ndimage.label(self.open)
        self.places = {f"region-{i}": regions == i for i in range(1, count + 1)}
        for cell in np.flatnonzero(np.isin(now.grid, list(self.tools))):
            self.places[f"gate-{cell}"] = grids.numbers(now.grid.shape) == cell
        self.things = {self._name(code): code for codes in self.tools.values() for code in codes}
        if game.has_mission:
            self.targets = game.targets(state)
        else:
            self.targets = self.goal.matches(now.grid) if self.goal else np.zeros_like(self.open)

    def plan(self, solve: Solver = pddl.solve, budget: int = BUDGET) -> Plan | None:
        """If the subgoals cannot be met in turn, it searches for the win as a whole."""
        problem, steps, now = self.problem(), [], self.now
        for step in solve(problem) or ():
            if (meaning := self.meaning(step)) is None:
                continue
            found = self._search(now, *meaning, SUBGOAL_BUDGET)
            if found is None:
                break
            steps.append((pddl.text(step), found[0]))
            now = found[1]
            if found[2]:
                return Plan(problem, steps)
        found = self._search(self.now, lambda step: step.won, self.targets, budget)
        return found and Plan(problem, [(WHOLE_SEARCH, found[0])])

    def problem(self) -> Problem:
        now, needed = self.now, []
        facts: set[Atom] = {("holding", self._name(int(now.hand))), ("stage", "stage-0")}
        for name, place in self.places.items():
            needed += [name] * int(np.sum(place & self.targets))
            facts |= {
                ("lies", x, name) for x, code in self.things.items() if code in now.grid[place]
            }
            if place.flat[now.cell]:
                facts.add(("reached", name))
            if name.startswith("gate"):
                beside = ndimage.binary_dilation(place) & self.open
                facts |= {
                    ("fits", self._name(x), name) for x in self.tools[int(now.grid[place][0])]
                }
                facts |= {
                    ("joins", x, name) for x, cells in self.places.items() if cells[beside].any()
                }
        # Any one target meets a mission. Otherwise there is a stage for each, the nearest first.
        needed.sort(key=lambda name: ("reached", name) not in facts)
        stages = [needed] if self.game.has_mission or not needed else [[x] for x in needed]
        for number, places in enumerate(stages, 1):
            facts |= {("needs", f"stage-{number}", name) for name in places}
            facts.add(("next", f"stage-{number - 1}", f"stage-{number}"))
        return Problem(frozenset(facts), ("stage", f"stage-{len(stages)}"))

    def _name(self, code: int) -> str:
        return self.model.schema.phrase(code).replace(" ", "-")

    def meaning(self, step: Atom) -> tuple[Predicate, np.ndarray] | None:
        """A step's subgoal as a test of predictions, and the cells to head for."""
        if step[0] == "enter":  # it only notes what is now in reach
            return None
        (predicate, name), grid = pddl.effects_of(pddl.OPERATORS, step)[0], self.now.grid
        if predicate == "holding":
            code = self.things[name]
            return lambda x: x.after.hand == code, self.places[step[2]] & (grid == code)
        if predicate == "reached":
            gate = self.places[name]
            return lambda x: x.after.grid[:, gate][:, 0] != grid[gate], gate
        left = self.targets.sum() - int(name.removeprefix("stage-"))
        there = self.targets & self.places[step[2]]
        if self.game.has_mission:
            return lambda x: x.won, there
        return lambda x: self._count(x) <= left, there

    def _count(self, step: Prediction) -> np.ndarray:
        return (
            self.goal.matches(step.after.grid).sum((1, 2)) if self.goal else np.zeros(len(step.won))
        )

    def _search(
        self, now: Situation, holds: Predicate, towards: np.ndarray, budget: int
    ) -> tuple[list[int], Situation, bool] | None:
        """Actions that make the predicate true, where they lead, and whether they win."""
        estimate = self._pushing or self._walking(towards)

        def assess(step: Prediction) -> Verdict:
            left = estimate(step)
            met = step.won | holds(step) & ~step.ended & np.isfinite(left)
            return Verdict(_GREED * left, np.where(met, left - 1e6, np.inf))

        # With a hand, the places to drop things multiply the situations, and seldom matter.
        local = self.model.schema.has_hand
        found = search(self.tables, now, assess, budget, (self.game, self.state), local)
        return found and (found[0], found[1].after, bool(found[1].won))

    def _walking(self, towards: np.ndarray) -> Callable[[Prediction], np.ndarray]:
        if not self.game.has_mission and np.array_equal(towards & self.targets, towards):
            return lambda step: 10.0 * self._count(step)  # they run out, so no one map would do
        passable = np.any(list(self.places.values()), axis=0) | towards
        steps = np.asarray(_distances(towards, passable), float).ravel()
        return lambda step: steps[step.after.cell]

    @cached_property
    def _pushing(self) -> Callable[[Prediction], np.ndarray] | None:
        """An estimate for a goal that is met by moving things, from what each would take alone."""
        if (goal := self.goal) is None:
            return None
        bit = levels.pushed_entity(self.model, goal.value)
        if not bit or self.now.grid.size > levels.MAX_PAIRED_CELLS:
            return None
        table = np.asarray(levels.pair_distances(self.tables, self.now, np.uint8(bit)))
        least = np.minimum(table[self.open.ravel()].min(0) + 1, 1e3)

        def estimate(step: Prediction) -> np.ndarray:
            loose = goal.matches(step.after.grid).reshape(len(step.won), -1)
            walks = np.where(loose, table[step.after.cell] + 1 - least, np.nan)
            lost = np.any(walks == np.inf, axis=1)
            nearest = np.nan_to_num(np.fmin.reduce(walks, axis=1))
            return np.where(lost, np.inf, 2 * loose @ least + nearest / _GREED)

        return estimate
