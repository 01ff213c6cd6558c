"""Ids, and the environments they make.

Importing gymnax starts a JAX backend, so an id names its class as text and `make` imports it.
"""

import fnmatch
import inspect
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import wrapt

from jaxsim.core.errors import check_choice, check_int, suggest

if TYPE_CHECKING:
    from jaxsim.core.environment import Environment, Params


@dataclass(frozen=True)
class Entry:
    id: str
    factory: str | Callable[..., Environment]
    options: Mapping[str, Any]
    summary: str
    aliases: tuple[str, ...]

    def load(self) -> Callable[..., Environment]:
        factory = self.factory
        return pkgutil.resolve_name(factory) if isinstance(factory, str) else factory


_entries: dict[str, Entry] = {}  # by id and by alias


def register(
    id: str,
    factory: str | Callable[..., Environment],
    *,
    options: Mapping[str, Any] | None = None,
    summary: str = "",
    aliases: tuple[str, ...] = (),
) -> None:
    """Add an id to `jaxsim.make` and `gymnax.make`.

    `factory` is a class, or "module:Class". It gets `options`, unless `make` is given others.
    """
    names = (id, *aliases)
    for name in names:
        if name in _entries:
            raise ValueError(f"{name!r} is already registered.")
    _entries.update(dict.fromkeys(names, Entry(id, factory, options or {}, summary, aliases)))

    def tell_gymnax(gymnax: Any) -> None:
        for name in names:
            if name not in gymnax.registered_envs:
                gymnax.register(name, partial(_build, name))

    wrapt.register_post_import_hook(tell_gymnax, "gymnax")


def registered() -> list[str]:
    """Every id, without aliases."""
    return [name for name, entry in _entries.items() if name == entry.id]


def representatives() -> list[str]:
    """One id of each class: the middle one, where several differ only in their options."""
    by_factory: dict[Any, list[str]] = {}
    for id in registered():
        by_factory.setdefault(_entries[id].factory, []).append(id)
    return [ids[len(ids) // 2] for ids in by_factory.values()]


def matching(pattern: str) -> list[str]:
    """The ids that a pattern such as "Motion2D-*" matches. A plain name is returned as it is."""
    return fnmatch.filter(registered(), pattern) or [pattern]


def lookup(id: str) -> Entry:
    """The entry of an id or an alias."""
    if id not in _entries:
        raise ValueError(
            f"Unknown environment {id!r}.{suggest(id, _entries)} "
            "`jaxsim list` and `jaxsim.registered()` show every id."
        )
    return _entries[id]


def make(id: str, /, **options: Any) -> tuple[Environment, Params]:
    """Return an environment and its default params. Options set shapes; params are traced."""
    env = _build(id, **options)
    return env, env.default_params


def make_limited(
    env: str | Environment, max_steps: int | None, options: Mapping[str, Any]
) -> tuple[Environment, Params]:
    """`make`, for an id or an environment, and with another time limit if one is given."""
    if isinstance(env, str):
        env = _build(env, **options)
    elif options:
        raise ValueError(
            f"Options such as {next(iter(options))} go with an id, not an environment."
        )
    if max_steps is None:
        return env, env.default_params
    limit = check_int("max_steps", max_steps, 1)
    return env, env.default_params.replace(max_steps_in_episode=limit)


def with_whole_paths(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options, with files named so that they are found from any folder."""

    def whole(paths: Any) -> Any:
        if isinstance(paths, list | tuple):
            return [whole(path) for path in paths]
        return str(Path(str(paths)).expanduser().resolve())

    files = ("levels", "config_path")
    return {name: whole(x) if name in files and x else x for name, x in options.items()}


def _build(id: str, /, **options: Any) -> Environment:
    entry = lookup(id)
    factory = entry.load()
    parameters = inspect.signature(factory).parameters
    if all(parameter.kind != parameter.VAR_KEYWORD for parameter in parameters.values()):
        for name in options:
            check_choice(f"{entry.id} option", name, parameters)
    env = factory(**{**entry.options, **options})
    env.id = entry.id
    return env
