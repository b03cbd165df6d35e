"""`data.missing`: as a list for every column, or as a mapping that names them."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml

from reportgen.common.errors import DataError
from tests.data.fakes import Fake, configure, in_file_order, number, read, read_reference, read_table, values

INPUTS = number("income"), number("children")


def outcomes(table):
    return [None if np.isnan(value) else value for value in in_file_order(table, table.target)]


def test_a_mapping_touches_only_its_columns(write):
    path = write("Income,children,y,w\n0,0,0,1\n5,-1,2,1\n-1,1,0,1\n")
    table = read(path, *INPUTS, target="y", weight="w", missing={"income": 0, "children": [-1]})
    assert (values(table, "income"), values(table, "children")) == ([None, 5, -1], [0, None, 1])
    assert outcomes(table) == [0, 2, 0]
    with pytest.raises(DataError, match=r"`data\.missing` names 'incme'.*Did you mean 'Income'"):
        read(path, *INPUTS, missing={"incme": 0})


@pytest.mark.parametrize(
    ("labels", "listed", "keys", "kept"),
    [
        (["0", "2", "3"], "0", {}, [0, 2, 3]),
        (["0.00", "200", "300"], "0", {}, [0, 200, 300]),
        (["(1)", "0", "1"], "-1", {}, [-1, 0, 1]),
        (["99", "70", "12"], "99", {}, [99, 70, 12]),
        (["0", "1", "1"], "0", {"classes": ("0", "1")}, [0, 1, 1]),
        (["none", "some", "some"], "none", {"classes": ("None", "some")}, [0, 1, 1]),
        (["9", "1", "1"], "9", {"classes": ("a", "b"), "target_labels": {9: "a", 1: "b"}}, [0, 1, 1]),
    ],
)
def test_a_list_that_takes_an_outcome_asks_and_both_answers_work(write, labels, listed, keys, kept):
    path = write("income,children,y\n{listed},4,{}\n5,4,{}\n6,4,{}\n".format(*labels, listed=listed))
    with pytest.raises(DataError, match="also a value of the outcome 'y'") as raised:
        read(path, *INPUTS, target="y", missing=[listed], **keys)
    answers = [yaml.safe_load(line) for line in re.findall(r"missing: \{.*", str(raised.value))]
    tables = [read(path, *INPUTS, target="y", **answer, **keys) for answer in answers]
    assert list(map(outcomes, tables)) == [kept, [None, *kept[1:]]]
    assert [values(table, "income") for table in tables] == [[None, 5, 6]] * 2


@pytest.mark.parametrize(
    ("label", "classes"), [("-999", ()), ("9999", ()), ("open", ()), ("open", ("0", "1")), ("2", ("0", "1"))]
)
def test_a_list_takes_what_can_be_no_outcome(write, label, classes):
    path = write(f"income,children,y\n7,1,{label}\n5,1,0\n6,1,1\n")
    table = read(path, *INPUTS, target="y", missing=[label, "7"], classes=classes)
    assert (outcomes(table), values(table, "income")) == ([None, 0, 1], [None, 5, 6])


def test_a_blanked_weight_or_id_names_the_cause():
    frame = pd.DataFrame({"income": [3, 7], "children": 1, "n": [0, 1]})
    for role in ("weight", "id"):
        with pytest.raises(DataError, match=r"'n' .* a value that `data\.missing` lists"):
            read(frame, *INPUTS, missing=[0], **{role: "n"})


def test_a_reference_inherits_the_mapping_without_needing_the_target(write):
    data, older = write("income,children,y\n0,0,0\n1,1,1\n"), write("income,children\n0,0\n", "older.csv")
    model, keys = Fake(INPUTS), {"target": "y", "missing": {"income": 0, "y": 0}}
    config = configure(data, reference=older, **keys)
    table = read_table(config, model)
    reference = read_reference(config, model, table)
    assert (values(reference, "income"), values(reference, "children")) == ([None], [0])
    with pytest.raises(DataError, match=r"`data\.reference\.missing` names 'age'"):
        read_reference(
            configure(data, reference={"path": older, "missing": {"age": 0}}, **keys), model, table
        )
