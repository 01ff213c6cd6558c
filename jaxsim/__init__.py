"""Fast worlds for reinforcement learning and planning, as pure JAX functions."""

from jaxsim import envs
from jaxsim.core.errors import LevelError
from jaxsim.core.policy import Policy, random_policy
from jaxsim.core.registry import make, register, registered
from jaxsim.core.rollout import Batch, rollout

__version__ = "0.1.0"
__all__ = [
    "Batch",
    "LevelError",
    "Policy",
    "envs",
    "make",
    "random_policy",
    "register",
    "registered",
    "rollout",
]
