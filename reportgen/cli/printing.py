"""Lines for a person. Users' text in them must not reorder or wipe the words around it."""

import logging
from collections.abc import Iterable

import typer

from reportgen.common import bidi


class WarningFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return bidi.for_terminal(f"Warning: {record.getMessage()}")


def say(lines: Iterable[str]) -> None:
    for line in lines:
        typer.echo(bidi.for_terminal(line))


def say_error(error: object) -> None:
    """An error may hold a line to paste, which must gain no marks."""
    typer.echo(f"Error: {bidi.without_controls(str(error))}", err=True)
