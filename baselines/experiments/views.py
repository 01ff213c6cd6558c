"""What a `GeneratedApproach` is shown, and the primitives that it can call."""

from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium
import jax
import jax.numpy as jnp
import numpy as np

from baselines.experiments.guest.wire import MazeRecord
from baselines.solvers.kinematic2d import plan_motion
from jaxsim.adapters.gym import GymEnv
from jaxsim.core.kinematic import KinematicEnvironment
from jaxsim.envs.kinematic2d.env import Kinematic2D
from jaxsim.envs.maze import rules
from jaxsim.envs.maze.env import Maze
from jaxsim.envs.maze.levels import maze_level
from jaxsim.envs.maze.state import MAX_SIDE


def shows_record(env: Any) -> bool:
    return isinstance(env, Maze) and env.obs == "grid"


def shows_state(env: Any) -> bool:
    """Whether what it is shown is the whole state."""
    return shows_record(env) or (isinstance(env, KinematicEnvironment) and env.obs == "vector")


def state_for(world: GymEnv, obs: Any) -> Any:
    """A maze's record, or else the observation."""
    if not shows_record(world.env):
        return obs
    state = world.get_state().state
    (height, width), target = state.level.size.tolist(), state.level.target.tolist()
    walls = frozenset((r, c) for r, c in np.argwhere(state.level.walls[:height, :width]).tolist())
    goal = None if world.env.room else (target[0], target[1])
    agent, wrap = (int(state.row), int(state.col)), bool(state.level.wrap)
    return MazeRecord(agent, walls, height, width, goal, wrap)


def spaces_for(world: GymEnv) -> tuple[dict[str, Any], dict[str, Any]]:
    """The action space and the observation space, as plain values."""

    def plain(space: Any) -> dict[str, Any]:
        if isinstance(space, gymnasium.spaces.Discrete):
            return {"n": space.n}
        if isinstance(space, gymnasium.spaces.Dict):
            return {"spaces": {name: plain(part) for name, part in space.items()}}
        return {"low": space.low, "high": space.high}

    names = {"feature_names": getattr(world.env, "feature_names", None)}
    return plain(world.action_space), plain(world.observation_space) | names


def primitives_for(env: Any, wanted: list[Any]) -> dict[str, Callable[..., Any] | None]:
    """Those of `wanted` that suit the environment. One that is None runs in the program itself."""
    offers: dict[str, Callable[..., Any] | None] = {"BiRRT": None}
    if shows_record(env):
        offers["check_action_collision"] = _is_blocked
    elif shows_state(env):
        offers["check_action_collision"] = partial(_is_refused, env)
        if isinstance(env, Kinematic2D):
            offers["plan_motion"] = partial(_plan, env)
    return {name: offers[name] for name in wanted if name in offers}


def _is_blocked(maze: MazeRecord, action: int) -> bool:
    walls = np.zeros((MAX_SIDE, MAX_SIDE), bool)
    walls[*np.array(list(maze.obstacles), int).reshape(-1, 2).T] = True
    size = np.array([maze.height, maze.width], np.int16)
    return not np.asarray(_open_ways(walls, np.array(maze.agent, np.int16), maze.wrap, size))[
        action
    ]


@jax.jit
def _open_ways(walls: Any, agent: Any, wrap: Any, size: Any) -> Any:
    level = maze_level(walls, agent, agent, wrap, size)
    return rules.begin(level, counted=False, room=False).valid_actions


def _is_refused(env: Any, obs: Any, action: Any) -> bool:
    return bool(_refused(env, np.asarray(obs, np.float32), np.asarray(action, np.float32)))


@jax.jit(static_argnums=0)
def _refused(env: Any, obs: Any, action: Any) -> Any:
    return env.is_refused(env.state_from_obs(obs), action)


def _plan(env: Any, obs: Any, goal: Any) -> list[np.ndarray] | None:
    planned = _planned(env, np.asarray(obs, np.float32), np.asarray(goal, np.float32))
    found, actions, needed = jax.device_get(planned)
    return list(actions[needed]) if found else None


@jax.jit(static_argnums=0)
def _planned(env: Any, obs: Any, goal: Any) -> Any:
    def step(carry: Any, _: None) -> Any:
        plan, action = carry[0].follow(carry[1])
        state = env.step_env(jax.random.key(0), carry[1], action)[1]
        return (plan, state), (action, jnp.logical_not(carry[0].finished))

    state = env.state_from_obs(obs)
    plan = plan_motion(env, state, goal)
    return plan.found, *jax.lax.scan(step, (plan, state), length=2 * len(plan.waypoints))[1]
