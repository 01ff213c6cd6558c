"""The base of KinDER's tasks, in which one vector of named features is the whole state.

Such a vector is also a level, so start states can be read from .npy files.
"""

from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.core.environment import Box, Params
from jaxsim.core.errors import LevelError, check_choice
from jaxsim.core.levels import LevelFile
from jaxsim.core.pixels import DrawnEnvironment

MAX_SCENES = 1_000_000  # in one file


@dataclass(unsafe_hash=True, kw_only=True)
class KinematicEnvironment[State](DrawnEnvironment[State]):
    obs_kinds = ("vector", "pixels")
    suffixes = (".npy",)

    reward: str = "sparse"

    def __post_init__(self) -> None:
        check_choice("reward", self.reward, ("sparse", "shaped"))
        self.task = self.make_task()
        super().__post_init__()

    def make_task(self) -> Any:
        raise NotImplementedError

    @property
    def feature_names(self) -> tuple[str, ...]:
        """What each entry of the observation vector is, such as "robot.x"."""
        raise NotImplementedError

    @property
    def constants(self) -> np.ndarray:
        """The features that are the same in every state, and NaN for the others."""
        raise NotImplementedError

    def restore(self, vector: Array) -> State:
        """`state_from_obs`, without its check."""
        raise NotImplementedError

    def is_stuck(self, state: State) -> Array:
        """Whether the robot overlaps something, as it never should."""
        raise NotImplementedError

    def features(self, vector: Array) -> dict[str, Array]:
        """Observation vectors, with any leading axes, by name."""
        self._check_length(jnp.shape(vector)[-1:])
        return {name: vector[..., i] for i, name in enumerate(self.feature_names)}

    def state_from_obs(self, obs: Array, params: Params | None = None) -> State:
        """The state behind one observation vector, with the clock at zero."""
        self._check_length(jnp.shape(obs))
        return self.restore(jnp.asarray(obs, jnp.float32))

    def read(self, files: list[LevelFile]) -> Array:
        """float32 (scenes, D), from files that each hold one observation or a row for each."""
        are_stuck = jax.jit(
            lambda scenes: lax.map(
                lambda x: self.is_stuck(self.restore(x)), scenes, batch_size=min(len(scenes), 1024)
            )
        )
        scenes = [_read(file, self.feature_names, self.constants) for file in files]
        for file, own in zip(files, scenes, strict=True):
            for row in np.flatnonzero(are_stuck(own))[:1]:
                raise LevelError(file.path, f"row {row}", "the robot overlaps a wall or an object")
        return jnp.asarray(np.concatenate(scenes))

    def begin(self, key: Array, level: Array, params: Params) -> tuple[Array, State]:
        state = self.state_from_obs(level)
        return self.get_obs(state), state

    def is_terminated(self, state: State, params: Params | None = None) -> Array:
        return self.task.solved(state)

    def observation_space(self, params: Params | None = None) -> Box:
        if self.obs == "pixels":
            return self.pixel_space
        return Box(-np.inf, np.inf, (len(self.feature_names),), jnp.float32)

    def _check_length(self, shape: tuple[int, ...]) -> None:
        if shape != (len(self.feature_names),):
            raise ValueError(
                f"An observation vector of {self.name} has shape "
                f"({len(self.feature_names)},), not {shape}."
            )


def _read(file: LevelFile, names: tuple[str, ...], constants: np.ndarray) -> np.ndarray:
    try:
        saved: np.ndarray = np.lib.format.open_memmap(file.path, mode="r")
    except OSError as error:
        raise LevelError(file.path, None, f"cannot be read: {error.strerror}") from None
    except ValueError as error:
        raise LevelError(file.path, None, f"not an array saved by numpy.save: {error}") from None
    if saved.dtype.kind != "f" or saved.ndim not in (1, 2) or saved.shape[-1] != len(names):
        cause = f"holds {saved.dtype} {saved.shape}, but an observation is {len(names)} floats"
        raise LevelError(file.path, None, cause)
    saved = np.atleast_2d(saved)
    if not 1 <= len(saved) <= MAX_SCENES:
        raise LevelError(file.path, None, f"holds {len(saved):,} scenes, not 1 to {MAX_SCENES:,}")

    for wrong, cause in (
        (~(np.abs(saved) < 1e6), "which is out of range"),
        (np.abs(saved - constants) > 1e-3, "but in this task it is {:g}"),
    ):
        for row, column in np.argwhere(wrong)[:1]:
            cause = f"{names[column]} is {saved[row, column]:g}, {cause.format(constants[column])}"
            raise LevelError(file.path, f"row {row}", cause)
    return np.array(saved, np.float32)
