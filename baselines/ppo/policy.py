"""A network and its weights, as a policy."""

from typing import Any, Self

import jax
import jax.numpy as jnp
from flax import struct
from jax import Array

from baselines.ppo.distributions import Categorical, Gaussian
from baselines.ppo.networks import Network
from baselines.ppo.spec import Spec
from jaxsim import Policy
from jaxsim.core.statistics import Moments


class TrainedPolicy(Policy):
    """Samples its actions, as in training. `replace(greedy=True)` takes the likeliest."""

    weights: Any
    obs_moments: Moments | None  # None unless observations are normalized
    spec: Spec = struct.field(pytree_node=False)
    greedy: bool = struct.field(pytree_node=False, default=False)

    @classmethod
    def untrained(cls, spec: Spec, key: Array, normalize_obs: bool) -> Self:
        moments = Moments.start(spec.obs_shape) if normalize_obs else None
        policy = cls(None, moments, spec)
        dtype = jnp.float32 if spec.obs_kind == "floats" else jnp.int32
        parts = {part.name: jnp.zeros((1, 1, *part.shape), dtype) for part in spec.parts}
        obs, first = parts or jnp.zeros((1, 1, *spec.obs_shape), dtype), jnp.ones((1, 1), bool)
        return policy.replace(weights=Network(spec).init(key, policy.blank_memory(1), obs, first))

    def blank_memory(self, batch: int) -> Array:
        return jnp.zeros((batch, self.spec.hidden[0] if self.spec.recurrent else 0), jnp.float32)

    def unroll(
        self, memory: Array, obs: Any, first: Array
    ) -> tuple[Array, Categorical | Gaussian, Array]:
        """The next memory, distributions and values. `obs` and `first` are (time, batch, ...)."""
        if self.obs_moments is not None:
            obs = self.obs_moments.standardize(obs)
        outputs: Any = Network(self.spec).apply(self.weights, memory, obs, first)
        return outputs

    def step(
        self, memory: Array, obs: Any, first: Array
    ) -> tuple[Array, Categorical | Gaussian, Array]:
        """`unroll` for one time. The inputs have no time axis, and the outputs have one."""
        return self.unroll(memory, *jax.tree.map(lambda x: x[None], (obs, first)))

    def value(self, obs: Any) -> Array:
        """The critic's value of an episode's first observation, in the units it was trained on."""
        return self._one_step(self.blank_memory(1), obs)[2][0, 0]

    def init(self, key: Array, obs: Any, state: Any) -> Array:
        return self.blank_memory(1)

    def act(self, carry: Array, key: Array, obs: Any, state: Any) -> tuple[Array, Array]:
        carry, distribution, _ = self._one_step(carry, obs)
        output = distribution.mode() if self.greedy else distribution.sample(key)
        return carry, self.spec.to_action(output[0, 0])

    def _one_step(self, memory: Array, obs: Any) -> tuple[Array, Categorical | Gaussian, Array]:
        spec, shapes = self.spec, jax.tree.map(jnp.shape, obs)
        # A window is the same size on any grid.
        any_size = spec.encoder == "window" and getattr(obs, "ndim", 0) == 2
        if shapes != spec.shapes and not any_size:
            raise ValueError(
                f"This policy was trained on observations of shape {spec.shapes}, "
                f"not {shapes}. Make the environment with the options it was trained with."
            )
        return self.step(memory, jax.tree.map(lambda x: x[None], obs), jnp.zeros(1, bool))
