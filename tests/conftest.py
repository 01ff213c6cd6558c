"""The cases that wait for JAXSIM_TEST_ALL, besides the tests marked `slow`."""

import re

from support import slow

# These compile or train for longest.
SLOW_CASES = re.compile(
    "|".join(
        [
            r"test_contract.*\[(Arena-v0|Emberwake-v0|Motion3D-v0|Motion2D-p3-v0)-pixels\]",
            r"test_contract.*\[(BabyAI-MiniBoss|BabyAI-OpenDoor|Room-v0|Labyrinth-v0)",
            r"is_paid_for_progress\[(obstruction|cluttered|stick)",
            r"test_recorded_steps\[\w+2d_(easy|medium)\]",
            r"(percentiles_of_1000\w*|every_reset_is_valid)\[(Obstruction|ClutteredStorage|Push)",
            r"braitenberg_gets_the_returns_recorded|planner_finds_ramps|low_level_api_shows",
            r"a_million_steps_of_stalling|ppo_learns_to_follow_a_mission|a_cnn_learns",
            r"hard_boxoban_levels|the_bot_wins_boss_levels|labyrinths_are_walked",
            r"a_sweep_meets|the_examples_run\[ppo",
        ]
    )
)


def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_CASES.search(item.nodeid):
            item.add_marker(slow)
