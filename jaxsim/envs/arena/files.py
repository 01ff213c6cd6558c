"""Animal-AI's arena files, as plans."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pydantic

from jaxsim.core.documents import read_yaml, refusal, tagged_loader
from jaxsim.envs.arena import schema
from jaxsim.envs.arena.kinds import AGENT, KINDS, NUMBERS, Label
from jaxsim.envs.arena.plans import NO_SPAWNER, Plan, Thing, terms
from jaxsim.envs.arena.state import ENDLESS, SIDE, TICK, Items, Spawners

MAX_FILE_BYTES = 2_000_000  # the largest that Animal-AI ships has 83,000
LAUNCH_SPEED = 10

_LOADER = tagged_loader("ArenaConfig", "Arena", "Item", "Vector3", "RGB")
_RANDOM = -1, -1, -1


class Contents(NamedTuple):
    levels: list[list[Plan]]  # each is one arena, or several that are merged
    shuffled: bool  # whether the file asks for them in a random order


def read(path: Path) -> Contents:
    try:
        file = schema.File.model_validate(read_yaml(path, MAX_FILE_BYTES, _LOADER))
    except pydantic.ValidationError as error:
        raise refusal(path, error) from None
    levels: list[list[Plan]] = [[]]
    for arena in file.in_order:
        levels[-1].append(_plan(arena))
        if not arena.mergeNextArena:
            levels.append([])
    return Contents(levels[:-1], file.randomizeArenas)


def _plan(arena: schema.Arena) -> Plan:
    agent = next((item for item in arena.items if item.name == "Agent"), None)
    others = (item for item in arena.items if item.name != "Agent")
    things = [_thing(item, number) for item in others for number in range(item.count)]
    starts, frozen = [], 0.0
    if agent is None:
        things.append(Thing(Items(AGENT)))
    else:
        starts = [position.values for position in agent.positions]
        if starts and {starts[0][0], starts[0][2]} & {0, SIDE}:
            starts[0] = 1, 0, 1
        place = starts[0] if len(starts) == 1 else _RANDOM
        things.insert(0, Thing(Items(AGENT, *place)._replace(yaw=_entry(agent.rotations, 0, -1))))
        frozen = _entry(agent.frozenAgentDelays, 0, 0)
    asked = terms(
        arena.t if arena.timeLimit is None else arena.timeLimit,
        arena.pass_mark if arena.passMark is None else arena.passMark,
        frozen,
        arena.blackouts,
        arena.mergeNextArena,
    )
    return Plan(things, asked, starts, arena.randomSeed)


def _entry(values: list[Any], number: int, default: Any) -> Any:
    """One object's entry of a list. If it is missing or negative, the default serves."""
    value = values[number] if number < len(values) else default
    value = getattr(value, "values", value)
    return default if isinstance(value, float) and value < 0 else value


def _thing(item: schema.Item, number: int) -> Thing:
    def entry(key: str, default: Any) -> Any:
        return _entry(getattr(item, key), number, default)

    name = item.name if item.name in NUMBERS else item.name.removesuffix("Bounce")
    if name == "SignBoard":
        name += f" {entry('symbolNames', 'default')}"
    elif name == "DataZone" and not item.zoneVisibility:
        name += " unseen"
    kind = KINDS[NUMBERS[name]]
    given = *entry("positions", _RANDOM), entry("rotations", -1), *entry("sizes", _RANDOM)
    colour = entry("colors", (235, 235, 235) if kind.label == Label.SIGN else _RANDOM)
    own = Items(NUMBERS[name], *given, *colour)
    if item.name.endswith("Bounce"):
        own = own._replace(speed=LAUNCH_SPEED)
    if any(kind.change):
        first, last, delay = kind.change
        rates = [abs(rate) for rate in item.changeRates]
        own = own._replace(
            first=min(entry("initialValues", first), 5),
            last=min(entry("finalValues", last), 5),
            rate=max(_entry(rates, number, 0.005), 0.001),
            delay=entry("delays", delay),
        )
    if kind.label == Label.BUTTON:
        return Thing(own, _button(item, entry("moveDurations", 0.1) + entry("resetDurations", 1)))
    if kind.label == Label.SPAWNER:
        return Thing(own, _feeder(entry, name == "SpawnerTree"))
    return Thing(own)


def _feeder(entry: Any, is_tree: bool) -> Spawners:
    last = np.clip(entry("finalValues", 1), 0.2, 3 if is_tree else 1)
    ripening = entry("ripenTimes", 6) / TICK if is_tree else 0
    first = np.clip(entry("initialValues", 0.2), 0.2, 3) if ripening else last
    colour = np.clip(entry("spawnColors", _RANDOM), -1, 255).astype(int)
    return NO_SPAWNER._replace(
        left=np.floor(entry("spawnCounts", ENDLESS)),
        due=entry("delays", 0) / TICK,
        interval=entry("timesBetweenSpawns", 4 if is_tree else 1.5) / TICK,
        first=first,
        last=last,
        rate=abs(last - first) / max(ripening, 1),
        colour=-1 if min(colour) < 0 else colour @ (1 << 16, 1 << 8, 1),
        opens=entry("doorDelays", 10) / TICK,
        period=max(entry("timesBetweenDoorOpens", ENDLESS), 1.5) / TICK,
        kinds=[NUMBERS["GoodGoalMulti"]],
        weights=[1],
        stock=[ENDLESS],
    )


def _button(item: schema.Item, seconds: float) -> Spawners:
    size = np.clip(item.spawnedRewardSize.x if item.spawnedRewardSize.x > 0 else 1, 0.2, 5)
    spot, choices = item.rewardSpawnPos.values, range(len(item.rewardNames))
    return NO_SPAWNER._replace(
        left=ENDLESS,
        interval=seconds / TICK,
        first=size,
        last=size,
        chance=item.spawnProbability,
        spot=spot if any(spot) else (-1, 0, -1),
        kinds=[NUMBERS[name] for name in item.rewardNames],
        weights=item.rewardWeights,
        stock=[np.floor(_entry(item.maxRewardCounts, number, ENDLESS)) for number in choices],
    )
