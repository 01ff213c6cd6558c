"""The folder of map files that the server may read and write."""

import json
from pathlib import Path
from typing import Any

from jaxsim.core.files import read_level_text, write_text
from jaxsim.envs.maze.files import MAX_FILE_BYTES, MapFile, check_map, parse_map

MAX_NAME_BYTES = 200
_REQUIRED = "width", "height", "type", "grid", "start"


class Maps:
    """Bad names and bad maps raise `ValueError`."""

    def __init__(self, folder: Path) -> None:
        if folder.exists() and not folder.is_dir():
            raise ValueError(f"{folder} is not a folder.")
        self.folder = folder

    def names(self) -> list[str]:
        paths = self.folder.glob("[!.]*")
        return sorted(x.name for x in paths if x.suffix.lower() == ".json" and x.is_file())

    def path(self, name: Any) -> Path:
        """As in SI2, folders are stripped from the name, and .json is added."""
        if not isinstance(name, str):
            raise ValueError("A map's filename must be text.")
        name = name.replace("\\", "/").rpartition("/")[2].strip()
        if not name or name[0] == "." or not name.isprintable() or ":" in name:
            raise ValueError("A map needs a name, with no dot in front and no colon.")
        if len(name.encode()) > MAX_NAME_BYTES:
            raise ValueError(f"A map's name is limited to {MAX_NAME_BYTES} bytes.")
        return self.folder / (name if name.lower().endswith(".json") else f"{name}.json")

    def read(self, name: Any) -> MapFile:
        path = self.path(name)
        return _checked(Path(path.name), read_level_text(path, MAX_FILE_BYTES))

    def write(self, name: Any, data: Any) -> Path:
        path = self.path(name)
        from_message(data)
        try:
            write_text(path, json.dumps(data) + "\n")
        except OSError as error:
            raise ValueError(f"{path.name} cannot be written: {error.strerror}") from None
        return path


def from_message(data: Any) -> MapFile:
    if missing := [key for key in _REQUIRED if not isinstance(data, dict) or key not in data]:
        raise ValueError(f"The map has no {', '.join(missing)}.")
    return _checked(Path("map"), json.dumps(data))


def _checked(path: Path, text: str) -> MapFile:
    data = parse_map(path, text)
    check_map(path, data)
    return data
