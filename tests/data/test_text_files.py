"""CSV and TSV as spreadsheets and databases save them."""

import bz2
import csv
import gzip
import hashlib
import io
import random
import subprocess
import sys

import pandas as pd
import pyarrow as pa
import pytest

from reportgen.common.errors import ConfigError, DataError
from reportgen.core.model import Input
from reportgen.data import peek_columns, source_sha256
from reportgen.data.sources import text
from tests.data.fakes import assert_same, category, configure, notes, number, read, values
from tests.support import ROOT

INPUTS = (number("income"), category("città", "São Paulo", "Zürich", "a, b"))
CLEAN = 'income,città,y\n1234.5,São Paulo,1\n-0.25,Zürich,2\n12000,"a, b",3\n'
SEMICOLONS = "income;città;y\n1234,5;São Paulo;1\n-0,25;Zürich;2\n12000;a, b;3\n"

SAME_TABLE = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no final line end": CLEAN.rstrip(),
    "blank lines": CLEAN.replace("\n", "\n\n"),
    "line of spaces": CLEAN.replace("1\n", "1\n   \n"),
    "rows of separators": CLEAN.replace("1\n", "1\n,,\n") + ",,\n, ,\n",
    "title": "Loans, March; all branches\n\n" + CLEAN,
    "title as wide as the table": "Loans,,\nExported by,me,today\n,,\n" + CLEAN,
    "title over decimal commas": "Loans, March\n" + SEMICOLONS,
    "title that names a column": "income\n" + CLEAN,
    "sep line": "sep=;\n" + SEMICOLONS,
    "totals": CLEAN + "Total,,6\n",
    "totals in German": SEMICOLONS + "Gesamtergebnis;;6\n",
    "totals with a count": CLEAN + "Total (3 rows):,,6\n",
    "decimal commas": SEMICOLONS,
    "thousands points": SEMICOLONS.replace("1234", "1.234").replace("12000", "12.000"),
    "thousands spaces": SEMICOLONS.replace("1234", "1\xa0234").replace("12000", "12 000"),
    "tabs": SEMICOLONS.replace(";", "\t"),
    "pipes": SEMICOLONS.replace(";", "|"),
    "all quoted": "".join('"' + line.replace(";", '","') + '"\n' for line in SEMICOLONS.splitlines()),
    "header in other case": CLEAN.replace("income,città,y", " INCOME ,Città , Y"),
    "decomposed accents": CLEAN.replace("ü", "u\u0308").replace("à", "a\u0300"),
    "levels in other case": CLEAN.replace("Zürich", " ZÜRICH "),
    "spaces after separators": SEMICOLONS.replace(";", "; ").replace("a, b", '"a, b"'),
    "data lines end in a separator": CLEAN.replace("\n", ",\n").replace("y,", "y"),
    "header ends in a separator": CLEAN.replace("y\n", "y,\n"),
    "more columns": 'y,x,città,x,income\n1,,São Paulo,"\n",1234.5\n2,,Zürich,,-.25\n3,,"a, b",,1.2e4\n',
    "gzip": gzip.compress(CLEAN.encode()),
    "bz2": bz2.compress(CLEAN.encode()),
    "bz2 in small blocks": bz2.compress(CLEAN.encode(), 1),
    "gzip in two parts": gzip.compress(CLEAN[:30].encode()) + gzip.compress(CLEAN[30:].encode()),
    "zstd": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
    "spaces after quotes": CLEAN.replace('b",', 'b"  ,'),
    "end-of-file mark": CLEAN + "\x1a",
    "gzipped utf-16": gzip.compress(CLEAN.encode("utf-16")),
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")},
}


@pytest.mark.parametrize("variant", SAME_TABLE)
def test_the_same_table_in_another_spelling(write, variant):
    table = read(write(SAME_TABLE[variant], "other.txt"), *INPUTS, target="y")
    assert values(table, "income") == [1234.5, -0.25, 12000]
    assert values(table, "città") == ["São Paulo", "Zürich", "a, b"]
    assert_same(table, read(write(CLEAN), *INPUTS, target="y"))


