"""Keeps count of rows that were set aside, and of readings that a reviewer should know of."""

from collections import Counter

import numpy as np
import pandas as pd

from reportgen.common import limits
from reportgen.common.errors import DataError, listing
from reportgen.common.wording import count
from reportgen.core.arrays import Mask
from reportgen.core.model import Input
from reportgen.data.cells import spell
from reportgen.data.values.conform import Conformed
from reportgen.data.values.row_dates import RowDates
from reportgen.results import DataNote

# A column with more new values than this is more likely to hold names or numbers of people than categories.
_MOST_NAMED_UNSEEN = 20


class ReadingLog:
    def __init__(self, rows: int) -> None:
        self.kept: Mask = np.ones(rows, dtype=bool)  # in the data set
        self.scorable: Mask = self.kept.copy()  # of those, the rows that the model takes
        self._notes: list[DataNote] = []
        self._unusable_rows = 0
        self._respelled: Counter[str] = Counter()
        self._missing_cells: Counter[str] = Counter()
        self._missing_words: set[str] = set()
        self._with_time_zone: list[str] = []

    def set_aside(self, rows: Mask, column: str, reason: str, *, on_purpose: bool = False) -> None:
        """A row with several reasons counts under the first."""
        newly = int((rows & self.scorable).sum())
        if on_purpose:
            self.kept &= ~rows
        if newly:
            self.scorable &= ~rows
            note = DataNote(
                kind="set_aside", column=column, rows=newly, text=f"Set aside {count(newly)} {reason}."
            )
            self._notes.append(note)
            if not on_purpose:
                self._unusable_rows += newly

    def record(self, name: str, read: Conformed) -> None:
        self._respelled[name] = read.respelled
        self._missing_cells[name] = sum(read.missing_words.values())
        self._missing_words.update(read.missing_words)
        if read.zone is not None:
            self._with_time_zone.append(name)

    def record_refused(self, name: str, value: float, rows: Mask) -> None:
        infinity = "minus infinity" if value < 0 else "infinity"
        what = "without a value for" if np.isnan(value) else f"with {infinity} in"
        self.set_aside(rows, name, f"{what} {name!r}, which the model cannot score")

    def record_unseen(self, name: str, values: pd.Categorical, wanted: Input, *, secret: bool) -> None:
        found = values.categories.tolist()
        known = (
            set(found) - set(wanted.unseen_among(found)) if wanted.unseen_among else set(wanted.levels or ())
        )
        unseen = np.array([level not in known for level in found] + [False])
        rows = unseen[values.codes]
        if not rows.any():
            return
        held = np.bincount(values.codes[rows], minlength=len(values.categories))
        # A rarer value may be a stray cell that names a person.
        common = [at for at in np.argsort(-held, kind="stable") if held[at] >= limits.SMALLEST_SHOWN]
        named = [] if secret or unseen.sum() > _MOST_NAMED_UNSEEN else common[:6]
        parts = [f"{spell(values.categories[at])!r} ({count(int(held[at]))})" for at in named]
        if rest := int(unseen.sum()) - len(named):
            parts.append(f"{count(rest, 'other value' if named else 'value')} not shown")
        total = int(rows.sum())
        unknown = (
            "that the model treats as missing (new, rare or negative)"
            if wanted.omits_rare
            else "unseen in training"
        )
        text = f"In {count(total)}, {name!r} holds a category {unknown}: {', '.join(parts)}."
        self._notes.append(DataNote(kind="unseen_category", column=name, rows=total, text=text))
        if wanted.refuses_unseen:
            self.set_aside(rows, name, f"with a category of {name!r} that the model refuses")

    def record_no_target(self, name: str, absent: Mask) -> None:
        if rows := int((absent & self.scorable).sum()):
            text = f"{name!r} is missing in {count(rows)}: scored, but left out of performance."
            self._notes.append(DataNote(kind="no_target", column=name, rows=rows, text=text))

    def record_dates(self, name: str, dates: RowDates, *, is_zoned: bool) -> None:
        if is_zoned and name not in self._with_time_zone:
            self._with_time_zone.append(name)
        undated = np.isnat(dates.days) & self.kept
        kinds = {
            "missing": undated & ~dates.unreadable & ~dates.placeholders,
            "unreadable": dates.unreadable,
            "with a placeholder or a date far from all others": dates.placeholders,
        }
        if rows := int(undated.sum()):
            why = ", ".join(f"{int(held.sum()):,} {kind}" for kind, held in kinds.items() if held.any())
            text = (
                f"{name!r} gives no date for {count(rows)} ({why}): in the overall figures, but in no period."
            )
            self._notes.append(DataNote(kind="reading", column=name, rows=rows, text=text))

    def check_enough_left(self, title: str) -> None:
        """A card on the lesser part of the rows would describe another population."""
        left = int(self.scorable.sum())
        if not left or self._unusable_rows > left:
            reasons = " ".join(
                note.text for note in self._notes if note.kind in ("set_aside", "unseen_category")
            )
            raise DataError(
                f"Only {left:,} of the {count(len(self.kept))} of {title} can be used. {reasons} "
                "Mend those rows, or leave them out of the data."
            )

    def notes(self) -> list[DataNote]:
        notes = list(self._notes)
        for cells, what in (
            (+self._respelled, "matched a category of the model in another spelling"),
            (+self._missing_cells, f"spelt {listing(sorted(self._missing_words))} counted as missing"),
        ):
            if cells:
                text = f"In {listing(cells, 5)}, {count(cells.total(), 'value')} {what}."
                column = next(iter(cells)) if len(cells) == 1 else None
                notes.append(DataNote(kind="reading", column=column, rows=max(cells.values()), text=text))
        for name in self._with_time_zone:
            text = f"Times in {name!r} were read as the clock shows them in their own time zone."
            notes.append(DataNote(kind="reading", column=name, rows=int(self.kept.sum()), text=text))
        return notes
