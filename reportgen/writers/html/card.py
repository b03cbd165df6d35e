"""The card, for the screen and for print, from the same templates."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any

from reportgen.charts.drawing import Drawing, FigureKey
from reportgen.common import wording
from reportgen.config import Theme
from reportgen.prose import statements
from reportgen.prose.voice import Voice
from reportgen.topics import Results
from reportgen.topics.change import sentences as changes
from reportgen.topics.change.result import Comparison
from reportgen.topics.summary.contents import summarise
from reportgen.topics.summary.fitting import FULL, SummarySize
from reportgen.writers.html import view
from reportgen.writers.html.base import render_page
from reportgen.writers.html.figures import Figures

Drawings = Mapping[FigureKey, Drawing]
LARGEST_PAGE = 5_000_000  # bytes, so that a card can be mailed
# Past that size these kinds of figure keep only their leading class.
_THINNING = ((), ("fit", "shap_dependence"), ("fit", "shap_dependence", "effect", "heat_map", "shift"))
_KEPT_SECTIONS = 8  # feature sections that keep their figures at any size
# Of a PDF's 3 MB, in bytes: what text and fonts leave, and what each curve adds to the attached card.json.
_PDF_IMAGES, _ATTACHED_CURVE = 2_300_000, 3_000
_BASE64 = 4 / 3


def _variables(voice: Voice, figures: Figures, sections: list[str], *, paged: bool) -> dict[str, Any]:
    return {
        "results": voice.results,
        "voice": voice,
        "view": view.View(voice, sections),
        "figures": figures,
        "sections": sections,
        "statement_titles": statements.TITLES,
        "most": lambda in_print, on_screen=500: in_print if paged else on_screen,
    }


def _card(
    results: Results,
    theme: Theme,
    sha256: str,
    notices: Sequence[str],
    drawings: Drawings,
    *,
    paged: bool,
    thinned: Sequence[str] = (),
    summary_size: SummarySize = FULL,
    summary_only: bool = False,
) -> str:
    voice, sections = Voice(results), view.sections(results, theme.sections)
    summary = summarise(voice, sections, summary_size)
    if summary_only:
        sections = [name for name in sections if name == "summary"]
    return render_page(
        "card.html",
        theme,
        paged=paged,
        with_plotly=not paged and "interactions" in sections and bool(results.interactions),
        summary=summary,
        results_sha256=sha256,
        notices=notices,
        **_variables(voice, Figures(drawings, voice, paged=paged, thinned=thinned), sections, paged=paged),
    )


def _shed(drawings: Drawings, results: Results, excess: float) -> Drawings:
    """Less `excess` bytes of the last feature sections' figures: first the small ones, then the curves."""
    names = list(dict.fromkeys(curve.feature for curve in results.effects))[_KEPT_SECTIONS:]
    kept = dict(drawings)
    for kinds, name in product((("fit", "shap_dependence"), ("effect",)), reversed(names)):
        if excess <= 0:
            break
        for key in [key for key in kept if key.kind in kinds and key.subject == (name,)]:
            excess -= len(kept.pop(key).image)
    return kept


def _within(largest: float, page_of: Callable[[Drawings], str], drawings: Drawings, results: Results) -> str:
    """The page, with fewer figures if it would have more than `largest` bytes."""
    while (excess := len((page := page_of(drawings)).encode()) - largest) > 0:
        fewer = _shed(drawings, results, excess / _BASE64)
        if len(fewer) == len(drawings):
            break
        drawings = fewer
    return page


def html_page(
    results: Results, drawings: Drawings, theme: Theme, results_sha256: str, notices: Sequence[str] = ()
) -> str:
    """The card as one self-contained file. `notices` are shown at its head."""
    page_of = partial(_card, results, theme, results_sha256, notices, paged=False)
    *mild, severe = _THINNING if results.model.task == "multiclass" else [()]
    for thinned in mild:
        if len((page := page_of(drawings, thinned=thinned)).encode()) <= LARGEST_PAGE:
            return page
    return _within(LARGEST_PAGE, partial(page_of, thinned=severe), drawings, results)


def print_page(
    results: Results,
    drawings: Drawings,
    theme: Theme,
    results_sha256: str,
    notices: Sequence[str] = (),
    summary_size: SummarySize = FULL,
) -> str:
    """The HTML that `pdf.write_pdf` lays out."""
    room = _PDF_IMAGES - _ATTACHED_CURVE * len(results.effects)
    page_of = partial(_card, results, theme, results_sha256, notices, paged=True, summary_size=summary_size)
    return _within(room * _BASE64, page_of, drawings, results)


def summary_page(results: Results, theme: Theme, notices: Sequence[str], size: SummarySize) -> str:
    """The print page without the other sections, to be measured. Any hash is as long as the real one."""
    return _card(results, theme, "0" * 64, notices, {}, paged=True, summary_size=size, summary_only=True)


def comparison_page(
    before: Results, after: Results, comparison: Comparison, drawings: Drawings, theme: Theme
) -> str:
    """Two runs side by side."""
    features = {feature.name: feature for feature in (*before.features, *after.features)}
    voice = Voice(after.model_copy(update={"change": comparison, "features": list(features.values())}))
    return render_page(
        "comparison.html",
        theme,
        runs=[(run, wording.check_tally(check.status for check in run.checks)) for run in (before, after)],
        changed=changes.in_brief(comparison),
        **_variables(voice, Figures(drawings, voice, paged=False), [], paged=False),
    )
