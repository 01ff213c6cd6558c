"""What to do next in each task, as a pose drawn at random and its cost in metres of travel."""

from dataclasses import dataclass
from typing import Any, ClassVar

import jax.numpy as jnp
import numpy as np
from jax import Array

from baselines.solvers.kinematic2d.skills import any_arm, bring, grasp, place, spread, wander
from jaxsim.core import random
from jaxsim.core.masked import select
from jaxsim.envs.kinematic2d import rules
from jaxsim.envs.kinematic2d.observations import BUTTON_RADIUS
from jaxsim.envs.kinematic2d.state import KinematicState, Robot
from jaxsim.envs.kinematic2d.tasks import hook, motion, obstruction, retrieval, stick, storage
from jaxsim.geometry.planar import Point, distance, gap, pick, wrap

Option = tuple[Robot, Array]  # a pose, and its cost; infinite if it is of no use


@dataclass(frozen=True)
class Strategy:
    draws: ClassVar[int] = 512  # options for each plan

    task: Any

    def empty_handed(self, key: Array, state: KinematicState, setbacks: Array) -> Option:
        """`setbacks` (S,) counts the times that each solid was lately held to no purpose."""
        raise NotImplementedError

    def holding(self, key: Array, state: KinematicState) -> Option:
        raise NotImplementedError


class Drive(Strategy):
    """Go to the target, or else as far as can be reached, midway between two walls."""

    draws = 128

    def empty_handed(self, key: Array, state: KinematicState, setbacks: Array) -> Option:
        task, target, (x, y, turn, dice) = self.task, pick(state.marks, 0), spread(key, 4)
        place = target.at(0.99 * x * target.half_width, 0.99 * y * target.half_height)
        finish = task.body.at_rest(*place, state.robot.theta + turn**3), jnp.float32(0)
        if task.count < 2:
            return finish
        # Stopping there lines the next lattice up with the lane, however narrow it is.
        lane = task.wall_x(jnp.floor((x + 1) / 2 * (task.count - 1)) + 0.5) + motion.WALL / 2
        stop = task.body.at_rest(lane, (y + 1) / 2 * task.size[1], jnp.sign(turn) * np.pi / 2)
        halt = stop, _only_if(lane > state.robot.x + 0.01, 100 - 20 * lane)
        return select(dice > 0.5, finish, halt)


class Deliver(Strategy):
    """Take solid 0 to its place if that can be done. If not, move something near either away."""

    aside: ClassVar[float]  # how far from both to leave things
    lane: ClassVar[float]  # and how far from each other

    def aim(self, key: Array, state: KinematicState) -> tuple[Point, Array]:
        """A centre and an angle of the block that meet the goal."""
        raise NotImplementedError

    def nuisance(self, state: KinematicState) -> Array:
        """For each solid, how far it is from being in the way."""
        block, goal = pick(state.solids, 0), pick(state.marks, 0)
        return jnp.minimum(gap(block, state.solids), gap(goal, state.solids))

    def empty_handed(self, key: Array, state: KinematicState, setbacks: Array) -> Option:
        choice_key, grasp_key, place_key = random.split(key, 3)
        room = self.nuisance(state)
        # About a third of the draws are for the block, and most of the rest for what is near.
        weights = 1 / (0.1 + room)
        index = _draw(choice_key, weights.at[0].set(0.4 * weights.sum()))
        holding, works = grasp(grasp_key, self.task, state, index)
        fits = ~rules.attempt(self.task, holding, self._deliver(place_key, holding))[1]
        # The block comes first if it would fit, unless its way out has just proved to be shut.
        cost = jnp.where(index == 0, jnp.where(fits, -10, 3), 10 * room[index])
        return holding.robot, _only_if(works, cost + jnp.where(index == 0, 20, 2) * setbacks[index])

    def holding(self, key: Array, state: KinematicState) -> Option:
        deliver_key, park_key = random.split(key)
        parked = wander(park_key, self.task, state.robot, 1.3)
        after = state.replace(solids=rules.carry(self.task, state, parked))
        index = jnp.argmax(state.held)
        others = jnp.where(state.held, np.inf, gap(pick(after.solids, index), state.solids))
        # Leave a lane beside it too, or the things put down would fence the robot in.
        crowding = jnp.maximum(self.aside - self.nuisance(after)[index], 0)
        crowding += jnp.maximum(self.lane - others.min(), 0)
        delivery = self._deliver(deliver_key, state), jnp.float32(0)
        return select(state.held[0], delivery, (parked, 10 * crowding))

    def _deliver(self, key: Array, state: KinematicState) -> Robot:
        aim_key, arm_key = random.split(key)
        return place(self.task, state, 0, *self.aim(aim_key, state), any_arm(arm_key, self.task))


