"""Users' text as labels: on one line, short enough, and still distinct."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, pairwise

from reportgen.common import wording
from reportgen.common.wording import ELLIPSIS, Measure, longest
from reportgen.prose.text import clean
from reportgen.results import Estimate

# Latin-1 and the marks that charts add. The built-in font has them; a theme's font may not.
COMMON_CHARACTERS = frozenset(filter(str.isprintable, map(chr, range(256)))) | set("−–—\u2018’“”…≤≥€")


def uncommon_characters(shown: object) -> frozenset[str]:
    """The characters, anywhere in nested results, that a font may lack.

    >>> sorted(uncommon_characters({"âge": [1.5, "年\\n\\0"]}))
    ['年', '�']
    """
    text = re.sub(r"\\[xuU]", "\0", repr(shown))  # what `repr` escapes is drawn as a stand-in
    return frozenset(clean(text)) - COMMON_CHARACTERS


def shorten(text: str, room: float, measure: Measure = wording.width) -> str:
    return wording.shorten(clean(text), room, measure)


def shorten_all(texts: Sequence[str], room: float, measure: Measure = wording.width) -> list[str]:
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

    return longest(cut, len(line), room, measure)


def wrap(text: str, room: float, measure: Measure) -> list[str]:
    """At most two lines, broken after a word where there is one.

    >>> wrap("savings_account balance", 16, len)
    ['savings_account', 'balance']
    """
    text = clean(text)
    first = longest(lambda kept: text[:kept], len(text), room, measure)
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


def with_interval(estimate: Estimate, write: wording.Format) -> str:
    if estimate.value is None:
        return "too few rows"
    return wording.with_interval(estimate.value, estimate.low, estimate.high, write)
