"""Scripted players. They are pure functions, so they run jitted and batched like a network."""

from typing import Any

import numpy as np

from baselines.solvers import arena, blocks, kinematic2d, kinematic3d
from baselines.solvers.babyai import Bot
from baselines.solvers.emberwake import Pilot
from baselines.solvers.maze import Coverage, Explorer, ShortestPath
from jaxsim import Policy
from jaxsim.core.errors import check_choice
from jaxsim.core.policy import unwrap
from jaxsim.envs.arena.reflex import VERSIONS


def solver(env: Any, params: Any) -> Policy:
    """The best scripted policy for `env`. It may read the true state."""
    # Importing an environment starts a JAX backend.
    from jaxsim.envs.arena.env import Arena
    from jaxsim.envs.babyai.env import BabyAI
    from jaxsim.envs.blocks.env import Labyrinth, Sokoban
    from jaxsim.envs.emberwake.env import Emberwake
    from jaxsim.envs.kinematic2d.env import Kinematic2D
    from jaxsim.envs.kinematic3d.env import Kinematic3D
    from jaxsim.envs.maze.env import Maze

    world = unwrap(env)
    if isinstance(world, Arena):
        return arena.Planner(params.physics, world.buckets, world.decision_period)
    if isinstance(world, BabyAI):
        return Bot()
    if isinstance(world, Sokoban):
        return blocks.Pusher(world.most_boxes(params), world.game.swallows)
    if isinstance(world, Labyrinth):
        return blocks.Walker()
    if isinstance(world, Kinematic2D):
        return kinematic2d.Solver(world.task)
    if isinstance(world, Kinematic3D):
        return kinematic3d.player_for(world.task)
    if isinstance(world, Emberwake):
        return Pilot(params.rules, world.always_move)
    if isinstance(world, Maze):
        return Coverage() if world.room else ShortestPath()
    raise ValueError(f"There is no scripted solver for {env.name}.")


def explorer(env: Any, params: Any) -> Policy:
    """A policy that sees only observations, and remembers where it has been.

    A maze or room needs `obs="position"`. The arena needs rays all the way round.
    """
    from jaxsim.envs.arena.env import Arena
    from jaxsim.envs.maze.env import Maze

    world = unwrap(env)
    if isinstance(world, Arena):
        if world.obs == "pixels" or world.ray_max_degrees != 180 or world.rays_per_side < 8:
            raise ValueError(
                "The explorer needs rays, with ray_max_degrees=180 and rays_per_side of 8 or more."
            )
        _check_unwrapped("The explorer", env, params)
        return arena.Forager(world.ray_angles, world.decision_period)
    if not isinstance(world, Maze) or world.obs != "position":
        raise ValueError('The explorer plays the arena, and mazes and rooms with obs="position".')
    _check_unwrapped("The explorer", env, params)
    return Explorer(world.shape(params))


def braitenberg(env: Any, params: Any, version: str = "6.2.0") -> Policy:
    """Animal-AI's baseline for the arena, as in its `animalai` package or in its "tutorial"."""
    from jaxsim.envs.arena.env import Arena

    check_choice("version", version, VERSIONS)
    world = unwrap(env)
    if not isinstance(world, Arena) or world.obs == "pixels":
        raise ValueError("The Braitenberg agent plays the arena, and needs its rays.")
    _check_unwrapped("The Braitenberg agent", env, params)
    return arena.Braitenberg(len(world.ray_angles), version)


def _check_unwrapped(player: str, env: Any, params: Any) -> None:
    seen, needed = (vars(each.observation_space(params)) for each in (env, unwrap(env)))
    if "spaces" not in seen and not all(np.array_equal(seen[x], needed[x]) for x in needed):
        raise ValueError(f"{player} needs the observation as it is, not wrapped.")
