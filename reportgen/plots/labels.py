"""Users' text as labels: on one line, short enough, and still distinct."""

import dataclasses
import os
import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, pairwise

from pydantic import BaseModel

from reportgen import wording
from reportgen.results import Estimate, Value

Measure = Callable[[str], float]
ELLIPSIS = "…"
_LONGEST = 400  # no label has room for more characters
_IN_EVERY_FONT = re.compile(r"[\x00-\xff−–—\u2018’“”…≤≥€]")


def clean(text: str) -> str:
    r"""One line, with a stand-in for each control character.

    >>> clean("a\nb\tc\x00"), clean(" ")
    ('a b c�', '(blank)')
    """
    line = " ".join(unicodedata.normalize("NFC", text).split())
    if not line.isprintable():
        line = "".join(c if c.isprintable() else "" if unicodedata.category(c) == "Cf" else "�" for c in line)
    return line or "(blank)"


def level(raw: Value) -> str:
    """A feature's value. A category that is called "missing" must not pass for a gap."""
    return f'"{raw}"' if raw == wording.MISSING else wording.value(raw)


def columns(text: str) -> int:
    """A text's width where no font is at hand: East Asian characters count twice."""
    return len(text) + (0 if text.isascii() else sum(unicodedata.east_asian_width(c) in "WF" for c in text))


def uncommon_characters(found: object) -> frozenset[str]:
    """The characters, anywhere in nested results, that an ordinary font may lack."""
    if isinstance(found, str):
        return frozenset() if found.isascii() and found.isprintable() else _uncommon(found)
    if isinstance(found, BaseModel) or dataclasses.is_dataclass(found):
        found = list(vars(found).values())
    elif isinstance(found, Mapping):
        found = [*found, *found.values()]
    if isinstance(found, list | tuple):
        return frozenset().union(*(uncommon_characters(x) for x in found if type(x) not in (float, int)))
    return frozenset()


def _uncommon(text: str) -> frozenset[str]:
    return frozenset(_IN_EVERY_FONT.sub("", clean(text)))


def shorten(text: str, room: float, measure: Measure) -> str:
    """Cut from the middle, since names often differ at either end.

    >>> shorten("average_balance_2024", 13, len)
    'average_…2024'
    """
    text = clean(text)
    if len(text) <= _LONGEST and measure(text) <= room:
        return text

    def cut(kept: int) -> str:
        tail = kept // 3
        return text[: kept - tail].rstrip() + ELLIPSIS + text[len(text) - tail :].lstrip()

    return _longest(cut, min(len(text) - 1, _LONGEST), room, measure)


def _longest(cut: Callable[[int], str], most: int, room: float, measure: Measure) -> str:
    return cut(bisect_right(range(1, most + 1), room, key=lambda kept: measure(cut(kept))))


def shorten_all(texts: Sequence[str], room: float, measure: Measure) -> list[str]:
    """Shorten labels that stand together, so that different ones stay different.

    >>> shorten_all([f"balance of the {kind} account in euros" for kind in ("current", "savings")], 16, len)
    ['balan…current a…', 'balan…savings a…']
    """
    short = {text: shorten(text, room, measure) for text in texts}
    for alike in _alike(short):
        lines = sorted({clean(text) for text in alike})
        shared = [0, *(len(os.path.commonprefix(pair)) for pair in pairwise(lines)), 0]  # noqa: RUF071
        differs_at = {line: max(shared[i : i + 2]) for i, line in enumerate(lines)}
        for text in alike:
            if short[text] != (line := clean(text)):
                short[text] = _showing(line, differs_at[line], room, measure)
    # What still looks alike differs in several places, or only in its spaces.
    for number, text in enumerate(chain(*_alike(short)), 1):
        mark = f" ({number})"
        short[text] = shorten(text, room - measure(mark), measure) + mark
    return [short[text] for text in texts]


def _alike(short: dict[str, str]) -> list[list[str]]:
    by_label = defaultdict(list)
    for text, label in short.items():
        by_label[label].append(text)
    return [texts for texts in by_label.values() if len(texts) > 1]


def _showing(line: str, position: int, room: float, measure: Measure) -> str:
    """The start of a line, and the word at `position`."""
    start = position
    while start > max(0, position - 4) and line[start - 1].isalnum():
        start -= 1

    def cut(kept: int) -> str:
        head = min(start, (kept + 1) // 3)
        end = start + kept - head
        return line[:head] + ELLIPSIS * (head < start) + line[start:end] + ELLIPSIS * (end < len(line))

    return _longest(cut, min(len(line), _LONGEST), room, measure)


def wrap(text: str, room: float, measure: Measure) -> list[str]:
    """At most two lines, broken after a word where there is one.

    >>> wrap("savings_account balance", 16, len)
    ['savings_account', 'balance']
    """
    text = clean(text)
    first = _longest(lambda kept: text[:kept], min(len(text), _LONGEST), room, measure)
    if first == text or not first:
        return [shorten(text, room, measure)]
    breaks = [match.end() for match in re.finditer(r"[ _/-]", text[: len(first) + 1])]
    ends = [end for end in breaks if len(text[:end].rstrip()) <= len(first) and 3 * end >= len(first)]
    end = ends[-1] if ends else len(first)
    return [text[:end].rstrip(), shorten(text[end:], room, measure)]


def wrap_all(texts: Sequence[str], room: float, measure: Measure) -> list[list[str]]:
    """Wrap labels that stand together, so that different ones stay different."""
    wrapped = [wrap(text, room, measure) for text in texts]
    if len({tuple(lines) for lines in wrapped}) == len(set(texts)):
        return wrapped
    # Two lines always hold this much, even when the first is broken early.
    return [wrap(text, room, measure) for text in shorten_all(texts, 1.25 * room, measure)]


def among(title: str, shown: int, of: int, which: str = "most frequent") -> str:
    """A title that admits to what is left out."""
    return title if shown == of else f"{title}: the {shown} {which}"


def with_interval(estimate: Estimate, write: wording.Format) -> str:
    if estimate.value is None:
        return "too few rows"
    if estimate.low is None or estimate.high is None:
        return write(estimate.value)
    return f"{write(estimate.value)} (95% interval {write(estimate.low)} to {write(estimate.high)})"
