"""The section that people sign."""

from reportgen.sections import Section

SECTION = Section("Sign-off")
