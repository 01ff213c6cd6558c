"""How the tests are compiled. These settings reach the processes that tests start, too."""

import os
import re
import sys
import tempfile

import absl.logging
import pytest

# Hydra closes every log handler, and absl's would take pytest's captured stream with it.
absl.logging.get_absl_handler().python_handler.stream = sys.__stderr__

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
            r"is_paid_for_progress\[(obstruction|cluttered|stick)",
            r"(percentiles_of_1000\w*|every_reset_is_valid)\[(Obstruction|ClutteredStorage|Push)",
            r"braitenberg_gets_the_returns_recorded|planner_finds_ramps|low_level_api_shows",
            r"a_million_steps_of_stalling|ppo_learns_to_follow_a_mission|a_cnn_learns",
            r"hard_boxoban_levels|a_sweep_meets",
        ]
    )
)


def pytest_collection_modifyitems(items):
    from support import slow  # it starts JAX, which must see the flags above

    for item in items:
        if SLOW_CASES.search(item.nodeid):
            item.add_marker(slow)
