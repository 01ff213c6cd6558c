"""Helpers for the tests of 2D worlds."""

import jax
import numpy as np
import pytest
import shapely
from support import KEY, ROOT

import jaxsim
from jaxsim.core.registry import lookup

IDS = [id for id in jaxsim.registered() if "2D-" in id]
CONFIGS = [name for id in IDS for name in lookup(id).aliases]
TRACES = ROOT.parent / "shared" / "data" / "kinder"

needs_traces = pytest.mark.skipif(not TRACES.is_dir(), reason="KinDER's traces are not here")


def polygons(boxes):
    corners = [boxes.at(a * boxes.half_width, b * boxes.half_height) for a, b in CORNERS]
    return shapely.polygons(np.moveaxis(np.float64(corners), (0, 1), (-2, -1)))


CORNERS = [(-1, -1), (1, -1), (1, 1), (-1, 1)]


class Scene:
    """A world set up by hand: `Scene(id, robot={"x": 1}, ...)`. All else is zero or constant."""

    def __init__(self, id, options=None, **objects):
        self.env, self.params = jaxsim.make(id, **(options or {}))
        task = self.env.task
        self.obs = np.array(task.layout.vector(task.body.at_rest(0, 0, 0), task.layout.template))
        for name, features in objects.items():
            for feature, value in features.items():
                self.obs[self.env.feature_names.index(f"{name}.{feature}")] = value
        self.state = self.env.state_from_obs(self.obs)

    def __getitem__(self, names):
        features = self.env.features(np.asarray(self.obs))
        return [float(features[name]) for name in names.split()]

    def step(self, dx=0, dy=0, dtheta=0, darm=0, vacuum=0):
        """Returns whether the step went ahead."""
        action = np.float32([dx, dy, dtheta, darm, vacuum])
        refused = self.env.is_refused(self.state, action)
        self.obs, self.state, self.reward, self.terminated, _ = _step(self.env, self.state, action)
        return not refused


@jax.jit(static_argnums=0)
def _step(env, state, action):
    return env.step_env(KEY, state, action)


def rect(x, y, width, height, theta=0):
    return {"x": x, "y": y, "theta": theta, "width": width, "height": height}
