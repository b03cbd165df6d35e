"""The Python API: build from a config, analyze objects in memory, or load a stored run."""

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen import reviews
from reportgen.api.card import Card, add_to_history
from reportgen.common.errors import ConfigError
from reportgen.common.run_scope import run_scope
from reportgen.common.trust import is_trusted
from reportgen.config.loading import LoadedConfig, config_from, load_config, load_theme
from reportgen.config.presentation import Theme
from reportgen.runs import store
from reportgen.runs.baselines import history_of, named_baseline
from reportgen.writers.renderer import Renderer

if TYPE_CHECKING:
    from reportgen.pipeline import Subject

__all__ = ["Card", "analyze", "build", "load"]


def build(
    config: str | Path,
    output: str | Path | None = None,
    *,
    trust_model: bool = False,
    pdf: bool = True,
    cross_check: bool | None = None,
    jobs: int | None = None,
    period: str | None = None,
    baseline: str | Path | None = None,
    review: str | Path | None = None,
    formats: Collection[str] = (),
) -> Card:
    """Build the card of a YAML config into `output/<run id>/`. `output` defaults to `output/<id>`.

    `period`, `baseline` and `review` take the place of the config's. `formats` may hold "docx" and "xlsx".
    A failed check raises nothing: see `Card.verdict`. Bad input raises `ReportgenError`.
    """
    loaded = load_config(
        Path(config), cross_check=cross_check, jobs=jobs, period=period, baseline=baseline, review=review
    )
    folder = Path("output", loaded.id) if output is None else Path(output)
    return build_loaded(loaded, folder, trust_model=trust_model, pdf=pdf, formats=formats)


@run_scope()
def build_loaded(
    loaded: LoadedConfig, output: Path, *, trust_model: bool, pdf: bool, formats: Collection[str] = ()
) -> Card:
    store.check_writable(output)
    with (
        loaded.named_in_errors(),
        Renderer(loaded.config.theme, pdf=pdf, jobs=loaded.config.jobs, formats=formats) as renderer,
    ):
        written = _written_review(loaded)
        named = named_baseline(loaded.config.baseline, output)
        subject = _prepare(loaded, renderer, trust_model)
        history = history_of(loaded.id, output, named)
        history.check_period(loaded.config.period)
        from reportgen.pipeline import compute

        results, attribution = compute(subject, history)
        card_json = store.to_json(results)
        review = reviews.review_files(results, written, reviews.last_reviewed(loaded, output))
        folder = add_to_history(results, card_json, review, output, renderer)
    return Card(
        results,
        card_json,
        loaded.config.theme,
        folder,
        attribution.explanation if attribution else None,
        review,
    )


@run_scope()
def validate(config: str | Path, *, trust_model: bool = False) -> "Subject":
    """Do all that `build` does before the analyses, and raise what it would raise."""
    loaded = load_config(Path(config))
    with loaded.named_in_errors(), Renderer(loaded.config.theme, pdf=False) as renderer:
        named_baseline(loaded.config.baseline)
        _written_review(loaded)
        return _prepare(loaded, renderer, trust_model)


def _written_review(loaded: LoadedConfig) -> reviews.Written | None:
    return reviews.Written.read(loaded.config.review) if loaded.config.review else None


def _prepare(loaded: LoadedConfig, renderer: Renderer, trust_model: bool) -> "Subject":
    from reportgen import pipeline  # only now, so that the renderer's imports overlap these

    model = pipeline.open_model(loaded, pipeline.InMemory(), trust=is_trusted(trust_model))
    renderer.check()
    return pipeline.prepare(loaded, model, pipeline.InMemory(), trust=is_trusted(trust_model))


@run_scope()
def analyze(
    model: Any,
    data: Any,
    target: Any = None,
    *,
    reference: Any = None,
    challenger: Any = None,
    previous: Card | str | Path | None = None,
    baseline: Card | str | Path | None = None,
    **settings: Any,
) -> Card:
    """Analyze a fitted model, or a function of a DataFrame, on rows in memory. Writes nothing.

    `data` and `reference` are DataFrames or arrays. `target` is a column's name, or the observed
    values. `previous` is the card before this one: if it failed a check on change, its own baseline
    stands. `baseline` is a card or a run folder to compare with, whatever its verdict. Other arguments
    are the config's keys, with those under `model` and `data` given directly: `features=["age"]`,
    `positive_class="bad"`, `weight="w"`.

    To audit stored predictions, pass `None` as the model and name their `column`.

    `challenger` is a second model to compare on the same rows. To give it keys of its own, pass a
    mapping: `{"model": candidate, "threshold": 0.3}`.
    """
    from reportgen import pipeline
    from reportgen.api import arguments
    from reportgen.topics.change.history import History

    given, keys = arguments.sort_out(model, data, target, reference, settings, challenger)
    loaded = config_from(keys)
    for name, run in (("previous", previous), ("baseline", baseline)):
        if not isinstance(run, Card | str | Path | None):
            raise ConfigError(
                f"`{name}` is a {type(run).__name__}. Give a card, or the path of a run folder."
            )
    previous = load(previous) if isinstance(previous, str | Path) else previous
    named = baseline.results if isinstance(baseline, Card) else named_baseline(baseline)
    history = History(previous.results if previous else None, named=named)
    history.check_period(loaded.config.period)
    subject = pipeline.prepare(loaded, pipeline.open_model(loaded, given, trust=False), given)
    results, attribution = pipeline.compute(subject, history)
    card = Card(
        results,
        store.to_json(results),
        loaded.config.theme,
        None,
        attribution.explanation if attribution else None,
    )
    return card.with_review(loaded.config.review) if loaded.config.review else card


def load(run_folder: str | Path, *, theme: str | Path | None = None) -> Card:
    """Open a stored run. It needs neither model nor data. `theme` is a YAML file to draw it with."""
    folder = store.find_run(Path(run_folder))
    results, card_json = store.read_run(folder)
    return Card(
        results,
        card_json,
        Theme() if theme is None else load_theme(Path(theme)),
        folder,
        None,
        reviews.stored_files(folder),
    )
