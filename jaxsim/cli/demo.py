"""`jaxsim demo`."""

from pathlib import Path

import jax

import baselines
import jaxsim
from baselines import ppo
from jaxsim.bench.report import short_number
from jaxsim.bench.timing import Subject, Trial
from jaxsim.cli import runs
from jaxsim.cli.common import new_folder, seed_key, show, show_scores
from jaxsim.cli.evaluate import film_episodes
from jaxsim.cli.train import EPISODES, train_into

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
    train_key, test_key = jax.random.split(seed_key(seed))
    folder = new_folder(out, "demo")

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
    about = {"options": {}, "seed": seed}
    policy, learned = train_into(folder, env, params, config, (train_key, test_key), about)
    show_scores(scores | learned)

    video = folder / "ppo.gif"
    film_episodes(video, env, params, policy, test_key, learned["ppo"].steps[:FILMED].tolist())
    show(f"Saved {folder / runs.CURVE_FILE} and {video}")
