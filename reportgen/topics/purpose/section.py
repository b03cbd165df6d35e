"""The section with the author's statements."""

from reportgen.sections import Section

SECTION = Section("Purpose and limits")
