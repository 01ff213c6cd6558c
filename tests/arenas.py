"""Arena files written from a few lines of Python."""

import pytest
from support import ROOT

DATA = ROOT.parent / "shared" / "data" / "animalai"
EXAMPLES = ROOT / "examples" / "arenas"
NOOP, RIGHT, LEFT, FORWARD, BACK = 0, 1, 2, 3, 6

needs_animalai_files = pytest.mark.skipif(
    not DATA.is_dir(), reason="Animal-AI's files are not here"
)


def vector(x, y, z):
    return f"!Vector3 {{x: {x}, y: {y}, z: {z}}}"


def item(name, at=None, size=None, yaw=0, **more):
    """One object. A size of one number is a ball's."""
    size = (size,) * 3 if isinstance(size, int | float) else size
    fields = {"name": name, "rotations": f"[{yaw}]"} | more
    fields |= {key: f"[{vector(*x)}]" for key, x in (("positions", at), ("sizes", size)) if x}
    return "!Item {" + ", ".join(f"{key}: {value}" for key, value in fields.items()) + "}"


def agent(x=20, z=5, y=0, yaw=0, **more):
    return item("Agent", (x, y, z), yaw=yaw, **more)


def arena(*items, **keys):
    lines = [f"{key}: {value}" for key, value in ({"t": 250} | keys).items()]
    return "".join(f"\n    {line}" for line in [*lines, "items:", *(f"- {x}" for x in items)])


def text(*arenas):
    return "!ArenaConfig\narenas:" + "".join(f"\n  {i}: !Arena{x}" for i, x in enumerate(arenas))


def write(path, *arenas):
    path.write_text(text(*arenas))
    return path
