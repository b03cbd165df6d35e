"""Every metric, as one record each. A new metric is one more record in `_RECORDS`.

The config and the pages read these too, so this module imports nothing heavy: a record's functions only call
methods of what they are given.
"""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from reportgen.common import wording

Scored = Any  # a `stats.scored.Scored`
Ranking = Any  # a `stats.ranking.Ranking`

_CLASSIFIERS = ("binary", "multiclass")
_SHARE, _NOT_NEGATIVE, _ANY = (0.0, 1.0), (0.0, math.inf), (-math.inf, math.inf)
_ONE_CLASS = "the data holds only one class"

FAMILY_POWERS = {"gaussian": 0.0, "poisson": 1.0, "gamma": 2.0}  # any other power is "tweedie"
PRICED = ("poisson", "gamma", "tweedie")
GRADE_METRICS = ("jeffreys_p", "grade_concentration", "grade_psi")
DEVIANCES = tuple(f"{family}_deviance" for family in PRICED)


def family_of(power: float) -> str:
    return next((family for family, own in FAMILY_POWERS.items() if own == power), "tweedie")


@dataclass(frozen=True)
class Metric:
    name: str
    noun: str  # its label in mid-sentence
    form: Literal["percent", "three decimals", "number"]
    bounds: tuple[float, float]  # the values that it can take, for any model
    probability_bounds: tuple[float, float] | None = None  # if narrower for a binary model's probabilities
    better: Literal["higher", "lower"] | None = None
    meaning: str = ""
    multiclass_meaning: str = ""  # if it differs
    describes: Literal["rows", "group", "input", "scores"] = "rows"  # a check on rows takes a `scope`
    default_max: float | None = None  # of a check
    undefined_when: str | None = None
    needs_decisions: bool = False  # of a classifier

    @property
    def label(self) -> str:
        return self.noun[0].upper() + self.noun[1:]

    @property
    def is_share(self) -> bool:
        return self.form == "percent"

    def write(self, value: float) -> str:
        """
        >>> METRICS["recall"].write(0.5), METRICS["roc_auc"].write(0.8), METRICS["rmse"].write(1234.5678)
        ('50.0%', '0.800', '1,235')
        """
        match self.form:
            case "percent":
                return wording.percent(value)
            case "three decimals":
                return f"{value:z.3f}".replace("-", wording.MINUS)
            case "number":
                return wording.number(value)

    def format_for(self, values: Sequence[float]) -> wording.Format:
        """One format for values that are read together."""
        return wording.alike(values) if self.form == "number" else self.write


@dataclass(frozen=True, kw_only=True)
class OutcomeMetric(Metric):
    """One that is measured on the rows that have both a score and an outcome."""

    tasks: tuple[str, ...]
    no_skill: Callable[[Scored], float | None]
    """Its value for a model that gives every row the average outcome, and decides at random."""
    rests_on: Literal["all rows", "both classes", "positives", "negatives", "flagged rows"]
    needs_probabilities: bool = False  # of a classifier
    families: tuple[str, ...] = ()  # if any, other regressions get it only if a check names it
    needs_amounts: bool = False  # with a negative outcome, a model gets it only if a check names it
    per_class: bool = False  # also given for each class of a multiclass model
    slow_for: tuple[str, ...] = ()  # the tasks in which groups get it only if a check names it


@dataclass(frozen=True, kw_only=True)
class RowMetric(OutcomeMetric):
    compute: Callable[[Scored], Any]
    """Gives the Estimate."""


@dataclass(frozen=True, kw_only=True)
class RankMetric(OutcomeMetric):
    """One that needs the scores sorted. They all share one sort."""

    compute: Callable[[Ranking], tuple[float, Any]]
    """Gives the value, and each row's influence on it, from which the interval follows."""
    own_interval: Callable[[Ranking, Scored], Any] | None = None
    """Gives the Estimate, where there are no such influences."""


