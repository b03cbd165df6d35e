"""Whatever damages an important input reaches page one, or stops the run by that input's name."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler

import reportgen
from reportgen.common.errors import ReportgenError
from reportgen.config import Theme
from reportgen.prose.formatter import Formatter
from reportgen.topics.summary.contents import summarise
from reportgen.writers.html.card import CardPages
from reportgen.writers.printing import fitted_size

NUMBERS = ["bureau", "income", "trend", "limit", "arrears"]
QUICK = {"shap": {"rows": 60}, "pdp": {"rows": 30}, "interactions": {"top": 0}, "samples": {"rows": []}}


def risk(rows):
    return (
        (650 - rows.bureau.fillna(650)) / 50
        - rows.income.fillna(30_000) / 20_000
        + rows.trend.fillna(0)
        - rows.limit.fillna(0) / 20_000
        + rows.arrears.fillna(0)
        + 2 * rows.channel.isin(["web", "broker"])
    )


def book(rng, n):
    rows = pd.DataFrame(
        {
            "bureau": rng.normal(650, 50, n).round(),
            "income": np.where(rng.random(n) < 0.05, np.nan, rng.lognormal(10.3, 0.5, n)),
            "trend": rng.normal(size=n),
            "limit": rng.choice([5, 10, 20, 50, 75], n) * 1000.0,
            "arrears": rng.poisson(2.0, n) * 1.0,
            "channel": rng.choice(["web", "branch", "broker", "phone"], n),
            "noise": rng.normal(size=n),
        }
    )
    return rows, risk(rows).to_numpy() + rng.logistic(size=n)


def pipeline(encoder, *steps):
    return make_pipeline(make_column_transformer((encoder, ["channel"]), remainder="passthrough"), *steps)


def ordinal():
    return OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan)


@cache
def fitted(kind):
    """The model, and whether it is a classifier."""
    rows, y = book(np.random.default_rng(0), 1500)
    match kind:
        case "logistic":
            steps = SimpleImputer(), StandardScaler(), LogisticRegression()
            return pipeline(OneHotEncoder(handle_unknown="ignore"), *steps).fit(rows, y > 0), True
        case "boosting":
            return pipeline(ordinal(), HistGradientBoostingClassifier(max_iter=20)).fit(rows, y > 0), True
        case "forest":
            forest = RandomForestRegressor(10, max_depth=7, random_state=0)
            return pipeline(ordinal(), forest).fit(rows, y), False
        case "strict":  # it refuses new levels, and gaps in all but the income
            encode = make_column_transformer(
                (OneHotEncoder(), ["channel"]), (SimpleImputer(), ["income"]), remainder="passthrough"
            )
            return make_pipeline(encode, LinearRegression()).fit(rows, y), False
        case "function":
            return lambda rows: risk(rows).to_numpy(dtype=float), False


def damaged(rng, column, damage):
    match damage:
        case "blanked":
            return None
        case "stuck":
            usual = column.dropna().iloc[0]
            return usual if column.name == "channel" else rng.choice([0, -999, column.mean(), usual])
        case "rescaled":
            return column * rng.choice([0.001, 0.01, 12, 100, -1 if column.min() > 0 else 1000])
        case "renamed":
            return column + "_v2" if rng.random() < 0.5 else column.str[:3].str.upper() + "."


@pytest.mark.parametrize(
    "seed", [*range(10), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(10, 100))]
)
def test_damage_to_an_important_input_reaches_page_one(seed):
    rng = np.random.default_rng([seed, 1])
    model, is_classifier = fitted(["logistic", "boosting", "forest", "strict", "function"][seed % 5])
    damage = ["blanked", "stuck", "rescaled", "renamed"][seed % 4]
    name = str(rng.choice({"rescaled": NUMBERS, "renamed": ["channel"]}.get(damage, [*NUMBERS, "channel"])))
    (rows, y), (reference, _) = book(rng, 1200), book(rng, 1500)
    is_hit = rng.random(len(rows)) < rng.choice([0.3, 0.6, 1])
    rows[name] = rows[name].mask(is_hit, damaged(rng, rows[name], damage))
    target = None if rng.random() < 0.5 else (y > 0) if is_classifier else y
    try:
        card = reportgen.analyze(
            model, rows, target, reference=reference, out_of_sample=bool(rng.random() < 0.5), **QUICK
        )
    except ReportgenError as error:
        stopped = str(error)
    else:
        size = fitted_size(CardPages(card.results, {}, Theme(page_size="Letter"), ""))
        summary = summarise(card.results, Formatter.of(card.results), [], size)
        shown = [finding for finding, _, _ in summary.findings]
        assert any(each.subject == name and each.severity != "low" for each in shown), card.results.findings
        return
    assert name in stopped
