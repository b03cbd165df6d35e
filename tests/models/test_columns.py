"""What is claimed about raw columns, and how they are fed back to the model."""

import category_encoders as ce
import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMRegressor
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_selector, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import StackingRegressor, VotingRegressor
from sklearn.feature_extraction.text import HashingVectorizer, TfidfVectorizer
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import (
    FunctionTransformer,
    OneHotEncoder,
    OrdinalEncoder,
    StandardScaler,
    TargetEncoder,
)

from reportgen.common.errors import ModelError
from reportgen.core.model import Unsupported
from tests.models.cases import (
    COLOURS,
    ROWS,
    adapt,
    agree,
    check,
    conform,
    fit,
    inputs_of,
    mixed,
    numbers,
    target,
)


def one_hot():
    return OneHotEncoder(handle_unknown="ignore", sparse_output=False)


def on(column, *steps):
    return make_column_transformer((make_pipeline(*steps), [column]), remainder="passthrough")


def ridge(*steps):
    return make_pipeline(*steps, Ridge())


@pytest.mark.parametrize(
    ("encoder", "refuses"),
    [
        (on("colour", OneHotEncoder()), True),
        (on("colour", one_hot()).set_output(transform="pandas"), False),
        (on("colour", OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=2)), False),
        (on("colour", OrdinalEncoder()), True),
        (on("colour", TargetEncoder()), False),
        (on("colour", SimpleImputer(strategy="most_frequent"), one_hot()), False),
        (on("colour", ce.TargetEncoder()), False),
        (make_pipeline(on("b", StandardScaler()), on(3, one_hot())), False),
        (make_union(make_column_transformer((one_hot(), ["colour"])), on("colour", OrdinalEncoder())), True),
        (ce.TargetEncoder(cols=["colour"]), False),
        (ce.OneHotEncoder(cols=["colour"], handle_unknown="error"), True),
        (ce.OrdinalEncoder(cols=["colour"]), False),
        (ce.CatBoostEncoder(cols=["colour"]), False),
        (ce.CountEncoder(cols=["colour"]), False),
        (ce.BinaryEncoder(cols=["colour"]), False),
    ],
)
def test_an_encoder_gives_its_levels(encoder, refuses):
    frame = mixed()
    inputs = inputs_of(check(fit(ridge(encoder), frame), frame, route="linear"))
    colour = inputs["colour"]
    assert (colour.kind, set(colour.levels), colour.refuses_unseen) == ("categorical", set(COLOURS), refuses)
    assert inputs["a"].kind in ("numeric", None)


@pytest.mark.parametrize("levels", [["01", "02", "NA"], [10, 20, 30], [0.5, 2.0], [True, False]])
@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("encoder", [one_hot, ce.TargetEncoder])
def test_levels_keep_their_trained_types(levels, gaps, encoder):
    frame = mixed(None, colours=levels)
    if gaps:
        frame["colour"] = frame.colour.astype(object).mask(frame.k == 0).infer_objects()
    step = ce.TargetEncoder(cols=["colour"]) if encoder is ce.TargetEncoder else on("colour", encoder())
    found = inputs_of(check(fit(ridge(step), frame), frame))["colour"].levels
    assert set(found) == set(levels)
    assert all(isinstance(level, bool) == isinstance(levels[0], bool) for level in found)


def test_intervals_are_known_by_their_text():
    frame = numbers().assign(band=lambda rows: pd.cut(rows.b, [-2, 0, 2]))
    fitted = fit(ridge(on("band", one_hot())), frame)
    model = check(fitted, frame.assign(band=frame.band.astype(str)), expected=fitted.predict(frame)[:, None])
    assert inputs_of(model)["band"].levels == ("(-2, 0]", "(0, 2]")


@pytest.mark.parametrize(
    "wrap",
    [
        lambda inner: GridSearchCV(inner, {}, cv=2),
        lambda inner: TransformedTargetRegressor(inner, transformer=StandardScaler()),
        lambda inner: VotingRegressor([("gone", "drop"), ("kept", inner)]),
        lambda inner: StackingRegressor([("only", inner)], cv=2),
    ],
)
def test_levels_are_found_inside_wrappers(wrap):
    frame = mixed()
    model = check(fit(wrap(ridge(on("colour", one_hot()))), frame), frame)
    assert [column.kind for column in model.inputs] == ["numeric"] * 3 + ["categorical"]


def test_a_calibrated_pipeline_knows_the_levels_of_all_its_folds():
    frame = mixed()
    frame.loc[[0, ROWS - 1], "colour"] = ["first", "last"]
    inner = make_pipeline(on("colour", one_hot()), LogisticRegression())
    model = check(fit(CalibratedClassifierCV(inner, cv=2), frame, "words"), frame)
    assert set(inputs_of(model)["colour"].levels) == {*COLOURS, "first", "last"}
    assert model.internals() is None


