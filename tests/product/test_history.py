import json
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen.cli.reports import entry_line
from reportgen.runs.listings import OverviewEntry, RunSummary
from tests.product.project import BUILD, rewrite, run

FALL = "{metric: roc_auc, scope: change, min: -0.05"


def build():
    return reportgen.build("card.yaml", trust_model=True, pdf=False)


def test_a_rerun_does_not_clear_a_failed_check_on_change(history, built):
    rows, model = pd.read_csv("data.csv"), joblib.load("model.joblib")
    chance = model.predict_proba(rows.drop(columns="outcome"))[:, 0]
    shuffled = rows.assign(outcome=np.random.default_rng(0).permutation(rows.outcome))
    fall = roc_auc_score(shuffled.outcome == "bad", chance) - roc_auc_score(rows.outcome == "bad", chance)
    shuffled.to_csv("data.csv", index=False)
    rewrite("{metric: roc_auc, min: 0.6", FALL)
    first, again = build(), build()
    rewrite(FALL, FALL + ", waiver: {reason: Agreed., expires: 2999-01-01}")
    waived = build()
    for card, status in ((first, "failed"), (again, "failed"), (waived, "waived")):
        (check,) = card.results.checks
        assert (check.status, check.measured.value) == (status, pytest.approx(fall))
        assert card.results.change.before_run == built.folder.name
        assert "performance_fell" in [finding.code for finding in card.results.findings]

    assert "checks passed (1 waived)" in entry_line(OverviewEntry(id="x", run=RunSummary.of(waived.results)))

    shuffled[:-1].to_csv("data.csv", index=False)
    assert build().results.change.before_run == waived.folder.name


def test_another_sheet_of_a_workbook_is_no_rerun(history):
    rows = pd.read_csv("data.csv").rename(columns={"=kind": "kind"})
    with pd.ExcelWriter("months.xlsx", engine="openpyxl") as workbook:
        for sheet, month in (("Jan", rows[:300]), ("Feb", rows[300:])):
            month.to_excel(workbook, sheet_name=sheet, index=False)
            for cell in workbook.sheets[sheet]["B"]:  # text, not formulas
                cell.value, cell.data_type = "=kind" if cell.row == 1 else cell.value, "s"
    rewrite("path: data.csv", "path: months.xlsx, sheet: Jan")
    january = build()
    rewrite("sheet: Jan", "sheet: Feb")
    assert build().results.change.before_run == january.folder.name


def test_another_callable_on_the_same_data_is_no_rerun(project):
    def audited(slope, rows):
        Path(f"slope{slope}.py").write_text(
            f"def predict(rows):\n    return {slope} * rows['x'].to_numpy()\n"
        )
        Path("card.yaml").write_text(
            f"model: {{callable: 'slope{slope}:predict', inputs: [x]}}\ndata: {{path: d.csv, target: y}}\n"
            "checks: [{metric: rmse, scope: change, max: 0.1}]"
        )
        rows.to_csv("d.csv", index=False)
        return build().verdict

    x, noise = np.random.default_rng(0).normal(size=(2, 200))
    noisy, clean = (pd.DataFrame({"x": x, "y": x + size * noise}) for size in (3, 0.1))
    verdicts = [audited(1, noisy), audited(1, clean), audited(2, clean), audited(2, clean[::-1])]
    assert verdicts == ["no_checks", "passed", "failed", "failed"]


def test_reruns_with_no_other_run_are_compared_with_the_newest(history):
    second = build()
    assert build().results.change.before_run == second.folder.name


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("groups: [=kind]", "shap: {method: tree}"),
        ("[income, =kind]", "[incme]"),
        ("groups: [=kind]", "outcome: {favourable: x}"),
    ],
)
def test_a_fault_found_after_loading_names_the_config_once(project, old, new):
    rewrite(old, new)
    with pytest.raises(reportgen.ReportgenError, match=r"^card\.yaml[:,]") as raised:
        build()
    assert str(raised.value).count("card.yaml") == 1


def test_period_and_baseline_as_options(history, built):
    rewrite("{metric: roc_auc, min: 0.6", FALL)
    done = run(*BUILD, "--period", "2026-Q2", "--baseline", history / "latest", "-o", "cards", "--json")
    (card,) = json.loads(done.stdout)["cards"]
    assert (card["verdict"], card["period"], card["baseline"]) == ("passed", "2026-Q2", built.folder.name)
    for page in ("index.html", "latest/card.html"):
        assert "2026-Q2" in Path("cards", page).read_text(encoding="utf-8")
    done = run(*BUILD, "--baseline", "absent")
    assert (done.returncode, "`baseline` cannot be read" in done.stderr) == (2, True)


def test_period_and_baseline_in_memory(project, built):
    rows, model = pd.read_csv("data.csv"), joblib.load("model.joblib")
    for baseline in (built, built.folder):
        card = reportgen.analyze(model, rows, "outcome", positive_class="bad", period=2026, baseline=baseline)
        assert (card.results.provenance.period, card.results.change.before_run) == ("2026", built.folder.name)
