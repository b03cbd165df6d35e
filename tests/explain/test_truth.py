"""What the card says of effects holds for the model, and not only for what is drawn."""

import html
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Lasso, LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import reportgen
from reportgen.prose.formatter import Formatter
from reportgen.topics.features.sentences import in_brief
from tests.shapley.support import numbers


def text_of(card):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", card.html())).split())


def brief(card, name):
    return in_brief(card.results, Formatter.of(card.results), name)


def towns(rarest):
    """Forty towns. The two smallest have the lowest and the highest effect."""
    names = [f"t{n}" for n in range(40)]
    frame = numbers(38 * 100 + 6 + rarest, 1).assign(town=np.repeat(names, [100] * 38 + [6, rarest]))
    return frame, dict(zip(names, [*np.linspace(1, 2, 38), -5.0, 9.0], strict=True))


@pytest.mark.parametrize("featured", [["x0"], ["x0", "town"]])
@pytest.mark.parametrize("as_function", [False, True])
def test_page_one_names_the_true_lowest_and_highest_level(featured, as_function):
    frame, effects = towns(5)

    def truth(rows):
        return rows.town.astype(str).map(effects) + rows.x0

    encoder = make_column_transformer((OneHotEncoder(sparse_output=False), ["town"]), remainder="passthrough")
    model = truth if as_function else make_pipeline(encoder, LinearRegression()).fit(frame, truth(frame))
    card = reportgen.analyze(model, frame, features=featured, interactions={"top": 0})
    assert re.fullmatch(r"Lowest for “t38” \(−\d.*\), highest for “t39” \(.*\)", brief(card, "town"))
    (found,) = card.results.level_ranges
    assert found.highest.mean - found.lowest.mean == pytest.approx(14)
    if "town" in featured and not as_function:
        assert "Of the 20 commonest levels, the average" in text_of(card)
        assert "Of all 40 levels, it is lowest for “t38”" in text_of(card)


def test_a_level_too_rare_to_name_is_admitted_to_and_ties_are_counted():
    frame, _ = towns(4)
    card = reportgen.analyze(lambda rows: rows.town.isin(["t38", "t39"]) + rows.x0, frame, features=["x0"])
    assert re.match(
        r"Of the 39 commonest levels, lowest for “t\d+” or 37 others .* for “t38”", brief(card, "town")
    )


def test_an_input_that_matters_is_not_said_to_change_nothing():
    frame = pd.DataFrame({"a": np.tile([-1.0, 1.0], 100), "b": np.repeat([-1.0, 1.0], 100)})
    frame["flag"] = 1.0 * (frame.index < 2)
    card = reportgen.analyze(lambda rows: rows.a * rows.b + 50 * rows.flag, frame)
    assert brief(card, "a") == "Does not change on average over the values tried"
    assert brief(card, "flag").endswith("at 0, the only value tried")


def test_a_rise_with_a_dip_is_not_called_a_plain_rise():
    frame = pd.DataFrame({"a": np.arange(200.0) % 10})
    assert brief(reportgen.analyze(lambda rows: rows.a - 2 * (rows.a == 5), frame), "a").endswith("reversals")


def test_effects_are_not_said_to_add_up_where_the_drawn_surface_shows_otherwise():
    frame = numbers(400, 2).rank(pct=True)  # H holds each at 0.95 at most; the surface goes to 0.99
    pairs = {"pairs": [["x0", "x1"]]}
    card = reportgen.analyze(
        lambda x: x.x0 + x.x1 + 9 * (x.x0 > 0.98) * (x.x1 > 0.98), frame, interactions=pairs
    )
    assert card.results.interactions[0].strength.h_squared < 1e-4
    assert "add up" not in text_of(card)


@pytest.mark.parametrize(
    "model",
    [
        DummyClassifier(),
        Lasso(10),
        RandomForestRegressor(3, ccp_alpha=9),
        lambda rows: np.full(len(rows), 0.3),
    ],
)
def test_a_constant_model_relies_on_nothing(model):
    frame, y = numbers(1000, 2), np.arange(1000) % 3 // 2
    keys = {"classes": ["0", "1"]} if callable(model) else {}
    card = reportgen.analyze(model if keys else model.fit(frame, y), frame, y, **keys)
    text = text_of(card)
    assert not any(card.results.importance_shares().values())
    assert [case.why for case in card.results.samples] == ["typical", "most_wrong"]
    assert "No input moves the prediction" in text
    assert not re.search("relies most|contributes most|it most, by|strongest interaction of", text)
