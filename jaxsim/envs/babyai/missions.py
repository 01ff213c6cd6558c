"""Tie a sentence to the things of a level."""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.envs.babyai import language
from jaxsim.envs.babyai.language import Sentence
from jaxsim.envs.babyai.state import EMPTY, HELD, BabyAIState, Mission, Things
from jaxsim.envs.babyai.verbs import GO, NO_CLAUSE, OPEN, PICK, PUT
from jaxsim.geometry import grids


class Scene(NamedTuple):
    """A level with no mission yet. The fields are those of the state and of its things."""

    grid: Array
    codes: Array
    cells: Array
    cell: Array
    direction: Array


def matches(scene: Scene, room_size: int, descriptions: Array) -> Array:
    """bool (..., N): the things on the grid that each description fits."""
    width, pitch = scene.grid.shape[1], room_size - 1
    y, x = jnp.divmod(scene.cells.astype(jnp.int32), width)
    own_y, own_x = jnp.divmod(scene.cell.astype(jnp.int32), width)
    top, left = own_y // pitch * pitch, own_x // pitch * pitch
    in_room = (top <= y) & (y <= top + pitch) & (left <= x) & (x <= left + pitch)
    down, across = jnp.asarray(grids.STEPS)[scene.direction]
    front = (x - own_x) * across + (y - own_y) * down
    right = (y - own_y) * across - (x - own_x) * down
    sides = (right < 0) << 1 | (right > 0) << 2 | (front > 0) << 3 | (front < 0) << 4
    places = jnp.where(scene.cells >= 0, 1 | jnp.where(in_room, sides, 0), 0)
    return language.matches(descriptions, scene.codes, places)


def begin(scene: Scene, room_size: int, sentence: Sentence, max_steps: int | None) -> BabyAIState:
    """The first state. With no `max_steps`, each trip of the mission may cross every room."""
    named = matches(scene, room_size, sentence.descriptions) & sentence.used[..., None]
    number = np.arange(len(sentence.verbs))
    bits = np.left_shift(1, np.add.outer(number, [0, 4])).astype(np.uint8)

    def clauses(chosen: Array) -> Array:
        return jnp.sum(jnp.where(chosen, bits[:, 0], 0), dtype=jnp.uint8)

    rooms = np.prod((np.array(scene.grid.shape) - 1) // (room_size - 1)).item()
    trips = jnp.sum(sentence.used, dtype=jnp.int32)
    verbs = {"go": GO, "pick": PICK, "open": OPEN, "put": PUT}
    mission = Mission(
        language.write(sentence, named.sum(-1)),
        **{name: clauses(sentence.verbs == verb) for name, verb in verbs.items()},
        strict=clauses(sentence.strict),
        first=clauses(sentence.after == (number >= len(number) // 2)),
        max_steps=trips * room_size**2 * rooms if max_steps is None else jnp.int32(max_steps),
    )
    names = jnp.sum(jnp.where(named, bits[..., None], 0), axis=(0, 1), dtype=jnp.uint8)
    return BabyAIState(
        grid=scene.grid,
        things=Things(scene.codes, scene.cells, scene.cells, names),
        cell=scene.cell,
        direction=scene.direction,
        carrying=jnp.uint8(EMPTY),
        mission=mission,
        pending=clauses(sentence.verbs != NO_CLAUSE),
        failed=jnp.bool_(False),
        time=jnp.int32(0),
    )


def holding_subject(state: BabyAIState) -> BabyAIState:
    """With the one thing that the first clause is about in the agent's hand."""
    things, chosen = state.things, state.things.named & 1 == 1
    cell, code = (jnp.sum(x, where=chosen, dtype=x.dtype) for x in (things.cell, things.code))
    return state.replace(
        grid=jnp.where(grids.numbers(state.grid.shape) == cell, EMPTY, state.grid),
        things=things.replace(cell=jnp.where(chosen, HELD, things.cell)),
        carrying=code,
    )
