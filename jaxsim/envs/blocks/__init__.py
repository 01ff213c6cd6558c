"""Sokoban and Labyrinth."""

from typing import TYPE_CHECKING

import lazy_loader

from jaxsim.core.registry import register

if TYPE_CHECKING:
    from jaxsim.envs.blocks.notation import from_lurd, to_lurd, to_xsb
else:
    __getattr__, _, _ = lazy_loader.attach(
        __name__, submod_attrs={"notation": ["from_lurd", "to_lurd", "to_xsb"]}
    )

__all__ = ["from_lurd", "to_lurd", "to_xsb"]

for _id, _class, _summary in (
    ("Sokoban-v0", "Sokoban", "Push every box onto a goal, with Boxoban's scoring"),
    ("Sokoban-holes-v0", "HoleSokoban", "Push every box into a hole"),
    ("Labyrinth-v0", "Labyrinth", "Reach the goal, and step in no trap"),
    ("Labyrinth-cheese-v0", "CheeseLabyrinth", "The same, with the goal under another name"),
):
    register(_id, f"jaxsim.envs.blocks.env:{_class}", summary=_summary)
