"""KinDER's kinematic tasks for a mobile arm with seven joints."""

from typing import TYPE_CHECKING

import lazy_loader

from jaxsim.core.registry import register

if TYPE_CHECKING:
    from jaxsim.envs.kinematic3d.kinematics import forward_kinematics, inverse_kinematics
else:
    __getattr__, _, _ = lazy_loader.attach(
        __name__, submod_attrs={"kinematics": ["forward_kinematics", "inverse_kinematics"]}
    )

__all__ = ["forward_kinematics", "inverse_kinematics"]

_ENV = "jaxsim.envs.kinematic3d.env"
# The task, its option and that option's letter in an id, KinDER's counts, and RoboCode's grades.
_VARIANTS = [
    ("Obstruction3D", "num_obstructions", "o", range(5), {0: "easy", 2: "medium", 4: "hard"}),
    ("KinematicShelf3D", "num_cubes", "o", (1, 2, 3, 5, 10), {1: "easy", 3: "medium", 5: "hard"}),
    ("Transport3D", "num_cubes", "o", (1, 2), {1: "easy", 2: "hard"}),
    ("Packing3D", "num_parts", "p", (1, 2, 3), {1: "easy", 2: "medium", 3: "hard"}),
]
_SUMMARIES = {
    "Obstruction3D": "Clear a plate and put the block on it",
    "KinematicShelf3D": "Lift every book from the floor to the shelf",
    "Transport3D": "Bring the box and every cube to the table",
    "Packing3D": "Seat every part in the rack",
}

register("Motion3D-v0", f"{_ENV}:Motion3D", summary="Reach a point", aliases=("motion3d",))
register(
    "BaseMotion3D-v0", f"{_ENV}:BaseMotion3D", summary="Drive to a point", aliases=("basemotion3d",)
)
for _name, _option, _letter, _counts, _grades in _VARIANTS:
    for _count in _counts:
        _id, _short = f"{_name}-{_letter}{_count}", _name.lower().removeprefix("kinematic")
        register(
            f"{_id}-v0",
            f"{_ENV}:{_name}",
            options={_option: _count},
            summary=_SUMMARIES[_name],
            aliases=(f"{_short}_{_grades[_count]}",) if _count in _grades else (),
        )
        if _option == "num_cubes":
            register(
                f"{_id}-strict-v0",
                f"{_ENV}:{_name}",
                options={_option: _count, "strict": True},
                summary="The same, and all must rest there",
            )
