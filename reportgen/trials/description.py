"""The trials in order, and their result."""

from dataclasses import dataclass, replace

from reportgen.data.inputs import InputColumns, Reading
from reportgen.models.adapted import AdaptedModel
from reportgen.models.converter import Converter
from reportgen.trials.asking import Asker, find_refused
from reportgen.trials.dates import find_dates
from reportgen.trials.precision import find_precision
from reportgen.trials.rows import TrialRows
from reportgen.trials.spellings import find_spellings
from reportgen.trials.types import first_guess, needs_trial
from reportgen.trials.unread import without_unread

_PRECISION_ROWS = 1000


@dataclass(frozen=True)
class Description:
    """How the data must be read for a model, and how its rows must then be given to it."""

    reading: Reading  # dates, spellings, refused values and unread inputs
    converter: Converter  # types, date forms and precision
    notes: tuple[str, ...] = ()  # what the card must say about the precision

    def applied_to(self, model: AdaptedModel) -> AdaptedModel:
        return replace(model, converter=self.converter, notes=self.notes)


def describe(model: AdaptedModel, columns: InputColumns) -> Description:
    rows = TrialRows.of(columns)
    if not rows.usable.any():  # making the data set will say why
        return Description(Reading(), model.converter)
    converter = first_guess(model, columns.stored_types, rows.typical())
    asker = Asker(replace(model, converter=converter), has_types=not needs_trial(model))
    asker.try_types(rows.typical())
    dates, rows = find_dates(asker, rows)
    spellings, rows = find_spellings(asker, rows)
    refused = find_refused(asker, rows)
    rows = rows.without_values(refused)

    model = asker.typed_model(rows.sample())
    if any(wanted.kind is None for wanted in model.inputs) and asker.accepts(rows.sample()):
        model = replace(model, converter=without_unread(model, rows))
    left = {wanted.name for wanted in model.inputs}
    inputs = zip(columns.names, asker.model.inputs, strict=True)
    unread = frozenset(name for name, wanted in inputs if wanted.name not in left)
    if unread:
        rows = TrialRows.of(rows.columns.without(unread), rows.usable)
    converter, notes = find_precision(model, rows.take(rows.some(rows.usable, _PRECISION_ROWS)))
    return Description(Reading(dates, spellings, refused, unread), converter, tuple(notes))


def describe_reference(model: AdaptedModel, columns: InputColumns) -> Reading:
    """The model keeps its types. But another file may have other spellings, and other missing values."""
    asker = Asker(model, has_types=True)
    spellings, rows = find_spellings(asker, TrialRows.of(columns))
    return Reading(spellings=spellings, refused=find_refused(asker, rows))
