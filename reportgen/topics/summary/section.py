"""Page one."""

from reportgen.sections import Section

SECTION = Section("Summary")
