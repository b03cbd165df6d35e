"""Numbers, dates, levels and labels: what the model settles, and what is refused."""

from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from reportgen.common.errors import ConfigError, DataError
from reportgen.core.model import Input
from tests.data.fakes import category, in_file_order, notes, number, read, values

DATE = Input("x", "date")


@pytest.fixture
def cells(write):
    def cells(written, wanted, separator=",", **keys):
        lines = [f'"{cell}"{separator}{row}' for row, cell in enumerate(written)]
        return read(write("\n".join([f"x{separator}row", *lines])), wanted, **keys)

    return cells


def assert_identical(found, expected):
    assert [(type(value), value) for value in found] == [(type(value), value) for value in expected]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["1", " 2.5 ", "+3", "1e-3", ".5", "020"], [1, 2.5, 3, 0.001, 0.5, 20]),
        (["1", "", " ", "NA", "?", "n/a", "#N/A", "\\N", "NaN"], [1] + [None] * 8),
        (["1,5", "2", "NA"], [1.5, 2, None]),
        (["1,234.5", "1,000", "12"], [1234.5, 1000, 12]),
        (["1.234,5", "1.000", "12"], [1234.5, 1000, 12]),
        (["1,234,567", "1,000"], [1234567, 1000]),
        (["1.234.567", "1.000"], [1234567, 1000]),
        (["0,123", "1,234"], [0.123, 1.234]),
        (["1'234.5", "1’000", "12,34,567"], [1234.5, 1000, 1234567]),
        (["−5", "(1,200.50)", "7-"], [-5, -1200.5, -7]),
        (["1.234", "12.500"], [1.234, 12.5]),
        (["\uff13\uff11\uff0e\uff15", "2"], [31.5, 2]),
        (["TRUE", "false", "", "t"], [1, 0, None, 1]),
    ],
)
def test_numbers(cells, written, expected):
    assert values(cells(written, number("x")), "x") == expected


@pytest.mark.parametrize("mark", [".", ","])
def test_floats_come_back_to_the_last_bit(cells, mark):
    rng = np.random.default_rng(0)
    floats = [*(rng.normal(size=3000) * 10.0 ** rng.integers(-300, 300, 3000)).tolist(), 5e-324, 0.1 + 0.2]
    assert values(cells([repr(f).replace(".", mark) for f in floats], number("x")), "x") == floats


@pytest.mark.parametrize(("written", "separator"), [("1,234", ","), ("1,234", ";"), ("1.234", ";")])
def test_a_number_with_two_readings_stops(cells, written, separator):
    with pytest.raises(DataError, match=rf"'{written}' in data row 1.*data\.decimal"):
        cells(["7", written], number("x"), separator)
    for mark in ".,":
        table = cells(["7", written], number("x"), separator, decimal=mark)
        assert values(table, "x") == [7, 1.234 if mark in written else 1234]


@pytest.mark.parametrize(("other", "expected"), [("0,5", 1234), ("0.5", 1.234)])
def test_another_column_shows_the_decimal_mark(write, other, expected):
    assert values(read(write(f"x;z\n1.234;{other}\n"), number("x"), number("z")), "x") == [expected]


@pytest.mark.parametrize(
    "bad", ["about 3", "#DIV/0!", "12%", "$5", "1,2,3", "1.5.2", "0x10", "1_000", "--1", "F"]
)
def test_what_is_no_number_is_named(cells, bad):
    with pytest.raises(DataError) as raised:
        cells(["", "", bad], number("x"))
    assert f"{bad!r} in data row 2" in str(raised.value)


def test_both_decimal_marks_in_one_column_stop(cells):
    with pytest.raises(DataError, match="not a number"):
        cells(["1.5", "2,5"], number("x"))


def test_declared_missing_values(cells):
    table = cells(["-999", "-999.0", " unknown", "-9990", "1"], number("x"), missing=["-999", "unknown"])
    assert values(table, "x") == [None, None, None, -9990, 1]
    for column in ([-999, 1], [-999.0, 1.0]):
        assert values(read(pd.DataFrame({"x": column}), number("x"), missing=["-999"]), "x") == [None, 1]


@pytest.mark.parametrize("written", ["-9,999.00", "(9,999.0)", "−9999", "-9 999", "-9.999e3"])
def test_a_declared_missing_value_in_any_spelling_of_its_number(cells, written):
    assert values(cells([written, "1,200.5"], number("x"), missing=["-9999"]), "x") == [None, 1200.5]


def test_a_declared_missing_value_in_single_precision():
    missing = ["-999.9", "1e20", "99999999"]
    single = pd.DataFrame({"x": np.array([-999.9, 1e20, 1.5], "float32")})
    assert values(read(single, number("x"), missing=missing), "x") == [None, None, 1.5]
    assert values(read(pd.DataFrame({"x": [1e8]}), number("x"), missing=missing), "x") == [1e8]


def test_a_code_does_not_show_the_decimal_mark(write):
    path = write('x,answers\n1.234,"1,2"\n2.500,3\n')
    assert values(read(path, number("x"), category("answers", "1,2", "3")), "x") == [1.234, 2.5]
    with pytest.raises(DataError, match=r"data\.decimal"):
        read(write("x;grade\n1.234;1.1\n"), number("x"), category("grade", "1.1"))


