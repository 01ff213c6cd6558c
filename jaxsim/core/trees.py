"""Trees of arrays: their size, their leaves by name, and a digest."""

import hashlib
import math
from typing import Any

import jax
import numpy as np


def num_bytes(tree: Any) -> int:
    """The size of a tree of arrays, or of their `jax.eval_shape` stand-ins."""
    return sum(math.prod(x.shape) * x.dtype.itemsize for x in jax.tree.leaves(tree))


def by_name(tree: Any) -> dict[str, Any]:
    pairs = jax.tree.leaves_with_path(tree)
    return {jax.tree_util.keystr(path, simple=True, separator="/"): x for path, x in pairs}


def digest(tree: Any) -> str:
    """A stand-in for the arrays that can be hashed and compared."""
    total = hashlib.sha256()
    for leaf in map(np.asarray, jax.tree.leaves(tree)):
        total.update(str(leaf.shape).encode() + leaf.tobytes())
    return total.hexdigest()
