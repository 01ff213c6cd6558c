"""Every level that minigrid 3.4.0 registers, by its id without the "BabyAI-".

Recipes are named as text, so that listing the ids does not import JAX.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from jaxsim.envs.babyai.verbs import GO, PICK


class Plan(NamedTuple):
    size: int = 8  # of a room's side
    rows: int = 3
    cols: int = 3


class Task(NamedTuple):
    summary: str
    recipe: str  # a function of `recipes`
    options: dict[str, Any]  # for that function
    plan: Plan
    max_steps: int | None  # None if the mission sets it
    trips: int  # the most that a mission needs: two for each PUT, and one for any other clause
    carrying: bool  # whether the agent starts with the thing to be put

    @property
    def time_limit(self) -> int:
        """That of the longest mission."""
        size, rows, cols = self.plan
        return self.max_steps or self.trips * size**2 * rows * cols


TASKS: dict[str, Task] = {}


def _sort(
    summary: str, recipe: str, trips: int = 1, patience: int | None = None, **shared: Any
) -> Callable[..., None]:
    """A function that adds levels of one sort. The time limit is `patience` times a room's area."""

    def add(
        name: str,
        *rooms: int,
        steps: int | None = None,
        trips: int = trips,
        carrying: bool = False,
        **options: Any,
    ) -> None:
        plan, name = Plan(*rooms), name if "-v" in name else f"{name}-v0"
        steps = steps or (patience and patience * plan.size**2)
        TASKS[name] = Task(summary, recipe, shared | options, plan, steps, trips, carrying)

    return add


# After a name comes its `Plan`.

add = _sort("Go to an object in the room", "fetch")
for name, size in ("GoToObj", 8), ("GoToObjS4", 4), ("GoToObjS6-v1", 6):
    add(name, size, 1, 1, count=1)
add("GoToLocal", 8, 1, 1)
for size, counts in (5, [2]), (6, [2, 3, 4]), (7, [4, 5]), (8, [2, 3, 4, 5, 6, 7]):
    for count in counts:
        add(f"GoToLocalS{size}N{count}", size, 1, 1, count=count)

add = _sort("Go to the red ball", "red_ball")
add("GoToRedBall", 8, 1, 1)
add("GoToRedBallGrey", 8, 1, 1, grey=True)
add("GoToRedBallNoDists", 8, 1, 1, count=0)
_sort("Go to the red or the blue ball", "red_or_blue_ball")("GoToRedBlueBall", 8, 1, 1)

add = _sort("Pick up the ball", "one_ball")
for size in 8, 12, 16, 20:
    add(f"OneRoomS{size}", size, 1, 1)

add = _sort("Pick up an object in the room", "pick_among")
add("PickupDist", 7, 1, 1)
add("PickupDistDebug", 7, 1, 1, strict=True)

add = _sort("Put one object next to another", "put_local", trips=2)
add("PutNextLocal", 8, 1, 1)
add("PutNextLocalS5N3", 5, 1, 1, count=3)
add("PutNextLocalS6N4", 6, 1, 1, count=4)

add = _sort("Put an object next to one across the room", "put_across", trips=2, patience=8)
for size, count in (4, 1), (5, 1), (5, 2), (6, 3), (7, 4):
    add(f"PutNextS{size}N{count}", size, 1, 2, count=count)
    if count > 1:
        add(f"PutNextS{size}N{count}Carrying-v1", size, 1, 2, count=count, carrying=True)

add = _sort("Move two objects across the room, in order", "put_two_across", trips=4, patience=16)
add("MoveTwoAcrossS5N2", 5, 1, 2, count=2)
add("MoveTwoAcrossS8N9", 8, 1, 2, count=9)

_sort("Go to a door", "go_to_door")("GoToDoor", 7)
_sort("Go to an object or a door", "go_to_object_or_door")("GoToObjDoor")
_sort("Go to, pick up or open something", "act_on_object_or_door")("ActionObjDoor", 7)
_sort("Open the red door", "open_red_door")("OpenRedDoor", 5, 1, 2)