_RECORDS = (
    RankMetric(
        "roc_auc",
        "ROC AUC",
        meaning="How well it ranks; 1 is perfect",
        form="three decimals",
        bounds=_SHARE,
        better="higher",
        tasks=_CLASSIFIERS,
        compute=lambda ranking: ranking.roc_auc(),
        no_skill=lambda rows: 0.5,
        rests_on="both classes",
        undefined_when=_ONE_CLASS,
        per_class=True,
        slow_for=("multiclass",),
    ),
    RankMetric(
        "gini",
        "Gini coefficient",
        meaning="How well it ranks; 0 is guessing",
        form="three decimals",
        bounds=(-1.0, 1.0),
        better="higher",
        tasks=("binary", "regression"),
        needs_amounts=True,
        compute=lambda ranking: ranking.gini(),
        no_skill=lambda rows: 0.0,
        rests_on="both classes",
        undefined_when="the outcome never varies, or is negative in some row",
        slow_for=("regression",),
    ),
    RankMetric(
        "average_precision",
        "average precision",
        meaning="How reliable flags are; 1 is best",
        form="three decimals",
        bounds=_SHARE,
        better="higher",
        tasks=_CLASSIFIERS,
        compute=lambda ranking: ranking.average_precision(),
        no_skill=lambda rows: rows.positive_share(rows.observed),
        rests_on="both classes",
        undefined_when=_ONE_CLASS,
        per_class=True,
        slow_for=_CLASSIFIERS,
    ),
    RankMetric(
        "ks",
        "KS statistic",
        meaning="Separation of the classes; 1 is perfect",
        form="three decimals",
        bounds=_SHARE,
        better="higher",
        tasks=("binary",),
        compute=lambda ranking: (ranking.one_sided_ks(), None),
        own_interval=lambda ranking, rows: ranking.ks(rows),
        no_skill=lambda rows: 0.0,
        rests_on="both classes",
        undefined_when=_ONE_CLASS,
        slow_for=_CLASSIFIERS,
    ),
    RowMetric(
        "log_loss",
        "log loss",
        meaning="Probability error; 0 is perfect",
        form="number",
        bounds=_NOT_NEGATIVE,
        better="lower",
        tasks=_CLASSIFIERS,
        needs_probabilities=True,
        compute=lambda rows: rows.log_loss(),
        no_skill=lambda rows: rows.without_skill().log_loss().value,
        rests_on="all rows",
        slow_for=_CLASSIFIERS,
    ),
    RowMetric(
        "brier",
        "Brier score",
        meaning="Squared error; 0 is perfect",
        form="number",
        bounds=(0.0, 2.0),
        probability_bounds=_SHARE,
        better="lower",
        tasks=_CLASSIFIERS,
        needs_probabilities=True,
        compute=lambda rows: rows.brier(),
        no_skill=lambda rows: rows.without_skill().brier().value,
        rests_on="all rows",
    ),
    RowMetric(
        "accuracy",
        "accuracy",
        meaning="Share of decisions that are right",
        form="percent",
        bounds=_SHARE,
        better="higher",
        tasks=_CLASSIFIERS,
        compute=lambda rows: rows.share(rows.decided == rows.observed),
        no_skill=lambda rows: float(rows.class_shares(rows.observed).max()),  # always the commonest class
        rests_on="all rows",
        needs_decisions=True,
    ),
    RowMetric(
        "precision",
        "precision",
        meaning="Share of flagged rows that are true cases",
        multiclass_meaning="Share of a class’s decisions that are right",
        form="percent",
        bounds=_SHARE,
        better="higher",
        tasks=_CLASSIFIERS,
        compute=lambda rows: rows.hit_rate(by=rows.decided),
        no_skill=lambda rows: rows.positive_share(rows.observed),
        rests_on="flagged rows",
        needs_decisions=True,
        undefined_when="no row was given the positive class",
        per_class=True,
    ),
    RowMetric(
        "recall",
        "recall",
        meaning="Share of true cases that are flagged",
        multiclass_meaning="Share of a class that is found",
        form="percent",
        bounds=_SHARE,
        better="higher",
        tasks=_CLASSIFIERS,
        compute=lambda rows: rows.hit_rate(by=rows.observed),
        no_skill=lambda rows: rows.positive_share(rows.decided),
        rests_on="positives",
        needs_decisions=True,
        undefined_when=_ONE_CLASS,
        per_class=True,
    ),
    RowMetric(
        "false_positive_rate",
        "false-positive rate",
        meaning="Share of other rows wrongly flagged",
        form="percent",
        bounds=_SHARE,
        better="lower",
        tasks=("binary",),
        compute=lambda rows: rows.share(rows.decided, among=~rows.observed),
        no_skill=lambda rows: rows.positive_share(rows.decided),
        rests_on="negatives",
        needs_decisions=True,
        undefined_when=_ONE_CLASS,
        per_class=True,
    ),
    RowMetric(
        "false_negative_rate",
        "false-negative rate",
        meaning="Share of true cases that are missed",
        form="percent",
        bounds=_SHARE,
        better="lower",
        tasks=("binary",),
        compute=lambda rows: rows.share(~rows.decided, among=rows.observed),
        no_skill=lambda rows: 1 - rows.positive_share(rows.decided),
        rests_on="positives",
        needs_decisions=True,
        undefined_when=_ONE_CLASS,
    ),
    RowMetric(
        "poisson_deviance",
        "Poisson deviance",
        meaning="Error for counts; 0 is perfect",
        form="number",
        bounds=_NOT_NEGATIVE,
        better="lower",
        tasks=("regression",),
        families=("poisson",),
        compute=lambda rows: rows.poisson_deviance(),
        no_skill=lambda rows: rows.without_skill().poisson_deviance().value,
        rests_on="all rows",
        undefined_when="an outcome is negative or a prediction is not above zero",
    ),
    RowMetric(
        "gamma_deviance",
        "Gamma deviance",
        meaning="Relative error of amounts; 0 is perfect",
        form="number",
        bounds=_NOT_NEGATIVE,
        better="lower",
        tasks=("regression",),
        families=("gamma",),
        compute=lambda rows: rows.mean_deviance(2.0),
        no_skill=lambda rows: rows.without_skill().mean_deviance(2.0).value,
        rests_on="all rows",
        undefined_when="an outcome or a prediction is not above zero",
    ),
    RowMetric(
        "tweedie_deviance",
        "Tweedie deviance",
        meaning="Error for amounts; 0 is perfect",
        form="number",
        bounds=_NOT_NEGATIVE,
        better="lower",
        tasks=("regression",),
        families=("tweedie",),
        compute=lambda rows: rows.mean_deviance(rows.power),
        no_skill=lambda rows: rows.without_skill().mean_deviance(rows.power).value,
        rests_on="all rows",
        undefined_when="an outcome is outside the family’s range or a prediction is not above zero",
    ),
    RowMetric(
        "deviance_explained",
        "deviance explained",
        meaning="Share of a flat rate’s error that it removes",
        form="percent",
        bounds=(-math.inf, 1.0),
        better="higher",
        tasks=("regression",),
        families=PRICED,
        compute=lambda rows: rows.deviance_explained(),
        no_skill=lambda rows: 0.0,
        rests_on="all rows",
        undefined_when="the outcome never varies, or it or a prediction is outside the family’s range",
    ),
    RowMetric(
        "actual_to_expected",
        "actual over expected",
        meaning="Observed total over predicted; 1 is right",
        form="three decimals",
        bounds=_NOT_NEGATIVE,
        tasks=("regression",),
        families=PRICED,
        compute=lambda rows: rows.actual_to_expected(),
        no_skill=lambda rows: None,
        rests_on="all rows",
        undefined_when="the predictions do not add up to more than zero",
    ),
    RowMetric(
        "rmse",
        "RMSE",
        meaning="Typical error, stressing large ones",
        form="number",
        bounds=_NOT_NEGATIVE,
        better="lower",
        tasks=("regression",),
        compute=lambda rows: rows.rmse(),
        no_skill=lambda rows: rows.without_skill().rmse().value,
        rests_on="all rows",
    ),
    RowMetric(
        "mae",
        "MAE",
        meaning="Average size of an error",
        form="number",
        bounds=_NOT_NEGATIVE,
        better="lower",
        tasks=("regression",),
        compute=lambda rows: rows.mae(),
        no_skill=lambda rows: rows.without_skill().mae().value,
        rests_on="all rows",
    ),
    RowMetric(
        "r2",
        "R²",
        meaning="Share of variation explained",
        form="three decimals",
        bounds=(-math.inf, 1.0),
        better="higher",
        tasks=("regression",),
        compute=lambda rows: rows.r2(),
        no_skill=lambda rows: 0.0 if rows.exposure is None else rows.without_skill().r2().value,
        rests_on="all rows",
        undefined_when="the outcome never varies",
    ),
    RowMetric(
        "mean_prediction",
        "mean prediction",
        meaning="Average of the predictions",
        form="number",
        bounds=_ANY,
        probability_bounds=_SHARE,
        tasks=("binary", "regression"),
        needs_probabilities=True,
        compute=lambda rows: rows.estimate_mean_prediction(),
        no_skill=lambda rows: None,
        rests_on="all rows",
    ),
    RowMetric(
        "mean_observed",
        "mean observed",
        meaning="Average of the outcomes",
        form="number",
        bounds=_ANY,
        probability_bounds=_SHARE,
        tasks=("binary", "regression"),
        compute=lambda rows: rows.estimate_mean_observed(),
        no_skill=lambda rows: None,
        rests_on="all rows",
        per_class=True,
    ),
    RowMetric(
        "bias",
        "bias",
        meaning="Mean predicted minus observed",
        form="number",
        bounds=_ANY,
        probability_bounds=(-1.0, 1.0),
        tasks=("binary", "regression"),
        needs_probabilities=True,
        compute=lambda rows: rows.mean_error().symmetric(),
        no_skill=lambda rows: 0.0,
        rests_on="all rows",
    ),
    RowMetric(
        "calibration_slope",
        "calibration slope",
        meaning="1 is right; below 1 is overconfident",
        form="three decimals",
        bounds=_ANY,
        tasks=("binary",),
        needs_probabilities=True,
        compute=lambda rows: rows.calibration_slope().symmetric(),
        no_skill=lambda rows: None,
        rests_on="both classes",
        undefined_when="the scores never vary or are only labels, or one threshold parts the classes",
        slow_for=_CLASSIFIERS,
    ),
    RowMetric(
        "calibration_intercept",
        "calibration intercept",
        meaning="0 is right; above 0 predicts too few",
        form="three decimals",
        bounds=_ANY,
        tasks=("binary",),
        needs_probabilities=True,
        compute=lambda rows: rows.calibration_intercept().symmetric(),
        no_skill=lambda rows: None,
        rests_on="both classes",
        undefined_when=f"{_ONE_CLASS}, or the scores are only labels",
        slow_for=_CLASSIFIERS,
    ),
    # These need no outcome. Each is measured by its own topic.
    Metric(
        "selection_rate",
        "selection rate",
        "percent",
        _SHARE,
        meaning="Share of rows selected",
        needs_decisions=True,
    ),
    Metric("disparity", "disparity ratio", "three decimals", _NOT_NEGATIVE, describes="group"),
    Metric("psi", "input drift (PSI)", "three decimals", _NOT_NEGATIVE, describes="input"),
    Metric("score_psi", "score drift (PSI)", "three decimals", _NOT_NEGATIVE, describes="scores"),
    Metric(
        "monotone",
        "rows against the declared direction",
        "percent",
        _SHARE,
        describes="input",
        default_max=0.0,
    ),
    Metric("jeffreys_p", "Jeffreys p-value", "number", _SHARE, describes="scores"),
    Metric("grade_concentration", "concentration of grades", "three decimals", _SHARE, describes="scores"),
    Metric("grade_psi", "drift of grades (PSI)", "three decimals", _NOT_NEGATIVE, describes="scores"),
    Metric("flip_rate", "share of decisions flipped by noise", "percent", _SHARE, describes="scores"),
    Metric("scenario_shift", "shift of the mean prediction", "number", _ANY, (-1.0, 1.0), describes="scores"),
    Metric("importance_share", "share of importance", "percent", _SHARE, describes="input"),
)
METRICS: dict[str, Metric] = {metric.name: metric for metric in _RECORDS}  # in the card's order

