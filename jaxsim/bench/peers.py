"""Other libraries' environments, and which of ours each is the rival of."""

from functools import cache
from importlib.util import find_spec
from typing import Any

from jax import Array

from jaxsim.bench.outside import Outsider, Setting, Worker
from jaxsim.bench.timing import MIN_STEPS, Subject
from jaxsim.core.policy import RandomChoice
from jaxsim.core.registry import make


@cache
def _gymnax(name: str, suite: str) -> Subject:
    import gymnax

    return Subject.of(f"gymnax {name}", *gymnax.make(f"{name}-{suite}"))


@cache
def _jumanji_maze() -> Subject:
    if find_spec("jumanji") is None:
        raise ValueError('Jumanji is not installed. In a clone, run: pip install ".[peers]"')
    import jumanji
    from jumanji.wrappers import AutoResetWrapper

    env = AutoResetWrapper(jumanji.make("Maze-v0"))

    def reset(key: Array, params: None) -> tuple[Any, Any]:
        state, timestep = env.reset(key)
        return timestep.observation, state

    def step(key: Array, state: Any, action: Array, params: None) -> tuple[Any, Any, Array, Array]:
        state, timestep = env.step(state, action)
        return timestep.observation, state, timestep.reward, timestep.last()

    return Subject("Jumanji Maze", reset, step, None, RandomChoice(4))


def peer_of(env: Any, kinder: Worker, envpool: Worker) -> Subject | Outsider | None:
    """The nearest peer: the same kind of world, seen the same way."""
    from jaxsim.envs.arena.env import Arena
    from jaxsim.envs.emberwake.env import Emberwake
    from jaxsim.envs.kinematic2d.env import Kinematic2D
    from jaxsim.envs.maze.env import Maze

    if isinstance(env, Maze) and env.obs != "pixels":
        return _gymnax("FourRooms", "misc") if env.obs == "position" else _jumanji_maze()
    # Another count of objects would be another task.
    if isinstance(env, Kinematic2D) and env.obs == "vector" and env.task == make(env.name)[0].task:
        one_world = Setting(1, ("play", env.name))
        return Outsider(f"kindergarden {env.name}", kinder, (one_world,), MIN_STEPS)
    if isinstance(env, Emberwake | Arena) and env.obs in ("vector", "entities", "rays"):
        return _gymnax("Asterix", "MinAtar")
    like_atari = isinstance(env, Arena) or (isinstance(env, Emberwake) and env.grayscale)
    if like_atari and env.pixels == (84, 84):
        pools = (8, 16), (16, 16), (32, 32), (64, 128)  # the batch, and the worlds it is drawn from
        settings = tuple(Setting(batch, ("pong", batch, worlds)) for batch, worlds in pools)
        return Outsider("EnvPool Pong", envpool, settings, 4096)
    return None
