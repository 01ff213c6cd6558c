"""Other libraries' interfaces. Importing this lets `gymnasium.make("jaxsim/<id>")` make any id."""

import gymnasium

from jaxsim.core.registry import registered

for _id in registered():
    gymnasium.register(f"jaxsim/{_id}", "jaxsim.adapters.gym:GymEnv", kwargs={"env_id": _id})
