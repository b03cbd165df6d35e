"""What the author declares, and how the card looks."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from reportgen.config.base import FilePath, Section, Text
from reportgen.topics import TOPICS

Framework = Literal["model_cards", "eu_ai_act", "us_model_risk", "nist_ai_rmf"]
# A section that `theme.sections` does not name, and the one that it follows.
COMES_WITH = {"checks": "summary"}
SECTIONS = tuple(topic for topic in TOPICS if topic not in COMES_WITH)
SectionName = Literal[SECTIONS]  # type: ignore[valid-type]  # pydantic reads what mypy cannot


def _as_markdown(written: Any) -> Any:
    if isinstance(written, list) and all(isinstance(item, str) for item in written):
        return "\n".join(f"- {item}" for item in written)
    return written


Statement = Annotated[Text, BeforeValidator(_as_markdown)] | None
Color = Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")]


class Declared(Section):
    """The author's statements, in Markdown. A YAML list becomes bullet points."""

    description: Statement = Field(default=None, title="Description")
    """What the model is, in a sentence or two."""
    owner: Statement = Field(default=None, title="Owner")
    """Who answers for it."""
    version: Statement = Field(default=None, title="Version")
    """The model's version."""
    inventory_id: Statement = Field(default=None, title="Inventory id")
    """Its key in the model inventory."""
    risk_tier: Statement = Field(default=None, title="Risk tier")
    """Its materiality."""
    status: Statement = Field(default=None, title="Status")
    """Such as draft or approved."""
    next_review: Statement = Field(default=None, title="Next review")
    """When it is next reviewed."""
    confidentiality: Statement = Field(default=None, title="Confidentiality")
    """A label for the head of every page."""
    license: Statement = Field(default=None, title="Licence")
    """The model's licence."""
    intended_use: Statement = Field(default=None, title="Intended use")
    """Its purpose and users."""
    excluded_uses: Statement = Field(default=None, title="Excluded uses")
    """What it must not be used for."""
    training_data: Statement = Field(default=None, title="Training data")
    """Origin, selection, labelling and cleaning."""
    evaluation_data: Statement = Field(default=None, title="Evaluation data")
    """The period it covers, and whether it was held out."""
    metric_choice: Statement = Field(default=None, title="Choice of metrics")
    """Why the metrics, and their limits, are appropriate for this model and its use."""
    limitations: Statement = Field(default=None, title="Limitations")
    """Where it is known to be weak."""
    risks: Statement = Field(default=None, title="Risks")
    """Who could be harmed, and what is done about it."""
    oversight: Statement = Field(default=None, title="Human oversight")
    """How people review and overrule it."""
    monitoring: Statement = Field(default=None, title="Monitoring")
    """Plan, cadence and response."""
    design: Statement = Field(default=None, title="Design")
    """Why it was built this way, and its third-party parts."""
    deployment: Statement = Field(default=None, title="Deployment")
    """Interfaces, delivery and hardware."""
    security: Statement = Field(default=None, title="Robustness and security")
    """Tests and measures outside this card."""
    standards: Statement = Field(default=None, title="Standards")
    """Standards applied, and any declaration of conformity."""
    sensitive_data: Statement = Field(default=None, title="Use of sensitive data")
    """Why special-category data is needed for the bias checks, and when it is deleted."""


class Colors(Section):
    accent: Color = "#1b4f72"
    """Headings, and the model's own curves and bars."""
    raises: Color = "#c2500f"
    """What raises a prediction."""
    lowers: Color = "#1f78b4"
    """What lowers a prediction."""


class Theme(Section):
    rc: dict[str, Any] = {}
    """matplotlib rcParams."""
    colors: Colors = Field(default_factory=Colors)
    """As `"#rrggbb"`, in quotes."""
    logo: FilePath | None = None
    """A PNG, JPEG or SVG file."""
    css: FilePath | None = None
    """A style sheet, applied after the built-in one."""
    templates: FilePath | None = None
    """A folder of Jinja templates that override the built-in ones, or single blocks of them."""
    docx: FilePath | None = None
    """A Word file whose styles, headers and margins `card.docx` takes."""
    page_size: Literal["A4", "Letter"] = "A4"
    """Of the PDF."""
    sections: Annotated[list[SectionName], Field(min_length=1)] = list(SECTIONS)
    """Which sections appear, in order."""
