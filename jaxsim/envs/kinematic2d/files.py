"""Start states saved as observations, such as those of KinDER's own resets."""

import jax
import numpy as np

from jaxsim.core.errors import LevelError
from jaxsim.core.levels import LevelFile
from jaxsim.envs.kinematic2d import rules
from jaxsim.envs.kinematic2d.task import Task

MAX_SCENES = 1_000_000  # in one file


def read_scenes(task: Task, files: list[LevelFile]) -> jax.Array:
    """float32 (scenes, D), from .npy files that each hold one observation or a row for each."""
    return jax.numpy.asarray(np.concatenate([_read(task, file) for file in files]))


def _read(task: Task, file: LevelFile) -> np.ndarray:
    names = task.layout.names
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

    usual = np.asarray(task.layout.vector(task.body.at_rest(0, 0, 0), task.layout.template))
    for wrong, cause in (
        (~(np.abs(saved) < 1e6), "which is out of range"),
        (
            task.layout.constant & ~np.isclose(saved, usual, atol=1e-3),
            "but in this task it is {:g}",
        ),
    ):
        for row, column in np.argwhere(wrong)[:1]:
            cause = f"{names[column]} is {saved[row, column]:g}, {cause.format(usual[column])}"
            raise LevelError(file.path, f"row {row}", cause)
    scenes = np.array(saved, np.float32)
    for row in np.flatnonzero(_is_stuck(task, scenes))[:1]:
        raise LevelError(file.path, f"row {row}", "the robot overlaps a wall or an object")
    return scenes


@jax.jit(static_argnums=0)
def _is_stuck(task: Task, scenes: jax.Array) -> jax.Array:
    def check(scene: jax.Array) -> jax.Array:
        state = rules.begin(task, *task.layout.split(scene))
        return rules.attempt(task, state, state.robot, carrying=False)[1]

    return jax.lax.map(check, scenes, batch_size=min(len(scenes), 1024))
