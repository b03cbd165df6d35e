"""The section on how the card was made, and from what."""

from reportgen.sections import Section
from reportgen.topics.method import sentences

SECTION = Section("Method and provenance", view={"methods": sentences.methods})
