"""What a card is about, with one folder for each topic.

Three modules of a topic have fixed names. `result` has its fields of card.json, `audit` measures and judges
it, and `section` shows it. Only `result` is imported here, so reading a stored run stays light.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import Any, Literal

from reportgen.results import Run
from reportgen.topics.challenger.result import Fields as ChallengerFields
from reportgen.topics.change.result import Fields as ChangeFields
from reportgen.topics.checks.result import Fields as ChecksFields
from reportgen.topics.coefficients.result import Fields as CoefficientsFields
from reportgen.topics.data.result import Fields as DataFields
from reportgen.topics.drift.result import Fields as DriftFields
from reportgen.topics.drivers.result import Fields as DriversFields
from reportgen.topics.features.result import Fields as FeaturesFields
from reportgen.topics.frameworks.result import Fields as FrameworksFields
from reportgen.topics.grades.result import Fields as GradesFields
from reportgen.topics.groups.result import Fields as GroupsFields
from reportgen.topics.interactions.result import Fields as InteractionsFields
from reportgen.topics.method.result import Fields as MethodFields
from reportgen.topics.performance.result import Fields as PerformanceFields
from reportgen.topics.periods.result import Fields as PeriodsFields
from reportgen.topics.pricing.result import Fields as PricingFields
from reportgen.topics.purpose.result import Fields as PurposeFields
from reportgen.topics.samples.result import Fields as SamplesFields
from reportgen.topics.signoff.result import Fields as SignoffFields
from reportgen.topics.stress.result import Fields as StressFields
from reportgen.topics.summary.result import Fields as SummaryFields


class Results(
    SummaryFields,
    ChecksFields,
    PurposeFields,
    DataFields,
    PerformanceFields,
    GradesFields,
    PricingFields,
    ChallengerFields,
    PeriodsFields,
    StressFields,
    DriversFields,
    GroupsFields,
    DriftFields,
    ChangeFields,
    FrameworksFields,
    MethodFields,
    SignoffFields,
    CoefficientsFields,
    FeaturesFields,
    InteractionsFields,
    SamplesFields,
    Run,
):
    """Everything that one run found. Its bases are the list of topics, in the card's order."""


# Each is named by its folder.
TOPICS = tuple(base.__module__.split(".")[-2] for base in Results.__bases__ if base is not Run)


def load(part: Literal["audit", "section"]) -> dict[str, Any]:
    """`AUDIT` from each topic's audit.py, or `SECTION` from its section.py, by topic. Some have none."""
    modules = {topic: f"{__name__}.{topic}.{part}" for topic in TOPICS}
    return {
        topic: getattr(import_module(module), part.upper())
        for topic, module in modules.items()
        if find_spec(module)
    }
