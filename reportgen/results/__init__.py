"""The result types that all topics share."""

from reportgen.results.base import Bin, Estimate, Kind, Level, Result, Scale, Task, Value
from reportgen.results.model import ModelInfo
from reportgen.results.provenance import Provenance
from reportgen.results.run import Run
from reportgen.results.subject import DataInfo, DataNote, Feature, Outcome
from reportgen.results.verdict import Check, Doubt, Finding, Severity, Status, Verdict, WaiverTerms

__all__ = [
    "Bin",
    "Check",
    "DataInfo",
    "DataNote",
    "Doubt",
    "Estimate",
    "Feature",
    "Finding",
    "Kind",
    "Level",
    "ModelInfo",
    "Outcome",
    "Provenance",
    "Result",
    "Run",
    "Scale",
    "Severity",
    "Status",
    "Task",
    "Value",
    "Verdict",
    "WaiverTerms",
]
