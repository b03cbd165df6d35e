"""Validation errors in the author's terms: the file, the line, the key and the remedy."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from reportgen.common.errors import LocatedConfigError, suggest
from reportgen.config.written import Written

Schema = TypeVar("Schema", bound=BaseModel)
Location = Sequence[str | int]
MOST_LISTED = 5


def validated(schema: type[Schema], written: Any, source: str) -> Schema:
    try:
        return schema.model_validate(written)
    except ValidationError as error:
        # A misspelt key also shows up as a missing one, so unknown keys go first.
        details = sorted(error.errors(), key=lambda detail: detail["type"] != "extra_forbidden")
    lines: dict[str, str] = {}
    for detail in details[: 10 * MOST_LISTED]:
        key = _dotted(detail["loc"])
        lines.setdefault(key, f"{place(written, detail['loc'], source)}: {_problem(detail, key, schema)}")
    raise LocatedConfigError("\n".join(list(lines.values())[:MOST_LISTED]))


def place(written: Any, location: Location, source: str) -> str:
    """The file and line of the deepest part of `location` that the author wrote."""
    nearest = None
    for part in location:
        if isinstance(written, dict) and part in written:
            nearest, written = next(key for key in written if key == part), written[part]
        elif isinstance(written, list) and isinstance(part, int) and part < len(written):
            written = written[part]
            first = next(iter(written), None) if isinstance(written, dict | list) else written
            nearest = first if isinstance(first, Written) else nearest
        else:
            break
    return nearest.place if isinstance(nearest, Written) else source


def _dotted(location: Location) -> str:
    # pydantic adds the name of each member of a union that it tried.
    parts = [part for part in location if part != "bool" and "[" not in str(part)]
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in parts).lstrip(".")


def _problem(detail: ErrorDetails, key: str, schema: type[BaseModel]) -> str:
    found = detail["input"]
    match detail["type"]:
        case "extra_forbidden":
            *parents, name = detail["loc"]
            return f"unknown key `{key}`. {suggest(str(name), _keys_under(schema, parents))}"
        case "missing":
            return f"`{key}` is required. Add it."
        case "value_error":
            reason = detail["msg"].removeprefix("Value error, ").rstrip(".")
            return (f"`{key}`: " if key else "") + reason + ("" if reason.endswith("?") else ".")
        case "model_type" | "dict_type":
            return f"`{key}` should hold keys and values, such as `{key.rsplit('.')[-1]}: {{key: value}}`."
        case "string_pattern_mismatch" if key.endswith("url_env"):  # what was typed may hold a password
            return f"`{key}` should be the name of an environment variable that holds the URL, not the URL."
    shown = f", not {str(found)[:60]!r}" if isinstance(found, str | int | float) else ""
    if detail["type"].startswith("date_"):
        return f"`{key}` should be a day with its year first, such as 2030-06-30{shown}."
    expected = detail["msg"].removeprefix("Input ").removeprefix("String ").removeprefix("List ")
    return f"`{key}` {expected.replace(' after validation', '')}{shown}."


def _keys_under(schema: type[BaseModel], location: Location) -> list[str]:
    for part in location:
        if isinstance(part, str) and part in schema.model_fields:
            schema = next(sections_in(schema.model_fields[part].annotation), schema)
    return list(schema.model_fields)


def sections_in(annotation: Any) -> Iterator[type[BaseModel]]:
    """The sections that a field's type can hold."""
    if not get_args(annotation) and isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from sections_in(argument)
