"""What a Table promises: its order, its columns, the names of its rows, and its account of them."""

import errno
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from reportgen.common.errors import ConfigError, DataError, ModelError
from reportgen.core.model import Input
from reportgen.data import peek_columns, reading, scoring, storage
from tests.data.fakes import (
    Fake,
    assert_same,
    category,
    configure,
    in_file_order,
    notes,
    number,
    read,
    read_reference,
    read_table,
    values,
)

INPUTS = (number("x"), category("c", "red", "green", "blue"))


def sample(rows=500, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "x": rng.integers(0, 9, rows) / 4,
            "c": rng.choice(["red", "green", "blue"], rows),
            "y": rng.integers(0, 2, rows),
            "w": rng.integers(1, 3, rows),
            "g": rng.choice(["f", "m"], rows),
            "key": [f"k{row}" for row in range(rows)],
        }
    )


def test_every_array_describes_the_same_rows(small_chunks, monkeypatch):
    monkeypatch.setattr(scoring, "MOST_ROWS", 128)
    frame = sample()
    before = frame.copy()
    table = read(frame, *INPUTS, classes=("0", "1"), target="y", weight="w", exposure="w", groups=["g", "c"])
    source = frame.iloc[[table.name_of(at) for at in range(len(table))]].reset_index(drop=True)
    rows = source[["x", "c"]].astype({"c": "category"})
    pd.testing.assert_frame_equal(table.take(np.arange(500)), rows)
    np.testing.assert_array_equal(table.predictions, Fake(INPUTS, ("0", "1")).predict(rows))
    np.testing.assert_array_equal(table.decisions, table.predictions[:, 0] > 0.5)
    np.testing.assert_array_equal([table.target, table.weights, table.exposure], source[["y", "w", "w"]].T)
    assert table.column("g").tolist() == source.g.tolist()
    assert table.column("c").cat.categories.tolist() == ["blue", "green", "red"]
    pd.testing.assert_frame_equal(frame, before)


def test_neither_row_nor_column_order_changes_anything():
    frame, keys = sample(), {"target": "y", "weight": "w", "groups": ["g"], "id": "key"}
    table = read(frame, *INPUTS, **keys)
    shuffled = read(frame.sample(frac=1, random_state=1).iloc[:, ::-1], *INPUTS, **keys)
    assert_same(table, shuffled)
    assert table.info == shuffled.info
    assert read(frame.assign(y=1 - frame.y), *INPUTS, **keys).info.sha256 != table.info.sha256


def test_the_seed_changes_the_order_and_naming_rows_does_not():
    frame = sample()
    assert_same(read(frame, *INPUTS), read(frame, *INPUTS, id="key"), names=False)
    assert not np.array_equal(read(frame, *INPUTS).predictions, read(frame, *INPUTS, seed=1).predictions)


def test_the_order_is_the_same_in_every_release():
    frame = pd.DataFrame({"x": [0.0, 1, 2, np.nan, 1, 5], "c": ["red", "blue", None, "red", "blue", "green"]})
    table = read(frame, *INPUTS)
    assert [table.name_of(at) for at in range(6)] == [1, 5, 0, 2, 4, 3]


def test_the_first_rows_are_a_fair_sample_though_sorted_and_repeated():
    frame = pd.DataFrame({"x": np.r_[np.zeros(5000), np.arange(1, 5001)]})
    heads = np.array([read(frame, number("x"), seed=seed).column("x")[:400] for seed in range(25)])
    zeros = (heads == 0).sum(axis=1)
    assert stats.kstest(zeros, stats.norm(200, 9.8).cdf).pvalue > 0.01
    assert stats.kstest(heads[heads > 0], stats.uniform(0, 5000).cdf).pvalue > 0.01


def test_take_any_positions_from_any_thread(small_chunks):
    table = read(sample(20_000), *INPUTS)
    whole = pd.concat([table.column("x"), table.column("c")], axis=1)
    picks = [np.random.default_rng(size).integers(0, 20_000, size) for size in [0, 1, 3, 7, 500] * 8]
    with ThreadPoolExecutor(4) as pool:
        for positions, rows in zip(picks, pool.map(table.take, picks), strict=True):
            pd.testing.assert_frame_equal(rows, whole.iloc[positions].reset_index(drop=True))
    with pytest.raises(IndexError):
        table.take(np.array([20_000]))


