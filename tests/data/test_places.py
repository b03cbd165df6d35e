"""Folders, globs, further formats, `where` and S3 give the figures of one plain CSV file."""

import hashlib
import json
import pickle
import socket
import subprocess
import sys
import time
import zipfile

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.linear_model import LogisticRegression

import reportgen
from reportgen import pipeline
from reportgen.cli.starter import write_starter
from reportgen.common.run_scope import run_scope
from reportgen.config.loading import load_config
from reportgen.runs.verification import verify

rng = np.random.default_rng(0)
ROWS = pd.DataFrame({"x": rng.integers(0, 50, 400) / 4, "year": rng.integers(2023, 2026, 400)})
ROWS = ROWS.assign(split=rng.choice(["train", "test"], 400), y=rng.binomial(1, ROWS.x / 13))
MODEL = LogisticRegression().fit(ROWS[["x", "year"]], ROWS.y)


@run_scope()
def read(folder, path, **keys):
    config = {"model": "unused", "data": {"path": path, "target": "y", **keys}, "groups": ["split"]}
    (folder / "card.yaml").write_text(yaml.safe_dump(config))
    loaded, given = load_config(folder / "card.yaml"), pipeline.InMemory(MODEL)
    return pipeline.prepare(loaded, pipeline.open_model(loaded, given, trust=False), given).table


def assert_holds(table, rows):
    found = zip(table.predictions[:, 0].round(12), table.target, table.column("split"), strict=True)
    own = MODEL.predict_proba(rows[["x", "year"]])[:, 1].round(12)
    assert sorted(found) == sorted(zip(own, rows.y, rows.split, strict=True))


def zipped(file):
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("export/rows.csv", ROWS.to_csv(index=False, sep=";", decimal=","))
        archive.writestr("__MACOSX/._rows.csv", "")


WRITERS = {
    "Feather": ROWS.to_feather,
    "JSON Lines": lambda file: ROWS.to_json(file, orient="records", lines=True),
    "Stata": lambda file: ROWS.to_stata(file, write_index=False),
    "SAS": lambda file: pytest.importorskip("pyreadstat").write_xport(ROWS, str(file), file_format_version=5),
    "CSV": zipped,
}


@pytest.mark.parametrize("format", WRITERS)
def test_formats(tmp_path, format):
    WRITERS[format](tmp_path / "rows")
    assert_holds(table := read(tmp_path, "rows"), ROWS)
    assert table.info.format == format


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b'[{"x": 1}]', "a JSON document"),
        (b"Obj\x01\x04", "Avro"),
        (b'{"x": 1}\n{"x": "a"}', "as JSON Lines"),
    ],
)
def test_other_formats_are_named(tmp_path, content, said):
    (tmp_path / "rows").write_bytes(content)
    with pytest.raises(reportgen.ReportgenError, match=said):
        read(tmp_path, "rows")


@pytest.fixture
def lake(tmp_path):
    ROWS.to_parquet(tmp_path / "lake", partition_cols=["split", "year"], basename_template="part-{i}.parquet")
    (tmp_path / "lake/_SUCCESS").touch()
    return tmp_path


@pytest.mark.parametrize(
    "path", ["lake", "lake/*/*/*.parquet", "lake/**", ["lake/split=test", "lake/split=train"]]
)
def test_a_partitioned_folder(lake, path):
    assert_holds(table := read(lake, path), ROWS)
    files = sorted(lake.glob("lake/**/*.parquet"))
    lines = [
        f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.relative_to(lake / 'lake')}\n"
        for file in files
    ]
    assert table.info.sha256 == hashlib.sha256("".join(lines).encode()).hexdigest()


def test_where_chooses_rows_by_columns_and_by_folders(lake):
    ROWS.to_csv(lake / "rows.csv", index=False)
    wanted = ROWS[(ROWS.split == "test") & (ROWS.year < 2025)]
    for path in ("lake", "rows.csv"):
        assert_holds(read(lake, path, where={"Split": "TEST", "year": [2023, 2024]}), wanted)
        with pytest.raises(reportgen.ReportgenError, match="is never 'tset'"):
            read(lake, path, where={"split": ["train", "tset"]})


