"""Reading params.yaml, with errors that name the line and the nearest right setting."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from mci_assets.core.errors import InputError, Unusable
from mci_assets.core.text import read_text
from mci_assets.study.params import Params

MOST_BYTES = 1_000_000
MOST_VALUES = 100_000


class _Loader(yaml.SafeLoader):
    """Keeps `12:00:00` as text. PyYAML makes it the number 43200, which Slurm takes for minutes."""

    def number_or_time(self, node: yaml.ScalarNode) -> int | str:
        return str(node.value) if ":" in node.value else int(self.construct_yaml_int(node))


_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.number_or_time)


def read_params(file: Path) -> Params:
    problems: list[str] = []
    params = read_usable_params(file, problems)
    if params is None or problems:
        raise InputError(*problems)
    return params


def checked_params(chosen: Mapping[str, Any] | None) -> Params:
    """Take settings that are laid out like the file."""
    try:
        return Params.model_validate(dict(chosen or {}))
    except ValidationError as error:
        raise InputError(*(f"settings: {_explain(fault)}" for fault in error.errors())) from error


def read_usable_params(file: Path, problems: list[str]) -> Params | None:
    """Give the settings with defaults for the faulty ones, or None if the file is not YAML."""
    try:
        tree, chosen = _parse(file)
    except InputError as error:
        problems += error.problems
        return None
    problems += [
        f"{file.name}, line {line}: `{name}` is set twice. Keep one." for name, line in _repeats(tree)
    ]
    chosen = _without_empty_sections(chosen, Params())
    explained = False
    while True:
        try:
            return Params.model_validate(chosen, context=file.parent)
        except ValidationError as error:
            faults = error.errors()
        if not explained:
            problems += [f"{file.name}, line {_line(tree, f['loc'])}: {_explain(f)}" for f in faults]
        chosen, explained = _without(chosen, faults[0]["loc"]) or {}, True


def _parse(file: Path) -> tuple[yaml.Node | None, dict[Any, Any]]:
    try:
        if file.stat().st_size > MOST_BYTES:
            raise InputError(f"{file.name}: the file is over the limit of 1 MB.")
        text = read_text(file)
        tree, chosen = yaml.compose(text, yaml.SafeLoader), yaml.load(text, _Loader)
        if sum(1 for _ in islice(_nodes(tree), MOST_VALUES)) == MOST_VALUES:
            raise InputError(f"{file.name}: its aliases expand to over {MOST_VALUES:,} values.")
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{file.name}, line {line}: this is not valid YAML ({error.problem}).") from error
    except (yaml.YAMLError, Unusable, ValueError, RecursionError) as error:
        raise InputError(f"{file.name}: this is not valid YAML ({error}).") from error
    if not isinstance(chosen or {}, dict):
        raise InputError(f"{file.name}, line 1: write settings as `name: value`, one to a line.")
    return tree, chosen or {}


def _without(chosen: Any, location: Sequence[str | int]) -> Any:
    """Drop the setting at a location, or failing that the nearest one that holds it."""
    if not (location and isinstance(chosen, dict) and location[0] in chosen):
        return None
    rest = _without(chosen[location[0]], location[1:])
    others = {name: value for name, value in chosen.items() if name != location[0]}
    return others if rest is None else others | {location[0]: rest}


def all_settings(group: BaseModel, prefix: str = "") -> Iterator[tuple[str, Any, str]]:
    """Walk the settings, giving each one's dotted name, value and description."""
    values = group.model_dump(mode="json")
    for name, field in type(group).model_fields.items():
        if isinstance(inner := getattr(group, name), BaseModel):
            yield from all_settings(inner, f"{prefix}{name}.")
        else:
            yield prefix + name, values[name], " ".join((field.description or "").split())


def _without_empty_sections(chosen: Any, defaults: Any) -> Any:
    """A section whose lines are all comments reads as null, and means the defaults."""
    if not (isinstance(chosen, dict) and isinstance(defaults, BaseModel)):
        return chosen
    known = dict(defaults)
    return {
        name: _without_empty_sections(value, known.get(name))
        for name, value in chosen.items()
        if value is not None or not isinstance(known.get(name), BaseModel | tuple | dict)
    }


def _nodes(node: yaml.Node | None) -> Iterator[yaml.Node | None]:
    yield node
    if isinstance(node, yaml.CollectionNode):
        for item in node.value:
            yield from _nodes(item[1] if isinstance(node, yaml.MappingNode) else item)


def _repeats(tree: yaml.Node | None) -> Iterator[tuple[str, int]]:
    """YAML lets a repeated key quietly replace the first."""
    for node in _nodes(tree):
        seen = set()
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else []:
            if key.value in seen:
                yield key.value, key.start_mark.line + 1
            seen.add(key.value)


def _line(node: yaml.Node | None, location: Sequence[str | int]) -> int:
    line = 0
    for step in location:
        if isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            node = node.value[step]
            line = node.start_mark.line if node else line
        elif isinstance(node, yaml.MappingNode):
            found = [(key.start_mark.line, value) for key, value in node.value if key.value == str(step)]
            line, node = found[-1] if found else (line, None)
    return line + 1


def _explain(error: ErrorDetails) -> str:
    name = ".".join(map(str, error["loc"]))
    if error["type"] == "missing":
        return f"`{name}` is missing."
    if error["type"] == "string_type" and isinstance(error["input"], bool):
        return f"`{name}` must be text. Put yes, no, true and false in quotation marks."
    if error["type"] != "extra_forbidden":
        cause = error["msg"].removeprefix("Value error, ")
        found = "" if isinstance(error["input"], dict) else f" is {error['input']!r}"
        return f"`{name}`{found}: {cause[0].lower()}{cause[1:]}."
    settings = [setting for setting, _, _ in all_settings(Params())]
    known = {setting.rsplit(".", depth)[0] for setting in settings for depth in range(3)}
    elsewhere = [setting for setting in settings if setting.endswith(f".{error['loc'][-1]}")]
    nearest = get_close_matches(name, known, 1, 0.8) or elsewhere or get_close_matches(name, known, 1)
    return f"there is no setting `{name}`." + (f" Did you mean `{nearest[0]}`?" if nearest else "")
