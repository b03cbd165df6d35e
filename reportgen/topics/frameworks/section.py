"""The section on what evidence the card holds for each framework."""

from reportgen.sections import Section
from reportgen.topics.frameworks.coverage import coverage

SECTION = Section(
    "Evidence for frameworks", applies=lambda results: results.frameworks, view={"coverage": coverage}
)
