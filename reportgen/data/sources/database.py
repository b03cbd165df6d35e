"""SQL queries, streamed through a read-only transaction that is always rolled back."""

import hashlib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import quote, quote_plus

import numpy as np
import pyarrow as pa

from reportgen.common.errors import ConfigError, DataError, ReportgenError
from reportgen.config import Source
from reportgen.data.cells import from_objects
from reportgen.data.sources import staging
from reportgen.data.sources.base import Cells, Opened, Preview, key_of
from reportgen.data.sources.connecting import MYSQL, connect, quietly
from reportgen.data.sources.statements import check_reads_only

if TYPE_CHECKING:
    from sqlalchemy import URL, Connection

T = TypeVar("T")
_MYSQL_BIT = 16  # the type's code in the protocol


def open_query(query: str, source: Source, stack: ExitStack) -> Opened:
    key = key_of(source)
    url = _url(source, key)
    check_reads_only(query, url.get_backend_name(), key)
    connection = _guarded(
        lambda: connect(url, stack),
        url,
        f"Cannot connect to the database that {source.url_env} names",
        "Check the URL, and that its driver is installed and the server is up.",
    )
    cursor, names, bit_columns = _guarded(
        lambda: _execute(query, connection, stack),
        url,
        f"`{key}.query` failed",
        "It must be one statement that only reads.",
    )
    if not names:
        raise DataError(f"`{key}.query` returns no rows. It must be one SELECT statement.")

    def chunks(digests: bytearray) -> Iterator[pa.Table]:
        while rows := _guarded(
            lambda: cursor.fetchmany(max(1, staging.CHUNK_CELLS // len(names))),
            url,
            f"The rows of `{key}.query` stopped coming",
            "No card is made from part of the data. "
            "Mend the query or, if the connection was lost, run it again.",
        ):
            columns = [_plain(column, at in bit_columns) for at, column in enumerate(zip(*rows, strict=True))]
            for row in zip(*columns, strict=True):
                digests += hashlib.sha256(repr(row).encode()).digest()[:16]
            yield pa.table([from_objects(column) for column in columns], names)

    def read(needed: list[int], preview: Preview) -> Cells:
        digests = bytearray()
        cells = staging.stage(chunks(digests), needed, preview, is_file=False)
        in_any_order = np.frombuffer(digests, dtype="S16")
        in_any_order.sort()
        digest = hashlib.sha256(repr(names).encode())
        digest.update(digests)
        return replace(cells, sha256=digest.hexdigest())

    return Opened(source, "SQL query", "SQL", names, read)


def _url(source: Source, key: str) -> "URL":
    try:
        import sqlalchemy
    except ImportError:
        raise DataError(f"`{key}.query` needs SQLAlchemy. Run: pip install 'reportgen[sql]'") from None
    if source.url_env is None:
        raise ConfigError(
            f"`{key}.query` needs `{key}.url_env`: the environment variable that holds the URL."
        )
    written = os.environ.get(source.url_env, "").strip()
    if not written:
        raise DataError(
            f"The environment variable {source.url_env}, named in `{key}.url_env`, is not set. "
            "Set it to the database's SQLAlchemy URL."
        )
    with suppress(sqlalchemy.exc.ArgumentError, ValueError):  # their messages may quote the URL
        url = sqlalchemy.make_url(written)
        # A bare "@" in a password spills the rest of it into parts that drivers print.
        if url.password is None or "@" not in written.partition("://")[2].partition(":")[2].partition("@")[2]:
            return url
    raise DataError(
        f"{source.url_env} does not hold a SQLAlchemy URL. Write it as "
        "dialect+driver://user:password@host/name, with %40 for any other @."
    )


def _execute(query: str, connection: "Connection", stack: ExitStack) -> tuple[Any, list[str], set[int]]:
    """Something to `fetchmany` from, the columns' names, and the positions of MySQL's BIT columns."""
    cursor: Any
    if connection.dialect.driver == "mysqlconnector":  # through SQLAlchemy it fetches all rows at once
        cursor = connection.connection.cursor(buffered=False)
        stack.callback(quietly, cursor.close)
        cursor.execute(query)
        return cursor, [column[0] for column in cursor.description or []], set()  # it gives bits as numbers
    # Passed as it stands: neither ":name" nor "%" is taken for a parameter.
    options = {"no_parameters": True, "stream_results": True}
    cursor = connection.exec_driver_sql(query, execution_options=options)
    stack.callback(quietly, cursor.close)
    if not cursor.returns_rows:
        return cursor, [], set()
    names = [str(name) for name in cursor.keys()]  # noqa: SIM118 (not a mapping)
    if connection.dialect.name not in MYSQL or cursor.cursor is None:
        return cursor, names, set()
    return cursor, names, {at for at, of in enumerate(cursor.cursor.description) if of[1] == _MYSQL_BIT}


def _guarded(call: Callable[[], T], url: "URL", what: str, remedy: str) -> T:
    """Raise a driver's error as ours, without secrets, and outside `except` so that it is not chained."""
    try:
        return call()
    except ReportgenError:
        raise
    except Exception as error:
        cause = getattr(error, "orig", None) or error
        reason = _masked(str(cause), url).strip().partition("\n")[0].rstrip(".") or type(cause).__name__
    raise DataError(f"{what}: {reason}. {remedy}")


def _masked(text: str, url: "URL") -> str:
    secrets = [url.password or ""]
    for name, held in url.query.items():
        values = [held] if isinstance(held, str) else held
        if re.search("pass|pwd|secret|token|key|cred|connect", name, re.IGNORECASE):
            secrets += [*values, *re.findall(r"(?i)(?:pwd|password)=\{?([^;}]+)", ";".join(values))]
    spellings = {
        spelt for s in secrets if s for spelt in (s, quote(s, safe=""), quote_plus(s), repr(s)[1:-1])
    }
    for secret in sorted(spellings, key=len, reverse=True):
        text = text.replace(secret, "***")
    return re.sub(r"(?<![\w/])/(?:[^\s/'\"]+/)+", "", text)  # of a socket's or file's path, only the name


def _plain(column: Sequence[Any], is_bits: bool) -> Sequence[Any]:
    """Values that read the same in every session and through every driver."""
    first = next((value for value in column if value is not None and type(value) is not str), None)
    if isinstance(first, bytes) and is_bits:
        return [None if value is None else int.from_bytes(value) for value in column]
    if isinstance(first, memoryview | bytearray):
        return [bytes(value) if isinstance(value, memoryview | bytearray) else value for value in column]
    if isinstance(first, datetime) and first.tzinfo is not None:
        return [_in_utc(value) if isinstance(value, datetime) else value for value in column]
    return column


def _in_utc(moment: datetime) -> datetime:
    try:
        return moment.astimezone(UTC)
    except OverflowError:  # the last or first day that there is
        return moment.replace(tzinfo=UTC)
