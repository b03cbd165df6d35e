"""Made-up results with every part filled, and blank figures of the real sizes."""

import io
import math
from datetime import UTC, date, datetime
from functools import cache

from PIL import Image

from reportgen.charts.drawing import Drawing, Hotspot
from reportgen.config import Theme
from reportgen.sections.plan import plan
from reportgen.writers.html.card import CardPages
from reportgen.writers.printing import fitted_size
from tests import result_types as r

CREATED = datetime(2027, 1, 4, 9, 30, tzinfo=UTC)
SHA = "0123456789abcdef" * 4
HOSTILE = ["<&>", "{{x}}", "$a$", "</script><b>x", '"};</style>', "=1+1"]
LEVELS = ["own", "<18", "NA"]
GRID = [10, 20, 30, 40, 50, 60, 70, 80, None]
SIZES = {"importance": (174, 60), "beeswarm": (174, 90), "effect": (174, 52), "pair_ranking": (174, 30)}
SIZES |= {"heat_map": (174, 62), "force": (174, 46), "groups": (174, 30), "drift": (174, 50)}


def estimate(value, rows=300):
    return r.Estimate(value=value, low=value - 0.05, high=value + 0.05, rows=rows)


def metric(value):
    return r.Metric(**estimate(value).model_dump(), baseline=0.5)


def effect(name, output=None, grid=GRID, mean=None, ordered=True, **more):
    mean = mean or [0.2 + 0.03 * at for at in range(len(grid))]
    return r.Effect(
        **{
            "feature": name,
            "output": output,
            "grid": grid,
            "mean": mean,
            "ordered": ordered,
            "rows": 300,
            "curves": [],
            "low": mean,
            "high": mean,
            "disagreeing_share": 0,
            "distribution": r.Distribution(bins=[], shares=[]),
        }
        | more
    )


def finding(at=0, title="Inputs have drifted", step="Ask the data owner what changed."):
    return r.Finding(
        code="drift", severity="high", subject=str(at), title=title, detail="PSI is 0.4.", next_step=step
    )


def check(status="passed", name="ROC AUC", detail="It is 0.800.", **more):
    return r.Check(name=name, status=status, metric="roc_auc", limit="at least 0.750", detail=detail, **more)


def _explanations(names, outputs, scale):
    bins = [r.Bin(kind="level", label=level, level=level) for level in LEVELS]
    sizes = {name: 0.4 / (1 + at) for at, name in enumerate(names)}
    points = {"ordered": False, "bins": bins, "centres": LEVELS, "bin": [0, 1, 2]}
    points |= {"values": [-0.1, 0.0, 0.3], "bin_means": [-0.1, 0.0, 0.3]}
    shap = {"scale": scale, "base_value": -0.8}
    pair = r.PairStrength(features=names[:2], h=0.04, h_squared=0.12)
    partner = r.Partner(feature=names[1], strength=0.8, measure="rank correlation")
    return {
        "route": r.Route(name="model", fallback="The trees disagreed.", notes=["A route note."]),
        "shap": [
            r.ShapSummary(
                output=output,
                method="permutation",
                importance=sizes,
                rows=300,
                background_rows=50,
                standard_error=0.004,
                points=[r.ShapPoints(feature=name, **points) for name in names[:10]],
                **shap,
            )
            for output in outputs
        ],
        "effects": [
            effect(name, output, LEVELS, ordered=False, levels_left_out=4)
            if at % 2
            else effect(name, output, partner=partner, ale=[0.25] * 8 + [None], disagreeing_share=0.2)
            for at, name in enumerate(names[:6])
            for output in outputs
        ],
        "pair_ranking": r.PairRanking(
            scale=scale, rows=300, pairs_ranked=1, pairs_possible=1, strongest=[pair]
        ),
        "interactions": [
            r.Interaction(
                features=names[:2],
                output=output,
                grids=(GRID, LEVELS),
                mean=[[0.3 + 0.1 * math.sin(i + j) for j in range(3)] for i in range(9)],
                supported=[[i != j for j in range(3)] for i in range(9)],
                ordered=(True, False),
                rows=300,
                strength=pair,
            )
            for output in outputs
        ],
        "samples": [
            r.Sample(
                row=17,
                why="typical",
                output=output,
                prediction=0.4,
                contributions={name: size * (-1) ** at for at, (name, size) in enumerate(sizes.items())},
                standard_errors=dict.fromkeys(names, 0.004),
                values=dict.fromkeys(names[1:], "<18"),
                observed=output or 3.0,
                decision=output,
                adverse=names[:1] if output == outputs[0] else None,
                **shap,
            )
            for output in outputs
        ],
        "cross_checks": [
            r.CrossCheck(
                analysis=analysis,
                reference="shap",
                rows=rows,
                largest_difference=gap,
                value_range=1,
                tolerance=1e-6,
            )
            for analysis, rows, gap in (("SHAP", 20, 1e-9), ("curves", 20, 0.5), ("surfaces", 0, 0))
        ],
        "fits": [
            r.FeatureFit(
                feature=names[0],
                output=output,
                bins=bins,
                centres=[None] * 3,
                predicted=[0.2, 0.3, 0.6],
                observed=[estimate(0.2), estimate(0.3), estimate(0.4)],
            )
            for output in outputs
        ],
    }


