import pytest
import soak
from support import slow


@pytest.mark.parametrize(
    "family",
    [pytest.param(x, marks=() if x in ("mazes", "2D robots") else slow) for x in soak.RULES],
)
def test_bad_actions_lead_to_no_invalid_state(family):
    result = soak.soak(family, steps=16_000, worlds=16)
    assert result["episodes"] > 0 == result["invalid"]
