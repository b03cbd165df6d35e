import re

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import reportgen
from reportgen.topics.groups.section import SECTION

FAST = {
    "shap": {"rows": 20},
    "pdp": {"rows": 20},
    "interactions": {"top": 0},
    "samples": {"rows": []},
    "jobs": 1,
}
GRADES = ["AAA", "AA", "A", "BBB", "BB"]
RNG = np.random.default_rng(0)
DATA = pd.DataFrame({"x": RNG.normal(size=500), "y": RNG.integers(0, 2, 500)})
MODEL = LogisticRegression().fit(DATA[["x"]], DATA.y)


def table_rows(card):
    table = re.search(r"(?s)<caption><span>Figures by.*?</table>", card.html())[0]
    return [" ".join(re.sub("<[^>]+>", " ", row).split()) for row in table.split("<tr>")[1:]]


def test_the_table_keeps_the_datas_own_order_and_counts_incomplete_rows():
    data = DATA.assign(grade=pd.Categorical(np.repeat(GRADES, 100), GRADES, ordered=True))
    data = data.assign(x=data.x.mask(data.index < 10), y=data.y.mask(data.index >= 400))
    checks = [
        {"metric": name, "scope": "worst_group", "max": 1} for name in ("bias", "ks", "brier", "recall")
    ]
    checks.append({"metric": "disparity", "min": 0.1})
    card = reportgen.analyze(
        MODEL, data, "y", groups=["grade"], outcome={"favourable": 0}, checks=checks, **FAST
    )
    heading, *rows = table_rows(card)
    assert [row.split()[0] for row in rows] == GRADES
    assert rows[0].startswith("AAA 90 +10 not scored")
    assert rows[-1].startswith("BB 100 100 unlabelled")
    assert "no outcomes" in rows[-1]
    assert all(label in heading for label in ("Bias", "KS statistic", "Brier score", "Recall"))
    printed = SECTION.view["columns"](card.results, card.results.groups[0], 4)
    assert set(printed) == {check["metric"] for check in checks}


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%Y-%m"])
def test_date_bands_read_a_column_of_text_as_dates(form):
    data = DATA.assign(day=pd.date_range("2025", periods=500).strftime(form))
    card = reportgen.analyze(MODEL, data, "y", groups=[{"name": "day", "bands": ["2026-01-01"]}], **FAST)
    assert [group.rows for group in card.results.groups[0].groups] == [365, 135]
