"""YAML and JSON files, and errors that name the key at fault."""

import reprlib
from pathlib import Path
from typing import Any

import pydantic
import yaml

from jaxsim.core.errors import LevelError
from jaxsim.core.files import read_level_text

MAX_VALUES = 500_000  # in one file, with each alias counted as what it stands for


class _Loader(yaml.SafeLoader):
    """Folds keys to lower case, and refuses repeats and runaway aliases."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.values, self.sizes = 0, dict[int, int]()

    def compose_node(self, parent: Any, index: Any) -> Any:
        is_alias, mark = self.check_event(yaml.AliasEvent), self.peek_event().start_mark
        before, node = self.values, super().compose_node(parent, index)
        # An alias inside its own anchor has no size yet, and no end.
        self.values += self.sizes.get(id(node), MAX_VALUES) if is_alias else 1
        if self.values > MAX_VALUES:
            problem = f"with its aliases written out, it is over the limit of {MAX_VALUES:,} values"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=mark)
        self.sizes[id(node)] = self.values - before
        return node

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


def tagged_loader(*tags: str) -> type[yaml.SafeLoader]:
    """A loader that reads mappings with these tags as plain ones, and leaves numbers as text.

    YAML itself would take 045 for octal.
    """

    class Loader(_Loader):
        pass

    def construct(loader: Any, tag: str, node: yaml.Node) -> Any:
        if tag.lower() not in map(str.lower, tags):
            problem = f"the tag !{tag} is not supported"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)
        return {} if node.value == "" else loader.construct_mapping(node, deep=True)

    Loader.add_multi_constructor("!", construct)
    for name in ("int", "float", "timestamp"):
        Loader.add_constructor(f"tag:yaml.org,2002:{name}", lambda _, node: node.value)
    return Loader


def read_yaml(path: Path, max_bytes: int, loader: type[yaml.SafeLoader] = _Loader) -> Any:
    """The file's one document as plain data. Raises `LevelError`."""
    text = read_level_text(path, max_bytes)
    if not text.strip():
        raise LevelError(path, None, "the file is empty")
    try:
        return yaml.load(text, loader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        place = f"line {mark.line + 1}, column {mark.column + 1}" if mark else None
        cause = " ".join(filter(None, (error.context, error.problem)))
        raise LevelError(path, place, f"malformed YAML: {cause}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise LevelError(path, None, f"malformed YAML: {' '.join(str(error).split())}") from None
    except RecursionError:
        raise LevelError(path, None, "malformed YAML: nested too deeply") from None


def read_json[Model: pydantic.BaseModel](path: Path, max_bytes: int, model: type[Model]) -> Model:
    """One of our own files, checked against its model. Raises `LevelError`."""
    try:
        return model.model_validate_json(read_level_text(path, max_bytes))
    except pydantic.ValidationError as error:
        raise refusal(path, error) from None


def versioned(current: int) -> pydantic.AfterValidator:
    """For the `version` of one of our file formats."""

    def check(version: int) -> int:
        if version != current:
            raise ValueError(f"format version {version} needs a newer jaxsim")
        return version

    return pydantic.AfterValidator(check)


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
