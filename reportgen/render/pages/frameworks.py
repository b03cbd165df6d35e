"""Where the card holds evidence for each framework's topics, and what it lacks."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Any

import yaml

from reportgen.render.pages.environment import BUILT_IN
from reportgen.render.pages.statements import TITLES
from reportgen.results import Results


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
    return yaml.safe_load((BUILT_IN / "frameworks.yaml").read_text("utf-8"))


def _topic(entry: dict[str, Any], results: Results, sections: Collection[str]) -> Topic:
    computed, stated, missing = [], [], []
    for evidence in entry.get("computed", []):
        if not getattr(results, evidence["needs"]):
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
        elif "purpose" in sections:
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
