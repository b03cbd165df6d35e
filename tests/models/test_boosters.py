"""XGBoost, LightGBM and CatBoost."""

import json
from functools import partial

import catboost
import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from catboost import CatBoostClassifier, CatBoostRegressor
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder
from xgboost import XGBClassifier, XGBRegressor

from reportgen.common.errors import ModelError
from reportgen.core.model import Unsupported
from reportgen.models.libraries.xgboost import load as load_booster
from tests.models.cases import (
    COLOURS,
    ROWS,
    adapt,
    check,
    conform,
    fit,
    inputs_of,
    load,
    mixed,
    numbers,
    own_predictions,
    quietly,
    target,
)

XGBOOST_VERSION = tuple(map(int, xgboost.__version__.split(".")[:2]))
XGB = {"n_estimators": 5, "max_depth": 3, "n_jobs": 1}
LGB = {"n_estimators": 5, "num_leaves": 8, "n_jobs": 1, "verbose": -1, "min_data_per_group": 5}
CAT = {"iterations": 8, "depth": 3, "thread_count": 1, "verbose": 0, "allow_writing_files": False}
BAGGED = {"boosting_type": "rf", "subsample": 0.7, "subsample_freq": 1}
stores_categories = pytest.mark.skipif(
    not hasattr(xgboost.Booster, "get_categories"), reason="needs XGBoost 3.1"
)


def squared_error(observed, predicted):
    return predicted - observed, np.ones_like(observed)


BOOSTERS = {
    "xgb": (lambda: XGBRegressor(**XGB), "number", "trees", "identity"),
    "xgb-binary": (lambda: XGBClassifier(**XGB, scale_pos_weight=3), "binary", "trees", "logit"),
    "xgb-softprob": (lambda: XGBClassifier(**XGB), "three", "trees", "softmax"),
    "xgb-softmax": (lambda: XGBClassifier(**XGB, objective="multi:softmax"), "three", "trees", "softmax"),
    "xgb-vector": (
        lambda: XGBClassifier(**XGB, multi_strategy="multi_output_tree"),
        "three",
        "trees" if XGBOOST_VERSION >= (3, 2) else "encoded",
        None,
    ),
    "xgb-logitraw": (
        lambda: XGBClassifier(**XGB, objective="binary:logitraw"),
        "binary",
        "trees",
        "identity",
    ),
    "xgb-poisson": (lambda: XGBRegressor(**XGB, objective="count:poisson"), "count", "trees", "log"),
    "xgb-tweedie": (lambda: XGBRegressor(**XGB, objective="reg:tweedie"), "count", "trees", "log"),
    "xgb-cox": (lambda: XGBRegressor(**XGB, objective="survival:cox"), "positive", "trees", "log"),
    "xgb-logistic": (lambda: XGBRegressor(**XGB, objective="reg:logistic"), "binary", "trees", "logit"),
    "xgb-dart": (lambda: XGBRegressor(**XGB, booster="dart", rate_drop=0.4), "number", "trees", None),
    "xgb-forest": (
        lambda: XGBClassifier(**XGB, num_parallel_tree=3, subsample=0.7),
        "binary",
        "trees",
        "logit",
    ),
    "xgb-zero-missing": (lambda: XGBRegressor(**XGB, missing=0), "number", "trees", None),
    "xgb-linear": (lambda: XGBClassifier(n_estimators=5, booster="gblinear"), "binary", "encoded", "logit"),
    "lgb": (lambda: LGBMRegressor(**LGB), "number", "trees", "identity"),
    "lgb-binary": (lambda: LGBMClassifier(**LGB), "words", "trees", "logit"),
    "lgb-sigmoid": (lambda: LGBMClassifier(**LGB, sigmoid=2), "words", "trees", "logit"),
    "lgb-multiclass": (lambda: LGBMClassifier(**LGB), "three", "trees", "softmax"),
    "lgb-one-vs-all": (lambda: LGBMClassifier(**LGB, objective="multiclassova"), "three", "trees", "logit"),
    "lgb-poisson": (lambda: LGBMRegressor(**LGB, objective="poisson"), "count", "trees", "log"),
    "lgb-sqrt": (lambda: LGBMRegressor(**LGB, reg_sqrt=True), "number", "trees", "signed_square"),
    "lgb-entropy": (lambda: LGBMRegressor(**LGB, objective="cross_entropy"), "binary", "trees", "logit"),
    "lgb-lambda": (lambda: LGBMRegressor(**LGB, objective="xentlambda"), "binary", "encoded", "identity"),
    "lgb-dart": (lambda: LGBMRegressor(**LGB, boosting_type="dart"), "number", "trees", None),
    "lgb-forest": (lambda: LGBMClassifier(**LGB, **BAGGED), "binary", "trees", "logit"),
    "lgb-zero-missing": (lambda: LGBMRegressor(**LGB, zero_as_missing=True), "number", "trees", None),
    "lgb-no-missing": (lambda: LGBMRegressor(**LGB, use_missing=False), "number", "trees", None),
    "lgb-custom": (lambda: LGBMRegressor(**LGB, objective=squared_error), "number", "trees", "identity"),
    "lgb-linear": (lambda: LGBMRegressor(**LGB, linear_tree=True), "number", "encoded", None),
    "cat": (lambda: CatBoostRegressor(**CAT), "number", "own_shap", "identity"),
    "cat-binary": (lambda: CatBoostClassifier(**CAT), "words", "own_shap", "logit"),
    "cat-multiclass": (lambda: CatBoostClassifier(**CAT), "three", "own_shap", "softmax"),
    "cat-two-of-many": (
        lambda: CatBoostClassifier(**CAT, loss_function="MultiClass"),
        "words",
        "own_shap",
        "logit",
    ),
    "cat-poisson": (lambda: CatBoostRegressor(**CAT, loss_function="Poisson"), "count", "own_shap", "log"),
}


