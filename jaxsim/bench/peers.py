"""Other libraries' environments, and which of ours each is the rival of."""

from functools import cache
from typing import Any

import jax.numpy as jnp
from jax import Array

from jaxsim.bench.outside import Outsider, Setting, Worker
from jaxsim.bench.timing import MIN_STEPS, Subject
from jaxsim.core.errors import require
from jaxsim.core.policy import RandomChoice
from jaxsim.core.registry import make
from jaxsim.envs.babyai.catalogue import TASKS
from jaxsim.envs.blocks import state as blocks


@cache
def _gymnax(name: str, suite: str) -> Subject:
    import gymnax

    return Subject.of(f"gymnax {name}", *gymnax.make(f"{name}-{suite}"))


def _jumanji(name: str, **options: Any) -> Subject:
    require("jumanji", "peers")
    import jumanji
    from jumanji.wrappers import AutoResetWrapper

    env = AutoResetWrapper(jumanji.make(f"{name}-v0", **options))

    def reset(key: Array, params: None) -> tuple[Any, Any]:
        state, timestep = env.reset(key)
        return timestep.observation, state

    def step(key: Array, state: Any, action: Array, params: None) -> tuple[Any, Any, Array, Array]:
        state, timestep = env.step(state, action)
        return timestep.observation, state, timestep.reward, timestep.last()

    return Subject(f"Jumanji {name}", reset, step, None, RandomChoice(4))


def jumanji_levels(tiles: Any) -> Any:
    """Jumanji's own generator of Boxoban levels, with these in place of its download."""
    require("jumanji", "peers")
    from jumanji.environments.routing.sokoban import constants, generator

    levels = object.__new__(generator.DeepMindGenerator)
    fixed = constants.WALL * (tiles == blocks.WALL) + constants.TARGET * blocks.is_goal(tiles)
    moving = constants.AGENT * blocks.is_avatar(tiles) + constants.BOX * blocks.is_box(tiles)
    levels._fixed_grids, levels._variable_grids = jnp.uint8(fixed), jnp.uint8(moving)
    return levels


@cache
def _xland() -> Subject:
    require("xminigrid", "peers")
    import xminigrid
    from xminigrid.wrappers import GymAutoResetWrapper

    env, params = xminigrid.make("MiniGrid-DoorKey-8x8")
    env = GymAutoResetWrapper(env)

    def reset(key: Array, params: Any) -> tuple[Any, Any]:
        timestep = env.reset(params, key)
        return timestep.observation, timestep

    def step(key: Array, state: Any, action: Array, params: Any) -> tuple[Any, Any, Array, Array]:
        timestep = env.step(params, state, action)
        return timestep.observation, timestep, timestep.reward, timestep.last()

    return Subject("XLand DoorKey-8x8", reset, step, params, RandomChoice(env.num_actions(params)))


def _envpool(id: str, worker: Worker, steps: int, *pools: tuple[int, int]) -> Outsider:
    """Each pool is a batch, and the number of worlds that it is drawn from."""
    settings = tuple(Setting(batch, ("pool", id, batch, worlds)) for batch, worlds in pools)
    return Outsider(f"EnvPool {id.rpartition('-')[0]}", worker, settings, steps)


def peers_of(env: Any, kinder: Worker, envpool: Worker) -> list[Subject | Outsider]:
    """The nearest peers: the same kind of world, seen the same way."""
    from jaxsim.core.kinematic import KinematicEnvironment
    from jaxsim.envs.arena.env import Arena
    from jaxsim.envs.babyai.env import BabyAI
    from jaxsim.envs.blocks.env import Sokoban
    from jaxsim.envs.emberwake.env import Emberwake
    from jaxsim.envs.maze.env import Maze

    if isinstance(env, Maze) and env.obs != "pixels":
        return [_gymnax("FourRooms", "misc") if env.obs == "position" else _jumanji("Maze")]
    if type(env) is Sokoban and env.obs == "grid" and env.num_levels:
        if (env.shape(), env.most_boxes()) != ((10, 10), 4):  # Jumanji plays no others
            return []
        return [_jumanji("Sokoban", generator=jumanji_levels(env.default_params.levels.grid))]
    if isinstance(env, BabyAI) and env.obs == "view":
        peers: list[Any] = [_xland()] if TASKS[env.task].plan[1:] == (1, 1) else []
        if env.task.endswith("-v0"):  # EnvPool lacks the later ones
            pools = (64, 64), (256, 256), (1024, 1024), (256, 512)
            peers.append(_envpool(f"BabyAI-{env.task}", envpool, 2**20, *pools))
        return peers
    if isinstance(env, KinematicEnvironment) and env.obs == "vector":
        # KinDER has dropped Motion3D, and another count of objects would be another task.
        if env.name == "Motion3D-v0" or env.task != make(env.name)[0].task:
            return []
        id = env.name.replace("-strict", "")
        return [Outsider(f"kindergarden {id}", kinder, (Setting(1, ("play", id)),), MIN_STEPS)]
    if isinstance(env, Emberwake | Arena) and env.obs in ("vector", "entities", "rays"):
        return [_gymnax("Asterix", "MinAtar")]
    like_atari = isinstance(env, Arena) or (isinstance(env, Emberwake) and env.grayscale)
    if like_atari and env.pixels == (84, 84):
        return [_envpool("Pong-v5", envpool, 4096, (8, 16), (16, 16), (32, 32), (64, 128))]
    return []
