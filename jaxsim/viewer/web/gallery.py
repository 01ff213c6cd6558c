"""Episodes of any environment, as the gallery asks for their frames."""

import io
import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from PIL import Image

from jaxsim.core import episodes, random
from jaxsim.core.episodes import Episode
from jaxsim.core.errors import check_choice, check_flag, check_int
from jaxsim.core.masked import select
from jaxsim.core.registry import lookup, make, registered
from jaxsim.core.trees import num_bytes
from jaxsim.viewer.controls import Pad, controls_for

WALL = 4  # episodes to a side
MAX_HISTORY_BYTES = 2**29
MAX_STRIDE = 256  # the most new steps for one frame
_TILE, _GAP = 160, 3  # pixels


class Player(NamedTuple):
    make: Callable[[Any, Any], Any]  # env, params -> policy
    id: str | None = None  # the one id that it plays, if it is trained
    options: dict[str, Any] = {}  # noqa: RUF012


class Gallery:
    """One visitor's episodes. Each public method is a request."""

    def __init__(self, players: Callable[[], dict[str, Player]]) -> None:
        self._players, self._history = players, list[Episode]()

    def choices(self) -> dict[str, Any]:
        return {
            "ids": [[id, lookup(id).summary] for id in registered()],
            "players": [[name, player.id] for name, player in self._players().items()],
        }

    def watch(self, id: str, player: str, wall: bool, seed: int) -> dict[str, Any]:
        """Start one episode or sixteen, with the seeds from `seed` on."""
        self._history, players = [], self._players()
        check_choice("policy", player, players)
        check_choice("environment", id, registered())
        check_flag("wall", wall)
        self._env, params = make(id, **players[player].options)
        self._params, self._policy = jax.device_put(
            (params, players[player].make(self._env, params))
        )
        seeds = range(check_int("seed", seed, 0), seed + (WALL**2 if wall else 1))
        first = _start(self._env, self._params, self._policy, episodes.seed_words(*seeds))
        self._most = min(20_000, MAX_HISTORY_BYTES // num_bytes(first.replace(key=None)))
        try:
            self._controls: Any = controls_for(self._env)
        except ValueError:
            self._controls = None
        self._small = _small_twin(self._env, self._params, first, self._controls) if wall else None
        _play(
            self._env, self._params, self._policy, first
        )  # compiled now, so as not to stall later
        self._history, self._steered = [first], set[int]()
        help = self._controls.help if self._controls and not wall else None
        return {"rate": self._env.steps_per_second, "help": help}

    def frame(self, time: int) -> dict[str, Any]:
        """The picture after `time` steps, or as near as can be. Steps already played are kept."""
        time = min(check_int("time", time, 0), len(self._begun()) + MAX_STRIDE)
        known = len(self._history)
        while len(self._history) <= time and not self._is_over():
            now = self._history[-1]
            if len(self._history) - 1 in self._steered:  # the policy's plans are out of date
                now = _take_up(self._policy, now)
            self._history.append(_play(self._env, self._params, self._policy, now))
        return self._show(min(time, len(self._history) - 1), known)

    def steer(self, time: int, move: list[int], aim: list[int], press: bool) -> dict[str, Any]:
        """The visitor's step from `time`. It replaces all that came later."""
        time = check_int("time", time, 0, len(self._begun()) - 1)
        now = self._history[time]
        if self._controls is None or len(now.ended) > 1:
            raise ValueError("Only a single episode of one of jaxsim's own games can be steered.")
        (a, b), (c, d) = ([check_int("A stick", x, -1, 1) for x in stick] for stick in (move, aim))
        state = jax.tree.map(lambda x: np.asarray(x)[0], now.state)
        action = self._controls.action(Pad((a, b), (c, d), bool(press)), state)
        if action is None or np.asarray(now.ended)[0] or time >= self._most:
            return self._show(time, len(self._history))
        action = np.array([action], np.float32 if np.ndim(action) else np.int32)
        self._history[time + 1 :] = [_take(self._env, self._params, now, action)]
        self._steered = {each for each in self._steered if each <= time} | {time + 1}
        return self._show(time + 1, time + 1)

    def _begun(self) -> list[Episode]:
        if not self._history:
            raise ValueError("Choose an environment first.")
        return self._history

    def _is_over(self) -> bool:
        return all(self._history[-1].ended.tolist()) or len(self._history) > self._most

    def _show(self, time: int, known: int) -> dict[str, Any]:
        """`rewards` has each episode's running total, for the steps from `known` on."""
        now, picture = self._history[time], io.BytesIO()
        frame = _draw(self._env, self._small, self._params, now.state)
        Image.fromarray(np.asarray(frame)).save(picture, "JPEG", quality=90, subsampling=0)
        totals = [np.asarray(each.tally.reward).tolist() for each in self._history[known:]]
        return {
            "time": time,
            "known": known,
            "rewards": totals,
            "over": self._is_over(),
            "ended": np.asarray(now.ended).tolist(),
            "solved": np.asarray(now.solved).tolist(),
            "note": self._note(now),
            "picture": picture.getvalue(),
        }

    def _note(self, now: Episode) -> str:
        if len(now.ended) > 1:
            return ""
        notes = jax.device_get(_notes(self._env, self._params, now.state))
        return self._env.host_info(notes).get("mission", "")


def _small_twin(env: Any, params: Any, first: Episode, controls: Any) -> Any:
    """The environment, observing small pictures. That is quicker than shrinking large ones."""
    if controls is None or not controls.pixels_show_all:
        return None
    height, width, _ = jax.eval_shape(env.render, _one(first.state), params).shape
    size = tuple(_TILE * side // max(height, width) for side in (height, width))
    return make(env.name, obs="pixels", resolution=size)[0]


def _one(tree: Any) -> Any:
    return jax.tree.map(lambda x: x[0], tree)


@jax.jit(static_argnums=0)
def _start(env: Any, params: Any, policy: Any, words: Array) -> Episode:
    return jax.lax.map(lambda own: episodes.start(env, params, policy, random.wrap(own)), words)


@jax.jit(static_argnums=0)
def _play(env: Any, params: Any, policy: Any, now: Episode) -> Episode:
    return jax.vmap(lambda own: select(own.ended, own, episodes.play(env, params, policy, own)))(
        now
    )


@jax.jit(static_argnums=0)
def _take(env: Any, params: Any, now: Episode, actions: Array) -> Episode:
    return jax.vmap(partial(episodes.take, env, params))(now, actions)


@jax.jit
def _take_up(policy: Any, now: Episode) -> Episode:
    keys = jax.vmap(random.fold_in)(now.key, -1 - now.tally.steps)
    return now.replace(carry=jax.vmap(policy.init)(keys, now.obs, now.state))


@jax.jit(static_argnums=0)
def _notes(env: Any, params: Any, states: Any) -> Any:
    return env.notes(_one(states), params)


@jax.jit(static_argnums=(0, 1))
def _draw(env: Any, small: Any, params: Any, states: Any) -> Array:
    if len(states.time) == 1:
        return env.render(_one(states), params)
    tiles = jax.vmap(small.get_obs if small else env.render, (0, None))(states, params)
    every = math.ceil(max(tiles.shape[1:3]) / _TILE)
    tiles = jnp.pad(tiles[:, ::every, ::every], [(0, 0), (_GAP,) * 2, (_GAP,) * 2, (0, 0)])
    height, width = tiles.shape[1:3]
    rows = tiles.reshape(WALL, WALL, height, width, 3).swapaxes(1, 2)
    return rows.reshape(WALL * height, WALL * width, 3)
