"""Sokoban and Labyrinth."""

from jaxsim.core.registry import register
from jaxsim.envs.blocks.notation import from_lurd, to_lurd, to_xsb

__all__ = ["from_lurd", "to_lurd", "to_xsb"]

for _id, _class, _summary in (
    ("Sokoban-v0", "Sokoban", "Push every box onto a goal, with Boxoban's scoring"),
    ("Sokoban-holes-v0", "HoleSokoban", "Push every box into a hole"),
    ("Labyrinth-v0", "Labyrinth", "Reach the goal, and step in no trap"),
    ("Labyrinth-cheese-v0", "CheeseLabyrinth", "The same, with the goal under another name"),
):
    register(_id, f"jaxsim.envs.blocks.env:{_class}", summary=_summary)
