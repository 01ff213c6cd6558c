import jax
import numpy as np
import pytest
from scipy import stats
from support import KEY

from jaxsim.core import random

COUNT = 200_000

KEY_SETS = {
    "counted seeds": lambda: jax.vmap(jax.random.key)(np.arange(COUNT)),
    "one split": lambda: random.keys(KEY, COUNT),
    "a chain": lambda: jax.lax.scan(lambda key, _: random.split(key), KEY, length=COUNT)[1],
}


@pytest.mark.parametrize("source", KEY_SETS)
def test_draws_are_uniform_and_independent(source):
    def draws(key):
        one, other = random.split(key)
        return *random.below(one, 16, (2,)), random.below(other, 16)

    a, b, c = map(np.asarray, jax.vmap(draws)(KEY_SETS[source]()))
    # Within a stream, between sibling keys, and between neighbouring keys.
    for first, second in ((a, b), (a, c), (a[::2], a[1::2])):
        assert stats.chisquare(np.bincount(16 * first + second, minlength=256)).pvalue > 1e-3


def test_keys_and_words_do_not_repeat():
    assert len(np.unique(random.bits(KEY, (COUNT,)))) == COUNT
    assert len(np.unique(jax.random.key_data(KEY_SETS["a chain"]()), axis=0)) == COUNT


def test_turns_carry_on_along_one_stream():
    key = jax.random.key(0)
    turns = [random.bits(key, (2, 3), turn) for turn in range(4)]
    np.testing.assert_array_equal(turns, random.bits(key, (4, 2, 3)))


def test_uniform_fills_the_open_interval():
    values = np.asarray(random.uniform(KEY, (COUNT,)))
    assert 0 < values.min() < values.max() < 1
    assert stats.kstest(values, "uniform").pvalue > 1e-3


def test_choose_takes_allowed_entries_equally_often():
    allowed = np.array([[True, False, True], [False, False, True]])
    counts = np.bincount(jax.vmap(random.choose, (0, None))(random.keys(KEY, 9000), allowed))
    assert np.flatnonzero(counts).tolist() == [0, 2, 5]
    assert stats.chisquare(counts[counts > 0]).pvalue > 1e-3
