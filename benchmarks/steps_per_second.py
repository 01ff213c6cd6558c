"""Steps per second for any ids, on any device. Takes the flags of `jaxsim bench`.

With no ids it runs the cases that the docs report. A map file is among them.
"""

import shlex
import sys
from pathlib import Path

from jaxsim.cli import main

MAP = Path(__file__).parents[1] / "examples" / "maps" / "courtyard.json"
CASES = [
    f"Maze-v0 obs=position levels={shlex.quote(str(MAP))}",
    "Maze-perfect-v0 size=10",
    "Maze-large-v0",
    "Maze-small-v0",
    "Room-v0",
]

if __name__ == "__main__":
    flags = sys.argv[1:]
    has_ids = bool(flags) and not flags[0].startswith("-")
    main(["bench", *([] if has_ids else CASES), *flags])
