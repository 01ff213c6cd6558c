"""The task of writing a world model."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np

import jaxsim
from baselines.experiments.hosting import Crashed
from baselines.synthesis.coded import SECONDS, Code, CodedAgent, naming_of
from baselines.synthesis.loop import Verdict
from baselines.synthesis.sandbox import Sandbox
from baselines.worldmodel import Agent, Game, Learner, Situation
from baselines.worldmodel.planning import WHOLE_SEARCH
from baselines.worldmodel.scoring import TOLERANCE

LEVELS, SHOWN, EXAMPLES = 5, 4, 24
_FIRST_LEVEL = 2**40  # a seed far from those that a run is tried on
_BATCH, _WALK = 500, 50


class Transition(NamedTuple):
    before: Situation
    action: Any
    after: Situation
    reward: Any
    ended: Any


class WorldTask:
    kind, file = "worldmodel", "worldmodel.py"

    def __init__(self, game: Game, sandbox: Sandbox, seed: int, budget: int, count: int) -> None:
        self._game, self._sandbox, self._seed, self._budget = game, sandbox, seed, budget
        self.game, self.library, self._naming = game.name, dict[str, Path](), naming_of(game.schema)
        self._explored = _explored(game, seed, budget)
        self._records = self._explored + _wandered(game, seed, count)

    def fields(self) -> dict[str, str]:
        # The first of each sort, since most transitions are alike.
        sorts = {self._sort(x): x for x in reversed(self._explored)}
        examples = (self._told(x) for x in list(sorts.values())[:EXAMPLES])
        scores = "Return 0 and False for them: a mission" if self._game.has_mission else "The game"
        return {
            "actions": ", ".join(self._naming.actions),
            "examples": "\n\n".join(examples),
            "scores": f"{scores} decides the reward and the ending.",
        }

    def materials(self) -> dict[str, str]:
        lines = (json.dumps(self._plain(each)) + "\n" for each in self._records)
        return {"transitions.jsonl": "".join(lines)}

    def check(self, path: Path) -> Verdict:
        score = 0.0
        try:
            with Code(path, self._game.schema, self._sandbox) as code:
                wrong, total = self._mistakes(code), len(self._records)
                score = 0.8 * (1 - len(wrong) / total)
                lines = [f"It predicted {total - len(wrong):,} of {total:,} transitions."]
                if wrong:
                    shown = list({self._sort(real): (real, own) for real, own in wrong}.values())
                    stories = (
                        f"{self._told(x)}\nYours: {self._outcome(y)}" for x, y in shown[:SHOWN]
                    )
                    return Verdict(score, "\n\n".join([*lines, *stories]))
                complaints = self._planning_faults(code)
        except Crashed as error:
            return Verdict(score, f"The file failed.\n{error}")
        except TimeoutError:
            return Verdict(score, f"A call took over {SECONDS} seconds. Is there an endless loop?")
        # Subgoals met one by one can lead to a dead end, however well they are chosen.
        if len(complaints) <= LEVELS // 2:
            return Verdict(
                1, f"{lines[0]} Its subgoals won {LEVELS - len(complaints)} of {LEVELS} levels."
            )
        return Verdict(
            0.9, "\n\n".join([f"{lines[0]} Its PDDL or predicates fail.", *complaints[:2]])
        )

    def _mistakes(self, code: Code) -> list[tuple[Transition, Transition]]:
        wrong = []
        for first in range(0, len(self._records), _BATCH):
            batch = self._records[first : first + _BATCH]
            before = Situation(*map(np.stack, zip(*(x.before for x in batch), strict=True)))
            after, rewards, ended = code.predict(before, [int(x.action) for x in batch])
            for i, real in enumerate(batch):
                own = Transition(*real[:2], Situation(*(x[i] for x in after)), rewards[i], ended[i])
                scored = own.ended == real.ended and abs(own.reward - real.reward) < TOLERANCE
                moved = all(map(np.array_equal, own.after, real.after, strict=True))
                if not (moved and (scored or self._game.has_mission)):
                    wrong.append((real, own))
        return wrong

    def _planning_faults(self, code: Code) -> list[str]:
        agent, faults = CodedAgent(self._game, code, self._seed), []
        agent.explore(self._budget)
        for seed in range(_FIRST_LEVEL, _FIRST_LEVEL + LEVELS):
            attempt = agent.play(seed, replans=0)
            if not attempt.solved or attempt.plans[0].steps[0][0] == WHOLE_SEARCH:
                start = self._naming.to_state(*agent.see(agent.sit(self._game.trial, seed)))
                fault = "Its PDDL has no plan, or meeting the plan's effects in turn did not win"
                faults.append(f"{fault}, from:\n{json.dumps(start)}")
        return faults

    def _sort(self, transition: Transition) -> tuple[Any, ...]:
        plain = self._plain(transition)
        changed = sorted(_changes(plain["state"], plain["next_state"]))
        return self._game.schema.kinds[transition.action], *changed, plain["reward"], plain["done"]

    def _plain(self, transition: Transition) -> dict[str, Any]:
        before, action, after, reward, ended = transition
        return {
            "state": self._naming.to_state(*before),
            "action": self._naming.actions[action],
            "next_state": self._naming.to_state(*after),
            "reward": round(float(reward), 5),
            "done": bool(ended),
        }

    def _told(self, transition: Transition) -> str:
        plain = self._plain(transition)
        lines = f"State: {json.dumps(plain['state'])}", f"Action: {plain['action']}"
        return "\n".join([*lines, f"Result: {self._outcome(transition)}"])

    def _outcome(self, transition: Transition) -> str:
        plain = self._plain(transition)
        changes = json.dumps(_changes(plain["state"], plain["next_state"]))
        return f"changes {changes}, reward {plain['reward']}, done {plain['done']}"


def _changes(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    return {name: new.get(name, []) for name in old | new if old.get(name, []) != new.get(name, [])}


class _Recorder(Learner):
    seen: list[Transition]

    def observe(self, *transition: Any) -> bool:
        self.seen.append(Transition(*transition))
        return super().observe(*transition)


def _explored(game: Game, seed: int, budget: int) -> list[Transition]:
    """The built-in explorer's, which seek out the rare events."""
    agent = Agent(game, seed)
    agent.learner = recorder = _Recorder(game.name, game.schema, not game.has_mission)
    recorder.seen = []
    agent.explore(budget)
    return recorder.seen


def _wandered(game: Game, seed: int, count: int) -> list[Transition]:
    """Those of random play."""
    env, key = game.practice, jax.random.key(seed)
    params, sizes = env.default_params, {"num_envs": -(-count // _WALK), "num_steps": _WALK}
    batch = jaxsim.rollout(
        env, params, jaxsim.random_policy(env, params), key, **sizes, keep="state"
    )

    def record(state: Any, action: Any) -> Transition:
        _, after, reward, ended, _ = env.step_env(key, state, action, params)
        return Transition(game.encode(state), action, game.encode(after), reward, ended)

    flat = jax.tree.map(lambda x: jax.lax.collapse(x, 0, 2), (batch.state, batch.action))
    leaves, tree = jax.tree.flatten(jax.device_get(jax.jit(jax.vmap(record))(*flat)))
    return [jax.tree.unflatten(tree, row) for row in zip(*leaves, strict=True)][:count]
