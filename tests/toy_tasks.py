"""Tasks whose values and best actions can be worked out by hand."""

from dataclasses import dataclass

import jax.numpy as jnp
from flax import struct

from jaxsim.core import random
from jaxsim.core.environment import Box, Discrete, Environment, Params


class State(struct.PyTreeNode):
    time: jnp.ndarray
    cue: jnp.ndarray


@dataclass(unsafe_hash=True)
class Toy(Environment):
    limit: int = 100

    @property
    def default_params(self):
        return Params(self.limit)

    def reset_env(self, key, params):
        state = State(jnp.int32(0), random.below(key, 2))
        return self.look(state), state

    def step_env(self, key, state, action, params):
        state = state.replace(time=state.time + 1)
        reward, terminated = self.outcome(state, action)
        terminated = jnp.bool_(terminated)
        return self.look(state), state, jnp.float32(reward), terminated, {"success": reward > 0}

    def action_space(self, params):
        return Discrete(2)

    def observation_space(self, params):
        return Box(0, 1, (2,))


@dataclass(unsafe_hash=True)
class TwoRooms(Toy):
    """The first step pays 0 and leads to a second room, where each step pays 1.

    It terminates after `lasts` steps. With gamma 1/2 and no termination, the rooms are worth 1, 2.
    """

    lasts: int = 1000

    def look(self, state):
        return jnp.float32([state.time == 0, state.time > 0])

    def outcome(self, state, action):
        return state.time > 1, state.time >= self.lasts


class Recall(Toy):
    """A cue shows at the start only. The third action pays 1 if it repeats the cue."""

    def look(self, state):
        return jnp.float32([state.cue == 0, state.cue == 1]) * (state.time == 0)

    def outcome(self, state, action):
        return (state.time == 3) & (action == state.cue), state.time == 3


class Aim(Recall):
    """One continuous action, which is best at (12, -0.5) for cue 0 and (18, 0.5) for cue 1."""

    def outcome(self, state, action):
        best = jnp.array([[12, -0.5], [18, 0.5]])[state.cue]
        return -jnp.sum(((action - best) / jnp.array([5, 1])) ** 2), True

    def action_space(self, params):
        return Box(jnp.array([10.0, -1]), jnp.array([20.0, 1]), (2,))


class Spot(Recall):
    """A picture is lit on the left or the right. The action that names the side pays 1."""

    def look(self, state):
        lit = jnp.arange(36) // 18 == state.cue
        return jnp.broadcast_to(lit[:, None] * jnp.uint8(255), (36, 36, 1))

    def outcome(self, state, action):
        return action == state.cue, True

    def observation_space(self, params):
        return Box(0, 255, (36, 36, 1), jnp.uint8)
