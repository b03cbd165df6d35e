import csv
import json
from xml.etree import ElementTree

import pytest
import xmlschema
from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator
from huggingface_hub import ModelCard
from markdown_it import MarkdownIt
from markupsafe import escape

from reportgen.results import Check, Finding
from reportgen.writers.exports import export_files
from tests.product.project import AWKWARD
from tests.support import ROOT, lacking


@pytest.fixture(scope="module")
def files(built):
    statuses = ["passed", "failed", "error", "waived", "skipped"]
    checks = [
        Check(name=text, status=status, metric="psi", limit="at most 1", detail=text)
        for text, status in zip([*AWKWARD, "bell\x07"], statuses, strict=True)
    ]
    findings = [
        Finding(code="x", severity="low", subject="", title="t", detail=t, next_step="n") for t in AWKWARD
    ]
    return export_files(built.results.model_copy(update={"checks": checks, "findings": findings}))


def test_the_hub_reads_the_metrics(files, built):
    found = {
        result.metric_type: result.metric_value
        for result in ModelCard(files["card.md"].decode()).data.eval_results
    }
    assert found == {name: metric.value for name, metric in built.results.performance.metrics.items()}


def test_text_stays_text_in_markdown(files):
    page = MarkdownIt().enable("table").render(ModelCard(files["card.md"].decode()).text)
    assert all(f"<td>{escape(text)}</td>" in page for text in AWKWARD)
    assert "<strong>Ranking</strong>" in page
    assert "<script" not in page and "<img" not in page


def test_markdown_does_not_call_a_waived_check_passed(built):
    checks = [
        Check(name=status, status=status, metric="psi", limit="at most 1", detail="")
        for status in ("passed", "waived")
    ]
    page = export_files(built.results.model_copy(update={"checks": checks}))["card.md"].decode()
    assert "**1 of 2 checks passed, 1 waived.**" in page


def test_junit_has_a_case_for_each_check(files):
    suite = ElementTree.fromstring(files["checks.junit.xml"])[0]
    assert [suite.get(key) for key in ("tests", "failures", "errors", "skipped")] == ["5", "1", "1", "2"]
    assert [case.get("name") for case in suite.iter("testcase")][:4] == AWKWARD


def test_junit_fits_the_jenkins_schema(files):
    schema = ROOT / ".tools/junit-10.xsd"
    if not schema.exists():
        lacking("the JUnit schema")
    assert list(xmlschema.XMLSchema(schema).iter_errors(files["checks.junit.xml"].decode())) == []


def test_cyclonedx_is_valid_and_its_references_resolve(files, built):
    assert JsonStrictValidator(SchemaVersion.V1_7).validate_str(files["card.cdx.json"].decode()) is None
    model, data = json.loads(files["card.cdx.json"])["components"]
    assert model["modelCard"]["modelParameters"]["datasets"] == [{"ref": data["bom-ref"]}]
    assert (model["version"], model["hashes"][0]["content"]) == ("1.10", built.results.model.sha256)


def test_no_table_cell_is_a_formula(built):
    cells = {
        cell
        for table in (built.folder / "tables").iterdir()
        for row in csv.reader(table.read_text(encoding="utf-8-sig").splitlines())
        for cell in row
    }
    assert {"'=1+1", "'=kind", "<b>&"} <= cells
    assert not [cell for cell in cells if cell.startswith("=")]
