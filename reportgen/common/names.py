"""Matching names as people type them: other letter case, stray spaces, a space for an underscore."""

import re
import unicodedata
from collections.abc import Collection, Sequence


def fold(name: str) -> str:
    """
    >>> fold("  Annual_Income ")
    'annual income'
    """
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFC", name).strip()).casefold()


def find(name: str, known: Collection[str]) -> str | None:
    """The known name that `name` is, or else the only one that it resembles.

    >>> find("AGE", ["age", "sex"]), find("AGE", ["age", "Age"]), find("Age", ["age", "Age"])
    ('age', None, 'Age')
    """
    if name in known:
        return name
    folded = fold(name)
    alike = [option for option in known if fold(option) == folded]
    return alike[0] if len(alike) == 1 else None


def find_label(written: str, labels: Sequence[str]) -> str | None:
    """The label that the author means, who may write 1 for 1.0.

    >>> find_label("1", ["0.0", "1.0"]), find_label("GOOD", ["bad", "good"]), find_label("2", ["a"])
    ('1.0', 'good', None)
    """
    number = as_number(written)
    equal = [label for label in labels if number is not None and as_number(label) == number]
    return find(written, labels) or (equal[0] if len(equal) == 1 else None)


def as_number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None