def test_staged_data_has_no_name_on_disk(write, small_chunks, tmp_path, monkeypatch):
    path, folder = write(sample().to_csv()), tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    table = read(path, *INPUTS)
    assert (len(table.column("x")), list(folder.iterdir())) == (500, [])


def test_a_full_disk_gives_a_clear_error(small_chunks, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(storage.tempfile, "TemporaryFile", full)
    with pytest.raises(DataError, match=r"No space left on device.*TMPDIR"):
        read(sample(), *INPUTS)


@pytest.mark.parametrize("change", ["append", "same size and time", "replace", "remove", "undo"])
def test_a_file_that_changes_while_it_is_read_is_refused(write, monkeypatch, change):
    path = write("x\n1\n2\n")
    before, find_roles = path.stat(), reading.find_roles

    def meddle(*arguments):
        if change == "replace":
            write("x\n1\n3\n", "new.csv").replace(path)
        elif change == "remove":
            path.unlink()
        else:
            write({"append": "x\n1\n2\n3\n", "same size and time": "x\n1\n3\n", "undo": "x\n1\n2\n"}[change])
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns + (change == "undo")))
        return find_roles(*arguments)

    monkeypatch.setattr(reading, "find_roles", meddle)
    with pytest.raises(DataError, match="changed while it was being read"):
        read(path, number("x"))


def test_a_change_after_reading_does_not_reach_the_table(write):
    table = read(write("x\n1\n2\n"), number("x"))
    write("x\n7\n8\n")
    assert values(table, "x") == [1, 2]


def test_rows_are_numbered_without_titles_and_blank_lines(write):
    table = read(write("Title\n\nx,w\n10,1\n\n,\n11,0\n12,1\n"), number("x"), weight="w")
    assert table.column("x")[table.position_of("2")] == 12
    for text, message in [("1", "set aside"), ("3", "run from 0 to 2"), ("-1", "0 to 2"), ("k", r"data\.id")]:
        with pytest.raises(DataError, match=message):
            table.position_of(text)


def test_a_frames_rows_keep_their_places():
    table = read(pd.DataFrame({"x": [10, None, 12]}, index=[7, 7, 3]), number("x"))
    assert {table.name_of(at): x for at, x in enumerate(table.column("x"))} == {0: 10, 2: 12}
    assert table.name_of(table.position_of("2")) == 2


def test_ids_are_exact_text(write):
    ids = ["9007199254740993", "9007199254740992", "007", "7", "NA"]
    table = read(
        write("key,x\n" + "".join(f"{key},{x}\n" for x, key in enumerate(ids))), number("x"), id="key"
    )
    assert [table.column("x")[table.position_of(key)] for key in ids] == [0, 1, 2, 3, 4]
    assert [table.name_of(table.position_of(key)) for key in ids] == ids
    with pytest.raises(DataError, match="has no id '07'"):
        table.position_of("07")


@pytest.mark.parametrize(
    ("ids", "message"),
    [
        (["a", "b", "a"], "'a' in data row 2.*another row has too"),
        (["a", None, "b"], "nothing in data row 1"),
        ([9007199254740993, None, 1], "lost its last digits"),
    ],
)
def test_ids_must_be_present_and_unique(ids, message):
    with pytest.raises(DataError, match=message):
        read(pd.DataFrame({"key": ids, "x": 1}), number("x"), id="key")


def test_a_named_index_can_be_the_id():
    frame = pd.DataFrame({"x": [1.0, 2.0]}, index=pd.Index([17, 42], name="key"))
    table = read(frame, number("x"), id="key")
    assert table.column("x")[table.position_of("42")] == 2
    assert peek_columns(configure(id="key").data, frame) == ["x"]


@pytest.mark.parametrize("key", ["target", "weight", "exposure", "id", "groups"])
def test_a_column_that_the_config_names_must_exist(key):
    with pytest.raises(DataError, match=f"{key}` names 'keys'.*Did you mean 'key'"):
        read(sample(), *INPUTS, **{key: "keys"})


