"""Our own tasks for the ten categories of the Animal-AI testbed.

A recipe asks `pick` for numbers in a range, and may add them and scale them. It may not branch on
them or multiply two together, since the generator runs it as one matrix product. The generator also
turns and mirrors the arena.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from jaxsim.envs.arena.kinds import AGENT, NUMBERS
from jaxsim.envs.arena.plans import Plan, Thing, terms
from jaxsim.envs.arena.state import Items

Pick = Callable[[float, float], float]
ANY = -1

CATEGORIES = (
    "food retrieval",
    "preferences",
    "obstacles",
    "avoidance",
    "spatial reasoning",
    "generalisation",
    "internal models",
    "object permanence",
    "numerosity",
    "causal reasoning",
)


class Recipe(NamedTuple):
    category: int  # from 1
    make: Callable[[Pick], Plan]


RECIPES: list[Recipe] = []


def _recipe(category: int) -> Callable[[Callable[[Pick], Plan]], None]:
    return lambda make: RECIPES.append(Recipe(category, make))


def _plan(*items: Items, mark: float = 0, time: int = 250, **more: Any) -> Plan:
    return Plan([Thing(item) for item in items], terms(time, mark, **more))


def _agent(x: float = ANY, z: float = ANY, y: float = 0, yaw: float = ANY) -> Items:
    return Items(AGENT, x, y, z, yaw)


def _ball(
    name: str, size: float, x: float = ANY, z: float = ANY, y: float = 0, **more: Any
) -> Items:
    return Items(NUMBERS[name], x, y, z, ANY, size, size, size)._replace(**more)


def _box(name: str, x: float, z: float, size: Any, yaw: float = 0, y: float = 0) -> Items:
    colour: Any = {"Wall": (150, 150, 155), "Ramp": (190, 90, 200)}.get(name, (ANY,) * 3)
    return Items(NUMBERS[name], x, y, z, yaw, *size, *colour)


def _between(name: str, x: tuple[float, float], z: tuple[float, float], height: float = 3) -> Items:
    return _box(name, sum(x) / 2, sum(z) / 2, (x[1] - x[0], height, z[1] - z[0]))


def _painted(item: Items) -> Items:
    return item._replace(red=ANY, green=ANY, blue=ANY)


_GREEN, _YELLOW, _RED = "GoodGoal", "GoodGoalMulti", "BadGoal"


@_recipe(1)
def _fetch(pick: Pick) -> Plan:
    size = pick(1, 3)
    return _plan(_agent(), _ball(_GREEN, size), mark=size - 1)


@_recipe(1)
def _forage(pick: Pick) -> Plan:
    yellows = [_ball(_YELLOW, 1.5)] * 4
    return _plan(_agent(), *yellows, *[_ball(_RED, pick(1, 2))] * 2, mark=5, time=500)


@_recipe(1)
def _chase(pick: Pick) -> Plan:
    return _plan(_agent(), _ball(_GREEN, pick(1, 2), speed=pick(4, 10)))


@_recipe(2)
def _fork(pick: Pick) -> Plan:
    middle, depth = pick(16, 24), pick(26, 36)
    wall = _between("Wall", (middle - 0.5, middle + 0.5), (pick(14, 22), 40))
    balls = _ball(_GREEN, pick(2, 3), middle - 7, depth), _ball(_GREEN, 0.8, middle + 7, depth)
    return _plan(_agent(middle, 3, yaw=0), wall, *balls, mark=1)


@_recipe(2)
def _dessert_last(pick: Pick) -> Plan:
    x = pick(8, 32)
    near, far = _ball(_GREEN, 1, x, pick(9, 14)), _ball(_YELLOW, 2, ANY, pick(26, 36))
    return _plan(_agent(x, 3, yaw=0), near, far, mark=2, time=500)


@_recipe(3)
def _clutter(pick: Pick) -> Plan:
    names = "Wall", "WallTransparent", "Wall", "LightBlock"
    things = [_box(name, ANY, ANY, (pick(3, 9), 2, 1), ANY) for name in names]
    return _plan(_agent(), *things, _ball(_GREEN, 1.5))


@_recipe(3)
def _climb(pick: Pick) -> Plan:
    x, z, height = pick(8, 32), pick(24, 32), pick(0.8, 2)
    stage, ramp = _box("Wall", x, z, (7, height, 8)), _box("Ramp", x, z - 7, (4, height, 6), 180)
    return _plan(_agent(ANY, 4), stage, ramp, _ball(_GREEN, 1.5, x, z + 1, height))


@_recipe(3)
def _tunnel(pick: Pick) -> Plan:
    x, z = pick(10, 30), pick(18, 30)
    pipe = _box("CylinderTunnelTransparent", x, z, (pick(4, 6), 5, 8), pick(0, 180))
    return _plan(_agent(ANY, 4), pipe, _ball(_GREEN, 1, x, z))


@_recipe(4)
def _slalom(pick: Pick) -> Plan:
    first, second = pick(10, 14), pick(22, 27)
    zones = (
        _between("DeathZone", (0, pick(16, 30)), (first, first + 3), 0),
        _between("DeathZone", (pick(10, 24), 40), (second, second + 3), 0),
    )
    return _plan(_agent(ANY, 3), *zones, _ball(_GREEN, 1.5, ANY, 36), time=500)


@_recipe(4)
def _cool_path(pick: Pick) -> Plan:
    x = pick(6, 28)
    zones = [_between("HotZone", side, (12, 28), 0) for side in ((0, x), (x + 6, 40))]
    return _plan(_agent(ANY, 4), *zones, _ball(_GREEN, 1, ANY, 35), mark=0.3)


@_recipe(5)
def _bays(pick: Pick) -> Plan:
    depth = pick(8, 16)
    walls = [_between("Wall", (x - 0.3, x + 0.3), (40 - depth, 40)) for x in (10, 20, 30)]
    yellows = [_ball(_YELLOW, 1, x + pick(-3, 3), 37) for x in (5, 15, 25, 35)]
    return _plan(_agent(ANY, 5), *walls, *yellows, mark=3, time=500)


@_recipe(5)
def _rooms(pick: Pick) -> Plan:
    x, z, door = pick(14, 26), pick(14, 26), pick(3, 8)
    walls = (
        _between("Wall", (door, 40 - door), (z - 0.4, z + 0.4)),
        _between("Wall", (x - 0.4, x + 0.4), (z + 0.4, 40)),
    )
    return _plan(_agent(ANY, 5), *walls, _ball(_GREEN, 1, ANY, 35), time=500)


@_recipe(6)
def _motley(pick: Pick) -> Plan:
    floor = _painted(_between("Wall", (0, 40), (0, 40), 0.2))
    size = pick(2, 10), pick(1, 5), pick(0.3, 3)
    walls = [_painted(_box("Wall", ANY, ANY, size, ANY, y=0.2))] * 4
    return _plan(floor, _agent(y=0.2), *walls, _ball(_GREEN, 1.5, y=0.2))


@_recipe(7)
def _blinking(pick: Pick) -> Plan:
    wall = _box("WallTransparent", ANY, ANY, (pick(4, 12), 2, 1), ANY)
    return _plan(_agent(), wall, _ball(_GREEN, 1.5), blackouts=[-15])


@_recipe(7)
def _lights_out(pick: Pick) -> Plan:
    x = pick(10, 30)
    zone = _box("DeathZone", x, 18, (pick(3, 8), 0, 3))
    goal = _ball(_GREEN, 2, x + pick(-6, 6), pick(28, 36))
    return _plan(_agent(x, 4, yaw=0), zone, goal, blackouts=[10])


@_recipe(8)
def _dropped_behind(pick: Pick) -> Plan:
    x, z = pick(7, 14), pick(22, 30)
    screens = [_box("Wall", place, z, (8, 3, 0.6)) for place in (x, 40 - x)]
    goal = _ball(_GREEN, 1.5, x, z + 3, y=pick(6, 10))
    return _plan(_agent(20, 3, yaw=0), *screens, goal, mark=1, frozen_seconds=1.5)


@_recipe(8)
def _rolled_behind(pick: Pick) -> Plan:
    z = pick(26, 32)
    screens = [_between("Wall", side, (z, z + 0.6)) for side in ((0, 14), (26, 40))]
    goal = _ball(_GREEN, 1.5, 20, z + 4, yaw=90, speed=pick(7, 10))
    return _plan(_agent(20, pick(3, 10), yaw=0), *screens, goal, mark=1, frozen_seconds=1.5)


@_recipe(9)
def _richer_side(pick: Pick) -> Plan:
    ridge = _between("Wall", (18.5, 21.5), (0, 40), 0.8)
    rich = [_ball(_YELLOW, 1.5, pick(4, 15), z) for z in (15, 21, 27, 33)]
    poor = [_ball(_YELLOW, 1.5, pick(25, 36), z) for z in (18, 30)]
    return _plan(ridge, _agent(20, 2, 0.8, yaw=0), *rich, *poor, mark=3.5)


@_recipe(10)
def _doorstop(pick: Pick) -> Plan:
    x, z = pick(10, 30), pick(16, 26)
    walls = [_between("Wall", side, (z, z + 1)) for side in ((0, x - 2), (x + 2, 40))]
    box = _box("LightBlock", x, z + 0.5, (3.6, 1.2, 1))
    return _plan(_agent(ANY, 5), *walls, box, _ball(_GREEN, 1.5, ANY, 35), time=500)


@_recipe(10)
def _on_a_stand(pick: Pick) -> Plan:
    x, z, height = pick(10, 30), pick(16, 30), pick(1.5, 3)
    stand = _box("HeavyBlock", x, z, (0.8, height, 0.8), pick(0, 90))
    return _plan(_agent(ANY, 4), stand, _ball(_GREEN, 1.5, x, z, height), time=500)


@_recipe(10)
def _rake(pick: Pick) -> Plan:
    x, z = pick(12, 28), pick(20, 26)
    zone = _between("DeathZone", (0, 40), (z, 40), 0)
    rake = _box("UBlock", x, z - 1, (4, 1, 10), 270)
    return _plan(_agent(ANY, 4), zone, rake, _ball(_GREEN, 1, x + 2, z + 2.5), time=500)
