"""The actor and the critic: an encoder, a GRU if asked for, and an MLP for each."""

import itertools
import math
from collections.abc import Callable
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from baselines.ppo.distributions import Categorical, Gaussian
from baselines.ppo.spec import Spec
from jaxsim.core import random

WINDOW_RADIUS = 3
_STRETCHES, _FILTERS = 4, 6  # of a mission


def _uniform(gain: float) -> Callable[..., Array]:
    """Weights that scale their input by `gain`. Orthogonal ones take seconds to compile."""

    def init(key: Array, shape: tuple[int, ...], dtype: jnp.dtype) -> Array:
        limit = gain * math.sqrt(3 / math.prod(shape[:-1]))
        return (limit * (2 * random.uniform(key, tuple(shape)) - 1)).astype(dtype)

    return init


def _dense(width: int, gain: float = math.sqrt(2)) -> nn.Dense:
    return nn.Dense(width, kernel_init=_uniform(gain))


def _patches(x: Array, side: int) -> Array:
    """Pictures (batch, height, width, channels) cut into squares, each as one long pixel."""
    x = jnp.pad(x, ((0, 0), (0, -x.shape[1] % side), (0, -x.shape[2] % side), (0, 0)))
    batch, rows, columns = len(x), x.shape[1] // side, x.shape[2] // side
    x = x.reshape(batch, rows, side, columns, -1).swapaxes(2, 3)
    return x.reshape(batch, rows, columns, -1)


def _neighbours(x: Array, stride: int) -> Array:
    """The 3 by 3 pixels round each `stride`th, as one long pixel."""
    (height, width), padded = x.shape[1:3], jnp.pad(x, ((0, 0), (1, 1), (1, 1), (0, 0)))
    shifts = itertools.product(range(3), repeat=2)
    views = [padded[:, r : r + height : stride, c : c + width : stride] for r, c in shifts]
    return jnp.concatenate(views, axis=-1)


class Encoder(nn.Module):
    """Observations (batch, ...) as vectors (batch, features)."""

    spec: Spec

    @nn.compact
    def __call__(self, obs: Array) -> Array:
        spec = self.spec
        if spec.encoder == "window":
            return jax.vmap(self._window)(obs)
        if spec.obs_kind == "tiles":
            x = jax.nn.one_hot(obs, spec.obs_high + 1, dtype=jnp.float32)
        else:
            x = jnp.float32(obs) / (spec.obs_high or 1)
        if spec.encoder == "cnn":
            x = self._convolve(x)
        return x.reshape(len(x), -1)

    def _convolve(self, x: Array) -> Array:
        """Written as matrix products: inside a loop, a CPU's `conv` has a very slow gradient."""
        x = x[..., None] if x.ndim == 3 else x
        # Axes before (height, width, channels), such as stacked frames, become channels.
        x = jnp.moveaxis(x, (-3, -2), (1, 2))
        x = x.reshape(*x.shape[:3], -1)
        if min(x.shape[1:3]) > 32:
            # A plain background would otherwise drown the few pixels that matter.
            x -= x.mean((1, 2), keepdims=True)
            x /= 2 * jnp.sqrt(jnp.mean(x * x, (1, 2, 3), keepdims=True)) + 0.01
            for channels, side in ((16, 4), (32, 3)):
                x = nn.relu(_dense(channels)(_patches(x, side)))
        else:
            for channels, stride in ((16, 1), (32, 2)):
                x = nn.relu(_dense(channels)(_neighbours(x, stride)))
        return nn.relu(_dense(self.spec.hidden[0])(x.reshape(len(x), -1)))

    def _window(self, grid: Array) -> Array:
        """The tiles round the agent, and the way to the middle of each kind of tile.

        Seen from the agent, a lesson learned in one corner holds in all the others.
        """
        codes = np.arange(self.spec.obs_high + 1, dtype=grid.dtype)
        places = np.indices(grid.shape, np.float32).reshape(2, -1)
        is_code = (grid.reshape(-1) == codes[:, None]).astype(jnp.float32)
        sums = is_code @ np.vstack([places, np.ones(grid.size, np.float32)]).T
        middles = sums[:, :2] / jnp.maximum(sums[:, 2:], 1)
        agent = middles[self.spec.window_tile]
        ways = jnp.where(sums[:, 2:] > 0, middles - agent, 0).reshape(-1)

        side = 2 * WINDOW_RADIUS + 1
        padded = jnp.pad(grid, WINDOW_RADIUS, constant_values=len(codes))
        near = lax.dynamic_slice(padded, jnp.round(agent).astype(jnp.int32), (side, side))
        tiles = (near.reshape(-1) == codes[:, None]).astype(jnp.float32).reshape(-1)
        return jnp.concatenate([tiles, ways / side, jnp.tanh(ways)])


