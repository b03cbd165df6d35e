"""A card in Python: its numbers as DataFrames, itself in a notebook, and its files on disk."""

import html
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from reportgen import reviews
from reportgen.common import wording
from reportgen.common.errors import OutputError, ReportgenError, listing, suggest
from reportgen.config import Theme
from reportgen.results import Verdict
from reportgen.reviews.result import Review
from reportgen.runs import store
from reportgen.topics import Results
from reportgen.topics.change.result import Comparison
from reportgen.topics.features.result import Effect
from reportgen.topics.interactions.result import Interaction
from reportgen.writers.renderer import Renderer

if TYPE_CHECKING:
    import pandas as pd

PerOutput = TypeVar("PerOutput", Effect, Interaction)


@dataclass(frozen=True, eq=False, repr=False)
class Card:
    """What one run found. `results` holds all of it; `folder` is where it is stored, if it is."""

    results: Results
    card_json: bytes
    theme: Theme = field(default_factory=Theme)
    folder: Path | None = None
    _explain: Callable[[], Any] | None = None
    _review: Mapping[str, bytes] = field(default_factory=dict)

    @property
    def review(self) -> Review | None:
        return reviews.parsed(self._review)

    def with_review(self, file: str | Path) -> "Card":
        """The same results, with the reviewer's words from a YAML file."""
        written = reviews.Written.read(Path(file))
        return replace(self, _review=reviews.review_files(self.results, written, self.folder))

    @property
    def verdict(self) -> Verdict:
        return self.results.verdict

    def table(self, name: str) -> "pd.DataFrame":
        """One of the run's tables, such as "metrics", "importance", "groups", "drift" or "findings"."""
        import pandas as pd

        from reportgen.writers.tables import all_tables

        tables = all_tables()
        if name not in tables:
            raise ReportgenError(f"There is no table {name!r}. {suggest(name, tables)}")
        return pd.DataFrame(tables[name].rows(self.results), columns=tables[name].columns)

    def curve(self, feature: str, output: object = None) -> "pd.DataFrame":
        """A feature's partial dependence, indexed by its grid. `output` picks a class."""
        effects = self.results.effects
        if not (found := [effect for effect in effects if effect.feature == feature]):
            known = suggest(feature, [effect.feature for effect in effects])
            raise ReportgenError(f"The card has no curve for {feature!r}. Add it to `features`. {known}")
        import pandas as pd

        effect = _for_output(found, output)
        columns = {"mean": effect.mean, "ice_p10": effect.low, "ice_p90": effect.high}
        return pd.DataFrame(
            columns | ({"ale": effect.ale} if effect.ale else {}), pd.Index(effect.grid, name=feature)
        )

    def surface(self, first: str, second: str, output: object = None) -> "pd.DataFrame":
        """Two-way partial dependence, with `first` down the rows and `second` across the columns."""
        surfaces = self.results.interactions
        if not (found := [surface for surface in surfaces if set(surface.features) == {first, second}]):
            known = listing(dict.fromkeys(" × ".join(surface.features) for surface in surfaces)) or "none"
            raise ReportgenError(
                f"The card has no surface for {first!r} and {second!r}; it has {known}. "
                "Add the pair to `interactions.pairs`."
            )
        import pandas as pd

        surface = _for_output(found, output)
        down, across = (
            pd.Index(grid, name=name) for name, grid in zip(surface.features, surface.grids, strict=True)
        )
        pivot = pd.DataFrame(surface.mean, down, across)
        return pivot if surface.features[0] == first else pivot.T

    def explanation(self) -> Any:
        """The SHAP values of the explained rows, in raw features, as a `shap.Explanation`."""
        if self.results.model.column:
            raise ReportgenError("Stored predictions have no SHAP values. Those need the model.")
        if self._explain is None:
            raise ReportgenError("A stored run keeps no row's SHAP values. Build the card again to get them.")
        return self._explain()

    def html(self) -> str:
        with Renderer(self.theme, pdf=False) as renderer:
            renderer.check()
            return renderer.pages(self.results, self.card_json, self._review).for_screen()

    def write(
        self, output: str | Path | None = None, *, pdf: bool = True, formats: Collection[str] = ()
    ) -> Path:
        """Write `output/<run id>/`, point `output/latest` at it, and return it. Default: `output/<id>`."""
        output = Path("output", self.results.id) if output is None else Path(output)
        store.check_writable(output)
        with Renderer(self.theme, pdf=pdf, formats=formats) as renderer:
            renderer.check()
            return add_to_history(self.results, self.card_json, self._review, output, renderer)

    def redraw(
        self, folder: str | Path | None = None, *, pdf: bool = True, formats: Collection[str] = ()
    ) -> Path:
        """Write the run's files into a new folder, outside its history. Default: one in `output/redrawn`."""
        name = f"{self.results.provenance.run_id}-at-{datetime.now(UTC):%Y%m%d-%H%M%S}"
        folder = Path("output", "redrawn", name) if folder is None else Path(folder)
        self._refuse_own_folder(folder)
        store.check_writable(folder)
        with Renderer(self.theme, pdf=pdf, formats=formats) as renderer:
            renderer.check()
            store.write_copy(folder, self.results, renderer.files(self.results, self.card_json, self._review))
        return folder

    def compare(self, before: "Card", page: str | Path | None = None) -> Comparison:
        """What changed from another card to this one. `page` is an HTML file to write it to."""
        from reportgen.topics.change.comparison import compare

        comparison = compare(before.results, self.results)
        if page is not None:
            for card in (before, self):
                card._refuse_own_folder(Path(page))
            with Renderer(self.theme, pdf=False) as renderer:
                store.write_page(Path(page), renderer.comparison(before.results, self.results, comparison))
        return comparison

    def _refuse_own_folder(self, path: Path) -> None:
        if self.folder and path.resolve().is_relative_to(self.folder.resolve()):
            raise OutputError(
                f"Run {self.folder.name} is a record, so nothing is written into it. Choose another place."
            )

    def _repr_html_(self) -> str:
        # In a frame, the card's styles and the notebook's cannot touch each other.
        style = "width: 100%; height: 80vh; border: 0; background: white"
        return f'<iframe title="Model card" style="{style}" srcdoc="{html.escape(self.html())}"></iframe>'

    def __repr__(self) -> str:
        results = self.results
        counts = f"{wording.count(len(results.findings), 'finding')}, {len(results.doubts)} not settled"
        return f"<Card {results.title!r}: {results.shown_verdict}, {counts}>"


def add_to_history(
    results: Results, card_json: bytes, review: Mapping[str, bytes], output: Path, renderer: Renderer
) -> Path:
    from reportgen.writers.html.listings import index_page

    return store.add_run(output, results, renderer.files(results, card_json, review), index_page)


def _for_output(found: Sequence[PerOutput], output: object) -> PerOutput:
    matching = [item for item in found if output is None or item.output == str(output)]
    if len(matching) != 1:
        raise ReportgenError(f"Choose a class with `output=`, from {listing(item.output for item in found)}.")
    return matching[0]
