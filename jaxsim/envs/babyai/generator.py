"""Draw a recipe's level again and again, until it is sound."""

from functools import partial

import jax
import jax.numpy as jnp
from jax import Array, lax

from jaxsim.core import random
from jaxsim.envs.babyai import missions, recipes
from jaxsim.envs.babyai.catalogue import TASKS, Task
from jaxsim.envs.babyai.draft import Draft
from jaxsim.envs.babyai.language import Sentence
from jaxsim.envs.babyai.missions import Scene
from jaxsim.envs.babyai.rooms import Rooms
from jaxsim.envs.babyai.state import BabyAIState
from jaxsim.envs.babyai.verbs import PUT


@jax.jit(static_argnums=0)
def generate(name: str, key: Array) -> BabyAIState:
    task = TASKS[name]
    attempt = jax.jit(partial(_attempt, task))  # so that it is traced once

    def redraw(carry: tuple) -> tuple:
        return carry[0] + 1, *attempt(key, carry[0])

    blank = jax.tree.map(jnp.zeros_like, jax.eval_shape(attempt, key, jnp.int32(0)))
    *_, scene, sentence = lax.while_loop(lambda carry: ~carry[1], redraw, (jnp.int32(0), *blank))
    state = missions.begin(scene, task.plan.size, sentence, task.max_steps)
    return missions.holding_subject(state) if task.carrying else state


def _attempt(task: Task, key: Array, number: Array) -> tuple[Array, Scene, Sentence]:
    draft = Draft(random.fold_in(key, number), Rooms(*task.plan))
    sentence = getattr(recipes, task.recipe)(draft, **task.options)
    scene = draft.scene
    if task.trips > 1:  # only then can it have a PUT
        draft.require(~_already_put(scene, task.plan.size, sentence))
    return draft.accepted, scene, sentence


def _already_put(scene: Scene, room_size: int, sentence: Sentence) -> Array:
    """Whether something to be put next to another thing is next to it, or is that thing."""
    named = missions.matches(scene, room_size, sentence.descriptions)
    gap = jnp.abs(scene.cells[:, None] - scene.cells)
    near = (gap <= 1) | (gap == scene.grid.shape[1])
    clash = jnp.any(named[:, 0, :, None] & named[:, 1, None, :] & near, axis=(1, 2))
    return jnp.any(clash & (sentence.verbs == PUT))
