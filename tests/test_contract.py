"""What every environment promises. A newly registered id is tested with no change here."""

import copy
import os
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import contract
import gymnax
import jax
import numpy as np
import pytest
from support import KEY, assert_same

import jaxsim
from jaxsim.core import random
from jaxsim.core.policy import is_discrete


@dataclass
class Case:
    name: str
    env: Any
    params: Any

    @cached_property
    def results(self):
        if self.name in jaxsim.registered() and self.name not in contract.PLAYED:
            pytest.skip("another id of its family stands in, unless JAXSIM_TEST_ALL is set")
        if self.name in contract.UNPLAYED:
            pytest.skip("other views stand in, unless JAXSIM_TEST_ALL is set")
        return contract.play_batch(self.env, self.params)


@pytest.fixture(
    scope="module",
    params=[pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in contract.CASES],
)
def case(request):
    return Case(request.param, *contract.make(request.param))


@pytest.fixture
def thorough(case):
    """For the tests that play, and so compile."""
    return case.results


@pytest.fixture
def own_rules(case, thorough):
    """For those of them that the kind of observation has no bearing on."""
    if case.name in contract.OTHER_VIEWS:
        pytest.skip("the default observation stands in")


@pytest.fixture
def own_family(case, own_rules):
    """For those that mostly test the base classes, which a family shares."""
    if case.name in jaxsim.registered() and case.name not in contract.FAMILIES:
        pytest.skip("another id of its family stands in, unless JAXSIM_TEST_ALL is set")


@pytest.fixture
def small(case):
    """For the very slowest."""
    if case.name.startswith(contract.LARGE):
        pytest.skip("too slow for every run, unless JAXSIM_TEST_ALL is set")


def assert_close(one, other):
    """Integers agree to the bit. Floats may round differently in different programs."""

    def check(a, b):
        if np.issubdtype(np.asarray(a).dtype, np.floating):
            np.testing.assert_allclose(a, b, rtol=1e-4, atol=1e-4, strict=True)
        else:
            assert_same(a, b)

    jax.tree.map(check, one, other)


def play_alone(case, world, steps=contract.STEPS):
    first_keys, keys, actions = contract.inputs(case.env, case.params)
    own = first_keys[world], keys[:steps, world], actions[:steps, world]
    return contract.play(case.env.reset, case.env.step, case.params, *own)


def slot(results, world):
    return jax.tree.map(lambda x: x[world], results)


def test_a_repeat_gives_the_same_bits(case, thorough):
    assert_same(contract.play_batch(*contract.make(case.name)), case.results)


def test_a_new_process_gives_the_same_bits(case, small):
    if case.name not in contract.FAMILIES:
        pytest.skip("one id of each family stands in, unless JAXSIM_TEST_ALL is set")
    command = [sys.executable, contract.__file__, case.name]
    variables = os.environ | {"PYTHONHASHSEED": "123"}
    printed = subprocess.run(command, env=variables, capture_output=True, check=True).stdout
    assert printed.decode().strip() == contract.digest(case.results)


def test_batched_equals_single(case, own_family):
    for world in range(contract.WORLDS):
        assert_close(play_alone(case, world), slot(case.results, world))


def test_jit_equals_eager(case, small, own_family):
    with jax.disable_jit():
        eager = play_alone(case, 0, contract.TIME_LIMIT)
    assert_close(eager, slot(case.results[: len(eager)], 0))


def test_one_trace_serves_every_step(case, own_family):
    traces = []

    @jax.jit
    def step(*args):
        traces.append(1)
        return case.env.step(*args)

    first_keys, keys, actions = contract.inputs(case.env, case.params)
    state = case.env.reset(first_keys[0], case.params)[1]
    for time, (key, action) in enumerate(zip(keys[:, 0], actions[:, 0], strict=True)):
        params = case.params.replace(max_steps_in_episode=2 + time % 2)
        state = step(key, state, action, params)[1]
    assert len(traces) == 1


def test_reset_and_step_agree_in_type(case):
    def types(tree):
        return jax.tree.map(lambda x: (x.shape, x.dtype, x.weak_type), tree)

    action = contract.inputs(case.env, case.params)[2][0, 0]
    first = jax.eval_shape(case.env.reset, KEY, case.params)
    for step in (case.env.step, case.env.step_env):
        obs, state, reward, *flags, info = jax.eval_shape(step, KEY, first[1], action, case.params)
        assert types((obs, state)) == types(first)
        assert types(reward) == ((), np.float32, False)
        assert {types(flag) for flag in (*flags, info["success"])} == {((), np.dtype(bool), False)}
    for leaf in jax.tree.leaves(first):
        assert not leaf.weak_type
        assert not jax.dtypes.issubdtype(leaf.dtype, jax.dtypes.prng_key)


def test_x64_mode_changes_no_type(case, thorough):
    _, keys, actions = contract.inputs(case.env, case.params)
    inputs = keys[0, 0], slot(case.results[0][1], 0), actions[0, 0], case.params
    with jax.enable_x64():
        lowered = jax.jit(case.env.step).lower(*inputs)
    types = (jax.tree.map(lambda x: x.dtype, each) for each in (lowered.out_info, case.results[1]))
    assert next(types) == next(types)


