"""The audit's stages in order. What each topic does in them is in that topic's audit.py."""

from collections.abc import Iterable
from graphlib import TopologicalSorter
from operator import attrgetter, methodcaller
from typing import get_args

import numpy as np

from reportgen.audit.codes import class_names, level_names
from reportgen.audit.evidence import Column, Evidence
from reportgen.audit.rules import Audit, Meter, Rule, T
from reportgen.common import progress
from reportgen.common.threads import mapping
from reportgen.results import Severity
from reportgen.topics import Results, load

_SEVERITIES = get_args(Severity)


def audit(evidence: Evidence) -> Results:
    """The explained results, with all that the topics measure and conclude."""
    topics: dict[str, Audit] = load("audit")
    order = TopologicalSorter({name: topic.needs for name, topic in topics.items()}).static_order()
    audits = [topics[name] for name in order]
    # Whatever is undefined becomes NaN on the way, and "insufficient data" in the results.
    with np.errstate(all="ignore"):
        _name_codes(evidence)
        _measure(audits, evidence)
        _find(audits, evidence)
        for topic in audits:
            evidence.update(topic.judge(evidence))
        _name_what_is_open(audits, evidence)
        for topic in audits:
            evidence.update(topic.record(evidence))
    evidence.release()
    return evidence.results


def _name_codes(evidence: Evidence) -> None:
    table, config = evidence.table, evidence.config
    if config.codes:
        levels = level_names(table, config, evidence.disclosure.singles)
        classes = class_names(evidence.results.model, config, table.info.target)
        evidence.update({"level_names": levels, "class_names": classes})


def _measure(audits: list[Audit], evidence: Evidence) -> None:
    with progress.step("Auditing the predictions"):
        meters = [evidence.once(topic.measure) for topic in audits]
    readers = [meter for meter in meters if type(meter).add is not Meter.add]
    with (
        progress.step("Auditing the inputs", len(evidence.table.features)) as advance,
        mapping(evidence.threads) as each,
    ):
        for feature in evidence.table.features:
            column = Column(feature.name, evidence)
            list(each(methodcaller("add", column), readers))
            advance(1)
    with progress.step("Completing the audit"):
        for meter in meters:
            evidence.update(meter.finish())


def _find(audits: list[Audit], evidence: Evidence) -> None:
    for rule in sorted((rule for topic in audits for rule in topic.findings), key=attrgetter("rank")):
        found = [*evidence.results.findings, *rule.findings(evidence)]
        evidence.update({"findings": sorted(found, key=lambda each: _SEVERITIES.index(each.severity))})


def _name_what_is_open(audits: list[Audit], evidence: Evidence) -> None:
    """What was not tested, and the doubts that no finding has settled."""
    untested = _apply((rule for topic in audits for rule in topic.not_tested), evidence)
    doubts = _apply((rule for topic in audits for rule in topic.doubts), evidence)
    settled = {(finding.code, finding.subject) for finding in evidence.results.findings}
    evidence.update(
        {
            "not_tested": evidence.results.not_tested + untested,
            "doubts": [doubt for doubt in doubts if (doubt.code, doubt.subject) not in settled],
        }
    )


def _apply(rules: Iterable[Rule[T]], evidence: Evidence) -> list[T]:
    return [each for rule in sorted(rules, key=attrgetter("rank")) for each in rule.find(evidence)]
