"""Pipelines that drop columns or run their author's code, from their files to their results."""

import numpy as np
import pandas as pd
import pytest
import yaml
from catboost import CatBoostClassifier, CatBoostRegressor
from lightgbm import LGBMRegressor
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.ensemble import VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from xgboost import XGBClassifier

import reportgen
from reportgen import pipeline
from reportgen.common.errors import ConfigError, DataError, ModelError
from reportgen.topics.change.history import History
from tests.models.cases import COLOURS, ROWS, agree, fit, mixed, numbers, own_predictions, quietly, target
from tests.models.test_end_to_end import SMALL, prepare, write

NAMES = [f"SECRET{n}" for n in range(ROWS)]


class Nameless(TransformerMixin, BaseEstimator):
    """As most hand-written steps, it keeps no column names."""

    def __init__(self, function):
        self.function = function

    def fit(self, frame, y=None):
        self.is_fitted_ = True
        return self

    def transform(self, frame):
        return self.function(frame)


def without_name(frame):
    return frame.drop(columns="name")


def only_numbers(frame):
    return frame.select_dtypes("number").to_numpy()


def with_product(frame):
    return frame.assign(product=frame.a * frame.b)


def by_position(frame):
    return frame.to_numpy()


def with_one_customer(frame):
    return frame.assign(name=frame.name == NAMES[-1])


def first_character(frame):
    return frame.apply(lambda column: column.str[:1])


def first_digit(frame):
    return first_character(frame).astype(int)


def hours_since(frame):
    return frame.apply(
        lambda column: (column - pd.Timestamp("2024-01-01", tz="UTC")).dt.total_seconds() / 3600
    )


def is_large(frame):
    return (frame > 100).astype(int)


def is_code_one(frame):
    return (frame == "1").astype(int)


def category_codes(frame):
    return frame.apply(lambda column: column.cat.codes)


def sum_of_two(frame):
    return frame.a + frame.b


def on(columns, *steps):
    return make_column_transformer((make_pipeline(*steps), columns), remainder="passthrough")


def subject_of(folder, model, frame, /, suffix=".csv", **keys):
    path = write(folder, model, frame.assign(y=target(numbers())), suffix)
    path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | keys))
    return prepare(path)


def check_file(folder, model, frame, /, suffix=".csv", *, stored=None, **keys):
    subject = subject_of(folder, model, frame if stored is None else stored, suffix, **keys)
    rows = [subject.table.name_of(position) for position in range(ROWS)]
    agree(subject.table.predictions, own_predictions(model, frame)[rows], single=True)
    return subject


def trained(frame, *steps):
    return quietly(make_pipeline(*steps).fit, frame, target(numbers()))


@pytest.mark.parametrize(
    "step",
    [
        make_column_transformer(("drop", ["name"]), remainder="passthrough"),
        FunctionTransformer(without_name),
        FunctionTransformer(only_numbers),
        Nameless(without_name),
        make_pipeline(
            SimpleImputer(strategy="most_frequent"), make_column_transformer(("passthrough", [0, 1, 2]))
        ),
    ],
)
def test_a_dropped_column_is_no_feature_and_none_of_its_values_is_shown(step, tmp_path):
    frame = numbers().assign(name=NAMES)
    data = {"path": "rows.csv", "target": "y", "reference": "rows.csv"}
    subject = check_file(tmp_path, trained(frame, step, Ridge()), frame, data=data, redact=["name"])
    results, _ = pipeline.compute(subject, History())
    assert [feature.name for feature in results.features] == ["a", "b", "k"]
    assert results.model.unread == ["name"]
    assert "SECRET" not in results.model_dump_json()


