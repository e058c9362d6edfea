"""TOML files, checked against a pydantic model, with errors that name the key."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from markone.errors import InputError, suggestion
from markone.files.reading import read_text

Model = TypeVar("Model", bound=BaseModel)

_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}
_TYPING_SLIPS = {
    r"[\u201c\u201d\u2018\u2019]": 'use straight quotes (")',
    r"[\u00a0\u3000\u200b]": "it has a non-breaking, wide or invisible space; type a plain one",
    r"=\s*-?\d+,\d+": "write decimals with a point",
    r'"[^"]*\\': "write paths with / or in 'single quotes'",
    r"=\s*(True|False|TRUE|FALSE)\b": "write true and false in lower case",
    r"=\s*[^\W\d]": "text needs quotes around it",
}


def _path_text(text: str) -> str:
    if not text.strip() or re.search(r"[\x00-\x1f]", text):
        raise ValueError(f"{text!r} is not a path; write paths with / or in 'single quotes'")
    return text


PathText = Annotated[str, AfterValidator(_path_text)]


class Table(BaseModel):
    """A table of a typed file: unchangeable, and with no keys but its own."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def read_toml(path: Path) -> dict[str, Any]:
    """The file's tables. A syntax error quotes its line, and names the slip if it is a common one."""
    text = read_text(path)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        message = f"{path} is not valid TOML: {error}"
        if place := re.search(r"at line (\d+)", str(error)):
            line = text.split("\n")[int(place[1]) - 1].strip()
            hints = [f" ({hint})" for slip, hint in _TYPING_SLIPS.items() if re.search(slip, line)]
            message += f": {line[:120]}{hints[0] if hints else ''}"
        raise InputError(message) from error


def validate(model: type[Model], data: object, source: object, context: Mapping[str, Any] | None = None) -> Model:
    """`data` as a `model`, or an error that names `source` and each key at fault."""
    try:
        return model.model_validate(data, context=context)
    except ValidationError as error:
        faults = dict.fromkeys(_explain(model, fault) for fault in error.errors()[:8])
        raise InputError(f"{source}: " + "; ".join(faults)) from error


def parse_settings(assignments: Iterable[str]) -> dict[str, Any]:
    """`KEY=VALUE` texts as a dictionary."""
    settings = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"the setting {assignment!r} needs the form KEY=VALUE")
        settings[key.strip()] = parse_value(value)
    return settings


def parse_value(text: str) -> Any:
    """A value typed on the command line: TOML, a decimal such as .5, or else a bare word."""
    if re.fullmatch(r"\s*[-+]?(\d+\.|\.\d+)\s*", text):
        return float(text)
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except ValueError:
        return text.strip()


def _explain(model: type[BaseModel], fault: ErrorDetails) -> str:
    location = fault["loc"]
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in location).lstrip(".")
    tables = [model]
    for part in location[:-1]:
        inner = [found for table in tables if part in table.model_fields for found in _tables_in(table, str(part))]
        tables = inner or tables
    fields = {name: field for table in tables for name, field in table.model_fields.items()}
    if fault["type"] == "extra_forbidden":
        return f"unknown key {key!r}; {suggestion(str(location[-1]), fields)}"
    if fault["type"] == "missing":
        return f"{key} is missing"
    if fault["type"] == "value_error":
        return (f"{key}: " if key else "") + fault["msg"].removeprefix("Value error, ")
    cause = fault["msg"].replace("Input should", "it must")
    if fault["type"].startswith(("greater_than", "less_than")) and location[-1] in fields:
        limits = [
            f"{words} {getattr(rule, bound):,}"
            for bound, words in _BOUNDS.items()
            for rule in fields[str(location[-1])].metadata
            if getattr(rule, bound, None) is not None
        ]
        cause = "it must be " + " and ".join(limits) if limits else cause
    return f"{key or 'the content'} cannot be {repr(fault['input'])[:60]}: {cause}"


def _tables_in(table: type[BaseModel], key: str) -> Iterator[type[BaseModel]]:
    """The models that a key may hold, through any lists and unions."""
    pending: list[Any] = [table.model_fields[key].annotation]
    while pending:
        annotation = pending.pop()
        pending.extend(get_args(annotation))
        if not get_args(annotation) and isinstance(annotation, type) and issubclass(annotation, BaseModel):
            yield annotation
