"""How the tests are compiled. These settings reach the processes that tests start, too."""

import os
import re
import tempfile

import pytest

# Nearly all of a test's time goes on compiling, so the default run asks less of LLVM.
if not os.environ.get("JAXSIM_TEST_ALL"):
    os.environ.setdefault(
        "XLA_FLAGS",
        "--xla_backend_optimization_level=1 "
        "--xla_backend_extra_options=xla_cpu_disable_new_fusion_emitters=true",
    )


@pytest.fixture(scope="session", autouse=True)
def own_compile_cache():
    """Commands keep compiled code here, and not in the user's own cache."""
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("JAX_COMPILATION_CACHE_DIR", folder)
        yield


# These compile or train for longest, and wait for JAXSIM_TEST_ALL like the tests marked `slow`.
SLOW_CASES = re.compile(
    "|".join(
        [
            r"test_contract.*\[(Arena-v0|Emberwake-v0|Motion3D-v0|Motion2D-p3-v0)-pixels-",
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
    from support import slow  # it starts JAX, which must see the flags above

    for item in items:
        if SLOW_CASES.search(item.nodeid):
            item.add_marker(slow)
