"""Sentences on the rows that a card's numbers do not rest on."""

from reportgen.common.wording import count, percent
from reportgen.results import DataInfo
from reportgen.topics import Results


def _part(rows: int, whole: int) -> str:
    return f"{rows:,} of {count(whole)} ({percent(rows / whole)})"


def _set_aside(data: DataInfo) -> str:
    rows, unscored = data.rows_read - data.rows, data.rows_unscored
    said = f"{_part(rows, data.rows_read)} {'was' if rows == 1 else 'were'} set aside"
    if not unscored:
        return f"{said}."
    which = f"{unscored:,} of them" if unscored < rows else "it" if rows == 1 else "them"
    return f"{said}: the model cannot score {which}."


def awaited(data: DataInfo) -> str:
    """Without a full stop."""
    window = f"; an outcome takes {data.outcome_window}" if data.outcome_window else ""
    share = percent(data.rows_awaited / data.rows)
    return (
        f"Outcomes are not in yet for the {count(data.rows_awaited)} from {data.awaited_from} on "
        f"({share} of those scored{window})"
    )


def left_out(results: Results) -> str:
    """How many rows were set aside or have no outcome. Empty if every number rests on every row."""
    data, reference, said = results.data, results.reference, []
    if data.rows < data.rows_read:
        said.append(_set_aside(data))
    rest = f", so performance rests on {count(results.performance.rows)}" if results.performance else ""
    among = "Of those scored, " if said else ""
    if data.rows_awaited:
        said.append(
            f"{awaited(data)}{'' if data.rows_unlabelled else rest or ', so performance is not measured'}."
        )
        among = "Of the others, "
    if rows := data.rows_unlabelled:
        part = _part(rows, data.rows - data.rows_awaited)
        said.append(f"{among}{part} {'has' if rows == 1 else 'have'} no outcome{rest}.")
    if reference and reference.rows < reference.rows_read:
        said.append(f"In the reference data, {_set_aside(reference)}")
    return " ".join(said)


def notes(data: DataInfo) -> list[str]:
    """Why rows were set aside, and then how others were read; of each kind, the most rows first."""
    shown = [note for note in data.notes if note.rows and note.kind != "no_target"]
    return [note.text for note in sorted(shown, key=lambda note: (note.kind != "set_aside", -note.rows))]
