"""What the two tasks on a table share."""

from dataclasses import dataclass

from jaxsim.envs.kinematic3d.task import SCENERY, Part, Task
from jaxsim.geometry.solids import box

CENTRE, HALF = (0.3, 0, -0.175), (0.2, 0.4, 0.25)
TOP = CENTRE[2] + HALF[2]
TABLE = Part(SCENERY, 0xC9A977, box(CENTRE, HALF), surface=True)


@dataclass(frozen=True)
class Tabletop(Task):
    swept = True
    home_x, base_z = -0.12, -0.4
    view = (1.25, -0.62, 0.85), (0.17, 0, 0.14)
