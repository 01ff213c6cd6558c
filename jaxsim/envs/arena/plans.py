"""An arena as a list of things, and such plans packed into arrays of one size."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import numpy as np

from jaxsim.envs.arena.kinds import AGENT, FIRST_PART, KINDS, NOTHING, Kind
from jaxsim.envs.arena.shapes import DOOR
from jaxsim.envs.arena.state import ENDLESS, TICK, Items, Level, Spawners, Stage, Terms

SPARE_BALLS = 16  # slots for each spawner. While all are full, it waits
MOST_SPARE_BALLS = 64  # and for all of an arena's
NO_SPAWNER = Spawners(-1, -1, 0, ENDLESS, 0, 1, 1, 0, -1, 0, ENDLESS, 1, (0, 0, 0), [], [], [], 0)

_NEVER = 2**31 - 1
_TICKS = 5  # in one unit of a file's times


class Thing(NamedTuple):
    item: Items
    spawner: Spawners | None = None

    @property
    def kind(self) -> Kind:
        return KINDS[self.item.kind]

    @property
    def fixed(self) -> bool:
        """Whether the room that it takes up is the same at every reset."""
        item, kind = self.item, self.kind
        sized = kind.low == kind.high or item.rate > 0 or min(item.size) >= 0
        return item.x >= 0 and item.z >= 0 and sized and (kind.round or item.yaw >= 0)


class Plan(NamedTuple):
    things: list[Thing]  # with one agent
    terms: Terms
    starts: Sequence[Any] = ()  # places for the agent, if it has a choice
    seed: int = 0

    @property
    def fixed(self) -> bool:
        """Whether every reset is the same, colours aside."""
        aimed = (x.item for x in self.things if x.item.kind == AGENT or x.item.speed)
        return all(thing.fixed for thing in self.things) and all(item.yaw >= 0 for item in aimed)


def terms(
    time_limit: float,
    pass_mark: float,
    frozen_seconds: float = 0,
    blackouts: Sequence[int] = (),
    merges: bool = False,
) -> Terms:
    """From a file's units."""
    blink = -blackouts[0] if blackouts and blackouts[0] < 0 else 0
    flips = [] if blink else [_TICKS * flip for flip in blackouts]
    frozen = round(frozen_seconds / TICK)
    return Terms(_TICKS * time_limit, pass_mark, frozen, flips, _TICKS * blink, merges)


def pack(levels: Sequence[Sequence[Plan]]) -> Level:
    """Levels on a leading axis, and the merged arenas of each on the next."""
    things = [thing for level in levels for plan in level for thing in plan.things]
    changes = any(thing.spawner or thing.item.rate > 0 for thing in things)
    chain = max(map(len, levels))
    stages = []
    for level in levels:
        own = [_stage(plan, changes) for plan in level]
        stages += own + own[-1:] * (chain - len(own))
    packed = _stack(stages, np.max([stage.needs for stage in stages], axis=0))
    packed = jax.tree.map(lambda x: x.reshape(len(levels), chain, *x.shape[1:]), packed)
    return Level(np.arange(len(levels), dtype=np.int32), packed)