def _evidence(names, classes, outputs):
    headline = ["roc_auc", "accuracy", "log_loss"] if classes else ["rmse", "r2"]
    metrics = {name: metric(0.8) for name in headline}
    bins = [r.Bin(kind="level", label=level, level=level) for level in LEVELS]
    shift = {"psi": estimate(0.4), "noise": 0.01, "status": "large", "bins": bins}
    shift |= {"reference_shares": [0.5, 0.3, 0.2], "shares": [0.2, 0.4, 0.4]}
    curves = [r.Curve(output=output, x=[0, 1], y=[0, 1]) for output in outputs if classes]
    rate = "selection_rate" if classes else "mean_prediction"
    return {
        "profile": r.Profile(
            columns=[
                r.ColumnProfile(feature=name, missing=2, distinct=9, percentiles=(1, 5, 9)) for name in names
            ],
            duplicate_rows=1,
            class_shares={name: 1 / len(classes) for name in classes},
        ),
        "performance": r.Performance(
            rows=300,
            headline=headline,
            roc=curves,
            precision_recall=curves,
            metrics=metrics,
            per_class=dict.fromkeys(classes, metrics) if len(classes) > 2 else {},
            calibration=[
                r.Calibration(output=output, bins=[r.CalibrationBin(predicted=0.2, observed=estimate(0.4))])
                for output in outputs
            ],
            confusion=[[9.0 if i == j else 1.0 for j in classes] for i in classes] or None,
            residuals=[]
            if classes
            else [r.ResidualBin(predicted=1, percentiles=(-2, -1, 0, 1, 2), rows=300)],
        ),
        "groups": [
            r.Breakdown(
                columns=[names[1]],
                labels=[names[1]],
                reference=["own"],
                groups=[
                    r.Group(
                        levels=[level],
                        rows=rows,
                        sufficient=rows > 30,
                        metrics={rate: estimate(value), headline[0]: estimate(0.7)},
                        disparity=estimate(value / 0.5),
                    )
                    for level, rows, value in zip(LEVELS, (1200, 90, 10), (0.5, 0.3, 0.9), strict=True)
                ],
            )
        ],
        "weak_spots": r.WeakSpotSearch(
            searched_rows=150,
            confirming_rows=150,
            spots=[
                r.WeakSpot(
                    conditions=[r.Condition(feature=names[0], text="is below 25")],
                    metric=headline[-1],
                    inside=estimate(0.9),
                    outside=estimate(0.4),
                    share=0.1,
                )
            ],
        ),
        "thresholds": {"drift": 0.1, "large_drift": 0.25},
        "drift": r.Drift(
            inputs=[r.Shift(feature=name, new_levels=["x"], new_level_rows=7, **shift) for name in names],
            scores=[r.Shift(feature=None, output=output, **shift) for output in outputs],
            reference_out_of_sample=False,
            overlapping_rows=3,
        ),
        "monotonicity": [
            r.Monotonicity(
                feature=names[0],
                direction="increasing",
                violating=estimate(0.1),
                largest=0.02,
                mean_curve_holds=True,
            )
        ],
        "change": r.Comparison(
            before_run="earlier-run",
            before_created=CREATED,
            differences=[r.Difference(part="model", what="SHA-256", before=SHA, after=None)],
            metrics=[
                r.MetricChange(metric=headline[0], before=estimate(0.6), after=estimate(0.8), clear=True)
            ],
            drivers=[
                r.DriverChange(
                    feature=names[0], share_before=None, share_after=0.4, rank_before=None, rank_after=1
                )
            ],
            curves=[
                r.CurveChange(
                    feature=names[0],
                    output=outputs[0],
                    ordered=True,
                    grid=[1, 2],
                    before=[0.1, 0.2],
                    after=[0.1, 0.5],
                    largest=0.3,
                )
            ],
            new_findings=[finding()],
            changed_checks={"ROC AUC": (None, "passed")},
        ),
    }