def test_roles_that_cannot_be():
    with pytest.raises(DataError, match="target 'X' is one of the model's inputs"):
        read(sample(), *INPUTS, target="X")
    with pytest.raises(ConfigError, match="one column twice"):
        read(sample(), *INPUTS, groups=["g", "G"])
    with pytest.raises(DataError, match="needs the column 'X'"):
        read(sample(), number("x"), number("X"))
    with pytest.raises(DataError, match="no rows in the data"):
        read(sample(0), *INPUTS)
    with pytest.raises(DataError, match=r"is empty\. Remove `data\.target`"):
        read(sample().assign(y=np.nan), *INPUTS, target="y")


@pytest.mark.parametrize("key", ["weight", "exposure"])
@pytest.mark.parametrize("bad", [-1, np.nan, np.inf])
def test_weights_and_exposure_start_at_zero(key, bad):
    with pytest.raises(DataError, match=f"in data row 1 .*{key} must be a number from 0 up"):
        read(pd.DataFrame({"x": 1, "w": [1, bad]}), number("x"), **{key: "w"})


def test_nothing_is_dropped_silently():
    frame = sample(100)
    frame = frame.assign(y=frame.y.astype(float), e=1.0)
    frame.loc[0:2, "w"], frame.loc[2:3, "e"] = 0, 0
    frame.loc[20:25, "c"], frame.loc[30:31, "y"] = "pink", np.nan
    strict = category("c", "red", "green", "blue", refuses_unseen=True)
    table = read(frame, number("x"), strict, target="y", weight="w", exposure="e")
    assert [(note.kind, note.column, note.rows) for note in table.info.notes] == [
        ("set_aside", "w", 3),
        ("set_aside", "e", 1),
        ("unseen_category", "c", 6),
        ("set_aside", "c", 6),
        ("no_target", "y", 2),
    ]
    assert (table.info.rows_read, table.info.rows, len(table)) == (100, 90, 90)
    assert (table.info.rows_unscored, len(table.dataset)) == (6, 96)
    assert (table.dataset.column("c") == "pink").sum() == 6
    assert "pink" not in table.column("c").cat.categories
    assert np.isnan(table.target).sum() == 2


def test_too_few_usable_rows_is_an_error():
    frame = pd.DataFrame({"c": ["red"] + ["pink"] * 5})
    with pytest.raises(DataError, match=r"Only 1 of the 6 rows.*'pink'"):
        read(frame, category("c", "red", refuses_unseen=True))
    with pytest.raises(DataError, match=r"Only 0 of the 6 rows.*weight is zero"):
        read(frame.assign(w=0), category("c"), weight="w")


def test_unseen_categories_are_named_unless_that_could_point_at_a_person():
    frame = pd.DataFrame({"c": ["red"] * 9 + ["pink"] * 7 + ["Ada Byron"]})
    table = read(frame, INPUTS[1])
    assert notes(table) == (
        "In 8 rows, 'c' holds a category unseen in training: 'pink' (7 rows), 1 other value not shown."
    )
    assert values(table, "c") == frame.c.tolist()
    for redact in (True, ["C"]):
        assert notes(read(frame, INPUTS[1], redact=redact)).endswith(": 2 values not shown.")
    ordinary = pd.concat([frame[:9]] * 10 + [frame[9:11]])
    assert notes(read(ordinary, INPUTS[1])).endswith(": 1 value not shown.")
    customers = pd.DataFrame({"c": ["red"] + [f"customer {n}" for n in range(30)] * 12})
    assert "customer" not in notes(read(customers, INPUTS[1]))


def test_a_redacted_value_stays_out_of_errors():
    for wanted in (number("x"), category("x", "a")):
        with pytest.raises(DataError) as raised:
            read(pd.DataFrame({"x": ["private"]}), wanted, redact=["x"])
        assert "private" not in str(raised.value)


