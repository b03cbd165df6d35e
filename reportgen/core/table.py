"""A model's scores on a data set, and the two together."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reportgen.core.arrays import Floats, Mask
from reportgen.core.dataset import Dataset, Rows


@dataclass(frozen=True, eq=False)
class Scores:
    has_score: Mask  # for each row of the data set; the other arrays hold only the rows that have one
    predictions: Floats  # (rows, outputs), per unit of any exposure
    decisions: NDArray[np.int16] | None  # positions in the model's classes


@dataclass(frozen=True, eq=False)
class Table(Scores, Rows):
    """The rows that have a score. Whatever needs no score must look at `dataset`, which has them all."""

    dataset: Dataset

    def on_every_row(self, output: int) -> Floats:
        """That output's score for each row of the data set, or NaN."""
        scores = np.full(len(self.dataset), np.nan)
        scores[self.has_score] = self.predictions[:, output]
        return scores

    @classmethod
    def of(cls, dataset: Dataset, scores: Scores) -> "Table":
        return cls(dataset=dataset, **vars(dataset.subset(scores.has_score)), **vars(scores))
