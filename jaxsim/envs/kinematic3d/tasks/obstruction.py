"""Clear a plate, and put the block on it."""

import itertools
from dataclasses import dataclass

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.core import random
from jaxsim.core.rejection import between
from jaxsim.envs.kinematic3d.sampling import in_turn, overlap
from jaxsim.envs.kinematic3d.state import POSE, SIZE, Layout
from jaxsim.envs.kinematic3d.task import CUBOID, FREE, Part, Thing, cuboid, loose, numbered
from jaxsim.envs.kinematic3d.tasks import tabletop
from jaxsim.envs.kinematic3d.tasks.tabletop import TOP, Tabletop
from jaxsim.geometry import frames

REGION, BLOCK = 0, 1
_THIN, _TALL = 0.005, 0.025  # half heights of the region and the block
_CORNERS = np.array(list(itertools.product((-1, 1), (-1, 1), [-1])), np.float32).T


def on_table(draws: Array, half: Array) -> Array:
    """A cuboid that rests on the table, with no overhang."""
    room = np.array(tabletop.HALF[:2], np.float32) - half[:2]
    return cuboid(
        (*np.array(tabletop.CENTRE[:2], np.float32) + between(draws, (-room, room)), TOP + half[2]),
        half,
    )


@dataclass(frozen=True)
class Obstruction(Tabletop):
    count: int

    @property
    def things(self) -> list[Thing]:
        region = cuboid((FREE, FREE, TOP + _THIN), (FREE, FREE, _THIN))
        others = map(loose, ["target_block", *numbered("obstruction", self.count)])
        return [Thing("target_region", CUBOID, region), *others]

    @property
    def parts(self) -> list[Part]:
        others = (Part(2 + number, 0xD0452F) for number in range(self.count))
        return [
            tabletop.TABLE,
            Part(REGION, 0x6B2D8F, surface=True),
            Part(BLOCK, 0xA45CD6),
            *others,
        ]

    def sample(self, key: Array) -> Array:
        region_key, size_key, place_key = random.split(key, 3)
        draws = random.uniform(region_key, (4,))
        region = on_table(draws[:2], jnp.append(between(draws[2:], (0.02, 0.05)), _THIN))
        halves = between(
            random.uniform(size_key, (2 + self.count, 3)),
            (0.01, np.array([0.02, 0.02, 0.03], np.float32)),
        )
        halves = halves.at[BLOCK].set(jnp.append(0.8 * region[SIZE][:2], _TALL))

        def propose(index: Array, objects: Array, draws: Array) -> tuple[Array, Array]:
            half, on_region = halves[index], (index != BLOCK) & (draws[2] < 0.9)
            room = (region[SIZE] + 0.25 * half)[:2]
            place = *region[:2] + between(draws[:2], (-room, room)), TOP + 2 * _THIN + half[2]
            new = jnp.where(on_region, cuboid(place, half), on_table(draws[:2], half))
            counts = ~on_region | (np.arange(len(objects)) != REGION)
            return new, ~jnp.any(overlap(new, objects) & counts)

        return in_turn(place_key, region[None], 1 + self.count, propose, 3)

    def spots(self, objects: Array) -> Array:
        return (
            objects[:, :3]
            .at[BLOCK]
            .set(objects[REGION, :3] + np.array([0, 0, _THIN + _TALL], np.float32))
        )

    def placed(self, layout: Layout) -> Array:
        region, block = layout.objects[REGION], layout.objects[BLOCK]
        corners = frames.point(
            frames.from_pose(block[POSE])[..., None], _CORNERS * block[SIZE, None]
        )
        inside = abs(corners - region[:3, None]) <= region[SIZE, None] + self.release_gap
        lift = block[2] - block[SIZE][2] - region[2] - region[SIZE][2]
        return inside[:2].all() & (abs(lift) <= self.release_gap)
