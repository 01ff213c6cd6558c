"""KinDER's observation vector: the robot's nine features, and then each object's."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.envs.kinematic2d.robot import Body
from jaxsim.envs.kinematic2d.state import Rects, Robot

SURFACE, ALL, NONE = 2, 100, 101  # KinDER's layers. The first two are solid to each other.

PURPLE, BLACK, BROWN = (128 / 255, 0, 128 / 255), (0.1, 0.1, 0.1), (0.4, 0.2, 0.1)
RED, BRIGHT_RED, GREEN = (0.75, 0.1, 0.1), (0.9, 0, 0), (0, 0.9, 0)
BUTTON_RADIUS = 0.05

_ROBOT = (
    *("x", "y", "theta", "base_radius", "arm_joint", "arm_length"),
    *("vacuum", "gripper_height", "gripper_width"),
)
_RGB = ("color_r", "color_g", "color_b")
_COMMON = ("x", "y", "theta", "static", *_RGB, "z_order")
_FEATURES = {
    "rectangle": (*_COMMON, "width", "height"),
    "button": (*_COMMON, "radius"),
    "hook": (*_COMMON, "width", "length_side1", "length_side2"),
    "opening": (*Rects._fields, "z_order", *_RGB),  # the second half of a shelf; names end in 1
}


class Thing(NamedTuple):
    """What never changes about an object."""

    name: str
    colour: tuple[float, float, float]
    layer: int
    static: bool = False
    kind: str = "rectangle"
    fixed: Mapping[str, float] = {}  # sizes that are not those of a rectangle


def numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{number}" for number in string_order(count)]


def string_order(count: int) -> np.ndarray:
    """KinDER sorts numbered objects as text: 0, 1, 10, 11, 2 and so on."""
    return np.array(sorted(range(count), key=str), np.int32)


class Layout:
    """Where each thing's numbers lie among the features that follow the robot's."""

    def __init__(self, body: Body, things: Sequence[Thing]) -> None:
        self.body, self.things = body, tuple(things)
        places = [(i, name) for i, thing in enumerate(things) for name in _FEATURES[thing.kind]]
        self.names = tuple(f"robot.{name}" for name in _ROBOT) + tuple(
            f"{things[i].name}.{name}{'1' * (things[i].kind == 'opening')}" for i, name in places
        )
        self.template = np.array([_fixed(things[i]).get(name, 0) for i, name in places], np.float32)

        # For each field of Rects and each thing, a column; and for each column, the way back.
        free = {
            place: at for at, place in enumerate(places) if place[1] not in _fixed(things[place[0]])
        }
        table = [[free.get((i, name), -1) for i in range(len(things))] for name in Rects._fields]
        self._columns = np.array(table, np.int32)
        self._sources = np.full(len(places), -1, np.int32)
        used = self._columns.ravel() >= 0
        self._sources[self._columns.ravel()[used]] = np.flatnonzero(used)

        self.buttons = [i for i, thing in enumerate(things) if thing.kind == "button"]
        self._reds = [places.index((i, "color_r")) for i in self.buttons]

    @property
    def constant(self) -> np.ndarray:
        """bool (D,): the features that are the same in every state."""
        constant = self._sources < 0
        for red in self._reds:
            constant[red : red + 3] = False
        return np.concatenate([np.isin(_ROBOT, Body._fields), constant])

    def read(self, features: Array) -> Rects:
        return Rects(*(jnp.where(row >= 0, features[row], 0) for row in self._columns))

    def write(self, features: Array | np.ndarray, rects: Rects) -> Array:
        return jnp.where(self._sources >= 0, jnp.concatenate(rects)[self._sources], features)

    def pressed(self, features: Array) -> Array:
        """bool (buttons,). Being green is the only record of a press."""
        return jnp.stack([features[red + 1] > 0.5 for red in self._reds])

    def press(self, features: Array, buttons: Array) -> Array:
        owner, green = np.full(len(features), -1), np.zeros(len(features), np.float32)
        for button, red in enumerate(self._reds):
            owner[red : red + 3], green[red : red + 3] = button, GREEN
        return jnp.where((owner >= 0) & buttons[owner], green, features)

    def vector(self, robot: Robot, features: Array | np.ndarray) -> Array:
        values = self.body._asdict() | robot._asdict() | {"arm_joint": robot.arm}
        return jnp.concatenate(
            [jnp.array([values[name] for name in _ROBOT], jnp.float32), features]
        )

    def split(self, vector: Array) -> tuple[Robot, Array]:
        names = (name.replace("arm", "arm_joint") for name in Robot._fields)
        return Robot(*(vector[_ROBOT.index(name)] for name in names)), vector[len(_ROBOT) :]


def _fixed(thing: Thing) -> dict[str, float]:
    common = {"static": thing.static, "z_order": thing.layer, "radius": BUTTON_RADIUS}
    return common | dict(zip(_RGB, thing.colour, strict=True)) | dict(thing.fixed)