@pytest.mark.parametrize("name", BOOSTERS)
def test_a_booster_is_explained_as_shipped(name):
    make, kind, route, link = BOOSTERS[name]
    frame = numbers(gaps=True)
    fitted = fit(make(), frame, kind)
    model = check(fitted, frame, route=route, link=link)
    if model.info.task == "binary" and model.info.scale == "probability":
        first = fitted.predict_proba(frame)[:, :1]
        check(fitted, frame, route=route, expected=first, positive_class=model.info.classes[0])


@pytest.mark.parametrize("name", ["xgb-linear", "lgb-linear"])
def test_linear_boosters_say_why_they_have_no_forest(name):
    model = adapt(fit(BOOSTERS[name][0](), numbers(), BOOSTERS[name][1]), numbers())
    with pytest.raises(Unsupported, match="linear"):
        model.internals().forest()


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("xgb-binary", "m.json"),
        ("xgb-softmax", "m.ubj"),
        ("xgb-logistic", "m.ubj"),
        ("lgb-sigmoid", "m.txt"),
        ("lgb-forest", "m.txt"),
        ("lgb-multiclass", "m.txt"),
        ("cat-poisson", "m.cbm"),
        ("cat-binary", "m.json"),
        ("cat-multiclass", "m.cbm"),
    ],
)
def test_a_native_file_predicts_on_the_response_scale_without_trust_unless_cut_short(name, file, tmp_path):
    make, kind, route, link = BOOSTERS[name]
    frame = numbers(gaps=True)
    fitted = fit(make(), frame, kind)
    options = {"format": "json"} if (name[:3], file) == ("cat", "m.json") else {}
    getattr(fitted, "booster_", fitted).save_model(str(tmp_path / file), **options)
    model = load(tmp_path / file)
    check(None, frame, model=model, expected=own_predictions(fitted, frame), route=route, link=link)
    assert not model.info.trusted
    content = (tmp_path / file).read_bytes()
    for share in (0.05, 0.5, 0.9):
        (tmp_path / file).write_bytes(content[: int(share * len(content))])
        with pytest.raises(ModelError, match=file):
            load(tmp_path / file)


@pytest.mark.parametrize("unfitted", [XGBRegressor, LGBMClassifier, CatBoostClassifier])
def test_an_unfitted_booster_is_refused(unfitted):
    with pytest.raises(ModelError, match="is not fitted"):
        adapt(unfitted(), numbers())


