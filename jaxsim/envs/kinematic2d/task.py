"""What a task must say: its scene, any special rule, and its goal."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.envs.kinematic2d.observations import BUTTON_RADIUS, NONE, Layout, Thing
from jaxsim.envs.kinematic2d.robot import Body, Parts
from jaxsim.envs.kinematic2d.state import KinematicState, Rects, Robot
from jaxsim.geometry.planar import Box, contains, distance, gap, overlaps, pick, upright

GRASP = 0.25  # what a grasp is worth in `distance_left`, in metres


@dataclass(frozen=True)
class Task:
    size: ClassVar[tuple[float, float]] = (2.5, 2.5)  # the world's width and height
    floor: ClassVar[float] = 0.0  # the top of a table that stops everything
    base_limit: ClassVar[float | None] = None  # the near edge of a table that stops only the base
    body: ClassVar[Body] = Body()

    count: int = 0  # of passages, obstructions, blocks or buttons

    def things(self) -> list[Thing]:
        """The objects, in the observation's order."""
        raise NotImplementedError

    def sample(self, key: Array) -> tuple[Robot, Rects]:
        """A new scene, with one rectangle for each thing."""
        raise NotImplementedError

    def solved(self, state: KinematicState) -> Array:
        """The goal. By default, that every button is green."""
        return self.layout.pressed(state.features).all()

    def distance_left(self, state: KinematicState) -> Array:
        """A rough count of the metres still to travel, for the shaped reward."""
        raise NotImplementedError

    def push(self, solids: Box, held: Array) -> tuple[Box, Array]:
        """The solids after any that are held have pushed others, and all that have moved."""
        return solids, held

    def presses(self, state: KinematicState) -> Array:
        """bool (buttons,): those that turn green in this state. Only for tasks with buttons."""
        raise NotImplementedError

    def solid_rects(self, rects: Rects) -> Rects:
        """The rectangle of each solid, given that of each thing."""
        return pick(rects, self.solid_owners)

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.body, self.things())

    @cached_property
    def solid_owners(self) -> np.ndarray:
        """For each solid, the thing that it is or is part of."""
        return np.flatnonzero([thing.layer != NONE for thing in self.layout.things]).astype("int32")

    @cached_property
    def mark_owners(self) -> np.ndarray:
        return np.flatnonzero([thing.layer == NONE for thing in self.layout.things]).astype("int32")

    @cached_property
    def movable(self) -> np.ndarray:
        """bool (S,)."""
        return np.array([not self.layout.things[i].static for i in self.solid_owners], bool)

    def shapes(self, rects: Rects) -> tuple[Box, Box]:
        """The solids and the marks."""

        def radii(owners: np.ndarray) -> Array | None:
            is_round = np.isin(owners, self.layout.buttons)
            return jnp.float32(BUTTON_RADIUS * is_round) if is_round.any() else None

        solids = self.solid_rects(rects).boxes(radii(self.solid_owners))
        return solids, pick(rects, self.mark_owners).boxes(radii(self.mark_owners))

    @property
    def room(self) -> Box:
        """Where things may be."""
        return upright(0.0, self.floor, *self.size)

    @property
    def base_room(self) -> Box:
        """Where the robot's base may be."""
        return upright(0.0, self.floor, self.size[0], self.base_limit or self.size[1])

    @property
    def walls(self) -> Box:
        """Four thick boxes that touch at the room's corners."""
        (right, top), low, thick = self.size, self.floor, 5.0
        sides = [(-thick, low, 0, top), (right, low, right + thick, top)]
        ends = [(-thick, y, right + thick, y + thick) for y in (low - thick, top)]
        return upright(*np.array(sides + ends, np.float32).T)

    def has_room_for(self, parts: Parts) -> Array:
        # The arm lies between these two, so it needs no test.
        return contains(self.base_room, parts.base) & contains(self.room, parts.gripper)

    def distance_to_grasp(self, state: KinematicState, handles: Box) -> Array:
        """For each solid, the way from the suction pad to its handle; zero if it is held."""
        return jnp.where(state.held, 0, GRASP + gap(self.body.parts(state.robot).pad, handles))

    def distance_to_deliver(self, state: KinematicState, place: Box) -> Array:
        """The way to take solid 0 to `place`, after fetching whatever else lies there."""
        is_block = np.arange(len(state.held)) == 0
        in_the_way = overlaps(place, state.solids) & ~is_block
        wanted = jnp.where(in_the_way.any(), in_the_way, is_block)
        fetch = jnp.where(wanted, self.distance_to_grasp(state, state.solids), np.inf).min()
        carry = distance(pick(state.solids, 0).centre, place.centre)
        return fetch + carry + 4 * GRASP * in_the_way.sum(dtype=jnp.float32)