def test_features_take_labels_from_the_config_and_names_from_the_model():
    frame = pd.DataFrame({"Net Income": [1.5, 2], "CODE": [2, 1], "a b_c": 0, "Sex": ["f", "m"]})
    table = read(
        frame,
        number("net_income"),
        number("code"),
        Input("a_b_c", "numeric", mangled=True),
        features=[
            {"name": "NET INCOME", "label": "Income", "unit": "€"},
            {"name": "Code", "categorical": True},
        ],
        labels={"SEX": "Sex at birth", "a_b_c": "ABC"},
        groups=["sex", "Code"],
    )
    assert [(f.name, f.label, f.kind, f.unit) for f in table.features + table.groups] == [
        ("net_income", "Income", "numeric", "€"),
        ("code", "code", "categorical", None),
        ("a b_c", "ABC", "numeric", None),
        ("sex", "Sex at birth", "categorical", None),
        ("code", "code", "categorical", None),
    ]
    assert table.column("code").cat.categories.tolist() == [1, 2]
    assert list(table.take(np.array([0]))) == ["net_income", "code", "a b_c"]


def test_showing_numbers_as_categories_changes_no_number():
    plain = read(sample(), *INPUTS)
    coded = read(sample(), *INPUTS, features=[{"name": "x", "categorical": True}])
    np.testing.assert_array_equal(plain.fingerprints, coded.fingerprints)
    np.testing.assert_array_equal(plain.predictions, coded.predictions)


def test_groups_take_their_kind_from_the_data(write):
    path = write(
        "x,age,zip,day,region,vip,faith\n1,31,02134,2024-01-31, NA,true,NA\n2,,10001,,EU,FALSE,Jain\n"
    )
    table = read(path, number("x"), groups=["age", "zip", "day", "region", "vip", "faith"])
    assert [(group.kind, values(table, group.name)) for group in table.groups] == [
        ("numeric", [31, None]),
        ("categorical", ["02134", "10001"]),
        ("date", [pd.Timestamp("2024-01-31"), None]),
        ("categorical", ["NA", "EU"]),
        ("categorical", [True, False]),
        ("categorical", [None, "Jain"]),
    ]


def test_a_reference_needs_only_inputs_and_reads_them_alike(write):
    model = Fake((number("x"), Input("code"), Input("flag"), category("n")))
    data = write("x,code,flag,n,y,w,g\n1.5,01,true,1,0,2,f\n-999,A1,false,2,1,1,m\n")
    older = write("N;flag;code;x\n2;0;A1;-999\n3;1;02;7\n1;1;01;1,5\n", "older.csv")
    config = configure(data, target="y", weight="w", groups=["g"], missing=["-999"], reference=older)
    table = read_table(config, model)
    reference = read_reference(config, model, table)
    assert (reference.features, reference.groups) == (table.features, ())
    assert (reference.target, reference.weights, reference.info.source) == (None, None, "older.csv")
    matched = np.isin(reference.fingerprints, table.fingerprints)
    assert in_file_order(reference, matched).tolist() == [True, False, True]
    only_digits = pd.DataFrame({"x": [1.5], "code": ["01"], "flag": [True], "n": [1.0], "w": [3]})
    weighted = read_reference(config, model, table, only_digits)
    assert (weighted.weights.tolist(), values(weighted, "code")) == ([3], ["01"])
    assert weighted.fingerprints[0] in table.fingerprints


def test_a_references_faults_name_its_own_keys(write):
    model = Fake((number("x"),))
    config = configure(write("x\n1\n"), reference=write("x;z\n1,234;1\n", "older.csv"))
    with pytest.raises(DataError, match=r"older\.csv.*`data\.reference\.decimal`"):
        read_reference(config, model, read_table(config, model))


def test_a_prediction_that_is_no_number_is_refused():
    class Overflowing(Fake):
        def predict(self, rows):
            return np.full((len(rows), 1), np.inf)

    with pytest.raises(ModelError, match="NaN or infinity"):
        read_table(configure(), Overflowing(INPUTS), sample())


def test_events_on_a_row_without_exposure_stop_the_run():
    frame = pd.DataFrame({"x": [1.0, 2, 3], "claims": [0, 2, 1], "years": [0, 0, 1.0]})
    with pytest.raises(DataError, match=r"data row 1 .*Give the 1 row like that an exposure"):
        read(frame, number("x"), target="claims", exposure="years")
