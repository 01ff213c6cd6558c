"""Answer the host's requests, one at a time. A request names a method of `Program`."""

import os
import random
import sys
import traceback
import types
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from . import wire
from .rrt import BiRRT
from .states import Naming

# What the program prints goes to its log, and not among the replies.
_REQUESTS, _REPLIES = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)


def _send(message: Any) -> None:
    _REPLIES.write(wire.encode(message))
    _REPLIES.flush()


def _ask_host(name: str, *arguments: Any) -> Any:
    _send({"call": name, "arguments": arguments})
    reply = wire.decode(_REQUESTS.readline())
    if "error" in reply:
        raise ValueError(reply["error"])
    return reply["result"]


def _space(about: dict[str, Any]) -> Any:
    from gymnasium import spaces

    if "n" in about:
        return spaces.Discrete(about["n"])
    if "spaces" in about:
        return spaces.Dict({name: _space(part) for name, part in about["spaces"].items()})
    space: Any = spaces.Box(about["low"], about["high"], dtype=about["low"].dtype)
    space.feature_names = about.get("feature_names")
    return space


class Program:
    def load(self, path: str, seed: int) -> list[str]:
        """Run the file, and return the names that it defines."""
        random.seed(seed)
        np.random.seed(seed % 2**32)
        sys.path.insert(0, str(Path(path).parent))
        self.module = sys.modules["approach"] = types.ModuleType("approach")
        self.module.__file__, self.seed = path, seed
        exec(compile(Path(path).read_bytes(), path, "exec"), vars(self.module))
        return list(vars(self.module))

    def build(self, actions: dict[str, Any], seen: dict[str, Any], names: list[str]) -> None:
        primitives = {x: BiRRT if x == "BiRRT" else partial(_ask_host, x) for x in names}
        action_space = _space(actions)
        action_space.seed(self.seed)
        self.approach = self.module.GeneratedApproach(action_space, _space(seen), primitives)

    def reset(self, state: Any, info: dict[str, Any]) -> None:
        self.approach.reset(state, info)

    def act(self, state: Any) -> Any:
        return self.approach.get_action(state)

    def act_in_all(self, obs: Any, step: int, count: int) -> Any:
        """A jittable policy's action in each of `count` worlds."""
        import jax

        if not step:
            self.mapped = jax.jit(jax.vmap(self.module.policy))
        key = jax.random.fold_in(jax.random.key(self.seed % 2**32), step)
        return self.mapped(jax.random.split(key, count), obs)

    # These are for a world model. A batch of situations is a list of their four arrays.

    def name_things(self, naming: dict[str, Any]) -> None:
        self.naming = Naming(**naming)

    def predict(self, batch: list[Any], actions: list[int]) -> list[Any]:
        rows = []
        for *now, action in zip(*batch, actions, strict=True):
            state, name = self.naming.to_state(*now), self.naming.actions[action]
            after, reward, done = self.module.transition_model(state, name)
            rows.append((*self.naming.from_state(after, now[0].shape), float(reward), bool(done)))
        return [np.array(column) for column in zip(*rows, strict=True)]

    def describe(self, now: list[Any]) -> list[Any]:
        self.tests = {name.lower(): test for name, test in self.module.PREDICATES.items()}
        return [self.module.DOMAIN, self.module.problem(self.naming.to_state(*now)), [*self.tests]]

    def hold(self, atoms: list[list[str]], batch: list[Any]) -> list[bool]:
        states = (self.naming.to_state(*now) for now in zip(*batch, strict=True))
        return [all(self.tests[name](state, *rest) for name, *rest in atoms) for state in states]


def _own_traceback(error: BaseException) -> str:
    """Without the frames of this package."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [x for x in report.stack if Path(x.filename).parent != Path(__file__).parent]
    return "".join(report.format())


def _serve() -> None:
    program = Program()
    for line in _REQUESTS:
        name, *arguments = wire.decode(line)
        try:
            _send({"result": getattr(program, name)(*arguments)})
        except (Exception, SystemExit) as error:
            _send({"error": _own_traceback(error)})


_serve()
