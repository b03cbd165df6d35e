import ast

import pytest

from reportgen.audit.resolution import RETESTS, is_resolved
from reportgen.results import Finding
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
    with pytest.raises(KeyError, match="unheard_of"):
        is_resolved(finding, run(draw("binary", 100)))
