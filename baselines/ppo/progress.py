"""Training that can be watched, stopped and taken up again."""

import bisect
import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import jax
import numpy as np
from jax import Array
from rich import progress
from rich.console import Console

from baselines.ppo import training
from baselines.ppo.config import Config
from baselines.ppo.logs import Logs
from baselines.ppo.policy import TrainedPolicy
from baselines.ppo.training import Curve, Learner
from jaxsim.core.memory import check_fits, program_bytes
from jaxsim.core.sharding import Devices, Shards

_PAUSE = 0.25  # seconds between looks at the clock and at signals


def fit(
    env: Any,
    params: Any,
    config: Config,
    key: Array,
    *,
    devices: Devices = None,
    folder: str | PathLike[str] | None = None,
    save_every: float = 60,
    tensorboard: bool = False,
) -> tuple[TrainedPolicy, Curve]:
    """`train`, with a progress bar. Ctrl-C stops early and returns what has been learned.

    `folder` gets the curve and a checkpoint every `save_every` seconds, and on Ctrl-C or SIGTERM.
    The same call goes on from there, to the bits of an unbroken run.
    """
    shards = Shards.of(devices)
    config.check(shards.count)
    if not save_every >= 0:
        raise ValueError(f"save_every must be 0 seconds or more, not {save_every}.")
    if tensorboard and folder is None:
        raise ValueError("TensorBoard's files need a folder.")
    with ExitStack() as stack:
        bar = stack.enter_context(_bar(shown=shards.leads))
        task = bar.add_task("compiling", total=config.num_updates)
        learner, store, logs = training.start(env, params, config, key, shards), None, None
        if folder is not None:
            from baselines.ppo.checkpoints import Checkpoints, identify  # Orbax is slow to import

            run = identify(env, params, config, key, shards)
            store = stack.enter_context(Checkpoints(Path(folder), run, shards))
            learner = store.restore(learner)
            logs = stack.enter_context(Logs(Path(folder), tensorboard)) if shards.leads else None
        advance = training.train_until.lower(env, params, config, learner, 0, shards).compile()
        needed, multiple = program_bytes(advance), config.num_minibatches
        check_fits("PPO's update", needed, "num_envs", config.num_envs, shards, multiple)

        signals = stack.enter_context(_held_signals())
        done, stride, saved = int(learner.updates), 1, time.monotonic()
        while True:
            began = time.monotonic()
            learner = advance(params, config, learner, min(done + stride, config.num_updates))
            done, now = int(learner.updates), time.monotonic()
            spent, unsaved, stops = shards.largest(now - began, now - saved, len(signals))
            stride = max(1, min(4 * stride, int(stride * _PAUSE / max(spent, 1e-6))))
            curve, last = _curve_so_far(config, learner), stops or done == config.num_updates
            bar.update(task, completed=done, description=_describe(curve))
            if store is not None and (last or unsaved >= save_every):
                store.save(learner)
                saved = time.monotonic()
            if logs is not None:
                logs.write(curve)
            if last:
                return learner.policy, curve


def _curve_so_far(config: Config, learner: Learner) -> Curve:
    updates, totals = jax.device_get((learner.updates, learner.totals))
    count = bisect.bisect_right(training.point_updates(config), updates)
    return jax.tree.map(lambda x: np.asarray(x)[:count], training.curve_of(config, totals))


@contextmanager
def _held_signals() -> Iterator[list[int]]:
    """Note Ctrl-C and SIGTERM. A second Ctrl-C acts at once, and SIGTERM on leaving."""
    caught: list[int] = []
    on_main = threading.current_thread() is threading.main_thread()
    usual = {x: signal.getsignal(x) or signal.SIG_DFL for x in (signal.SIGINT, signal.SIGTERM)}

    def note(number: int, _: Any) -> None:
        caught.append(number)
        signal.signal(signal.SIGINT, usual[signal.SIGINT])

    for number in usual if on_main else ():
        signal.signal(number, note)
    try:
        yield caught
    finally:
        for number in usual if on_main else ():
            signal.signal(number, usual[number])
    if signal.SIGTERM in caught:
        signal.raise_signal(signal.SIGTERM)


def _bar(shown: bool) -> progress.Progress:
    return progress.Progress(
        progress.TextColumn("PPO"),
        progress.BarColumn(bar_width=20),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        progress.TextColumn("{task.description}"),
        console=Console(stderr=True, quiet=not shown),
    )


def _describe(curve: Curve) -> str:
    if not len(curve.steps):
        return "training"
    steps, reward = f"{float(curve.steps[-1]):,.0f} steps", float(curve.mean_reward[-1])
    return steps if math.isnan(reward) else f"{steps}, reward {reward:.1f}"
