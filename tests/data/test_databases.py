"""Queries, on SQLite and on a PostgreSQL that these tests start."""

import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
import traceback
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest

from reportgen.core.model import Input
from reportgen.errors import ConfigError, DataError
from reportgen.inputs.data import peek_columns, read_reference, read_table, source_sha256
from reportgen.inputs.data.sources import database
from tests.data.fakes import Fake, assert_same, category, configure, number, read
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
        run("pg_ctl", "-l", "log", "-o", settings, "-w", "start")
        try:
            url = f"postgresql://auditor:{IN_URL}@127.0.0.1:{port}/postgres"
            with psycopg.connect(url) as db:
                db.execute("CREATE TABLE loans (key bigint, x float8, c text); CREATE SEQUENCE counter")
                db.cursor().executemany("INSERT INTO loans VALUES (%s, %s, %s)", ROWS)
            yield url
        finally:
            run("pg_ctl", "-m", "immediate", "-w", "stop")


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


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM loans RETURNING x, c",
        "WITH one AS (SELECT 1) DELETE FROM loans RETURNING x, c",
        "WITH gone AS (DELETE FROM loans RETURNING *) SELECT * FROM gone",
        "SELECT * FROM loans; COMMIT; DELETE FROM loans",
        "SELECT nextval('counter') AS x, c FROM loans",
    ],
)
def test_a_query_cannot_write(on_either, query):
    with pytest.raises((DataError, ConfigError), match=r"only read|read-only"):
        ask(query)
    assert len(ask("SELECT * FROM loans")) == 300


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

    def cut_after_some(column):
        fetched.append(len(column))
        if len(fetched) == 10:
            with psycopg.connect(on_postgres) as db:
                readers = "backend_type = 'client backend' AND pid <> pg_backend_pid()"
                db.execute(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {readers}")
        return plain(column)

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
