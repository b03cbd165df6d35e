"""Scoring synthetic rows, each of which takes every input from some source row."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.common.errors import ModelError
from reportgen.common.progress import Advance
from reportgen.common.threads import mapping
from reportgen.core.arrays import Floats
from reportgen.explain.route import Route
from reportgen.explain.rows import BLOCK_CELLS, compose, compose_encoded, slices, value_codes

Picks = NDArray[np.integer[Any]]

# A model's own working memory is unknown, so a call's rows are capped however narrow they are.
_FRAME_CALL_ROWS = 32_768
_ENCODED_CALL_ROWS = 4096


class Scorer:
    """The model's margins on rows put together from `sources`, which are conformed rows.

    Synthetic row r takes input i from source row `picks[r, i]`. Sources are encoded once where the
    route allows, and equal rows within a batch are scored once. Calls are cut at the same places
    for any number of threads.
    """

    def __init__(self, route: Route, sources: pd.DataFrame) -> None:
        self._route = route
        self._sources = sources
        # A random 64-bit tag for each value of each input. The sum of its tags identifies a row.
        rng = np.random.default_rng(0)
        self._tags = [
            rng.integers(2**64, size=len(own), dtype=np.uint64)[own] for own in value_codes(sources).T
        ]
        self._encoded: Floats | None = None
        width, most_rows = sources.shape[1], _FRAME_CALL_ROWS
        if route.encodes_once:
            self._encoded = np.ascontiguousarray(route.encode(sources).T)
            width, most_rows = len(self._encoded), _ENCODED_CALL_ROWS
        self._call_rows = max(1, min(most_rows, BLOCK_CELLS // max(1, width)))
        self.batch_rows = max(1, BLOCK_CELLS // sources.shape[1])  # picks worth holding at once

    def margins(self, picks: Picks, advance: Advance = lambda _: None) -> Floats:
        """Score `picks`, (rows, inputs), into (rows, outputs). `advance` is told of every row."""
        by_input = np.ascontiguousarray(picks.T)
        keys = np.zeros(len(picks), np.uint64)
        for tags, picked in zip(self._tags, by_input, strict=True):
            keys += tags.take(picked)
        same_as, distinct = pd.factorize(keys)
        if len(distinct) < len(picks):
            examples = np.empty(len(distinct), np.intp)
            examples[same_as] = np.arange(len(picks))
            by_input = by_input.take(examples, axis=1)

        def score(call: slice) -> Floats:
            margins = self._call(by_input[:, call].T)
            advance(call.stop * len(picks) // len(distinct) - call.start * len(picks) // len(distinct))
            return margins

        scored = self._map(score, slices(len(distinct), self._call_rows))
        if not scored:
            return np.empty((0, len(self._route.model.info.outputs)))
        margins: Floats = np.concatenate(scored).take(same_as, axis=0)
        return margins

    def _call(self, picks: Picks) -> Floats:
        route = self._route
        try:
            if self._encoded is None or route.internals is None or route.column_inputs is None:
                margins = route.model.margins(compose(self._sources, picks))
            else:
                margins = route.internals.margins(compose_encoded(self._encoded, route.column_inputs, picks))
        except ModelError as error:
            raise ModelError(
                f"{error} These rows are synthetic: explanations combine values from different real rows."
            ) from error
        return finite(margins)

    def _map(self, score: Callable[[slice], Floats], calls: list[slice]) -> list[Floats]:
        with mapping(self._route.jobs if len(calls) > 1 and self._route.scores_in_threads else 1) as each:
            return list(each(score, calls))


def finite(scores: Floats) -> Floats:
    """The scores of synthetic rows, if every one is a number."""
    if not np.isfinite(scores).all():
        raise ModelError(
            "The model returned NaN or infinity for a row that combines values from different rows "
            "of the data, so it cannot be explained. Guard its divisions and logarithms."
        )
    return scores
