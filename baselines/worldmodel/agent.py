"""The loop: explore, fit, plan, act, and revise on a surprise."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import numpy as np

from baselines.worldmodel import exploring, pddl
from baselines.worldmodel.games import Game
from baselines.worldmodel.learner import Learner
from baselines.worldmodel.model import Model
from baselines.worldmodel.planning import Plan, Planner, Solver
from baselines.worldmodel.situations import Situation
from jaxsim.core.errors import check_int
from jaxsim.viewer import games as sittings
from jaxsim.viewer.games import NO_TIME_LIMIT, Recording

# For each curiosity: the levels in a row with nothing to try, before it goes on to the next.
_PATIENCE = 5, 30, 3, 5


class Attempt(NamedTuple):
    solved: bool  # within the game's own time limit
    plans: list[Plan]  # one, and another after each surprise
    recording: Recording  # since the level last began


class Agent:
    """Learns one game by playing it. `sources` are models of other games, to start from."""

    def __init__(self, game: Game, seed: int = 0, sources: Sequence[Model] = ()) -> None:
        self.game = game
        self.learner = Learner(game.name, game.schema, not game.has_mission, sources)
        self.practice: list[Recording] = []
        self._seeds = np.random.default_rng(check_int("seed", seed, 0))

    @property
    def model(self) -> Model:
        return self.learner.model

    def explore(self, budget: int = 20_000) -> bool:
        """Play practice levels. Returns whether it ran out of things to try, before `budget`
        transitions and without finding the game to be beyond it."""
        learner, stop = self.learner, self.learner.transitions + check_int("budget", budget, 0)
        curiosity, idle = exploring.NEW_CELL, 0
        while learner.transitions < stop and not learner.theory.beyond_it:
            sitting = self.sit_to_practise(int(self._seeds.integers(2**31 - 1)))
            now = self.see(sitting)
            actions = exploring.goal_trial(learner, now) if curiosity else []
            while not sitting.ended and learner.transitions < stop and not learner.theory.beyond_it:
                if not (actions := actions or exploring.next_trial(learner, now, curiosity)):
                    break
                now, actions = self._follow(sitting, now, actions[: stop - learner.transitions]), []
            if sitting.recording.actions:
                self.practice.append(sitting.recording)
            idle = 0 if sitting.recording.actions else idle + 1
            if idle == _PATIENCE[curiosity]:
                # A source that nothing has contradicted has made the finer trials already.
                trusted = learner.inheritance and not learner.revisions and learner.theory.rules
                if curiosity == exploring.SECOND_LOOK or trusted:
                    return True
                curiosity, idle = curiosity + 1, 0
        return False

    def play(
        self,
        seed: int,
        solve: Solver = pddl.solve,
        replans: int = 10,
        retry: bool = True,
        level: int | None = None,
    ) -> Attempt:
        """Plan and play one trial level. If a surprise has lost it, `retry` begins it again."""
        env, plans = self.game.trial, list[Plan]()
        sitting = self.sit(env, seed, level)
        for _ in range(1 + replans):
            now, revisions = self.see(sitting), len(self.learner.revisions)
            planner = self.planner(now, sitting.state)
            if plan := None if sitting.ended else planner.plan(solve):
                plans.append(plan)
                self._follow(sitting, now, plan.actions)
                if sitting.success or revisions == len(self.learner.revisions):
                    break
            elif retry and sitting.recording.actions:
                sitting = self.sit(env, seed, level)
            else:
                break
        late = env.is_truncated(sitting.previous, env.default_params)
        return Attempt(sitting.success and not late, plans, sitting.recording)

    def sit(self, env: Any, seed: int, level: int | None = None) -> sittings.Game:
        return sittings.Game(
            env, env.default_params.replace(max_steps_in_episode=NO_TIME_LIMIT), seed, level
        )

    def sit_to_practise(self, seed: int) -> sittings.Game:
        return self.sit(self.game.practice, seed)

    def planner(self, now: Situation, state: Any) -> Planner:
        return Planner(self.game, self.learner.theory, now, state)

    def see(self, sitting: sittings.Game) -> Situation:
        return jax.device_get(_encode(self.game, sitting.state))

    def _follow(self, sitting: sittings.Game, now: Situation, actions: list[int]) -> Situation:
        """Take the actions, up to the first surprise."""
        for action in actions:
            before, earned = now, sitting.recording.reward
            sitting.step(action)
            now, reward = self.see(sitting), sitting.recording.reward - earned
            if self.learner.observe(before, action, now, reward, sitting.ended) or sitting.ended:
                break
        return now


@jax.jit(static_argnums=0)
def _encode(game: Game, state: Any) -> Situation:
    return game.encode(state)
