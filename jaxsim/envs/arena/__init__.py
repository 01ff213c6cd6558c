"""A 3D arena that runs Animal-AI's arena files."""

from jaxsim.core.registry import register

register(
    "Arena-v0",
    "jaxsim.envs.arena.env:Arena",
    summary="A 3D arena of food, walls, ramps and boxes; it runs Animal-AI's files",
)