def _stage(plan: Plan, changes: bool) -> Stage:
    """With lists for arrays. The item -1 is the empty one."""
    things = sorted(plan.things, key=lambda thing: not thing.fixed)
    kinds, agent = [thing.kind for thing in things], [x.item.kind for x in things].index(AGENT)
    blocks = [i for i, kind in enumerate(kinds) if kind.movable]
    balls = [i for i, kind in enumerate(kinds) if kind.round and i != agent]
    solids = blocks + [i for i in range(len(kinds)) if i not in blocks]
    slabs = [(i, part) for i in solids for part in range(len(kinds[i].parts))]
    doors = {i: slot for slot, (i, part) in enumerate(slabs) if kinds[i].parts[part].traits & DOOR}
    spawners: Any = [
        thing.spawner._replace(item=i, door=doors.get(i, -1))
        for i, thing in enumerate(things)
        if thing.spawner
    ]
    spare = min(sum(min(each.left, SPARE_BALLS) for each in spawners), MOST_SPARE_BALLS)
    starts = plan.starts or [things[agent].item[1:4]]
    return Stage(
        items=[thing.item for thing in things],
        fixed=sum(thing.fixed for thing in things),
        count=len(things),
        agent=agent,
        starts=starts,
        num_starts=len(starts),
        slab_item=[i for i, _ in slabs],
        slab_part=[FIRST_PART[things[i].item.kind] + part for i, part in slabs],
        part_block=[blocks.index(i) for i, _ in slabs if i in blocks],
        ball_item=balls,
        block_item=blocks,
        needs=(len(balls) + int(spare), len(slabs)),
        seed=plan.seed,
        terms=plan.terms,
        spawners=spawners if changes else None,
    )


def _stack(stages: list[Stage], needs: np.ndarray) -> Stage:
    def plain(field: str, dtype: Any = np.int32, of: Any = stages) -> np.ndarray:
        return np.array([getattr(each, field) for each in of], dtype)

    def rows(field: str, fill: Any, size: int = 0, dtype: Any = np.int32, of: Any = stages) -> Any:
        lists = [list(getattr(each, field)) for each in of]
        size = max(size, *map(len, lists))
        return np.array([row + [fill] * (size - len(row)) for row in lists], dtype)

    balls, slabs = _whole(needs[0], 4), _whole(needs[1], 8)
    parts = max(len(stage.part_block) for stage in stages)
    blocks = max(len(stage.block_item) for stage in stages)
    # Sizes are rounded up, so that like files share compiled code.
    empty = _whole(max(stage.count for stage in stages) + 1, 16) - 1
    asked = [stage.terms for stage in stages]
    spawners = None
    if stages[0].spawners is not None:
        lists = rows("spawners", NO_SPAWNER, 1, object)
        each = [Spawners(*row) for row in lists.reshape(-1, len(NO_SPAWNER))]
        whole = ("item", "door", "colour", "kinds")
        fields = {
            name: rows(name, 0, 1, np.int32 if name in whole else np.float32, each)
            if name in ("kinds", "weights", "stock")
            else plain(name, np.int32 if name in whole else np.float32, each)
            for name in Spawners._fields
        }
        fields |= {"item": fields["item"] % (empty + 1), "pressed": fields["pressed"] > 0}
        spawners = Spawners(*(x.reshape(*lists.shape[:2], *x.shape[1:]) for x in fields.values()))
    return Stage(
        items=rows("items", Items(NOTHING, 0, 0, 0), empty + 1, np.float32).swapaxes(1, 2),
        fixed=plain("fixed"),
        count=plain("count"),
        agent=plain("agent"),
        starts=rows("starts", (0, 0, 0), dtype=np.float32),
        num_starts=plain("num_starts"),
        slab_item=rows("slab_item", empty, slabs),
        slab_part=rows("slab_part", 0, slabs),
        part_block=rows("part_block", -1, parts and _whole(parts, 4)),
        ball_item=rows("ball_item", empty, balls),
        block_item=rows("block_item", empty, blocks and _whole(blocks, 2)),
        needs=plain("needs"),
        seed=plain("seed"),
        terms=Terms(
            budget=plain("budget", np.float32, asked),
            pass_mark=plain("pass_mark", np.float32, asked),
            frozen=plain("frozen", of=asked),
            flips=rows("flips", _NEVER, _whole(max(len(x.flips) for x in asked), 16), of=asked),
            blink=plain("blink", of=asked),
            merges=plain("merges", bool, asked),
        ),
        spawners=spawners,
    )


def _whole(count: int, least: int) -> int:
    """A count of slots that fills whole vectors."""
    unit = 8 if count <= 32 else 16 if count <= 64 else 32
    return least if count <= least else -(-int(count) // unit) * unit
