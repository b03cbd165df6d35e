"""Renews the manual's pictures from its own examples: `python -m docs.pictures`. It needs Poppler."""

import io
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from pypdf import PdfReader

import reportgen
from reportgen import demo
from tests.test_docs import follow

GAP = 8  # pixels


def picture(name: str, pdf: Path, *texts: str) -> None:
    """Side by side, the first page that holds each text."""
    pages = [" ".join(page.extract_text().split()) for page in PdfReader(pdf).pages]
    images = []
    for text in texts:
        number = str(next(number for number, page in enumerate(pages, 1) if text in page))
        command = ["pdftoppm", "-png", "-r", "66", "-f", number, "-l", number, pdf]
        images.append(Image.open(io.BytesIO(subprocess.check_output(command))))
    width, height = images[0].size
    sheet = Image.new("RGB", (GAP + len(images) * (width + GAP), height + 2 * GAP), "#d5dae0")
    for place, image in enumerate(images):
        sheet.paste(image, (GAP + place * (width + GAP), GAP))
    sheet.quantize().save(Path(__file__).with_name(f"{name}.png"), optimize=True)


def main() -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for page in ("scheduled-audit.md", "review.md", "filing.md"):
            follow(page, folder)
        reportgen.build(demo.lay_out("lending", folder), folder / "demo", trust_model=True)
        picture(
            "card",
            folder / "demo/latest/card.pdf",
            "Summary",
            "row by row",
            "Predicted probability of default by Loan term",
        )
        picture("scheduled-audit", folder / "cards/latest/card.pdf", "Summary", "ROC AUC by period")
        picture("review", folder / "reviewed/card.pdf", "Summary", "Findings and responses", "Back-test")
        picture("filing", folder / "approved.pdf", "A signature below")


if __name__ == "__main__":
    main()
