"""Text files whose header is one field short, as R's `write.table` writes them."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml

from reportgen.common.errors import DataError
from reportgen.data import peek_columns
from tests.data.fakes import category, configure, notes, number, read, values

SHUFFLED = np.random.default_rng(0).permutation(900)[:30] + 1


def written(row_names, separator, quote):
    lines = [[f"{quote}{name}{quote}" for name in ("area", "kind", "price")]]
    for at, name in enumerate(row_names):
        lines.append([f"{quote}{name}{quote}", f"{50 + at % 7}.5", f"{quote}flat{quote}", str(900 + at)])
    return "".join(separator.join(line) + "\n" for line in lines)


@pytest.mark.parametrize("separator", ["\t", ",", " "])
@pytest.mark.parametrize(
    ("row_names", "quote"),
    [
        (range(1, 31), '"'),
        (range(2, 90, 3), ""),
        (SHUFFLED, '"'),
        ([f"house {n}" for n in SHUFFLED], '"'),
        ([f"house{n}" for n in SHUFFLED], ""),
    ],
)
def test_columns_are_those_that_pandas_reads(write, row_names, separator, quote):
    path = write(written(row_names, separator, quote))
    table = read(path, number("area"), category("kind"), number("price"))
    assert {name: values(table, name) for name in ("area", "kind", "price")} == pd.read_csv(
        path, sep=separator
    ).to_dict("list")
    assert "row name" in notes(table)
    if quote:
        assert peek_columns(configure(path).data) == ["Unnamed: 0", "area", "kind", "price"]


@pytest.mark.parametrize("header", ["area,price", "id,price"])
def test_where_the_unnamed_column_could_be_the_last_both_answers_work(write, header):
    firsts = sorted(SHUFFLED) if header.startswith("id") else SHUFFLED
    path = write(header + "\n" + "".join(f"{first},5,7\n" for first in firsts))
    with pytest.raises(DataError, match="have 3 fields, but its header names 2") as raised:
        read(path, number("price"))
    answers = [yaml.safe_load(line) for line in re.findall(r"columns: \[.*", str(raised.value))]
    assert [values(read(path, number("price"), **answer), "price") for answer in answers] == [
        [7] * 30,
        [5] * 30,
    ]


def test_a_spare_separator_is_not_a_row_name(write):
    assert values(read(write("month,x\n1,5,\n2,6,\n3,7,\n"), number("x")), "x") == [5, 6, 7]
