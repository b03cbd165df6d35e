"""YAML as it was written: every scalar keeps its text and its line, and the schema gives it a type."""

import re
from pathlib import Path
from typing import Any, Self

import yaml

from reportgen.common import limits
from reportgen.common.errors import ConfigError

# Under these keys, a bare `null` is somebody's name for something.
NAMING_KEYS = frozenset({"name", "label", "version"})
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")


class Written(str):
    """A scalar that knows where it stands."""

    file: Path
    line: int

    @classmethod
    def at(cls, text: str, file: Path, line: int) -> Self:
        written = cls(text)
        written.file, written.line = file, line
        return written

    @property
    def place(self) -> str:
        return f"{self.file.name}, line {self.line}"


def read_bytes(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            content = stream.read(limits.CONFIG_BYTES + 1)
    except OSError as error:
        raise ConfigError(f"Cannot read the config {file.name}: {error.strerror}. Check the path.") from None
    if len(content) > limits.CONFIG_BYTES:
        raise ConfigError(
            f"{file.name} is over the limit of {limits.CONFIG_BYTES:,} bytes. Is it a YAML config?"
        )
    return content


def parse(content: bytes, file: Path) -> dict[str, Any]:
    import chardet

    # Guessing a legacy code page from a few accents would put wrong words in a signed card.
    found = chardet.detect(content, include_encodings=_ENCODINGS, no_match_encoding="utf-8")
    try:
        text = content.decode(found["encoding"] or "utf-8")
    except UnicodeError:
        raise ConfigError(f"{file.name} is not UTF-8 text. Save it as UTF-8.") from None
    try:
        _refuse_deep_nesting(text, file)
        root = yaml.compose(text, Loader=yaml.CBaseLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        remedy = (
            "The file holds no-break spaces, as text copied from a web page does. Type them again as spaces."
            if re.search("(^ *|:)\N{NO-BREAK SPACE}", text, re.MULTILINE)
            else "Indent with spaces, and quote text that holds a colon or starts with a symbol."
        )
        raise ConfigError(f"{file.name}{line}: this is not valid YAML ({error.problem}). {remedy}") from None
    except yaml.YAMLError:
        raise ConfigError(f"{file.name} holds control characters. Is it a YAML config?") from None
    if not isinstance(root, yaml.MappingNode):
        raise ConfigError(
            f"{file.name} has no settings. `reportgen init MODEL DATA` writes a config to start from."
        )
    return _Converter(file).mapping(root, depth=1)


def _too_deep(file: Path, line: int) -> ConfigError:
    return ConfigError(
        f"{file.name}, line {line}: nested over {limits.CONFIG_DEPTH} levels deep. Flatten it."
    )


def _refuse_deep_nesting(text: str, file: Path) -> None:
    """Runs on the event stream, because composing a deep document would overflow the stack."""
    depth = 0
    for event in yaml.parse(text, Loader=yaml.CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > limits.CONFIG_DEPTH:
            raise _too_deep(file, event.start_mark.line + 1 if event.start_mark else 1)


class _Converter:
    def __init__(self, file: Path) -> None:
        self.file = file
        self.values = 0

    def value(self, node: yaml.Node, depth: int) -> Any:
        line = node.start_mark.line + 1
        self.values += 1
        if self.values > limits.CONFIG_VALUES:
            raise ConfigError(
                f"{self.file.name} expands to over {limits.CONFIG_VALUES:,} values. Shorten it."
            )
        if depth > limits.CONFIG_DEPTH:  # through aliases, which may even contain themselves
            raise _too_deep(self.file, line)
        if isinstance(node, yaml.MappingNode):
            return self.mapping(node, depth + 1)
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item, depth + 1) for item in node.value]
        return Written.at(node.value, self.file, line)

    def mapping(self, node: yaml.MappingNode, depth: int) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key_node, value_node in node.value:
            key = self.value(key_node, depth)
            if not isinstance(key, Written):
                line = key_node.start_mark.line + 1
                raise ConfigError(
                    f"{self.file.name}, line {line}: text that starts with {{ or [ needs quotes."
                )
            if key in found:
                raise ConfigError(f"{key.place}: the key `{key}` is given twice. Remove one.")
            found[key] = None if _is_null(key, value_node) else self.value(value_node, depth)
        merged = found.get("<<")
        for defaults in merged if isinstance(merged, list) else [merged]:
            if isinstance(defaults, dict):
                found.pop("<<", None)
                found = defaults | found
        return found


def _is_null(key: str, node: yaml.Node) -> bool:
    if not isinstance(node, yaml.ScalarNode) or node.style:
        return False
    return node.value in ("", "~") or (node.value in ("null", "Null", "NULL") and key not in NAMING_KEYS)