@pytest.mark.parametrize(
    "booster", [XGBRegressor(**XGB), CatBoostRegressor(**CAT, loss_function="MultiRMSE")]
)
def test_several_targets_are_refused(booster):
    with pytest.raises(ModelError, match="several targets"):
        adapt(booster.fit(numbers(), numbers()[["a", "b"]]), numbers())


def noise():
    return numbers(), np.random.default_rng(5).normal(size=ROWS)


def test_xgboost_stops_at_its_best_round_as_a_wrapper_and_as_a_file(tmp_path):
    frame = numbers()
    booster = XGBRegressor(n_estimators=40, early_stopping_rounds=4, n_jobs=1)
    fitted = fit(booster, frame, eval_set=[noise()], verbose=False)
    assert fitted.best_iteration + 1 < fitted.get_booster().num_boosted_rounds()
    assert "stopped early" in check(fitted, frame, route="trees").info.notes[0]
    fitted.save_model(tmp_path / "m.json")
    check(fitted, frame, model=load(tmp_path / "m.json"), route="trees")


def test_a_plain_xgboost_booster_asks_which_rounds_are_served(tmp_path):
    frame = numbers()
    rows = xgboost.DMatrix(frame, target(frame))
    watched = [(xgboost.DMatrix(*noise()), "noise")]
    booster = xgboost.train(
        {"nthread": 1}, rows, 40, evals=watched, early_stopping_rounds=4, verbose_eval=False
    )
    booster.save_model(tmp_path / "m.json")
    best = booster.predict(rows, iteration_range=(0, booster.best_iteration + 1))
    assert np.abs(best - booster.predict(rows)).max() > 0.01
    for make in (partial(adapt, booster, frame), partial(load, tmp_path / "m.json")):
        with pytest.raises(ModelError, match=r"rounds: best.*: rounds: all$"):
            make()
        for rounds, expected, note in (
            ("best", best, "best 1 of 5"),
            ("all", booster.predict(rows), "All 5"),
        ):
            model = check(None, frame, model=make(rounds=rounds), expected=expected[:, None], route="trees")
            assert note in model.info.notes[0]
    booster.set_attr(best_iteration=None)
    assert not check(booster, frame, expected=booster.predict(rows)[:, None], route="trees").info.notes


@stores_categories
def test_xgboost_keeps_its_categories_after_early_stopping():
    frame = mixed("category")
    booster = XGBRegressor(n_estimators=40, early_stopping_rounds=4, enable_categorical=True, n_jobs=1)
    model = check(fit(booster, frame, eval_set=[(frame, noise()[1])], verbose=False), frame, route="trees")
    assert "stopped early" in model.info.notes[0]
    assert inputs_of(model)["colour"].levels == tuple(COLOURS)


def test_lightgbm_cuts_its_sums_short_if_its_wrapper_does():
    frame, settings = numbers(), {"pred_early_stop_freq": 1, "pred_early_stop_margin": 0.5}
    fitted = fit(LGBMClassifier(**LGB, pred_early_stop=True, **settings), frame, "binary")
    assert np.abs(fitted.predict_proba(frame)[:, 1] - fitted.booster_.predict(frame)).max() > 0.01
    check(fitted, frame, route="encoded")


def test_lightgbm_stops_at_its_best_round():
    frame = numbers()
    rows = lightgbm.Dataset(frame, target(frame))
    booster = lightgbm.train(
        {"verbose": -1, "num_threads": 1},
        rows,
        valid_sets=[rows.create_valid(*noise())],
        callbacks=[lightgbm.early_stopping(4, verbose=False)],
        keep_training_booster=True,
    )
    assert booster.best_iteration < booster.current_iteration()
    assert "stopped early" in check(booster, frame, route="trees").info.notes[0]
    every = booster.predict(frame, num_iteration=booster.current_iteration())[:, None]
    assert check(booster, frame, expected=every, route="trees", rounds="all").info.notes[0].startswith("All")


