"""A world model that is a Python file, put to work for the planner and for transfer.

The planner searches a `Model`'s tables, so the learner makes those by exploring the file's
predictions in place of the game. Subgoals come from the file's own PDDL and predicates.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from baselines.experiments.guest.states import Naming
from baselines.experiments.hosting import Crashed, Guest
from baselines.synthesis import strips
from baselines.synthesis.sandbox import Sandbox
from baselines.worldmodel import Agent, Game, Model, Schema, Situation, pddl
from baselines.worldmodel.dynamics import Prediction
from baselines.worldmodel.planning import Planner, Predicate
from jaxsim.viewer.games import Recording

NEEDED = "transition_model", "DOMAIN", "problem", "PREDICATES"
SECONDS = 20  # for one call


def naming_of(schema: Schema) -> Naming:
    """Entities by their own names. A thing with attributes is named by them all, as red_key."""
    if any(field.values for field in schema.fields):
        codes = [0]
        for mask in schema.masks:
            codes = [code | value for code in codes for value in schema.values(mask)]
        names = {schema.phrase(code).replace(" ", "_"): (255, code) for code in codes[1:]}
    else:
        names = {x.name: (mask, mask) for x, mask in zip(schema.fields, schema.masks, strict=True)}
    return Naming(names, list(schema.actions), schema.has_hand)


class Code:
    """The file, in the sandbox. Use it in `with`. Calls raise `Crashed` or `TimeoutError`."""

    def __init__(self, path: Path, schema: Schema, sandbox: Sandbox) -> None:
        self._guest = Guest(path, path.with_suffix(".log"), {}, sandbox.launch)
        self._naming = naming_of(schema)

    def __enter__(self) -> Self:
        try:
            defined = self._call("load", self._guest.path, 0)
            if missing := [name for name in NEEDED if name not in defined]:
                raise Crashed(f"The file does not define {', '.join(missing)}.")
            self._call("name_things", vars(self._naming))
        except BaseException:
            self._guest.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._guest.close()

    def predict(self, now: Situation, actions: Any) -> tuple[Situation, np.ndarray, np.ndarray]:
        """For a batch: the next situations, the rewards and the endings."""
        likes = *now, np.zeros(len(actions)), np.zeros(len(actions), bool)
        *after, rewards, ended = _shaped(self._call("predict", list(now), actions), likes)
        return Situation(*after), rewards, ended

    def problem(self, now: Situation) -> tuple[pddl.Problem, list[str]]:
        """The level's problem, and the predicates that have tests."""
        domain, problem, tested = self._call("describe", list(now))
        try:
            return strips.read(domain, problem), [str(name) for name in tested]
        except ValueError as error:
            raise Crashed(str(error)) from None

    def hold(self, atoms: list[pddl.Atom], now: Situation) -> np.ndarray:
        """For a batch: whether all the atoms are true."""
        return _shaped([self._call("hold", atoms, list(now))], [np.zeros(len(now.cell), bool)])[0]

    def _call(self, *request: Any) -> Any:
        self._guest.allow(SECONDS)
        return self._guest.call(*request)


def _shaped(arrays: Any, likes: Sequence[np.ndarray]) -> list[np.ndarray]:
    try:
        return [np.asarray(x, y.dtype).reshape(y.shape) for x, y in zip(arrays, likes, strict=True)]
    except (ValueError, TypeError) as error:
        raise Crashed(f"Its reply could not be read: {error}") from None


class _Daydream:
    """A practice level that is played in the file's model."""

    def __init__(self, code: Code, now: Situation, seed: int) -> None:
        self._code, self.now, self.ended = code, now, False
        self.recording = Recording(seed=seed, actions=[], reward=0)

    def step(self, action: int) -> None:
        batch = Situation(*(np.asarray(part)[None] for part in self.now))
        after, rewards, ended = self._code.predict(batch, [action])
        self.now, self.ended = Situation(*(part[0] for part in after)), bool(ended[0])
        self.recording.actions.append(action)
        self.recording.reward += rewards[0]


class CodedAgent(Agent):
    def __init__(
        self, game: Game, code: Code, seed: int = 0, sources: Sequence[Model] = ()
    ) -> None:
        super().__init__(game, seed, sources)
        self._code = code

    def sit_to_practise(self, seed: int) -> Any:
        return _Daydream(self._code, self.see(super().sit_to_practise(seed)), seed)

    def see(self, sitting: Any) -> Situation:
        return sitting.now if isinstance(sitting, _Daydream) else super().see(sitting)

    def planner(self, now: Situation, state: Any) -> Planner:
        return _CodedPlanner(self._code, self.game, self.learner.theory, now, state)


class _CodedPlanner(Planner):
    def __init__(self, code: Code, *usual: Any) -> None:
        super().__init__(*usual)
        self._code = code
        self._problem, self._tested = code.problem(self.now)

    def problem(self) -> pddl.Problem:
        return self._problem

    def meaning(self, step: pddl.Atom) -> tuple[Predicate, np.ndarray] | None:
        atoms = [x for x in pddl.effects_of(self._problem.operators, step) if x[0] in self._tested]

        def holds(predicted: Prediction) -> np.ndarray:
            return self._code.hold(atoms, predicted.after)

        # Nothing says where a mission's subgoal lies, so no cell is favoured.
        towards = np.ones_like(self.targets) if self.game.has_mission else self.targets
        return (holds, towards) if atoms else None
