"""Data sources, and conforming their rows to the model. `reading` has the steps in order."""

from reportgen.data.reading import open_data
from reportgen.data.scoring import score
from reportgen.data.sources.opening import peek_columns, source_sha256

__all__ = ["open_data", "peek_columns", "score", "source_sha256"]