def test_catboost_uses_the_rounds_that_it_kept_unless_told_the_best():
    frame = numbers()
    booster = CatBoostRegressor(
        30, use_best_model=False, allow_writing_files=False, thread_count=1, verbose=0
    )
    fitted = fit(booster, frame, eval_set=noise())
    assert check(fitted, frame).info.notes[0].startswith("All 30")
    best = fitted.predict(frame, ntree_end=fitted.best_iteration_ + 1)[:, None]
    check(fitted, frame, expected=best, route="own_shap", rounds="best")
    assert fitted.tree_count_ == 30


def test_rounds_are_refused_where_there_is_no_choice():
    with pytest.raises(ModelError, match=r"model\.rounds"):
        adapt(lambda rows: rows["a"], numbers(), rounds="all")


def test_a_sentinel_for_gaps_comes_from_the_wrapper_or_the_config(tmp_path):
    frame = numbers(gaps=True).fillna(-999)
    fitted = quietly(XGBRegressor(**XGB, missing=-999).fit, frame, target(numbers(gaps=True)))
    check(fitted, frame, route="trees")
    fitted.save_model(tmp_path / "m.json")
    check(fitted, frame, model=load(tmp_path / "m.json", missing=-999), route="trees")
    with pytest.raises(ModelError, match="stores -999"):
        adapt(fitted, frame, missing=0)


@pytest.mark.parametrize("booster", [XGBRegressor(**XGB), LGBMRegressor(**LGB)])
def test_absent_sparse_entries_are_gaps_for_xgboost_alone(booster):
    frame = mixed(colours=[f"c{i}" for i in range(16)])
    columns = make_column_transformer((OneHotEncoder(), ["colour"]), remainder="passthrough")
    fitted = fit(make_pipeline(columns, booster), frame)
    assert columns.sparse_output_
    model = check(fitted, frame, route="trees")
    assert np.isnan(model.internals().encode(conform(model, frame))).any() == isinstance(
        booster, XGBRegressor
    )


@stores_categories
@pytest.mark.parametrize("colours", [COLOURS, [20, 10, 30]])
def test_xgboost_categories_keep_their_trained_codes(colours, tmp_path):
    frame = mixed("category", colours=colours)
    frame.loc[::9, "colour"] = np.nan
    fitted = fit(XGBRegressor(**XGB, enable_categorical=True), frame)
    fitted.save_model(tmp_path / "m.ubj")
    for model in (adapt(fitted, frame), load(tmp_path / "m.ubj")):
        check(fitted, frame, model=model, route="trees")
        assert inputs_of(model)["colour"].levels == tuple(colours)
        assert inputs_of(model)["colour"].refuses_unseen


def test_an_xgboost_file_without_category_names_takes_them_from_the_config(tmp_path):
    frame = mixed("category")
    fitted = fit(XGBRegressor(**XGB, enable_categorical=True), frame)
    document = json.loads(fitted.get_booster().save_raw("json"))
    document["learner"]["gradient_booster"]["model"].pop("cats", None)
    (tmp_path / "m.json").write_text(json.dumps(document))
    with pytest.raises(ModelError, match=r"'colour'.*model\.categories"):
        load(tmp_path / "m.json")
    check(fitted, frame, model=load(tmp_path / "m.json", categories={"colour": COLOURS}), route="trees")


def test_category_names_that_xgboost_garbles_are_never_used(tmp_path):
    colours = ["rot", "grün", "blau"]
    frame = mixed("category", colours=colours)
    fitted = fit(XGBRegressor(**XGB, enable_categorical=True), frame)
    for file in (tmp_path / "m.json", tmp_path / "m.ubj"):
        fitted.save_model(file)
        assert load_booster(file.read_bytes(), xgboost).written_by == XGBOOST_VERSION
        check(fitted, frame, model=load(file, categories={"colour": colours}), route="trees")
        if XGBOOST_VERSION >= (3, 4):
            assert inputs_of(load(file))["colour"].levels == tuple(colours)
        else:
            with pytest.raises(ModelError, match=r"model\.categories"):
                load(file)


