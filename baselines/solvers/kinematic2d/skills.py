"""Skills. Each draws one pose at random that might do its job; the planner picks among many."""

import jax.numpy as jnp
import numpy as np
from jax import Array

from baselines.solvers.kinematic2d.planner import can_slide
from jaxsim.core import random
from jaxsim.core.rejection import between
from jaxsim.envs.kinematic2d import rules
from jaxsim.envs.kinematic2d.sampling import ANY_ANGLE
from jaxsim.envs.kinematic2d.state import KinematicState, Robot
from jaxsim.envs.kinematic2d.task import Task
from jaxsim.geometry.planar import Point, direction, pick, rotate, wrap


def spread(key: Array, count: int) -> Array:
    """Uniform numbers from -1 to 1."""
    return 2 * random.uniform(key, (count,)) - 1


def any_arm(key: Array, task: Task, least: float = 0.0) -> Array:
    """A length of arm, from this share of its travel upwards."""
    return between(between(random.uniform(key), (least, 1)), task.body[:2])


def bring(task: Task, robot: Robot, point: Point, target: Point, turn: Array, arm: Array) -> Robot:
    """The pose, turned by `turn`, that takes a point which moves with the gripper to `target`."""
    tip = task.body.parts(robot).tip
    offset = rotate((point[0] - tip[0], point[1] - tip[1]), *direction(turn))
    return _with_tip_at(
        task, (target[0] - offset[0], target[1] - offset[1]), robot.theta + turn, arm, robot.vacuum
    )


def grasp(
    key: Array, task: Task, state: KinematicState, index: Array | int
) -> tuple[KinematicState, Array]:
    """Take hold of a solid by one of its sides. Returns the state then, and whether it worked."""
    side_key, place_key, arm_key = random.split(key, 3)
    box, body = pick(state.solids, index), task.body
    side, (slide, lean, dice) = random.below(side_key, 4), spread(place_key, 3)
    # Most draws are square on and near the middle, but awkward corners need the others.
    tilt, slide = jnp.where(dice > 0, 0, lean**3), jnp.where(jnp.abs(dice) > 0.5, slide, slide**3)
    cos, sin = direction(tilt)
    standoff = body.gripper_height / 2 * jnp.abs(sin) + 0.75 * body.gripper_width * cos
    sign, is_end = jnp.where(side < 2, 1, -1), side % 2 == 0
    along = jnp.where(is_end, sign * (box.half_width + standoff), slide * box.half_width)
    across = jnp.where(is_end, slide * box.half_height, sign * (box.half_height + standoff))
    theta = box.angle + (side + 2) * np.pi / 2 + tilt
    robot = _with_tip_at(task, box.at(along, across), theta, any_arm(arm_key, task), 1.0)

    holding, refused = rules.attempt(task, state, robot, carrying=False)
    wanted = task.solid_owners == jnp.asarray(task.solid_owners)[index]
    # It must come away, and not lie on the base once the arm is in, or it could not be let go.
    drawn_in = robot._replace(arm=body.base_radius)
    on_base = body.parts(drawn_in).touch(pick(rules.carry(task, holding, drawn_in), index))
    comes_away = can_slide(task, holding, robot, body.base_radius) & ~on_base
    return holding, ~refused & (holding.held == wanted).all() & comes_away


def place(
    task: Task, state: KinematicState, index: Array | int, centre: Point, theta: Array, arm: Array
) -> Robot:
    """The pose that lets go of a held solid with this centre and angle."""
    box = pick(state.solids, index)
    turn = theta - box.angle
    return bring(task, state.robot, box.centre, centre, turn, arm)._replace(vacuum=jnp.float32(0))


def wander(key: Array, task: Task, robot: Robot, far: float) -> Robot:
    """Any pose within `far` of the robot's, with the vacuum off."""
    dx, dy, turn = spread(key, 3)
    return task.body.at_rest(robot.x + far * dx, robot.y + far * dy, ANY_ANGLE[1] * turn)


def _with_tip_at(task: Task, tip: Point, theta: Array, arm: Array, vacuum: Array | float) -> Robot:
    reach, (cos, sin) = arm + task.body.gripper_width / 2, direction(theta)
    x, y = tip[0] - reach * cos, tip[1] - reach * sin
    return Robot(x, y, wrap(theta), jnp.float32(arm), jnp.float32(vacuum))
