"""What tells one 3D task from another."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.envs.kinematic3d.state import Layout, State3D
from jaxsim.geometry import solids

_POSE = tuple(f"pose_{axis}" for axis in ("x", "y", "z", "qx", "qy", "qz", "qw"))
POINT, FIXTURE = ("x", "y", "z"), _POSE
CUBOID = (*_POSE, "grasp_active", "object_type", *(f"half_extent_{axis}" for axis in "xyz"))
TRIANGLE = (*_POSE, "grasp_active", "triangle_type", "side_a", "side_b", "depth")
_ROBOT = (
    *(f"pos_base_{axis}" for axis in ("x", "y", "rot")),
    *(f"joint_{number}" for number in range(1, 8)),
    *("finger_state", "grasp_active"),
    *(name.replace("pose", "grasp_tf") for name in _POSE),
)
ROBOT_LENGTH = len(_ROBOT)
FREE = np.nan  # in a template, a feature that varies
SCENERY = -1


class Thing(NamedTuple):
    """An object of the observation."""

    name: str
    features: tuple[str, ...]
    template: Any  # 12 numbers
    movable: bool = False


class Part(NamedTuple):
    """A solid. With no `shape`, it is a box of its owner's half extents."""

    owner: int  # an object's number, or SCENERY
    colour: int
    shape: np.ndarray | None = None  # in its owner's frame
    surface: bool = False  # whether things may be let go near it


def cuboid(position: Any, half: Any) -> Any:
    """The features of a box that is square to the axes. FREE ones may be traced."""
    values = [*position, 0, 0, 0, 1, 0, -1, *half]
    return (jnp if any(isinstance(x, Array) for x in values) else np).array(values, np.float32)


def loose(name: str, half: Any = (FREE,) * 3) -> Thing:
    """A box that can be picked up."""
    return Thing(name, CUBOID, [FREE] * 8 + [-1, *half], movable=True)


def numbered(prefix: str, count: int) -> list[str]:
    return sorted(f"{prefix}{number}" for number in range(count))


@dataclass(frozen=True)
class Task:
    max_move: ClassVar[float] = 0.2  # of each coordinate in a step
    swept: ClassVar[bool] = False  # whether the whole of a move is tested, or only its end
    home_x: ClassVar[float] = 0
    base_z: ClassVar[float] = 0
    release_gap: ClassVar[float] = 0.005  # the most that may lie between a load and a surface
    solid_chassis: ClassVar[bool] = False
    container: ClassVar[int | None] = None  # the object in which others ride
    prisms: ClassVar[bool] = False  # whether any solid is not a box
    target_radius: ClassVar[float] = 0  # if the first object is a point to reach
    view: ClassVar[tuple[tuple[float, ...], tuple[float, ...]]]  # a camera's place, and its aim

    @property
    def things(self) -> list[Thing]:
        raise NotImplementedError

    @property
    def parts(self) -> list[Part]:
        raise NotImplementedError

    def sample(self, key: Array) -> Array:
        """The objects of a new scene."""
        raise NotImplementedError

    def spots(self, objects: Array) -> Array:
        """(O, 3): a place for each object that meets the goal. Others are where they are."""
        raise NotImplementedError

    def placed(self, layout: Layout) -> Array:
        """The part of the goal that is tested only when something is let go."""
        raise NotImplementedError

    def solved(self, state: State3D) -> Array:
        return state.placed

    def distance_left(self, state: State3D) -> Array:
        """A rough count of the metres to go: to the nearest object out of place, and with each."""
        places = state.layout.objects[:, :3]
        carry = jnp.linalg.norm(places - self.spots(state.layout.objects), axis=1)
        fetch = jnp.linalg.norm(places - state.tool[3], axis=1)
        fetch = jnp.min(jnp.where(carry > 0.02, fetch, jnp.inf))
        return carry.sum() + jnp.where(jnp.isinf(fetch) | (state.hand.held >= 0), 0, fetch)

    def shapes(self, objects: Array) -> Array:
        """(6, 3, S): each solid in its owner's frame."""
        unit = solids.box((0, 0, 0), (0, 0, 0))
        given = [unit if part.shape is None else part.shape for part in self.parts]
        sized = np.array([part.shape is None for part in self.parts], bool)
        is_half = (np.arange(6) == solids.HALF)[:, None, None]
        table = np.reshape(given, (-1, 6, 3)).transpose(1, 2, 0).astype(np.float32)
        return jnp.where(is_half & sized, objects[self.owners, 9:].T, table)

    @cached_property
    def owners(self) -> np.ndarray:
        return np.array([part.owner for part in self.parts], np.int32)

    @cached_property
    def movable(self) -> np.ndarray:
        return np.array([thing.movable for thing in self.things])

    @cached_property
    def loose_parts(self) -> np.ndarray:
        """bool (S,): the solids of objects that can be picked up."""
        return (self.owners != SCENERY) & self.movable[self.owners]

    @cached_property
    def names(self) -> tuple[str, ...]:
        things = [Thing("robot", _ROBOT, None), *self.things]
        return tuple(f"{thing.name}.{feature}" for thing in things for feature in thing.features)

    @cached_property
    def template(self) -> np.ndarray:
        return np.array([thing.template for thing in self.things], np.float32)

    def flatten(self, objects: Array | np.ndarray) -> Array:
        """The observation after the robot's part. Only the first object can be short."""
        first = objects[0, : len(self.things[0].features)]
        return jnp.concatenate([first, objects[1:].reshape(-1)])

    def unflatten(self, features: Array) -> Array:
        count = len(self.things[0].features)
        padded: list[Any] = [features[:count], self.template[0, count:], features[count:]]
        return jnp.concatenate(padded).reshape(-1, 12)