def test_files_may_order_their_columns_differently_but_not_lack_one(tmp_path):
    ROWS[:100].to_csv(tmp_path / "a.csv", index=False)
    ROWS[100:].iloc[:, ::-1].to_csv(tmp_path / "b.csv", index=False)
    assert_holds(read(tmp_path, "*.csv"), ROWS)
    with pytest.raises(reportgen.ReportgenError, match=r"a\.csv twice"):
        read(tmp_path, ["a.csv", "*.csv"])
    ROWS[:3].assign(x=["1", "?!", "2"]).to_csv(tmp_path / "c.csv", index=False)
    with pytest.raises(reportgen.ReportgenError, match=r"data row 1 \(counted from 0\) of c\.csv"):
        read(tmp_path, "*.csv")
    ROWS.rename(columns={"x": "z"}).to_csv(tmp_path / "c.csv", index=False)
    with pytest.raises(reportgen.ReportgenError, match=r"c\.csv does not have .* lacks 'x' and adds 'z'"):
        read(tmp_path, "*.csv")


def test_a_delta_table_is_not_read_as_its_files(lake):
    (lake / "lake/_delta_log").mkdir()
    with pytest.raises(reportgen.ReportgenError, match="Delta Lake"):
        read(lake, "lake")


def test_polars_and_arrow_frames():
    polars = pytest.importorskip("polars")
    own = reportgen.analyze(MODEL, ROWS, "y").results.performance
    for frame in (polars.from_pandas(ROWS), polars.from_pandas(ROWS).to_arrow()):
        assert reportgen.analyze(MODEL, frame, "y").results.performance == own


SECRET = "dummy-secret-that-must-not-show"


@pytest.fixture
def store(monkeypatch):
    """A server of our own on loopback, with dummy credentials and no lookup of instance metadata."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    settings = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("AWS_ENDPOINT_URL_S3", raising=False)
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.1)
            from pyarrow import fs

            files = fs.S3FileSystem(
                endpoint_override=settings["AWS_ENDPOINT_URL"], region="us-east-1", allow_bucket_creation=True
            )
            files.create_dir("audit")
            yield files
        finally:
            server.kill()


def test_a_model_and_its_data_in_s3(store, lake):
    for file in lake.glob("lake/**/*.parquet"):
        with store.open_output_stream(f"audit/{file.relative_to(lake)}") as stream:
            stream.write(file.read_bytes())
    with store.open_output_stream("audit/model.pkl") as stream:
        stream.write(pickle.dumps(MODEL))
    assert_holds(read(lake, "s3://audit/lake/*/*/*.parquet"), ROWS)
    config = lake / "s3.yaml"
    write_starter(
        "s3://audit/model.pkl", "s3://audit/lake/", config, target="y", trust=True, python=None, lines=[]
    )
    card = reportgen.build(config, lake / "out", trust_model=True, pdf=False)
    assert json.loads(card.card_json)["data"]["sha256"] == read(lake, "lake").info.sha256
    assert all(each.holds for each in verify(card.folder, config))
    for file in filter(lambda each: each.is_file(), card.folder.rglob("*")):
        assert SECRET.encode() not in file.read_bytes() and b"127.0.0.1" not in file.read_bytes()
    with pytest.raises(reportgen.ReportgenError, match="the store does not have"):
        read(lake, "s3://audit/nothing.csv")


def test_outcomes_are_joined_through_duckdb(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DUCKDB_URL", "duckdb:///:memory:")
    rows = ROWS.reset_index(names="loan_id")
    rows.drop(columns="y").to_parquet("scored.parquet")
    rows[["loan_id", "y"]][::-1].to_csv("outcomes.csv", index=False)
    query = "SELECT * FROM 'scored.parquet' LEFT JOIN 'outcomes.csv' USING (loan_id)"
    assert_holds(read(tmp_path, None, query=query, url_env="DUCKDB_URL"), ROWS)
