"""Other libraries' interfaces. Importing this lets `gymnasium.make("jaxsim/<id>")` make any id."""

from typing import TYPE_CHECKING

import gymnasium
import lazy_loader

from jaxsim.core.registry import lookup, registered

# The last starts a JAX backend. `jaxsim.adapters.sb3`, which needs PyTorch, is left to its users.
if TYPE_CHECKING:
    from jaxsim.adapters.five import FiveValueEnv
    from jaxsim.adapters.gym import GymEnv
    from jaxsim.adapters.vector import VectorEnv
else:
    __getattr__, _, _ = lazy_loader.attach(
        __name__,
        submod_attrs={"gym": ["GymEnv"], "vector": ["VectorEnv"], "five": ["FiveValueEnv"]},
    )

__all__ = ["FiveValueEnv", "GymEnv", "VectorEnv"]

for _id in registered():
    for _name in (_id, *lookup(_id).aliases):
        gymnasium.register(
            f"jaxsim/{_name}",
            entry_point="jaxsim.adapters.gym:GymEnv",
            vector_entry_point="jaxsim.adapters.vector:VectorEnv",
            kwargs={"env": _id},
        )
