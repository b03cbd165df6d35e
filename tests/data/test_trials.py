"""What a real model does not declare is found by trying it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from reportgen.common.errors import DataError, ModelError
from reportgen.data import score
from reportgen.models import adapt_model
from reportgen.pipeline import read_data, read_reference
from tests.data.fakes import configure, in_file_order, notes


def table_of(estimator, path, columns, **keys):
    config = configure(path, reference=path, **keys)
    model = adapt_model(estimator, config, columns=lambda: columns)
    model, dataset = read_data(config, model)
    table = score(dataset, model)
    reference = score(read_reference(config, model, dataset), model)
    np.testing.assert_array_equal(np.sort(reference.fingerprints), np.sort(table.fingerprints))
    return table


@pytest.mark.parametrize(
    ("written", "options"),
    [
        ([" a", " b", " c"], {"skipinitialspace": True}),
        ([" a", " b", " c"], {}),
        (["NA", "None", "c"], {"keep_default_na": False}),
        (["01", "02", "10"], {"dtype": {"c": str}}),
        (["01", "02", "10"], {}),
        ([" a", " ?", " c"], {"skipinitialspace": True, "na_values": "?"}),
        (["None", "NA", "c"], {"keep_default_na": False, "na_values": "NA"}),
    ],
)
def test_catboost_gets_its_categories_however_its_author_read_them(write, written, options):
    catboost = pytest.importorskip("catboost")
    path = write("x,c,y\n" + "".join(f"{row % 7},{written[row % 3]},{row % 3}\n" for row in range(90)))
    frame = pd.read_csv(path, **options).fillna("missing")
    model = catboost.CatBoostRegressor(
        20, cat_features=["c"], verbose=0, allow_writing_files=False, thread_count=1
    )
    model.fit(frame[["x", "c"]], frame.y)
    table = table_of(model, path, ["x", "c", "y"], target="y")
    np.testing.assert_array_equal(
        in_file_order(table, table.predictions[:, 0]), model.predict(frame[["x", "c"]])
    )


@pytest.mark.parametrize("trained_as", [float, int])
@pytest.mark.parametrize("codes", [[0, 1], [-1, 2, 10]])  # only a column of more than two has a table
@pytest.mark.parametrize("suffix", [".parquet", ".csv"])
def test_catboost_gets_its_codes_with_or_without_a_decimal_point(tmp_path, suffix, codes, trained_as):
    catboost = pytest.importorskip("catboost")
    frame = pd.DataFrame({"x": np.arange(90) % 7, "c": np.resize(codes, 90), "y": np.resize(codes, 90)})
    inputs = frame[["x", "c"]].assign(c=frame.c.astype(trained_as).astype(str))
    model = catboost.CatBoostRegressor(
        20, cat_features=["c"], verbose=0, allow_writing_files=False, thread_count=1
    )
    model.fit(inputs, frame.y)
    path = tmp_path / f"rows{suffix}"
    (frame.to_csv if suffix == ".csv" else frame.astype({"c": float}).to_parquet)(path, index=False)
    table = table_of(model, path, ["x", "c", "y"], target="y")
    np.testing.assert_array_equal(in_file_order(table, table.predictions[:, 0]), model.predict(inputs))
    assert not table.info.notes


@pytest.mark.parametrize(
    ("written", "effects"),
    [
        (["01", "02"], {"01": 1.0, "02": 2.0}),
        (["01", "02"], {1: 1.0, 2: 2.0}),
        (["true", "false"], {"true": 1.0, "false": 2.0}),
        (["true", "false"], {True: 1.0, False: 2.0}),
        (["NA", "EU"], {"NA": 1.0, "EU": 2.0}),
        (["a ", "b"], {"a": 1.0, "b": 2.0}),
    ],
)
def test_a_function_gets_the_spelling_that_it_knows(write, written, effects):
    def predict(rows):
        return np.array([effects.get(value, 0.0) for value in rows["c"]])

    table = table_of(predict, write(f"x,c\n1,{written[0]}\n2,{written[1]}\n"), ["x", "c"])
    assert in_file_order(table, table.predictions[:, 0]).tolist() == [1, 2]


def test_one_gap_word_as_a_level_makes_the_others_levels(write):
    def predict(rows):
        return np.where(rows["c"].isna(), 1.0, np.where(rows["c"] == "None", 2.0, 0.0))

    table = table_of(predict, write("x,c\n1,a\n2,\n3,None\n4,null\n"), ["x", "c"])
    assert in_file_order(table, table.predictions[:, 0]).tolist() == [0, 1, 2, 0]


def test_a_model_that_reads_any_text_gets_it_as_pandas_would(write):
    def predict(rows):
        return np.array([len(value) if isinstance(value, str) else -1.0 for value in rows["c"]])

    table = table_of(predict, write("x,c\n1, ab\n2,NA\n"), ["x", "c"])
    assert in_file_order(table, table.predictions[:, 0]).tolist() == [3, -1]


def test_text_becomes_dates_where_the_model_needs_them(write):
    def predict(rows):
        return (rows["end"] - rows["start"]).dt.days.to_numpy() + rows["label"].str.len().to_numpy()

    columns = ["start", "end", "label"]
    table = table_of(predict, write("start,end,label\n31/01/2024,2024-02-03,2024-01-01\n"), columns)
    assert [feature.kind for feature in table.features] == ["date", "date", "date"]
    assert table.predictions.tolist() == [[13]]
    with pytest.raises(DataError, match="two dates"):
        table_of(predict, write("start,end,label\n02/01/2024,2024-02-03,2024-01-01\n"), columns)


def test_rows_with_a_gap_that_the_model_refuses_are_set_aside(write):
    model = LinearRegression().fit(pd.DataFrame({"a": [0, 1, 0], "b": [0, 0, 1]}), [0, 1, 10])
    table = table_of(model, write("a,b\n1,1\nNA,2\n3,3\n4,4\n"), ["a", "b"])
    np.testing.assert_allclose(in_file_order(table, table.predictions[:, 0]), [11, 33, 44])
    assert (
        notes(table, "set_aside") == "Set aside 1 row without a value for 'a', which the model cannot score."
    )
    with pytest.raises(DataError, match=r"Only 1 of the 3 rows.*without a value for 'a'"):
        table_of(model, write("a,b\n1,1\n,2\n,3\n"), ["a", "b"])


def test_an_infinite_value_is_scored_by_a_model_that_takes_it(write):
    lightgbm = pytest.importorskip("lightgbm")
    frame = pd.DataFrame({"ratio": [*range(60), *[np.inf] * 20, *[-np.inf] * 20], "b": 1.0})
    model = lightgbm.LGBMRegressor(n_estimators=5, min_child_samples=5, verbose=-1, n_jobs=1)
    model.fit(frame, np.arange(100))
    table = table_of(model, write(frame.to_csv(index=False)), ["ratio", "b"])
    np.testing.assert_array_equal(in_file_order(table, table.predictions[:, 0]), model.predict(frame))
    assert table.info.notes == []


def test_only_the_infinities_that_a_model_refuses_are_set_aside(write):
    path = write("a,b\n1,inf\n-inf,1\ninf,2\n3,3\n4,4\n")
    table = table_of(lambda rows: np.minimum(rows.a, 9) + np.minimum(rows.b, 9), path, ["a", "b"])
    assert in_file_order(table, table.predictions[:, 0]).tolist() == [10, 11, 6, 8]
    assert notes(table) == "Set aside 1 row with minus infinity in 'a', which the model cannot score."
    linear = LinearRegression().fit(pd.DataFrame({"a": [0, 1, 0], "b": [0, 0, 1]}), [0, 1, 10])
    table = table_of(linear, write("a,b\n1,inf\n,inf\n3,3\n4,4\n5,5\n"), ["a", "b"])
    assert (len(table), len(table.dataset)) == (3, 5)


@pytest.mark.parametrize("in_memory", [False, True])
@pytest.mark.parametrize(
    ("written", "year_of", "kind"),
    [
        (["2021-03-04", "2019-12-31", None], lambda text: pd.to_datetime(text).dt.year, "date"),
        (["2021-03-04", "2019-12-31", None], lambda text: text.str[:4].astype(float), "date"),
        (["04/03/2021 10:15", "31/12/2019 00:00"], lambda text: text.str[6:10].astype(float), "date"),
        (["3/4/2021", "12/31/2019"], lambda text: pd.to_datetime(text, format="%m/%d/%Y").dt.year, "date"),
        # No form gives this text back, and the model takes no dates.
        (["3/4/2021", "12/31/2019"], lambda text: text.str[-4:].astype(float), "categorical"),
        (["03/04/2021", "01/02/2019"], lambda text: text.str[-4:].astype(float), "categorical"),
    ],
)
def test_date_text_that_the_model_parses_is_a_date(write, written, year_of, kind, in_memory):
    frame = pd.DataFrame({"joined": written, "a": 1.0})
    config = configure(None if in_memory else write(frame.to_csv(index=False)))
    model = adapt_model(
        lambda rows: year_of(rows.joined).fillna(0) + rows.a, config, columns=lambda: [*frame]
    )
    model, dataset = read_data(config, model, frame if in_memory else None)
    table = score(dataset, model)
    assert table.features[0].kind == kind
    assert in_file_order(table, table.predictions[:, 0]).tolist() == [2022, 2020, 1][: len(frame)]


def test_reading_changes_no_model_and_a_second_reading_owes_nothing_to_the_first(write):
    def predict(rows):
        return rows.joined.str[:4].astype(float) + rows.a

    frame = pd.DataFrame({"joined": ["2021-03-04", "2019-12-31"] * 20, "a": 1.0})
    frame["name"] = [f"person {n}" for n in range(40)]
    loaded = adapt_model(predict, configure(), columns=lambda: [*frame])
    before = loaded.converter, loaded.inputs, loaded.info.model_copy(deep=True)
    model, dataset = read_data(configure(), loaded, frame)
    assert (model.info.unread, dict(model.converter.date_forms)) == (["name"], {"joined": "%Y-%m-%d"})
    assert (loaded.converter, loaded.inputs, loaded.info) == before
    other, _ = read_data(configure(), loaded, frame.assign(joined=["2021 spring", "2019 autumn"] * 20))
    assert not other.converter.date_forms
    assert set(score(dataset, model).predictions[:, 0]) == {2020, 2022}


def test_the_reference_is_given_in_the_types_that_the_data_showed(write):
    given = set()

    def predict(rows):
        given.add(rows.a.dtype.name)
        return rows.a * 2.0

    config = configure(write("a\n1.5\n2\n"), reference=write("a\n1\n2\n", "older.csv"))
    model, dataset = read_data(config, adapt_model(predict, config, columns=lambda: ["a"]))
    given.clear()
    score(read_reference(config, model, dataset), model)
    assert given == {"float64"}


@pytest.mark.parametrize("fault", [MemoryError, TimeoutError, BrokenPipeError, "wrapped"])
def test_no_trial_takes_a_fault_of_the_machine_for_an_answer(write, fault):
    config = configure(write("a,c,day\n1,01,2021-03-04\n,NA,2019-12-31\n3, b,2020-01-31\n4,01,2020-01-31\n"))
    calls, failing_call = 0, None

    def predict(rows):
        nonlocal calls
        calls += 1
        if calls == failing_call:
            if fault == "wrapped":
                raise RuntimeError("no reply") from TimeoutError()
            raise fault
        return rows.a + (rows.c == "01") + rows.day.dt.year

    model = adapt_model(predict, config, columns=lambda: ["a", "c", "day"])
    calls = 0
    assert read_data(config, model)[1].scorable.sum() == 3
    assert calls > 10
    for failing_call in range(1, calls + 1):  # noqa: B007 (`predict` reads it)
        calls = 0
        with pytest.raises(MemoryError if fault is MemoryError else ModelError):
            read_data(config, model)
