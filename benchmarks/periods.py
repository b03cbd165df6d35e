"""The audit over time beside NannyML, in CPU seconds: `python -m benchmarks.periods NANNYML_PYTHON`.

NannyML needs an environment of its own, with statsmodels. This file runs under either interpreter.
"""

import os
import subprocess
import sys
import time

import numpy as np
import pandas as pd

ROWS, REFERENCE_MONTHS = 1_000_000, 6
INPUTS = [f"x{at}" for at in range(20)]


def table() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(ROWS, len(INPUTS))), columns=INPUTS)
    rows["score"] = 1 / (1 + np.exp(-rows[INPUTS[:4]].sum(axis=1) / 2))
    rows["decision"], rows["y"] = (rows.score > 0.5).astype(int), (rng.random(ROWS) < rows.score).astype(int)
    rows["date"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.sort(rng.integers(0, 731, ROWS)), "D")
    return rows


def ours(rows: pd.DataFrame) -> tuple[float, float]:
    """The whole card's analysis, with scoring and explanations. Returns its time and the last ROC AUC."""
    from sklearn.linear_model import LogisticRegression

    import reportgen

    model = LogisticRegression().fit(rows[INPUTS][:1000], rows.y[:1000])
    model.coef_[0], model.intercept_[0] = [0.5] * 4 + [0] * 16, 0
    reportgen.analyze(model, rows[::200], "y", date="date")  # imports are not timed on either side
    start = time.process_time()
    results = reportgen.analyze(model, rows[[*INPUTS, "y", "date"]], "y", date="date", every="month").results
    return time.process_time() - start, results.periods[-1].metrics["roc_auc"].value


def theirs(rows: pd.DataFrame) -> tuple[float, float]:
    """Four metrics, every input's drift and the estimate, on stored scores."""
    os.environ["NML_DISABLE_USAGE_LOGGING"] = "1"
    import nannyml

    is_early = rows.date < rows.date[0] + pd.DateOffset(months=REFERENCE_MONTHS)
    reference, later = rows[is_early], rows[~is_early]
    by_month = {"timestamp_column_name": "date", "chunk_period": "M"}
    scored = by_month | {
        "y_pred_proba": "score",
        "y_pred": "decision",
        "y_true": "y",
        "metrics": ["roc_auc", "accuracy", "precision", "recall"],
        "problem_type": "classification_binary",
    }
    start = time.process_time()
    measured = nannyml.PerformanceCalculator(**scored).fit(reference).calculate(later)
    nannyml.UnivariateDriftCalculator(column_names=INPUTS, **by_month).fit(reference).calculate(later)
    nannyml.CBPE(**scored).fit(reference).estimate(later)
    return time.process_time() - start, measured.to_df()["roc_auc", "value"].iloc[-1]


if __name__ == "__main__":
    if sys.argv[1] == "--theirs":
        print(*theirs(table()))
    else:
        seconds, area = ours(table())
        printed = subprocess.check_output(
            [sys.argv[1], "-P", "-W", "ignore", __file__, "--theirs"], text=True
        )
        their_seconds, their_area = map(float, printed.split()[-2:])
        print(f"reportgen {seconds:.1f} s, NannyML {their_seconds:.1f} s: {seconds / their_seconds:.0%}")
        sys.exit(abs(area - their_area) > 1e-9 and f"The last ROC AUC differs: {area}, {their_area}")
