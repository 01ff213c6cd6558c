"""The families of environments. Importing one registers its ids."""

from jaxsim.envs import emberwake, kinematic2d, maze

__all__ = ["emberwake", "kinematic2d", "maze"]