@pytest.mark.parametrize(
    "written",
    [
        ["2024-01-31", "2024-02-03"],
        ["31/01/2024", "3/2/2024"],
        ["1/31/2024", "02/03/2024"],
        ["31.01.2024", "03.02.2024"],
        ["2024/01/31", "2024/2/3"],
        ["31 Jan 2024", "3 FEB 2024"],
        ["January 31, 2024", "February 3, 2024"],
        ["31JAN2024", "03FEB2024"],
        ["20240131", "20240203"],
        ["1/31/24", "2/3/24"],
        ["2024-01-31T00:00:00Z", "2024-02-03 00:00:00.000+01:00"],
        ["31/01/2024 00:00", "03/02/2024"],
        ["1/31/2024 12:00:00 AM", "2/3/2024 12:00 AM"],
    ],
)
def test_dates(cells, written):
    table = cells([*written, "", "NA"], DATE)
    assert values(table, "x") == [datetime(2024, 1, 31), datetime(2024, 2, 3), None, None]


def test_a_date_with_two_readings_stops(cells):
    written = ["01/01/2024", "01/02/2024 08:30"]
    with pytest.raises(DataError, match=r"'01/02/2024 08:30' in data row 1.*data\.date_format"):
        cells(written, DATE)
    assert values(cells(written, DATE, date_format="%d/%m/%Y"), "x")[1] == datetime(2024, 2, 1, 8, 30)
    assert values(cells(written, DATE, date_format="%m/%d/%Y"), "x")[1] == datetime(2024, 1, 2, 8, 30)
    with pytest.raises(ConfigError, match="date_format"):
        cells(written, DATE, date_format="%Q")


@pytest.mark.parametrize(
    "written", [["45306"], ["today"], ["2024-02-30"], ["31/01/2024", "01/31/2024"], ["2024131"]]
)
def test_what_is_no_date_is_named(cells, written):
    with pytest.raises(DataError, match=f"'{written[-1]}'.*not a date"):
        cells(written, DATE)


def test_zoned_times_keep_their_clock(cells):
    frame = pd.DataFrame({"x": pd.to_datetime(["2024-07-01 09:30"]).tz_localize("Asia/Seoul")})
    for table in (read(frame, DATE), cells(["2024-07-01 09:30:00+09:00"], DATE)):
        assert values(table, "x") == [datetime(2024, 7, 1, 9, 30)]
        assert "time zone" in notes(table)


@pytest.mark.parametrize(
    ("known", "written", "expected"),
    [
        (
            ("NA", "None", "null", "N/A"),
            ["NA", "None", "null", "N/A", ""],
            ["NA", "None", "null", "N/A", None],
        ),
        (("a", "b"), ["a", "NA", "?", " "], ["a", None, None, None]),
        ((" ?", " Private"), ["?", "Private", " Private"], [" ?", " Private", " Private"]),
        (("a", "A", "a "), ["a", "A", "a "], ["a", "A", "a "]),
        (("", "a"), ["", "a"], ["", "a"]),
        (("01", "02"), ["01", "02"], ["01", "02"]),
        (("01", "02"), ["1", "2.0"], ["01", "02"]),
        (("1", "01"), ["1", "01"], ["1", "01"]),
        (("1.1", "2"), ["1.1", "1.10"], ["1.1", "1.10"]),
        (("true", "false"), ["true", "FALSE"], ["true", "false"]),
        (
            (False, True),
            ["true", "FALSE", "1", "0", "t", "No", ""],
            [True, False, True, False, True, False, None],
        ),
        ((0, 1), ["True", "False"], [1, 0]),
        ((10, 20), ["10", "020", "20.0", "30", "NA"], [10, 20, 20, 30, None]),
        ((1.0, 2.5), ["1", "2,5"], [1.0, 2.5]),
        ((float(np.float32(0.1)), 2.0), ["0.1"], [float(np.float32(0.1))]),
        ((2**53, 2**53 + 1), [str(2**53 + 1), "", str(2**53)], [2**53 + 1, None, 2**53]),
        ((1, "x"), ["1", "x"], [1, "x"]),
    ],
)
def test_levels_take_the_models_spelling_and_type(cells, known, written, expected):
    table = cells(written, category("x", *known))
    found = table.column("x").cat
    levels = [*found.categories.tolist(), None]
    assert_identical([levels[code] for code in in_file_order(table, found.codes)], expected)


def test_a_level_that_resembles_two_matches_neither(cells):
    table = cells(["Ab", "AB", "ab"], category("x", "Ab", "AB"))
    assert values(table, "x") == ["Ab", "AB", "ab"]
    assert "unseen" in notes(table)


def test_loose_readings_are_counted(cells):
    table = cells(["a", "A", " a", "?", "NA", ""], category("x", "a"))
    assert "2 values matched a category of the model in another spelling" in notes(table)
    assert "2 values spelt '?', 'NA' counted as missing" in notes(table)


