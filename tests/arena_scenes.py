"""Scenes for the arena's rule tests."""

from arenas import BACK, FORWARD, LEFT, NOOP, RIGHT, agent, arena, item, vector

RANDOM = -1
ASIDE = agent(2, 2)


def ahead(name, size=1, **more):
    return item(name, (20, 0, 10), size, **more)


def wall(x, z, size, y=0, yaw=0, name="Wall"):
    return item(name, (x, y, z), size, yaw)


PEN = [wall(20, z, (12, 3, 0.1)) for z in (2, 38)] + [
    wall(x, 20, (0.1, 3, 35.8)) for x in (14.1, 25.9)
]
BUTTON = {"rewardNames": "[BadGoal, GoodGoalMulti]", "rewardWeights": "[0, 1]"}
EVERYTHING = [
    "Wall",
    "Ramp",
    "CylinderTunnel",
    "LightBlock",
    "HeavyBlock",
    "UBlock",
    "JBlock",
    "HollowBox",
]

# Each is an action to hold, and the arenas.
SCENES = {
    "idle": (NOOP, arena(agent())),
    "endless": (NOOP, arena(agent(), t=0)),
    "dash": (FORWARD, arena(agent(z=1))),
    "right": (RIGHT, arena(agent())),
    "back left": (BACK + LEFT, arena(agent(z=20))),
    "bad action": (9, arena(agent())),
    "frozen": (FORWARD, arena(agent(frozenAgentDelays="[1.2]"))),
    "sight": (NOOP, arena(agent(z=20), item("GoodGoal", (20, 0, 25), 1), wall(30, 26, (1, 1, 4)))),
    "hidden": (NOOP, arena(agent(), ahead("HotZone", (3, 0, 2)), item("GoodGoal", (20, 0, 20), 1))),
    "green": (FORWARD, arena(agent(), ahead("GoodGoal", 2), pass_mark=1.9)),
    "not enough": (FORWARD, arena(agent(), ahead("GoodGoal", 2), t=999, timeLimit=250, passMark=2)),
    "red": (FORWARD, arena(agent(), ahead("BadGoal", 0.5))),
    "decoy": (FORWARD, arena(agent(), ahead("DecoyGoal"))),
    "last yellow": (FORWARD, arena(agent(), ahead("GoodGoalMulti"), item("BadGoal", (2, 0, 2), 1))),
    "yellow": (FORWARD, arena(agent(), ahead("GoodGoalMulti"), item("GoodGoal", (2, 0, 2), 1))),
    "death": (FORWARD, arena(agent(), ahead("DeathZone", (4, 0, 4)), ahead("HotZone", (4, 0, 4)))),
    "hot": (NOOP, arena(agent(), item("HotZone", (20, 0, 5), (4, 0, 4)))),
    "thin wall": (FORWARD, arena(agent(z=0.6), wall(20, 38, (9, 1, 0.1), name="WallTransparent"))),
    "wedge": (
        FORWARD,
        arena(agent(), *(wall(20 + s, 30, (0.1, 2, 12), yaw=-8 * s % 360) for s in (-1, 1))),
    ),
    "ramp": (
        FORWARD,
        arena(agent(), wall(20, 9, (4, 2, 6), yaw=180, name="Ramp"), wall(20, 26, (4, 2, 28))),
    ),
    "ramp's back": (FORWARD, arena(agent(), wall(20, 9, (4, 2, 6), name="Ramp"))),
    "tunnel": (FORWARD, arena(agent(), ahead("CylinderTunnel", (2.5, 2.5, 5)))),
    "tunnel's side": (FORWARD, arena(agent(z=6), ahead("CylinderTunnel", (5, 8, 5), yaw=90))),
    "launch": (NOOP, arena(ASIDE, item("GoodGoalBounce", (5, 0, 20), 1, yaw=90))),
    "knock": (NOOP, arena(ASIDE, ahead("GoodGoalBounce"), item("BadGoal", (20, 0, 14), 1))),
    "drop": (
        NOOP,
        arena(ASIDE, wall(20, 20, (4, 0.1, 4), y=0), item("GoodGoal", (20, 20, 20), 0.5)),
    ),
    "plank": (
        NOOP,
        arena(
            ASIDE,
            wall(10, 20, (1, 3, 4)),
            wall(20, 20, (1, 1, 4)),
            wall(15, 20, (12, 0.2, 4), y=3),
            item("GoodGoal", (12, 3.2, 20), 1),
        ),
    ),
    "push": (FORWARD, arena(agent(), ahead("LightBlock", (2, 1, 2)))),
    "push heavy": (FORWARD, arena(agent(), ahead("HeavyBlock", (2, 1, 2)))),
    "push an end": (FORWARD, arena(agent(22), ahead("LightBlock", (6, 1, 1)))),
    "push to a wall": (
        FORWARD,
        arena(agent(z=1), wall(20, 4, (2, 1, 0.5), name="LightBlock"), wall(20, 36, (9, 2, 0.1))),
    ),
    "push off": (
        FORWARD,
        arena(agent(y=2), wall(20, 8, (8, 2, 10)), item("LightBlock", (20, 2, 10), (2, 1, 2))),
    ),
    "push a ball": (
        FORWARD,
        arena(agent(), ahead("LightBlock", (4, 2, 1)), item("BadGoal", (20, 0, 13), 1)),
    ),
    "stack": (NOOP, arena(ASIDE, *(item("LightBlock", (20, y, 20), 1) for y in (0, 1, 5)))),
    "overhang": (
        NOOP,
        arena(ASIDE, wall(20, 20, (2, 2, 2)), item("LightBlock", (21.5, 2, 20), (2, 1, 2))),
    ),
    "hooks": (
        NOOP,
        arena(
            ASIDE,
            *(
                item(f"{x}Block", (20, 0, z), (2, 1, 10))
                for x, z in zip("ULJ", (10, 20, 30), strict=True)
            ),
        ),
    ),
    "hollow": (NOOP, arena(ASIDE, ahead("HollowBox"), item("GoodGoal", (20, 2, 10), 0.8))),
    "decay": (
        NOOP,
        arena(
            ASIDE,
            ahead(
                "DecayGoal",
                initialValues="[3]",
                finalValues="[1]",
                delays="[30]",
                changeRates="[-0.01]",
            ),
        ),
    ),
    "ripen": (NOOP, arena(ASIDE, ahead("AntiDecayGoal"))),
    "shrink": (NOOP, arena(ASIDE, ahead("ShrinkGoal", initialValues="[2]", finalValues="[1]"))),
    "grow": (NOOP, arena(ASIDE, ahead("GrowGoal", finalValues="[4]"))),
    "cramped": (
        NOOP,
        arena(
            ASIDE,
            ahead("GrowGoal", finalValues="[4]"),
            wall(20, 10, (4, 0.5, 4), y=1.5),
            *(wall(x, 10, (0.2, 1.5, 4)) for x in (18.2, 21.8)),
        ),
    ),
    "tree": (NOOP, arena(ASIDE, ahead("SpawnerTree", spawnCounts="[3]"))),
    "dispenser": (NOOP, arena(ASIDE, ahead("SpawnerDispenserTall", spawnCounts="[2]"))),
    "button": (
        FORWARD,
        arena(agent(), ahead("SpawnerButton", yaw=180, rewardSpawnPos=vector(5, 0, 30), **BUTTON)),
    ),
    "blackouts": (NOOP, arena(agent(), blackouts="[3, 6, 9]")),
    "blinks": (NOOP, arena(agent(), blackouts="[-3]")),
    "merged": (
        FORWARD,
        arena(agent(), ahead("GoodGoal"), mergeNextArena=True),
        arena(agent(10), item("GoodGoal", (10, 0, 10), 2), passMark=2.5),
    ),
    "not merged": (
        FORWARD,
        arena(agent(), ahead("GoodGoal"), mergeNextArena=True, passMark=5),
        arena(agent()),
    ),
    "crowd": (
        NOOP,
        arena(
            *[item("Wall", size=(9, 2, 9), yaw=-1)] * 36,
            wall(20, 20, (9, 2, 9)),
            item("GoodGoal", size=2),
        ),
    ),
    "seeded": (NOOP, arena(item("GoodGoal"), randomSeed=7)),
    "two starts": (NOOP, arena(item("Agent", positions=f"[{vector(5, 0, 5)}, {vector(9, 0, 9)}]"))),
    "pen": (
        RANDOM,
        arena(
            agent(),
            *PEN,
            item("LightBlock", (20, 0, 20), 2),
            wall(20, 12, (6, 0.4, 0.1), yaw=30),
            t=0,
        ),
    ),
    "jumble": (
        RANDOM,
        arena(
            *(item(x, size=(3, 1.5, 4), yaw=-1) for x in EVERYTHING),
            *[item("DecoyGoalMultiBounce", yaw=-1)] * 5,
            t=0,
        ),
    ),
}
REPEATED = "crowd", "seeded", "two starts", "pen", "jumble"
