"""Scripted players. They are pure functions, so they run jitted and batched like a network."""

from typing import Any

from baselines.solvers import kinematic2d
from baselines.solvers.emberwake import Pilot
from baselines.solvers.maze import Coverage, Explorer, ShortestPath
from jaxsim import Policy
from jaxsim.core.policy import unwrap


def solver(env: Any, params: Any) -> Policy:
    """The best scripted policy for `env`. It may read the true state."""
    # Importing an environment starts a JAX backend.
    from jaxsim.envs.emberwake.env import Emberwake
    from jaxsim.envs.kinematic2d.env import Kinematic2D
    from jaxsim.envs.maze.env import Maze

    world = unwrap(env)
    if isinstance(world, Kinematic2D):
        return kinematic2d.Solver(world.task)
    if isinstance(world, Emberwake):
        return Pilot(params.rules, world.always_move)
    if isinstance(world, Maze):
        return Coverage() if world.room else ShortestPath()
    raise ValueError(f"There is no scripted solver for {env.name}.")


def explorer(env: Any, params: Any) -> Policy:
    """A policy for mazes and rooms that sees only its place, its valid moves and the target."""
    from jaxsim.envs.maze.env import Maze

    world = unwrap(env)
    if not isinstance(world, Maze) or world.obs != "position":
        raise ValueError('The explorer plays mazes and rooms made with obs="position".')
    seen, needed = env.observation_space(params), world.observation_space(params)
    if (seen.shape, seen.dtype) != (needed.shape, needed.dtype):
        raise ValueError("The explorer needs the position observation as it is, not wrapped.")
    return Explorer(world.shape(params))
