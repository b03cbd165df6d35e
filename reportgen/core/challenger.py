"""A second model's scores on the champion's rows."""

from dataclasses import dataclass

from reportgen.core.arrays import Mask
from reportgen.core.table import Scores, Table
from reportgen.results import Feature, ModelInfo


@dataclass(frozen=True, eq=False)
class Challenger(Scores):
    """Its outputs and classes stand in the champion's order, under the champion's names."""

    info: ModelInfo
    features: tuple[Feature, ...]
    notes: tuple[str, ...]  # on the rows that it cannot score

    def paired_with(self, champion: Table) -> tuple[Table, Table]:
        """The rows that both can score: with the champion's scores, and with the challenger's."""
        both = champion.has_score & self.has_score
        return on_rows(champion, champion, both), on_rows(champion, self, both)


def on_rows(table: Table, scores: Scores, rows: Mask) -> Table:
    """These rows of the table's data set, which must all have one of `scores`."""
    kept = slice(None) if rows.sum() == len(scores.predictions) else rows[scores.has_score]
    decisions = None if scores.decisions is None else scores.decisions[kept]
    return Table.of(table.dataset, Scores(rows, scores.predictions[kept], decisions))
