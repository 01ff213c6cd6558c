"""A conditional that stays cheap under `vmap`.

`vmap` turns `lax.cond` into a select, so every world pays for a branch that few take.
`update_where` gathers the worlds that need it, a block at a time, and writes the results back.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from jax import Array, lax
from jax.custom_batching import custom_vmap, sequential_vmap

from jaxsim.core.fusion import once

_WORD = 32


class Head(struct.PyTreeNode):
    """As an argument of an update, `array[..., :count]`. Only that much is ever fetched."""

    array: Array
    count: int | None = struct.field(pytree_node=False)


def update_where[T](
    mask: Array, update: Callable[..., T], current: T, *args: Any, block: int = 8
) -> T:
    """Return `update(current, *args)` if the scalar `mask` is true, and otherwise `current`.

    Under `vmap` the cost follows the number of true masks, not the size of the batch.
    `update` must get every traced value through its arguments. No gradient flows through.
    A CPU takes at least `block` worlds together. Make it 1 for a heavy update, so none is wasted.
    """
    if not jax.tree.leaves(current):
        return current

    @custom_vmap
    def one(mask: Array, current: T, args: Any) -> T:
        return lax.cond(mask, lambda: update(current, *_fetch(args)), lambda: current)

    one.def_vmap(partial(_batch_rule, update, block))
    return one(*lax.stop_gradient((mask, current, args)))


def update_slots[T](mask: Array, update: Callable[..., T], current: T, *args: Any, block: int) -> T:
    """`update_where` for each slot of one world. Slots are the last axis of `mask` and `current`.

    `update` gets one slot's part of `current`, the slot's number, and `args` whole.
    """

    @custom_vmap
    def one(mask: Array, current: T, args: Any) -> T:
        mask, current = jax.tree.map(lambda x: x[None], (mask, current))
        shared = jax.tree.map(lambda _: False, args)
        result = _update_batch(update, shared, mask, current, args, block)
        return jax.tree.map(lambda x: x[0], result)

    one.def_vmap(partial(_batch_rule, update, block))
    return one(*lax.stop_gradient((mask, current, args)))


def one_by_one[T](function: Callable[..., T]) -> Callable[..., T]:
    """Have `vmap` loop over a heavy function on a CPU, so that no world waits for a slower one."""
    return sequential_vmap(function) if jax.default_backend() == "cpu" else function


def all_at_once[T](function: Callable[..., T]) -> Callable[..., T]:
    """A function of one world, from one whose arrays all start with an axis of worlds.

    `vmap` puts its axis first, and a CPU vectorizes only the last. This lets `function` choose.
    """
    worlds = custom_vmap(function)

    @worlds.def_vmap
    def merged(size: int, batched: Any, *args: Any) -> tuple[T, Any]:
        args = broadcast_batch(size, args, tuple(batched))
        result = worlds(*jax.tree.map(lambda x: lax.collapse(x, 0, 2), args))
        result = jax.tree.map(lambda x: x.reshape(size, -1, *x.shape[1:]), result)
        return result, jax.tree.map(lambda _: True, result)

    def one(*args: Any) -> T:
        return jax.tree.map(lambda x: x[0], worlds(*jax.tree.map(lambda x: x[None], args)))

    return one


def select[T](condition: Any, one: T, other: T) -> T:
    """`jnp.where` for each array of two trees, when both are cheap enough to compute."""
    return jax.tree.map(lambda a, b: a if a is b else jnp.where(condition, a, b), one, other)


def broadcast_batch[T](size: int, tree: T, batched: Any) -> T:
    """Give a leading axis to the arrays that `batched` says have none."""
    return jax.tree.map(lambda x, has: x if has else lax.broadcast(x, (size,)), tree, batched)


def _batch_rule[T](
    update: Callable[..., T], block: int, size: int, batched: Any, mask: Array, *rest: Any
) -> tuple[T, Any]:
    mask, current = broadcast_batch(size, (mask, rest[0]), (batched[0], batched[1]))
    result = _update_batch(update, batched[2], mask, current, rest[1], block)
    return result, jax.tree.map(lambda _: True, result)


def _update_batch[T](
    update: Callable[..., T], batched: Any, mask: Array, current: T, args: Any, block: int
) -> T:
    """Update over a leading axis of worlds, which `args` have where `batched` says so."""
    block = _block_size(len(mask), mask.size, block)
    batched = jax.tree.map(lambda x: x.array if _is_head(x) else x, batched, is_leaf=_is_head)
    axes = jax.tree.map(lambda has: 0 if has else None, batched)
    apply = update if block == 1 else jax.vmap(update, (*[0] * mask.ndim, *axes))

    def update_block(found: Array, current: T) -> T:
        found = found[0] if block == 1 else found
        # Spare places in the last block are past the end. They read the last, and write nothing.
        read, write = (_place(x, mask.shape) for x in (jnp.minimum(found, mask.size - 1), found))
        world, *slot = once(read)
        own = jax.tree.map(lambda x: _take((world, ..., *slot), x), current)
        new = apply(own, *slot, *_fetch(args, batched, world))
        put = partial(_put, (write[0], ..., *write[1:]))
        return jax.tree.map(put, current, new)

    return for_each_true(mask, update_block, current, block)


def for_each_true[T](mask: Array, visit: Callable[[Array, T], T], carry: T, block: int) -> T:
    """Call `visit(places, carry)` with the flat places of the true entries, `block` at a time.

    The last block is filled up with places past the end.
    """
    words = _pack(mask.reshape(-1))
    totals = jnp.cumsum(lax.population_count(words).astype(jnp.int32), dtype=jnp.int32)

    def next_block(now: tuple[Array, T]) -> tuple[Array, T]:
        ranks = now[0] + np.arange(block, dtype=np.int32)
        return now[0] + block, visit(_find_set_bits(words, totals, ranks), now[1])

    return lax.while_loop(lambda now: now[0] < totals[-1], next_block, (jnp.int32(0), carry))[1]


def _place(flat: Array, shape: tuple[int, ...]) -> list[Array]:
    return [flat] if len(shape) == 1 else [f(flat, np.int32(shape[1])) for f in (lax.div, lax.rem)]


def _is_head(node: Any) -> bool:
    return isinstance(node, Head)


def _fetch(args: Any, batched: Any = None, world: Any = None) -> Any:
    """The arguments as an update gets them: those of `world`, where they are batched."""

    def fetch(arg: Any, has: bool = False) -> Any:
        array, last = (arg.array, [slice(arg.count)]) if _is_head(arg) else (arg, [])
        if has:
            return _take((world, ..., *last), array)
        return array[..., *last] if last else array

    return jax.tree.map(fetch, args, *([] if batched is None else [batched]), is_leaf=_is_head)


def _take(place: Any, array: Array) -> Array:
    return jnp.asarray(array).at[place].get(mode="promise_in_bounds", wrap_negative_indices=False)


def _put(place: Any, array: Array, values: Array) -> Array:
    return jnp.asarray(array).at[place].set(values, mode="drop", wrap_negative_indices=False)


def _block_size(worlds: int, size: int, least: int) -> int:
    # A CPU pays for each world in a block. An accelerator pays mostly for each pass of the loop.
    if jax.default_backend() == "cpu":
        return 1 if least == 1 else min(size, max(32, worlds // 4), least * max(1, worlds // 2048))
    return min(size, max(256, size // 16))


def _pack(mask: Array) -> Array:
    """Bit i of word w is `mask[32 w + i]`. Several times quicker to search than the mask."""
    rows = jnp.pad(mask, (0, -len(mask) % _WORD)).reshape(-1, _WORD).astype(jnp.uint32)
    return jnp.sum(rows << np.arange(_WORD, dtype=np.uint32), axis=1, dtype=jnp.uint32)


def _find_set_bits(words: Array, totals: Array, ranks: Array) -> Array:
    """Where the set bits of these ranks are. `totals` counts them up to each word's end."""
    if len(words) * len(ranks) <= 4096:
        word = jnp.sum(totals <= ranks[:, None], axis=1, dtype=jnp.int32)
    elif jax.default_backend() != "cpu":
        word = jnp.searchsorted(totals, ranks, "right", method="scan_unrolled").astype(jnp.int32)
    else:  # first the run of 32 words, and then the word in it
        runs = jnp.pad(totals, (0, -len(totals) % _WORD), mode="edge").reshape(-1, _WORD)
        run = jnp.sum(runs[:-1, -1] <= ranks[:, None], axis=1, dtype=jnp.int32)
        word = run * _WORD + jnp.sum(_take(run, runs) <= ranks[:, None], axis=1, dtype=jnp.int32)
    within = jnp.minimum(word, len(words) - 1)
    from_end = _take(within, totals) - ranks
    tails = _take(within, words)[:, None] >> np.arange(1, _WORD, dtype=np.uint32)
    later = lax.population_count(tails).astype(jnp.int32)
    return word * _WORD + jnp.sum(later >= from_end[:, None], axis=1, dtype=jnp.int32)
