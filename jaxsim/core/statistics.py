"""Running totals and moments, shared by the wrappers, evaluation and learners."""

from typing import Self

import jax.numpy as jnp
from flax import struct
from jax import Array

from jaxsim.core.sharding import WHOLE, Shards

CLIP = 10.0  # scaled values stay within this many standard deviations


def moments(samples: Array, shards: Shards = WHOLE) -> tuple[Array, Array]:
    """The mean and variance along the first axis, over every device."""
    mean = shards.mean(samples.mean(0))
    return mean, shards.mean(jnp.mean((samples - mean) ** 2, 0))


class Tally(struct.PyTreeNode):
    """The totals of an episode so far."""

    reward: Array  # float32
    steps: Array  # int32

    @classmethod
    def zeros(cls, shape: tuple[int, ...] = ()) -> Self:
        return cls(jnp.zeros(shape, jnp.float32), jnp.zeros(shape, jnp.int32))

    def add(self, reward: Array) -> Self:
        return self.replace(reward=self.reward + jnp.float32(reward), steps=self.steps + 1)


class Moments(struct.PyTreeNode):
    """The mean and variance of every sample seen, element by element."""

    mean: Array  # float32, shaped like a sample
    variance: Array  # float32, shaped like a sample
    count: Array  # float32 ()

    @classmethod
    def start(cls, shape: tuple[int, ...] = ()) -> Self:
        # A faint unit prior keeps the first samples from being divided by zero.
        return cls(jnp.zeros(shape, jnp.float32), jnp.ones(shape, jnp.float32), jnp.float32(1e-4))

    def add(self, samples: Array, shards: Shards = WHOLE) -> Self:
        """Merge in one sample, or a batch with any leading axes (Chan's formula)."""
        samples = jnp.float32(samples).reshape(-1, *self.mean.shape)
        added, (mean, spread) = float(len(samples) * shards.count), moments(samples, shards)
        count, gap = self.count + added, mean - self.mean
        old, new = self.count / count, added / count
        variance = old * self.variance + new * spread + old * new * gap**2
        return self.replace(mean=self.mean + new * gap, variance=variance, count=count)

    def scale(self, x: Array) -> Array:
        return jnp.clip(jnp.float32(x) / jnp.sqrt(self.variance + 1e-8), -CLIP, CLIP)

    def standardize(self, x: Array) -> Array:
        return self.scale(jnp.float32(x) - self.mean)
