"""Sizes of arrays, and a refusal that comes before the machine runs out of memory."""

import math
from typing import Any

import jax
import psutil


def num_bytes(tree: Any) -> int:
    """The size of a tree of arrays, or of their `jax.eval_shape` stand-ins."""
    return sum(math.prod(x.shape) * x.dtype.itemsize for x in jax.tree.leaves(tree))


def check_fits(what: str, size: int, remedy: str) -> None:
    """Refuse `size` bytes if the default device has fewer."""
    statistics = jax.local_devices()[0].memory_stats() or {}
    limit = statistics.get("bytes_limit") or psutil.virtual_memory().total
    if size > limit:
        raise ValueError(
            f"{what} needs {size / 1e9:,.1f} GB, and the device has {limit / 1e9:,.1f} GB. {remedy}"
        )
