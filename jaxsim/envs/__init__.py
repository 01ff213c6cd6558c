"""The families of environments. Importing one registers its ids."""

from jaxsim.envs import arena, emberwake, kinematic2d, maze

__all__ = ["arena", "emberwake", "kinematic2d", "maze"]