def test_what_is_skipped_is_counted(write):
    table = read(write("Loans\n\n" + CLEAN + ",,\n\nTotal,,6\n"), *INPUTS, target="y")
    assert [(note.rows, note.text) for note in table.info.notes] == [
        (1, "Skipped 1 line of text above the table."),
        (2, "Skipped 2 empty rows."),
        (1, "Skipped the last row, which holds totals."),
    ]


def test_a_level_called_total_is_data(write):
    table = read(write("oil,x\nTotal,1\nShell,2\nTotal,3\n"), number("x"))
    assert values(table, "x") == [1, 2, 3]


def test_a_row_is_not_empty_while_any_column_holds_something(write):
    assert values(read(write("who,x\na,1\nb,\nc,3\n"), number("x")), "x") == [1, None, 3]


@pytest.mark.parametrize(
    ("level", "encoding"), [("서울", "cp949"), ("東京", "cp932"), ("Łódź", "cp1250"), ("Москва", "cp1251")]
)
def test_windows_code_pages(write, level, encoding):
    table = read(write(f"city,x\n{level},1\nRome,2\n".encode(encoding)), category("city", level, "Rome"))
    assert values(table, "city") == [level, "Rome"]
    assert "encoding" in notes(table)


@pytest.mark.parametrize("encoding", ["mac_roman", "cp850"])
def test_another_encoding_needs_its_key(write, encoding):
    in_names = write(CLEAN.encode(encoding))
    in_levels = write(CLEAN.replace("città", "city").encode(encoding), "levels.csv")
    for path, inputs, keys in (
        (in_names, INPUTS, {}),
        (in_names, INPUTS[:1], {"groups": ["città"]}),
        (in_levels, [category("city", *INPUTS[1].levels)], {}),
        (in_levels, INPUTS[:1], {"target": "city", "classes": INPUTS[1].levels}),
    ):
        with pytest.raises(DataError, match=r"`data\.encoding`"):
            read(path, *inputs, **keys)
        assert len(read(path, *inputs, encoding=encoding, **keys)) == 3


@pytest.mark.parametrize("has_levels", [True, False])
@pytest.mark.parametrize(
    ("cities", "encoding"),
    [
        (["Forlì", "Cantù", "Cefalù"], "cp1252"),
        (["España", "Málaga", "León"], "cp1252"),
        (["£10k", "€5", "m²"], "cp1252"),
        (["Łódź", "Kraków", "Gdańsk"], "cp1250"),
        (["台北", "高雄", "新竹"], "cp950"),
    ],
)
def test_a_code_page_is_read_right_or_named(write, cities, encoding, has_levels):
    path = write(("city,x\n" + "".join(f"{city},1\n" for city in cities)).encode(encoding))
    wanted = category("city", *cities) if has_levels else category("city")
    try:
        table = read(path, wanted)
    except DataError as error:
        assert "`data.encoding`" in str(error)
        table = read(path, wanted, encoding=encoding)
    assert values(table, "city") == cities


def test_a_new_category_does_not_put_the_encoding_in_doubt(write):
    path = write("city,x\nZürich,1\nMünchen,2\n".encode("cp1252"))
    assert "unseen" in notes(read(path, category("city", "Zürich", "Köln")))


def test_the_first_accent_may_come_late(write):
    content = ("city,x\n" + "Rome,1\n" * 200_000 + "Zürich,2\n").encode("cp1252")
    table = read(write(content), category("city", "Rome", "Zürich"))
    assert table.column("city").value_counts().to_dict() == {"Rome": 200_000, "Zürich": 1}


def test_a_stated_encoding_is_used(write):
    path = write("city,x\nŁódź,1\n".encode("iso8859_2"))
    assert values(read(path, category("city"), encoding="latin2"), "city") == ["Łódź"]
    with pytest.raises(DataError, match=r"not utf-8.*data\.encoding"):
        read(path, category("city"), encoding="utf8")
    for unknown in ("klingon", "hex"):
        with pytest.raises(ConfigError, match="no known encoding"):
            read(path, category("city"), encoding=unknown)


