"""Jinja, sandboxed and strict, over the built-in templates and the user's overrides."""

import traceback
from contextlib import suppress
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any
from zlib import crc32

import jinja2
from jinja2.bccache import Bucket, FileSystemBytecodeCache
from jinja2.sandbox import ImmutableSandboxedEnvironment
from pydantic import BaseModel

from reportgen.common import bidi, wording
from reportgen.common.caches import private_folder
from reportgen.common.errors import ConfigError
from reportgen.common.metrics import METRICS
from reportgen.prose import statements, text
from reportgen.prose.models import kind_of_model
from reportgen.sections.plan import all_sections, chart_kinds

BUILT_IN = Path(str(files("reportgen.templates")))
_PYDANTIC_METHODS = frozenset(dir(BaseModel))


def _number_columns(headings: list[str], width: float) -> list[tuple[str, float, str]]:
    """Columns for parts/ui.html's table, which share `width` percent."""
    return [(heading, width / len(headings), "n") for heading in headings]


_FILTERS: dict[str, Any] = {
    "number": wording.number,
    "percent": wording.percent,
    "value": wording.value,
    "shorten": wording.shorten,
    "counted": wording.count,
    "thousands": "{:,}".format,
    "metric_label": lambda name: METRICS[name].label,
    "number_columns": _number_columns,
    "metric_columns": lambda names, width: _number_columns([METRICS[name].label for name in names], width),
    "markdown": statements.markdown,
    "own_words": statements.own_words,
    "plain": statements.plain,
    "for_readers": statements.for_readers,
    "kind_of_model": kind_of_model,
    "with_keys": statements.with_keys,
    "capital": text.capital,
    "clip": text.clip,
    "data_source": wording.data_source,
    "day": text.day,
    "interval": text.interval,
    "joined": text.joined,
    "moment": text.moment,
    "no_skill": text.no_skill,
    "point": text.point,
    "where_unlike": text.where_unlike,
}


class _Sandbox(ImmutableSandboxedEnvironment):
    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        # Every result inherits pydantic's parse_file and parse_raw, which read files and unpickle.
        if attr in _PYDANTIC_METHODS and isinstance(obj, BaseModel):
            return False
        return super().is_safe_attribute(obj, attr, value)


def _printable(value: Any) -> Any:
    if type(value) is str:
        return bidi.CONTROL_CODES.sub(" ", value)
    if callable(value) and not isinstance(value, jinja2.Undefined):
        raise TypeError("it prints a method, not a value. Call it, or write ['name'] to look up a key")
    return value


class _CompiledTemplates(FileSystemBytecodeCache):
    """Compiling takes thirty times as long as rendering, so it is kept between runs."""

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):  # a full disk must not cost a card
            super().dump_bytecode(bucket)


def _compiled_templates() -> _CompiledTemplates | None:
    # Jinja's own key covers a template's source, but not the settings that it was compiled with.
    settings = crc32(Path(__file__).read_bytes() + jinja2.__version__.encode())
    folder = private_folder("templates")
    return _CompiledTemplates(str(folder), f"{settings}-%s.cache") if folder else None


@lru_cache(maxsize=8)
def environment(overrides: Path | None) -> ImmutableSandboxedEnvironment:
    built_in = jinja2.FileSystemLoader(BUILT_IN)
    own = [jinja2.FileSystemLoader(overrides)] if overrides else []
    jinja = _Sandbox(
        loader=jinja2.ChoiceLoader([*own, built_in, jinja2.PrefixLoader({"reportgen": built_in})]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_printable,
        trim_blocks=True,
        lstrip_blocks=True,
        bytecode_cache=_compiled_templates(),
    )
    jinja.filters.update(_FILTERS)
    jinja.globals["views"] = {name: section.view for name, section in all_sections().items()}
    jinja.globals["default_titles"] = {name: section.title for name, section in all_sections().items()}
    jinja.globals["default_reading"] = {kind.name: kind.how_to_read for kind in chart_kinds()}
    jinja.globals["default_meanings"] = {name: metric.meaning for name, metric in METRICS.items()}
    jinja.globals["default_multiclass_meanings"] = {
        name: metric.multiclass_meaning for name, metric in METRICS.items() if metric.multiclass_meaning
    }
    jinja.policies["json.dumps_kwargs"] = {"sort_keys": True, "ensure_ascii": False}  # the page is searched
    return jinja


def source(name: str, overrides: Path | None) -> str:
    """The text of a file that stands beside the templates but is not one."""
    jinja = environment(overrides)
    assert jinja.loader
    return jinja.loader.get_source(jinja, name)[0]


def template_fault(error: Exception, overrides: Path) -> ConfigError:
    """One message that names the user's template and line."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, jinja2.TemplateSyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
    root = overrides.resolve()
    own = [(path, line) for name, line in places if (path := Path(name).resolve()).is_relative_to(root)]
    where = f"{own[-1][0].relative_to(root).as_posix()}, line {own[-1][1]}" if own else overrides.name
    if isinstance(error, RecursionError):
        reason = 'a template extends or includes itself. Name the built-in one as "reportgen/<its name>"'
    else:
        reason = str(getattr(error, "message", None) or error).rstrip(".")
    return ConfigError(f"theme.templates: {where}: {reason}. Correct the template, or remove it.")


def render(name: str, overrides: Path | None, **context: Any) -> str:
    try:
        return environment(overrides).get_template(name).render(context)
    except Exception as error:  # a template can raise anything, such as ZeroDivisionError
        if overrides is None:
            raise
        raise template_fault(error, overrides) from error
