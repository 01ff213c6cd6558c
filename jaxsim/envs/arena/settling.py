"""A file's fixed objects, worked out once as it is read: which fit, and how walls come to rest.

In Unity a wall is a heavy free body. Some tasks rely on that: a plank laid across a tall post and a
short one drops into a slope, and a ball rolls down it.
"""

from typing import Any

import numpy as np

from jaxsim.envs.arena import building
from jaxsim.envs.arena.building import DRAWS, SLACK, pick
from jaxsim.envs.arena.kinds import AGENT, FIRST_PART
from jaxsim.envs.arena.plans import Plan, Thing
from jaxsim.envs.arena.shapes import SOLID
from jaxsim.envs.arena.state import FLOOR, RADIUS, SIDE, Items
from jaxsim.geometry import spatial
from jaxsim.geometry.planar import Box
from jaxsim.geometry.spatial import Prism

_LEVEL, _STEEPEST = 0.005, 0.6  # a plank whose slope would be outside these lies flat


def settle(plan: Plan) -> Plan:
    things = [_inside(thing) for thing in plan.things]
    fixed = _that_fit([thing for thing in things if thing.fixed])
    _, shape, traits, owner = _build(fixed)
    table, heights = np.array(shape), [max(thing.item.y, 0) for thing in fixed]
    for index in np.argsort(heights, kind="stable"):
        if fixed[index].kind.settles and heights[index] > 0:
            others = Prism(*table[:, (traits & SOLID > 0) & (owner != index)])
            fixed[index] = _lay(fixed[index], others)
            table[:, owner == index] = _build([fixed[index]])[1]
    return plan._replace(things=fixed + [thing for thing in things if not thing.fixed])


def _inside(thing: Thing) -> Thing:
    """There must be an agent, so one that crosses the fence is moved in."""
    if thing.item.kind != AGENT or not thing.fixed:
        return thing
    x, z = np.clip((thing.item.x, thing.item.z), RADIUS, SIDE - RADIUS)
    return Thing(thing.item._replace(x=x, z=z))


def _build(things: list[Thing]) -> tuple[Items, Prism, Any, Any]:
    """The items, and the shape, traits and item of each of their parts."""
    table = np.array([thing.item for thing in things], float).reshape(-1, len(Items()))
    items = building.resolve(Items(*table.T), np.zeros((DRAWS, 1)))
    parts = [
        (i, FIRST_PART[thing.item.kind] + part)
        for i, thing in enumerate(things)
        for part in range(len(thing.kind.parts))
    ]
    owner, part = np.array(parts, int).reshape(-1, 2).T
    return items, *building.prisms(pick(items, owner), part), owner


def _that_fit(things: list[Thing]) -> list[Thing]:
    items, shape, traits, owner = _build(things)
    each, kept = Items(*(field[:, None] for field in items)), ~building.outside(items)
    slabs = building.hits_slabs(each, shape, traits, False)
    spheres = building.hits_spheres(each, items, False)
    for i in range(len(things)):
        kept[i] &= not (slabs[i] & kept[owner] & (owner < i)).any()
        kept[i] &= not (spheres[i, :i] & kept[:i]).any()
    return [thing for thing, fits in zip(things, kept, strict=True) if fits]


def _lay(thing: Thing, others: Prism) -> Thing:
    item, options = thing.item, [thing.item]
    is_plank = thing.kind.name.startswith("Wall")
    if is_plank:  # a slope runs along the length, so try the plank turned as well
        options.append(item._replace(yaw=item.yaw + 90, width=item.length, length=item.width))
    for option in sorted(options, key=lambda option: -option.length):
        box = Prism(*np.array(building.bounds(_build([Thing(option)])[0]))[:, 0])
        places, heights = _supports(box, others)
        height, slope = _resting_line(places, heights)
        if is_plank and _LEVEL < abs(slope) < _STEEPEST:
            return Thing(option._replace(y=height - FLOOR, slope=slope))
    return thing._replace(item=item._replace(y=heights.max() - FLOOR))


def _supports(box: Prism, others: Prism) -> tuple[np.ndarray, np.ndarray]:
    """Points that could bear the box: where they are along its length, and how high."""
    depth, _, top = spatial.beside(others, box.plan)
    under = Prism(*np.array(others)[:, (depth > 0) & (top < box.bottom + 2 * SLACK)])
    ends = np.clip(spatial.span(box, under.plan), -box.half_length, box.half_length)
    lines = Box(*box.plan.at(0.0, ends), box.cos, box.sin, box.half_width, 0.0)
    tops = under.heights(*spatial.span(under, lines))[1]
    return np.append(ends, (-box.half_length, box.half_length)), np.append(tops, (FLOOR, FLOOR))


def _resting_line(places: np.ndarray, heights: np.ndarray) -> tuple[float, float]:
    """The height and slope at 0 of the line that lies on the points, one to each side of 0."""
    left, right = places <= 0, places > 0
    slopes = (heights[right] - heights[left, None]) / (places[right] - places[left, None])
    middles = heights[left, None] - slopes * places[left, None]
    return middles.max(), slopes.flat[middles.argmax()]