# Which to show first, where there is room for only a few.
HEADLINE_METRICS = {
    "binary": ("roc_auc", "average_precision", "brier", "accuracy", "recall"),
    "multiclass": ("accuracy", "roc_auc", "log_loss", "recall"),
    "regression": (*DEVIANCES, "deviance_explained", "actual_to_expected", "rmse", "mae", "r2", "bias"),
}
HEADLINE_WITHOUT_THRESHOLD = ("roc_auc", "gini", "average_precision", "brier", "ks")
GROUP_METRICS = {
    "binary": ("selection_rate", "false_positive_rate", "false_negative_rate", "roc_auc", "mean_prediction"),
    "multiclass": ("selection_rate", "accuracy", "log_loss", "brier", "mean_prediction"),
    "regression": ("mean_prediction", "bias", "mae", "selection_rate", "rmse"),
}


def regression_headline(known: Collection[str]) -> list[str]:
    """The family's deviance leads where it is defined, and else the errors that any regression has."""
    priced = (*DEVIANCES, "deviance_explained", "actual_to_expected", "gini")
    plain = [name for name in HEADLINE_METRICS["regression"] if name not in priced]
    leads = priced if any(name in known for name in DEVIANCES) else ()
    return [name for name in (*leads, *plain) if name in known][:4]


def outcome_metrics() -> dict[str, OutcomeMetric]:
    return {name: metric for name, metric in METRICS.items() if isinstance(metric, OutcomeMetric)}