add = _sort("Open one of four doors", "open_door")
add("OpenDoor")
add("OpenDoorColor", by="colour")
add("OpenDoorLoc", by="place")
add("OpenDoorDebug", strict=True)

add = _sort("Open two doors in order", "open_two_doors", patience=20)
add("OpenTwoDoors", 6)
add("OpenRedBlueDoors", 6, red_and_blue=True)
add("OpenRedBlueDoorsDebug", 6, red_and_blue=True, strict=True)

add = _sort("Open one door, or two in order", "open_in_order", patience=20)
for count in 2, 4:
    add(f"OpenDoorsOrderN{count}", 6, count=count)
    add(f"OpenDoorsOrderN{count}Debug-v1", 6, count=count, strict=True)

add = _sort("Go to an object in a maze", "fetch")
add("GoTo", count=18)
add("GoToOpen", count=18, doors_open=True)
add("GoToObjMaze", count=1)
add("GoToObjMazeOpen", count=1, doors_open=True)
add("GoToObjMazeS4R2", 4, 2, 2, count=1)
for size in 4, 5, 6, 7:
    add(f"GoToObjMazeS{size}", size, count=1)

_sort("Open a door in a maze", "open_in_maze")("Open")
_sort("Pick up an object in a maze", "fetch")("Pickup", verb=PICK, count=18)
_sort("Pick up an object in a maze with blocked ways", "unblock")("UnblockPickup")
_sort("Pick up the object in the room above", "pick_above", patience=8)("PickupAbove", 6)

add = _sort("Find the one object and pick it up", "find", patience=20)
for size in 5, 6, 7:
    add(f"FindObjS{size}", size)

add = _sort("Unlock the door", "unlock_local")
add("UnlockLocal")
add("UnlockLocalDist", count=3)
add("KeyInBox", boxed=True)
_sort("Unlock a door in a maze", "unlock")("Unlock-v1")
_sort("Go to an object in a locked room", "go_to_locked_in")("GoToImpUnlock-v1")

add = _sort("Unlock the door and pick up the box", "unlock_and_pick", patience=8)
for version, steps in ("v0", 72), ("v1", None):
    add(f"UnlockPickup-{version}", 6, 1, 2, steps=steps)
    add(f"UnlockPickupDist-{version}", 6, 1, 2, steps=steps, count=4)
add("BlockedUnlockPickup", 6, 1, 2, steps=576, blocked=True)
_sort("Unlock two doors for the ball", "unlock_twice", patience=30)("UnlockToUnlock", 6, 1, 3)

add = _sort("Find the key to the room with the ball", "key_corridor", patience=30)
add("KeyCorridor", 6)
for size, rows in (3, 1), (3, 2), (3, 3), (4, 3), (5, 3), (6, 3):
    add(f"KeyCorridorS{size}R{rows}", size, rows)

_PLAIN: dict[str, Any] = {"lock_chance": 0, "blockers": False}
add = _sort("Pick up an object named by its place", "synthetic", **_PLAIN)
add("PickupLoc", 8, 1, 1, count=8, verbs=(PICK,), compound=False)

add = _sort(
    "Go to up to four things, in order", "synthetic", 4, verbs=(GO,), places=False, **_PLAIN
)
add("GoToSeq")
add("GoToSeqS5R2", 5, 2, 2, count=4)

add = _sort("Any one clause", "synthetic", trips=2, compound=False, behind_lock=False)
add("Synth", places=False)
add("SynthS5R2", 5, 2, 3, places=False)
add("SynthS5R2-v1", 5, 2, 2, places=False, count=7)
add("SynthLoc")

add = _sort("Any mission of the grammar", "synthetic", trips=8)
add("SynthSeq", behind_lock=False)
add("MiniBossLevel", 5, 2, 2, count=7, lock_chance=0.25)
add("BossLevelNoUnlock", lock_chance=0)
add("BossLevel")
