"""The 2D kinematic environments. They share every rule, and differ in their task."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core.environment import Box, Params, Step
from jaxsim.core.errors import check_int
from jaxsim.core.kinematic import KinematicEnvironment
from jaxsim.core.masked import one_by_one
from jaxsim.envs.kinematic2d import drawing, rules
from jaxsim.envs.kinematic2d.robot import ACTION_HIGH, ACTION_LOW, ACTION_NAMES
from jaxsim.envs.kinematic2d.state import KinematicState
from jaxsim.envs.kinematic2d.task import Task
from jaxsim.envs.kinematic2d.tasks import hook, motion, obstruction, retrieval, stick, storage


@dataclass(unsafe_hash=True, kw_only=True)
class Kinematic2D(KinematicEnvironment[KinematicState]):
    """An action is (dx, dy, dtheta, darm, vacuum)."""

    action_names = ACTION_NAMES

    @property
    def feature_names(self) -> tuple[str, ...]:
        return self.task.layout.names

    @property
    def constants(self) -> np.ndarray:
        layout = self.task.layout
        usual = layout.vector(self.task.body.at_rest(0, 0, 0), layout.template)
        return np.where(layout.constant, usual, np.nan)

    def restore(self, vector: Array) -> KinematicState:
        return _state_from(self.task, vector)

    def is_stuck(self, state: KinematicState) -> Array:
        return rules.attempt(self.task, state, state.robot, carrying=False)[1]

    def is_refused(self, state: KinematicState, action: Any, params: Params | None = None) -> Array:
        """Whether the action would collide, and so change nothing."""
        return _is_refused(self.task, state, action)

    def generate(self, key: Array) -> Array:
        generate = partial(_generate, self.task)
        return (one_by_one(generate) if self.reset_block == 1 else generate)(key)

    def step_env(
        self, key: Array, state: KinematicState, action: Any, params: Params | None = None
    ) -> Step[KinematicState]:
        task, after = self.task, rules.step(self.task, state, action)
        solved = task.solved(after)
        # As in KinDER, only the tasks with buttons make the last step free.
        reward = jnp.float32(solved & bool(task.layout.buttons)) - 1
        if self.reward == "shaped":
            progress = task.distance_left(state) - jnp.where(solved, 0, task.distance_left(after))
            reward += progress / ACTION_HIGH[0]
        return self.get_obs(after), after, reward, solved, {"success": solved}

    def get_obs(
        self, state: KinematicState, params: Params | None = None, key: Any = None
    ) -> Array:
        if self.obs == "pixels":
            return drawing.draw(self.task, state, self.pixels, self.grayscale)
        return self.task.layout.vector(state.robot, state.features)

    def render(self, state: KinematicState, params: Params | None = None) -> Array:
        return _render(self.task, state)

    def action_space(self, params: Params | None = None) -> Box:
        return Box(ACTION_LOW, ACTION_HIGH, ACTION_LOW.shape, jnp.float32)


@jax.jit(static_argnums=0)  # traced once, for both reset and step
def _generate(task: Task, key: Array) -> Array:
    layout, (robot, rects) = task.layout, task.sample(key)
    return layout.vector(robot, layout.write(layout.template, rects))


@jax.jit(static_argnums=0)
def _state_from(task: Task, vector: Array) -> KinematicState:
    return rules.begin(task, *task.layout.split(vector))


@jax.jit(static_argnums=0)
def _is_refused(task: Task, state: KinematicState, action: Array) -> Array:
    return rules.attempt(task, state, task.body.after(state.robot, action))[1]


@jax.jit(static_argnums=0)
def _render(task: Task, state: KinematicState) -> Array:
    return drawing.draw(task, state, drawing.viewing_resolution(task))


@dataclass(unsafe_hash=True, kw_only=True)
class Motion2D(Kinematic2D):
    num_passages: int

    def make_task(self) -> Task:
        # With more, the robot would not fit between two walls.
        return motion.Motion(check_int("num_passages", self.num_passages, 0, 8))


@dataclass(unsafe_hash=True, kw_only=True)
class Obstruction2D(Kinematic2D):
    num_obstructions: int

    def make_task(self) -> Task:
        # With more, hardly any drawn scene is free of overlaps.
        return obstruction.Obstruction(check_int("num_obstructions", self.num_obstructions, 0, 6))


@dataclass(unsafe_hash=True, kw_only=True)
class ClutteredRetrieval2D(Kinematic2D):
    reset_block = 1

    num_obstructions: int

    def make_task(self) -> Task:
        return retrieval.Retrieval(check_int("num_obstructions", self.num_obstructions, 0, 50))


@dataclass(unsafe_hash=True, kw_only=True)
class ClutteredStorage2D(Kinematic2D):
    num_blocks: int

    def make_task(self) -> Task:
        # With more, the opening would be wider than the room.
        count = check_int("num_blocks", self.num_blocks, 1, 31)
        if count % 2 == 0:
            raise ValueError(
                f"num_blocks must be odd, not {count}: half of the rest start in the shelf."
            )
        return storage.Storage(count)


@dataclass(unsafe_hash=True, kw_only=True)
class StickButton2D(Kinematic2D):
    num_buttons: int

    def make_task(self) -> Task:
        return stick.StickButton(check_int("num_buttons", self.num_buttons, 1, 100))


class PushPullHook2D(Kinematic2D):
    def make_task(self) -> Task:
        return hook.PushPullHook()
