import subprocess
import sys

import numpy as np
import pytest

from reportgen.results import Finding
from reportgen.topics import load
from reportgen.topics.change.comparison import compare, is_resolved
from tests.audit.cases import draw, run
from tests.support import ROOT


def test_each_finding_has_its_own_code_and_rank_and_is_documented():
    rules = [rule for audit in load("audit").values() for rule in audit.findings]
    assert len({rule.code for rule in rules}) == len({rule.rank for rule in rules}) == len(rules)
    manual = (ROOT / "docs" / "checks.md").read_text(encoding="utf-8")
    assert [rule.code for rule in rules if f"`{rule.code}`" not in manual] == []


def test_comparing_runs_imports_no_model_and_no_explainer():
    script = (
        "import sys; import reportgen.topics.change.comparison; from reportgen.topics import load;"
        "load('audit'); print([name for name in ('models', 'explain') if f'reportgen.{name}' in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_an_unlisted_code_is_not_taken_as_resolved():
    finding = Finding(code="unheard_of", severity="low", subject="", title="", detail="", next_step="")
    results = run(draw("binary", 100))
    with pytest.raises(KeyError, match="unheard_of"):
        is_resolved(finding, results, results)


def resolved(before, after):
    return [each.code for each in compare(before, after).resolved_findings]


def test_a_gap_is_not_resolved_by_the_loss_of_its_group():
    rows = draw("binary", 6000)
    west = (rows.groups.region == "w").to_numpy()
    before = run(
        rows.but(predictions=np.where(west, rows.predictions / 4, rows.predictions)), groups="region"
    )
    assert "group_bias" in resolved(before, run(rows, groups="region"))
    assert "group_bias" not in resolved(before, run(rows.take(~west), groups="region"))


def test_a_weak_spot_is_not_resolved_by_finding_it_with_other_borders():
    rows = draw("regression", 4000)
    young, owns = (rows.inputs.age < 40).to_numpy(), (rows.inputs.home == "own").to_numpy()
    noise = np.random.default_rng(1).normal(scale=3, size=4000)
    before, after = (run(rows.but(y=rows.y + noise * inside)) for inside in (young & owns, young))
    assert "weak_spot" in resolved(before, run(rows))
    assert "weak_spot" in [each.code for each in compare(before, after).new_findings]
    assert "weak_spot" not in resolved(before, after)


def test_a_weak_spot_is_resolved_although_another_inputs_name_is_part_of_its_own():
    rows = draw("regression", 4000)
    rows = rows.but(inputs=rows.inputs.rename(columns={"x1": "mortgage"}))
    noise = np.random.default_rng(1).normal(scale=3, size=4000)
    places = (rows.inputs.mortgage > 1).to_numpy(), (rows.inputs.age < 30).to_numpy()
    before, after = (run(rows.but(y=rows.y + noise * inside)) for inside in places)
    assert "age" in [each.subject for each in after.findings]
    assert "weak_spot" in resolved(before, after)
