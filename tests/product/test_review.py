"""From a build through a review to a twice-signed PDF, with Word and Excel files on the way."""

import hashlib
import io
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import openpyxl
import pandas as pd
import pypdf
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs12
from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.sign import fields, signers

import reportgen
from reportgen import reviews
from reportgen.results import Finding
from reportgen.runs.signing import sign_card
from reportgen.runs.verification import verify
from tests.product.project import rewrite, run
from tests.support import program

REVIEW = """\
conclusion: Fit for use, on **two** conditions. <script>x</script>
commentary: {performance: Ranks well enough.}
findings:
  - {code: input_drift, subject: Income, status: Accepted, response: New., owner: Risk, due: 2020-06-30}
  - {title: "=Overrides are not logged", severity: medium, status: open}
"""


def with_drift(shift):
    rows = pd.read_csv("data.csv").sample(frac=1, replace=True, random_state=0)
    rows.assign(income=rows.income + shift + 0.0001).to_csv("before.csv", index=False)


@pytest.fixture
def drifted(project):
    rewrite("target: outcome}", "target: outcome, reference: before.csv}")
    Path("review.yaml").write_text(REVIEW)
    with_drift(1)
    return project


def build(**options):
    return reportgen.build("card.yaml", "out", trust_model=True, pdf=False, **options)


def test_responses_carry_on_while_the_finding_lasts(drifted):
    first = build(review="review.yaml")
    assert [(each.subject, each.is_overdue) for each in first.review.responses] == [
        ("income", True),
        ("", False),
    ]
    second = build()
    assert second.review.conclusion is None and second.verdict == first.verdict
    assert [each.carried_from for each in second.review.responses] == [first.folder.name] * 2
    with_drift(0)
    third, fourth = build(), build()
    assert [(each.stale, each.is_overdue) for each in third.review.responses] == [
        ("gone", False),
        (None, False),
    ]
    assert [each.code for each in fourth.review.responses] == [None]
    assert "this run does not raise it" in (third.folder / "card.html").read_text()


def judged(card, text, *findings):
    Path("review.yaml").write_text(text)
    results = card.results.model_copy(update={"findings": list(findings)})
    return reviews.parsed(reviews.review_files(results, reviews.Written.read(Path("review.yaml")), None))


def drift_of(subject, severity="medium"):
    return Finding(
        code="input_drift", subject=subject, severity=severity, title="Moved", detail="", next_step=""
    )


@pytest.mark.parametrize(
    ("keys", "findings", "stale"),
    [
        ("severity: low, status: accepted", [drift_of("income", "high")], "worse"),
        ("status: resolved", [drift_of("income")], "still_found"),
        ("status: accepted", [drift_of("age")], "untested"),
    ],
)
def test_a_response_that_no_longer_fits_is_stale(built, project, keys, findings, stale):
    review = judged(built, f"findings: [{{code: input_drift, subject: income, {keys}}}]", *findings)
    assert review.responses[0].stale == stale


def test_a_conclusion_for_another_run_is_left_out(built, project):
    review = judged(built, "run: 20200101-000000-000000\nconclusion: Approved.")
    assert (review.conclusion, review.written_for) == (None, "20200101-000000-000000")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("findings: [{code: input_drfit}]", "Did you mean 'input_drift'"),
        ("findings: [{code: input_drift}]", "Say which in `subject`"),
        ("findings: [{title: a}, {title: A}]", "twice"),
        ("commentary: {perfomance: x}", "Did you mean 'performance'"),
        ("findings: [{title: a, due: soon}]", r"review\.yaml, line 1"),
    ],
)
def test_a_faulty_review_gets_one_message(built, project, text, said):
    with pytest.raises(reportgen.ReportgenError, match=said):
        judged(built, text, drift_of("income"), drift_of("age"))


def test_a_review_is_drawn_in_every_format_without_model_or_data(drifted):
    program("pandoc")
    card = build()
    Path("model.joblib").unlink()
    assert run("review", "out/latest", "-o", "started.yaml").returncode == 0
    assert {each.code for each in card.with_review("started.yaml").review.responses} == {
        each.code for each in card.results.findings
    }
    done = run(
        "render",
        "out/latest",
        "--review",
        "review.yaml",
        "--format",
        "docx",
        "--format",
        "xlsx",
        "-o",
        "reviewed",
    )
    assert done.returncode == 0, done.stderr
    folder = Path("reviewed")
    assert (folder / "card.json").read_bytes() == card.card_json and all(
        each.holds for each in verify(folder, None)
    )
    pdf = pypdf.PdfReader(folder / "card.pdf")
    first, whole = (
        pdf.pages[0].extract_text(),
        "".join("".join(page.extract_text() for page in pdf.pages).split()),
    )
    assert "Fit for use, on two conditions. <script>" in first and "Overdue" in first
    assert hashlib.sha256(pdf.attachments["review.json"][0]).hexdigest() in whole
    assert hashlib.sha256(REVIEW.encode()).hexdigest() in whole

    word = zipfile.ZipFile(folder / "card.docx").read("word/document.xml").decode()
    assert (
        word.count("<w:tbl>") > 10
        and word.count('descr="') == word.count("<wp:docPr") + word.count("<pic:cNvPr") > 10
    )
    for text in ('"Heading1"', '"TableCaption"', '"ImageCaption"', "Ranks well enough.", "&lt;b&gt;&amp;"):
        assert text in word

    book = openpyxl.load_workbook(folder / "card.xlsx")
    assert {"metrics", "calibration", "drift_bins", "reviewer's statement"} <= set(book.sheetnames)
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert not [cell for cell in cells if cell.data_type == "f"] and "=1+1" in {cell.value for cell in cells}
    header, *rows = book["metrics"].values
    area = next(row for row in rows if "roc_auc" in row)[header.index("value")]
    assert area == pytest.approx(card.results.performance.metrics["roc_auc"].value)

    (folder / "review.json").write_text((folder / "review.json").read_text().replace("Fit", "Unfit"))
    with pytest.raises(reportgen.ReportgenError, match="has changed"):
        reportgen.load(folder)