def test_exposure_as_a_base_margin_gives_rates():
    frame = numbers()
    exposure = np.random.default_rng(3).uniform(0.1, 3, ROWS)
    fitted = fit(XGBRegressor(**XGB, objective="count:poisson"), frame, "count", base_margin=np.log(exposure))
    with pytest.raises(ModelError, match=r"model\.base_margin"):
        adapt(fitted, frame, data={"exposure": "years"})
    rates = fitted.predict(frame, base_margin=np.log(exposure)) / exposure
    assert np.abs(rates - fitted.predict(frame)).max() > 0.01
    check(fitted, frame, expected=rates[:, None], route="trees", data={"exposure": "years"}, base_margin=True)
    check(fitted, frame, route="trees", data={"exposure": "years"}, base_margin=False)
    assert "leave it out" in adapt(fitted, frame).info.notes[0]


def test_lightgbm_trained_with_an_offset_gives_rates():
    frame, exposure = numbers(), np.full(ROWS, 8.0)
    counts = np.random.default_rng(0).poisson(exposure * 1.5)
    booster = LGBMRegressor(**LGB | {"n_estimators": 40}, objective="poisson")
    model = adapt(booster.fit(frame, counts, init_score=np.log(exposure)), frame, data={"exposure": "years"})
    assert (model.predict(conform(model, frame))[:, 0] * exposure).mean() == pytest.approx(
        counts.mean(), rel=0.1
    )
    assert model.info.counts


def test_lightgbm_marks_names_whose_spaces_it_rewrote():
    frame = numbers().rename(columns={"a": "a b"})
    for estimator in (LGBMClassifier(**LGB), CalibratedClassifierCV(LGBMClassifier(**LGB), cv=2)):
        model = check(fit(estimator, frame, "binary"), frame)
        assert [(column.name, column.mangled) for column in model.inputs[:2]] == [("a_b", True), ("b", False)]


def test_lightgbm_keeps_double_precision():
    frame = numbers().assign(b=lambda rows: 1.7e9 + 20 * rows.b)
    check(fit(LGBMRegressor(**LGB), frame), frame, route="trees")


def test_lightgbm_category_lists_find_their_columns(tmp_path):
    frame = mixed("category")
    frame.insert(0, "size", pd.cut(frame.b, 3, labels=["s", "m", "l"]))  # ordered: a number to it
    frame["zone"] = pd.Categorical(np.resize([20, 10], ROWS), [20, 10])
    fitted = fit(LGBMRegressor(**LGB), frame, categorical_feature=["k", "colour", "zone"])
    fitted.booster_.save_model(tmp_path / "m.txt")
    for model in (adapt(fitted, frame), load(tmp_path / "m.txt")):
        check(fitted, frame, model=model, route="trees")
        assert {column.name: column.levels for column in model.inputs if column.levels} == {
            "size": ("s", "m", "l"),
            "k": (0, 1, 2, 3),
            "colour": tuple(COLOURS),
            "zone": (20, 10),
        }
    check(fitted, frame.assign(colour=frame.colour.cat.rename_categories({"red": "pink"})), route="trees")


def test_lightgbm_lists_that_fit_two_columns_are_asked_for():
    frame = numbers()
    frame["size"] = pd.cut(frame.b, 4, labels=["s", "m", "l", "xl"])  # its codes look like those of k
    fitted = fit(LGBMRegressor(**LGB), frame)
    with pytest.raises(ModelError, match=r"model\.categories"):
        adapt(fitted, frame)
    check(fitted, frame, route="trees", categories={"size": ["s", "m", "l", "xl"]})


def test_categories_reach_a_booster_inside_a_wrapper_or_behind_an_encoder():
    frame = mixed("category")
    calibrated = fit(CalibratedClassifierCV(LGBMClassifier(**LGB), cv=2), frame, "words")
    assert inputs_of(check(calibrated, frame))["colour"].levels == tuple(COLOURS)
    columns = make_column_transformer((OrdinalEncoder(), ["colour"]), remainder="passthrough")
    booster = XGBRegressor(**XGB, feature_types=["c", "q", "q", "q"], enable_categorical=True)
    check(fit(make_pipeline(columns, booster), frame), frame, route="trees")