def test_a_separator_inside_a_name_or_escaped_quotes(write):
    table = read(write("weight, kg\tb\n1,5\t2\n2,5\t3\n"), number("weight, kg"), number("b"))
    assert values(table, "weight, kg") == [1.5, 2.5]
    table = read(write('a,b\n"5\\" pipe, bent",2\n"z",3\n'), category("a"))
    assert values(table, "a") == ['5" pipe, bent', "z"]
    assert values(read(write('a,b\n5" pipe,2\nz,3\n'), category("a")), "a") == ['5" pipe', "z"]


def test_loose_quotes_within_a_line_are_read_as_pandas_reads_them(write):
    path = write('a\tb\n"Big" Joe\t1\n5" pipe\t2\nC:\\dir\\\t3\n')
    assert values(read(path, Input("a", "text")), "a") == pd.read_csv(path, sep="\t").a.tolist()


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_a_backslash_at_the_end_of_a_value_escapes_nothing(write, quoting):
    frame = pd.DataFrame({"a": ["C:\\", "D:\\"], "b": ["two\nlines", 'a "word"']})
    table = read(write(frame.to_csv(index=False, quoting=quoting)), Input("a", "text"), Input("b", "text"))
    assert {name: values(table, name) for name in frame} == frame.to_dict("list")


def test_a_missing_value_in_a_file_with_backslash_escapes_is_not_the_letter_n(write):
    path = write('a,flag\n"5\\" pipe",Y\n"z",\\N\n"C:\\\\New",N\n')
    table = read(path, Input("a", "text"), category("flag", "Y", "N"))
    assert (values(table, "a"), values(table, "flag")) == (['5" pipe', "z", "C:\\New"], ["Y", None, "N"])


def test_a_backslash_escape_that_comes_late_is_refused(write):
    with pytest.raises(DataError, match=r"Line 302 of data\.csv has a backslash before a quote"):
        read(write("a,b\n" + "x,1\n" * 300 + '"say \\"hi\\"",2\n'), Input("a", "text"))


def test_a_byte_order_mark_does_not_hide_the_first_quote(write):
    path = write('"a, b",1\nc,2\n'.encode("utf-8-sig"))
    assert values(read(path, Input("x", "text"), columns=["x", "y"]), "x") == ["a, b", "c"]


def test_a_long_value(write):
    assert values(read(write(f"a,b\n{'x' * 200_000},1\n"), number("b")), "b") == [1]


@pytest.mark.parametrize("sign", ["€", "±", "°C"])
def test_utf_8_with_few_words(write, sign):
    assert values(read(write(f"a,b\n1,{sign}\n"), Input("b", "text")), "b") == [sign]


@pytest.mark.parametrize(
    ("content", "columns", "expected"),
    [
        ("1,5;2,5\n3,5;4,5\n", ["a", "b"], [2.5, 4.5]),
        ("x|y,2,0\nx|z,4,0\n", ["a", "b", "c"], [2, 4]),
        ("x\t2\ty\nx\t4\ty,c\n", ["a", "b", "c"], [2, 4]),
        ("a,b\nx;y,2\nx;z,4\n", None, [2, 4]),
        ("weight, kg;b\n1,5;2\n2,5;4\n", None, [2, 4]),
        ("b\n2\n4\n", None, [2, 4]),
    ],
)
def test_the_separator_among_others(write, content, columns, expected):
    assert values(read(write(content), number("b"), columns=columns), "b") == expected


@pytest.mark.parametrize("top", ["", "|1x3 Cross validator\n", "age,job,y\n"])
def test_columns_names_a_file_without_a_header(write, top):
    path = write(top + "25, Private, a\n38, ?, b\n\n")
    table = read(path, number("age"), category("job", "Private"), columns=["age", "job", "y"])
    assert (values(table, "age"), values(table, "job")) == ([25, 38], ["Private", None])
    assert peek_columns(configure(path, columns=["age", "job", "y"]).data) == ["age", "job", "y"]


def test_columns_that_do_not_fit_the_file(write):
    with pytest.raises(DataError, match=r"gives 2 names, but data.csv has 3 columns"):
        read(write("1,2,3\n4,5,6\n"), number("a"), columns=["a", "b"])
    with pytest.raises(DataError, match="header, in another order"):
        read(write("b,a\n1,2\n"), number("a"), columns=["a", "b"])
    with pytest.raises(DataError, match=r"no header, name its columns in `data\.columns`"):
        read(write("1,2,3\n4,5,6\n"), number("a"))


