"""The cases of the contract test, and the short game that it plays in each.

Run as a script, it prints a digest of that game for the id that it is given.
"""

import hashlib
import sys
from functools import partial

import jax
import numpy as np
from support import THOROUGH

import jaxsim
from jaxsim import wrappers
from jaxsim.core.registry import representatives

WORLDS, STEPS, TIME_LIMIT = 12, 10, 3


def _wrapped(wrapper, **options):
    env, params = jaxsim.make("Maze-small-v0", **options)
    return wrapper(env), params


# To save time, one id stands for its class in the tests of types, and one for its family in those
# that play. Some more are played for the mechanics that they add, but skip the slowest tests.
_GO_TO = "BabyAI-GoToLocal-v0"
_MECHANICS = [
    *("BabyAI-PutNextS5N2Carrying-v1", "BabyAI-OpenDoorDebug-v0", "BabyAI-MiniBossLevel-v0"),
    *("Room-v0", "Labyrinth-v0", "Obstruction3D-o2-v0"),
]
_CLASSES = [_GO_TO if id.startswith("BabyAI") else id for id in representatives()]
_FIRSTS = list({type(jaxsim.make(id)[0]).__module__: id for id in reversed(_CLASSES)}.values())
FAMILIES, PLAYED, IDS = _FIRSTS, _FIRSTS + _MECHANICS, _CLASSES + _MECHANICS
# These take a minute or more to run one operation at a time, or to compile once more.
LARGE = ("Arena", "Emberwake", "BabyAI", "Motion3D", "Sokoban")
UNPLAYED = ("Arena-v0-both", "BabyAI-GoToLocal-v0-grid")  # they are much like others that are
if THOROUGH:
    IDS = PLAYED = FAMILIES = jaxsim.registered()
    LARGE = UNPLAYED = ()
OTHER_VIEWS = {
    f"{id}-{obs}": partial(jaxsim.make, id, obs=obs)
    for id in _FIRSTS
    for obs in jaxsim.make(id)[0].obs_kinds[1:]
}


def _cases():
    """Every id, every kind of observation of each family, a pool and every wrapper."""
    cases = {id: partial(jaxsim.make, id) for id in IDS} | OTHER_VIEWS
    cases["pool"] = partial(jaxsim.make, "Maze-small-v0", pool=100)
    for wrapper in wrappers.Wrapper.__subclasses__():
        cases[wrapper.__name__] = partial(_wrapped, wrapper)
    return cases


CASES = _cases()


def make(case):
    env, params = CASES[case]()
    return env, params.replace(max_steps_in_episode=TIME_LIMIT)


def inputs(env, params, new_key=jax.random.key):
    """Keys to reset with (WORLDS,), and keys and actions to step with (STEPS, WORLDS)."""
    keys = jax.random.split(new_key(7), (STEPS + 1, WORLDS))
    policy = jaxsim.random_policy(env, params)
    draw = jax.vmap(jax.vmap(lambda key: policy.act((), key, None, None)[1]))
    return keys[0], keys[1:], draw(jax.random.split(new_key(8), (STEPS, WORLDS)))


def play(reset, step, params, first_key, keys, actions):
    """What reset returned, and what each step returned."""
    results = [reset(first_key, params)]
    for key, action in zip(keys, actions, strict=True):
        results.append(step(key, results[-1][1], action, params))
    return jax.device_get(results)


def play_batch(env, params, new_key=jax.random.key):
    reset, step = jax.vmap(env.reset, (0, None)), jax.vmap(env.step, (0, 0, 0, None))
    return play(reset, step, params, *inputs(env, params, new_key))


def digest(results):
    arrays = map(np.ascontiguousarray, jax.tree.leaves(results))
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()


if __name__ == "__main__":
    print(digest(play_batch(*make(sys.argv[1]))))
