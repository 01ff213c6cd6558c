"""The rules of Animal-AI's Braitenberg agent: go to food that a ray sees, and back away from red.

They work in JAX for the baseline, and in NumPy for the low-level API.
"""

from typing import Any

import numpy as np

from jaxsim.envs.arena.kinds import Label
from jaxsim.envs.arena.state import BACK, FORWARD, LEFT, RIGHT
from jaxsim.geometry.spatial import namespace

VERSIONS = ("6.2.0", "tutorial")


def react(label: Any, previous: Any, version: str) -> Any:
    """The action for what each ray sees. The first rule that matches wins."""
    xp, number, tutorial = namespace(label, previous), np.arange(len(label)), version == "tutorial"
    ahead, left, right = number == 0, (number > 0) & (number % 2 == 0), number % 2 == 1
    toward = FORWARD if tutorial else 0
    food = (ahead, FORWARD), (left, toward + LEFT), (right, toward + RIGHT)
    red = (ahead, BACK), (left, BACK + LEFT), (right, BACK + RIGHT)
    rules = [
        (xp.any(side & (label == seen.value)), action)
        for seen, rows in ((Label.GOOD_MULTI, food), (Label.GOOD, food), (Label.BAD, red))
        for side, action in rows
    ]
    rules.append(((previous == 0) | (previous == BACK), LEFT))
    return xp.select(*map(list, zip(*rules, strict=True)), previous if tutorial else 0)
