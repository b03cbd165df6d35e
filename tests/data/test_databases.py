"""Queries, on SQLite, DuckDB, and a PostgreSQL and a MariaDB that these tests start."""

import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
import traceback
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest

from reportgen.common.errors import ConfigError, DataError
from reportgen.core.model import Input
from reportgen.data import peek_columns, source_sha256
from reportgen.data.sources import database
from tests.data.fakes import (
    Fake,
    assert_same,
    category,
    configure,
    number,
    read,
    read_reference,
    read_table,
    values,
)
from tests.support import lacking

PASSWORD = "s3cr3t/pa@ss"
IN_URL = "s3cr3t%2Fpa%40ss"
ROWS = [(key, key % 7 / 4, ["a:b", "50%"][key % 2]) for key in range(300)]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="module")
def postgres():
    """Its URL, without the driver."""
    psycopg = pytest.importorskip("psycopg")
    programs = sorted(Path("/usr/lib/postgresql").glob("*/bin")) or lacking("PostgreSQL")
    user = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs[-1] / program, "-D", "cluster", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        port = free_port()
        run("initdb", "-U", "auditor", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-sync")
        settings = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
        settings += " -c timezone=UTC"
        run("pg_ctl", "-l", "log", "-o", settings, "-w", "start")
        try:
            url = f"postgresql://auditor:{IN_URL}@127.0.0.1:{port}/postgres"
            with psycopg.connect(url) as db:
                db.execute("CREATE TABLE loans (key bigint, x float8, c text); CREATE SEQUENCE counter")
                db.cursor().executemany("INSERT INTO loans VALUES (%s, %s, %s)", ROWS)
            yield url
        finally:
            run("pg_ctl", "-m", "immediate", "-w", "stop")


@pytest.fixture(scope="module")
def mariadb():
    """Its URL, without the driver. MyISAM has no transactions, so no rollback hides a write."""
    pymysql = pytest.importorskip("pymysql")
    server = shutil.which("mariadbd", path=f"{os.environ['PATH']}:/usr/sbin") or lacking("MariaDB")
    with tempfile.TemporaryDirectory() as folder:
        address = f"{folder}/socket"
        options = [f"--datadir={folder}", f"--socket={address}", "--skip-networking", "--skip-grant-tables"]
        options += [
            "--skip-innodb",
            "--default-storage-engine=MyISAM",
            *["--user=root"] * (os.geteuid() == 0),
        ]
        with subprocess.Popen([server, "--no-defaults", *options], stderr=subprocess.DEVNULL) as process:
            try:
                while process.poll() is None and not Path(address).exists():
                    time.sleep(0.05)
                with pymysql.connect(unix_socket=address, user="auditor") as db, db.cursor() as cursor:
                    cursor.execute("CREATE DATABASE bank")
                    cursor.execute("CREATE TABLE bank.loans (`key` bigint, x double, c text)")
                    cursor.executemany("INSERT INTO bank.loans VALUES (%s, %s, %s)", ROWS)
                    cursor.execute("CREATE TABLE bank.flags (id int, flag bit(1), mask bit(12))")
                    cursor.execute("INSERT INTO bank.flags VALUES (0, 0, 32), (1, 1, 2049), (2, NULL, 0)")
                    cursor.execute("CREATE SEQUENCE bank.counter")
                yield f"mysql://auditor@/bank?unix_socket={address}"
            finally:
                process.kill()


# By SQLAlchemy's name for the driver: its server and its module.
DRIVERS = {
    "psycopg": ("postgres", "psycopg"),
    "psycopg2": ("postgres", "psycopg2"),
    "pg8000": ("postgres", "pg8000"),
    "pymysql": ("mariadb", "pymysql"),
    "mysqldb": ("mariadb", "MySQLdb"),
    "mysqlconnector": ("mariadb", "mysql.connector"),
}
POSTGRES, MYSQL = list(DRIVERS)[:3], list(DRIVERS)[3:]


@pytest.fixture(params=[*DRIVERS, "sqlite", "duckdb"])
def driver(request, monkeypatch):
    if request.param in DRIVERS:
        server, module = DRIVERS[request.param]
        pytest.importorskip(module)
        monkeypatch.setenv("WAREHOUSE", request.getfixturevalue(server).replace(":", f"+{request.param}:", 1))
    else:
        request.getfixturevalue(f"on_{request.param}")
    return request.param


@pytest.fixture
def on_duckdb(tmp_path, monkeypatch):
    pytest.importorskip("duckdb_engine")
    path = tmp_path / "warehouse.duckdb"
    with pytest.importorskip("duckdb").connect(path) as db:
        db.execute("CREATE TABLE loans (key bigint, x double, c text)")
        db.execute(f"INSERT INTO loans VALUES {', '.join(map(repr, ROWS))}")
    monkeypatch.setenv("WAREHOUSE", f"duckdb:///{path}")
    return path


@pytest.fixture
def on_postgres(postgres, monkeypatch):
    monkeypatch.setenv("WAREHOUSE", postgres.replace("postgresql", "postgresql+psycopg"))
    return postgres


@pytest.fixture
def on_sqlite(tmp_path, monkeypatch):
    path = tmp_path / "ware house#1.db"
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE loans (key, x, c)")
        db.executemany("INSERT INTO loans VALUES (?, ?, ?)", ROWS)
    monkeypatch.setenv("WAREHOUSE", f"sqlite:///{path}")
    return path


@pytest.fixture(params=["on_sqlite", "on_postgres"])
def on_either(request, small_chunks):
    request.getfixturevalue(request.param)


def ask(query, *inputs, **keys):
    return read(
        None,
        *(inputs or [number("x"), category("c", "a:b", "50%")]),
        query=query,
        url_env="WAREHOUSE",
        **keys,
    )


def source(query):
    return configure(query=query, url_env="WAREHOUSE").data


def assert_no_secret(raised):
    """Not in the message, nor in an exception that it chains, even a suppressed one."""
    error = raised.value
    while error is not None:
        assert not any(
            part in "".join(traceback.format_exception_only(error)) for part in ("s3cr3t", "pa@ss")
        )
        error = error.__cause__ or error.__context__


def test_nothing_depends_on_the_order_of_arrival(on_either):
    table = ask("SELECT * FROM loans ORDER BY key", id="key")
    shuffled = ask("SELECT * FROM loans ORDER BY random()", id="key")
    assert_same(table, shuffled)
    assert table.info == shuffled.info
    assert (table.info.source, table.info.rows) == ("SQL query", 300)
    assert table.column("x")[table.position_of("10")] == 0.75


def test_the_hash_needs_no_model_and_sees_every_value(on_either):
    sha256 = ask("SELECT * FROM loans").info.sha256
    assert source_sha256(source("SELECT * FROM loans ORDER BY x")) == sha256
    assert source_sha256(source("SELECT * FROM loans WHERE key > 0")) != sha256
    assert source_sha256(source("SELECT key + 1 AS key, x, c FROM loans")) != sha256


def test_rows_without_an_id_have_no_numbers(on_either):
    table = ask("SELECT x, c FROM loans ORDER BY random()")
    assert [table.name_of(at) for at in range(3)] == [0, 1, 2]
    with pytest.raises(DataError, match=r"Set `data\.id`"):
        table.position_of("0")


def test_the_query_is_passed_as_written(on_either):
    assert len(ask("-- monthly\n/* :a */ SELECT * FROM loans WHERE c LIKE '5%' OR c = ' :b %s ?';")) == 150
    assert peek_columns(source("SELECT c, x FROM loans")) == ["c", "x"]


def test_faulty_queries(on_either):
    with pytest.raises(DataError, match=r"`data\.query` failed: .*lones"):
        ask("SELECT * FROM lones")
    with pytest.raises(DataError, match="no rows in the result of"):
        ask("SELECT * FROM loans WHERE key < 0")
    with pytest.raises(DataError, match="'x' names 2 columns"):
        ask("SELECT x, c, key AS x FROM loans")


WRITES = [
    "DELETE FROM loans RETURNING x, c",
    "WITH one AS (SELECT 1) DELETE FROM loans RETURNING x, c",
    "WITH gone AS (DELETE FROM loans RETURNING *) SELECT * FROM gone",
    "SELECT * FROM loans; COMMIT; DELETE FROM loans; COMMIT",
    "SELECT * FROM loans; COMMIT; SET TRANSACTION READ WRITE; DELETE FROM loans; COMMIT",
    "SELECT ';' AS c, 1 AS x /* ; */; DROP TABLE loans -- ;",
    "SELECT * INTO spare FROM loans",
    "SELECT * FROM loans INTO OUTFILE '{file}'",
    "COPY loans TO '{file}'",
    "SELECT * FROM loans; COPY loans TO '{file}'",
    "ATTACH '{file}' AS other",
    "VACUUM INTO '{file}'",
    "PRAGMA user_version = 7",
]


def assert_nothing_is_written(queries, folder):
    before = {file: file.read_bytes() for file in folder.iterdir()}
    for query in queries:
        with pytest.raises((DataError, ConfigError), match=r"only read|one SELECT"):
            ask(query.format(file=folder / "spare"))
    assert len(ask("SELECT * FROM loans")) == 300
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


def test_a_query_cannot_write(driver, tmp_path):
    assert_nothing_is_written(WRITES, tmp_path)


def test_the_connection_cannot_write_whatever_the_parser_lets_through(driver, tmp_path, monkeypatch):
    monkeypatch.setattr(database, "check_reads_only", lambda *_: None)
    queries = [
        *WRITES[:3],
        "SELECT nextval('counter') AS x, c FROM loans",
        "SELECT nextval(counter) AS x, c FROM loans",
    ]
    if driver in MYSQL:
        queries.append("SELECT * FROM loans; SET SESSION TRANSACTION READ WRITE; COMMIT; DELETE FROM loans")
    if driver == "duckdb":
        queries.append(WRITES[3])
    assert_nothing_is_written(queries, tmp_path)


def test_sqlite_needs_no_parser(on_sqlite, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "sqlglot", None)
    assert_nothing_is_written(WRITES, tmp_path)
    monkeypatch.setenv("WAREHOUSE", f"duckdb:///{tmp_path / 'other'}")
    with pytest.raises(DataError, match=r"needs sqlglot\. Run: pip install 'reportgen\[sql\]'"):
        ask("SELECT 1")


def test_every_driver_reads_the_same_rows(driver, small_chunks):
    query = "/* ; */ SELECT * FROM loans WHERE c LIKE '5%' OR c IN ('; DELETE', ' :b %s ?'); -- that's all;"
    table = ask(query, id="key")
    assert sorted(table.column("x")) == sorted(x for _, x, c in ROWS if c == "50%")
    assert peek_columns(source("SELECT c, x FROM loans")) == ["c", "x"]


@pytest.mark.parametrize("driver", MYSQL, indirect=True)
def test_mysqls_bits_are_numbers(driver):
    table = ask("SELECT * FROM flags", category("flag", False, True), number("mask"), id="id")
    assert (values(table, "flag"), values(table, "mask")) == ([False, True, None], [32, 2049, 0])


@pytest.mark.parametrize("driver", DRIVERS, indirect=True)
def test_rows_are_streamed(driver, small_chunks, monkeypatch):
    """The last row fails on the server, so a driver that fetches all at once never gives the first."""
    fetched, plain = [], database._plain
    monkeypatch.setattr(database, "_plain", lambda *column: fetched.append(1) or plain(*column))
    query = "SELECT (SELECT a.x FROM loans b WHERE b.key = 0 OR a.key = 299) AS x, c FROM loans a"
    with pytest.raises(DataError, match=r"stopped coming: .*more than (one|1) row.* Mend the query"):
        ask(query)
    assert fetched


@pytest.mark.parametrize("driver", POSTGRES, indirect=True)
@pytest.mark.parametrize("kind", ["date", "timestamp", "timestamptz"])
def test_an_infinite_date(driver, kind):
    query = f"SELECT * FROM (VALUES (0, 'infinity'::{kind}), (1, '2024-01-31')) AS t(x, ends)"
    assert values(ask(query, number("x"), id="x"), "x") == [0, 1]
    with pytest.raises(DataError, match=r"'ends' .* holds 'infinity', which is not a date"):
        ask(query, Input("ends", "date"))
    table = ask(query, Input("ends", "date"), id="x", missing=["infinity"])
    assert values(table, "ends") == [None, datetime(2024, 1, 31)]


def test_a_reference_query_uses_the_same_database(on_sqlite):
    config = configure(query="SELECT * FROM loans", url_env="WAREHOUSE", reference={"query": "SELECT 1 AS x"})
    model = Fake((number("x"),))
    assert read_reference(config, model, read_table(config, model)).predictions.tolist() == [[1]]


def test_sqlite_is_neither_created_nor_changed(on_sqlite, tmp_path, monkeypatch):
    monkeypatch.setenv("WAREHOUSE", f"sqlite:///{tmp_path / 'absent.db'}")
    with pytest.raises(DataError, match="Cannot connect"):
        ask("SELECT 1")
    assert list(tmp_path.iterdir()) == [on_sqlite]


def test_sqlites_loose_types_do_not_depend_on_the_chunk(on_sqlite, small_chunks):
    mixed = "CASE WHEN key < 100 THEN NULL WHEN key < 200 THEN 1 WHEN key < 299 THEN 2.0 ELSE 'A1' END"
    tables = [
        ask(f"SELECT key, {mixed} AS x FROM loans ORDER BY key {way}", Input("x")) for way in ("", "DESC")
    ]
    assert_same(*tables)
    assert tables[0].column("x").value_counts().to_dict() == {"1": 100, "2": 99, "A1": 1}


def test_postgres_types(on_postgres):
    query = """SELECT 1.234::numeric AS a, 0.1::real AS b, true AS c, '2024-01-31'::date AS d, NULL::int AS e,
        '2024-01-31 09:00+09'::timestamptz AS f, 'ab'::char(4) AS g, 'NaN'::numeric AS h,
        '{"a": 1}'::json AS other, '00000000-0000-0000-0000-00000000002a'::uuid AS key"""
    table = ask(query, *map(Input, "abcdef"), category("g", "ab"), number("h"), id="key")
    row = table.take([0]).iloc[0]
    day = datetime(2024, 1, 31)
    assert row.dropna().to_dict() == {"a": 1.234, "b": 0.1, "c": True, "d": day, "f": day, "g": "ab"}
    assert table.name_of(0) == "00000000-0000-0000-0000-00000000002a"


def test_a_connection_lost_in_mid_read_gives_no_table(on_postgres, small_chunks, monkeypatch, caplog):
    import psycopg

    fetched, plain = [], database._plain

    def cut_after_some(column, is_bits):
        fetched.append(len(column))
        if len(fetched) == 10:
            with psycopg.connect(on_postgres) as db:
                readers = "backend_type = 'client backend' AND pid <> pg_backend_pid()"
                db.execute(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {readers}")
        return plain(column, is_bits)

    monkeypatch.setattr(database, "_plain", cut_after_some)
    with pytest.raises(DataError, match="stopped coming") as raised:
        ask("SELECT x, c FROM loans, generate_series(1, 1000)")
    assert sum(fetched) < 10_000  # rows were streamed, not all fetched at once
    assert_no_secret(raised)
    assert not caplog.records


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("auditor", "nobody", "password authentication failed"),
        (IN_URL, IN_URL + "2", "password authentication failed"),
        (IN_URL, PASSWORD, "with %40"),
        ("+psycopg", "+absent", "Cannot connect"),
        ("://", " ", "does not hold a SQLAlchemy URL"),
        ("@127.0.0.1:", "@127.0.0.1:s3cr3t", "does not hold a SQLAlchemy URL"),
        ("/postgres", f"/{IN_URL}", "does not exist"),
    ],
)
def test_no_password_reaches_an_error(on_postgres, monkeypatch, caplog, old, new, message):
    monkeypatch.setenv("WAREHOUSE", os.environ["WAREHOUSE"].replace(old, new))
    with pytest.raises(DataError, match=message) as raised:
        ask("SELECT * FROM loans")
    assert_no_secret(raised)
    assert "s3cr3t" not in caplog.text


def test_a_password_that_the_server_repeats_is_masked(on_postgres):
    with pytest.raises(DataError, match=r'integer: "\*\*\*"') as raised:
        ask(f"SELECT '{PASSWORD}'::int")
    assert_no_secret(raised)


def test_the_url_must_come_from_the_environment(monkeypatch):
    monkeypatch.delenv("WAREHOUSE", raising=False)
    with pytest.raises(DataError, match=r"WAREHOUSE.*is not set"):
        ask("SELECT 1")
    with pytest.raises(ConfigError, match=r"needs `data\.url_env`"):
        read(None, number("x"), query="SELECT 1")
