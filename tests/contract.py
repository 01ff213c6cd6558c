"""The cases of the contract test.

Run as a script, it prints a digest of the game of the id that it is given.
"""

import sys
from functools import lru_cache, partial

from support import THOROUGH

import jaxsim
from jaxsim import wrappers
from jaxsim.core.contract import Contract
from jaxsim.core.registry import representatives
from jaxsim.core.trees import digest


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


@lru_cache(maxsize=2)
def make(case):
    return Contract(*CASES[case]())


if __name__ == "__main__":
    print(digest(make(sys.argv[1]).results))
