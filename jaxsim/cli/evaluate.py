"""`jaxsim eval`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import jax

import baselines
from baselines import ppo
from baselines.evaluation import write_film
from baselines.ppo import runs
from jaxsim.cli import categories
from jaxsim.cli.cluster import ONE_DEVICE, ClusterFlags
from jaxsim.cli.common import NO_OPTIONS, Id, OptionFlags, show, show_scores
from jaxsim.core.episodes import seed_key
from jaxsim.core.errors import suggest
from jaxsim.core.files import new_folder, write_json
from jaxsim.core.sharding import Shards
from jaxsim.render.video import check_video_path

FORMAT_VERSION = 1
ARENA = "Arena-v0"

_SCRIPTED: dict[str, Callable[..., baselines.Policy]] = {
    "random": baselines.random_policy,
    "solver": baselines.solver,
    "explorer": baselines.explorer,
    "braitenberg": baselines.braitenberg,
    "braitenberg-tutorial": partial(baselines.braitenberg, version="tutorial"),
}
ARENA_RAYS: dict[str, dict[str, Any]] = {
    "explorer": {"rays_per_side": 20, "ray_max_degrees": 180},
    "braitenberg": {"rays_per_side": 7, "ray_max_degrees": 30},
    "braitenberg-tutorial": {"rays_per_side": 4, "ray_max_degrees": 30},
}


def main(
    id: Id,
    /,
    options: OptionFlags = NO_OPTIONS,
    policy: str = "solver",
    episodes: int | None = None,
    greedy: bool = False,
    seed: int = 0,
    video: Path | None = None,
    json: Path | None = None,
    plot: Path | None = None,
    cluster: ClusterFlags = ONE_DEVICE,
) -> None:
    """Score a policy.

    Args:
        id: The environment.
        policy: random, solver, explorer, braitenberg, braitenberg-tutorial, or the folder or
            policy file of a training run.
        episodes: How many to play; by default 1,000, or 100 for the arena's solver, rounded up to
            play all levels equally often.
        greedy: Take a trained policy's likeliest action in place of a sample.
        seed: The same seed gives the same episodes.
        video: Film the first episode to this .gif or .mp4 file.
        json: Write the scores to this file.
        plot: Where to draw stored arenas' pass rates; by default in a new folder under runs.
    """
    devices = cluster.join()
    if video is not None:
        check_video_path(video)
    env, params = options.make(id, **_options_for(id, policy))
    if plot is not None and (env.name != ARENA or env.num_levels is None):
        raise ValueError("--plot draws the categories of arenas given by --levels or a pool.")
    if plot is not None and plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise ValueError(f"{plot}: a plot is a .png, .svg or .pdf file.")
    player, key = _find_policy(policy, greedy, env, params), seed_key(seed)
    if episodes is None:
        levels = env.num_levels or 1
        least = 100 if (env.name, policy) == (ARENA, "solver") else 1000  # it searches
        episodes = -(-least // levels) * levels
    score = baselines.evaluate(env, params, player, key, num_episodes=episodes, devices=devices)
    if not Shards.of(devices).leads:
        return
    score = jax.device_get(score)
    show_scores({policy: score})
    if rates := categories.rates(env, params, score):
        categories.show_rates(rates)
    if json is not None:
        record = {"version": FORMAT_VERSION, "id": env.name, "policy": policy, "seed": seed}
        record |= {"categories": rates} if rates else {}
        write_json(json, record | score.summary())
    if rates:
        plot = plot or new_folder(None, "eval") / "categories.png"
        categories.draw_rates(plot, f"{policy} on {env.name}", {policy: rates})
        show(f"Saved {plot}")
    if video is not None:
        write_film(video, env, params, player, key, {0: int(score.steps[0])})
        show(f"Saved {video}")


def _options_for(id: str, policy: str) -> dict[str, Any]:
    """What a policy needs of its environment, unless a flag says otherwise."""
    if id == ARENA and policy in ARENA_RAYS:
        return ARENA_RAYS[policy]
    if policy in _SCRIPTED:
        return {"obs": "position"} if policy == "explorer" else {}
    return runs.observation_options(Path(policy))


def _find_policy(name: str, greedy: bool, env: Any, params: Any) -> baselines.Policy:
    if name in _SCRIPTED:
        if greedy:
            raise ValueError("--greedy applies only to a trained policy.")
        return _SCRIPTED[name](env, params)
    path = Path(name)
    if not path.exists():
        raise ValueError(
            f"Unknown policy {name!r}.{suggest(name, _SCRIPTED)} "
            f"Choose {', '.join(_SCRIPTED)}, or the path of a training run."
        )
    policy = ppo.load(path / runs.POLICY_FILE if path.is_dir() else path)
    return policy.replace(greedy=True) if greedy else policy
