"""What `reportgen review` writes."""

import json

from reportgen.reviews.result import Response, Review
from reportgen.topics import Results


def starter_file(results: Results, review: Review | None) -> str:
    """A review file that lists the run's findings, with any responses that it has."""

    def quoted(text: object) -> str:
        return "" if text is None else json.dumps(str(text), ensure_ascii=False)  # JSON strings are YAML

    def entry(comment: str, names: dict[str, object], known: Response | None) -> list[str]:
        keys = names | {key: getattr(known, key, None) for key in ("response", "owner", "due")}
        keys["status"] = known.status if known else "open"
        first, *rest = (f"{key}: {quoted(value)}".rstrip() for key, value in keys.items())
        return [f"  # {' '.join(comment.split())}", f"  - {first}", *(f"    {line}" for line in rest)]

    lines = [
        "# Apply it with: reportgen render RUN --review FILE. Text is Markdown, and empty keys are left out.",
        f"run: {quoted(results.provenance.run_id)}",
        "reviewer:",
        "conclusion:",
        "commentary:    # by section, such as data, performance, groups or drift",
        "  performance:",
        "findings:    # status: open, in progress, accepted, disputed, resolved or closed. due: 2030-06-30",
    ]
    for each in results.findings:
        known = review.response_to(each.code, each.subject) if review else None
        lines += entry(
            each.title, {"code": each.code, "subject": each.subject, "severity": each.severity}, known
        )
    for own in review.responses if review else ():
        if own.code is None:
            lines += entry("Your own", own.model_dump(include={"title", "severity", "detail"}), own)
    return "\n".join([*lines, "  # - {title: A finding of your own, severity: medium, status: open}", ""])
