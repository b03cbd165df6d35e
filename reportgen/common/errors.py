"""Faults that the user can remedy. Each message names the file, key or column, and what to do."""

import os
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class ReportgenError(Exception):
    """Base of every fault that is reported as one message, without a traceback."""


class ConfigError(ReportgenError):
    """The config is malformed, or names something that does not exist."""


class LocatedConfigError(ConfigError):
    """Its message starts with the config file, and the line if it is known."""


class ModelError(ReportgenError):
    """The model cannot be loaded or does not predict."""


class DataError(ReportgenError):
    """The data cannot be read, or does not fit the model."""


class OutputError(ReportgenError):
    """A card cannot be drawn or written, or a stored run cannot be read."""


def reportable(error: Exception) -> ReportgenError:
    """Our own error as it is, or one line for a fault that no check foresaw."""
    if isinstance(error, ReportgenError):
        return error
    if os.environ.get("REPORTGEN_DEBUG"):
        return ReportgenError("".join(traceback.format_exception(error)))
    if isinstance(error, MemoryError):
        return ReportgenError("Out of memory. Lower `shap.rows` and `pdp.rows`, or use a larger machine.")
    if isinstance(error, OSError) and error.strerror:
        return ReportgenError(f"The system refused an operation: {error.strerror}. Remedy that, and rerun.")
    # Its text could hold a path or a password, so it is shown only on request.
    return ReportgenError(
        f"reportgen met a fault of its own ({type(error).__name__}). "
        "Rerun with REPORTGEN_DEBUG=1 for the details, and please report it."
    )


def listing(names: Iterable[object], most: int = 12) -> str:
    """Quote names for a message, cutting a long list short.

    >>> listing("abc", most=2)
    "'a', 'b' and 1 more"
    """
    quoted = [repr(str(name)) for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def suggest(name: str, known: Iterable[str]) -> str:
    """The remedy for a name that was not found.

    >>> suggest("Incme", ["age", "income"])
    "Did you mean 'income'?"
    """
    by_folded = {option.casefold(): option for option in known}
    close = get_close_matches(name.casefold(), by_folded, n=1)
    return (
        f"Did you mean {by_folded[close[0]]!r}?" if close else f"Choose from {listing(by_folded.values())}."
    )


@contextmanager
def about_challenger() -> Iterator[None]:
    """The challenger goes through the champion's code, whose messages name the champion's keys."""
    try:
        yield
    except ReportgenError as error:
        text = str(error).replace("`model.", "`challenger.").replace("`model`", "`challenger`")
        raise type(error)(f"Challenger: {text}") from error
