"""The families of environments. Importing one registers its ids."""

from jaxsim.envs import kinematic2d, maze

__all__ = ["kinematic2d", "maze"]