def test_no_level_matching_is_an_error(cells):
    with pytest.raises(DataError, match=r"holds '1', '2'; the model knows 'low', 'high'"):
        cells(["1", "2"], category("x", "low", "high"))
    with pytest.raises(DataError, match="'maybe' in data row 1"):
        cells(["true", "maybe"], category("x", False, True))


@pytest.mark.parametrize(
    ("written", "kind", "expected"),
    [
        (["1", "020", " ", "NA"], "numeric", [1.0, 20.0, None, None]),
        (["1,5", "2"], "numeric", [1.5, 2.0]),
        (["True", "false", ""], "categorical", [True, False, None]),
        (["a", "NA", "?", "1"], "categorical", ["a", None, "?", "1"]),
        (["(1)", "5-"], "categorical", ["(1)", "5-"]),
        (["2024-01-31"], "categorical", ["2024-01-31"]),
        (["", "NA"], "numeric", [None, None]),
    ],
)
def test_where_the_model_is_silent_text_is_read_as_pandas_would(cells, written, kind, expected):
    table = cells(written, Input("x"))
    assert table.features[0].kind == kind
    assert_identical(values(table, "x"), expected)


def test_categories_without_levels_keep_their_zeros(cells):
    assert values(cells(["01", "2"], category("x")), "x") == ["01", "2"]
    assert_identical(values(cells(["1", "2", ""], category("x")), "x")[:2], [1, 2])


def test_free_text_stays_text(cells):
    table = cells(["12", " two\nlines ", "NA"], Input("x", "text"))
    assert (table.features[0].kind, values(table, "x")) == ("text", ["12", " two\nlines ", None])


@pytest.mark.parametrize("flip", [False, True])
@pytest.mark.parametrize(
    ("early", "late", "wanted", "expected"),
    [
        ("01", "A1", Input("x"), ["01", "A1"]),
        ("01", "A1", category("x", "01", "A1"), ["01", "A1"]),
        ("1.234", "1.234,5", number("x"), [1234, 1234.5]),
        ("", "2.5", Input("x"), [None, 2.5]),
        ("01/02/2024", "13/02/2024", DATE, [datetime(2024, 2, 1), datetime(2024, 2, 13)]),
    ],
)
def test_a_type_does_not_depend_on_the_first_chunk(cells, small_chunks, early, late, wanted, expected, flip):
    step = -1 if flip else 1
    found = values(cells(([early] * 3000 + [late])[::step], wanted), "x")[::step]
    assert found == [expected[0]] * 3000 + [expected[1]]


def labels(write, written, classes, **keys):
    path = write("x,y\n" + "".join(f"{row},{label}\n" for row, label in enumerate(written)))
    table = read(path, number("x"), classes=classes, target="y", **keys)
    return in_file_order(table, np.nan_to_num(table.target, nan=-1)).tolist()


@pytest.mark.parametrize(
    ("classes", "written", "expected"),
    [
        (("<=50K", ">50K"), [" >50K.", " <=50K.", "?"], [1, 0, -1]),
        ((" <=50K", " >50K"), [" >50K.", "<=50K"], [1, 0]),
        (("0", "1"), ["1.0", "0", "", "TRUE", "1"], [1, 0, -1, 1, 1]),
        (("0.0", "1.0"), ["1", "0"], [1, 0]),
        (("False", "True"), ["true", "0", "t", "f"], [1, 0, 1, 0]),
        (("stay", "churn"), ["CHURN ", "stay"], [1, 0]),
        (("None", "Some"), ["None", "Some", "NA"], [0, 1, -1]),
    ],
)
def test_labels(write, classes, written, expected):
    assert labels(write, written, classes) == expected


def test_labels_that_match_no_class_show_both_sets(write):
    with pytest.raises(
        DataError, match=r"labels '1', '2', but the model's classes are '0', '1'.*target_labels"
    ):
        labels(write, ["1", "2"], ("0", "1"))
    assert labels(write, ["1", "2.0"], ("0", "1"), target_labels={"1": "0", "2": "1"}) == [0, 1]
    assert labels(write, ["Bad", "0"], ("0", "1"), target_labels={"bad": "1"}) == [1, 0]
    with pytest.raises(ConfigError, match="maps '2' to 'bad'"):
        labels(write, ["1", "2"], ("0", "1"), target_labels={"2": "bad"})
    with pytest.raises(ConfigError, match="is for classifiers"):
        labels(write, ["1", "2"], (), target_labels={"2": "1"})


def test_a_bad_label_stops_at_the_first_chunk(write, small_chunks):
    path = write("x,y\n1,maybe\n" + "1,no\n" * 5000 + "a line that would be refused\n")
    with pytest.raises(DataError, match="nothing matches 'maybe'"):
        read(path, number("x"), classes=("no", "yes"), target="y")


def test_a_doubt_in_the_first_chunk_waits_for_the_rest(write, small_chunks):
    table = read(write("x;y\n" + "1;1,234\n" * 3000 + "1;0,5\n"), number("x"), target="y")
    assert set(table.target) == {1.234, 0.5}
