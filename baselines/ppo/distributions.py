"""Distributions over actions. Each takes any leading axes."""

import math

import jax
import jax.numpy as jnp
from flax import struct
from jax import Array

from jaxsim.core import random

_LOG_SQRT_2PI = 0.5 * math.log(2 * math.pi)


class Categorical(struct.PyTreeNode):
    logits: Array  # (..., num_actions)

    def sample(self, key: Array) -> Array:
        gumbel = -jnp.log(-jnp.log(random.uniform(key, self.logits.shape)))
        return Categorical(self.logits + gumbel).mode()

    def mode(self) -> Array:
        return jnp.argmax(self.logits, axis=-1).astype(jnp.int32)

    def log_prob(self, action: Array) -> Array:
        chosen = action[..., None] == jnp.arange(self.logits.shape[-1])
        return jnp.sum(jnp.where(chosen, jax.nn.log_softmax(self.logits), 0), axis=-1)

    def entropy(self) -> Array:
        log_probs = jax.nn.log_softmax(self.logits)
        return -jnp.sum(jnp.exp(log_probs) * log_probs, axis=-1)


class Gaussian(struct.PyTreeNode):
    mean: Array  # (..., action_size)
    log_std: Array  # (action_size,)

    def sample(self, key: Array) -> Array:
        noise = jax.scipy.special.ndtri(random.uniform(key, self.mean.shape))
        return self.mean + jnp.exp(self.log_std) * noise

    def mode(self) -> Array:
        return self.mean

    def log_prob(self, action: Array) -> Array:
        deviation = (action - self.mean) * jnp.exp(-self.log_std)
        return -jnp.sum(0.5 * deviation**2 + self.log_std + _LOG_SQRT_2PI, axis=-1)

    def entropy(self) -> Array:
        return jnp.full(self.mean.shape[:-1], jnp.sum(self.log_std + 0.5 + _LOG_SQRT_2PI))
