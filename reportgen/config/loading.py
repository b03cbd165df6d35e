"""From a file and those it extends, or from keyword arguments, to a validated config."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from reportgen.common import limits
from reportgen.common.errors import ConfigError, LocatedConfigError
from reportgen.config.presentation import Theme
from reportgen.config.problems import place, sections_in, validated
from reportgen.config.root import Config
from reportgen.config.written import Written, parse, read_bytes

_Section = TypeVar("_Section", bound=BaseModel)


@dataclass(frozen=True)
class LoadedConfig:
    config: Config
    id: str
    source: str
    sha256: str  # of the file's bytes, followed by those of each file it extends
    written: Mapping[str, Any]

    def place(self, *location: str | int) -> str:
        return place(self.written, location, self.source)

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        """The stages know which key is wrong, but not which file it came from."""
        try:
            yield
        except LocatedConfigError:
            raise
        except ConfigError as error:
            raise LocatedConfigError(f"{self.source}: {error}") from None


def load_config(file: Path, **overrides: Any) -> LoadedConfig:
    """Read a config. Overrides that are not None replace its top-level keys."""
    chain = read_chain(file)
    written = _combined(chain) | {key: value for key, value in overrides.items() if value is not None}
    config = validated(Config, written, file.name)
    for key, stated in (("model", config.model), ("challenger", config.challenger)):
        if stated and not (stated.path or stated.callable or stated.column):
            where = place(written, [key], file.name)
            raise ConfigError(f"{where}: `{key}` needs a `path`, a `callable` or a `column`.")
    if not (config.data.path or config.data.query):
        raise ConfigError(f"{place(written, ['data'], file.name)}: `data` needs a `path` or a `query`.")
    digest = hashlib.sha256(b"".join(content for content, _ in chain.values())).hexdigest()
    return LoadedConfig(config, config.id or default_id(file), file.name, digest, written)


def default_id(file: Path) -> str:
    return f"{file.parent.resolve().name}-{file.stem}".lstrip(".-")


def config_from(keys: Mapping[str, Any]) -> LoadedConfig:
    """The config of an analysis in memory."""
    if "extends" in keys:
        raise ConfigError("`extends` works only in a config file. Pass the shared settings as arguments.")
    config = validated(Config, keys, "arguments")
    digest = hashlib.sha256(config.model_dump_json(exclude={"theme", "jobs"}).encode()).hexdigest()
    return LoadedConfig(config, config.id or "analysis", "arguments", digest, keys)


def load_theme(file: Path) -> Theme:
    """The `theme` of a config, or a file of theme keys alone."""
    written = _combined(read_chain(file))
    is_config = written.keys() & Config.model_fields.keys()
    return validated(Theme, written.get("theme", {}) if is_config else written, file.name)


def load_section(kind: type[_Section], file: Path) -> tuple[_Section, bytes]:
    """A YAML file of another kind than a card's config, and its bytes."""
    content = read_bytes(file)
    return validated(kind, _merged({}, parse(content, file), kind), file.name), content


def read_chain(file: Path) -> dict[Path, tuple[bytes, dict[str, Any]]]:
    """The bytes and keys of a file, then of the one it extends, and so on."""
    chain: dict[Path, tuple[bytes, dict[str, Any]]] = {}
    while True:
        content = read_bytes(file)
        written = parse(content, file)
        chain[file.resolve()] = content, written
        parent = written.pop("extends", None)
        if parent is None:
            return chain
        if not isinstance(parent, Written):
            raise ConfigError(f"{file.name}: `extends` takes one file name.")
        file = file.parent / Path(parent).expanduser()
        if not file.is_file():
            raise ConfigError(
                f"{parent.place}: `extends` names {file.name}, which does not exist. Check the path."
            )
        if file.resolve() in chain or len(chain) > limits.EXTENDS_DEPTH:
            raise ConfigError(
                f"{parent.place}: `extends` goes in a circle, or through over {limits.EXTENDS_DEPTH} files. "
                "Remove one."
            )


def _combined(chain: Mapping[Path, tuple[bytes, dict[str, Any]]]) -> dict[str, Any]:
    combined: dict[str, Any] = {}
    for _, written in reversed(list(chain.values())):
        combined.pop("id", None)  # inherited, it would make cards share one history
        combined = _merged(combined, written, Config)
    return combined


def _merged(shared: dict[str, Any], own: dict[str, Any], schema: type[BaseModel] | None) -> dict[str, Any]:
    merged = {key: value for key, value in shared.items() if key not in own}
    for key, value in own.items():
        field = schema.model_fields.get(key) if schema else None
        section = next(sections_in(field.annotation), None) if field else None
        inherited = shared.get(key, {})
        if (short_form := getattr(section, "short_form", None)) and not isinstance(inherited, list):
            inherited, value = (
                {short_form: v} if isinstance(v, str) and key in shared else v for v in (inherited, value)
            )
        if isinstance(value, dict):
            merged[key] = _merged(inherited if isinstance(inherited, dict) else {}, value, section)
        elif isinstance(value, list) and getattr(section, "keeps_null", False):
            merged[key] = value
        elif isinstance(value, list):
            merged[key] = [_merged({}, item, section) if isinstance(item, dict) else item for item in value]
        elif value is not None:  # an empty key asks for the default
            merged[key] = value
    return merged
