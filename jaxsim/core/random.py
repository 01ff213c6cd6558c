"""Random draws that fuse into the code that uses them.

On a CPU, `jax.random` runs each draw as a loop of its own, which costs more than a whole maze
step. These take the same keys and hash a counter instead. The results are the same on every
backend and under every JAX setting. As with `jax.random`, use a key once.
"""

import math

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

_GOLDEN = np.uint32(0x9E3779B9)


def mix(x: Array) -> Array:
    """MurmurHash3's finaliser: a bijection in which every input bit flips every output bit."""
    x = (x ^ (x >> 16)) * np.uint32(0x85EBCA6B)
    x = (x ^ (x >> 13)) * np.uint32(0xC2B2AE35)
    return x ^ (x >> 16)


@jax.jit  # traced once, however many draws there are
def bits_at(key: Array, counter: Array) -> Array:
    """Entries `counter` of the key's stream of uint32 words. No two entries are equal."""
    words = jax.random.key_data(key)
    return mix(mix((counter.astype(jnp.uint32) + 1) * _GOLDEN + words[-1]) + words[0])


def bits(key: Array, shape: tuple[int, ...] = (), turn: Array | int = 0) -> Array:
    """Uniform uint32 words, all distinct, so that they can be ranked without ties.

    A loop may draw one shape from one key again and again, if it counts its `turn`s.
    """
    size = math.prod(shape)
    counter = jnp.arange(size, dtype=jnp.uint32) + size * jnp.asarray(turn, jnp.uint32)
    return bits_at(key, counter.reshape(shape))


def wrap(words: Array) -> Array:
    """Keys from uint32 (..., 2)."""
    return jax.random.wrap_key_data(words, impl="threefry2x32")


def fold_in(key: Array, number: Array | int) -> Array:
    """A new key for each entry of `number`."""
    number = jnp.asarray(number, jnp.uint32)[..., None]
    words = jnp.concatenate([bits_at(key, 2 * number), bits_at(key, 2 * number + 1)], -1)
    # Keep a chain of keys out of any one loop: LLVM can take time exponential in its length.
    return wrap(lax.optimization_barrier(words))


def split(key: Array, num: int = 2) -> tuple[Array, ...]:
    """A few new keys to unpack. Each is made apart, as slices of one array would not vectorize."""
    return tuple(fold_in(key, number) for number in range(num))


def keys(key: Array, num: int, turn: Array | int = 0) -> Array:
    """An array of `num` new keys, to map or scan over. Each `turn` gives the next `num`."""
    return wrap(bits(key, (num, 2), turn))


def below(key: Array, limit: Array | int, shape: tuple[int, ...] = ()) -> Array:
    """int32 values from 0 to `limit` - 1. The bias is under `limit` / 2**32."""
    return (bits(key, shape) % jnp.asarray(limit, jnp.uint32)).astype(jnp.int32)


def uniform(key: Array, shape: tuple[int, ...] = (), turn: Array | int = 0) -> Array:
    """float32 values strictly between 0 and 1."""
    return ((bits(key, shape, turn) >> 9).astype(jnp.float32) + 0.5) / 2**23


def choose(key: Array, allowed: Array | np.ndarray) -> Array:
    """The flat index of one true entry of `allowed`, uniformly."""
    score = jnp.where(allowed, bits(key, allowed.shape) | 1, 0)
    return jnp.argmax(score).astype(jnp.int32)
