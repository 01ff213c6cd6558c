"""Training that can be watched."""

import math
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array
from rich import progress
from rich.console import Console

from baselines.ppo.config import Config
from baselines.ppo.policy import TrainedPolicy
from baselines.ppo.training import Curve, point_updates, start, train_until


def fit(env: Any, params: Any, config: Config, key: Array) -> tuple[TrainedPolicy, Curve]:
    """`train`, with a progress bar. An interrupt stops early and returns what has been learned."""
    config.check()
    bar = progress.Progress(
        progress.TextColumn("PPO"),
        progress.BarColumn(bar_width=20),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        progress.TextColumn("{task.description}"),
        console=Console(stderr=True),
    )
    with bar:
        task = bar.add_task("compiling", total=config.num_updates)
        learner, points = start(env, params, config, key), []
        try:
            for stop in point_updates(config):
                result = train_until(env, params, config, learner, stop)
                learner, point = jax.block_until_ready(result)
                points.append(point)
                bar.update(task, completed=stop, description=_describe(point))
        except KeyboardInterrupt:
            if not points:
                raise
            bar.update(task, description=f"interrupted at {_describe(points[-1])}")
    return learner.policy, jax.tree.map(lambda *x: jnp.asarray(jax.device_get(x)), *points)


def _describe(point: Curve) -> str:
    steps, reward = f"{float(point.steps):,.0f} steps", float(point.mean_reward)
    return steps if math.isnan(reward) else f"{steps}, reward {reward:.1f}"
