"""The groups to compare."""

from typing import Annotated

from pydantic import Field

from reportgen.config.base import Section, Text


class GroupConfig(Section):
    short_form = "name"

    name: Text
    """A column of the data; it need not be a model input."""
    bands: Annotated[list[float], Field(min_length=1, max_length=50)] | None = None
    """Where a numeric column's bands start. Default: quartiles."""
    reference: Text | None = None
    """The group that others are compared with. Default: the most favoured."""
