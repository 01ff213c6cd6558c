"""Hand-built positions of Emberwake, and a way to play on from them."""

import jax
import numpy as np
from support import KEY

import jaxsim
from jaxsim.envs.emberwake import files, rules
from jaxsim.envs.emberwake import state as s
from jaxsim.envs.emberwake.config import PRESETS, Config

ENV, PARAMS = jaxsim.make("Emberwake-v0", preset="training")
STILL, UP, UP_RIGHT, RIGHT, DOWN_RIGHT, DOWN, DOWN_LEFT, LEFT, UP_LEFT = range(9)
CONFIG = PRESETS["training"]

_step = jax.jit(ENV.step_env)


def heading(compass):
    return (compass - 1) * 128


def tuned(**sections):
    """Params with some numbers changed, as in `tuned(gun={"speed": 720})`."""
    changed = {name: part | sections.get(name, {}) for name, part in CONFIG.model_dump().items()}
    return PARAMS.replace(rules=Config(**changed).pack())


def scene(heat=0, **plan):
    """An empty level whose arrays can be written to. The beacons are far off in two corners."""
    plan = {"start": [320, 240], "beacons": [[30, 30], [610, 30]], "pace": 0.0} | plan
    state = _begin(files.build_level(files.LevelPlan(**plan), 1))
    state = jax.tree.map(np.array, state)
    state.skiff.heat[...] = heat << s.HEAT
    return state


@jax.jit
def _begin(level):
    return rules.begin(level, 3)


def add(state, name, x, y, facing=LEFT, **fields):
    """Put a creature in the first free slot of its home, and return the slot."""
    home, creatures, numbers = s.HOMES[name], state.creatures, getattr(CONFIG, name)
    slot = home.start + int(np.argmin(creatures.kind[home] != s.NOTHING))
    values = {"kind": s.KINDS.index(name), "x": 16 * x, "y": 16 * y, "heading": heading(facing)}
    values |= {"radius": numbers.radius, "speed": round(numbers.speed * 16 / 30), "timer": 0}
    for field, value in (values | fields).items():
        getattr(creatures, field)[slot] = value
    if name == "coil":
        state.trails.x[:, slot - home.start], state.trails.y[:, slot - home.start] = 16 * x, 16 * y
    return slot


def mark(markers, x, y, life=90):
    """Put an ember or a pod in the first free slot."""
    slot = int(np.argmin(markers.life > 0))
    markers.x[slot], markers.y[slot], markers.life[slot] = 16 * x, 16 * y, life
    return slot


def history(state, ticks, move=STILL, aim=STILL, params=PARAMS):
    """The state after each tick, stacked, with the rewards and the endings."""
    steps = []
    for tick in range(int(state.time), int(state.time) + ticks):
        key = jax.random.fold_in(KEY, tick)
        _, state, reward, ended, _ = _step(key, state, np.int32(9 * move + aim), params)
        steps.append(jax.device_get((state, reward, ended)))
    return jax.tree.map(lambda *each: np.stack(each), *steps)


def run(state, ticks=1, move=STILL, aim=STILL, params=PARAMS):
    """The last state."""
    return at(history(state, ticks, move, aim, params)[0], -1)


def at(states, index):
    return jax.tree.map(lambda x: np.array(x[index]), states)


def place(thing, slot=None):
    """x and y in pixels, on the last axis."""
    places = np.stack([thing.x, thing.y], -1) / 16
    return places if slot is None else places[..., slot, :]


def heat(thing):
    return thing.heat / 2**s.HEAT


def count(state, name):
    return np.sum(state.creatures.kind == s.KINDS.index(name), axis=-1)
