"""Matching names as people type them: other letter case, stray spaces, a space for an underscore."""

import re
import unicodedata
from collections.abc import Collection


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
