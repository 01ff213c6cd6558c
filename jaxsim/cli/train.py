"""`jaxsim train`."""

import dataclasses
import shlex
import time
from pathlib import Path
from typing import Annotated, Any

import jax
import tyro

import baselines
from baselines import ppo
from baselines.ppo import runs
from baselines.ppo.presets import configure
from jaxsim.cli.cluster import ONE_DEVICE, ClusterFlags
from jaxsim.cli.common import NO_OPTIONS, OptionFlags, Pairs, parse_pairs, show, show_scores
from jaxsim.core.episodes import seed_key
from jaxsim.core.errors import require
from jaxsim.core.files import new_folder
from jaxsim.core.registry import lookup
from jaxsim.core.sharding import Devices, Shards

EPISODES = 1000


def main(
    id: Annotated[str | None, tyro.conf.arg(metavar="ID")] = None,
    /,
    options: OptionFlags = NO_OPTIONS,
    steps: int | None = None,
    set: Pairs = (),
    seed: int | None = None,
    out: Path | None = None,
    resume: Path | None = None,
    save_every: float = 60,
    tensorboard: bool = False,
    cluster: ClusterFlags = ONE_DEVICE,
) -> None:
    """Train PPO, and save the policy and its learning curve. Ctrl-C stops early and saves.

    Args:
        id: The environment.
        steps: How many steps to train for; by default the preset's.
        set: A field of baselines.ppo.Config, such as learning_rate=0.001. May be repeated.
        seed: The same seed gives the same policy; by default 0.
        out: A new or empty folder; by default a new one in runs.
        resume: Go on with the run in this folder. Given an ID too, start it there if it is new.
        save_every: The seconds between checkpoints.
        tensorboard: Write the curve for TensorBoard too.
    """
    devices = cluster.join()
    shards = Shards.of(devices)
    if out is not None and resume is not None:
        raise ValueError("Give --out or --resume, not both.")
    if tensorboard:
        require("tensorboardX", "tensorboard")
    changes = parse_pairs(set) | ({} if steps is None else {"total_steps": steps})
    if id is not None:
        setup = runs.Setup(
            id=lookup(id).id,
            options=options.portable(),
            max_steps=options.max_steps,
            seed=seed or 0,
            config=changes,
        )
    elif resume is None:
        raise ValueError("Give an ID to train on, or --resume with a run's folder.")
    elif changes or seed is not None or options != NO_OPTIONS:
        raise ValueError("A resumed run keeps its settings. Leave out the flags that change them.")
    else:
        setup = runs.read(resume)
    env, params = setup.make()
    config, key = configure(env, params, setup.config, shards.count), seed_key(setup.seed)
    setup.config = dataclasses.asdict(config)

    def claim() -> str:
        if resume is not None:
            return str(runs.reopen(resume, setup))
        return str(runs.begin(new_folder(out, env.name), setup))

    folder = Path(shards.from_leader(claim))
    saving = {"save_every": save_every, "tensorboard": tensorboard}
    _, scores = train_into(folder, env, params, config, key, devices, **saving)
    show_scores(scores)
    show(f"Saved {runs.POLICY_FILE}, {runs.RECORD_FILE} and {runs.PICTURE_FILE} in {folder}")


def train_into(
    folder: Path,
    env: Any,
    params: Any,
    config: ppo.Config,
    key: Any,
    devices: Devices = None,
    **saving: Any,
) -> tuple[ppo.TrainedPolicy, dict[str, baselines.Evaluation]]:
    """Train and score with the two halves of the key, and fill the run's folder."""
    (train_key, test_key), began = jax.random.split(key), time.perf_counter()
    policy, curve = ppo.fit(
        env, params, config, train_key, devices=devices, folder=folder, **saving
    )
    seconds, leads = time.perf_counter() - began, Shards.of(devices).leads
    if leads:
        runs.keep(folder, env, policy, curve)
    if not runs.is_whole(config, curve):
        show(f"Stopped and saved. To go on: jaxsim train --resume {shlex.quote(str(folder))}")
        raise KeyboardInterrupt
    score = baselines.evaluate(
        env, params, policy, test_key, num_episodes=EPISODES, devices=devices
    )
    if leads:
        runs.finish(folder, seconds, curve, score)
    return policy, {"ppo": score}
