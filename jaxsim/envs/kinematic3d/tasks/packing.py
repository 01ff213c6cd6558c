"""Seat square and triangular parts in a rack. Each has a peg to hold it by."""

from dataclasses import dataclass

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core import random
from jaxsim.core.rejection import between
from jaxsim.envs.kinematic3d.sampling import MARGIN, in_turn
from jaxsim.envs.kinematic3d.state import TRIANGLE_TYPE, Layout
from jaxsim.envs.kinematic3d.task import CUBOID, FREE, TRIANGLE, Part, Thing, cuboid, loose
from jaxsim.envs.kinematic3d.tasks import tabletop
from jaxsim.envs.kinematic3d.tasks.tabletop import TOP, Tabletop
from jaxsim.geometry import solids
from jaxsim.geometry.solids import EDGE, box

SQUARE, EQUILATERAL, RIGHT = -1, 0, 1
_RACK, _WALL, _SIDE, _DEPTH = (0.1, 0.15, 0.02), 0.01, 0.1, 0.02
_RACK_AT = np.array([0.3, 0, TOP + _RACK[2]], np.float32)
_SKIN = 0.001  # PyBullet grows a triangular part by this, which tells at its underside
_RISE = _SIDE * np.sqrt(3) / 2


def _prism(x: float, y: float, rise: float, apex: float) -> np.ndarray:
    prism = box((x, y, 0), (_SIDE / 2, rise / 2, _DEPTH / 2 + _SKIN))
    prism[EDGE, :2] = apex, 0
    return prism


# By type, so the square's is last. An equilateral's origin is its centroid, and a right one's its
# square corner.
_BODIES = np.stack(
    [
        _prism(0, _RISE / 6, _RISE, 0),
        _prism(_SIDE / 2, _SIDE / 2, _SIDE, -1),
        box((0, 0, 0), (_SIDE / 2, _SIDE / 2, _DEPTH / 2)),
    ],
    axis=-1,
)
_PEGS = np.stack([box((x, x, 0.035), (0.01, 0.01, 0.025)) for x in (0, _SIDE / 3, 0)], axis=-1)
# Where the corners of three parts' bounding boxes go. The last two overlap where they are empty.
_SLOTS = np.array([(-0.05, -0.134), (-0.084, -0.028), (-0.016, 0.034)], np.float32)
_TO_ORIGIN = (_BODIES[solids.HALF] - _BODIES[solids.ORIGIN]).T
# The normals of every outline's sides, and where each outline starts and ends along them.
_NORMALS = np.array([f(np.radians([0, 30, 45, 90, 150])) for f in (np.cos, np.sin)], np.float32)
_OUTLINES = np.array(
    [
        np.array([(-1, -1), (1, -1), (apex - top, 1), (apex + top, 1)]) * half[:2] + centre[:2]
        for *_, centre, half, (apex, top, _) in _BODIES.transpose(2, 0, 1)
    ],
    np.float32,
)
_SPANS = np.stack([(_OUTLINES @ _NORMALS).min(1), (_OUTLINES @ _NORMALS).max(1)], axis=1)


def _types(objects: Array) -> Array:
    return objects[..., TRIANGLE_TYPE].astype(jnp.int32)


def _overlap(part: Array, others: Array) -> Array:
    """Seen from above, for parts that are square to the axes."""
    own, other = (
        jnp.asarray(_SPANS)[_types(x)]
        + x[..., :1, None] * _NORMALS[0]
        + x[..., 1:2, None] * _NORMALS[1]
        for x in (part, others)
    )
    return jnp.all((own[0] < other[:, 1] + MARGIN) & (other[:, 0] < own[1] + MARGIN), axis=1)


@dataclass(frozen=True)
class Packing(Tabletop):
    prisms = True

    count: int

    @property
    def things(self) -> list[Thing]:
        things = [Thing("rack", CUBOID, cuboid(_RACK_AT, _RACK))]
        for number in range(self.count):
            part = loose(f"part{number}", (_SIDE / 2, _SIDE / 2, _DEPTH / 2))
            triangle = part._replace(
                features=TRIANGLE, template=[FREE] * 9 + [_SIDE, _SIDE, _DEPTH]
            )
            things.append(part if number < self.count // 2 else triangle)
        return things

    @property
    def parts(self) -> list[Part]:
        rack = (Part(0, 0x8A4BB5, side, surface=True) for side in solids.open_box(_RACK, _WALL))
        owned = (Part(1 + i, colour) for colour in (0x3F9E57, 0xD0452F) for i in range(self.count))
        return [tabletop.TABLE, *rack, *owned]

    def shapes(self, objects: Array) -> Array:
        fixed = super().shapes(objects)[..., : -2 * self.count]
        owned = (jnp.asarray(table)[..., _types(objects[1:])] for table in (_BODIES, _PEGS))
        return jnp.concatenate([fixed, *owned], axis=-1)

    def sample(self, key: Array) -> Array:
        type_key, place_key = random.split(key)
        template = jnp.nan_to_num(self.template).at[1:, 6].set(1)
        types = jnp.float32(random.below(type_key, 2, (len(template),)))
        is_free = np.isnan(self.template) & (np.arange(12) == TRIANGLE_TYPE)
        template = jnp.where(is_free, types[:, None], template)

        def propose(index: Array, objects: Array, draws: Array) -> tuple[Array, Array]:
            y = between(draws[1], (0.275, 0.35)) * jnp.where(draws[2] < 0.5, -1, 1)
            place = jnp.array([between(draws[0], (0.15, 0.35)), y, TOP + _DEPTH], jnp.float32)
            new = template[index].at[:3].set(place)
            return new, ~_overlap(new, objects[1:]).any()

        return in_turn(place_key, template[:1], self.count, propose, 3)

    def spots(self, objects: Array) -> Array:
        corners = np.pad(_SLOTS[: self.count], ((0, 0), (0, 1)), constant_values=_WALL - _RACK[2])
        places = _RACK_AT + corners + jnp.asarray(_TO_ORIGIN)[_types(objects[1:])]
        return objects[:, :3].at[1:].set(places)

    def placed(self, layout: Layout) -> Array:
        # KinDER also asks that nothing overlap, which the rules already see to.
        low, high = layout.bounds[..., -2 * self.count : -self.count] - _RACK_AT[:, None]
        room = (
            np.array(_RACK, np.float32)[:, None]
            + np.array([-_WALL, -_WALL, self.release_gap], np.float32)[:, None]
        )
        lift = low[2] + _RACK[2] - _WALL
        inside = jnp.all(high <= room) & jnp.all(low[:2] >= -room[:2])
        skin = _SKIN * (_types(layout.objects[1:]) != SQUARE)
        return inside & jnp.all((lift >= -1e-6) & (lift + skin <= self.release_gap))
