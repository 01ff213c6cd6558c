"""Settings that work, for each family and kind of observation."""

import dataclasses
from typing import Any

import numpy as np

from baselines.ppo.config import Config
from baselines.ppo.spec import describe
from jaxsim.core.errors import check_choice
from jaxsim.envs.blocks.state import AVATAR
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
_EMBERWAKE = _KINEMATIC.replace(
    total_steps=12_000_000, hidden=(128, 128), gamma=0.98, entropy_coef=0.005
)
# Pictures are slow to learn from, so this leans on the shaped reward and looks a short way on.
_EMBERWAKE_PIXELS = Config(
    total_steps=6_000_000,
    num_envs=128,
    num_steps=8,
    num_epochs=1,
    hidden=(128,),
    learning_rate=8e-4,
    gamma=0.7,
    gae_lambda=0.3,
)
# Rays show little at once, so the agent must remember what it has turned away from.
_ARENA = _KINEMATIC.replace(
    total_steps=20_000_000, recurrent=True, hidden=(64,), gamma=0.99, gae_lambda=0.95
)
_BABYAI = _MAZE.replace(total_steps=3_000_000, recurrent=True, hidden=(64,), learning_rate=2e-3)
_SOKOBAN = _MAZE.replace(total_steps=5_000_000, network="cnn", hidden=(128,))


def preset(env: Any) -> Config:
    """The tuned settings for `env`, or the defaults if there are none."""
    # Importing an environment starts a JAX backend.
    from baselines.worldmodel import LearnedEnv
    from jaxsim.core.kinematic import KinematicEnvironment
    from jaxsim.envs.arena.env import Arena
    from jaxsim.envs.babyai.env import BabyAI
    from jaxsim.envs.blocks.env import Blocks
    from jaxsim.envs.emberwake.env import Emberwake
    from jaxsim.envs.maze.env import Maze

    if isinstance(env, LearnedEnv):
        return preset(env.game.trial)
    if isinstance(env, Arena):
        return _ARENA if env.obs == "rays" else _PIXELS.replace(recurrent=True, gamma=0.99)
    if isinstance(env, Emberwake):
        return _EMBERWAKE_PIXELS if env.obs == "pixels" else _EMBERWAKE
    if isinstance(env, BabyAI):
        return _PIXELS.replace(recurrent=True) if env.obs == "pixels" else _BABYAI
    if isinstance(env, Maze | Blocks | KinematicEnvironment) and env.obs == "pixels":
        return _PIXELS
    if isinstance(env, Blocks):
        return _SOKOBAN if env.game.pushes else _MAZE_BY_OBS["grid"].replace(window_tile=AVATAR)
    if isinstance(env, Maze):
        return _MAZE_BY_OBS[str(env.obs)]
    return _KINEMATIC if isinstance(env, KinematicEnvironment) else Config()


def configure(env: Any, params: Any, changes: dict[str, Any], num_devices: int = 1) -> Config:
    """The preset with a user's changes, refused now if it cannot work."""
    for name in changes:
        check_choice("PPO setting", name, [field.name for field in dataclasses.fields(Config)])
    config = preset(env).replace(**changes)
    if isinstance(config.hidden, int | list):
        config = config.replace(hidden=tuple(np.ravel(config.hidden).tolist()))
    config.check(num_devices)
    describe(env, params, config)
    return config
