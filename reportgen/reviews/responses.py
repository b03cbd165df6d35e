"""Holds a review against a run's findings, and carries responses from run to run."""

import hashlib
from collections.abc import Iterator
from datetime import UTC, date, datetime
from pathlib import Path
from typing import get_args

from reportgen import topics
from reportgen.common.errors import ConfigError, listing
from reportgen.common.names import fold
from reportgen.results import Doubt, Finding, Severity
from reportgen.reviews.result import SETTLED, Response, Review
from reportgen.reviews.stored import SOURCE, STORED, parsed, stored_files
from reportgen.reviews.written import ResponseConfig, ReviewConfig, Written
from reportgen.runs import store
from reportgen.topics import Results

_SEVERITIES = get_args(Severity)


def review_files(results: Results, written: Written | None, earlier: Path | None) -> dict[str, bytes]:
    """What to store beside card.json. `earlier` is a run folder whose responses may carry on."""
    today, run_id = datetime.now(UTC).date(), results.provenance.run_id
    stated = written.config if written else ReviewConfig()
    other_run = stated.run if stated.run != run_id else None
    responses = [_response(each, results, written.name, other_run) for each in stated.findings if written]
    keys = [_key(each) for each in responses]
    if written and (twice := next((each for each in responses if keys.count(_key(each)) > 1), None)):
        raise ConfigError(f"{written.name} answers {twice.title!r} twice. Remove one.")
    before = None
    if earlier and (review := parsed(stored_files(earlier))):
        before = store.read_run(earlier)[0]
        responses += [each for each in _carried(review, before, run_id) if _key(each) not in keys]
    if written is None and not responses:
        return {}
    commentary = {name: text for name, text in stated.commentary.items() if text}
    review = Review(
        as_of=today,
        source_sha256=hashlib.sha256(written.content).hexdigest() if written else None,
        reviewer=stated.reviewer,
        conclusion=None if other_run else stated.conclusion,
        commentary={} if other_run else commentary,
        written_for=other_run if stated.conclusion or commentary else None,
        responses=[_judged(each, results, before, today) for each in responses],
    )
    return {STORED: review.model_dump_json().encode()} | ({SOURCE: written.content} if written else {})


def _key(response: Response) -> tuple[str | None, str]:
    return response.code, fold(response.subject if response.code else response.title)


def _points(results: Results, code: str | None) -> list[Finding | Doubt]:
    points: list[Finding | Doubt] = [*results.findings, *results.doubts]
    return [each for each in points if each.code == code]


def _response(stated: ResponseConfig, results: Results, file: str, other_run: str | None) -> Response:
    points, subject = _points(results, stated.code), stated.subject
    if subject is not None:
        labels = {fold(each.label): each.name for each in results.features}
        names = {fold(subject), fold(labels.get(fold(subject), subject))}
        points = [each for each in points if fold(each.subject) in names]
    elif len(subjects := dict.fromkeys(each.subject for each in points)) > 1 and "" not in subjects:
        raise ConfigError(
            f"{file}: the run has {stated.code} for {listing(subjects)}. Say which in `subject`."
        )
    point = min(points, key=lambda each: bool(each.subject), default=None)
    about = f" ({subject})" if subject else ""
    title = stated.title or f"{stated.code}{about}"
    if point:
        title = point.title if isinstance(point, Finding) else point.text
    severity = stated.severity or (point.severity if isinstance(point, Finding) else None)
    return Response(
        **stated.model_dump(include={"code", "detail", "status", "response", "owner", "due"}),
        subject=point.subject if point else subject or "",
        title=title,
        severity=severity,
        carried_from=other_run,
    )


def _carried(review: Review, before: Results, run_id: str) -> Iterator[Response]:
    """One whose finding has gone is shown once more. The reviewer's own last until they are settled."""
    origin = None if before.provenance.run_id == run_id else before.provenance.run_id
    for each in review.responses:
        if origin and each.stale != "gone" and (each.code or each.status not in SETTLED):
            yield each.model_copy(update={"carried_from": each.carried_from or origin})
        elif not origin and each.carried_from:  # drawn again with a new file, which replaces the old one
            yield each


def _judged(response: Response, results: Results, before: Results | None, today: date) -> Response:
    point = next((each for each in _points(results, response.code) if each.subject == response.subject), None)
    update: dict[str, object] = {"stale": None}
    if response.code and point is None:
        update["stale"] = "gone" if _was_retested(response, results, before) else "untested"
    elif isinstance(point, Finding):
        update["title"] = point.title
        was = _SEVERITIES.index(response.severity) if response.severity else len(_SEVERITIES)
        if _SEVERITIES.index(point.severity) < was:
            update["stale"] = "worse"
        elif response.status in SETTLED:
            update["stale"] = "still_found"
    is_pending = response.status not in SETTLED and update["stale"] != "gone"
    update["is_overdue"] = bool(is_pending and response.due and response.due < today)
    return response.model_copy(update=update)


def _was_retested(response: Response, results: Results, before: Results | None) -> bool:
    from reportgen.audit.rules import Retest

    rules = (rule for audit in topics.load("audit").values() for rule in audit.findings)
    rule = next((rule for rule in rules if rule.code == response.code), None)
    finding = Finding(
        code=response.code or "", subject=response.subject, severity="low", title="", detail="", next_step=""
    )
    return rule is None or rule.retested(Retest(finding, before or results, results))
