"""`jaxsim train`."""

import dataclasses
import time
from pathlib import Path
from typing import Any

import jax

import baselines
from baselines import ppo
from baselines.ppo.spec import describe
from jaxsim.cli import runs
from jaxsim.cli.common import (
    NO_OPTIONS,
    Id,
    OptionFlags,
    Pairs,
    new_folder,
    parse_pairs,
    seed_key,
    show,
    show_scores,
)
from jaxsim.core.errors import check_choice

EPISODES = 1000


def main(
    id: Id,
    /,
    options: OptionFlags = NO_OPTIONS,
    steps: int | None = None,
    set: Pairs = (),
    seed: int = 0,
    out: Path | None = None,
) -> None:
    """Train PPO, and save the policy and its learning curve. Ctrl-C stops early and saves.

    Args:
        id: The environment.
        steps: How many steps to train for; by default the preset's.
        set: A field of baselines.ppo.Config, such as learning_rate=0.001. May be repeated.
        seed: The same seed gives the same policy.
        out: A new or empty folder; by default a new one in runs.
    """
    env, params = options.make(id)
    changes = parse_pairs(set) | ({} if steps is None else {"total_steps": steps})
    config = _configure(env, params, changes)
    train_key, test_key = jax.random.split(seed_key(seed))
    folder = new_folder(out, env.name)
    about = {"options": options.for_make(), "seed": seed}
    _, scores = train_into(folder, env, params, config, (train_key, test_key), about)
    show_scores(scores)
    show(f"Saved {runs.POLICY_FILE}, {runs.RECORD_FILE} and {runs.CURVE_FILE} in {folder}")


def train_into(
    folder: Path, env: Any, params: Any, config: ppo.Config, keys: Any, about: dict[str, Any]
) -> tuple[ppo.TrainedPolicy, dict[str, baselines.Evaluation]]:
    """Train with the first key, score with the second, and fill the run's folder."""
    began = time.perf_counter()
    policy, curve = ppo.fit(env, params, config, keys[0])
    about = {"id": env.name, **about, "seconds": time.perf_counter() - began}
    ppo.save(folder / runs.POLICY_FILE, policy)
    scores = {"ppo": baselines.evaluate(env, params, policy, keys[1], num_episodes=EPISODES)}
    runs.write_record(folder, about, config, curve, scores)
    runs.draw_curve(folder, f"PPO on {env.name}", curve)
    return policy, scores


def _configure(env: Any, params: Any, changes: dict[str, Any]) -> ppo.Config:
    """The preset with these changes, refused now if it cannot work."""
    for name in changes:
        check_choice("PPO setting", name, [field.name for field in dataclasses.fields(ppo.Config)])
    if isinstance(changes.get("hidden"), int):
        changes["hidden"] = (changes["hidden"],)
    config = ppo.preset(env).replace(**changes)
    config.check()
    describe(env, params, config)
    return config
