import jax
import numpy as np

from jaxsim.core import slots
from jaxsim.core.fusion import interleave, once
from jaxsim.geometry import fixed

DX, DY = np.int16(np.mgrid[-640:641:3, -480:481:3]).reshape(2, -1)
LENGTH, ANGLE = np.hypot(DX, DY), np.arctan2(DX, -DY)


def test_directions_and_lengths_are_close_to_true():
    headings = np.arange(-1024, 2048, dtype=np.int16)
    angles = headings * 2 * np.pi / fixed.TURN
    true = np.array([np.sin(angles), -np.cos(angles)])
    assert abs(np.array(fixed.direction(headings)) / fixed.UNIT - true).max() < 0.04
    assert (abs(fixed.length(DX, DY) - LENGTH) <= 0.07 * LENGTH + 1).all()


def test_within_is_exact_across_the_whole_field():
    for reach in (1, 15, fixed.MAX_REACH):
        np.testing.assert_array_equal(fixed.within(DX, DY, reach), reach > LENGTH)


def test_the_octant_is_the_nearest_compass_direction():
    error = (ANGLE - np.pi / 4 * np.array(fixed.octant(DX, DY)) + np.pi) % (2 * np.pi) - np.pi
    assert np.degrees(abs(error)).max() < 22.7


def test_a_turn_goes_the_shorter_way():
    for heading in np.int16([0, 200, 640]):
        off = np.sin(ANGLE - heading * 2 * np.pi / fixed.TURN)
        turn = fixed.turn_towards(fixed.direction(heading), DX, DY, np.int16(20))
        clear = (abs(off) > 0.2) & (LENGTH > 20)
        np.testing.assert_array_equal(turn[clear], 20 * np.sign(off[clear]))


def test_sums_over_slots_match_numpy():
    rng = np.random.default_rng(0)
    for count in (5, 16, 96):
        values = rng.integers(-99, 99, count, np.int16)
        found = [f(values) for f in (slots.total, slots.least, slots.union)]
        assert found == [values.sum(), values.min(), np.bitwise_or.reduce(values)]
        true = np.flatnonzero(values > 0)
        assert (slots.first(values > 0), slots.last(values > 0)) == (true[0], true[-1])
        assert (slots.first(values > 99), slots.last(values > 99)) == (count, -1)


def test_the_hints_to_the_compiler_change_no_value():
    values = np.arange(-(2**15), 2**15).astype(np.int16)
    for array in (values, values.astype(np.uint8), values > 5):
        np.testing.assert_array_equal(jax.jit(once)(array), array, strict=True)
    np.testing.assert_array_equal(interleave([DX, DY, -DX]), np.stack([DX, DY, -DX], -1))
