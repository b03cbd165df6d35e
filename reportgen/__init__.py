"""Model cards and audits, in HTML and PDF, from one YAML file."""

from typing import TYPE_CHECKING

from reportgen.common.errors import ReportgenError

if TYPE_CHECKING:
    from reportgen.api import Card, analyze, build, load

__version__ = "0.3.0"
__all__ = ["Card", "ReportgenError", "analyze", "build", "load"]


def __getattr__(name: str) -> object:
    # The API loads on first use, so that `import reportgen` and `--help` stay instant.
    if name not in __all__:
        raise AttributeError(f"module 'reportgen' has no attribute {name!r}")
    from reportgen import api

    return getattr(api, name)
