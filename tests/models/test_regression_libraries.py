"""statsmodels, glum and optbinning, from their files to their predictions."""

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula
import statsmodels.formula.api as smf
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from statsmodels.miscmodels.ordinal_model import OrderedModel

import reportgen
from reportgen.common.errors import ModelError
from tests.models.cases import COLOURS, adapt, agree, check, inputs_of, mixed, quietly, target
from tests.models.test_end_to_end import SMALL, prepare, write

INPUTS = mixed().rename(columns={"b": "b two"})
FRAME = INPUTS.assign(
    y=target(INPUTS, "binary") ^ (np.arange(len(INPUTS)) % 9 == 0),
    claims=target(INPUTS, "count"),
    grade=target(INPUTS, "three"),
    years=np.linspace(0.5, 2, len(INPUTS)),
    word=lambda frame: np.where(frame.y, "bad", "good"),
)
FORMULA = 'a + np.exp(Q("b two")) + C(k) + a:colour'


def column(values):
    return np.asarray(values).reshape(len(values), -1)


def from_file(tmp_path, model, frame):
    subject = prepare(write(tmp_path, model, frame))
    order = np.argsort([subject.table.name_of(position) for position in range(len(subject.table))])
    return subject, subject.table.predictions[order]


@pytest.mark.parametrize("engine", ["patsy", "formulaic"])
def test_a_formula_names_its_inputs_and_a_logit_is_a_classifier(engine, tmp_path, monkeypatch):
    if options := getattr(statsmodels.formula, "options", None):  # from 0.15
        monkeypatch.setattr(options, "formula_engine", engine)
    fitted = smf.logit(f"y ~ {FORMULA}", FRAME).fit(disp=0)
    subject, predictions = from_file(tmp_path, fitted, FRAME)
    agree(predictions, column(fitted.predict(FRAME)))
    assert (subject.model.info.task, subject.model.link) == ("binary", "logit")
    assert inputs_of(subject.model).keys() == set(INPUTS)
    assert set(inputs_of(subject.model)["colour"].levels) == set(COLOURS)


@pytest.mark.parametrize("kind", [sm.Logit, sm.Probit, sm.OLS, sm.Poisson, sm.NegativeBinomial])
@pytest.mark.parametrize("prepend", [True, False])
def test_the_constant_is_no_input(kind, prepend):
    frame = FRAME[["a", "k"]]
    design = sm.add_constant(frame, prepend=prepend)
    fitted = quietly(lambda: kind(FRAME.y, design).fit(**{} if kind is sm.OLS else {"disp": 0}))
    expected = column(fitted.predict(design))
    model = check(None, frame, model=adapt(fitted, frame), expected=expected)
    assert model.info.classes == (["0", "1"] if kind in (sm.Logit, sm.Probit) else [])
    fitted.remove_data()
    check(None, frame, model=adapt(fitted, frame), expected=expected)


def test_a_fit_to_arrays_asks_for_its_inputs():
    frame = FRAME[["a", "k"]]
    fitted = sm.Logit(FRAME.y.to_numpy(), sm.add_constant(frame.to_numpy())).fit(disp=0)
    with pytest.raises(ModelError, match=r'inputs: \["a", "k"\]'):
        adapt(fitted, frame)
    check(None, frame, model=adapt(fitted, frame, inputs=["a", "k"]), expected=column(fitted.predict()))


@pytest.mark.parametrize("link", ["Logit", "Probit", "CLogLog"])
def test_a_binomial_of_words_predicts_the_first(link):
    family = sm.families.Binomial(getattr(sm.families.links, link)())
    fitted = smf.glm("word ~ a + colour", FRAME, family=family).fit()
    results = reportgen.analyze(fitted, FRAME, "word", **SMALL).results
    assert results.model.outputs == ["bad"]
    expected = roc_auc_score(FRAME.word == "bad", fitted.predict(FRAME))
    assert results.performance.metrics["roc_auc"].value == pytest.approx(expected)
    assert expected > 0.6


