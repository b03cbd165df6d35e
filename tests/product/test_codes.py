import html
import json
import re
from datetime import date

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from reportgen import analyze
from reportgen.charts.draw import drawn
from reportgen.common.errors import ConfigError
from reportgen.config import Theme
from reportgen.prose.names import Names, in_words
from reportgen.sections.plan import plan
from reportgen.writers.html.card import CardPages
from tests.audit.cases import draw, run

ROWS = draw("binary", 1000)
MARKUP = "<b>$x$_&"
CODES = {
    "sex": {1: "male", "2.0": "female", 9: "absent"},
    "school": {1: "degree", 2: MARKUP, 3: "unknown", 4: "unknown"},
    "y": {0: "kept", 1: "lost", 2: "paused"},
}


def coded(seed, shares):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame({"sex": rng.integers(1, 3, 1500), "school": rng.choice([1, 2, 3, 4], 1500, p=shares)})
    rows["x"] = rng.normal(size=1500)
    return rows.assign(y=np.digitize(rows.x + 1.5 * rows.sex + rng.normal(size=1500), [1.5, 3]))


@pytest.fixture(scope="module")
def cards():
    before, rows = coded(0, [0.1, 0.3, 0.3, 0.3]), coded(1, [0.7, 0.1, 0.1, 0.1])
    model = LogisticRegression().fit(before.drop(columns="y"), before.y)
    waiver = {"reason": "Known", "expires": date(2999, 1, 1)}
    keys = {
        "reference": before,
        "groups": ["sex"],
        "features": ["sex", {"name": "school", "categorical": True}],
        "outcome": {"favourable": 0},
        "checks": [{"metric": "disparity", "min": 0.8, "waiver": waiver}],
    }
    return [analyze(model, rows, "y", **keys, **more).results for more in ({}, {"codes": CODES})]


def test_names_change_words_and_nothing_else(cards):
    words = {"title", "detail", "text", "names", "named", "level_names", "class_names", "provenance"}

    def without_words(results):
        return json.loads(
            results.model_dump_json(),
            object_hook=lambda part: {key: part[key] for key in part.keys() - words},
        )

    plain, named = cards
    assert without_words(named) == without_words(plain)
    assert named.checks[0].waiver_terms.groups == ["sex is 2"]
    assert "The waiver holds where sex is female" in named.checks[0].detail
    told = " ".join(finding.detail for finding in named.findings)
    assert "classed as kept" in told
    assert "where it is degree" in told


def test_no_page_or_chart_shows_a_code_that_has_a_name(cards):
    def shown(results):
        results = in_words(results)
        pages = CardPages(results, {}, Theme(), "0")
        page = pages.for_print() + re.sub(r"(?s)<(script|style).*?</\1>", "", pages.for_screen())
        texts = [html.unescape(re.sub("<[^>]*>", " ", page))]
        return "\n".join(texts + [" ".join(spec.caption) for spec in plan(results, Theme()).values()]), page

    code = re.compile(r"(?:sex|school) is \d|[Cc]lass(?:ed as)? “?\d\b|“\d”|(?:sex|school) \(\d\)")
    assert code.search(shown(cards[0])[0])
    text, page = shown(cards[1])
    assert not code.findall(text)
    assert MARKUP in text
    assert MARKUP not in page


@pytest.mark.parametrize(
    ("kind", "subject", "names"),
    [
        ("effect", ("sex",), {"male", "female"}),
        ("effect", ("school",), {"degree", MARKUP, "unknown (3)", "unknown (4)"}),
        ("confusion", (), {"kept", "lost", "paused"}),
    ],
)
def test_axes_have_the_names(cards, kind, subject, names):
    specs = plan(in_words(cards[1]), Theme())
    spec = next(spec for key, spec in specs.items() if (key.kind, key.subject) == (kind, subject))
    with drawn(spec, Theme()) as (_, plot):
        assert names <= {tick.get_text() for tick in plot.ax.get_xticklabels() + plot.ax.get_yticklabels()}


def group_names(levels, codes, counts=None):
    column = np.repeat(levels, counts) if counts else np.resize(levels, 1000)
    column = pd.Categorical(column) if isinstance(levels[0], str) else column.astype(float)
    found = in_words(run(ROWS.but(groups=pd.DataFrame({"g": column})), groups="g", codes={"G": codes}))
    return {group.levels[0] for group in found.groups[0].groups}


@pytest.mark.parametrize(
    ("levels", "codes", "shown"),
    [
        ([-2, 1, 1000], {"-2.0": "none", "01": "one", "1000": "many"}, {"none", "one", "many"}),
        (["1.0", "2.0"], {1: "one"}, {"one", "2.0"}),
        (["01", "1"], {1: "one"}, {"one", "01"}),
        (["01", "1"], {"01": "a", "1": "b"}, {"a", "b"}),
        (["a", "b"], {"a": "b", "b": "a"}, {"a", "b"}),
        (["a", "b"], {"a": "b"}, {"b (a)", "b"}),
        ([1, 2, 3], {1: "2", 3: "Missing"}, {"2 (1)", "2", "Missing (3)"}),
        (["other", "x"], {"other": "abroad"}, {"abroad", "x"}),
    ],
)
def test_each_level_keeps_a_label_of_its_own(levels, codes, shown):
    assert group_names(levels, codes) == shown


def test_a_pooled_group_has_the_names_of_its_parts():
    assert group_names([1, 2, 3], {1: "a", 2: "b", 3: "c"}, [500, 498, 2]) == {"a or other", "b"}


def test_a_weak_spot_lists_its_codes_by_name():
    rows = draw("binary", 6000)
    code = np.resize([1.0, 2, 3, 4, 5, 6], 6000)
    rows = rows.but(inputs=rows.inputs.assign(age=code), y=np.where(code > 4, 1 - rows.y, rows.y))

    def conditions(codes):
        return [each.words for each in run(rows, codes={"age": codes}).weak_spots.spots[0].conditions]

    assert conditions({4: "d", 5: "e", 6: "f"}) == ["is e or f"]
    assert conditions({5: "e"}) == ["is at least 5"]


def test_a_binary_outcome_takes_the_name_of_its_class():
    found = run(ROWS, codes={"y": {"yes": "fraud"}})
    assert (found.outcome.label, found.model.outputs) == ("probability of fraud", ["yes"])
    assert Names.of(found).of_class("no") == "no"


@pytest.mark.parametrize(
    ("codes", "said"),
    [
        ({"y": {"maybe": "x"}}, "not one of the model's classes"),
        ({"age": {"20": "a", "20.0": "b"}}, "two names"),
    ],
)
def test_what_cannot_be_meant_is_refused(codes, said):
    with pytest.raises(ConfigError, match=said):
        run(ROWS, codes=codes)


def test_names_that_could_never_show_are_warned_of(caplog):
    rows = coded(0, [0.25] * 4).head(200)
    model = LogisticRegression().fit(rows[["sex"]], rows.y)
    analyze(model, rows, "y", codes={"sex": {"male": 1}, "scool": {1: "a"}, "x": {1: "a"}})
    assert [message[:36] for message in caplog.messages] == [
        "The data has none of the `codes` of ",
        "`codes` names 'scool', which is no c",
    ]
