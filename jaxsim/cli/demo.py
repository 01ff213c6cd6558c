"""`jaxsim demo`."""

import dataclasses
from pathlib import Path

import jax

import baselines
import jaxsim
from baselines import ppo
from baselines.evaluation import write_film
from baselines.ppo import runs
from jaxsim.bench.report import short_number
from jaxsim.bench.timing import Subject, Trial
from jaxsim.cli.common import show, show_scores
from jaxsim.cli.train import EPISODES, train_into
from jaxsim.core.episodes import seed_key
from jaxsim.core.files import new_folder

ID = "Maze-large-v0"
WORLDS = 2048
FILMED = 12


def main(steps: int = 400_000, seed: int = 0, out: Path | None = None) -> None:
    """Step thousands of mazes, solve them, train PPO on them, and save a curve and a GIF.

    Args:
        steps: How many steps PPO trains for.
        seed: The same seed gives the same mazes and policy.
        out: A new or empty folder; by default a new one in runs.
    """
    env, params = jaxsim.make(ID)
    config = ppo.preset(env).replace(total_steps=steps, num_envs=128, num_steps=16)
    config.check()
    key = seed_key(seed)
    test_key = jax.random.split(key)[1]
    setup = runs.Setup(id=ID, seed=seed, config=dataclasses.asdict(config))
    folder = runs.begin(new_folder(out, "demo"), setup)

    show(f"Stepping {WORLDS:,} worlds of {ID} at random, on {jax.devices()[0].device_kind}...")
    trial = Trial(Subject.of(ID, env, params), WORLDS)
    trial.time_round(seconds=1)
    timing = trial.result()
    show(f"  {short_number(timing.steps_per_second)} steps/s, over {timing.episodes:,} episodes")

    show(f"Solving {EPISODES:,} new mazes...")
    players = {"random": baselines.random_policy, "solver": baselines.solver}
    scores = {
        name: baselines.evaluate(env, params, make(env, params), test_key, num_episodes=EPISODES)
        for name, make in players.items()
    }
    show_scores(scores)

    show("Training PPO on other mazes...")
    policy, learned = train_into(folder, env, params, config, key)
    show_scores(scores | learned)

    video = folder / "ppo.gif"
    lengths = dict(enumerate(learned["ppo"].steps[:FILMED].tolist()))
    write_film(video, env, params, policy, test_key, lengths)
    show(f"Saved {folder / runs.PICTURE_FILE} and {video}")