def test_x64_mode_changes_no_value(case, small, own_family):
    with jax.enable_x64():
        assert_close(contract.play_batch(*contract.make(case.name)), case.results)


def test_both_kinds_of_key_give_the_same_bits(case, small, own_family):
    assert_same(contract.play_batch(case.env, case.params, jax.random.PRNGKey), case.results)


def repeated_draws(monkeypatch, function):
    """JAX's own checker cannot see into `jaxsim.core.random`, so watch what that draws."""
    drawn, bits_at = Counter(), random.bits_at

    def note(words, counters):
        drawn.update((*words.tolist(), counter) for counter in np.ravel(counters).tolist())

    def watched(key, counter):
        jax.debug.callback(note, jax.random.key_data(key), counter)
        return bits_at(key, counter)

    with monkeypatch.context() as patch, jax.disable_jit():
        patch.setattr(random, "bits_at", watched)
        function()
        jax.effects_barrier()
    assert drawn
    return [draw for draw, count in drawn.items() if count > 1]


def test_the_watch_on_draws_sees_a_reused_key(monkeypatch):
    assert repeated_draws(monkeypatch, lambda: (random.uniform(KEY), random.below(KEY, 3)))


def test_no_key_is_used_twice(case, small, own_family, monkeypatch):
    first_keys, keys, actions = contract.inputs(case.env, case.params)
    params = case.params.replace(max_steps_in_episode=1)

    def episode(first_key, key):
        return case.env.step(key, case.env.reset(first_key, params)[1], actions[0, 0], params)

    assert not repeated_draws(monkeypatch, lambda: episode(first_keys[0], keys[0, 0]))
    with jax.debug_key_reuse(True):
        jax.jit(episode).lower(first_keys[0], keys[0, 0])


def test_successive_episodes_differ(case):
    for world in range(contract.WORLDS):
        first, *steps = slot(case.results, world)
        starts = [first[1]] + [step[1] for step in steps if step[3] or step[4]]
        levels = {contract.digest(getattr(state, "unwrapped", state)) for state in starts}
        assert len(starts) > 3
        assert len(levels) > 2


def test_the_final_observation_is_that_of_a_step_without_reset(case, own_family):
    _, keys, actions = contract.inputs(case.env, case.params)
    advance = jax.jit(jax.vmap(case.env.advance, (0, 0, 0, None)))
    for time, (before, after) in enumerate(zip(case.results, case.results[1:], strict=False)):
        obs, _, _, terminated, truncated, info = after
        bare = advance(keys[time], before[1], actions[time], case.params)
        assert_close(info["final_observation"], bare[0])
        going = ~(terminated | truncated)
        assert_close(slot(obs, going), slot(jax.device_get(bare[0]), going))
        assert not after[1].time[~going].any()


def test_observations_lie_in_their_space(case):
    space = case.env.observation_space(case.params)
    finals = [step[5]["final_observation"] for step in case.results[1:]]

    def check(space, obs):
        assert (obs.shape[1:], obs.dtype) == (space.shape, space.dtype)
        low, high = (0, space.n - 1) if is_discrete(space) else (space.low, space.high)
        assert np.all((low <= obs) & (obs <= high))

    for obs in [result[0] for result in case.results] + finals:
        jax.tree.map(check, getattr(space, "spaces", space), obs)


def test_render_gives_a_picture(case, own_rules):
    frame = jax.jit(case.env.render)(slot(case.results[0][1], 0), case.params)
    assert (frame.dtype, frame.ndim, frame.shape[-1]) == (np.uint8, 3, 3)
    assert frame.min() < frame.max()


def test_equal_environments_share_compiled_code(case):
    for twin in (copy.deepcopy(case.env), contract.make(case.name)[0]):
        assert (twin, hash(twin)) == (case.env, hash(case.env))


def test_the_step_lowers_for_a_gpu_with_no_host_calls(case, thorough):
    _, keys, actions = contract.inputs(case.env, case.params)
    step = jax.jit(jax.vmap(case.env.step, (0, 0, 0, None)))
    traced = step.trace(keys[0], case.results[0][1], actions[0], case.params)
    text = traced.lower(lowering_platforms=("cuda",)).as_text()
    assert "callback" not in text
    assert "f64" not in text


@pytest.mark.parametrize("id", jaxsim.registered())
def test_gymnax_makes_the_same_environment(id):
    env = gymnax.make(id)[0]
    assert isinstance(env, gymnax.environments.environment.Environment)
    assert (env, env.name) == (jaxsim.make(id)[0], id)


def test_importing_starts_no_backend():
    # With no such platform, whatever starts a backend fails.
    code = "import jaxsim, baselines, jaxsim.cli; jaxsim.cli.main(['list'])"
    variables = os.environ | {"JAX_PLATFORMS": "none"}
    result = subprocess.run([sys.executable, "-c", code], env=variables, capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
    assert all(id.encode() in result.stdout for id in jaxsim.registered())
