"""The results in other tools' formats."""

from reportgen.render.exports.cyclonedx import cyclonedx
from reportgen.render.exports.junit import junit
from reportgen.render.exports.markdown import markdown
from reportgen.results import Results


def export_files(results: Results) -> dict[str, bytes]:
    return {
        "card.md": markdown(results).encode(),
        "checks.junit.xml": junit(results),
        "card.cdx.json": cyclonedx(results).encode(),
    }
