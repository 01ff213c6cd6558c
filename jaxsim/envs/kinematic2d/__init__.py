"""KinDER's kinematic tasks for a planar robot with a suction arm."""

from jaxsim.core.registry import register

# The task, its option and that option's letter in an id, KinDER's counts, and RoboCode's three.
_VARIANTS = [
    ("Motion2D", "num_passages", "p", (0, 1, 2, 3, 4, 5), (0, 1, 3)),
    ("Obstruction2D", "num_obstructions", "o", (0, 1, 2, 3, 4), (0, 2, 4)),
    ("ClutteredRetrieval2D", "num_obstructions", "o", (1, 10, 25), (1, 10, 25)),
    ("ClutteredStorage2D", "num_blocks", "b", (1, 3, 7, 15), (1, 3, 7)),
    ("StickButton2D", "num_buttons", "b", (1, 2, 3, 5, 10), (1, 3, 5)),
]
_SUMMARIES = {
    "Motion2D": "Drive through narrow passages to the target",
    "Obstruction2D": "Clear a surface and put the block on it",
    "ClutteredRetrieval2D": "Dig the block out and take it to the region",
    "ClutteredStorage2D": "Put every block in the shelf",
    "StickButton2D": "Press every button, with a stick if it is far",
}

for _name, _option, _letter, _counts, _graded in _VARIANTS:
    _grades = dict(zip(_graded, ("easy", "medium", "hard"), strict=True))
    for _count in _counts:
        register(
            f"{_name}-{_letter}{_count}-v0",
            f"jaxsim.envs.kinematic2d.env:{_name}",
            options={_option: _count},
            summary=_SUMMARIES[_name],
            aliases=(f"{_name.lower()}_{_grades[_count]}",) if _count in _grades else (),
        )
register(
    "PushPullHook2D-v0",
    "jaxsim.envs.kinematic2d.env:PushPullHook2D",
    summary="Nudge a button onto its target with a hook",
    aliases=("pushpullhook2d",),
)
