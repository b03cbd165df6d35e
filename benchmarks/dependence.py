"""ICE curves, the ranking of all pairs and a drawn surface, beside scikit-learn and PDPbox.

Both sides get the same rows and grids, and the model may predict on every core. scikit-learn uses
its brute method: the recursion averages over the training weights, which is another quantity.
"""

import contextlib
import io
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path

import joblib
import numpy as np
from pdpbox import pdp
from scipy.special import logit
from sklearn.base import is_classifier
from sklearn.inspection import partial_dependence

from benchmarks.subjects import open_subject, tolerance
from benchmarks.table import Row, difference
from benchmarks.timing import typical
from reportgen.explain.background import Background
from reportgen.explain.dependence.closed_forms import TreeEngine
from reportgen.explain.dependence.friedman import rank_pairs
from reportgen.explain.dependence.grids import coarse_grid, drawn_grid


class Bench:
    def __init__(self, folder: Path, n_rows: int) -> None:
        self.name, self.subject = folder.name, open_subject(folder)
        self.model = joblib.load(folder / "model.joblib").set_params(n_jobs=-1)
        self.route, self.table, config = self.subject.route, self.subject.table, self.subject.config
        self.config = config.model_copy(update={"pdp": config.pdp.model_copy(update={"rows": n_rows})})
        # PDPbox fails on a gap in the feature that it varies.
        rows = Background.of(self.table, len(self.table)).rows.dropna().head(n_rows).reset_index(drop=True)
        self.complete = Background(rows, np.ones(len(rows)))

    def ice(self) -> Iterator[Row]:
        grids = [self._grid(feature.name) for feature in self.table.features]
        curves, ours = typical(lambda: list(TreeEngine(self.route, self.complete).curves(grids, _ignore)))
        wanted, peers = self._peers(self.complete.rows, [[grid] for grid in grids])
        error = difference(np.hstack(curves), np.hstack(wanted))
        yield self._row("ICE, all features", ours, peers, 15, error, f"{len(grids)} features")

    def surface(self) -> Iterator[Row]:
        grids = [self._grid(name) for name in self.config.interactions.pairs[0]]
        mean, ours = typical(lambda: TreeEngine(self.route, self.complete).surface(*grids, _ignore))
        (wanted,), peers = self._peers(self.complete.rows, [grids])
        error = difference(mean, wanted.mean(axis=0, dtype=float))
        yield self._row(
            "A drawn surface", ours, peers, 10, error, f"{len(grids[0])} × {len(grids[1])} points"
        )

    def pairs(self) -> Iterator[Row]:
        inputs = list(range(len(self.table.features)))
        ranking, ours = typical(partial(rank_pairs, self.route, self.table, self.config, inputs, []))
        sample = Background.of(self.table, ranking.rows)
        grids = [coarse_grid(i, sample.rows.iloc[:, i], sample.weights)[0] for i in inputs]
        names = list(sample.rows)
        tried = [
            [grids[i] for i in sorted(map(names.index, pair))] for pair in self.config.interactions.pairs[:2]
        ]
        wanted, peers = self._peers(sample.rows, tried)
        means = {pair.inputs: pair.together for pair in TreeEngine(self.route, sample).pair_margins(grids)}
        to_margin = logit if is_classifier(self.model) else np.asarray
        error = difference(
            np.concatenate([means[a.input, b.input].ravel() for a, b in tried]),
            np.concatenate([to_margin(cells.astype(float)).mean(axis=0).ravel() for cells in wanted]),
        )
        scale = sum(len(a) * len(b) for a, b in combinations(grids, 2)) / sum(
            len(a) * len(b) for a, b in tried
        )
        note = f"{ranking.pairs_ranked} pairs; peers scaled by cells from {len(tried)}, and compute no H"
        yield self._row("Ranking all pairs", ours, {k: v * scale for k, v in peers.items()}, 100, error, note)

    def _grid(self, name):
        grid = drawn_grid(self.table, self.config, name)
        return replace(grid, values=grid.values.dropna())

    def _row(self, work, ours, peers, target, error, note) -> Row:
        return Row(work, self.name, ours, peers, target, error, note, tolerance(self.subject))

    def _peers(self, rows, jobs):
        """scikit-learn's predictions for each list of grids, and each peer's seconds for them all."""
        points = [{rows.columns[grid.input]: grid.numbers for grid in grids} for grids in jobs]
        wanted, by_scikit_learn = typical(lambda: [self._scikit_learn(rows, held) for held in points])
        _, by_pdpbox = typical(lambda: [self._pdpbox(rows, held) for held in points])
        return wanted, {"scikit-learn": by_scikit_learn, "PDPbox": by_pdpbox}

    def _scikit_learn(self, rows, held):
        found = partial_dependence(
            self.model, rows, list(held), custom_values=held, method="brute", kind="individual"
        )
        return found["individual"][0]

    def _pdpbox(self, rows, held):
        common = {
            "model": self.model,
            "df": rows.copy(),
            "model_features": list(rows),
            "n_classes": 2 if is_classifier(self.model) else 0,
        }
        names, points = list(held), [values.tolist() for values in held.values()]
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            if len(held) == 1:
                return pdp.PDPIsolate(
                    **common, feature=names[0], feature_name=names[0], cust_grid_points=points[0]
                )
            return pdp.PDPInteract(**common, features=names, feature_names=names, cust_grid_points=points)


def _ignore(_: int) -> None:
    pass
