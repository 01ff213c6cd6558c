"""All of a learner, saved by Orbax, with what tells one run from another."""

import dataclasses
from pathlib import Path
from typing import Any, Self

import filelock
import jax
import numpy as np
import orbax.checkpoint as ocp
from jax import Array

from baselines.ppo.config import Config
from baselines.ppo.training import LAYOUT, Learner
from jaxsim.core.sharding import Shards
from jaxsim.core.trees import by_name, digest, num_bytes

VERSION = 1
FOLDER = "checkpoints"


def identify(env: Any, params: Any, config: Config, key: Array, shards: Shards) -> dict[str, str]:
    """All that the bits of a run depend on, besides the machine."""
    settings = {name: str(value) for name, value in vars(config).items()}
    return (
        _options(env)
        | settings
        | {
            "the environment's params": digest(params)[:12],
            "the key": str(jax.random.key_data(key).tolist()),
            "the number of devices": str(shards.count),
        }
    )


def _options(env: Any, prefix: str = "") -> dict[str, str]:
    found = {f"{prefix}environment": f"{type(env).__name__} {env.name}"}
    for field in dataclasses.fields(env) if dataclasses.is_dataclass(env) else ():
        value = getattr(env, field.name)
        if hasattr(value, "step"):
            found |= _options(value, f"{prefix}inner ")
        elif field.compare and field.repr and isinstance(value, str | int | float | tuple | None):
            found[prefix + field.name] = repr(value)
    return found


class Checkpoints:
    """The last two checkpoints of one run. Use it in `with`, which keeps other processes out."""

    def __init__(self, folder: Path, run: dict[str, str], shards: Shards) -> None:
        self._folder, self._run, self._shards = folder.absolute() / FOLDER, run, shards
        self._lock = filelock.FileLock(self._folder / ".lock", blocking=False)

    def __enter__(self) -> Self:
        self._shards.from_leader(self._take)
        # Each process works alone, on whole arrays. Only the leader writes.
        own, leads = jax.process_index(), self._shards.leads
        options = ocp.CheckpointManagerOptions(
            max_to_keep=2 if leads else None,
            create=False,
            cleanup_tmp_directories=leads,
            enable_async_checkpointing=False,
            multiprocessing_options=ocp.options.MultiprocessingOptions(own, {own}, str(own)),
        )
        try:
            self._manager = ocp.CheckpointManager(self._folder, options=options)
        except Exception as error:
            self._lock.release()
            raise ValueError(f"{self._folder}: a checkpoint is damaged: {error}") from None
        return self

    def __exit__(self, *_: object) -> None:
        self._manager.close()
        self._lock.release()

    def _take(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except filelock.Timeout:
            raise ValueError(f"{self._folder.parent} is in use by another process.") from None

    def save(self, learner: Learner) -> None:
        # As one array, since Orbax stumbles on empty ones and on a failure among many.
        arrays = by_name(self._shards.fetch(learner))
        data = np.frombuffer(b"".join(x.tobytes() for x in arrays.values()), np.uint8)
        about = {
            "version": VERSION,
            "run": self._run,
            "arrays": _layout(arrays),
            "sha256": digest(data),
        }
        parts = {
            "learner": ocp.args.StandardSave({"bytes": data}),
            "about": ocp.args.JsonSave(about),
        }
        if self._shards.leads:  # Orbax skips a step that it has already
            self._manager.save(int(learner.updates), args=ocp.args.Composite(**parts))

    def restore(self, fresh: Learner) -> Learner:
        """The latest learner, or `fresh` if none was saved."""
        step = self._shards.from_leader(self._manager.latest_step)
        if step is None:
            return fresh
        place, blank = self._folder / str(step), self._shards.fetch(fresh)
        remedy = "Delete that folder to go on from an earlier checkpoint, or from the start."

        def read(name: str, how: Any) -> Any:
            try:
                return self._manager.restore(step, args=ocp.args.Composite(**{name: how}))[name]
            except Exception as error:  # Orbax and its storage raise many kinds
                cause = str(error).partition("\n")[0][:200]
                raise ValueError(f"{place} is damaged: {cause}. {remedy}") from None

        about = read("about", ocp.args.JsonRestore())
        self._check_same(place, about)
        if about.get("arrays") != _layout(arrays := by_name(blank)):
            raise ValueError(f"{place} holds other arrays than this run has. Has jaxsim changed?")
        like = {"bytes": np.zeros(num_bytes(arrays), np.uint8)}
        data = read("learner", ocp.args.StandardRestore(like))["bytes"]
        if digest(data) != about["sha256"]:
            raise ValueError(f"{place} is damaged: its arrays do not match their digest. {remedy}")
        parts = np.split(data, np.cumsum([x.nbytes for x in arrays.values()]))
        pairs = zip(parts, arrays.values(), strict=False)
        leaves = [part.copy().view(x.dtype).reshape(x.shape) for part, x in pairs]
        return self._shards.place(jax.tree.unflatten(jax.tree.structure(blank), leaves), LAYOUT)

    def _check_same(self, place: Path, about: Any) -> None:
        if not isinstance(about, dict) or not {"version", "run", "sha256"} <= set(about):
            raise ValueError(f"{place} is damaged, or is not a checkpoint of jaxsim's.")
        if about["version"] != VERSION:
            raise ValueError(f"{place}: format version {about['version']} needs a newer jaxsim.")
        for name, value in self._run.items():
            if (saved := about["run"].get(name)) != value:
                raise ValueError(f"{place} is of another run: {name} was {saved}, and is {value}.")


def _layout(arrays: dict[str, np.ndarray]) -> list[list[Any]]:
    return [[name, x.dtype.str, list(x.shape)] for name, x in arrays.items()]