class Stack(Deliver):
    aside, lane = 0.3, 0.0

    def aim(self, key: Array, state: KinematicState) -> tuple[Point, Array]:
        block, (x, y) = self.task.resting_place(state), spread(key, 2)
        spare = state.marks.half_width[0] - block.half_width
        return block.at(0.9 * x * spare, 0.45 * y * obstruction.HOVER), jnp.float32(0)


class Retrieve(Deliver):
    aside, lane = 0.8, 0.35

    def aim(self, key: Array, state: KinematicState) -> tuple[Point, Array]:
        region, (x, y, tilt, side) = pick(state.marks, 0), spread(key, 4)
        theta = region.angle + jnp.floor(2 * side) * np.pi / 2 + 0.15 * tilt
        return region.at(0.02 * x, 0.02 * y), theta


class Store(Strategy):
    """Put loose blocks as deep as they go. When there is no room, move a stored one deeper."""

    def empty_handed(self, key: Array, state: KinematicState, setbacks: Array) -> Option:
        choice_key, grasp_key, place_key = random.split(key, 3)
        loose = self.task.loose(state)
        index = _draw(choice_key, jnp.float32(self.task.movable))
        holding, works = grasp(grasp_key, self.task, state, index)
        robot, y = self._shelve(place_key, holding, index)
        deeper = loose[index] | (y > state.solids.y[index] + 0.1)
        works &= deeper & ~rules.attempt(self.task, holding, robot)[1]
        # Held askew, a block would scrape the side before it got deep.
        cost = jnp.where(loose[index], 0, 10) + 50 * jnp.abs(robot.theta - np.pi / 2)
        return holding.robot, _only_if(works, cost + setbacks[index])

    def holding(self, key: Array, state: KinematicState) -> Option:
        robot, y = self._shelve(key, state, jnp.argmax(state.held))
        return robot, -20 * y

    def _shelve(self, key: Array, state: KinematicState, index: Array) -> tuple[Robot, Array]:
        column_key, place_key, arm_key = random.split(key, 3)
        opening, columns = pick(state.marks, 0), self.task.columns
        x, depth = spread(place_key, 2)
        column = random.below(column_key, columns) - (columns - 1) / 2
        # The front of the shelf is left empty: a block there would shut in the room behind it.
        x, y = opening.at(storage.COLUMN * column + 0.01 * x, 0.025 + 0.135 * depth)
        # Lying flat, whichever way round leaves the robot below.
        box = pick(state.solids, index)
        theta = jnp.where(box.local(state.robot[:2])[1] < 0, 0, np.pi)
        return place(self.task, state, index, (x, y), theta, any_arm(arm_key, self.task, 0.5)), y


