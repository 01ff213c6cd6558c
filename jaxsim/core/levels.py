"""Where an episode's level comes from: a generator, a pool of its output, or users' files."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.core import random
from jaxsim.core.environment import Environment, Params
from jaxsim.core.errors import LevelError, check_int
from jaxsim.core.memory import check_fits
from jaxsim.core.trees import digest, num_bytes

Source = str | PathLike[str]


class LevelFile(NamedTuple):
    path: Path
    named: bool  # false if it was found in a folder


@dataclass(unsafe_hash=True, kw_only=True)
class LevelEnvironment[State](Environment[State]):
    """An environment whose episodes each begin from a level, which is a tree of arrays.

    A subclass writes `generate`, `read` and `begin` in place of `reset_env`. Its fields are its
    options. Environments with equal options and levels are equal, and share compiled code.
    """

    suffixes: ClassVar[tuple[str, ...]]  # of the files to take from a folder

    levels: Source | Sequence[Source] | None = field(default=None, compare=False)
    pool: int | None = None
    _stored: Any = field(default=None, init=False, compare=False, repr=False)
    _digest: str = field(default="", init=False, repr=False)

    def __post_init__(self) -> None:
        if self.levels is not None and self.pool is not None:
            raise ValueError("Pass levels or pool, not both: a pool holds generated levels.")
        with jax.ensure_compile_time_eval():
            if self.levels is not None:
                self._stored = self.read(_list_files(self.levels, self.suffixes))
            elif self.pool is not None:
                self._stored = self._fill_pool(check_int("pool", self.pool, 1))
        self._digest = digest(self._stored)

    def generate(self, key: Array) -> Any:
        """A new level."""
        raise NotImplementedError

    def read(self, files: list[LevelFile]) -> Any:
        """The files' levels, stacked on a leading axis. Raises `LevelError`."""
        raise NotImplementedError

    def begin(self, key: Array, level: Any, params: Params) -> tuple[Any, State]:
        """The first observation and state of an episode on `level`."""
        raise NotImplementedError

    @property
    def time_limit(self) -> int:
        return 1000

    @property
    def default_params(self) -> Params:
        return Params(max_steps_in_episode=self.time_limit, levels=self._stored)

    @property
    def num_levels(self) -> int | None:
        return None if self._stored is None else _count(self._stored)

    def reset_env(self, key: Array, params: Params) -> tuple[Any, State]:
        level_key, begin_key = random.split(key)
        if params.levels is None:
            return self.begin(begin_key, self.generate(level_key), params)
        count = _count(params.levels)
        # With one level the key goes unused, and the compiler drops the work of making it.
        index = random.below(level_key, count) if count > 1 else 0
        return self.begin(begin_key, _pick(params.levels, index), params)

    def reset_to(
        self, key: Array, index: Array | int, params: Params | None = None
    ) -> tuple[Any, State]:
        params = self.default_params if params is None else params
        if params.levels is None:
            return super().reset_to(key, index, params)
        count = _count(params.levels)
        if not isinstance(index, jax.core.Tracer):
            check_int("The level index", np.asarray(index).item(), 0, count - 1)
        return _reset_to(self, key, index % count, params)

    def _fill_pool(self, size: int) -> Any:
        key = jax.random.key(0)
        one = num_bytes(jax.eval_shape(self.generate, key))
        check_fits("This pool", size * one, "pool", size)
        return lax.map(self.generate, random.keys(key, size), batch_size=min(size, 256))


@jax.jit(static_argnums=0)
def _reset_to(env: LevelEnvironment, key: Array, index: Array, params: Params) -> tuple[Any, Any]:
    return env.begin(key, _pick(params.levels, index), params)


def _count(levels: Any) -> int:
    return len(jax.tree.leaves(levels)[0])


def _pick(levels: Any, index: Array | int) -> Any:
    return jax.tree.map(lambda x: jnp.asarray(x)[index], levels)


def _list_files(levels: Source | Iterable[Source], suffixes: tuple[str, ...]) -> list[LevelFile]:
    sources = list(levels) if isinstance(levels, list | tuple) else [levels]
    if not sources or not all(isinstance(source, str | PathLike) for source in sources):
        raise ValueError(f"levels must be a file, a folder or a list of them, not {levels!r}.")
    files = []
    for source in sources:
        path = Path(str(source)).expanduser()
        if path.is_dir():
            files += [LevelFile(inside, named=False) for inside in _list_folder(path, suffixes)]
        else:
            files.append(LevelFile(path, named=True))
    return files


def _list_folder(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    paths = [
        path
        for path in sorted(folder.iterdir())
        if path.suffix.lower() in suffixes and path.is_file() and not path.name.startswith(".")
    ]
    if not paths:
        raise LevelError(folder, None, f"the folder has no {' or '.join(suffixes)} files")
    return paths
