"""The results in other tools' formats."""

from reportgen.topics import Results
from reportgen.writers.exports.cyclonedx import cyclonedx
from reportgen.writers.exports.junit import junit
from reportgen.writers.exports.markdown import markdown


def export_files(results: Results) -> dict[str, bytes]:
    return {
        "card.md": markdown(results).encode(),
        "checks.junit.xml": junit(results),
        "card.cdx.json": cyclonedx(results).encode(),
    }
