"""How numbers and values are written, so that text, tables and figures agree."""

import math
from collections.abc import Callable, Sequence

Format = Callable[[float], str]

MISSING = "missing"
MINUS = "−"

METRIC_LABELS = {
    "roc_auc": "ROC AUC",
    "average_precision": "Average precision",
    "ks": "KS statistic",
    "log_loss": "Log loss",
    "brier": "Brier score",
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "false_positive_rate": "False-positive rate",
    "false_negative_rate": "False-negative rate",
    "selection_rate": "Selection rate",
    "mean_prediction": "Mean prediction",
    "mean_observed": "Mean observed",
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
    "bias": "Bias",
    "poisson_deviance": "Poisson deviance",
    "disparity": "Disparity ratio",
    "psi": "Input drift (PSI)",
    "score_psi": "Score drift (PSI)",
    "monotone": "Rows against the declared direction",
    "importance_share": "Share of importance",
}
SHARE_METRICS = frozenset(
    {"accuracy", "precision", "recall", "false_positive_rate", "false_negative_rate", "selection_rate"}
    | {"monotone", "importance_share"}
)
SCALE_LABELS = {
    "probability": "probability",
    "log_odds": "log-odds",
    "log": "log of the prediction",
    "margin": "raw score",
    "response": "prediction",
}


def number(value: float, digits: int = 3, *, signed: bool = False) -> str:
    """Round to significant digits, but never round away whole units.

    >>> number(12345.6), number(0.012345), number(-2.5), number(0.5, signed=True), number(3e-9)
    ('12,346', '0.0123', '−2.5', '+0.5', '3e−09')
    """
    if value == 0:
        return "0"
    size = abs(value)
    if 1e-5 <= size < 1e15:
        text = f"{size:,.{max(0, digits - 1 - math.floor(math.log10(size)))}f}"
        text = text.rstrip("0").rstrip(".") if "." in text else text
    else:
        text = f"{size:.{digits}g}".replace("-", MINUS)
    return (MINUS if value < 0 else "+" if signed else "") + text


def percent(share: float, decimals: int = 1) -> str:
    """A share as a percentage that never rounds to "none" or "all".

    >>> percent(0.213), percent(0.0002), percent(0.9999, 0), percent(0)
    ('21.3%', '<0.1%', '>99%', '0%')
    """
    step = 10.0 ** -(decimals + 2)
    if share in (0, 1):
        return f"{share:.0%}"
    if 0 < share < step / 2:
        return f"<{step:.{decimals}%}"
    if 1 - step / 2 <= share < 1:
        return f">{1 - step:.{decimals}%}"
    return f"{share:.{decimals}%}".replace("-", MINUS)


def alike(values: Sequence[float], *, as_percent: bool = False, signed: bool = False) -> Format:
    """One format for values that are read together, with enough digits to tell them apart.

    >>> alike([0.5, 0.012])(0.5), alike([2001.2, 2001.5])(2001.2)
    ('0.500', '2,001.20')
    >>> alike([0.0012, 0.0031], as_percent=True)(0.0012)
    '0.12%'
    """
    factor, digits = (100, 2) if as_percent else (1, 3)
    size = factor * max(map(abs, values), default=0.0)
    spread = factor * (max(values, default=0.0) - min(values, default=0.0))
    if size and not as_percent and not 1e-5 <= size < 1e15:
        return lambda value: number(value, signed=signed)
    decimals = digits - 1 - math.floor(math.log10(size)) if size else 0
    if spread > 1e-9 * size:
        decimals = min(max(decimals, 1 - math.floor(math.log10(spread))), decimals + 3)
    if as_percent:
        return lambda value: percent(value, min(max(decimals, 1), 8))

    def written(value: float) -> str:
        text = f"{abs(value):,.{max(decimals, 0)}f}"
        if not text.strip("0.,"):
            return text
        return (MINUS if value < 0 else "+" if signed else "") + text

    return written


def metric(name: str, value: float) -> str:
    """A metric's value in its usual form.

    >>> metric("recall", 0.5), metric("roc_auc", 0.8), metric("rmse", 1234.5678)
    ('50.0%', '0.800', '1,235')
    """
    if name in SHARE_METRICS:
        return percent(value)
    if name in {"roc_auc", "average_precision", "ks", "r2", "disparity", "psi", "score_psi"}:
        return f"{value:.3f}".replace("-", MINUS)
    return number(value)


def value(raw: str | float | bool | None) -> str:
    """A feature's raw value. Four-digit whole numbers take no separator: they may be years or codes.

    >>> value(None), value("NA"), value(2010.0), value(25000), value(-122.234)
    ('missing', 'NA', '2010', '25,000', '−122.23')
    """
    if raw is None:
        return MISSING
    if isinstance(raw, str | bool):
        return str(raw)
    text = number(raw, 5)
    return text.replace(",", "") if abs(raw) < 10_000 else text


def count(n: int, noun: str = "row", plural: str | None = None) -> str:
    """
    >>> count(1), count(2500), count(2, "class", "classes")
    ('1 row', '2,500 rows', '2 classes')
    """
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"