@pytest.mark.parametrize("step", [make_column_transformer(("passthrough", ["a"])), Nameless(without_name)])
def test_a_dropped_column_can_be_a_group_but_no_feature(step, tmp_path):
    frame = numbers().assign(name=["f", "m"] * (ROWS // 2))
    model = trained(frame, step, Ridge())
    table = check_file(tmp_path, model, frame, groups=["name"]).table
    assert table.column("name").value_counts().to_dict() == {"f": ROWS // 2, "m": ROWS // 2}
    with pytest.raises(ConfigError, match=r"'name', which the model drops unread.*`groups`"):
        subject_of(tmp_path, model, frame, features=["name"])


def test_a_flag_that_no_row_raises_keeps_its_input(tmp_path):
    model = trained(numbers() * 100, on(["b"], FunctionTransformer(is_large)), Ridge())
    assert check_file(tmp_path, model, numbers()).model.info.unread == []


def test_a_column_that_matters_in_one_row_stays_an_input(tmp_path):
    frame = numbers().assign(name=NAMES)
    model = trained(frame, FunctionTransformer(with_one_customer), Ridge())
    assert check_file(tmp_path, model, frame).model.info.unread == []


@pytest.mark.parametrize("final", [Ridge(), LGBMRegressor(n_estimators=5, verbose=-1)])
def test_a_nameless_first_step_needs_no_inputs_if_their_order_does_not_matter(final, tmp_path):
    frame = numbers()[["k", "a", "b"]]
    model = trained(frame, Nameless(with_product), final)
    subject = check_file(tmp_path, model, frame, stored=frame.iloc[:, ::-1].assign(name=NAMES))
    assert [feature.name for feature in subject.table.features] == ["a", "b", "k"]


def test_a_nameless_first_step_that_goes_by_position_needs_inputs(tmp_path):
    frame = numbers()[["k", "a", "b"]]
    with pytest.raises(ModelError, match="must list its inputs in training order"):
        subject_of(tmp_path, trained(frame, Nameless(by_position), Ridge()), frame)


@pytest.mark.parametrize(
    "steps",
    [
        (FunctionTransformer(first_character), OneHotEncoder(handle_unknown="ignore")),
        (FunctionTransformer(first_digit),),
    ],
)
@pytest.mark.parametrize("codes", [["010", "130", "220"], ["310", "130", "220"]])
def test_postcodes_reach_code_that_cuts_them_as_they_are_written(steps, codes, tmp_path):
    frame = numbers().assign(zip=np.array(codes)[numbers().k % 3]).drop(columns="k")
    check_file(tmp_path, trained(frame, on(["zip"], *steps), Ridge()), frame)


def test_digits_are_text_for_code_that_knows_them_only_so(tmp_path):
    frame = numbers().astype({"k": str})
    subject = check_file(
        tmp_path, trained(frame, on(["k"], FunctionTransformer(is_code_one)), Ridge()), frame
    )
    assert subject.table.column("k").cat.categories.tolist() == ["0", "1", "2", "3"]


def test_code_that_reads_category_codes_needs_their_order(tmp_path):
    frame = mixed("category")
    model = trained(frame, on(["colour"], FunctionTransformer(category_codes)), Ridge())
    with pytest.raises(ModelError, match=r"codes of 'colour'.*`model\.categories`"):
        subject_of(tmp_path, model, frame)
    check_file(tmp_path, model, frame, model={"path": "model.joblib", "categories": {"colour": COLOURS}})


def test_dummies_made_on_the_fly_do_not_depend_on_the_batch(tmp_path):
    frame = mixed()
    model = trained(frame, FunctionTransformer(pd.get_dummies), Ridge())
    subject = check_file(tmp_path, model, frame)
    one = subject.table.take(np.array([0]))
    agree(subject.model.predict(one), subject.table.predictions[:1])


def test_a_function_sheds_names_that_it_ignores_but_keeps_other_inputs():
    results = reportgen.analyze(sum_of_two, numbers().assign(name=NAMES), **SMALL).results
    assert [feature.name for feature in results.features] == ["a", "b", "k"]
    assert "SECRET" not in results.model_dump_json()


def test_catboosts_ignored_features_are_no_inputs(tmp_path):
    frame = mixed().assign(name=NAMES)
    model = CatBoostRegressor(
        5,
        cat_features=["colour", "name"],
        ignored_features=["name", "k"],
        verbose=0,
        allow_writing_files=False,
    )
    subject = check_file(tmp_path, fit(model, frame), frame)
    assert subject.model.info.unread == ["k", "name"]
    assert subject.route.result.name == "encoded"
    assert "SECRET" not in pipeline.compute(subject, History())[0].model_dump_json()


@pytest.mark.parametrize(("zone", "suffix"), [("UTC", ".csv"), ("Europe/Berlin", ".parquet")])
def test_times_keep_their_zone(zone, suffix, tmp_path):
    frame = numbers().assign(at=pd.date_range("2024-01-01", periods=ROWS, freq="D", tz=zone))
    check_file(tmp_path, trained(frame, on(["at"], FunctionTransformer(hours_since)), Ridge()), frame, suffix)


@pytest.mark.parametrize("dtype", ["category", bool, str])
def test_catboost_gets_truths_as_it_spelt_them_and_says_that_unseen_levels_go_uncounted(dtype, tmp_path):
    frame = numbers().assign(a=(numbers().a > 0).astype(dtype))
    model = fit(CatBoostRegressor(10, cat_features=["a"], verbose=0, allow_writing_files=False), frame)
    [note] = check_file(tmp_path, model, frame).model.info.notes
    assert "categories of 'a', so any that are unseen in training were not counted" in note


@pytest.mark.parametrize("colours", [["rot", "grün", "blau", "weiß"], [30, 10, 20, 40]])
@pytest.mark.parametrize("folds", [None, 2])
def test_categories_that_catboost_never_saw_are_counted(colours, folds, tmp_path):
    *seen, new = colours
    frame = mixed(None, colours=seen)
    frame.loc[0, "colour"] = rare = new * 2
    model = CatBoostClassifier(10, cat_features=["colour"], verbose=0, allow_writing_files=False)
    if folds:  # of which only one sees the rare level
        halves = (fit(model.copy(), half, "binary") for half in (frame[:150], frame[150:]))
        model = VotingClassifier([(str(i), FrozenEstimator(m)) for i, m in enumerate(halves)], voting="soft")
    fit(model, frame, "binary")
    frame.loc[1:12, "colour"] = new
    subject = check_file(tmp_path, model, frame, data="rows.csv")
    assert rare in subject.table.column("colour").tolist()
    [note] = subject.table.info.notes
    assert note.text == f"In 12 rows, 'colour' holds a category unseen in training: '{new}' (12 rows)."
    assert subject.model.info.notes == []


def test_catboost_tables_that_were_cut_short_call_nothing_unseen(tmp_path):
    frame = mixed(colours=list("abcdef"))
    model = CatBoostRegressor(
        10, cat_features=["colour"], ctr_leaf_count_limit=3, verbose=0, allow_writing_files=False
    )
    subject = check_file(tmp_path, fit(model, frame), frame)
    assert subject.table.info.notes == []
    assert "were not counted" in subject.model.info.notes[0]


def test_a_rare_code_that_lightgbm_saw_is_not_called_unseen(tmp_path):
    frame = numbers().assign(k=[7, *numbers().k[1:]])
    model = fit(LGBMRegressor(n_estimators=3, verbose=-1), frame, categorical_feature=["k"])
    [note] = check_file(tmp_path, model, frame).table.info.notes
    assert note.text.endswith("treats as missing (new, rare or negative): 1 value not shown.")


@pytest.mark.parametrize("step", [StandardScaler(), OneHotEncoder()])
def test_truths_as_a_german_spreadsheet_saves_them(step, tmp_path):
    frame = numbers().assign(k=numbers().k > 1)
    stored = frame.assign(k=frame.k.map({True: "WAHR", False: "FALSCH"}))
    check_file(tmp_path, trained(frame, on(["k"], step), Ridge()), frame, stored=stored)


def test_a_name_that_lightgbm_rewrote_still_tells_the_encoding(tmp_path):
    frame = numbers().rename(columns={"b": "income (k€)"})
    path = write(tmp_path, fit(LGBMRegressor(n_estimators=3, verbose=-1), frame), frame.assign(y=1))
    frame.assign(y=1).to_csv(tmp_path / "rows.csv", index=False, encoding="cp1252")
    assert prepare(path).table.features[1].name == "income (k€)"


def test_western_text_reaches_a_model_without_levels_as_it_was_written(tmp_path):
    frame = mixed(colours=["España", "Málaga", "León"])
    model = fit(CatBoostRegressor(5, cat_features=["colour"], verbose=0, allow_writing_files=False), frame)
    frame.to_csv(tmp_path / "west.csv", index=False, encoding="cp1252")
    table = check_file(tmp_path, model, frame, data="west.csv").table
    assert set(table.column("colour")) == set(frame.colour)


def test_an_empty_cell_of_a_worksheet_is_the_level_of_empty_text(tmp_path):
    frame = mixed(colours=["", "red", "blue"])
    model = trained(frame, on(["colour"], OneHotEncoder()), Ridge())
    frame.assign(y=1).to_excel(tmp_path / "rows.xlsx", index=False)
    check_file(tmp_path, model, frame, data={"path": "rows.xlsx"})


def test_a_librarys_error_does_not_quote_a_redacted_value(tmp_path):
    model = trained(numbers().assign(name=1), FunctionTransformer(by_position), Ridge())
    with pytest.raises(ModelError, match="`redact` hides its text") as raised:
        subject_of(tmp_path, model, numbers().assign(name=NAMES), redact=True)
    assert "SECRET" not in str(raised.value)


def test_a_failure_names_the_file_and_how_its_columns_were_read(tmp_path):
    frame = numbers().assign(at=pd.date_range("2024-01-01", periods=ROWS, tz="UTC"))
    model = trained(frame, on(["at"], FunctionTransformer(hours_since)), Ridge())
    with pytest.raises(ModelError, match=r"rows\.csv: .* given 'at' as numbers"):
        subject_of(tmp_path, model, frame.assign(at=45_000))


def test_a_boosters_settings_show_no_secret(tmp_path):
    model = fit(
        LGBMRegressor(n_estimators=2, verbose=-1, db_password="SECRET", tags=["me:SECRET@db"]), numbers()
    )
    assert subject_of(tmp_path, model, numbers()).model.info.parameters == {
        "n_estimators": "2",
        "tags": "1 item",
    }


def test_labels_for_numbered_classes_get_a_line_that_works_when_pasted(tmp_path):
    frame = numbers()
    path = write(
        tmp_path,
        fit(XGBClassifier(n_estimators=3), frame, "binary"),
        frame.assign(y=target(frame, "binary") + 9),
    )
    with pytest.raises(DataError, match=r'classes: \["9", "10"\]'):
        prepare(path)
    path.write_text(path.read_text().replace("model.joblib", '{path: model.joblib, classes: ["9", "10"]}'))
    table = prepare(path).table
    assert (
        table.target.tolist() == target(frame, "binary")[[table.name_of(at) for at in range(ROWS)]].tolist()
    )
