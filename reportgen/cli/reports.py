"""What the commands say about their outcome, to a person or to a scheduler."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from reportgen.common import wording
from reportgen.common.metrics import METRICS
from reportgen.runs.listings import OverviewEntry
from reportgen.topics import Results
from reportgen.topics.change.result import Comparison

VERDICTS = {"passed": "checks passed", "failed": "checks FAILED", "no_checks": "no checks set"}
MOST_FINDINGS = 5
NO_TARGET = "No target is named, so the card will have no performance figures. Set `data.target` to get them."


def shown(path: Path) -> str:
    """Logs get forwarded, so they hold no absolute path."""
    return os.path.relpath(path)


def entry_line(entry: OverviewEntry) -> str:
    if entry.run is None:
        return f"{entry.id}: no card. {entry.error}"
    main = [
        f"{METRICS[name].label} {METRICS[name].write(metric.value)}"
        for name, metric in entry.run.metrics.items()
        if metric.value is not None
    ]
    reserves = [f"{n} {word}" for n, word in ((entry.run.amber, "AMBER"), (entry.run.waived, "waived")) if n]
    verdict = VERDICTS[entry.run.verdict] + (f" ({', '.join(reserves)})" if reserves else "")
    parts = [verdict, *main[:1], wording.count(len(entry.run.findings), "finding")]
    name = f"{entry.id}, {entry.run.period}" if entry.run.period else entry.id
    return f"{name}: {', '.join(parts)}" + (" (unchanged)" if entry.unchanged else "")


def card_lines(entry: OverviewEntry, results: Results) -> Iterator[str]:
    yield entry_line(entry)
    for check in results.checks:
        if check.shown_status in ("failed", "error", "waived", "amber"):
            yield f"  {check.shown_status}: {check.named_detail}"
    for finding in results.findings[:MOST_FINDINGS]:
        yield f"  {finding.severity} finding: {finding.title}"
    if more := results.findings[MOST_FINDINGS:]:
        yield f"  and {wording.count(len(more), 'more finding')}"
    yield from (f"  not settled: {doubt.text}" for doubt in results.doubts[:MOST_FINDINGS])


def document_lines(folder: Path) -> list[str]:
    return [
        shown(folder / name)
        for name in ("card.html", "card.pdf", "card.docx", "card.xlsx")
        if (folder / name).exists()
    ]


def json_line(entries: Sequence[OverviewEntry], folders: Sequence[Path | None]) -> str:
    cards = [_card_summary(entry, folder) for entry, folder in zip(entries, folders, strict=True)]
    return json.dumps({"exit_code": max(entry.exit_code for entry in entries), "cards": cards})


def _card_summary(entry: OverviewEntry, folder: Path | None) -> dict[str, Any]:
    run = entry.run
    return {
        "id": entry.id,
        "exit_code": entry.exit_code,
        "verdict": run and run.verdict,
        "amber": run and run.amber,
        "run_id": run and run.run_id,
        "period": run and run.period,
        "baseline": run.lineage.baseline if run and run.lineage else None,
        "folder": folder and shown(folder),
        "unchanged": entry.unchanged,
        "metrics": {name: metric.value for name, metric in run.metrics.items()} if run else {},
        "findings": [finding.code for finding in run.findings] if run else [],
        "error": entry.error,
    }


def comparison_lines(comparison: Comparison) -> Iterator[str]:
    if comparison.not_comparable:
        yield comparison.not_comparable
        return
    parts = dict.fromkeys(difference.part for difference in comparison.differences)
    yield f"Differs in: {', '.join(parts)}" if parts else "Model, data and config are the same."
    for change in comparison.metrics:
        before, after = (
            "n/a" if side.value is None else METRICS[change.metric].write(side.value)
            for side in (change.before, change.after)
        )
        note = " (beyond sampling error)" if change.clear else ""
        yield f"  {METRICS[change.metric].label}: {before} -> {after}{note}"
    if comparison.metrics and comparison.rows != "separate":
        yield f"  {wording.UNPAIRED[comparison.rows]}"
    for name, (was, now) in comparison.changed_checks.items():
        yield f"  check {name}: {was or 'not set'} -> {now or 'not set'}"
    yield from (f"  new finding: {finding.title}" for finding in comparison.new_findings)
    yield from (f"  resolved: {finding.title}" for finding in comparison.resolved_findings)
