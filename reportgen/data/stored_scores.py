"""A first look at a column of stored predictions and at the target, which together say what is predicted."""

from dataclasses import dataclass

import pandas as pd

from reportgen.config import Config
from reportgen.core.arrays import Floats
from reportgen.data.cells import distinct, spell, trimmed
from reportgen.data.roles import Finder
from reportgen.data.sources.opening import open_source
from reportgen.data.values.missing import MISSING_WORDS, declared_by_column
from reportgen.data.values.numbers import read_numbers
from reportgen.data.values.raw import RawTable

_MOST_LABELS = 200


@dataclass(frozen=True, eq=False)
class StoredScores:
    scores: Floats
    labels: list[str]  # the target's first few different values


def look_at_scores(config: Config, frame: pd.DataFrame | None) -> StoredScores:
    name, target = config.model.column or "", config.data.target
    with open_source(config.data, frame, [name, *filter(None, [target])]) as opened:
        finder = Finder(opened)
        at, outcome = finder.require(name, "model.column") or 0, finder.require(target, "data.target")
        cells = opened.read(sorted({at} if outcome is None else {at, outcome}), lambda _: None)
        raw = RawTable(
            opened,
            cells,
            {at} if config.redact else set(),
            [at],
            declared_by_column(opened, inherited=False),
            [at],
        )
        values = [] if outcome is None else distinct(raw.column(outcome).cells)[0][:_MOST_LABELS]
        labels = [label for value in values if (label := trimmed(spell(value))) not in MISSING_WORDS]
        return StoredScores(read_numbers(raw.column(at)), labels)
