"""The record of how a run was made."""

import hashlib
import platform
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from importlib import import_module, metadata
from typing import Any

from reportgen import __version__
from reportgen.common.digests import file_sha256
from reportgen.config import Theme
from reportgen.config.loading import LoadedConfig
from reportgen.results import Provenance

ALWAYS_USED = ("numpy", "pandas", "scikit-learn", "matplotlib", "weasyprint")
# Read from the module: one import name can come from several distributions, such as xgboost-cpu.
IF_IMPORTED = (
    "xgboost",
    "lightgbm",
    "catboost",
    "category_encoders",
    "imblearn",
    "treelite",
    "numba",
    "shap",
    "pdpbox",
)
# Paths and queries may be private. The rest changes no number, or is in the card already.
PRIVATE_SOURCE = {"path": True, "query": True, "url_env": True}
NOT_SETTINGS: dict[str, Any] = {
    **dict.fromkeys(("card", "theme", "jobs", "id", "title", "period", "baseline", "review"), True),
    "model": {"path", "python"},
    "challenger": {"path", "python"},
    "data": {**PRIVATE_SOURCE, "reference": PRIVATE_SOURCE},
}


def record_run(loaded: LoadedConfig) -> Provenance:
    now = datetime.now(UTC)
    settings = loaded.config.model_dump(mode="json", exclude=NOT_SETTINGS, exclude_defaults=True)
    return Provenance(
        run_id=now.strftime("%Y%m%d-%H%M%S-%f"),
        created=now.replace(microsecond=0),
        period=loaded.config.period,
        config_source=loaded.source,
        config_sha256=loaded.sha256,
        theme_sha256=theme_sha256(loaded.config.theme),
        settings=dict(_flattened(settings, "")),
        seed=loaded.config.seed,
        engine=loaded.config.engine,
        versions={
            **{name: installed_version(name) or "" for name in ("reportgen", "python", *ALWAYS_USED)},
            **{name: sys.modules[name].__version__ for name in IF_IMPORTED if name in sys.modules},
        },
    )


def installed_version(name: str) -> str | None:
    """As a run would record it now."""
    if name in ("reportgen", "python"):
        return __version__ if name == "reportgen" else platform.python_version()
    with suppress(metadata.PackageNotFoundError):
        return metadata.version(name)
    with suppress(ImportError):
        return str(import_module(name).__version__) if name in IF_IMPORTED else None
    return None


def theme_sha256(theme: Theme) -> str | None:
    templates = theme.templates
    files = {"logo": theme.logo, "css": theme.css, "docx": theme.docx}
    files |= (
        {file.relative_to(templates).as_posix(): file for file in templates.rglob("*")} if templates else {}
    )
    lines = [
        f"{file_sha256(file)}  {name}\n" for name, file in sorted(files.items()) if file and file.is_file()
    ]
    return hashlib.sha256("".join(lines).encode(errors="replace")).hexdigest() if lines else None


def _flattened(value: Any, key: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _flattened(inner, f"{key}.{name}".lstrip("."))
    else:
        yield key, _inline(value)


def _inline(value: Any) -> str:
    """
    >>> _inline([{"name": "age"}, {"name": "income", "monotone": "increasing"}])
    '[age, {name: income, monotone: increasing}]'
    """
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    if isinstance(value, dict):
        pairs = ", ".join(f"{key}: {_inline(inner)}" for key, inner in value.items())
        return value["name"] if value.keys() == {"name"} else f"{{{pairs}}}"
    return str(value).lower() if isinstance(value, bool) else str(value)