class Press(Strategy):
    """Press what the robot can reach, and then take the stick by an end for the rest."""

    def empty_handed(self, key: Array, state: KinematicState, setbacks: Array) -> Option:
        choice_key, grasp_key, press_key = random.split(key, 3)
        holding, works = grasp(grasp_key, self.task, state, 0)
        leverage = distance(holding.robot[:2], pick(state.solids, 0).centre)
        # The best grip is on the near end. Even that costs more than any press.
        fetch = holding.robot, _only_if(works, 20 * (1 - leverage) + 5 * holding.robot.y)
        return select(random.uniform(choice_key) < 0.6, fetch, self.holding(press_key, state))

    def holding(self, key: Array, state: KinematicState) -> Option:
        choice_key, place_key, arm_key = random.split(key, 3)
        task, robot, tool = self.task, state.robot, pick(state.solids, 0)
        waiting = ~task.layout.pressed(state.features)
        button = pick(state.marks, random.choose(choice_key, waiting))
        x, y, lean, slide, dice = spread(place_key, 5)
        tip = task.body.parts(robot).tip
        on_stick = tool.at(0.0, jnp.clip(1.5 * slide, -1, 1) * tool.half_height)
        point = select(state.held[0] & (dice > -0.5), on_stick, tip)
        # Far buttons need the tool pointing at the table, so favour that.
        turn = np.pi / 2 + np.pi * lean**3 - jnp.arctan2(point[1] - robot.y, point[0] - robot.x)
        target = button.at(0.7 * BUTTON_RADIUS * x, 0.7 * BUTTON_RADIUS * y)
        robot = bring(task, robot, point, target, turn, any_arm(arm_key, task))
        return robot._replace(vacuum=jnp.float32(state.held[0])), jnp.float32(0)


class Nudge(Strategy):
    """Hold the hook's long bar far from its elbow, and touch the button so that it jumps closer."""

    def empty_handed(self, key: Array, state: KinematicState, setbacks: Array) -> Option:
        grasp_key, noise_key = random.split(key)
        holding, works = grasp(grasp_key, self.task, state, 0)
        elbow = pick(state.solids, 0).at(*hook.OUTLINE[0])
        leverage = jnp.minimum(distance(self.task.body.parts(holding.robot).tip, elbow), 1.1)
        # After a setback, try other grips.
        cost = 10 * (setbacks[0] * random.uniform(noise_key) - leverage)
        return holding.robot, _only_if(works, cost)

    def holding(self, key: Array, state: KinematicState) -> Option:
        edge_key, place_key, arm_key = random.split(key, 3)
        task, bar = self.task, pick(state.solids, 0)
        button, target = pick(state.solids, 2), pick(state.marks, 0)
        slide, aim, lean = spread(place_key, 3)
        corner, edge = pick((hook.OUTLINE, hook.EDGES), random.below(edge_key, len(hook.EDGES)))
        share = 0.5 + 0.7 * slide
        contact = corner + jnp.clip(share, 0, 1) * edge
        # The button jumps straight away from the nearest point. A corner can send it many ways.
        way = jnp.arctan2(target.y - button.y, target.x - button.x) + aim**3
        normal = bar.angle + jnp.arctan2(edge[1], edge[0]) - np.pi / 2
        turn = way - normal + jnp.where((share <= 0) | (share >= 1), lean, 0)
        behind = 0.95 * BUTTON_RADIUS
        touch = button.x - behind * jnp.cos(way), button.y - behind * jnp.sin(way)
        robot = bring(task, state.robot, bar.at(*contact), touch, turn, any_arm(arm_key, task))
        gain = task.apart(state) - task.apart(rules.attempt(task, state, robot)[0])
        return robot, _only_if(gain > 0.005, -30 * gain + jnp.abs(wrap(turn)) / 4)


STRATEGIES = {
    motion.Motion: Drive,
    obstruction.Obstruction: Stack,
    retrieval.Retrieval: Retrieve,
    storage.Storage: Store,
    stick.StickButton: Press,
    hook.PushPullHook: Nudge,
}


def _draw(key: Array, weights: Array) -> Array:
    """An index, as likely as its weight."""
    totals = jnp.cumsum(weights)
    return jnp.sum(totals < random.uniform(key) * totals[-1], dtype=jnp.int32)


def _only_if(useful: Array, cost: Array) -> Array:
    return jnp.where(useful, cost, np.inf).astype(jnp.float32)
