"""Worlds shared out among devices, which may belong to several processes."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.experimental import multihost_utils
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from jaxsim.core import random
from jaxsim.core.errors import check_int

Devices = Sequence[Any] | int | Literal["all"] | None

_AXIS = "worlds"
COPIED = PartitionSpec()  # whole, on every device
BY_WORLD = PartitionSpec(_AXIS)
BY_STEP_AND_WORLD = PartitionSpec(None, _AXIS)


@dataclass(frozen=True)
class Shards:
    """Each device runs the program for its own worlds, so none waits for another's resets.

    With no mesh there is one shard, on the default device, and these methods cost nothing.
    """

    mesh: Mesh | None = None

    @classmethod
    def of(cls, devices: Devices) -> Self:
        """From "all", a count, a list of devices, or None for the default device."""
        if devices is None:
            return cls()
        if isinstance(devices, str | int):
            most = jax.device_count()
            count = (
                most if devices == "all" else check_int('devices, unless "all",', devices, 1, most)
            )
            devices = jax.devices()[:count]
        if not len(devices) or not all(isinstance(each, jax.Device) for each in devices):
            raise ValueError(f'devices must be "all", a count or JAX devices, not {devices!r}.')
        return cls(Mesh(np.array(devices), (_AXIS,)))

    @property
    def count(self) -> int:
        return self.mesh.size if self.mesh else 1

    @property
    def spans_processes(self) -> bool:
        return self.mesh is not None and self.mesh.is_multi_process

    def share(self, name: str, total: int) -> int:
        """How many of `total` each device gets."""
        if total % self.count:
            raise ValueError(f"{name} ({total:,}) must be a multiple of the {self.count} devices.")
        return total // self.count

    def map[T](self, function: Callable[..., T], inputs: Any, outputs: Any) -> Callable[..., T]:
        """Run `function` on each device. `inputs` and `outputs` say how its arrays are split."""
        if self.mesh is None:
            return function
        shard = partial(jax.shard_map, mesh=self.mesh, in_specs=inputs, out_specs=outputs)

        # XLA's partitioner crashes on an empty array, so each crosses with one entry.
        def mapped(*arguments: Any) -> T:
            (filled, emptied), empty_again = _fill(arguments), []

            def on_device(*arguments: Any) -> T:
                result, undo = _fill(function(*emptied(arguments)))
                empty_again.append(undo)
                return result

            result = shard(on_device, check_vma=False)(*filled)
            return empty_again[0](result)

        return mapped

    # These are for use inside a mapped function.

    def index(self) -> Array | int:
        return lax.axis_index(_AXIS) if self.mesh else 0

    def keys(self, key: Array, each: int) -> Array:
        """This device's part of `random.keys(key, each * count)`."""
        return random.keys(key, each, self.index())

    def own(self, key: Array) -> Array:
        """A key that differs from device to device."""
        return random.fold_in(key, self.index()) if self.count > 1 else key

    def sum[T](self, tree: T) -> T:
        return lax.psum(tree, _AXIS) if self.mesh else tree

    def mean[T](self, tree: T) -> T:
        return lax.pmean(tree, _AXIS) if self.mesh else tree

    def join[T](self, tree: T) -> T:
        """Every device's part, end to end."""
        return lax.all_gather(tree, _AXIS, tiled=True) if self.mesh else tree

    # These are for the host. Every process must make the same calls.

    def fetch[T](self, tree: T) -> T:
        """Whole NumPy arrays."""
        if self.spans_processes:
            return multihost_utils.process_allgather(tree, tiled=True)
        return jax.device_get(tree)

    def place[T](self, tree: T, layout: Any) -> T:
        """The reverse of `fetch`."""

        def put(spec: PartitionSpec, part: Any) -> Any:
            return jax.device_put(part, self.mesh and NamedSharding(self.mesh, spec))

        return jax.tree.map(put, layout, tree)

    def largest(self, *numbers: float) -> list[float]:
        """Each number's largest value in any process, so that all decide alike."""
        if not self.spans_processes:
            return list(numbers)
        return multihost_utils.process_allgather(np.array(numbers, "f4")).max(0).tolist()

    @property
    def leads(self) -> bool:
        """Whether this process is the one that writes files."""
        return not self.spans_processes or jax.process_index() == 0

    def from_leader[T](self, function: Callable[[], T]) -> T:
        """Call it in one process. Each gets the result, which must suit JSON, or else the error."""
        if not self.spans_processes:
            return function()
        try:
            outcome = {"result": function()} if self.leads else {}
        except (ValueError, OSError) as error:
            outcome = {"error": str(error)}  # type: ignore[dict-item]
        text = json.dumps(outcome).encode()
        padded = np.frombuffer(text.ljust(int(self.largest(len(text))[0])), np.uint8)
        outcome = json.loads(multihost_utils.broadcast_one_to_all(padded).astype("u1").tobytes())
        if "error" in outcome:
            raise ValueError(outcome["error"])
        return outcome["result"]


WHOLE = Shards()


def _fill[T](tree: T) -> tuple[T, Callable[[T], T]]:
    """The tree with each axis of length 0 made 1, and a function that undoes that."""
    leaves, structure = jax.tree.flatten(tree)
    shapes = [np.shape(leaf) for leaf in leaves]

    def each(change: Callable[[Any, Any], Any], tree: T) -> T:
        pairs = zip(jax.tree.leaves(tree), shapes, strict=True)
        return jax.tree.unflatten(structure, [change(x, s) if 0 in s else x for x, s in pairs])

    def cut(array: Array, shape: tuple[int, ...]) -> Array:
        return array[*(slice(None if length else 0) for length in shape)]

    return each(lambda x, s: jnp.zeros(np.maximum(s, 1), x.dtype), tree), partial(each, cut)
