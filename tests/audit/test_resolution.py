import ast

import numpy as np
import pytest

from reportgen.audit import compare
from reportgen.results import Finding
from reportgen.topics.change.resolution import RETESTS, is_resolved
from tests.audit.cases import draw, run
from tests.support import ROOT


def test_every_finding_says_when_it_is_resolved():
    arguments = [
        keyword.value
        for file in (ROOT / "reportgen").rglob("*.py")
        for call in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(call, ast.Call) and getattr(call.func, "id", None) == "Finding"
        for keyword in call.keywords
        if keyword.arg == "code"
    ]
    written = [
        code
        for argument in arguments
        for code in ([argument.body, argument.orelse] if isinstance(argument, ast.IfExp) else [argument])
    ]
    assert all(isinstance(code, ast.Constant) for code in written), "write each code where it is raised"
    assert {code.value for code in written} == RETESTS.keys()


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
