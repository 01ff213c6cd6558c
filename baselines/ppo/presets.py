"""Settings that work, for each family and kind of observation."""

from typing import Any

from baselines.ppo.config import Config
from jaxsim.envs.maze.state import AGENT

_MAZE = Config(
    total_steps=10_000_000,
    num_envs=256,
    num_steps=32,
    num_minibatches=8,
    num_epochs=2,
    hidden=(128, 128),
    learning_rate=1.5e-3,
    gamma=0.97,
    gae_lambda=0.8,
)
_MAZE_BY_OBS = {
    "grid": _MAZE.replace(network="window", window_tile=AGENT),
    # The agent sees no walls but its own, so it must remember where it has been.
    "position": _MAZE.replace(total_steps=5_000_000, recurrent=True, hidden=(64,)),
}
_PIXELS = _MAZE.replace(total_steps=500_000, num_envs=32, num_minibatches=4, hidden=(128,))
_KINEMATIC = Config(
    total_steps=10_000_000,
    num_envs=512,
    num_steps=32,
    num_minibatches=8,
    num_epochs=2,
    hidden=(64, 64),
    learning_rate=2e-3,
    gamma=0.97,
    gae_lambda=0.9,
    entropy_coef=0.003,
)


def preset(env: Any) -> Config:
    """The tuned settings for `env`, or the defaults if there are none."""
    # Importing an environment starts a JAX backend.
    from jaxsim.envs.kinematic2d.env import Kinematic2D
    from jaxsim.envs.maze.env import Maze

    if isinstance(env, Maze | Kinematic2D) and env.obs == "pixels":
        return _PIXELS
    if isinstance(env, Maze):
        return _MAZE_BY_OBS[str(env.obs)]
    return _KINEMATIC if isinstance(env, Kinematic2D) else Config()
