"""Prints docs/config.md from the config's schema: `make docs`."""

import json
import sys
from collections.abc import Iterator
from typing import Any

from reportgen.common import limits
from reportgen.config import Config

SCHEMA = Config.model_json_schema()
TYPES = {"string": "text", "integer": "whole number", "number": "number", "boolean": "true or false"}
HEAD = f"""\
# Config reference

<!-- Written by `make docs` from the schema. Edit reportgen/config/ instead. -->

Only `model` and `data` are required. Paths are relative to the file that gives them. Every value
keeps its written text, so `no`, `010` and `2024-01-01` are names like any other. A key with no value
takes its default. `reportgen schema` prints this as JSON Schema, for an editor.

| Limit | |
| --- | --- |
| File | UTF-8 or UTF-16, {limits.CONFIG_BYTES:,} bytes |
| Nesting | {limits.CONFIG_DEPTH} levels |
| Values, with aliases expanded | {limits.CONFIG_VALUES:,} |
| Files in an `extends` chain | {limits.EXTENDS_DEPTH} |
| Grid points | {limits.GRID_POINTS} |
| Classes | {limits.CLASSES} |
| Model inputs | {limits.INPUTS:,} |
| Explained rows | {limits.EXPLAINED_ROWS:,} |
| Sample cases; drawn pairs | {limits.SAMPLE_CASES}; {limits.PAIRS} |
"""


def sections_of(field: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if "$ref" in field:
        yield SCHEMA["$defs"][field["$ref"].rsplit("/", 1)[-1]]
    for inner in (*field.get("anyOf", ()), *([field["items"]] if "items" in field else ())):
        yield from sections_of(inner)


def kind(field: dict[str, Any]) -> str:
    if "anyOf" in field:
        return " or ".join(kind(option) for option in field["anyOf"] if option.get("type") != "null")
    if "enum" in field:
        return ", ".join(f"`{option}`" for option in field["enum"])
    if field.get("type") == "array":
        return f"list of {kind(field['items'])}" if "items" in field else "pairs"
    if "$ref" in field:
        return "keys (below)"
    if isinstance(field["type"], list):
        return "text"
    return field["format"] if "format" in field else TYPES.get(field["type"], "mapping")


def tables(section: dict[str, Any], path: str) -> Iterator[str]:
    yield f"\n## {f'`{path}`' if path else 'Top level'}\n\n| Key | Takes | Meaning |\n| --- | --- | --- |"
    for key, field in section["properties"].items():
        default = field.get("default")
        is_shown = default is not None and default is not False and not isinstance(default, list | dict)
        note = f" Default: `{json.dumps(default).strip(chr(34))}`." if is_shown else ""
        yield f"| `{key}` | {kind(field)} | {field['description']}{note} |"
    for key, field in section["properties"].items():
        for inner in sections_of(field):
            yield from tables(inner, f"{path}.{key}".lstrip("."))


def reference() -> str:
    return HEAD + "\n".join(tables(SCHEMA, "")) + "\n"


if __name__ == "__main__":
    sys.stdout.write(reference())
