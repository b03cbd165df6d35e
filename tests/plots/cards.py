"""Made-up results with every kind of figure, as awkward as a test asks."""

from datetime import UTC, date, datetime, timedelta

import numpy as np

from tests import result_types as r

CREATED = datetime(2025, 1, 1, tzinfo=UTC)
NAMES = ("annual income", "purpose", "opened", "age", "housing", "loans")
LEVELS = ("car", "furniture and equipment", "education", "business", "repairs")


def long_names(count, stem="name"):
    """150 characters that differ only in the middle."""
    return [f"{'the total of the ' * 4}{stem} {i:03} {'over the last year ' * 5}"[:150] for i in range(count)]


def estimate(value, spread=0.05, rows=200):
    return r.Estimate(
        value=value, low=value - spread * abs(value), high=value + spread * abs(value), rows=rows
    )


def card(task="binary", names=NAMES, levels=LEVELS, classes=("low", "middle", "high"), sections=3, seed=0):
    """Features are numeric, categorical and dates in turn."""
    rng = np.random.default_rng(seed)
    classes = {"binary": ["stay", "churn"], "regression": [], "multiclass": list(classes)}[task]
    outputs = {"binary": classes[1:], "regression": [None], "multiclass": classes}[task]
    unit = 250_000 if task == "regression" else 1
    scale = {"binary": "log_odds", "regression": "response", "multiclass": "margin"}[task]
    features = [
        r.Feature(name=name, label=name, kind=("numeric", "categorical", "date")[i % 3])
        for i, name in enumerate(names)
    ]
    columns = {feature.name: Column(feature, levels) for feature in features[:12]}
    shown = list(columns.values())[:sections]
    importance = {name: unit * 0.6 / (1 + i) for i, name in enumerate(names)}
    pairs = [(a, b) for i, a in enumerate(shown) for b in shown[i + 1 :]][:3]
    strengths = [
        r.PairStrength(features=(a.name, b.name), h=0.1 / (1 + i), h_squared=0.08)
        for i, (a, b) in enumerate(pairs)
    ]
    return r.Results(
        id="card",
        title="Card",
        provenance=r.Provenance(
            run_id="run",
            created=CREATED,
            config_source="card.yaml",
            config_sha256="0",
            settings={},
            seed=0,
            engine="fast",
            versions={},
        ),
        model=r.ModelInfo(
            source="m",
            format="joblib",
            sha256=None,
            trusted=True,
            estimator="E",
            library="l",
            task=task,
            classes=classes,
            outputs=outputs,
            scale="response" if task == "regression" else "probability",
        ),
        outcome=r.Outcome(
            label={"binary": "probability of churn", "regression": "house value", "multiclass": "grade"}[
                task
            ],
            unit="USD" if task == "regression" else None,
        ),
        data=r.DataInfo(source="d", format="csv", sha256="0", rows_read=1000, rows=1000),
        features=features,
        thresholds={"drift": 0.1, "large_drift": 0.25},
        effects=[column.effect(output, unit, rng) for column in shown for output in outputs],
        shap=[
            r.ShapSummary(
                output=output,
                scale=scale,
                method="tree",
                base_value=0,
                importance=importance,
                rows=1000,
                points=[column.points(importance[name], rng) for name, column in columns.items()],
            )
            for output in outputs
        ],
        fits=[column.fit(output, unit, rng) for column in shown for output in outputs],
        pair_ranking=r.PairRanking(
            scale=scale, rows=1000, pairs_ranked=3, pairs_possible=3, strongest=strengths
        ),
        interactions=[
            surface(a, b, strength, output, unit, rng)
            for (a, b), strength in zip(pairs, strengths, strict=True)
            for output in outputs
        ],
        samples=[sample(names, levels, output, scale, unit, rng) for output in outputs],
        performance=performance(outputs, classes, unit, rng),
        groups=[breakdown(names[1], levels, task, unit, rng)],
        drift=r.Drift(
            inputs=[column.shift(column.name, None, rng) for column in columns.values()],
            scores=[shown[0].shift(None, output, rng) for output in outputs],
            reference_out_of_sample=True,
            overlapping_rows=0,
        ),
        change=r.Comparison(
            before_run="before",
            before_created=CREATED,
            curves=[column.change(outputs[0], unit, rng) for column in shown],
        ),
    )


