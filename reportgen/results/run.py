"""The fields of card.json that belong to no topic."""

from typing import Literal

from reportgen.results.base import Result
from reportgen.results.model import ModelInfo
from reportgen.results.provenance import Provenance
from reportgen.results.subject import DataInfo, Feature, Outcome


class Run(Result):
    """Which model was audited, on which data, and when."""

    schema_version: Literal[1] = 1
    id: str
    title: str
    provenance: Provenance
    model: ModelInfo
    outcome: Outcome
    data: DataInfo
    reference: DataInfo | None = None
    features: list[Feature]

    def feature(self, name: str) -> Feature:
        return next(feature for feature in self.features if feature.name == name)