class MissionEncoder(nn.Module):
    """The same for a dict with an image and a mission, whose words say what to look for."""

    spec: Spec

    @nn.compact
    def __call__(self, obs: dict[str, Array]) -> Array:
        highs, rest = {part.name: part.highs for part in self.spec.parts}, dict(obs)
        image, words = rest.pop("image"), _word_counts(rest.pop("mission"), highs["mission"][0])
        words = nn.relu(_dense(self.spec.hidden[0])(words))
        if self.spec.obs_kind == "pixels":
            seen = Encoder(self.spec)(image)
        else:
            tiles = _one_hots(image.reshape(len(image), -1, image.shape[-1]), highs["image"])
            shape = len(image), tiles.shape[-1], _FILTERS
            filters = _dense(math.prod(shape[1:]))(words).reshape(shape)
            seen = nn.relu(tiles @ filters).reshape(len(image), -1)
        others = (_one_hots(x.reshape(len(x), -1), highs[name]) for name, x in sorted(rest.items()))
        return jnp.concatenate([seen, words, *others], axis=1)


def _one_hots(codes: Array, highs: tuple[int, ...]) -> Array:
    """Each entry of the last axis as a one-hot vector, and those end to end."""
    parts = [codes[..., i, None] == np.arange(n + 1, dtype=np.uint8) for i, n in enumerate(highs)]
    return jnp.concatenate(parts, axis=-1).astype(jnp.float32)


def _word_counts(tokens: Array, high: int) -> Array:
    """How often each word comes in each quarter of a sentence. Token 0 is padding."""
    length = jnp.sum(tokens != 0, axis=1, keepdims=True, dtype=jnp.int32)
    stretch = _STRETCHES * np.arange(tokens.shape[1], dtype=np.int32) // jnp.maximum(length, 1)
    shifts = 8 * np.arange(_STRETCHES, dtype=np.int32)  # one sum counts all four, in a byte each
    is_word = tokens[..., None] == np.arange(1, high + 1, dtype=np.uint8)
    counts = jnp.sum(jnp.where(is_word, 1 << 8 * stretch[..., None], 0), axis=1, dtype=jnp.int32)
    return (counts[:, None] >> shifts[:, None] & 255).reshape(len(tokens), -1).astype(jnp.float32)


class Head(nn.Module):
    hidden: tuple[int, ...]
    outputs: int
    gain: float

    @nn.compact
    def __call__(self, x: Array) -> Array:
        for width in self.hidden:
            x = nn.relu(_dense(width)(x))
        return _dense(self.outputs, self.gain)(x)


class Core(nn.Module):
    """A GRU along the time axis, which forgets at the first step of each episode."""

    width: int

    @nn.compact
    def __call__(self, memory: Array, x: Array, first: Array) -> tuple[Array, Array]:
        def step(cell: nn.GRUCell, memory: Array, now: tuple[Array, Array]) -> tuple[Array, Array]:
            return cell(jnp.where(now[1][:, None], 0, memory), now[0])

        cell = nn.GRUCell(self.width, kernel_init=_uniform(1), recurrent_kernel_init=_uniform(1))
        scan = nn.scan(step, variable_broadcast="params", split_rngs={"params": False})
        return scan(cell, memory, (nn.relu(_dense(self.width)(x)), first))


class Network(nn.Module):
    spec: Spec

    @nn.compact
    def __call__(
        self, memory: Array, obs: Any, first: Array
    ) -> tuple[Array, Categorical | Gaussian, Array]:
        """The next memory, the actions' distribution and the values, for (time, batch) steps."""
        spec, axes = self.spec, first.shape
        obs = jax.tree.map(lambda x: x.reshape(-1, *x.shape[2:]), obs)
        x = (MissionEncoder if spec.parts else Encoder)(spec, name="encoder")(obs)
        if spec.recurrent:
            memory, x = Core(spec.hidden[0], name="core")(memory, x.reshape(*axes, -1), first)
            x = x.reshape(first.size, -1)
        value = Head(spec.hidden, 1, 1.0, name="critic")(x).reshape(axes)
        # A small gain makes the first policy close to uniform.
        outputs = Head(spec.hidden, spec.num_outputs, 0.01, name="actor")(x).reshape(*axes, -1)
        if spec.num_choices:
            return memory, Categorical(outputs), value
        start = nn.initializers.constant(math.log(0.5))
        log_std = self.param("log_std", start, (spec.num_outputs,), jnp.float32)
        return memory, Gaussian(outputs, log_std), value
