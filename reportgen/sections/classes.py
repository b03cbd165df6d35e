"""Which of a model's classes get charts of their own, and which a colour."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from reportgen.charts.spec import COLORED_CLASSES
from reportgen.topics import Results

DETAILED_CLASSES = 3
_Key = TypeVar("_Key", bound=Hashable)
_Item = TypeVar("_Item")


def _by_frequency(results: Results) -> list[str | None]:
    shares = results.profile.class_shares if results.profile else {}
    return sorted(results.model.outputs, key=lambda output: -shares.get(output or "", 0))


def detailed_classes(results: Results) -> list[str | None]:
    """The most frequent first. A binary model or a regression has its one output."""
    return _by_frequency(results)[:DETAILED_CLASSES]


def colored_first(results: Results) -> list[str | None]:
    """All outputs in the model's order, but those that get a colour before the rest."""
    colored = _by_frequency(results)[:COLORED_CLASSES]
    return sorted(results.model.outputs, key=lambda output: output not in colored)


def grouped(
    items: Iterable[_Item], subject: Callable[[_Item], _Key], size: Callable[[_Item], float] = lambda item: 0
) -> dict[_Key, list[_Item]]:
    """Results that exist once for each class, by their subject. The PDF shows the first, the largest."""
    by_subject = defaultdict(list)
    for item in items:
        by_subject[subject(item)].append(item)
    return {key: sorted(each, key=size, reverse=True) for key, each in by_subject.items()}