def key_of(name, folder):
    key, subject = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string(f"CN={name}")
    now = datetime.now(UTC)
    certificate = x509.CertificateBuilder(
        subject, subject, key.public_key(), 1, now - timedelta(1), now + timedelta(9)
    )
    certificate = certificate.add_extension(x509.KeyUsage(True, True, *[False] * 7), True).sign(
        key, hashes.SHA256()
    )
    locked = serialization.BestAvailableEncryption(b"open")
    (folder / f"{name}.p12").write_bytes(
        pkcs12.serialize_key_and_certificates(b"", key, certificate, None, locked)
    )
    (folder / f"{name}.pem").write_bytes(certificate.public_bytes(serialization.Encoding.PEM))
    return folder / f"{name}.p12"


@pytest.fixture(scope="module")
def signed(built, tmp_path_factory):
    folder = tmp_path_factory.mktemp("signed")
    sign_card(
        built.folder / "card.pdf", key_of("Validation", folder), "open", "Validator", folder / "once.pdf"
    )
    sign_card(folder / "once.pdf", key_of("Committee", folder), "open", "Approver", folder / "twice.pdf")
    return folder


def test_verify_names_each_signer_and_whether_they_are_trusted(signed):
    both = run("verify", "twice.pdf", "--trust", "Validation.pem", "--trust", "Committee.pem", cwd=signed)
    assert both.returncode == 0 and both.stdout.count(": trusted") == 2, both.stdout
    one = run("verify", "twice.pdf", "--trust", "Validation.pem", cwd=signed)
    assert (
        one.returncode == 1 and "DIFFERS signed by 'Committee' as 'Approver'" in one.stdout and not one.stderr
    )
    assert [each.holds for each in verify(signed / "twice.pdf", None)] == [True] * 3


def test_a_forged_name_and_a_removed_signature_are_not_trusted(signed, built, tmp_path):
    sign_card(
        built.folder / "card.pdf",
        key_of("Validation", tmp_path),
        "open",
        "Validator",
        tmp_path / "forged.pdf",
    )
    for pdf in (tmp_path / "forged.pdf", built.folder / "card.pdf"):
        assert not all(each.holds for each in verify(pdf, None, [signed / "Validation.pem"]))


def blank_a_page(writer):
    page = writer.find_page_for_modification(0)[0].get_object()
    page["/Contents"] = writer.add_object(generic.StreamObject(stream_data=b""))
    writer.update_container(page)


def rewrite_its_content(writer):
    reference = writer.find_page_for_modification(1)[0].get_object().raw_get("/Contents").reference
    writer.objects[reference.generation, reference.idnum] = generic.StreamObject(stream_data=b"")


def add_an_action(writer):
    writer.root["/OpenAction"] = generic.DictionaryObject()
    writer.update_root()


@pytest.mark.parametrize("edit", [blank_a_page, rewrite_its_content, add_an_action, None])
@pytest.mark.parametrize("then", ["saved", "signed with it", "signed after it"])
@pytest.mark.parametrize("start", ["unsigned", "signed"])
def test_any_edit_fails_whoever_signs_afterwards(signed, built, tmp_path, edit, then, start):
    pdf = signed / "once.pdf" if start == "signed" else built.folder / "card.pdf"
    writer, output = IncrementalPdfFileWriter(io.BytesIO(pdf.read_bytes())), io.BytesIO()
    stamp = None if edit else fields.SigFieldSpec("Late", box=(0, 0, 600, 800))
    if edit:
        edit(writer)
    if then != "signed with it":
        writer.write(output)
        writer = IncrementalPdfFileWriter(output)
    if then != "saved":
        signer = signers.SimpleSigner.load_pkcs12(signed / "Committee.p12", passphrase=b"open")
        output = signers.sign_pdf(writer, signers.PdfSignatureMetadata("Late"), signer, new_field_spec=stamp)
    (tmp_path / "edited.pdf").write_bytes(output.getvalue())
    is_untouched = edit is None and then == "saved"
    assert all(each.holds for each in verify(tmp_path / "edited.pdf", None)) == is_untouched


def test_changed_bytes_fail(signed, tmp_path):
    content = (signed / "twice.pdf").read_bytes()
    for edited in (
        content + b"% more\n",
        content.replace(b"(Approver)", b"(Director)"),
        content.replace(b"(Validator)", b"(President)"),
    ):
        assert edited != content
        (tmp_path / "edited.pdf").write_bytes(edited)
        assert not all(each.holds for each in verify(tmp_path / "edited.pdf", None))


def test_signing_touches_no_run_and_needs_the_passphrase(signed, built):
    pdf, key = built.folder / "card.pdf", signed / "Validation.p12"
    for passphrase, output, said in (
        ("open", built.folder / "signed.pdf", "is a record"),
        ("open", signed / "once.pdf", "already exists"),
        ("wrong", signed / "new.pdf", "cannot be opened"),
    ):
        with pytest.raises(reportgen.ReportgenError, match=said):
            sign_card(pdf, key, passphrase, "Validator", output)