@pytest.mark.parametrize(
    ("imputer", "gap", "extra"),
    [
        (SimpleImputer(strategy="constant"), np.nan, set()),
        (SimpleImputer(strategy="constant", fill_value="missing"), np.nan, set()),
        (SimpleImputer(strategy="constant", fill_value="Other"), np.nan, {"Other"}),
        (SimpleImputer(strategy="most_frequent", missing_values="?"), "?", {"?"}),
        (SimpleImputer(strategy="most_frequent", missing_values=None), None, set()),
        (SimpleImputer(strategy="most_frequent", add_indicator=True), np.nan, set()),
        ("passthrough", None, set()),
    ],
)
def test_gaps_are_spelled_as_in_training_and_are_no_level(imputer, gap, extra):
    frame = mixed()
    frame["colour"] = pd.Series([gap if i % 5 == 0 else c for i, c in enumerate(frame.colour)], dtype=object)
    model = check(fit(ridge(on("colour", imputer, one_hot())), frame), frame)
    assert set(inputs_of(model)["colour"].levels) == {*COLOURS, *extra}


def test_a_column_that_the_imputer_drops_does_not_shift_the_levels():
    frame = mixed()[["colour"]].assign(empty=np.nan)[["empty", "colour"]]
    fitted = ridge(SimpleImputer(strategy="most_frequent"), one_hot())
    with pytest.warns(UserWarning, match="without any observed"):
        fitted.fit(frame, target(frame[["colour"]]))
    assert [column.levels for column in check(fitted, frame).inputs] == [None, ("blue", "green", "red")]


def test_no_levels_are_claimed_behind_code_that_may_change_them():
    frame = mixed(colours=["Red", "RED", "blue"])
    lower = FunctionTransformer(lambda rows: rows.assign(colour=rows.colour.str.lower()))
    model = check(fit(ridge(lower, on("colour", one_hot())), frame), frame, route="linear")
    assert {(column.kind, column.levels) for column in model.inputs} == {(None, None)}


@pytest.mark.parametrize("dtype", [int, float])
@pytest.mark.parametrize("hidden", [False, True])
def test_numbers_turned_into_text_do_not_depend_on_the_batch(dtype, hidden):
    frame = numbers().astype({"k": dtype})
    if dtype is float:
        frame.loc[::9, "k"] = np.nan
    fitted = fit(ridge(on("k", FunctionTransformer(lambda rows: rows.map(str)), one_hot())), frame)
    expected = fitted.predict(frame)[:, None]
    model = check((lambda rows: fitted.predict(rows)) if hidden else fitted, frame, expected=expected)
    rows = conform(model, frame)
    whole = rows.k.notna().to_numpy()
    agree(model.predict(rows[whole]), expected[whole])
    spoilt = rows.copy()
    spoilt.loc[[1, 2], "k"] = [np.nan, 0.5]
    agree(model.predict(spoilt)[3:], expected[3:])


def test_a_float_column_is_known_as_such_even_if_the_rows_are_whole():
    frame = numbers().astype({"k": float})
    check(fit(ridge(on("k", FunctionTransformer(lambda rows: rows.astype(str)), one_hot())), frame), frame)


