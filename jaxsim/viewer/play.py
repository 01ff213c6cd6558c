"""A sitting at the window: games one after another, until the player quits."""

import time
from collections.abc import Callable
from typing import Any

import jax

from jaxsim.core.episodes import MAX_SEED
from jaxsim.core.policy import random_policy
from jaxsim.render.window import Window
from jaxsim.viewer.controls import controls_for
from jaxsim.viewer.devices import Devices
from jaxsim.viewer.games import Game, Recording

_HELP = "Enter restarts    Esc quits"
_MAX_LAG = 0.2  # seconds; after a longer stall the game slows rather than leaps


def play(
    env: Any,
    params: Any,
    window: Window,
    seed: int,
    speed: float = 1,
    on_game: Callable[[Recording], None] = lambda recording: None,
) -> None:
    """Each new game takes the next seed. `on_game` gets each that was played, however it ended."""
    _compile(env, params)
    devices, period = Devices(), 1 / (speed * env.steps_per_second)
    while True:
        game = Game(env, params, seed)
        try:
            if not _play_one(game, window, devices, period):
                return
        finally:
            if game.recording.actions:
                on_game(game.recording)
        seed = (seed + 1) % (MAX_SEED + 1)


def _compile(env: Any, params: Any) -> None:
    """A step and a frame of a game that nobody sees, so that the real one never stalls."""
    game = Game(env, params, 0)
    game.step(random_policy(env, params).act((), jax.random.key(0), None, None)[1].tolist())
    controls_for(env).picture(game, 1)


def _play_one(game: Game, window: Window, devices: Devices, period: float) -> bool:
    """Whether the player wants another."""
    controls, due = controls_for(game.env), time.perf_counter()
    while True:
        pressed = devices.poll()
        if pressed & {"quit", "restart"}:
            devices.take()
            return "quit" not in pressed
        now = time.perf_counter()
        due = max(due, now - _MAX_LAG)
        while due <= now and not game.ended:
            action = controls.action(devices.take(), game.state)
            if action is None:
                due = now
                break
            game.step(action)
            due += period
        share = min(max(1 - (due - now) / period, 0), 1)
        display = controls.display(game)._replace(help=f"{controls.help}    {_HELP}")
        window.show(controls.picture(game, share), display)