def test_a_stated_separator_is_used(write):
    path = write("w;x;y;z,2\nw;x;y;z,4\n")
    with pytest.raises(DataError, match=r"`data\.separator`"):
        read(path, number("b"), columns=["a", "b"])
    assert values(read(path, number("b"), columns=["a", "b"], separator=","), "b") == [2, 4]
    table = read(write("1,5;2,5\n3,5;4,5\n"), number("b"), columns=["a", "b"], separator=";")
    assert values(table, "b") == [2.5, 4.5]
    assert values(read(write("a b\n1 2\n3 4\n"), number("b"), separator=" "), "b") == [2, 4]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("size", [1, 64, 4096])
def test_a_chunk_may_end_anywhere(write, monkeypatch, line_end, size):
    monkeypatch.setattr(text, "CHUNK_CHARACTERS", size)
    rng = random.Random(0)
    cells = ["".join(rng.choices('x,"\r\né', k=rng.randrange(9))) + "." for _ in range(80)]
    content = io.StringIO()
    writer = csv.writer(content, lineterminator=line_end, quoting=csv.QUOTE_ALL)
    writer.writerows([("a", "b"), *zip(cells[:40], cells[40:], strict=True)])
    table = read(write(content.getvalue()), Input("a", "text"), Input("b", "text"))
    assert (values(table, "a") + values(table, "b"), table.info.notes) == (cells, [])


@pytest.mark.parametrize("size", [1, 20, 4096])
@pytest.mark.parametrize("rest", ["", "\n", '\n5,x\n6,"y\n7,z\n'])
def test_a_stray_quote_late_in_a_file_swallows_no_rows(write, monkeypatch, size, rest):
    monkeypatch.setattr(text, "CHUNK_CHARACTERS", size)
    with pytest.raises(DataError, match=r"Line 304 of data\.csv has a quote that is never closed"):
        read(write("a,b\n" + "1,x\n" * 300 + '2,"two\nlines"\n3,"x' + rest), number("a"))


def test_a_faulty_line_in_a_later_chunk_keeps_its_number(write, small_chunks):
    with pytest.raises(DataError, match=r"Line 3004 of data\.csv has 1 field"):
        read(write("a,b\n\n \n" + "1,2\n" * 3000 + "3\n4,5\n"), number("a"))


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_process_ends_after_a_fault_early_in_a_long_file(write, encoding):
    path = write(("a,é\n" + "1,é\n" * 1000 + "1\n" + "1,é\n" * 12_000_000).encode(encoding))
    code = f"from tests.data.fakes import *; read({str(path)!r}, number('a'))"
    ended = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, timeout=60)
    assert (ended.returncode, "Line 1002" in ended.stderr) == (1, True)


def test_one_column(write):
    assert values(read(write("x\n1.5\n2\n"), number("x")), "x") == [1.5, 2]
    reviews = [f"film{number} flopped" for number in range(30)]
    assert values(read(write("\n".join(["x", *reviews])), Input("x", "text")), "x") == reviews


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "data.csv is empty"),
        ("\n \n", "data.csv is empty"),
        ("a,b\n", "no rows in data.csv"),
        ("a,b", "no rows in data.csv"),
        ("a,b\n,\n\n", "no rows in data.csv"),
        ("a,a,b\n1,2,3\n", "'a' names 2 columns of data.csv: numbers 1 and 2"),
        ("A,a ,b\n1,2,3\n4,5,6\n".replace("a ", "A "), "'a' names 2 columns"),
        ("a,b,c\n1,2,3\n4,5", "Line 3 of data.csv has 2 fields where the table has 3"),
        ("Title\n\na;b\n1;2\n\n1;2;3\n1;2\n", "Line 6 of data.csv has 3 fields"),
        ("a,b\nr1,1,2\nr2,3,4\n", "have 3 fields, but its header names 2"),
        ('a,b,c\n1,2,"x\n3,4,y\n5,6,z\n', "Line 2 of data.csv has a quote that is never closed"),
        ('a,b\n1,2\n3,"4', "Line 3 of data.csv has a quote that is never closed"),
        ('a,b,c\n1,2,"x\n3,4,y\n5,6,"z\n7,8,w\n', "Line 2 of data.csv has a quote that is never closed"),
        ('a,b,c\n1,2,"x\ny"\n3,4\n', "Line 4 of data.csv has 2 fields"),
        ("aa,b\n1,2\n", "needs the column 'a', which data.csv lacks. Did you mean 'aa'"),
        ("a,b\nkg,m\n1,2\n", "'kg' in data row 0"),
        (gzip.compress(b"a,b\n" + b"1,2\n" * 1000, mtime=0)[:-20], "damaged or cut short"),
        (b"PAR1\x15\x04\x15\x10 cut short", "not a whole Parquet file"),
        (b"PK\x03\x04 cut short", "cannot be read as a workbook"),
    ],
)
def test_a_faulty_file_gets_a_message_that_names_the_cause(write, tmp_path, content, message):
    with pytest.raises(DataError, match=message) as raised:
        read(write(content), number("a"), number("b"))
    assert str(tmp_path) not in str(raised.value)


