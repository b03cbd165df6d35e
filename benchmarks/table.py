"""One measurement, and tables of them in Markdown."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Row:
    work: str
    workload: str
    ours: float  # wall seconds
    peers: dict[str, float]  # wall seconds for the same result
    target: float | None  # the least speed-up we aim for
    error: float | None = None  # the largest difference from the reference, over its range
    note: str = ""
    tolerance: float | None = None  # of the error, where the values are meant to be exact

    @property
    def speed_up(self) -> float:
        return min(self.peers.values()) / self.ours

    @property
    def agrees(self) -> bool:
        return self.tolerance is None or self.error <= self.tolerance


def difference(found, reference) -> float:
    found, reference = np.ravel(found), np.ravel(reference)
    return float(np.abs(found - reference).max() / np.ptp(reference))


def markdown(rows: Iterable[Row]) -> str:
    lines = [
        ["Work", "Workload", "reportgen", "Peers", "Speed-up", "Target", "Difference", "Notes"],
        ["---"] * 8,
        *map(_cells, rows),
    ]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def seconds(value: float) -> str:
    return f"{value:,.0f} s" if value >= 100 else f"{value:.3g} s"


def _cells(row: Row) -> list[str]:
    peers = ", ".join(f"{name} {seconds(row.peers[name])}" for name in sorted(row.peers, key=row.peers.get))
    target = "" if row.target is None else f"{row.target:g}×" + " **missed**" * (row.speed_up < row.target)
    error = "" if row.error is None else f"{row.error:.0e}" + " **too large**" * (not row.agrees)
    return [
        row.work,
        row.workload,
        seconds(row.ours),
        peers,
        f"{row.speed_up:,.1f}×",
        target,
        error,
        row.note,
    ]
