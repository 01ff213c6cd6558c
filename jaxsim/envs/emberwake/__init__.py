"""Emberwake, a twin-stick arcade game."""

from jaxsim.core.registry import register

register(
    "Emberwake-v0",
    "jaxsim.envs.emberwake.env:Emberwake",
    summary="A twin-stick arcade game: light every beacon of the marsh",
)
