"""The interface of everything that plays: random, scripted or learned."""

from typing import Any, ClassVar

import jax
import jax.numpy as jnp
from flax import struct
from jax import Array

from jaxsim.core import random


class Policy(struct.PyTreeNode):
    """Plays one episode; `vmap` batches it. Fields are traced, so new weights need no compile."""

    reads_state: ClassVar[bool] = False  # whether it looks at the true state, or only at `obs`

    def init(self, key: Array, obs: Any, state: Any) -> Any:
        """The carry at the start of an episode."""
        return ()

    def act(self, carry: Any, key: Array, obs: Any, state: Any) -> tuple[Any, Array]:
        """The next carry, and an action."""
        raise NotImplementedError


class RandomChoice(Policy):
    num_actions: int = struct.field(pytree_node=False)

    def act(self, carry: Any, key: Array, obs: Any, state: Any) -> tuple[Any, Array]:
        return carry, random.below(key, self.num_actions)


class RandomVector(Policy):
    low: Array  # float32, shaped like an action
    high: Array

    def act(self, carry: Any, key: Array, obs: Any, state: Any) -> tuple[Any, Array]:
        return carry, self.low + (self.high - self.low) * random.uniform(key, self.low.shape)


def random_policy(env: Any, params: Any) -> Policy:
    """A policy that draws uniformly from the action space."""
    space = env.action_space(params)
    if is_discrete(space):
        return RandomChoice(int(space.n))
    return RandomVector(*(jnp.full(space.shape, x, jnp.float32) for x in (space.low, space.high)))


def unwrap(thing: Any) -> Any:
    """The environment or state beneath any wrappers."""
    return getattr(thing, "unwrapped", thing)


def is_discrete(space: Any) -> bool:
    return hasattr(space, "n")


@jax.tree_util.register_static
class _Constant:
    """A user's plain object. It may change between calls, so each call compiles it in afresh."""

    def __init__(self, policy: Any) -> None:
        self.init, self.act = policy.init, policy.act


def as_argument(policy: Any) -> Any:
    """Any object with `init` and `act`, in a form that a jitted function accepts."""
    if not (hasattr(policy, "init") and hasattr(policy, "act")):
        raise TypeError(
            f"A policy needs init(key, obs, state) and act(carry, key, obs, state), not {policy!r}."
            " Subclass jaxsim.Policy, or use jaxsim.random_policy(env, params)."
        )
    return _Constant(policy) if jax.tree_util.all_leaves([policy]) else policy
