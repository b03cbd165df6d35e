"""An edited PDF or run folder does not verify, and an untouched one does."""

import hashlib
import io
import shutil
from pathlib import Path

import pypdf
import pytest
import weasyprint
from pypdf.annotations import FreeText

import reportgen
from reportgen.runs.verification import verify
from tests.product.project import rewrite, run


def faults(path):
    return [observation.text for observation in verify(Path(path), None) if not observation.holds]


def said(path):
    return " ".join(observation.text for observation in verify(Path(path), None))


def unsealed_pdf(card_json, printed=None):
    """Written by the same calls as in 0.2.0."""
    printed = printed or hashlib.sha256(card_json).hexdigest()
    html = f'<meta name="generator" content="reportgen"><p style="break-after: page">Failed</p>{printed}'
    attached = weasyprint.Attachment(file_obj=io.BytesIO(card_json), name="card.json")
    return weasyprint.HTML(string=html).write_pdf(attachments=[attached])


def renew_record(folder):
    files = [file for file in folder.rglob("*") if file.is_file() and file.name != "SHA256SUMS"]
    lines = [f"{hashlib.sha256(f.read_bytes()).hexdigest()}  {f.relative_to(folder)}\n" for f in files]
    (folder / "SHA256SUMS").write_text("".join(lines))


EDITS = {
    "page removed": lambda pdf: pdf.remove_page(0),
    "page covered": lambda pdf: pdf.pages[0].merge_page(pdf.pages[1]),
    "annotation": lambda pdf: pdf.add_annotation(0, FreeText(text="Passed", rect=(50, 550, 200, 650))),
    "attachment added": lambda pdf: pdf.add_attachment("approval.txt", b"Approved"),
    "attachment removed": lambda pdf: pdf.root_object["/Names"].pop("/EmbeddedFiles"),
    "metadata": lambda pdf: pdf.add_metadata({"/Title": "Approved"}),
    "passed off as old": lambda pdf: pdf.add_metadata({"/Creator": "reportgen"}),
}


def edit(file, change, incremental):
    content = io.BytesIO(Path(file).read_bytes())
    pdf = pypdf.PdfWriter(content, incremental=True) if incremental else pypdf.PdfWriter(clone_from=content)
    change(pdf)
    pdf.add_metadata({"/Keywords": "edited"})
    pdf.write(file)


@pytest.mark.parametrize("incremental", [False, True])
@pytest.mark.parametrize("age", ["sealed", "unsealed"])
def test_no_edit_of_a_pdf_verifies(history, age, incremental):
    original = (history / "latest/card.pdf").read_bytes() if age == "sealed" else unsealed_pdf(b"{}")
    for name, change in EDITS.items():
        Path("filed.pdf").write_bytes(original)
        assert not faults("filed.pdf")
        edit("filed.pdf", change, incremental)
        assert faults("filed.pdf"), name


def test_any_changed_byte_or_a_lost_seal_is_noticed(history):
    original = (history / "latest/card.pdf").read_bytes()
    places = [*range(9, len(original), len(original) // 12), *range(len(original) - 200, len(original), 9)]
    edited = [original[:at] + bytes([original[at] ^ 1]) + original[at + 1 :] for at in places]
    lines = original.split(b"\n")
    edited += [b"\n".join(line for line in lines if not line.startswith(b"%reportgen")), original[:-900]]
    for content in edited:
        Path("filed.pdf").write_bytes(content)
        assert faults("filed.pdf")
    assert run("verify", "filed.pdf").returncode == 1


def test_an_update_leaves_the_sealed_card_to_be_cut_out(history):
    size = Path(shutil.copy(history / "latest/card.pdf", "filed.pdf")).stat().st_size
    edit("filed.pdf", EDITS["annotation"], incremental=True)
    assert f"first {size:,} bytes" in said("filed.pdf")
    Path("cut.pdf").write_bytes(Path("filed.pdf").read_bytes()[:size])
    assert not faults("cut.pdf")
    assert len(pypdf.PdfReader("cut.pdf", strict=True).pages) > 1


@pytest.mark.parametrize("name", ["card.html", "card.md", "checks.junit.xml", "tables/metrics.csv"])
def test_an_edited_file_is_noticed_even_under_a_renewed_record(history, name):
    latest = history / "latest"
    renew_record(latest)
    assert not faults(latest)
    rewrite("a", "e", latest / name)
    assert faults(latest) == [f"{name} has changed"]
    renew_record(latest)
    assert faults(latest) == [f"{name} is not the one that was written with card.pdf"]
    (latest / name).unlink()
    renew_record(latest)
    assert faults(latest)


def test_an_edited_pdf_is_noticed_in_its_folder_even_under_a_renewed_record(history):
    latest = history / "latest"
    edit(latest / "card.pdf", EDITS["page removed"], incremental=False)
    assert faults(latest) and faults(latest / "card.pdf")
    renew_record(latest)
    assert faults(latest) and faults(latest / "card.pdf")


def test_a_pdf_from_before_seals_verifies_and_says_what_was_not_checked(history):
    latest = history / "latest"
    (latest / "card.pdf").write_bytes(unsealed_pdf((latest / "card.json").read_bytes()))
    renew_record(latest)
    shutil.copy(latest / "card.pdf", "filed.pdf")
    assert not faults(latest) + faults(latest / "card.pdf") + faults("filed.pdf")
    assert "pages were not checked" in said("filed.pdf")
    assert "not checked" not in said(latest)
    Path("filed.pdf").write_bytes(unsealed_pdf(b"{}", printed="0" * 64))
    assert "does not print" in faults("filed.pdf")[0]


def test_what_is_no_pdf_cannot_be_read(tmp_path):
    (tmp_path / "other.pdf").write_text("not one")
    for name, message in (("other.pdf", "is not a PDF"), ("absent.pdf", "Cannot read")):
        with pytest.raises(reportgen.ReportgenError, match=message):
            faults(tmp_path / name)
