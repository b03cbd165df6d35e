"""Where the card holds evidence for each framework's topics, and what it lacks."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import date
from functools import cache
from importlib.resources import files
from typing import Any

import yaml

from reportgen.prose.statements import TITLES
from reportgen.topics import Results

# An analysis that ran but could judge nothing is no evidence.
_HOLDS: dict[str, Callable[[Results], object]] = {
    "run": lambda results: True,
    "model_hash": lambda results: results.model.sha256,
    "model_settings": lambda results: results.model.parameters,
    "profile": lambda results: results.profile,
    "checks": lambda results: any(check.status not in ("error", "skipped") for check in results.checks),
    "performance": lambda results: (
        results.performance and any(metric.low is not None for metric in results.performance.metrics.values())
    ),
    "groups": lambda results: any(
        sum(group.sufficient for group in breakdown.groups) > 1 for breakdown in results.groups
    ),
    "shap": lambda results: results.shap,
    "effects": lambda results: results.effects,
    "interactions": lambda results: (
        results.interactions or (results.pair_ranking and results.pair_ranking.pairs_ranked)
    ),
    "drift": lambda results: (
        results.drift
        and any(shift.status not in ("insufficient", "not_judged") for shift in results.drift.inputs)
    ),
    "periods": lambda results: (
        sum(
            bool(period.shifts) or bool(period.metrics.keys() - {"mean_prediction"})
            for period in results.periods
        )
        > 1
    ),
    "scenarios": lambda results: any(scenario.means for scenario in results.scenarios),
    "change": lambda results: results.change and not results.change.not_comparable,
}
_ON_PAGE_ONE = ("owner", "version")


@dataclass(frozen=True)
class Topic:
    name: str
    provisions: list[str]  # one for each framework, empty where it has none
    computed: list[str]
    stated: list[str]
    missing: list[str]


@dataclass(frozen=True)
class Coverage:
    as_of: date
    columns: list[tuple[str, int]]
    notes: list[str]
    topics: list[Topic]


@cache
def _mapping() -> Any:
    return yaml.safe_load((files("reportgen.templates") / "frameworks.yaml").read_text("utf-8"))


def _topic(entry: dict[str, Any], results: Results, sections: Collection[str]) -> Topic:
    computed, stated, missing = [], [], []
    for evidence in entry.get("computed", []):
        if evidence.get("only_with_dates") and not results.periods:
            continue
        if not _HOLDS[evidence["needs"]](results):
            missing.append(evidence["name"])
        elif evidence["section"] in sections:
            computed.append(evidence["name"])
        else:
            missing.append(f"{evidence['name']} (section left out)")
    absent = []
    for key in entry.get("declared", []):
        title = TITLES[key].lower()
        if not results.declared.get(key):
            absent.append(title)
        elif "purpose" in sections or (key in _ON_PAGE_ONE and "summary" in sections):
            stated.append(title)
        else:
            missing.append(f"{title} (section left out)")
    if absent:
        missing.append(f"{', '.join(absent)} (not provided)")
    provisions = [entry.get(framework, "") for framework in dict.fromkeys(results.frameworks)]
    return Topic(entry["topic"], provisions, computed, stated, missing + entry.get("outside", []))


def coverage(results: Results, sections: Collection[str]) -> Coverage:
    mapping = _mapping()
    chosen = [mapping["frameworks"][name] for name in dict.fromkeys(results.frameworks)]
    topics = [_topic(entry, results, sections) for entry in mapping["topics"]]
    return Coverage(
        as_of=mapping["as_of"],
        columns=[(each["short"], each["width"]) for each in chosen],
        notes=[f"{each['short']}: {each['note']}" for each in chosen],
        topics=[topic for topic in topics if any(topic.provisions)],
    )
