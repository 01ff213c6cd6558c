"""What every environment promises. A newly registered id is tested with no change here."""

import os
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass

import contract
import gymnax
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from support import KEY

import jaxsim
from jaxsim.core import random
from jaxsim.core.contract import CHECKS
from jaxsim.core.trees import digest
from jaxsim.envs.maze.env import SmallMaze

# Each check is for the cases up to a rank, and by default for all that are played.
FAMILY, RULES, PLAYED, ALL = range(4)
RANKS = {
    "reset_and_step_agree_in_type": ALL,
    "equal_environments_share_compiled_code": ALL,
    "render_gives_a_picture": RULES,
    "batched_equals_single": FAMILY,
    "one_trace_serves_every_step": FAMILY,
    "the_final_observation_is_that_of_a_step_without_reset": FAMILY,
}
SLOWEST = "jit_equals_eager", "x64_mode_changes_no_value", "both_kinds_of_key_give_the_same_bits"


def rank(name):
    if name in contract.OTHER_VIEWS:
        return ALL if name in contract.UNPLAYED else PLAYED
    if name in contract.FAMILIES or name not in contract.IDS:
        return FAMILY
    return RULES if name in contract.PLAYED else ALL


SMALL = [x for x in contract.CASES if rank(x) == FAMILY and not x.startswith(contract.LARGE)]


def wanted(name, check):
    return name in SMALL if check in SLOWEST else rank(name) <= RANKS.get(check, PLAYED)


def grouped(name, *more):
    return pytest.param(name, *more, marks=pytest.mark.xdist_group(name))


@pytest.mark.parametrize(
    ("name", "check"), [grouped(x, y) for x in contract.CASES for y in CHECKS if wanted(x, y)]
)
def test_the_contract_is_kept(name, check):
    getattr(contract.make(name), check)()


@dataclass(unsafe_hash=True)
class Careless(SmallMaze):
    def begin(self, key, level, params):
        obs, state = super().begin(key, level, params)
        return obs, state.replace(time=jnp.asarray(0))


def test_a_broken_promise_is_named():
    with pytest.raises(AssertionError, match=r"agree_in_type: \.time is weakly typed"):
        jaxsim.check_env(Careless())


@pytest.mark.parametrize("name", [grouped(x) for x in SMALL if x in contract.FAMILIES])
def test_a_new_process_gives_the_same_bits(name):
    command = [sys.executable, contract.__file__, name]
    variables = os.environ | {"PYTHONHASHSEED": "123", "JAX_ENABLE_COMPILATION_CACHE": "false"}
    printed = subprocess.run(command, env=variables, capture_output=True, check=True).stdout
    assert printed.decode().strip() == digest(contract.make(name).results)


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


@pytest.mark.parametrize("name", [*map(grouped, SMALL)])
def test_no_key_is_used_twice(name, monkeypatch):
    case = contract.make(name)
    first_keys, keys, actions = case.inputs()
    params = case.params.replace(max_steps_in_episode=1)

    def episode(first_key, key):
        return case.env.step(key, case.env.reset(first_key, params)[1], actions[0, 0], params)

    assert not repeated_draws(monkeypatch, lambda: episode(first_keys[0], keys[0, 0]))
    with jax.debug_key_reuse(True):
        jax.jit(episode).lower(first_keys[0], keys[0, 0])


@pytest.mark.parametrize("id", jaxsim.registered())
def test_gymnax_makes_the_same_environment(id):
    env = gymnax.make(id)[0]
    assert isinstance(env, gymnax.environments.environment.Environment)
    assert (env, env.name) == (jaxsim.make(id)[0], id)


def test_importing_starts_no_backend():
    # With no such platform, whatever starts a backend fails.
    code = "import jaxsim.adapters, jaxsim.cli.train, jaxsim.cli.bench; jaxsim.cli.main(['list'])"
    variables = os.environ | {"JAX_PLATFORMS": "none"}
    result = subprocess.run([sys.executable, "-c", code], env=variables, capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
    assert all(id.encode() in result.stdout for id in jaxsim.registered())


def test_help_and_the_list_do_not_import_jax():
    code = "import sys, jaxsim.cli; jaxsim.cli.main(['list']); assert 'jax' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