def test_a_lightgbm_file_survives_windows_line_ends_and_is_refused_when_cut(tmp_path):
    frame = numbers()
    fitted = fit(LGBMRegressor(**LGB), frame)
    text = fitted.booster_.model_to_string()
    (tmp_path / "m.txt").write_bytes(text.replace("\n", "\r\n").encode())
    check(fitted, frame, model=load(tmp_path / "m.txt"))
    (tmp_path / "m.txt").write_text(text[:1500])
    with pytest.raises(ModelError, match="cut short"):
        load(tmp_path / "m.txt")


def test_catboost_categories_and_its_own_class_order():
    frame = mixed()
    labels = np.where(target(frame) > 0, "yes", "no")
    fitted = CatBoostClassifier(**CAT, cat_features=["colour", "k"], class_names=["yes", "no"]).fit(
        frame, labels
    )
    model = check(fitted, frame, route="own_shap")
    assert (model.info.classes, model.info.outputs) == (["yes", "no"], ["no"])
    assert [column.kind for column in model.inputs] == ["numeric", "numeric", "categorical", "categorical"]
    fitted.set_probability_threshold(0.3)
    assert check(fitted, frame).info.threshold == pytest.approx(0.3)


@pytest.mark.parametrize("filler", ["NA", "missing", "nan"])
def test_catboost_gets_gaps_as_the_word_that_it_knows(filler):
    frame = mixed(colours=["red", "green", filler])
    outcome = frame.a + 4 * (frame.colour == filler)
    fitted = CatBoostRegressor(**CAT, cat_features=["colour"], one_hot_max_size=5).fit(frame, outcome)
    incomplete = frame.assign(colour=frame.colour.mask(frame.colour == filler))
    check(fitted, incomplete, expected=own_predictions(fitted, frame), route="own_shap")


class SoftmaxLoss:
    def calc_ders_multi(self, margins, label, weight):
        shares = np.exp(np.array(margins)) / np.exp(np.array(margins)).sum()
        first = (np.arange(len(shares)) == label) - shares
        return first, np.outer(shares, shares) - np.diag(shares)


def test_catboost_with_a_loss_of_ones_own_gives_its_own_probabilities():
    model = CatBoostClassifier(
        **CAT | {"iterations": 2}, loss_function=SoftmaxLoss(), eval_metric="MultiClass"
    )
    check(fit(model, numbers(), "three"), numbers(), route="own_shap", link="softmax")


def test_catboost_rankers_sums_and_rescaled_models():
    frame = numbers()
    ranker = fit(catboost.CatBoostRanker(**CAT), frame, "three", group_id=np.arange(ROWS) // 30)
    check(ranker, frame, route="own_shap")
    folds = [fit(CatBoostClassifier(**CAT, random_seed=seed), frame, "three") for seed in (0, 1)]
    check(catboost.to_classifier(catboost.sum_models(folds, [0.5, 0.5])), frame, route="own_shap")
    rescaled = fit(CatBoostRegressor(**CAT), frame)
    rescaled.set_scale_and_bias(2.0, 3.0)
    assert check(rescaled, frame, route="encoded").internals().own_shap is None


def test_the_folds_of_lightgbm_cv_are_refused_by_name():
    frame = numbers()
    rows = lightgbm.Dataset(frame, target(frame))
    folds = lightgbm.cv({"verbose": -1, "num_threads": 1}, rows, 2, stratified=False, return_cvbooster=True)
    with pytest.raises(ModelError, match="one model for each fold"):
        adapt(folds["cvbooster"], frame)


@pytest.mark.parametrize("declared", [{"classes_count": 4}, {"class_names": [0, 1, 2, 3]}])
def test_catboost_classes_that_it_never_saw_are_refused_by_name(declared):
    frame = numbers()
    model = CatBoostClassifier(
        iterations=2, loss_function="MultiClass", verbose=0, allow_writing_files=False, **declared
    )
    with pytest.raises(ModelError, match="declares 4 classes, but only 3"):
        adapt(model.fit(frame, np.arange(ROWS) % 3), frame)
