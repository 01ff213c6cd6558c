"""The families of environments. Importing one registers its ids."""

from jaxsim.envs import arena, babyai, blocks, emberwake, kinematic2d, kinematic3d, maze

__all__ = ["arena", "babyai", "blocks", "emberwake", "kinematic2d", "kinematic3d", "maze"]