def bare(names=("income", "housing", "age"), classes=("good", "bad"), **changes):
    """Only what every run has."""
    task = {0: "regression", 2: "binary"}.get(len(classes), "multiclass")
    note = r.DataNote(kind="no_target", rows=4, text="4 rows have no target.")
    fields = {
        "id": "loans",
        "title": "Loan default model",
        "provenance": r.Provenance(
            run_id="20270104T093000Z-ab12",
            created=CREATED,
            config_source="card.yaml",
            config_sha256="c" * 64,
            settings={"seed": "0"},
            seed=0,
            engine="fast",
            versions={"reportgen": "0.1.0"},
        ),
        "model": r.ModelInfo(
            source="model.joblib",
            format="joblib",
            sha256="a" * 64,
            trusted=True,
            estimator="HistGradientBoostingClassifier",
            library="scikit-learn",
            parameters={"max_depth": "3"},
            task=task,
            classes=classes,
            outputs={"regression": [None], "binary": classes[1:]}.get(task, classes),
            scale="probability" if classes else "response",
            notes=["Saved by another version."],
        ),
        "outcome": r.Outcome(label="probability of default" if classes else "price"),
        "data": r.DataInfo(
            source="holdout.csv",
            format="CSV",
            sha256="d" * 64,
            rows_read=304,
            rows=300,
            target="y",
            notes=[note],
        ),
        "features": [r.Feature(name=name, label=name, kind="numeric") for name in names],
    }
    return r.Results(**fields | changes)


def full(names=("income", "housing", "age"), classes=("good", "bad"), **changes):
    names, start = list(names), bare(names, classes)
    outputs = start.model.outputs
    waiver = {"waiver_reason": "Retraining is booked", "waiver_expires": date(2027, 3, 1)}
    parts = {
        "declared": {
            "intended_use": "Rank **applications**.",
            "confidentiality": "Internal",
            "owner": "Risk",
        },
        "frameworks": ["model_cards", "eu_ai_act", "us_model_risk", "nist_ai_rmf"],
        "reference": start.data,
        "checks": [check(), check("failed"), check("waived", **waiver)],
        "findings": [finding()],
        "not_tested": ["Calibration was left out."],
    }
    parts |= _explanations(names, outputs, "log_odds" if classes else "response")
    return bare(names, classes, **parts | _evidence(names, list(classes), outputs) | changes)


@cache
def _image():
    image = io.BytesIO()
    Image.new("RGB", (40, 20), "#ccddee").quantize(4).save(image, "PNG")
    return image.getvalue()


def drawings(results):
    """The card's charts with their real captions, but one small image for all."""
    spot = Hotspot(0, 0, 0.5, 1, "</script> left half")
    return {
        key: Drawing(_image(), *SIZES.get(key.kind, (85, 42)), (spot,), spec.caption)
        for key, spec in plan(results, Theme()).items()
    }


def html(results, notices=(), **theme):
    return CardPages(results, drawings(results), Theme(**theme), SHA, notices).for_screen()


def printed(results, notices=(), **theme):
    return CardPages(results, drawings(results), Theme(**theme), SHA, notices).for_print()


def fitted(results, notices=(), **theme):
    """For print, with the summary cut to its page."""
    pages = CardPages(results, drawings(results), Theme(**theme), SHA, notices)
    return pages.for_print(fitted_size(pages))
