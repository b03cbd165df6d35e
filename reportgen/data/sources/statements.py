"""Decides, before a query is sent, that it is one statement which only reads."""

import logging
from typing import TYPE_CHECKING, Any

from reportgen.common.errors import ConfigError, DataError

if TYPE_CHECKING:
    from sqlglot import Dialect

# SQLAlchemy's names of databases, where sqlglot has another.
_DIALECTS = {
    "postgresql": "postgres",
    "cockroachdb": "postgres",
    "mariadb": "mysql",
    "mssql": "tsql",
    "awsathena": "trino",
}
_OPENINGS = {"SELECT", "WITH", "VALUES", "TABLE", "FROM"}
# What can write from inside a statement that opens so.
_WRITING = {"INSERT", "UPDATE", "DELETE", "MERGE", "INTO", "UPSERT", "COPY"}
# SQL Server needs no semicolon between statements, and reserves the words that open one.
_STATEMENTS = _WRITING | {
    *("ALTER", "BACKUP", "BEGIN", "COMMIT", "CREATE", "DBCC", "DECLARE", "DENY", "DROP", "EXEC", "EXECUTE"),
    *("GRANT", "KILL", "RECONFIGURE", "RESTORE", "REVOKE", "ROLLBACK", "SET", "SHUTDOWN", "TRUNCATE"),
    *("UPDATETEXT", "WRITETEXT"),
}
# These exist to write, and do so past a read-only session.
_WRITING_FUNCTIONS = {
    *("DBLINK_EXEC", "LO_EXPORT", "PG_FILE_WRITE", "PG_FILE_UNLINK", "PG_FILE_RENAME"),
    *("POSTGRES_EXECUTE", "MYSQL_EXECUTE", "ENABLE_LOGGING", "ENABLE_PROFILING"),
}


def check_reads_only(query: str, backend: str, key: str) -> None:
    """`backend` is SQLAlchemy's name for the database."""
    try:
        import sqlglot
    except ImportError:
        if backend == "sqlite":  # its driver runs one statement, and its connection cannot write
            return
        raise DataError(f"`{key}.query` needs sqlglot. Run: pip install 'reportgen[sql]'") from None
    name = _DIALECTS.get(backend, backend)
    is_known = sqlglot.Dialect.get(name) is not None
    dialect = sqlglot.Dialect.get_or_raise(name if is_known else None)
    # PostgreSQL and DuckDB end a comment at a bare carriage return. MySQL and SQLite do not.
    if "\r" in query.replace("\r\n", ""):
        fault: str | None = "has a carriage return without a line feed"
    elif not is_known and ";" in query.rstrip().removesuffix(";"):
        fault = f"holds a semicolon, and reportgen does not know how {backend} quotes text"
    elif name == "mysql" and ("/*!" in query or "/*M!" in query):
        fault = "holds a comment that the server would run"
    elif name == "snowflake" and "->>" in query:
        fault = "chains several statements with ->>"
    else:
        fault = _fault(query, dialect, needs_semicolons=is_known and name != "tsql")
    if fault:
        raise ConfigError(f"`{key}.query` must only read, but it {fault}. Write one SELECT statement.")


def _fault(query: str, dialect: "Dialect", *, needs_semicolons: bool) -> str | None:
    from sqlglot import TokenType, exp
    from sqlglot.errors import TokenError

    try:
        tokens = dialect.tokenize(query.replace("{#", "(#"))  # to sqlglot alone, that opens a comment
    except TokenError:
        return "has a quote or a comment that is never closed"
    while tokens and tokens[-1].token_type == TokenType.SEMICOLON:
        tokens.pop()
    if any(token.token_type == TokenType.SEMICOLON for token in tokens):
        return "holds several statements"
    # As written, so that a quoted name or a text keeps its quotes and is no keyword.
    words = [query[token.start : token.end + 1].upper() for token in tokens]
    if next((word for word in words if word != "("), None) not in _OPENINGS:
        return "does not start with SELECT or WITH"
    called = {token.text.upper() for token, after in zip(tokens, words[1:], strict=False) if after == "("}
    if writing := called & _WRITING_FUNCTIONS:
        return f"calls {min(writing).lower()}"
    tree = _parse(tokens, query, dialect) if needs_semicolons else None
    if isinstance(tree, exp.Query | exp.Values) and not tree.find(exp.Command):
        node = tree.find(exp.DML, exp.DDL, exp.Into)
        return None if node is None else f"holds {node.key.upper()}"
    # No parser knows all of a database's syntax. Without a tree, no word that could write may occur.
    found = {word for before, word in zip(["", *words], words, strict=False) if before != "."}
    writing = found & _WRITING if needs_semicolons else set(words) & _STATEMENTS
    return f"holds {min(writing)} (if that is a name, quote it)" if writing else None


def _parse(tokens: list[Any], query: str, dialect: "Dialect") -> object:
    logger = logging.getLogger("sqlglot")  # it logs the text of what it does not know
    was_disabled, logger.disabled = logger.disabled, True
    try:
        return dialect.parser().parse(tokens, query)[0]
    except Exception:  # on syntax that it does not know, it raises more than its own errors
        return None
    finally:
        logger.disabled = was_disabled
