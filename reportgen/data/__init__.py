"""Data sources, and conforming their rows to the model. `reading` has the steps in order."""

from reportgen.data.reading import read_reference, read_table
from reportgen.data.sources.opening import peek_columns, source_sha256

__all__ = ["peek_columns", "read_reference", "read_table", "source_sha256"]
