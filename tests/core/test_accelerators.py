"""The programs that a GPU would get, which differ in places from a CPU's. None is run."""

import jax
import pytest
from families import FAMILIES
from jax.extend.core import subjaxprs
from support import KEY

import jaxsim
from baselines import ppo

pytestmark = pytest.mark.xdist_group("accelerators")
WORLDS = 37  # no other axis is this long


@pytest.fixture(scope="module", autouse=True)
def as_if_on_a_gpu():
    jax.clear_caches()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jax, "default_backend", lambda: "gpu")
        yield
    jax.clear_caches()


def scan_lengths(jaxpr):
    yield from (eqn.params["length"] for eqn in jaxpr.eqns if eqn.primitive.name == "scan")
    for inner in subjaxprs(jaxpr):
        yield from scan_lengths(inner)


def check(function):
    traced = jax.jit(function).trace(KEY)
    text = traced.lower(lowering_platforms=("cuda",)).as_text()
    assert "callback" not in text and "f64" not in text
    lengths = set(scan_lengths(traced.jaxpr.jaxpr))
    assert 3 in lengths and WORLDS not in lengths


@pytest.mark.parametrize("id", FAMILIES.values())
def test_a_rollout_with_pictures_lowers_with_no_loop_over_its_worlds(id):
    env, params = jaxsim.make(id, obs="pixels")
    policy = jaxsim.random_policy(env, params)
    check(lambda key: jaxsim.rollout(env, params, policy, key, num_envs=WORLDS, num_steps=3))


@pytest.mark.parametrize("id", ["Maze-large-v0", "BabyAI-GoToLocal-v0", "Motion2D-p3-v0"])
def test_so_does_ppo(id):
    env, params = jaxsim.make(id)
    config = ppo.preset(env).replace(num_envs=WORLDS, num_steps=3, num_minibatches=1)
    check(lambda key: ppo.train(env, params, config, key))
