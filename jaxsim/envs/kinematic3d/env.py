"""The 3D kinematic environments. They share every rule, and differ in their task."""

from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core.environment import Box, Params, Step
from jaxsim.core.errors import check_flag, check_int
from jaxsim.core.kinematic import KinematicEnvironment
from jaxsim.envs.kinematic3d import arm, drawing, rules
from jaxsim.envs.kinematic3d.state import State3D
from jaxsim.envs.kinematic3d.task import ROBOT_LENGTH, Task
from jaxsim.envs.kinematic3d.tasks import motion, obstruction, packing, shelf, transport

_SHAPING_UNIT = 0.05  # metres of progress that are worth one step

_from_vector = jax.jit(rules.from_vector, static_argnums=0)
_move = jax.jit(rules.move, static_argnums=0)
_draw = jax.jit(drawing.draw, static_argnums=(0, 2, 3))


@dataclass(unsafe_hash=True, kw_only=True)
class Kinematic3D(KinematicEnvironment[State3D]):
    """An action is changes to the base's x, y and yaw and to seven joints, and then the gripper."""

    action_names = rules.ACTION_NAMES

    @property
    def feature_names(self) -> tuple[str, ...]:
        return self.task.names

    @property
    def constants(self) -> np.ndarray:
        return np.append(np.full(ROBOT_LENGTH, np.nan), self.task.flatten(self.task.template))

    def restore(self, vector: Array) -> State3D:
        return _from_vector(self.task, vector)

    def is_stuck(self, state: State3D) -> Array:
        return rules.is_stuck(self.task, state)

    def is_refused(self, state: State3D, action: Any, params: Params | None = None) -> Array:
        """Whether the action's motion would collide, and so not happen."""
        return _move(self.task, state, jnp.asarray(action))[1]

    def generate(self, key: Array) -> Array:
        return _generate(self.task, key)

    def step_env(
        self, key: Array, state: State3D, action: Any, params: Params | None = None
    ) -> Step[State3D]:
        task, after = self.task, rules.step(self.task, state, action)
        solved, reward = task.solved(after), jnp.float32(-1)
        if self.reward == "shaped":
            progress = task.distance_left(state) - jnp.where(solved, 0, task.distance_left(after))
            reward += progress / _SHAPING_UNIT
        return self.get_obs(after), after, reward, solved, {"success": solved}

    def get_obs(self, state: State3D, params: Params | None = None, key: Any = None) -> Array:
        if self.obs == "pixels":
            return _draw(self.task, state, self.pixels, self.grayscale)
        return rules.to_vector(self.task, state)

    def render(self, state: State3D, params: Params | None = None) -> Array:
        return _draw(self.task, state, (480, 640), False)

    def action_space(self, params: Params | None = None) -> Box:
        high = rules.action_limits(self.task)
        return Box(-high, high, high.shape, jnp.float32)


@jax.jit(static_argnums=0)  # traced once, for both reset and step
def _generate(task: Task, key: Array) -> Array:
    robot = np.concatenate([(task.home_x, 0, 0), arm.HOME, np.zeros(ROBOT_LENGTH - 10)])
    return jnp.concatenate([robot.astype(np.float32), task.flatten(task.sample(key))])


class Motion3D(Kinematic3D):
    def make_task(self) -> Task:
        return motion.Motion()


class BaseMotion3D(Kinematic3D):
    def make_task(self) -> Task:
        return motion.BaseMotion()


@dataclass(unsafe_hash=True, kw_only=True)
class Obstruction3D(Kinematic3D):
    num_obstructions: int

    def make_task(self) -> Task:
        return obstruction.Obstruction(check_int("num_obstructions", self.num_obstructions, 0, 8))


@dataclass(unsafe_hash=True, kw_only=True)
class Packing3D(Kinematic3D):
    num_parts: int

    def make_task(self) -> Task:
        # With more, the table can be too full to draw a scene.
        return packing.Packing(check_int("num_parts", self.num_parts, 1, 3))


@dataclass(unsafe_hash=True, kw_only=True)
class KinematicShelf3D(Kinematic3D):
    num_cubes: int
    strict: bool = False

    def make_task(self) -> Task:
        check_flag("strict", self.strict)
        return shelf.Shelf(check_int("num_cubes", self.num_cubes, 1, 10), self.strict)


@dataclass(unsafe_hash=True, kw_only=True)
class Transport3D(Kinematic3D):
    num_cubes: int
    strict: bool = False

    def make_task(self) -> Task:
        check_flag("strict", self.strict)
        return transport.Transport(check_int("num_cubes", self.num_cubes, 1, 6), self.strict)
