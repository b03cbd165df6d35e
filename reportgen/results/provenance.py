"""The run that made a card."""

from datetime import datetime

from reportgen.results.base import Result


class Provenance(Result):
    run_id: str
    created: datetime
    period: str | None = None
    """The time that the data covers, in the author's words."""
    config_source: str
    config_sha256: str
    theme_sha256: str | None = None
    """Of the theme's logo, style sheet and templates, if it has any."""
    settings: dict[str, str]
    """The config by dotted key, without paths, queries, declared text or theme."""
    seed: int
    engine: str
    versions: dict[str, str]
