"""The breakdowns of a card, and which of their groups may show metrics."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from reportgen.audit.partitions import Partition, cross, large_enough, partitions, populations
from reportgen.audit.subtraction import Published
from reportgen.config import Config
from reportgen.core.table import Table
from reportgen.stats.weighted import pick

CROSSED = 4  # columns

Codes = dict[Partition, list[int]]


@dataclass(frozen=True, eq=False)
class Disclosure:
    singles: list[Partition]
    crossings: list[Partition]
    with_decisions: Codes  # the groups that may show metrics which need no outcome
    with_outcomes: Codes  # those of them that may show the others too
    published: Published  # all that is shown of the rows with an outcome

    @classmethod
    def of(cls, table: Table, config: Config) -> "Disclosure":
        """Earlier columns, a declared reference and larger groups are the last to lose their metrics."""
        dataset, singles = table.dataset, partitions(table, config)
        crossable = [single for single in singles if single.codes.min() < single.codes.max()][:CROSSED]
        crossings = {cross(*pair): pair for pair in combinations(crossable, 2)}
        stages = [{parts: _by_priority(parts) for parts in (*singles, *crossings)}]
        for rows in populations(table):
            weights, entities = pick(dataset.weights, rows), pick(dataset.entities, rows)
            total = published = Published.total(int(rows.sum()), weights, entities)
            shown: Codes = {}
            for parts, allowed in stages[-1].items():
                large = large_enough(parts, dataset, rows, config.thresholds.group_rows)
                wanted = [code for code in allowed if large[code]]
                if published is not total and (weights is not None or entities is not None):
                    # Other columns split an entity over many cells, which would then pass for many people.
                    alone = total
                    for parent in crossings.get(parts, ()):
                        alone, _ = alone.adding(parent.codes[rows], shown[parent])
                    _, wanted = alone.adding(parts.codes[rows], wanted)
                published, shown[parts] = published.adding(parts.codes[rows], wanted)
            stages.append(shown)
        return cls(singles, list(crossings), stages[1], stages[-1], published)


def _by_priority(parts: Partition) -> list[int]:
    rows = np.bincount(parts.codes, minlength=len(parts.levels))
    return sorted(range(len(rows)), key=lambda code: (parts.levels[code] != parts.reference, -rows[code]))
