"""Which queries count as one statement that only reads. No database is asked."""

import pytest

from reportgen.common.errors import ConfigError
from reportgen.data.sources.statements import check_reads_only

READING = [
    ("postgresql", "(SELECT 1) UNION ALL (SELECT 2);\r\n-- done; really\r\n"),
    ("postgresql", "SELECT $$; DELETE$$, $a$ $$; $a$, E'it\\'s; so', 'C:\\' /* a /* b; */ c; */"),
    ("postgresql", 'SELECT update, "delete", t.into, copy, replace(a, b, c), comment FROM t'),
    ("postgresql", "TABLE loans"),
    ("postgresql", "VALUES (1, 2)"),
    ("postgresql", "SELECT a FROM t WHERE a OPERATOR(s.@-@) b AND 'delete' <%> t.update ORDER BY a USING >"),
    ("mysql", "SELECT INSERT(a, 1, 2, 'x'), 'it\\'s; so', `a;b` FROM t # into; it"),
    ("mariadb", "SELECT /*+ NO_ICP(t) */ a FROM t LIMIT 5 ROWS EXAMINED 100"),
    ("duckdb", "FROM 'a;b.parquet' SELECT * EXCLUDE (a)"),
    ("sqlite", "WITH RECURSIVE n(i) AS (VALUES (1) UNION SELECT i + 1 FROM n) SELECT [a;b] FROM n"),
    ("mssql", "SELECT TOP 5 [update], 'drop;' FROM t WITH (NOLOCK) OPTION (MAXDOP 1);"),
    ("oracle", "SELECT a FROM t START WITH a = 1 CONNECT BY PRIOR a = b"),
    ("hana", "SELECT a FROM t;"),
]
WRITING = [
    ("postgresql", "", "does not start"),
    ("postgresql", "EXPLAIN ANALYZE DELETE FROM t", "does not start"),
    ("postgresql", "SELECT 'C:\\'; DELETE FROM t --'", "several"),
    ("postgresql", "SELECT 1 /* /* */ ' */; DELETE FROM t --'", "several"),
    ("postgresql", "SELECT $$'$$; DELETE FROM t --'", "several"),
    ("postgresql", "SELECT 1 --\r; DELETE FROM t", "carriage return"),
    ("postgresql", "SELECT 'a", "never closed"),
    ("postgresql", "WITH a AS (UPDATE t SET x = 1 RETURNING x) SELECT * FROM a", "UPDATE"),
    (
        "postgresql",
        "WITH a AS (INSERT INTO t VALUES (1) RETURNING x) SELECT x FROM a ORDER BY x USING >",
        "IN",
    ),
    ("postgresql", "(SELECT 1 INTO t) UNION SELECT 2", "INTO"),
    ("postgresql", "SELECT public.dblink_exec ('DELETE FROM t')", "dblink_exec"),
    ("mysql", "SELECT 1--1; DELETE FROM t", "several"),
    ("mysql", "SELECT 1 /* /* */; DELETE FROM t -- */", "several"),
    ("mysql", "SELECT 1 /*!50000 INTO OUTFILE 'a' */", "would run"),
    ("mysql", "SELECT a FROM t INTO DUMPFILE 'a'", "INTO"),
    ("duckdb", "SELECT 1 /* /* */ ' */; COPY t TO 'a' --'", "several"),
    ("duckdb", "SELECT e'\\''; COPY t TO 'a' --'", "several"),
    ("duckdb", "SELECT MAP {#1: 2} FROM t; COPY t TO 'a' -- #}", "several"),
    ("mssql", "SELECT 1 DELETE FROM t", "DELETE"),
    ("mssql", "SELECT 1. DELETE FROM t", "DELETE"),
    ("mssql", "SELECT 1DELETE FROM t", "DELETE"),
    ("mssql", "SELECT 1 EXEC('DROP TABLE t')", "EXEC"),
    ("snowflake", "SELECT 1 ->> DROP TABLE t", "several"),
    ("hana", "SELECT $$'$$; DELETE FROM t --'", "semicolon"),
]


@pytest.mark.parametrize(("backend", "query"), READING)
def test_a_query_that_reads_is_accepted(backend, query, caplog):
    check_reads_only(query, backend, "data")
    assert not caplog.records


@pytest.mark.parametrize(("backend", "query", "reason"), WRITING)
def test_any_other_is_refused(backend, query, reason):
    with pytest.raises(ConfigError, match=rf"`data\.query` must only read, but it .*{reason}"):
        check_reads_only(query, backend, "data")
