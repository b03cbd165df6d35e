"""Opens a connection that only reads, as far as each database and driver allows."""

import sqlite3
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sqlalchemy import URL, Connection

MYSQL = ("mysql", "mariadb")
_READ_ONLY = {
    "postgresql": [
        "SET TRANSACTION READ ONLY",
        "SET default_transaction_read_only = on",
        "SET standard_conforming_strings = on",  # so the server ends a quoted text where the parser did
    ],
    **{backend: ["SET SESSION TRANSACTION READ ONLY"] for backend in MYSQL},
    "oracle": ["SET TRANSACTION READ ONLY"],
}
_POSTGRES_DATES = (1082, 1114, 1184)  # date, timestamp, timestamptz


def connect(url: "URL", stack: ExitStack) -> "Connection":
    """`stack` rolls it back and closes it."""
    import sqlalchemy

    backend, driver = url.get_backend_name(), url.get_driver_name()
    arguments: dict[str, Any] = {}
    if backend == "sqlite" and url.database not in (None, "", ":memory:"):
        file = url.database if "uri" in url.query else Path(url.database or "").absolute().as_uri()
        url = url.set(database=file).update_query_dict({"mode": "ro", "uri": "true"})
    elif backend == "duckdb" and not (url.database or ":memory:").startswith(":memory:"):
        arguments["read_only"] = True
    elif driver == "mysqldb":
        arguments["multi_statements"] = False
    elif driver == "mysqlconnector":
        from mysql.connector.constants import ClientFlag

        arguments["client_flags"] = [-ClientFlag.MULTI_STATEMENTS]
    engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool, connect_args=arguments)
    connection = engine.connect()
    stack.callback(quietly, connection.close)
    stack.callback(quietly, connection.rollback)
    for statement in _READ_ONLY.get(backend, []):
        connection.exec_driver_sql(statement)
    own: Any = connection.connection.driver_connection
    if isinstance(own, sqlite3.Connection):
        own.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # ATTACH and VACUUM INTO write other files
    elif driver == "psycopg":
        _keep_odd_dates_in_psycopg(own)
    elif driver == "psycopg2":
        _keep_odd_dates_in_psycopg2(own)
    return connection


def quietly(clean_up: Callable[[], object]) -> None:
    with suppress(Exception):  # a lost connection has nothing left to undo, and its error is already out
        clean_up()


def _keep_odd_dates_in_psycopg(connection: Any) -> None:
    """`infinity` and years that Python lacks stay text, as in pg8000, in place of failing the query."""
    import psycopg

    class Lenient(psycopg.adapt.Loader):
        def __init__(self, oid: int, context: Any = None) -> None:
            super().__init__(oid, context)
            usual: Any = psycopg.adapters.get_loader(oid, psycopg.pq.Format.TEXT)
            self._load = usual(oid, context).load

        def load(self, data: Any) -> Any:
            try:
                return self._load(data)
            except psycopg.DataError:
                return bytes(data).decode()

    for oid in _POSTGRES_DATES:
        connection.adapters.register_loader(oid, Lenient)


def _keep_odd_dates_in_psycopg2(connection: Any) -> None:
    """Likewise, in place of taking `infinity` for the year 9999."""
    from psycopg2 import extensions

    for oid in _POSTGRES_DATES:

        def load(text: str | None, cursor: Any, usual: Any = extensions.string_types[oid]) -> Any:
            is_usual = text is not None and text[4:5] == "-" and not text.endswith("BC")
            return usual(text, cursor) if is_usual else text

        extensions.register_type(extensions.new_type((oid,), "LENIENT_DATE", load), connection)
