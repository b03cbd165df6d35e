"""The card, for the screen and for print, from the same templates."""

from collections.abc import Mapping, Sequence
from typing import Any

from markupsafe import Markup

from reportgen.config import Theme
from reportgen.core.drawing import Drawing, FigureKey
from reportgen.render.pages import statements, summary, surfaces, view
from reportgen.render.pages.environment import environment, render, source
from reportgen.render.pages.figures import Figures
from reportgen.render.pages.sentences.voice import Voice
from reportgen.render.pages.theme import look
from reportgen.results import Comparison, Results

Drawings = Mapping[FigureKey, Drawing]


def render_page(
    name: str, theme: Theme, *, paged: bool = False, rotatable: bool = False, **context: Any
) -> str:
    """Render a template that extends base.html."""
    script = source("card.js", theme.templates)
    plotly = surfaces.plotly_script() if rotatable else None
    allowed = [surfaces.script_hash(script.encode()), *([plotly.hash] if plotly else [])]
    return render(
        name,
        theme.templates,
        theme=look(theme),
        paged=paged,
        script=Markup(script),
        allowed_scripts=Markup(" ".join(allowed)),
        plotly=Markup(plotly.packed) if plotly else None,
        **context,
    )


def _about(results: Results, drawings: Drawings, sections: list[str], *, paged: bool) -> dict[str, Any]:
    voice = Voice(results)
    return {
        "results": results,
        "voice": voice,
        "view": view.View(voice, sections),
        "figures": Figures(drawings, voice, paged=paged),
        "sections": sections,
        "statement_titles": statements.TITLES,
        "most": lambda in_print, on_screen=500: in_print if paged else on_screen,
    }


def _card(
    results: Results, drawings: Drawings, theme: Theme, sha256: str, notices: Sequence[str], *, paged: bool
) -> str:
    sections = view.sections(results, theme.sections)
    context = _about(results, drawings, sections, paged=paged)
    return render_page(
        "card.html",
        theme,
        paged=paged,
        rotatable=not paged and "interactions" in sections and bool(results.interactions),
        summary=summary.summarise(context["voice"], theme.page_size, notices),
        results_sha256=sha256,
        notices=notices,
        **context,
    )


def html_page(
    results: Results, drawings: Drawings, theme: Theme, results_sha256: str, notices: Sequence[str] = ()
) -> str:
    """The card as one self-contained file. `notices` are shown at its head."""
    return _card(results, drawings, theme, results_sha256, notices, paged=False)


def print_page(
    results: Results, drawings: Drawings, theme: Theme, results_sha256: str, notices: Sequence[str] = ()
) -> str:
    """The HTML that `pdf.write_pdf` lays out."""
    return _card(results, drawings, theme, results_sha256, notices, paged=True)


def comparison_page(
    before: Results, after: Results, comparison: Comparison, drawings: Drawings, theme: Theme
) -> str:
    """Two runs side by side."""
    features = {feature.name: feature for feature in (*before.features, *after.features)}
    results = after.model_copy(update={"change": comparison, "features": list(features.values())})
    return render_page(
        "comparison.html",
        theme,
        runs=[(run, summary.verdict(run.checks)) for run in (before, after)],
        changed=summary.change(comparison),
        **_about(results, drawings, [], paged=False),
    )


def warm_up(theme: Theme | None = None) -> None:
    """Compile the templates and pack the 3D script, for a caller that has time to spare."""
    jinja = environment(theme.templates if theme else None)
    for name in environment(None).list_templates(
        filter_func=lambda name: name.startswith(("sections/", "parts/"))
    ):
        jinja.get_template(name)
    surfaces.plotly_script()
