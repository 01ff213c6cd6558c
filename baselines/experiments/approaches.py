"""The approaches that are compiled, and so play all their episodes at once, and the planner."""

import dataclasses
from pathlib import Path
from typing import Any

import jax
import numpy as np
from pydantic import NonNegativeInt

import baselines
from baselines import ppo
from baselines.evaluation import write_film
from baselines.experiments.job import Job
from baselines.experiments.results import Episode, Outcome
from baselines.ppo import runs
from baselines.ppo.presets import configure
from jaxsim.core import episodes
from jaxsim.core import random as draws
from jaxsim.core.sharding import Shards


def random(job: Job) -> Outcome:
    return _evaluate(job, baselines.random_policy(job.env, job.params))


def solver(job: Job) -> Outcome:
    return _evaluate(job, baselines.solver(job.env, job.params))


def trained(
    job: Job, greedy: bool, tensorboard: bool, load_dir: Path | None, **changes: Any
) -> Outcome:
    if load_dir is not None:
        return _evaluate(job, ppo.load(load_dir / runs.POLICY_FILE).replace(greedy=greedy))
    devices, key = job.settings.devices, episodes.seed_key(job.settings.replicate_seed)
    changes = {name: value for name, value in changes.items() if value is not None}
    config = configure(job.env, job.params, changes, Shards.of(devices).count)
    id, seed, options = job.env.name, job.settings.replicate_seed, job.settings.options
    setup = runs.Setup(id=id, options=options, seed=seed, config=dataclasses.asdict(config))
    runs.begin(job.folder, setup)  # so that other commands can play its policy
    policy, curve = ppo.fit(
        job.env,
        job.params,
        config,
        key,
        devices=devices,
        folder=job.folder,
        tensorboard=tensorboard,
    )
    runs.keep(job.folder, job.env, policy, curve)
    if not runs.is_whole(config, curve):
        print(f"Stopped and saved. To go on, repeat the job with hydra.run.dir={job.folder}")
        raise KeyboardInterrupt
    outcome = _evaluate(job, policy.replace(greedy=greedy))
    return outcome._replace(extra={"curve": runs.plain_curve(curve)})


def planned(job: Job, budget: NonNegativeInt, load_dir: Path | None) -> Outcome:
    from baselines import worldmodel  # importing an environment starts a JAX backend

    game = worldmodel.game(worldmodel.game_of(job.env.name), **job.settings.options)
    sources = [] if load_dir is None else [worldmodel.load(load_dir / "model.json")]
    agent = worldmodel.Agent(game, job.settings.replicate_seed % 2**31, sources)
    agent.explore(budget)
    worldmodel.save(job.folder / "model.json", agent.model)
    played = []
    for number, seed in enumerate(job.seeds):
        try:
            level = number % job.env.num_levels if job.env.num_levels else None
            actions = agent.play(seed, retry=False, level=level).recording.actions
            played.append(job.replay(number, seed, actions))
        except Exception as error:
            played.append(Episode.crash(seed, repr(error)))
    return Outcome(played, True, {"transitions": agent.learner.transitions})


def _evaluate(job: Job, policy: Any) -> Outcome:
    seeds, env, params = job.seeds, job.env, job.params
    keys = draws.wrap(jax.device_put(episodes.seed_words(*seeds)))
    score = baselines.evaluate(
        env, params, policy, keys, num_episodes=len(seeds), devices=job.settings.devices
    )
    columns = (np.asarray(x).tolist() for x in (score.rewards, score.steps, score.solved))
    played = [
        Episode(total_reward=reward, num_steps=steps, solved=solved, seed=seed)
        for seed, reward, steps, solved in zip(seeds, *columns, strict=True)
    ]
    for number, episode in enumerate(played):
        if path := job.video(number):
            write_film(path, env, params, policy, keys, {number: episode.num_steps or 0})
    return Outcome(played, score.reads_state)