def test_a_binomial_of_shares_is_a_regression():
    fitted = smf.glm("I(grade / 2) ~ a", FRAME, family=sm.families.Binomial()).fit()
    assert adapt(fitted, FRAME).info.task == "regression"


def test_a_transformed_response_is_not_held_against_the_raw_target():
    with pytest.raises(ModelError, match=r"predicts np\.log\(years\), not 'years'"):
        adapt(smf.ols("np.log(years) ~ a", FRAME).fit(), FRAME, data={"target": "years"})
    rate = smf.ols("I(claims / years) ~ a", FRAME).fit()
    assert adapt(rate, FRAME, data={"target": "claims", "exposure": "years"}).info.task == "regression"
    with pytest.raises(ModelError, match="not 'claims' itself"):
        adapt(rate, FRAME, data={"target": "claims"})


def test_several_classes_keep_their_labels():
    frame = FRAME.assign(grade=FRAME.grade + 5)
    ordered = quietly(OrderedModel(frame.grade, frame[["a", "k"]]).fit, disp=0)
    for fitted in (smf.mnlogit("grade ~ a + k", frame).fit(disp=0), ordered):
        expected = column(fitted.predict(frame[["a", "k"]]))
        model = check(None, frame, model=adapt(fitted, frame), expected=expected)
        assert model.info.classes == ["5", "6", "7"]


def test_an_offset_is_never_left_out_in_silence():
    offset = np.log(FRAME.years)
    for fitted in (
        smf.glm("claims ~ a", FRAME, family=sm.families.Poisson(), offset=offset).fit(),
        smf.poisson("claims ~ a", FRAME, exposure=FRAME.years).fit(disp=0),
    ):
        with pytest.raises(ModelError, match=r"data\.exposure"):
            adapt(fitted, FRAME, data={"target": "claims"})
        model = adapt(fitted, FRAME, data={"target": "claims", "exposure": "years"})
        check(None, FRAME, model=model, expected=column(fitted.predict() / FRAME.years), link="log")
    with pytest.raises(ModelError, match="offset"):
        adapt(smf.glm("y ~ a", FRAME, family=sm.families.Binomial(), offset=offset).fit(), FRAME)


@pytest.mark.parametrize("form", ["formula", "categories", "numbers"])
def test_glum_takes_raw_columns(form, tmp_path):
    glum = quietly(pytest.importorskip, "glum")
    frame = INPUTS.astype({"colour": "category", "k": "category"}) if form == "categories" else INPUTS
    frame = frame.drop(columns="colour") if form == "numbers" else frame
    formula = "a + np.exp(`b two`) + C(k) + colour" if form == "formula" else None
    fitted = glum.GeneralizedLinearRegressor(family="binomial", alpha=0.01, formula=formula).fit(
        frame, FRAME.y
    )
    subject, predictions = from_file(tmp_path, fitted, FRAME)
    agree(predictions, column(fitted.predict(frame)))
    assert inputs_of(subject.model).keys() == set(frame)
    assert (subject.model.info.task, subject.model.link) == ("binary", "logit")
    assert subject.route.result.name == ("linear" if form == "numbers" else "model")


@pytest.mark.parametrize("form", ["scorecard", "pipeline"])
def test_optbinning_names_its_inputs_and_levels(form, tmp_path):
    optbinning = quietly(pytest.importorskip, "optbinning")
    binning = optbinning.BinningProcess(list(INPUTS), categorical_variables=["k"])
    make = optbinning.Scorecard if form == "scorecard" else make_pipeline
    fitted = quietly(make(binning, LogisticRegression()).fit, INPUTS, FRAME.y)
    subject, predictions = from_file(tmp_path, fitted, FRAME)
    expected = fitted.predict_proba(INPUTS)[:, 1:]
    agree(predictions, expected)
    assert set(inputs_of(subject.model)["colour"].levels) == set(COLOURS)
    rows = subject.table.take(slice(None))
    agree(subject.model.margins(rows), logit(subject.table.predictions))
