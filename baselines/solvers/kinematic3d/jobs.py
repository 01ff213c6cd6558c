"""Choose where the tool goes next: to pick something up, or to put down what it holds.

A job is the tool's x, y, z and yaw. The first try is the obvious one, and later ones are random.
"""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from baselines.solvers.kinematic3d.gantry import plane, tool_yaw, turn
from jaxsim.core import random
from jaxsim.envs.kinematic3d.state import SIZE, State3D
from jaxsim.envs.kinematic3d.task import Task
from jaxsim.envs.kinematic3d.tasks import obstruction
from jaxsim.geometry.planar import wrap

_ELBOW_ROOM = 0.11  # round the block and its region, which the open hand needs
_HOVER = 0.002
# Heights of the tool: over a thing's top to pinch it, or to hold it by the fingertips; and over
# what it stands on, for the closing fingers to clear that.
_PINCH, _FINGERTIPS, _CLEARANCE = 0.009, 0.032, 0.046
_WIDEST = 0.075


def _obstructions(task: Task) -> np.ndarray:
    return np.array([thing.name.startswith("obstruction") for thing in task.things])


def pick(task: Task, state: State3D, hub: Array, tries: Array, key: Array) -> Array:
    objects, (low, high) = state.layout.objects, state.layout.bounds
    which_key, part_key, way_key = random.split(key, 3)
    places, clutter = plane(objects), _obstructions(task)
    misplaced = jnp.linalg.norm(objects[:, :3] - task.spots(objects), axis=1) > 0.004
    crowding = clutter & (abs(places[:, None] - places[:2]).min(1) < _ELBOW_ROOM)
    # The tallest first, since it is in the way of the rest.
    tops = (
        objects[:, 2]
        + objects[:, SIZE][:, 2]
        + 0.02 * tries * random.uniform(which_key, places.shape)
    )
    urgency = tops - 0.001 * abs(places - plane(state.tool[3])) + clutter
    chosen = jnp.argmax(jnp.where(misplaced | crowding, urgency, -1))

    # Its handle is its highest part. Of a box's walls, the best is the farthest from the furniture.
    centres = plane((low + high).T / 2)
    appeal = abs(centres - hub) + 0.2 * tries * random.uniform(part_key, centres.shape)
    part = jnp.argmax(jnp.where(task.owners == chosen, 100 * high[2] + appeal, -jnp.inf))
    wide, long, _ = (high - low)[:, part]
    draws = random.uniform(way_key, (2,))
    yaw = jnp.where(tries == 0, 2 * (wide < long), jnp.floor(8 * draws[0])) * np.float32(np.pi / 4)
    pinches = (jnp.minimum(wide, long) < _WIDEST) & ((tries == 0) | (draws[1] < 0.25))
    height = high[2, part] + jnp.where(pinches, _PINCH, _FINGERTIPS)
    height = jnp.maximum(height, low[2, part] + _CLEARANCE)
    yaw = jnp.where(tries == 0, tool_yaw(state) + wrap(2 * (yaw - tool_yaw(state))) / 2, yaw)
    return jnp.stack([centres[part].real, centres[part].imag, height, yaw])


def put(task: Task, state: State3D, key: Array) -> Array:
    objects, held = state.layout.objects, state.hand.held
    spot, own = task.spots(objects)[held], objects[held]
    if _obstructions(task).any():
        spot = jnp.where(jnp.asarray(_obstructions(task))[held], _parking(objects, held, key), spot)
    askew = 2 * jnp.arctan2(own[5], own[6])  # it is put down square to the axes
    place = plane(spot) + plane(state.tool[3] - own[:3]) * turn(-askew)
    height = spot[2] + _HOVER + state.tool[3, 2] - own[2]
    return jnp.stack([place.real, place.imag, height, tool_yaw(state) - askew])


def _parking(objects: Array, held: Array, key: Array) -> Array:
    """A near place on the table, with room all round it."""
    draws, own = 0.05 + 0.9 * random.uniform(key, (32, 2)), objects[held]
    spots = jax.vmap(obstruction.on_table, (0, None))(draws, own[SIZE])
    gaps = abs(plane(spots)[:, None] - plane(objects))
    room = jnp.where(np.arange(len(objects)) == held, 1, gaps).min(1)
    return spots[jnp.argmax(jnp.minimum(room, 0.13) - 0.01 * gaps[:, held]), :3]
