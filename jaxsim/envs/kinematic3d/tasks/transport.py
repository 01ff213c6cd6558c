"""Bring a box and some cubes from the floor to the table. Cubes can ride in the box."""

from dataclasses import dataclass

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core.rejection import between
from jaxsim.envs.kinematic3d.sampling import CHASSIS, in_turn, overlap
from jaxsim.envs.kinematic3d.state import SIZE, Layout, State3D
from jaxsim.envs.kinematic3d.task import CUBOID, SCENERY, Part, Task, Thing, cuboid, loose, numbered
from jaxsim.envs.kinematic3d.tasks.shelf import OPEN_HAND, rests_on
from jaxsim.geometry import solids
from jaxsim.geometry.frames import dot

TABLE, BOX = 0, 1
TABLE_AT, WALL = (0.6, 0, 0.2), 0.01
_TABLE, _BOX, _CUBE = (0.2, 0.4, 0.2), (0.1, 0.15, 0.1), (0.025,) * 3
_FLOOR = solids.box((0, 0, -0.01), (3, 3, 0.005))


def _gap(point: Array, footprint: Array) -> Array:
    return jnp.linalg.norm(jnp.maximum(abs(point - footprint)[:2] - footprint[SIZE][:2], 0))


@dataclass(frozen=True)
class Transport(Task):
    release_gap = 0.01
    container = BOX
    view = (2.2, -3.4, 3.1), (0.1, -0.1, 0.1)

    count: int
    strict: bool

    @property
    def things(self) -> list[Thing]:
        cubes = (loose(name, _CUBE) for name in numbered("cube", self.count))
        return [Thing("table", CUBOID, cuboid(TABLE_AT, _TABLE)), loose("box0", _BOX), *cubes]

    @property
    def parts(self) -> list[Part]:
        fixed = Part(SCENERY, -1, _FLOOR, surface=True), Part(TABLE, 0xC9A977, surface=True)
        sides = (Part(BOX, 0x2F7FD0, side, surface=True) for side in solids.open_box(_BOX, WALL))
        return [*fixed, *sides, *(Part(2 + i, 0xE6B422) for i in range(self.count))]

    def sample(self, key: Array) -> Array:
        def propose(index: Array, objects: Array, draws: Array) -> tuple[Array, Array]:
            half = jnp.where(index == BOX, np.array(_BOX, np.float32), np.array(_CUBE, np.float32))
            new = cuboid((*between(draws, (-1.5, 1.5)), half[2]), half)
            by_box = (index == BOX) | (_gap(new, objects[BOX]) < _gap(new, objects[TABLE]) + 0.05)
            return new, by_box & ~overlap(new, objects).any() & ~overlap(new, CHASSIS)

        return in_turn(key, self.template[:1], 1 + self.count, propose, 2)

    def spots(self, objects: Array) -> Array:
        row, column = np.divmod(np.arange(self.count), 3)
        cubes = np.stack([0.14 * (column - 1), 0.34 - 0.14 * row, _CUBE[2] + 0 * row], axis=1)
        places = np.vstack([(0, -0.22, _BOX[2]), cubes]) + np.array([0, 0, _TABLE[2]])
        return objects[TABLE, :3] + np.vstack([(0, 0, 0), places]).astype(np.float32)

    def placed(self, layout: Layout) -> Array:
        bounds, gap = layout.bounds, self.release_gap
        table, sides = bounds[..., 1:2], bounds[..., 2:7]
        whole = jnp.stack([sides[0].min(-1), sides[1].max(-1)])[..., None]
        cubes = rests_on(bounds[..., 7:], bounds[..., 1:3], gap)  # on the table or the box's bottom
        return rests_on(whole, table, gap)[0, 0] & cubes.any(1).all()

    def solved(self, state: State3D) -> Array:
        places = state.layout.objects[1:, :3]
        offsets = (places - state.tool[3]).T
        away = dot(offsets, offsets) >= 0.2**2
        lifted = jnp.all(away & (places[:, 2] >= 0.3)) & (state.hand.finger <= OPEN_HAND)
        return lifted & state.placed if self.strict else lifted