class AddRatio(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        return self

    def transform(self, X):
        X["ratio"] = X["a"] / (3 + X["b"])  # in place, as such classes often are
        return X


@pytest.mark.parametrize("unknown", ["ignore", "error"])
def test_text_that_reads_as_a_number_reaches_its_encoder_through_custom_code(unknown):
    frame = mixed().astype({"k": str})
    columns = make_column_transformer(
        (OneHotEncoder(handle_unknown=unknown), ["k", "colour"]), remainder="passthrough"
    )
    fitted = fit(ridge(AddRatio(), columns), frame.copy())
    as_read = frame.assign(k=frame.k.astype(int))
    check(fitted, as_read, expected=fitted.predict(frame.copy())[:, None], inputs=list(frame))


def test_zero_padded_codes_stay_text_behind_custom_code():
    frame = mixed(colours=["01", "02", "10"])
    model = adapt(fit(ridge(AddRatio(), on("colour", one_hot())), frame.copy()), frame, inputs=list(frame))
    assert (inputs_of(model)["colour"].kind, inputs_of(model)["colour"].levels) == ("categorical", None)


def test_categories_reach_a_booster_through_custom_code():
    frame = mixed("category")
    fitted = fit(
        make_pipeline(
            FunctionTransformer(lambda rows: rows.assign(a=-rows.a)),
            LGBMRegressor(n_estimators=4, verbose=-1),
        ),
        frame,
    )
    check(fitted, frame, route="trees")
    check(lambda rows: fitted.predict(rows), frame, expected=fitted.predict(frame)[:, None])


def test_flags_and_dates_arrive_in_their_own_types():
    frame = numbers().assign(
        flag=np.resize([True, False], ROWS), day=pd.date_range("2024-01-01", periods=ROWS)
    )
    derive = FunctionTransformer(lambda rows: rows.assign(flag=~rows.flag, day=rows.day.dt.month))
    check(fit(ridge(derive), frame), frame, route="linear")


def test_free_text():
    frame = numbers().assign(note=np.resize(["late payment", "paid early", ""], ROWS))
    for vectoriser, route in ((TfidfVectorizer(), "linear"), (HashingVectorizer(n_features=2**14), None)):
        fitted = fit(ridge(make_column_transformer((vectoriser, "note"), remainder="passthrough")), frame)
        blanks = frame.assign(note=frame.note.mask(frame.note == ""))
        model = check(fitted, blanks, expected=fitted.predict(frame)[:, None], route=route)
        assert inputs_of(model)["note"].kind == "text"
    with pytest.raises(Unsupported, match="16,387 sparse columns"):
        model.internals().encode(conform(model, frame))


def test_a_pipeline_on_one_column_of_text():
    frame = pd.DataFrame({"note": np.resize(["late payment", "paid early", "paid late"], ROWS)})
    fitted = ridge(TfidfVectorizer()).fit(frame.note, target(frame))
    check(fitted, frame, expected=fitted.predict(frame.note)[:, None], inputs=["note"], route="linear")


def test_selection_projection_and_selectors_by_type():
    frame = mixed()
    columns = make_column_transformer(
        (PCA(2), make_column_selector(dtype_include="number")),
        (one_hot(), make_column_selector(dtype_include=object)),
    )
    model = check(fit(ridge(columns, SelectKBest(f_regression, k=3)), frame), frame, route="linear")
    assert [column.kind for column in model.inputs] == ["numeric"] * 3 + ["categorical"]


def test_samplers_are_skipped():
    imblearn = pytest.importorskip("imblearn", exc_type=ImportError)  # it lags behind scikit-learn
    frame, sampler = numbers(), imblearn.over_sampling.SMOTE()
    fitted = fit(
        imblearn.pipeline.make_pipeline(StandardScaler(), sampler, LogisticRegression()), frame, "words"
    )
    assert check(fitted, frame, route="linear").info.steps == ["Pipeline", "StandardScaler", "SMOTE"]


def test_a_dropped_column_is_no_input():
    frame = numbers().assign(y=1.0, customer="x", retired="y")
    fitted = ridge(make_column_transformer(("passthrough", ["a", "b"]))).fit(frame, target(numbers()))
    model = adapt(fitted, frame.drop(columns="retired"), data={"target": "Y", "id": "customer"})
    assert [(column.name, column.kind) for column in model.inputs] == [
        ("a", "numeric"),
        ("b", "numeric"),
    ]
    assert model.info.notes == ["The model drops 'k', 'y', 'customer', 'retired' unread."]
    check(fitted, frame, model=model, route="linear")


def test_a_target_that_the_model_reads_stays_an_input():
    frame = numbers()
    assert "k" in inputs_of(adapt(fit(Ridge(), frame), frame, data={"target": "k"}))


def test_a_nameless_model_prints_the_line_to_paste():
    frame = mixed()
    fitted = ridge(on(3, one_hot())).fit(frame.to_numpy(), target(frame))
    with pytest.raises(ModelError, match=r'inputs: \["a", "b", "k", "colour"\]$'):
        adapt(fitted, frame.assign(y=0, w=1), data={"target": "y", "weight": "w"})
    with pytest.raises(ModelError, match="names 2 columns, but the model takes 4"):
        adapt(fitted, frame, inputs=["a", "b"])
    with pytest.raises(ModelError, match="'a' twice"):
        adapt(fitted, frame, inputs=["a", "b", "k", "a"])
    assert inputs_of(check(fitted, frame, inputs=list(frame), route="linear"))["colour"].kind == "categorical"


def test_a_bare_array_needs_no_names():
    frame = numbers().set_axis(["x0", "x1", "x2"], axis=1)
    fitted = ridge(FunctionTransformer(lambda values: values[:, :2])).fit(frame.to_numpy(), target(frame))
    check(fitted, frame, expected=fitted.predict(frame.to_numpy())[:, None])


def test_stated_inputs_may_not_contradict_stored_ones():
    with pytest.raises(ModelError, match="differs from the model's own"):
        adapt(fit(Ridge(), numbers()), numbers(), inputs=["b", "a", "k"])


def test_stated_categories_turn_text_into_the_trained_codes():
    frame = mixed("category")
    coded = frame.assign(colour=frame.colour.cat.codes)
    fitted = fit(Ridge(), coded)
    check(fitted, frame, expected=fitted.predict(coded)[:, None], categories={"colour": COLOURS})
    with pytest.raises(ModelError, match="Did you mean 'colour'"):
        adapt(fitted, frame, categories={"color": COLOURS})
    with pytest.raises(ModelError, match="differs from the levels"):
        adapt(fit(ridge(on("colour", one_hot())), frame), frame, categories={"colour": ["x", "y"]})
