"""Helpers that several test files share."""

import json
import os
from collections import deque
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest

ROOT = Path(__file__).parents[1]
MAPS = ROOT / "examples" / "maps"
SI2_MAPS = ROOT.parent / "shared" / "data" / "si2"
# The fifth maze walls its target off unless the edges wrap, and its file says that they do not.
SI2_MAZES = [SI2_MAPS / f"maze0{number}.json" for number in range(4)]
SI2_ROOMS = [SI2_MAPS / f"room0{number}.json" for number in range(5)]
BOXOBAN = ROOT.parent / "shared" / "data" / "boxoban"
KEY = jax.random.key(0)

THOROUGH = bool(os.environ.get("JAXSIM_TEST_ALL"))

slow = pytest.mark.skipif(not THOROUGH, reason="slow; set JAXSIM_TEST_ALL=1 to run it")
needs_boxoban = pytest.mark.skipif(not BOXOBAN.is_dir(), reason="Boxoban's levels are not here")
needs_si2_maps = pytest.mark.skipif(not SI2_MAPS.is_dir(), reason="SI2's own maps are not here")


def assert_same(one, other):
    """Equal trees, to the bit and the dtype."""
    jax.tree.map(lambda a, b: np.testing.assert_array_equal(a, b, strict=True), one, other)


def keys(count, seed=0):
    return jax.random.split(jax.random.key(seed), count)


def map_data(rows, **changes):
    """An SI2 map from rows of text: # is an obstacle, S the start and T the target."""
    places = {mark: [x, y] for y, row in enumerate(rows) for x, mark in enumerate(row)}
    data = {
        "width": len(rows[0]),
        "height": len(rows),
        "type": "maze" if "T" in places else "room",
        "grid": [["obstacle" if mark == "#" else "floor" for mark in row] for row in rows],
        "start": places["S"],
        "target": places.get("T"),
    }
    return {key: value for key, value in (data | changes).items() if value is not None}


def write_map(path, rows, **changes):
    path.write_text(json.dumps(map_data(rows, **changes)))
    return path


def play(env, params, actions):
    """Reset, then take the actions without auto-reset. Returns each step's five values."""
    state, steps = env.reset(KEY, params)[1], []
    step = jax.jit(env.step_env)
    for action in actions:
        steps.append(step(KEY, state, jnp.asarray(action), params))
        state = steps[-1][1]
    return steps


def search(walls, start, wrap=False):
    """Moves from `start` to each cell it reaches, by a search that shares no code with ours."""
    walls = np.asarray(walls).tolist()
    height, width = len(walls), len(walls[0])
    start = tuple(int(x) for x in start)
    found, queue = {start: 0}, deque([start])
    while queue:
        row, col = here = queue.popleft()
        for r, c in ((row - 1, col), (row + 1, col), (row, col - 1), (row, col + 1)):
            r, c = (r % height, c % width) if wrap else (r, c)
            if 0 <= r < height and 0 <= c < width and not walls[r][c] and (r, c) not in found:
                found[r, c] = found[here] + 1
                queue.append((r, c))
    return found
