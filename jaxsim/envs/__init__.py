"""The families of environments. Importing one registers its ids."""

from jaxsim.envs import maze

__all__ = ["maze"]
