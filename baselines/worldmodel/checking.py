"""Hold a model up to the real game."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax

import jaxsim
from baselines.worldmodel.env import LearnedEnv
from baselines.worldmodel.games import Game
from baselines.worldmodel.model import Model
from baselines.worldmodel.scoring import TOLERANCE


def mistakes(game: Game, model: Model, batch: jaxsim.Batch) -> tuple[Array, Array]:
    """bool (steps, worlds): where the model is wrong in state, reward or ending, and is unsure.

    `batch` is a rollout of `game.trial` with `keep="state"`.
    """
    env = LearnedEnv(game, model)
    return _compare(env, env.default_params, batch.state, batch.action)


@jax.jit(static_argnums=0)
def _compare(env: LearnedEnv, params: Any, states: Any, actions: Array) -> tuple[Array, Array]:
    def one(state: Any, action: Array) -> tuple[Array, Array]:
        key = jax.random.key(0)
        _, real, reward, ended, _ = env.game.trial.step_env(key, state, action, params)
        _, guess, own_reward, own_end, info = env.step_env(
            key, env.from_real(state), action, params
        )
        differs = [jnp.any(a != b) for a, b in zip(guess.now, env.game.encode(real), strict=True)]
        wrong = jnp.stack([*differs, ended != own_end, abs(reward - own_reward) > TOLERANCE])
        return wrong.any(), info["unsure"]

    return lax.map(lambda pair: jax.vmap(one)(*pair), (states, actions))
