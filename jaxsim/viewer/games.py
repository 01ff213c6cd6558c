"""One episode as a seed and its actions, and the file that holds such episodes."""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import jax
import numpy as np
import pydantic

from jaxsim.core import episodes
from jaxsim.core.documents import read_json, versioned
from jaxsim.core.files import write_text

VERSION = 1
MAX_FILE_BYTES = 200_000_000  # an hour of Emberwake takes about 400,000
NO_TIME_LIMIT = 2**31 - 1
Action = Annotated[int, pydantic.Field(ge=0, lt=2**31)] | list[float]


class Recording(pydantic.BaseModel):
    seed: int = pydantic.Field(ge=0, le=episodes.MAX_SEED)
    actions: list[Action]
    reward: float  # the sum, by which a replay that has gone another way is noticed


class Replay(pydantic.BaseModel):
    format: Literal["jaxsim-replay"]
    version: Annotated[int, versioned(VERSION)]
    id: str
    options: dict[str, Any]
    games: list[Recording]


class Game:
    """An episode that is played one action at a time, with no reset at its end."""

    def __init__(self, env: Any, params: Any, seed: int, level: int | None = None) -> None:
        self.env, self.params = env, jax.device_put(params)
        self.recording = Recording(seed=seed, actions=[], reward=0)
        self._key = episodes.seed_key(seed)
        self.state = self.previous = episodes.reset(env, self.params, self._key, level)[1]
        self.ended = self.success = False

    def step(self, action: Action) -> None:
        count, space = len(self.recording.actions), self.env.action_space(self.params)
        if np.shape(action) != space.shape:
            raise ValueError(f"Action {count}, {action}, does not suit {self.env.name}.")
        array = np.array(action).astype(np.float32 if space.shape else np.int32)
        state, outcome = _step(self.env, self.params, self._key, count, self.state, array)
        reward, self.ended, self.success = (x.item() for x in jax.device_get(outcome))
        self.previous, self.state = self.state, state
        self.recording.actions.append(action)
        self.recording.reward += reward


@jax.jit(static_argnums=0)
def _step(env: Any, params: Any, key: Any, count: int, state: Any, action: Any) -> Any:
    step = env.advance(episodes.step_key(key, count), state, action, params)
    _, state, reward, terminated, truncated, info = step
    return state, (reward, terminated | truncated, info["success"])


def states(env: Any, params: Any, recording: Recording) -> Iterator[Any]:
    """Every state of a recorded game. Raises `ValueError` if it does not go as it went then."""
    game = Game(env, params.replace(max_steps_in_episode=NO_TIME_LIMIT), recording.seed)
    yield game.state
    for action in recording.actions:
        if game.ended:
            break
        game.step(action)
        yield game.state
    now = game.recording
    same_reward = math.isclose(now.reward, recording.reward, rel_tol=1e-5, abs_tol=1e-3)
    if len(now.actions) < len(recording.actions) or not same_reward:
        raise ValueError(
            f"The game earned {recording.reward:.2f} in {len(recording.actions):,} steps when it "
            f"was played, and now earns {now.reward:.2f} in {len(now.actions):,}. "
            "Has a level or config file changed?"
        )


def save(path: Path, id: str, options: dict[str, Any], games: list[Recording]) -> None:
    replay = Replay(format="jaxsim-replay", version=VERSION, id=id, options=options, games=games)
    write_text(path, json.dumps(replay.model_dump(), default=str) + "\n")


def load(path: Path) -> Replay:
    """Raises `LevelError` for a file that is not a replay."""
    return read_json(path, MAX_FILE_BYTES, Replay)
