"""What was found: one typed tree that goes to card.json and back."""

from reportgen.results.base import Bin, Estimate, Kind, Level, Result, Scale, Task, Value
from reportgen.results.card import Results, importance_shares
from reportgen.results.comparison import (
    Comparison,
    CurveChange,
    Difference,
    DriverChange,
    MetricChange,
    Overlap,
)
from reportgen.results.drift import Drift, Shift, Surge
from reportgen.results.explanations import (
    POOLED,
    CrossCheck,
    Distribution,
    Effect,
    Interaction,
    PairRanking,
    PairStrength,
    Partner,
    Reversals,
    Route,
    Sample,
    ShapPoints,
    ShapSummary,
)
from reportgen.results.groups import Breakdown, Group
from reportgen.results.history import Failure, Lineage, RowSketch, RunRecord
from reportgen.results.listings import OverviewEntry, RunSummary
from reportgen.results.model import ModelInfo
from reportgen.results.monotonicity import Monotonicity
from reportgen.results.performance import (
    Calibration,
    CalibrationBin,
    Condition,
    Curve,
    FeatureFit,
    Metric,
    Performance,
    ResidualBin,
    WeakSpot,
    WeakSpotSearch,
)
from reportgen.results.profile import ColumnProfile, Profile
from reportgen.results.provenance import Provenance
from reportgen.results.records import lineage_of, overall_figures, record_of
from reportgen.results.subject import DataInfo, DataNote, Feature, Outcome
from reportgen.results.verdict import Check, Doubt, Finding, Status, Verdict, WaiverTerms

__all__ = [
    "POOLED",
    "Bin",
    "Breakdown",
    "Calibration",
    "CalibrationBin",
    "Check",
    "ColumnProfile",
    "Comparison",
    "Condition",
    "CrossCheck",
    "Curve",
    "CurveChange",
    "DataInfo",
    "DataNote",
    "Difference",
    "Distribution",
    "Doubt",
    "Drift",
    "DriverChange",
    "Effect",
    "Estimate",
    "Failure",
    "Feature",
    "FeatureFit",
    "Finding",
    "Group",
    "Interaction",
    "Kind",
    "Level",
    "Lineage",
    "Metric",
    "MetricChange",
    "ModelInfo",
    "Monotonicity",
    "Outcome",
    "Overlap",
    "OverviewEntry",
    "PairRanking",
    "PairStrength",
    "Partner",
    "Performance",
    "Profile",
    "Provenance",
    "ResidualBin",
    "Result",
    "Results",
    "Reversals",
    "Route",
    "RowSketch",
    "RunRecord",
    "RunSummary",
    "Sample",
    "Scale",
    "ShapPoints",
    "ShapSummary",
    "Shift",
    "Status",
    "Surge",
    "Task",
    "Value",
    "Verdict",
    "WaiverTerms",
    "WeakSpot",
    "WeakSpotSearch",
    "importance_shares",
    "lineage_of",
    "overall_figures",
    "record_of",
]
