"""Pictures of a scene, in the colours that its observation names."""

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.envs.kinematic2d.observations import GREEN
from jaxsim.envs.kinematic2d.robot import sucks
from jaxsim.envs.kinematic2d.state import KinematicState
from jaxsim.envs.kinematic2d.task import Task
from jaxsim.geometry.planar import join, upright
from jaxsim.render.shapes import draw_shapes

_WALL, _PAPER, _TABLE = (40, 48, 64), (244, 240, 230), (205, 198, 182)
_BASE, _ARM, _SUCKING = (30, 120, 215), (20, 30, 50), (245, 166, 35)
_BORDER = 0.03  # of wall, in metres
_SCREEN_WIDTH = 480


def draw(
    task: Task, state: KinematicState, resolution: tuple[int, int], grayscale: bool = False
) -> Array:
    (right, top), layout, parts = task.size, task.layout, task.body.parts(state.robot)
    table = (0.0, task.floor) if task.base_limit is None else (task.base_limit, top)
    scenery = [(upright(0, 0, right, top), _PAPER)]
    if table[0] < table[1]:
        scenery.append((upright(0, table[0], right, table[1]), _TABLE))

    colours = jnp.array([thing.colour for thing in layout.things], jnp.float32)
    if layout.buttons:
        buttons, pressed = np.array(layout.buttons), layout.pressed(state.features)[:, None]
        colours = colours.at[buttons].set(
            jnp.where(pressed, np.array(GREEN, np.float32), colours[buttons])
        )
    # Regions are pale, so that a block of the same colour shows on them.
    tint = np.where(np.isin(task.mark_owners, layout.buttons), 1, 0.45).astype(np.float32)[:, None]
    marks = tint * 255 * colours[task.mark_owners] + (1 - tint) * np.array(_PAPER, np.float32)
    gripper = jnp.where(
        sucks(state.robot), np.array(_SUCKING, np.float32), np.array(_ARM, np.float32)
    )

    layers = [
        *scenery,
        (state.marks, marks),
        (state.solids, 255 * colours[task.solid_owners]),
        (parts.base, _BASE),
        (parts.arm, _ARM),
        (parts.gripper, gripper),
    ]
    shapes = join(*(shape for shape, _ in layers))
    paints = jnp.vstack([jnp.asarray(colour, jnp.float32) for _, colour in layers])
    view = -_BORDER, -_BORDER, right + _BORDER, top + _BORDER
    return draw_shapes(shapes, paints, _WALL, view, resolution, grayscale)


def viewing_resolution(task: Task) -> tuple[int, int]:
    width, height = (side + 2 * _BORDER for side in task.size)
    return 2 * round(_SCREEN_WIDTH * height / width / 2), _SCREEN_WIDTH
