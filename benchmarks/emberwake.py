"""Emberwake's speed beside its peers, its frame rates, and the scores of its players."""

import os
import time
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import jax
import numpy as np
import tyro
from interfaces import per_second

import baselines
import jaxsim
from baselines import ppo
from jaxsim import cli
from jaxsim.bench.outside import ENVPOOL_PYTHON
from jaxsim.bench.report import load_results, note_result, short_number
from jaxsim.render.plots import chart
from jaxsim.render.window import Window
from jaxsim.viewer.play import play

ID = "Emberwake-v0"
RESULTS = Path(__file__).parent / "results"
CURVES = Path(__file__).parents[1] / "docs" / "images" / "emberwake-ppo.png"
BUSY = {"level": 60, "godmode": True}  # every slot is full within five seconds of play
TRAINING: dict[str, Any] = {"preset": "training", "frame_skip": 4}
LEARNERS: dict[str, dict[str, Any]] = {
    "vector": {},
    "pixels": {"obs": "pixels", "grayscale": True, "reward": "shaped"},
}

_note = partial(note_result, RESULTS / "emberwake.json")


def speed(envpool_python: Path = ENVPOOL_PYTHON) -> None:
    """Steps per second on level 1 and on a full field."""
    levels = "", " ".join(f"{name}={value}" for name, value in BUSY.items())
    runs = {
        "state": (("obs=vector", "obs=entities"), "256 1024"),
        "pixels": (("obs=pixels grayscale=true",), "128"),
    }
    for name, (kinds, batches) in runs.items():
        cases = [f"{ID} {kind} {level}" for kind in kinds for level in levels]
        flags = f"--peers --rounds 5 --batches {batches} --envpool-python".split()
        path = RESULTS / f"steps-6-emberwake-{name}.json"
        cli.main(["bench", *cases, *flags, str(envpool_python), "--json", str(path)])


def frames(seconds: int = 20) -> None:
    """640x480 frames per second, batched and in the window. With no screen, SDL draws in memory."""
    for name, options in (("level 1", {}), ("full field", BUSY)):
        env, params = jaxsim.make(ID, **options)
        policy, key = baselines.random_policy(env, params), jax.random.key(0)
        game = jaxsim.rollout(env, params, policy, key, num_envs=16, num_steps=300, keep="state")
        states = jax.tree.map(lambda x: x[-1], game.state)
        render = jax.jit(jax.vmap(env.render))
        gaps = np.diff(_time_window(env, params, seconds))
        result = {
            "creatures": float(np.mean(np.count_nonzero(states.creatures.kind, axis=1))),
            "batched": per_second(16, partial(render, states)),
            "window": 1 / gaps.mean(),
            "window_gap_ms_p99": 1000 * np.percentile(gaps, 99),
            "window_gap_ms_max": 1000 * gaps.max(),
            "video_driver": os.environ.get("SDL_VIDEODRIVER", "default"),
        }
        _note(f"frames, {name}", result)


def _time_window(env: Any, params: Any, seconds: int) -> list[float]:
    """When each frame was shown, with the keys for right and up held down."""
    times: list[float] = []

    class Timed(Window):
        def show(self, *args: Any) -> None:
            super().show(*args)
            times.append(time.perf_counter())
            pygame, over = self.pygame, times[-1] - times[0] > seconds
            for code in [pygame.KSCAN_ESCAPE] if over else [pygame.KSCAN_D, pygame.KSCAN_I]:
                pygame.event.post(pygame.Event(pygame.KEYDOWN, scancode=code, key=0))

    with closing(Timed(ID, 60)) as window:
        play(env, params, window, seed=0)
    return times


def _score(policy: Any, options: dict[str, Any], episodes: int) -> dict[str, Any]:
    """Both rewards follow the same games, since they share a key."""
    dense, sparse = (
        baselines.evaluate(
            *jaxsim.make(ID, **options | {"reward": reward}),
            policy,
            jax.random.key(1),
            num_episodes=episodes,
        )
        for reward in ("dense", "sparse")
    )
    return {
        "episodes": episodes,
        "levels_quartiles": np.percentile(sparse.rewards, (25, 50, 75)).tolist(),
        "finish_a_level": float(sparse.solve_rate),
        "mean_reward": float(dense.mean_reward),
        "standard_error": float(np.std(dense.rewards) / episodes**0.5),
        "mean_seconds": float(dense.mean_steps) * options.get("frame_skip", 1) / 30,
    }


def scripted(episodes: int = 1000) -> None:
    """The scripted player and random play, with 3 lives."""
    made = jaxsim.make(ID)
    _note("solver", _score(baselines.solver(*made), {}, episodes))
    _note("random", _score(baselines.random_policy(*made), {}, episodes))
    _note("random, frame_skip=4", _score(baselines.random_policy(*made), TRAINING, episodes))


def train(obs: str, episodes: int = 1000) -> None:
    """Train PPO's preset on "vector" or "pixels", score it, and draw the curves again."""
    options = TRAINING | LEARNERS[obs]
    env, params = jaxsim.make(ID, **options)
    config, began = ppo.preset(env), time.perf_counter()
    policy, curve = ppo.fit(env, params, config, jax.random.key(0))
    result: dict[str, Any] = {"steps": config.total_steps, "seconds": time.perf_counter() - began}
    known, columns = curve.episodes > 0, ("steps", "mean_reward", "solve_rate")
    result["curve"] = {name: getattr(curve, name)[known].tolist() for name in columns}
    _note(f"ppo, {obs}", result | _score(policy, options, episodes))

    results = load_results(RESULTS / "emberwake.json")
    with chart(CURVES, "PPO on Emberwake", panels=2) as panels:
        for axes, (name, changes) in zip(panels, LEARNERS.items(), strict=True):
            if points := results.get(f"ppo, {name}", {}).get("curve"):
                axes.plot(points["steps"], points["mean_reward"])
            label = f"{changes.get('reward', 'dense')} reward of ended episodes"
            axes.set(title=name, xlabel="steps", ylabel=label)
            axes.xaxis.set_major_formatter(lambda count, _: short_number(count))


if __name__ == "__main__":
    tyro.extras.subcommand_cli_from_dict({f.__name__: f for f in (speed, frames, scripted, train)})
