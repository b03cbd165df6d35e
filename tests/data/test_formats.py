"""The same table gives the same numbers in every format."""

import sqlite3
from contextlib import closing
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from reportgen.common.errors import DataError
from reportgen.core.model import Input
from reportgen.data import peek_columns
from tests.data.fakes import assert_same, category, configure, number, read, values

INPUTS = (
    number("amount"),
    number("count"),
    number("nothing"),
    category("band", 10, 20, 30),
    category("code", "01", "02", "NA"),
    category("flag", False, True),
    category("answer", "true", "false"),
    Input("day", "date"),
    Input("free number"),
    Input("free word"),
    Input("remark", "text"),
)
KEYS = {
    "classes": ("bad", "good"),
    "target": "y",
    "weight": "w",
    "id": "key",
    "groups": ["sex", "age", "band"],
}


def generated(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.integers(30, 200))

    def with_missing(column):
        return pd.Series(column).mask(rng.random(rows) < rng.choice([0, 0.2]))

    return pd.DataFrame(
        {
            # A workbook keeps 15 digits.
            "amount": with_missing(
                np.round(rng.normal(size=rows) * 10.0 ** rng.integers(0, 7), rng.integers(1, 6))
            ),
            "count": rng.poisson(2, rows),
            "nothing": None,
            "band": with_missing(rng.choice([10, 20, 30], rows)).astype("category"),
            "code": with_missing(rng.choice(["01", "02", "NA"], rows)),
            "flag": with_missing(rng.random(rows) < 0.5).astype("boolean"),
            "answer": rng.choice(["true", "false"], rows),
            "day": with_missing(
                pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 9000, rows), "h")
            ),
            "free number": with_missing(rng.integers(0, 5, rows)),
            "free word": with_missing(rng.choice(["é", "b;c", 'say "a", then'], rows)),
            "remark": with_missing(rng.choice(["two\nlines", "fine"], rows)),
            "y": with_missing(rng.choice(["bad", "good"], rows)),
            "w": rng.integers(0, 8, rows) / 2,
            "key": rng.permutation(rows) + 10**12,
            "sex": with_missing(rng.choice(["f", "m"], rows)),
            "age": rng.integers(18, 90, rows),
        }
    ).astype({"day": pd.to_datetime(["2024-01-01"]).dtype})


@pytest.mark.parametrize("seed", range(4))
def test_every_format_gives_the_same_table(tmp_path, monkeypatch, small_chunks, seed):
    frame = generated(seed)
    expected = read(frame, *INPUTS, **KEYS)
    writers = {
        "a.csv": lambda rows, path: rows.to_csv(path, index=False),
        "b.csv.gz": lambda rows, path: rows.to_csv(
            path, sep=";", decimal=",", encoding="cp1252", date_format="%d.%m.%Y %H:%M"
        ),
        "c.tsv": lambda rows, path: rows.to_csv(
            path, sep="\t", encoding="utf-16", na_rep="NULL", index=False
        ),
        "d.parquet": lambda rows, path: rows.to_parquet(path, row_group_size=16),
        "e.xlsx": lambda rows, path: rows.to_excel(path, index=False, startrow=2, startcol=1),
    }
    for name, write in writers.items():
        write(frame.sample(frac=1, random_state=len(name)), tmp_path / name)
        assert_same(read(tmp_path / name, *INPUTS, **KEYS), expected)
    with closing(sqlite3.connect(tmp_path / "f.db")) as db:
        frame.to_sql("loans", db, index=False)
    monkeypatch.setenv("LOANS", f"sqlite:///{tmp_path / 'f.db'}")
    query = "SELECT * FROM loans ORDER BY amount"
    assert_same(read(None, *INPUTS, **KEYS, query=query, url_env="LOANS"), expected)


