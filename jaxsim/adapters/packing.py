"""A tree of many small arrays as a few, since each array of a call costs microseconds."""

import math
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.core.trees import num_bytes

# Compiler options for a step that Python calls. By default a CPU hands independent kernels to other
# threads, which takes longer than running such short ones.
IN_TURN = {"xla_cpu_scheduler_type": "CPU_SCHEDULER_TYPE_MEMORY_OPTIMIZED"}
_SMALL = 2**14  # bytes; a larger array costs more to copy than to pass


class Packing:
    """For trees shaped as `like` is. Small arrays whose entries are equally wide are joined."""

    def __init__(self, like: Any) -> None:
        leaves = jax.tree.leaves(like)
        self._tree: Any = jax.tree.structure(like)
        groups: dict[int, list[int]] = {}
        for number, leaf in enumerate(leaves):
            name = -leaf.dtype.itemsize if num_bytes(leaf) <= _SMALL else number
            groups.setdefault(name, []).append(number)
        self._groups, places = list(groups.values()), {}
        for group, numbers in enumerate(self._groups):
            start = 0
            for number in numbers:
                places[number] = leaves[number].shape, np.dtype(leaves[number].dtype), group, start
                start += num_bytes(leaves[number])
        self._places = [places[number] for number in range(len(leaves))]

    def pack(self, tree: Any) -> list[Array]:
        leaves = jax.tree.leaves(tree)
        groups = ([jnp.asarray(leaves[number]) for number in numbers] for numbers in self._groups)
        return [jnp.concatenate([*map(_bits, x)]) if len(x) > 1 else x[0] for x in groups]

    def unpack(self, arrays: list[Array]) -> Any:
        def part(shape: tuple[int, ...], dtype: np.dtype, group: int, start: int) -> Array:
            if len(self._groups[group]) == 1:
                return arrays[group]
            bits = arrays[group][start // dtype.itemsize :][: math.prod(shape)].reshape(shape)
            return bits != 0 if dtype.kind == "b" else lax.bitcast_convert_type(bits, dtype)

        return self._tree.unflatten([part(*place) for place in self._places])

    def read(self, arrays: list[Array]) -> Any:
        """`unpack`, into new NumPy arrays."""
        own = [np.array(array) for array in arrays]
        parts = [np.ndarray(shape, dtype, own[i], start) for shape, dtype, i, start in self._places]
        return self._tree.unflatten(parts)


def _bits(array: Array) -> Array:
    if array.dtype == bool:
        return array.ravel().astype(jnp.uint8)
    return lax.bitcast_convert_type(array.ravel(), np.dtype(f"u{array.dtype.itemsize}"))
