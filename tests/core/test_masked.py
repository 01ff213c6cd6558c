from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from support import assert_same

from jaxsim.core import cells
from jaxsim.core.masked import Head, update_slots, update_where


def double_and_add(mask, value, own, shared, block=8):
    return update_where(mask, lambda x, a, b: 2 * x + a + b, value, own, shared, block=block)


@pytest.mark.parametrize(("size", "block"), [(1, 8), (7, 8), (33, 8), (33, 1), (4500, 8)])
def test_only_masked_worlds_change(size, block):
    rng = np.random.default_rng(size)
    values, own = rng.integers(100, size=(2, size, 3), dtype=np.int32)
    batched = jax.jit(jax.vmap(partial(double_and_add, block=block), (0, 0, 0, None)))
    for share in (0, 0.02, 0.5, 1):
        mask = rng.random(size) < share
        expected = np.where(mask[:, None], 2 * values + own + 5, values)
        assert_same(batched(mask, values, own, np.int32(5)), expected)


def test_nested_and_partly_batched_maps():
    rng = np.random.default_rng(0)
    mask, own = rng.random((4, 40)) < 0.3, rng.integers(9, size=40, dtype=np.int32)
    inner = jax.vmap(double_and_add, (0, None, 0, None))
    shared = np.arange(4, dtype=np.int32)
    result = jax.vmap(inner, (0, None, None, 0))(mask, np.int32(1), own, shared)
    assert_same(result, np.where(mask, 2 + own + shared[:, None], np.int32(1)))


def test_the_work_follows_the_mask():
    calls = []

    def update(x):
        jax.debug.callback(calls.append, x)
        return x + 1

    mask = np.arange(1024) == 700
    jax.vmap(lambda m, x: update_where(m, update, x))(mask, jnp.arange(1024))
    jax.effects_barrier()
    assert 700 in calls
    assert len(calls) < 1024 / 2


def test_cell_access_agrees_with_numpy_under_nested_maps():
    rng = np.random.default_rng(0)
    grids = rng.integers(9, size=(2, 5, 3, 4), dtype=np.int32)
    place = tuple(rng.integers(side, size=(2, 5), dtype=np.int32) for side in (3, 4))
    index = (*np.indices((2, 5)), *place)

    def use(grid, place):
        seven = jnp.int32(7)
        return (
            cells.read(grid, place),
            cells.write(grid, place, seven),
            cells.add(grid, place, seven),
        )

    written, added = grids.copy(), grids.copy()
    written[index], added[index] = 7, grids[index] + 7
    assert_same(jax.vmap(jax.vmap(use))(grids, place), (grids[index], written, added))
    shared = jax.vmap(jax.vmap(cells.read, (None, 0)))(grids[:, 0], place)
    assert_same(shared, grids[index[0], 0, *place])


@pytest.mark.parametrize("worlds", [1, 5, 700])
def test_only_masked_slots_change_and_a_head_is_cut_short(worlds):
    def add(mask, table, extra):
        def update(own, slot, head):
            return own + slot + head.sum()

        return update_slots(mask, update, table, Head(extra, 2), block=128)

    rng = np.random.default_rng(0)
    table, extra = rng.integers(100, size=(2, worlds, 3, 6), dtype=np.int32)
    mask = rng.random((worlds, 6)) < 0.4
    added = np.arange(6) + extra[..., :2].sum((1, 2))[:, None]
    expected = np.int32(table + np.where(mask, added, 0)[:, None])
    assert_same(jax.jit(jax.vmap(add))(mask, table, extra), expected)
    assert_same(jax.jit(add)(mask[0], table[0], extra[0]), expected[0])


def test_an_accelerators_way_of_finding_the_worlds_gives_the_same(monkeypatch):
    monkeypatch.setattr(jax, "default_backend", lambda: "gpu")
    mask, values = np.random.default_rng(0).random(20_001) < 0.1, np.arange(20_001, dtype=np.int32)
    result = jax.vmap(lambda on, x: update_where(on, jnp.negative, x))(mask, values)
    np.testing.assert_array_equal(result, np.where(mask, -values, values))
