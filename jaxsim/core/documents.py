"""Users' YAML files, and errors that name the key at fault."""

import reprlib
from pathlib import Path
from typing import Any

import pydantic
import yaml

from jaxsim.core.errors import LevelError
from jaxsim.core.files import read_level_text


class _Loader(yaml.SafeLoader):
    """Folds keys to lower case, and refuses repeats."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node, seen = super().compose_mapping_node(anchor), set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                key.value = key.value.strip().lower()
                if key.value in seen:
                    problem = f"{key.value} is given twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return node


def read_yaml(path: Path, max_bytes: int) -> Any:
    """The file's one document as plain data. Raises `LevelError`."""
    text = read_level_text(path, max_bytes)
    if not text.strip():
        raise LevelError(path, None, "the file is empty")
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        place = f"line {mark.line + 1}, column {mark.column + 1}" if mark else None
        cause = " ".join(filter(None, (error.context, error.problem)))
        raise LevelError(path, place, f"malformed YAML: {cause}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise LevelError(path, None, f"malformed YAML: {' '.join(str(error).split())}") from None
    except RecursionError:
        raise LevelError(path, None, "malformed YAML: nested too deeply") from None


def refusal(path: Path, error: pydantic.ValidationError) -> LevelError:
    """The first of a model's complaints, with its place written as `levels[0].start`."""
    first = error.errors()[0]
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in first["loc"])
    causes = {
        "missing": "missing",
        "model_type": f"should hold keys and values, not {reprlib.repr(first['input'])}",
        "value_error": first["msg"].removeprefix("Value error, "),
        "too_long": first["msg"],
    }
    cause = causes.get(first["type"], f"{first['msg']}, not {reprlib.repr(first['input'])}")
    return LevelError(path, "".join(steps).removeprefix(".") or "top level", cause)
