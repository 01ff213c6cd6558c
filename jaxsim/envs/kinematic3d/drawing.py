"""The robot and its scene, through a fixed camera."""

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.envs.kinematic3d import arm, hulls
from jaxsim.envs.kinematic3d.state import State3D
from jaxsim.envs.kinematic3d.task import Task
from jaxsim.geometry import frames
from jaxsim.geometry.frames import compose
from jaxsim.geometry.planar import direction
from jaxsim.geometry.spatial import Vec
from jaxsim.render.camera import Camera, Capsules, Scene, photograph

_BACKDROP = 0xE4EBF2, 0xD8CDB4, 0xCDC1A6
_CHASSIS, _ARM, _OPEN, _HOLDING, _TARGET = 0x4A5568, 0xF4F4F0, 0x3A4252, 0xE07B20, 0xD0452F
_Y_UP = np.array([0, 2, 1], np.int32)  # the camera's axes, from ours


def _camera(task: Task) -> Camera:
    at, aim = np.array(task.view)
    forward = (aim - at) / np.linalg.norm(aim - at)
    right = np.cross(forward, (0, 0, 1)) / np.hypot(*forward[:2])
    vectors = at, right, np.cross(right, forward), forward
    at, right, up, forward = (Vec(*vector[_Y_UP].tolist()) for vector in vectors)
    return Camera(at, right, up, forward, degrees=42, far=30)


def draw(task: Task, state: State3D, resolution: tuple[int, int], grayscale: bool) -> Array:
    """The hand is orange while it holds something."""
    chain = arm.chain(state.configuration, task.base_z, hulls.LINK_ENDS)
    base = compose(chain.base[..., None], np.stack([hulls.CHASSIS, hulls.PEDESTAL], axis=-1))
    hand = frames.swing(hulls.HAND_BOXES, *direction(state.hand.finger))
    shapes = jnp.concatenate([state.layout.solids, base, compose(chain.tool[..., None], hand)], -1)
    colours = jnp.concatenate(
        [
            jnp.int32([*(part.colour for part in task.parts), _CHASSIS, _ARM]),
            jnp.full(hand.shape[-1], jnp.where(state.hand.held >= 0, _HOLDING, _OPEN), jnp.int32),
        ]
    )
    starts, ends = (Vec(*points.T[_Y_UP]) for points in chain.points.swapaxes(0, 1))
    scene = Scene(
        prisms=jnp.concatenate([shapes[:4, _Y_UP], shapes[4:]]),
        prism_colours=colours,
        clear=jnp.zeros(len(colours), bool),
        centres=Vec(*state.layout.objects[:1, _Y_UP].T),
        radii=jnp.float32([task.target_radius]),
        sphere_colours=jnp.int32([_TARGET if task.target_radius else -1]),
        ground=task.base_z - 0.005,
        tile=0.5,
        backdrop=_BACKDROP,
        capsules=Capsules(starts, ends, jnp.asarray(hulls.LINK_RADII), _ARM),
    )
    return photograph(_camera(task), scene, resolution, grayscale)
