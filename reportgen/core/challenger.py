"""A second model's scores on the champion's rows."""

from dataclasses import dataclass

from reportgen.core.arrays import Mask
from reportgen.core.table import Scores, Table
from reportgen.results import ModelInfo


@dataclass(frozen=True, eq=False)
class Challenger(Scores):
    """Its outputs and classes stand in the champion's order, under the champion's names."""

    info: ModelInfo

    def paired_with(self, champion: Table) -> tuple[Table, Table]:
        """The rows that both can score: with the champion's scores, and with the challenger's."""
        both = champion.has_score & self.has_score
        first, second = (Table.of(champion.dataset, _on(scores, both)) for scores in (champion, self))
        return first, second


def _on(scores: Scores, rows: Mask) -> Scores:
    kept = slice(None) if rows.sum() == len(scores.predictions) else rows[scores.has_score]
    decisions = None if scores.decisions is None else scores.decisions[kept]
    return Scores(rows, scores.predictions[kept], decisions)
