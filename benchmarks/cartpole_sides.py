"""Our PPO and Rejax's on gymnax's CartPole, behind one interface, for `cartpole.py`."""

from dataclasses import dataclass
from typing import Any

import gymnax
import jax
import jax.numpy as jnp
import rejax
from flax import struct
from jax import Array, lax

import jaxsim
from baselines.ppo import Config, training

Rates = dict[str, float]  # the settings that need no new compile

ENV, PARAMS = gymnax.make("CartPole-v1")


@dataclass(frozen=True)
class Shape:
    """The settings that need a new compile."""

    num_envs: int
    num_steps: int
    num_minibatches: int
    num_epochs: int
    hidden: tuple[int, ...]
    normalize_obs: bool
    normalize_reward: bool


@dataclass(frozen=True)
class Ours:
    shape: Shape

    def start(self, rates: Rates, key: Array) -> Any:
        return training.start(ENV, PARAMS, self._config(rates), key)

    def advance(self, rates: Rates, state: Any, updates: int) -> Any:
        stop = state.updates + updates
        return training.train_until(ENV, PARAMS, self._config(rates), state, stop)

    def policy(self, state: Any) -> jaxsim.Policy:
        return state.policy

    def _config(self, rates: dict[str, Any]) -> Config:
        return Config(**vars(self.shape), **rates, anneal=False)


class _FiveValues:
    """The step that Rejax expects."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # or copying would recurse
            raise AttributeError(name)
        return getattr(ENV, name)

    def step(self, *args: Any) -> tuple[Any, ...]:
        obs, state, reward, terminated, truncated, _ = ENV.step(*args)
        return obs, state, reward, terminated | truncated, {}


@dataclass(frozen=True)
class Rejax:
    """Rejax makes a new state class each time, so its state travels as a list of arrays."""

    shape: Shape

    def start(self, rates: Rates, key: Array) -> Any:
        state = jax.tree.leaves(self._algorithm(rates).init_state(key))
        # Some of its arrays start as integers and become floats.
        later = jax.eval_shape(lambda: self.advance(rates, state, 1))
        return [jnp.asarray(x, like.dtype) for x, like in zip(state, later, strict=True)]

    def advance(self, rates: Rates, state: Any, updates: int) -> Any:
        algorithm, state = self.restore(rates, state)
        state = lax.fori_loop(0, updates, lambda _, state: algorithm.train_iteration(state), state)
        return jax.tree.leaves(state)

    def policy(self, state: Any) -> jaxsim.Policy:
        return _RejaxPolicy(state, self)

    def restore(self, rates: Rates, state: Any) -> tuple[Any, Any]:
        algorithm = self._algorithm(rates)
        structure = jax.tree.structure(algorithm.init_state(jax.random.key(0)))
        return algorithm, jax.tree.unflatten(structure, state)

    def _algorithm(self, rates: Rates) -> Any:
        names = {
            "clip": "clip_eps",
            "entropy_coef": "ent_coef",
            "value_coef": "vf_coef",
            "normalize_obs": "normalize_observations",
            "normalize_reward": "normalize_rewards",
        }
        settings = {names.get(k, k): v for k, v in (vars(self.shape) | rates).items()}
        network = {"hidden_layer_sizes": settings.pop("hidden"), "activation": "relu"}
        return rejax.PPO.create(
            env=_FiveValues(), env_params=PARAMS, agent_kwargs=network, **settings
        )


class _RejaxPolicy(jaxsim.Policy):
    arrays: Any
    side: Rejax = struct.field(pytree_node=False)

    def act(self, carry: Any, key: Array, obs: Any, state: Any) -> tuple[Any, Array]:
        algorithm, trained = self.side.restore({}, self.arrays)
        return carry, algorithm.make_act(trained)(obs, key)
