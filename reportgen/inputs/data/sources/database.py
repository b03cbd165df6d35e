"""SQL queries, streamed through a read-only transaction that is always rolled back."""

import hashlib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import quote, quote_plus

import numpy as np
import pyarrow as pa

from reportgen.config import Source
from reportgen.errors import ConfigError, DataError, ReportgenError
from reportgen.inputs.data.cells import from_objects
from reportgen.inputs.data.sources import staging
from reportgen.inputs.data.sources.base import Cells, Opened, Preview, key_of

if TYPE_CHECKING:
    from sqlalchemy import URL, Connection, CursorResult

T = TypeVar("T")
_READ_ONLY = {
    # The second setting holds if the query ends this transaction and starts another.
    "postgresql": ["SET TRANSACTION READ ONLY", "SET default_transaction_read_only = on"],
    "mysql": ["SET SESSION TRANSACTION READ ONLY"],
    "mariadb": ["SET SESSION TRANSACTION READ ONLY"],
    "oracle": ["SET TRANSACTION READ ONLY"],
}
_ASKS_FOR_ROWS = re.compile(r"(?>[\s(]|--[^\n]*|/\*.*?\*/)*+(select|with|values|table|from)\b", re.I | re.S)


@contextmanager
def open_query(query: str, source: Source) -> Iterator[Opened]:
    key = key_of(source)
    if not _ASKS_FOR_ROWS.match(query):
        raise ConfigError(f"`{key}.query` must only read. Start it with SELECT or WITH.")
    url = _url(source, key)
    with ExitStack() as stack:
        connection = _guarded(
            lambda: _connect(url, stack),
            url,
            f"Cannot connect to the database that {source.url_env} names",
            "Check the URL, and that its driver is installed and the server is up.",
        )
        # Passed as it stands: neither ":name" nor "%" is taken for a parameter.
        options = {"no_parameters": True, "stream_results": True}
        result = _guarded(
            lambda: connection.exec_driver_sql(query, execution_options=options),
            url,
            f"`{key}.query` failed",
            "It must be one statement that only reads.",
        )
        stack.callback(_quietly, result.close)
        if not result.returns_rows:
            raise DataError(f"`{key}.query` returns no rows. It must be one SELECT statement.")
        names = [str(name) for name in result.keys()]  # noqa: SIM118 (not a mapping)

        def read(needed: list[int], preview: Preview) -> Cells:
            digests = bytearray()
            cells = staging.stage(_chunks(result, names, digests, url, key), needed, preview, file=None)
            in_any_order = np.frombuffer(digests, dtype="S16")
            in_any_order.sort()
            digest = hashlib.sha256(repr(names).encode())
            digest.update(digests)
            return replace(cells, sha256=digest.hexdigest())

        yield Opened(source, "SQL query", "SQL", names, read)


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


def _connect(url: "URL", stack: ExitStack) -> "Connection":
    import sqlalchemy

    backend = url.get_backend_name()
    if backend == "sqlite" and url.database:
        file = url.database if "uri" in url.query else Path(url.database).absolute().as_uri()
        url = url.set(database=file).update_query_dict({"mode": "ro", "uri": "true"})
    connection = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).connect()
    stack.callback(_quietly, connection.close)
    stack.callback(_quietly, connection.rollback)
    for statement in _READ_ONLY.get(backend, []):
        connection.exec_driver_sql(statement)
    return connection


def _quietly(clean_up: Callable[[], None]) -> None:
    with suppress(Exception):  # a lost connection has nothing left to undo, and its error is already out
        clean_up()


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


def _chunks(
    result: "CursorResult[Any]", names: list[str], digests: bytearray, url: "URL", key: str
) -> Iterator[pa.Table]:
    while rows := _guarded(
        lambda: result.fetchmany(max(1, staging.CHUNK_CELLS // len(names))),
        url,
        f"The rows of `{key}.query` stopped coming",
        "No card is made from part of the data. Run it again.",
    ):
        columns = [_plain(column) for column in zip(*rows, strict=True)]
        for row in zip(*columns, strict=True):
            digests += hashlib.sha256(repr(row).encode()).digest()[:16]
        yield pa.table([from_objects(column) for column in columns], names)


def _plain(column: Sequence[Any]) -> Sequence[Any]:
    """Values that read the same in every session."""
    first = next((value for value in column if value is not None), None)
    if isinstance(first, memoryview):
        return [value and bytes(value) for value in column]
    if isinstance(first, datetime) and first.tzinfo is not None:
        return [value and value.astimezone(UTC) for value in column]
    return column
