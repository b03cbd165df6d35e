"""A library's failure as one message, with its remedy and without paths or passwords."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import pandas as pd

from reportgen.common.errors import ModelError, ReportgenError, listing
from reportgen.core.model import Input, Unsupported

OWN_ENVIRONMENT = (
    "Name the interpreter of the environment that saved the model in `model.python`, or in `init --python`."
)
_FOLDERS = re.compile(r"(?<![\w.<])(?:[A-Za-z]:)?(?:[/\\][^\s/\\'\"]+)+[/\\](?=[^\s/\\])")
_CREDENTIALS = re.compile(r"(?<=://)\S+(?=@)|\b(?:password|pwd|token|secret|api_?key)=\S+", re.IGNORECASE)
_CPP_PREFIX = re.compile(r"^(\[[\d:]+\] )?\S+\.(cc|cpp|h):\d+: ")


def without_secrets(text: str) -> str:
    return _FOLDERS.sub("", _CREDENTIALS.sub("***", text))


def describe(error: BaseException) -> str:
    """An error's first line, without folders or a C++ trace.

    >>> describe(OSError("[10:00:01] /build/src/tree.cc:12: no /home/me/model.bin.\\nStack trace:"))
    'OSError: no model.bin'
    """
    line = str(error).strip().partition("\n")[0]
    line = without_secrets(_CPP_PREFIX.sub("", line)).rstrip(". :")
    return f"{type(error).__name__}: {line[:300]}" if line else type(error).__name__


@contextmanager
def failing_as(what: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except (ReportgenError, Unsupported, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        raise ModelError(f"{what} ({describe(error)}). {remedy}") from error


def version_remedy(mismatches: Sequence[str]) -> str | None:
    return " ".join([*mismatches, OWN_ENVIRONMENT]) if mismatches else None


def scoring_remedy(error: BaseException, rows: pd.DataFrame, inputs: Sequence[Input]) -> str:
    """What to do about a model that failed on these rows."""
    if "nan" in str(error).lower() and (remedy := missing_values_remedy(rows)):
        return remedy
    numbers = rows.select_dtypes("float")
    if "inf" in str(error).lower() and (infinite := numbers.columns[np.isinf(numbers).any()].tolist()):
        return f"The rows have infinite values in {listing(infinite)}: cap them, or make them gaps."
    guessed = defaultdict(list)
    for wanted, (name, values) in zip(inputs, rows.items(), strict=False):
        if wanted.kind is None:
            guessed[{"f": "numbers", "M": "dates"}.get(values.dtype.kind, "text or categories")].append(name)
    read = "; ".join(f"{listing(names)} as {kind}" for kind, names in guessed.items())
    given = f"It was given {read}. " if read else ""
    return f"{given}Check that the data is of the kind that it was trained on."


def missing_values_remedy(rows: pd.DataFrame) -> str | None:
    if rows.notna().all(axis=None):
        return None
    incomplete = rows.columns[rows.isna().any()]
    return f"The rows have gaps in {listing(incomplete)}: fill them, or give the model an imputer."
