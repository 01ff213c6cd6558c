"""Fast worlds for reinforcement learning and planning, as pure JAX functions."""

from typing import TYPE_CHECKING

import lazy_loader

from jaxsim import envs
from jaxsim.core.errors import LevelError
from jaxsim.core.registry import make, register, registered

# JAX takes a second to import, and listing the ids needs none of it.
if TYPE_CHECKING:
    from jaxsim.core.contract import check_env
    from jaxsim.core.policy import Policy, random_policy
    from jaxsim.core.rollout import Batch, rollout
else:
    __getattr__, _, _ = lazy_loader.attach(
        __name__,
        submod_attrs={
            "core.contract": ["check_env"],
            "core.policy": ["Policy", "random_policy"],
            "core.rollout": ["Batch", "rollout"],
        },
    )

__version__ = "0.1.0"
__all__ = [
    "Batch",
    "LevelError",
    "Policy",
    "check_env",
    "envs",
    "make",
    "random_policy",
    "register",
    "registered",
    "rollout",
]


def __dir__() -> list[str]:
    return __all__
