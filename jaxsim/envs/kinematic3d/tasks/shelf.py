"""Pick books up from the floor, and shelve them."""

from dataclasses import dataclass

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core.rejection import between
from jaxsim.envs.kinematic3d.sampling import CHASSIS, in_turn, overlap
from jaxsim.envs.kinematic3d.state import Layout, State3D
from jaxsim.envs.kinematic3d.task import FIXTURE, Part, Task, Thing, cuboid, loose, numbered
from jaxsim.geometry.solids import box

SHELF_AT = 2, 2.4, 0.02
_BOARD, _PITCH, _BOARDS, _CUBE = (0.30099, 0.127, 0.00635), 0.2667, 4, (0.05, 0.025, 0.025)
_PAINTS = 0xD0452F, 0x2F7FD0, 0x3F9E57, 0xE6B422, 0xA45CD6
OPEN_HAND = 0.01


def rests_on(bounds: Array, surfaces: Array, gap: float) -> Array:
    """bool (N, M): whether each of N solids has its middle over each of M, and at most `gap` up."""
    middle, (low, high) = bounds.mean(0)[:2, :, None], surfaces[:, :, None]
    lift = bounds[0, 2, :, None] - high[2]
    return jnp.all((low[:2] <= middle) & (middle <= high[:2]), axis=0) & (abs(lift) <= gap)


@dataclass(frozen=True)
class Shelf(Task):
    view = (-1.3, -3.3, 2.9), (0.55, 0.6, 0.2)

    count: int
    strict: bool

    @property
    def things(self) -> list[Thing]:
        cubes = (loose(name, _CUBE) for name in numbered("cube", self.count))
        return [Thing("shelf", FIXTURE, cuboid(SHELF_AT, (0, 0, 0))), *cubes]

    @property
    def parts(self) -> list[Part]:
        boards = [box((0, 0, _PITCH * i), _BOARD) for i in range(_BOARDS)]
        sides = [box((x, 0, 0.40005), (0.00635, 0.127, 0.4064)) for x in (-0.30734, 0.30734)]
        cubes = (Part(1 + i, _PAINTS[i % len(_PAINTS)]) for i in range(self.count))
        return [*(Part(0, 0x8A6238, shape, surface=True) for shape in boards + sides), *cubes]

    def sample(self, key: Array) -> Array:
        def propose(index: Array, objects: Array, draws: Array) -> tuple[Array, Array]:
            new = cuboid((*between(draws, (-1, 1)), _CUBE[2]), _CUBE)
            return new, ~overlap(new, objects).any() & ~overlap(new, CHASSIS)

        return in_turn(key, self.template[:1], self.count, propose, 2)

    def spots(self, objects: Array) -> Array:
        row, column = np.divmod(np.arange(self.count), 5)
        top = _PITCH * (_BOARDS - 1) + _BOARD[2] + _CUBE[2]
        places = np.stack([0.115 * (column - 2), 0.065 - 0.13 * row, top + 0 * row], axis=1)
        return objects[0, :3] + np.vstack([(0, 0, 0), places]).astype(np.float32)

    def placed(self, layout: Layout) -> Array:
        cubes, boards = layout.bounds[..., -self.count :], layout.bounds[..., :_BOARDS]
        return rests_on(cubes, boards, self.release_gap).any(1).all()

    def solved(self, state: State3D) -> Array:
        lifted = jnp.all(state.layout.objects[1:, 2] >= 0.224) & (state.hand.finger <= OPEN_HAND)
        return lifted & state.placed if self.strict else lifted