class Column:
    def __init__(self, feature, levels):
        self.name, self.ordered = feature.name, feature.kind != "categorical"
        if feature.kind == "numeric":
            values = [round(12_000 * 1.25**i, -2) for i in range(12)]
        elif feature.kind == "date":
            values = [str(date(2019, 3, 1) + timedelta(days=130 * i)) for i in range(12)]
        else:
            values = list(levels)
        self.grid = [*values, None]
        self.bins = [
            r.Bin(kind="range", label=f"{value} and on", low=value if i else None, high=self.grid[i + 1])
            if self.ordered
            else r.Bin(kind="level", label=value, level=value)
            for i, value in enumerate(values)
        ] + [r.Bin(kind="missing", label="missing")]
        self.size = len(self.grid)

    def curves(self, count, unit, rng):
        margin = rng.normal(0, 0.3, self.size).cumsum() + rng.normal(-1, 0.7, (count, 1))
        return unit / (1 + np.exp(-margin - rng.normal(0, 0.08, margin.shape)))

    def shares(self, rng):
        return rng.dirichlet(np.full(self.size, 5)).tolist()

    def effect(self, output, unit, rng):
        curves = self.curves(30, unit, rng)
        mean, (low, high) = curves.mean(0), np.quantile(curves, [0.1, 0.9], axis=0)
        return r.Effect(
            feature=self.name,
            output=output,
            grid=self.grid,
            mean=mean.tolist(),
            ordered=self.ordered,
            rows=1000,
            curves=curves.tolist(),
            low=low.tolist(),
            high=high.tolist(),
            disagreeing_share=0,
            distribution=r.Distribution(bins=self.bins, shares=self.shares(rng)),
            ale=[*(0.9 * mean[:-1]).tolist(), None] if self.ordered else None,
        )

    def points(self, size, rng):
        means, bins = np.linspace(-size, size, self.size), rng.integers(self.size, size=200)
        return r.ShapPoints(
            feature=self.name,
            ordered=self.ordered,
            bins=self.bins,
            centres=self.grid,
            bin=bins.tolist(),
            values=(means[bins] + rng.normal(0, size / 5, 200)).tolist(),
            bin_means=means.tolist(),
        )

    def fit(self, output, unit, rng):
        predicted, observed = self.curves(2, unit, rng).tolist()
        return r.FeatureFit(
            feature=self.name,
            output=output,
            bins=self.bins,
            predicted=predicted,
            centres=self.grid if self.ordered else [None] * self.size,
            observed=[estimate(value, 0.2) for value in observed],
        )

    def shift(self, feature, output, rng):
        psi = 0.3 if feature == self.name and self.grid[0] != 12_000 else rng.uniform(0.01, 0.08)
        return r.Shift(
            feature=feature,
            output=output,
            psi=estimate(psi, 0.3),
            noise=0.02,
            status="large" if psi > 0.25 else "stable",
            bins=self.bins,
            reference_shares=self.shares(rng),
            shares=self.shares(rng),
        )

    def change(self, output, unit, rng):
        before, after = self.curves(2, unit, rng).tolist()
        return r.CurveChange(
            feature=self.name,
            output=output,
            ordered=self.ordered,
            grid=self.grid,
            before=before,
            after=after,
            largest=0.1,
        )


def surface(a, b, strength, output, unit, rng):
    mean = unit * np.outer(np.linspace(0.3, 0.9, a.size), np.linspace(0.2, 0.8, b.size))
    return r.Interaction(
        features=(a.name, b.name),
        output=output,
        grids=(a.grid, b.grid),
        mean=mean.tolist(),
        supported=(rng.random(mean.shape) > 0.15).tolist(),
        ordered=(a.ordered, b.ordered),
        rows=1000,
        strength=strength,
    )


def sample(names, levels, output, scale, unit, rng):
    sizes = sorted(
        unit * rng.normal(0, 0.2, len(names)) * rng.exponential(1, len(names)), key=abs, reverse=True
    )
    base = unit if scale == "response" else -0.8
    end = base + sum(sizes)
    return r.Sample(
        row=7,
        why="named",
        output=output,
        prediction=end if scale == "response" else 1 / (1 + np.exp(-end)),
        scale=scale,
        base_value=base,
        contributions=dict(zip(names, sizes, strict=True)),
        values={
            name: (31_500.0, levels[i % len(levels)], "2021-04-05")[i % 3] for i, name in enumerate(names)
        },
    )


def performance(outputs, classes, unit, rng):
    x = np.linspace(0, 1, 40)
    calibration = [
        r.Calibration(
            output=output,
            bins=[
                r.CalibrationBin(predicted=p, observed=estimate(p * rng.uniform(0.85, 1.1), 0.1))
                for p in unit * x[1:33:4]
            ],
        )
        for output in outputs
    ]
    if not classes:
        spread = np.array([-2, -0.7, 0, 0.7, 2]) / 10
        residuals = [
            r.ResidualBin(predicted=p, percentiles=tuple(spread * p), rows=100) for p in unit * x[4::4]
        ]
        return r.Performance(rows=1000, headline=[], metrics={}, calibration=calibration, residuals=residuals)
    metrics = {"recall": 0.6, "precision": 0.7, "false_positive_rate": 0.1, "average_precision": 0.7}
    return r.Performance(
        rows=1000,
        headline=[],
        metrics={name: r.Metric(value=value, rows=1000, baseline=0.3) for name, value in metrics.items()},
        roc=[r.Curve(output=o, x=x.tolist(), y=(x ** rng.uniform(0.1, 0.4)).tolist()) for o in outputs],
        precision_recall=[
            r.Curve(output=o, x=x.tolist(), y=(1 - 0.7 * x ** rng.uniform(1, 3)).tolist()) for o in outputs
        ],
        calibration=calibration,
        confusion=(rng.poisson(4, (len(classes),) * 2) + 90 * np.eye(len(classes))).tolist(),
    )


def breakdown(column, levels, task, unit, rng):
    metrics = {
        "binary": ["selection_rate", "false_positive_rate", "false_negative_rate"],
        "multiclass": ["selection_rate", "accuracy"],
        "regression": ["mean_prediction", "bias", "mae"],
    }[task]
    groups = [
        r.Group(
            levels=[level],
            rows=8 if i == 2 else 200,
            sufficient=i != 2,
            metrics={
                name: estimate(unit * rng.uniform(-0.3 * (name == "bias"), 0.6), 0.2) for name in metrics
            },
        )
        for i, level in enumerate(levels)
    ]
    return r.Breakdown(
        columns=[column], labels=[column], groups=groups, reference=[levels[0]], selected_class="stay"
    )