@pytest.mark.parametrize(
    ("column", "kind", "expected"),
    [
        (["01", "NA", None, np.nan], "categorical", ["01", "NA", None, None]),
        (pd.Categorical([20, 10, None, 10], categories=[30, 20, 10]), "categorical", [20, 10, None, 10]),
        (pd.cut([1, 5, 1, 1], [0, 2, 9]), "categorical", ["(0, 2]", "(2, 9]", "(0, 2]", "(0, 2]"]),
        (pd.array([1, None, 3, 4], "Int8"), "numeric", [1, None, 3, 4]),
        (pd.array([1, None, 3, 4], "double[pyarrow]"), "numeric", [1, None, 3, 4]),
        (np.array([0.5, np.nan, 3, 4], "float16"), "numeric", [0.5, None, 3, 4]),
        (pd.arrays.SparseArray([0, 0, 3, 0]), "numeric", [0, 0, 3, 0]),
        (pd.Series([1, 2.5, pd.NA, np.float32(4)], dtype=object), "numeric", [1, 2.5, None, 4]),
        ([Decimal("0.1"), None, Decimal("1.234"), Decimal(7)], "numeric", [0.1, None, 1.234, 7]),
        ([True, None, False, True], "categorical", [True, None, False, True]),
        ([1, "a", 2.5, None], "categorical", ["1", "a", "2.5", None]),
        ([date(2024, 1, 31), None, None, None], "date", [datetime(2024, 1, 31), None, None, None]),
    ],
)
def test_a_frames_own_types_are_trusted(column, kind, expected):
    table = read(pd.DataFrame({"x": column, "other": 1}), Input("x"))
    assert (table.features[0].kind, values(table, "x")) == (kind, expected)


def test_a_frame_with_numbers_for_names():
    frame = pd.DataFrame([[1.0, 2.0]])
    assert peek_columns(configure().data, frame) == ["0", "1"]
    assert values(read(frame, number("1")), "1") == [2]


def test_types_that_cannot_be_what_the_model_needs():
    with pytest.raises(DataError, match="has the type duration"):
        read(pd.DataFrame({"x": pd.to_timedelta([1], "D")}), Input("x"))
    with pytest.raises(DataError, match="a date where a number is needed"):
        read(pd.DataFrame({"x": pd.to_datetime(["2024-01-01"])}), number("x"))


def test_parquet_from_other_writers(tmp_path):
    columns = {
        "a.b": pa.array([Decimal("0.10"), None], pa.decimal128(9, 2)),
        "a": pa.array([{"b": 1}, {"b": 2}]),
        "word": pa.array([b"x", b"y"]),
        "day": pa.array([date(2024, 1, 31), None]),
    }
    pq.write_table(pa.table(columns), tmp_path / "data")
    table = read(tmp_path / "data", Input("a.b"), Input("word"), Input("day"))
    assert [values(table, f.name) for f in table.features] == [
        [0.1, None],
        ["x", "y"],
        [datetime(2024, 1, 31), None],
    ]
    with pytest.raises(DataError, match="has the type struct"):
        read(tmp_path / "data", Input("a"))


def test_only_the_needed_parquet_columns_are_read(tmp_path):
    path = tmp_path / "data.parquet"
    pd.DataFrame({"x": [1.0, 2.0], "other": ["a", "b"]}, index=[5, 3]).to_parquet(path)
    other = pq.read_metadata(path).row_group(0).column(1)
    with path.open("r+b") as file:
        file.seek(other.dictionary_page_offset)
        file.write(b"\xff" * other.total_compressed_size)
    assert values(read(path, number("x")), "x") == [1, 2]
    assert peek_columns(configure(path).data) == ["x", "other"]
    with pytest.raises(DataError, match="not a whole Parquet file"):
        read(path, Input("other"))


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def test_the_sheet_with_the_models_columns_is_read(tmp_path):
    path = tmp_path / "book.xlsx"
    rows = [["Loans"], [], ["X", "code"], [1.5, 20], ["NA", 20], [], ["2.5", "030"]]
    workbook(path, notes=[["read", "me"]], loans=rows)
    table = read(path, number("x"), category("code", "020", "030"))
    assert (values(table, "x"), values(table, "code")) == ([1.5, None, 2.5], ["020", "020", "030"])


