"""Scores the rows of a data set, a chunk at a time."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from reportgen.common import progress
from reportgen.common.errors import ModelError
from reportgen.common.threads import mapping
from reportgen.core.dataset import Dataset
from reportgen.core.model import Model
from reportgen.core.table import Scores, Table

_ENCODED_CELLS = 1 << 22  # in a chunk, once it is encoded
_FEWEST_ROWS, MOST_ROWS = 1024, 1 << 16
_SHARED_ROWS = 8192


def score(
    dataset: Dataset, model: Model, label: str = "Scoring the data", threads: int | None = None
) -> Table:
    """Rows are scored in their final order, so not even the last bit depends on how they arrived.

    `threads` is for a model that is safe to share. Its chunks are the same for any number of them.
    """
    scorable = dataset.subset(dataset.scorable)
    rows = len(scorable)
    size = min(chunk_rows(model), _SHARED_ROWS) if threads else chunk_rows(model)
    predictions = np.empty((rows, len(model.info.outputs)))
    decisions = np.empty(rows, np.int16) if model.info.classes else None

    def score_chunk(start: int, stop: int) -> int:
        chunk = scorable.take(slice(start, stop))
        predictions[start:stop] = scores = model.predict(chunk)
        if not np.isfinite(scores).all():
            raise ModelError(
                "The model predicts NaN or infinity for some rows. Check that the data's units and "
                "ranges are those that it was trained on."
            )
        if decisions is not None:
            decisions[start:stop] = model.decide(chunk, scores)
        return stop - start

    # A short first chunk gives an early estimate of the time left.
    starts = [0, *range(min(_FEWEST_ROWS, size), rows, size)] if rows > size else [0]
    with (
        progress.step(label, rows) as advance,
        naming_source(dataset.info.source, dataset.info.format),
        mapping(threads or 1) as each,
    ):
        for done in each(score_chunk, starts, [*starts[1:], rows]):
            advance(done)
    return Table.of(dataset, Scores(dataset.scorable, predictions, decisions))


def chunk_rows(model: Model) -> int:
    """How many rows to give the model in one call."""
    levels = [len(wanted.levels) if wanted.levels else 1 for wanted in model.inputs]
    width = sum(count if wanted.spreads else 1 for wanted, count in zip(model.inputs, levels, strict=True))
    # An encoder goes through all its levels on every call, so many levels need long chunks.
    return min(max(_ENCODED_CELLS // width, _FEWEST_ROWS), max(MOST_ROWS, *levels))


@contextmanager
def naming_source(name: str, format: str) -> Iterator[None]:
    """Say on which file or query the model failed."""
    try:
        yield
    except ModelError as error:
        if format == "DataFrame":
            raise
        raise ModelError(f"{name}: {error}") from error
