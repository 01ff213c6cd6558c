"""A model's prediction beside the real game's step, as text."""

import string

import jax
import numpy as np

from baselines.worldmodel.env import LearnedEnv
from baselines.worldmodel.games import Game
from baselines.worldmodel.model import Model
from baselines.worldmodel.scoring import TOLERANCE
from baselines.worldmodel.situations import FACING, GONE, Situation
from jaxsim.core.errors import check_choice
from jaxsim.viewer import games as sittings

_MARKS = "#" + string.ascii_letters + string.digits


class Inspector:
    """Each prediction starts from the real state, so a mistake does not carry over."""

    def __init__(self, game: Game, model: Model, seed: int) -> None:
        self.game, self.env = game, LearnedEnv(game, model)
        self.params, self._advance = self.env.default_params, jax.jit(self.env.advance)
        self.sitting = sittings.Game(game.trial, game.trial.default_params, seed)
        self._marks = {0: ".", int(game.encode(self.sitting.state).grid[0, 0]): "#"}

    @property
    def ended(self) -> bool:
        return self.sitting.ended

    def start(self) -> str:
        return "\n".join([*self._draw(self.game.encode(self.sitting.state)), self._key()])

    def step(self, name: str) -> str:
        actions, sitting = self.game.schema.actions, self.sitting
        check_choice("action", name, actions)
        state, earned = self.env.from_real(sitting.state), sitting.recording.reward
        step = self._advance(jax.random.key(0), state, actions.index(name), self.params)
        _, guess, reward, terminated, truncated, info = step
        sitting.step(actions.index(name))
        sides = (
            ("predicted", guess.now, float(reward), bool(terminated | truncated)),
            (
                "actual",
                self.game.encode(sitting.state),
                sitting.recording.reward - earned,
                sitting.ended,
            ),
        )
        left, right = (
            [title, *self._draw(now), f"reward {round(pay, 4) + 0:g}{', ends' * ends}"]
            for title, now, pay, ends in sides
        )
        same = left[1:-1] == right[1:-1] and sides[0][3] == sides[1][3]
        same &= abs(sides[0][2] - sides[1][2]) < TOLERANCE
        width = max(map(len, left)) + 4
        verdict = f"{name}: {'right' if same else 'WRONG'}{', and unsure' * bool(info['unsure'])}"
        rows = (one.ljust(width) + other for one, other in zip(left, right, strict=True))
        return "\n".join([*rows, self._key(), verdict])

    def _draw(self, now: Situation) -> list[str]:
        grid, cell, facing, hand = jax.device_get(now)
        for code in np.unique(grid).tolist():
            self._marks.setdefault(code, _MARKS[(len(self._marks) - 1) % len(_MARKS)])
        marks = np.vectorize(self._marks.get)(grid)
        schema = self.game.schema
        if cell != GONE:
            marks.flat[cell] = ">v<^"[facing] if FACING in schema.headings else "@"
        return [*map("".join, marks), *[f"hand: {schema.phrase(int(hand))}"] * schema.has_hand]

    def _key(self) -> str:
        return ", ".join(
            f"{mark} {self.game.schema.phrase(code)}" for code, mark in self._marks.items()
        )