def test_several_fitting_sheets_need_a_name(tmp_path):
    path = tmp_path / "book.xlsx"
    workbook(path, March=[["x"], [3]], April=[["x"], [4]])
    with pytest.raises(DataError, match=r"'March', 'April'\. Name one in `data\.sheet`"):
        read(path, number("x"))
    assert values(read(path, number("x"), sheet="april"), "x") == [4]
    with pytest.raises(DataError, match="Did you mean 'April'"):
        read(path, number("x"), sheet="Aprl")


def test_merged_and_faulty_cells(tmp_path):
    path = tmp_path / "book.xlsx"
    rows = [[], [None, "region", "x"], [None, "north", 1], [None, None, 2], [None, None, "#DIV/0!"]]
    book = workbook(path, loans=rows)
    book["loans"].merge_cells("B3:B4")
    book.save(path)
    with pytest.raises(DataError, match="'#DIV/0!' in data row 2"):
        read(path, number("x"))
    assert values(read(path, category("region")), "region") == ["north", "north", None]


@pytest.mark.parametrize("decimal", [None, ","])
def test_a_stored_number_keeps_its_value_among_text_with_decimal_commas(tmp_path, decimal):
    columns = {"a": [1.234, "NA", 2.345], "b": [0.5, "2,5", 1.234], "c": ["1.500", "2.000", "3.250"]}
    workbook(tmp_path / "book.xlsx", loans=[list(columns), *zip(*columns.values(), strict=True)])
    for source in (tmp_path / "book.xlsx", pd.DataFrame(columns), pd.DataFrame(columns, dtype="category")):
        table = read(source, *map(number, columns), decimal=decimal)
        assert [values(table, name) for name in columns] == [
            [1.234, None, 2.345],
            [0.5, 2.5, 1.234],
            [1500, 2000, 3250],
        ]


@pytest.mark.parametrize("dtype", [object, "category"])
def test_a_stored_number_among_categories_is_spelt_plainly(dtype):
    table = read(pd.DataFrame({"size": pd.Series([1.5, "large"], dtype=dtype)}), Input("size"))
    assert values(table, "size") == ["1.5", "large"]


def test_sparks_last_day_is_not_wrapped_round(tmp_path):
    days = [datetime(9999, 12, 31), datetime(1, 1, 1), datetime(2024, 1, 31)]
    pq.write_table(
        pa.table({"ends": days}), tmp_path / "a", use_deprecated_int96_timestamps=True, store_schema=False
    )
    assert pq.read_metadata(tmp_path / "a").schema.column(0).physical_type == "INT96"
    assert values(read(tmp_path / "a", Input("ends", "date")), "ends") == days


def test_what_only_pandas_stores_is_read_alike_from_parquet(tmp_path):
    months = pd.PeriodIndex(["2024-01", None, "2024-03"], freq="M")
    columns = {
        "month": months,
        "band": pd.arrays.IntervalArray.from_breaks([0, 2, 9, 10]),
    }
    frame = pd.DataFrame(columns, index=pd.RangeIndex(100, 106, 2, name="Loan"))
    frame.to_parquet(tmp_path / "a")
    for source in (frame, tmp_path / "a"):
        table = read(source, *map(Input, columns), id="loan")
        assert values(table, "month") == ["2024-01", None, "2024-03"]
        assert values(table, "band") == ["(0, 2]", "(2, 9]", "(9, 10]"]
        assert sorted(map(table.name_of, range(3))) == ["100", "102", "104"]
    pq.write_table(pq.read_table(tmp_path / "a").slice(1), tmp_path / "part")
    with pytest.raises(DataError, match="'loan', which is not a column"):
        read(tmp_path / "part", Input("month"), id="loan")
