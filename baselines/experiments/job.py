"""What an approach is given: an environment, seeds, a folder, and a way to play step by step."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from baselines.experiments.results import Episode
from baselines.experiments.settings import Settings
from jaxsim.adapters.gym import GymEnv
from jaxsim.core.registry import make_limited
from jaxsim.render.video import steps_per_frame, write_video

FILMED = 10  # episodes
_NO_ACTION = -1


class Job:
    def __init__(self, settings: Settings, folder: Path) -> None:
        self.settings, self.folder = settings, folder
        id, max_steps = settings.environment["id"], settings.max_steps
        self.env, self.params = make_limited(id, max_steps, settings.options)
        # Of the episodes that are scored. They are drawn as RoboCode draws them.
        draws = np.random.default_rng(settings.eval_seed)
        self.seeds: list[int] = draws.integers(0, 2**63, settings.num_eval_tasks).tolist()

    @cached_property
    def world(self) -> GymEnv:
        world = GymEnv(self.env, max_steps=self.settings.max_steps)
        world.reset(seed=0)
        world.step(world.action_space.sample())  # compiled now, and not on a program's clock
        return world

    def video(self, number: int) -> Path | None:
        """Where an episode's film goes, if it gets one."""
        filmed = self.settings.render_videos and number < FILMED
        return self.folder / "videos" / f"episode_{number}.gif" if filmed else None

    def play(self, number: int, seed: int, choose: Callable[[Any, dict[str, Any]], Any]) -> Episode:
        """The episode that `evaluate` would play. `choose` gets the observation and the info."""
        world, path, total, steps, ended = self.world, self.video(number), 0.0, 0, False
        obs, info = self.reset(number, seed)
        states = [world.get_state().state] if path else []
        while not ended:
            obs, reward, terminated, truncated, info = world.step(choose(obs, info))
            total, steps, ended = total + reward, steps + 1, terminated or truncated
            states += [world.get_state().state] if path else []
        if path:
            frames = (
                self.env.render(x, self.params) for x in states[:: steps_per_frame(path, steps)]
            )
            write_video(path, frames, self.env.steps_per_second)
        return Episode(total_reward=total, num_steps=steps, solved=info["success"], seed=seed)

    def replay(self, number: int, seed: int, actions: Sequence[Any]) -> Episode:
        """Score these actions. If they run out, the world waits for its time limit."""
        left = iter(actions)
        return self.play(number, seed, lambda *_: next(left, _NO_ACTION))

    def reset(self, number: int, seed: int) -> tuple[Any, dict[str, Any]]:
        count = self.env.num_levels
        return self.world.reset(seed=seed, options={"level": number % count} if count else None)
