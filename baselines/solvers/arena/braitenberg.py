"""Animal-AI's baseline, as a policy."""

from typing import Any

import jax.numpy as jnp
from flax import struct
from jax import Array

from baselines.solvers.arena.senses import Senses
from jaxsim import Policy
from jaxsim.envs.arena.reflex import react


class Braitenberg(Policy):
    num_rays: int = struct.field(pytree_node=False)
    version: str = struct.field(pytree_node=False)
    previous: int = 0  # the action that it remembers as an episode starts

    def init(self, key: Array, obs: Any, state: Any) -> tuple[Array, Array]:
        return jnp.int32(self.previous), jnp.bool_(False)

    def act(self, carry: Any, key: Array, obs: Any, state: Any) -> tuple[Any, Array]:
        previous, started = carry
        action = react(Senses.of(obs, self.num_rays).label, previous, self.version)
        # The first step of an episode takes no action, so it leaves nothing to remember.
        action = jnp.where(started, action, previous).astype(jnp.int32)
        return (action, jnp.bool_(True)), action
