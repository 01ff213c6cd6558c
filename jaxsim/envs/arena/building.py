"""From items to shapes, and which of them overlap. It all works in NumPy too, to check files."""

from typing import Any

import numpy as np

from jaxsim.envs.arena.kinds import NOTHING, column
from jaxsim.envs.arena.shapes import DEADLY, HOT, SOLID
from jaxsim.envs.arena.state import FAR, FLOOR, SIDE, Items
from jaxsim.geometry import planar
from jaxsim.geometry.planar import Box
from jaxsim.geometry.spatial import Prism, Vec, beside, namespace, squared_distance

DRAWS = 9  # uniform numbers that `resolve` takes for each item
SLACK = 0.025  # things this deep in each other's top or bottom are only stacked

_SHRINK = 0.999  # lets flush neighbours fit
_LIFT = 0.01  # what is loose starts this far above its given height
_ZONE_CENTRE = -0.15


def about(items: Items, field: str) -> Any:
    """A field of each item's `Kind`."""
    xp = namespace(items)
    return xp.asarray(column(field))[..., xp.asarray(items.kind).astype(np.int32)]


def resolve(items: Items, draws: Any) -> Items:
    """Items with their random choices made from `draws`, and their true sizes and heights."""
    xp = namespace(items, draws)
    low, high, is_round = about(items, "low"), about(items, "high"), about(items, "round") > 0
    # A ball has one size, which is random if any of the three is.
    diameter = xp.where(xp.minimum(items.height, items.length) < 0, -1, items.width)
    size = []
    for axis, given in enumerate(items.size):
        given, draw = xp.where(is_round, diameter, given), xp.where(is_round, draws[0], draws[axis])
        drawn = low[axis] + draw * (high[axis] - low[axis])
        chosen = xp.where(given < 0, drawn, _SHRINK * xp.clip(given, low[axis], high[axis]))
        chosen = xp.where(low[axis] == high[axis], low[axis], chosen)
        changing = xp.where(
            about(items, "swells"), items.first, xp.maximum(items.first, items.last)
        )
        size.append(xp.where(items.rate > 0, xp.maximum(changing, 0.02), chosen))
    x, z = (
        xp.where(given < 0, side / 2 + draw * (SIDE - side), xp.minimum(given, SIDE))
        for given, side, draw in ((items.x, size[0], draws[3]), (items.z, size[2], draws[4]))
    )
    y = xp.maximum(items.y, 0) + xp.where(about(items, "settles"), np.float32(FLOOR), _LIFT)
    y = xp.where(about(items, "grounded"), FLOOR, y)
    y = xp.where(about(items, "zone"), _ZONE_CENTRE - size[1] / 2, y)
    yaw = xp.where(items.yaw < 0, 360 * draws[5], items.yaw) + about(items, "turn")
    colour = (
        xp.where(given < 0, xp.floor(256 * draw), xp.minimum(given, 255))
        for given, draw in zip((items.red, items.green, items.blue), draws[6:], strict=True)
    )
    return Items._make((items.kind, x, y, z, yaw, *size, *colour, *items[11:]))


def pick(items: Items, index: Any) -> Items:
    xp = namespace(items, index)
    return Items(*xp.stack(items)[:, index])


def frame(items: Items) -> Box:
    """Each item's place and turn, from above."""
    angle = items.yaw * np.float32(-np.pi / 180)
    turn = (np.cos(angle), np.sin(angle)) if namespace(items) is np else planar.direction(angle)
    return Box(items.x, items.z, turn[0], turn[1], 0.0, 0.0)


def centres(items: Items) -> Vec:
    return Vec(items.x, items.y + items.height / 2, items.z)


def bounds(items: Items) -> Prism:
    """The box round each item."""
    x, wide, z, long, top = about(items, "bounds")
    own, top = frame(items), items.y + top * items.height
    centre = own.at(x * items.width, z * items.length)
    level = 0 * top
    return Prism(
        *centre, *own[2:4], wide * items.width, long * items.length, items.y, top, level, level
    )


def part_field(parts: Any, field: str) -> Any:
    return namespace(parts).asarray(column(field, of_parts=True))[..., parts]


def prisms(owners: Items, parts: Any) -> tuple[Prism, Any]:
    """The shapes and traits of these parts, each of the item beside it."""
    xp, own = namespace(owners, parts), frame(owners)
    x, z, bottom, top, across = (
        xp.asarray(part_field(parts, name)) for name in ("x", "z", "bottom", "top", "across")
    )
    x, z, across, exists = x * owners.width, z * owners.length, across > 0, owners.kind != NOTHING
    centre = own.at((x[0] + x[1]) / 2, (z[0] + z[1]) / 2)
    wide, long = (x[1] - x[0]) / 2, (z[1] - z[0]) / 2
    wide, long = xp.where(across, long, wide), xp.where(across, wide, long)
    fields = (
        *(xp.where(exists, place, FAR) for place in centre),
        *(xp.where(across, own.sin, own.cos), xp.where(across, -own.cos, own.sin), wide, long),
        *(owners.y + owners.height * (y[0] + y[1]) / 2 for y in (bottom, top)),
        *(owners.slope + owners.height * (y[1] - y[0]) / (2 * long + 1e-9) for y in (bottom, top)),
    )
    return Prism(*fields), xp.where(exists, part_field(parts, "traits"), 0).astype(np.int32)


def outside(items: Items) -> Any:
    """Whether each crosses the fence."""
    xp, box = namespace(items), bounds(items).plan
    reach = planar.extents(box, Box(0.0, 0.0, 1.0, 0.0, 0.0, 0.0))
    x, z = (
        abs(place - SIDE / 2) + xp.where(about(items, "round"), items.width / 2, half) - SIDE / 2
        for place, half in zip(box.centre, reach, strict=True)
    )
    return xp.maximum(x, z) > 1e-4


def hits_slabs(items: Items, shape: Prism, traits: Any, is_agent: Any) -> Any:
    """Whether each item, as a sphere or its box, is barred by each slab."""
    xp, box = namespace(items, shape), bounds(items)
    depth, bottom, top = beside(shape, box.plan)
    as_box = (depth > 1e-4) & (bottom < box.top - SLACK) & (top > box.bottom + SLACK)
    as_sphere = squared_distance(shape, centres(items)) < (items.width / 2 - SLACK) ** 2
    bars = (traits & SOLID > 0) | (is_agent & (traits & (DEADLY | HOT) > 0))
    return bars & (about(items, "zone") == 0) & xp.where(about(items, "round"), as_sphere, as_box)


def hits_spheres(items: Items, others: Items, is_agent: Any) -> Any:
    """Whether each item is barred by each of `others` that is a ball or the agent."""
    xp, away = namespace(items, others), centres(items) - centres(others)
    reach = others.width / 2 - SLACK
    as_sphere = away.dot(away) < (reach + items.width / 2) ** 2
    as_box = squared_distance(bounds(items), centres(others)) < reach**2
    bars = (about(others, "round") > 0) & (others.kind != NOTHING)
    # Only a fixed zone may lie on the agent. The file asked for that.
    bars = bars & ((about(items, "zone") == 0) | is_agent)
    return bars & xp.where(about(items, "round"), as_sphere, as_box)
