import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from support import MAPS

import jaxsim.adapters  # noqa: F401


def test_gymnasium_accepts_the_adapter_and_sees_an_episode_end(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    check_env(gymnasium.make("jaxsim/Maze-small-v0", fps=1000).unwrapped)

    env = gymnasium.make("jaxsim/Maze-v0", levels=MAPS / "portal.json", obs="position")
    env.unwrapped.params = env.unwrapped.params.replace(max_steps_in_episode=2)
    first = env.reset(seed=0)[0]
    assert [env.step(0)[2:4] for _ in range(2)] == [(False, False), (False, True)]
    np.testing.assert_array_equal(env.reset()[0], first)


@pytest.mark.xdist_group("emberwake")
def test_emberwake_lists_what_can_be_seen():
    env = gymnasium.make("jaxsim/Emberwake-v0", level=2, render_mode="rgb_array")
    _, info = env.reset(seed=0)
    assert [kind for _, _, kind in info["data"]] == ["beacon", "beacon", "skiff"]
    x, y, _ = info["data"][-1]
    info = env.step(3 * 9 + 1)[-1]
    assert {(x + 4, y, "skiff"), (x + 4, y - 14, "bolt")} < set(info.pop("data"))
    assert info == {"success": False, "score": 0, "level": 2, "lives": 3, "beacons": 2}
    assert env.render().shape == (480, 640, 3)
