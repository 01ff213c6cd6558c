"""Animal-AI's baseline: go to food that a ray sees, and back away from red."""

from typing import Any

import jax.numpy as jnp
import numpy as np
from flax import struct
from jax import Array

from baselines.solvers.arena.senses import BACK, FORWARD, LEFT, RIGHT, Senses
from jaxsim import Policy
from jaxsim.envs.arena.kinds import Label

VERSIONS = ("6.2.0", "tutorial")


def react(label: Any, previous: Any, tutorial: bool, xp: Any = jnp) -> Any:
    """The action for the rays' labels, with `jax.numpy` or `numpy`."""
    number = np.arange(len(label))
    ahead, left, right = number == 0, (number > 0) & (number % 2 == 0), number % 2 == 1
    toward = FORWARD if tutorial else 0
    food = (ahead, FORWARD), (left, toward + LEFT), (right, toward + RIGHT)
    red = (ahead, BACK), (left, BACK + LEFT), (right, BACK + RIGHT)
    rules = [
        (xp.any(side & (label == seen.value)), action)
        for seen, rows in ((Label.GOOD_MULTI, food), (Label.GOOD, food), (Label.BAD, red))
        for side, action in rows
    ]
    rules.append(((previous == 0) | (previous == BACK), LEFT))
    return xp.select(*map(list, zip(*rules, strict=True)), previous if tutorial else 0)


class Braitenberg(Policy):
    num_rays: int = struct.field(pytree_node=False)
    tutorial: bool = struct.field(pytree_node=False)
    previous: int = 0  # the action that it remembers as an episode starts

    def init(self, key: Array, obs: Any, state: Any) -> tuple[Array, Array]:
        return jnp.int32(self.previous), jnp.bool_(False)

    def act(self, carry: Any, key: Array, obs: Any, state: Any) -> tuple[Any, Array]:
        previous, started = carry
        action = react(Senses.of(obs, self.num_rays).label, previous, self.tutorial)
        # The first step of an episode takes no action, so it leaves nothing to remember.
        action = jnp.where(started, action, previous).astype(jnp.int32)
        return (action, jnp.bool_(True)), action