def test_bytes_that_are_no_table(write):
    with pytest.raises(DataError, match=r"data.csv"):
        read(write(bytes(range(256)) * 40), number("a"))


def test_a_path_that_is_no_file(write, tmp_path):
    write("a\n1\n", "holdout.csv")
    with pytest.raises(DataError, match=r"holdot.csv, which does not exist. Did you mean 'holdout.csv'"):
        read(tmp_path / "holdot.csv", number("a"))
    (tmp_path / "empty").mkdir()
    with pytest.raises(DataError, match="in which there is no file"):
        read(tmp_path / "empty", number("a"))
    with pytest.raises(ConfigError, match="`path` or a `query`"):
        read(None, number("a"))


def test_glob_characters_in_a_name_are_plain(write):
    write("a,b\n9,9\n", "data1.csv")
    for name in ("data[1].csv", "data*.csv", "data?.csv", "it's 闭.CSV"):
        assert values(read(write("a,b\n1,2\n", name), number("a")), "a") == [1]


def test_the_hash_is_of_the_files_own_bytes(write):
    content = gzip.compress(CLEAN.encode())
    path = write(content, "data.csv.gz")
    info = read(path, *INPUTS).info
    assert info.sha256 == source_sha256(configure(path).data) == hashlib.sha256(content).hexdigest()
    assert (info.source, info.format, info.rows_read, info.rows) == ("data.csv.gz", "CSV", 3, 3)


@pytest.mark.parametrize("variant", ["title", "title over decimal commas", "sep line", "utf-16", "gzip"])
def test_names_are_found_without_a_model(write, variant):
    assert peek_columns(configure(write(SAME_TABLE[variant]), target="y").data) == ["income", "città", "y"]


def test_names_under_a_title_with_nothing_to_go_by(write):
    path = write("Loans\nBranch:;North\n\na;b;c;d;e;f\n1,5;2;3;4;5;6\n")
    assert peek_columns(configure(path).data) == list("abcdef")
    assert peek_columns(configure(write(",a,b,\n0,1,2,\n")).data) == ["Unnamed: 0", "a", "b"]


def test_arrow_and_the_csv_module_split_a_line_alike(write):
    rng = random.Random(0)
    cells = ["x" + "".join(rng.choices('a" \\\0é', k=5)) for _ in range(200)]
    cells += [f'"a,""b" {cell}' for cell in cells if '\\"' not in cell]
    content = "a,b\n" + "".join(f"{cell},1\n" for cell in cells)
    expected = [row[0] for row in csv.reader(content.splitlines()[1:])]
    for end in ("", "   \n"):  # Arrow refuses a line of spaces
        assert values(read(write(content + end), Input("a", "text"), encoding="utf-8"), "a") == expected


@pytest.mark.parametrize("levels", [["£10", "£20"], ["5 €", "none"], ["città", "però"], ["España", "Perú"]])
def test_a_western_file_is_read_by_the_models_categories(write, levels):
    path = write(("c,x\n" + "".join(f"{level},1\n" for level in levels)).encode("cp1252"))
    assert values(read(path, category("c", *levels)), "c") == levels
