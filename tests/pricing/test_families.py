"""The family is read from the model, or else from the config."""

import numpy as np
import pytest
from sklearn import ensemble, linear_model
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from reportgen.audit.outcome import with_family
from reportgen.common.errors import ConfigError
from reportgen.config import Config
from reportgen.models.families import power_of
from reportgen.models.libraries import load_native
from tests.audit.cases import model_info

X = np.random.default_rng(0).normal(size=(60, 2))
Y = np.exp(X[:, 0] / 2)
GAMMA, POISSON = linear_model.GammaRegressor(), linear_model.PoissonRegressor()


@pytest.mark.parametrize(
    ("model", "power"),
    [
        (POISSON, 1),
        (make_pipeline(StandardScaler(), GAMMA), 2),
        (GridSearchCV(linear_model.TweedieRegressor(), {"power": [1.7]}, cv=2), 1.7),
        (linear_model.TweedieRegressor(power=0), None),
        (linear_model.Ridge(), None),
        (ensemble.HistGradientBoostingRegressor(loss="gamma", max_iter=2), 2),
        (ensemble.RandomForestRegressor(2, criterion="poisson"), 1),
        (ensemble.BaggingRegressor(GAMMA, 2), 2),
        (ensemble.VotingRegressor([("a", GAMMA), ("b", make_pipeline(GAMMA))]), 2),
        (ensemble.VotingRegressor([("a", GAMMA), ("b", POISSON)]), None),
        (TransformedTargetRegressor(GAMMA, func=np.sqrt, inverse_func=np.square), None),
    ],
)
def test_scikit_learn(model, power):
    assert power_of(model.fit(X, Y)) == power


@pytest.mark.parametrize("power", [1, 1.3, 2, None])
def test_boosters_and_their_own_files(power, tmp_path):
    import catboost
    import lightgbm
    import xgboost

    own = {"n_estimators": 2, "n_jobs": 1} | ({"tweedie_variance_power": power} if power == 1.3 else {})
    objective = {1: "count:poisson", 1.3: "reg:tweedie", 2: "reg:gamma", None: "reg:squarederror"}[power]
    model = xgboost.XGBRegressor(objective=objective, **own).fit(X, Y)
    saved = load_native("xgboost", bytes(model.get_booster().save_raw("json")), xgboost)
    assert power_of(model) == power_of(saved) == power
    model = lightgbm.LGBMRegressor(objective=objective.split(":")[1] if power else "l2", verbose=-1, **own)
    saved = load_native("lightgbm", model.fit(X, Y).booster_.model_to_string().encode(), lightgbm)
    assert power_of(model) == power_of(saved) == power
    if loss := {1: "Poisson", 1.3: "Tweedie:variance_power=1.3", None: "RMSE"}.get(power):
        model = catboost.CatBoostRegressor(2, loss_function=loss, verbose=0, allow_writing_files=False)
        model.fit(X, Y).save_model(str(tmp_path / "model.cbm"))
        saved = load_native("catboost", (tmp_path / "model.cbm").read_bytes(), catboost)
        assert power_of(model) == power_of(saved) == power_of(catboost.sum_models([model, model])) == power


def test_statsmodels():
    sm = pytest.importorskip("statsmodels.api")
    kinds, log = sm.families, sm.families.links.Log()
    for family, power in ((kinds.Gamma(log), 2), (kinds.Tweedie(log, 1.4), 1.4), (kinds.Gaussian(), None)):
        assert power_of(sm.GLM(Y * np.exp(np.sin(9 * X[:, 1]) / 9), X, family).fit()) == power


def test_glum():
    glum = pytest.importorskip("glum")
    for family, power in (
        ("gamma", 2),
        ("poisson", 1),
        (glum.TweedieDistribution(1.4), 1.4),
        ("normal", None),
    ):
        assert power_of(glum.GeneralizedLinearRegressor(family=family, alpha=0.1).fit(X, Y)) == power


def stated(task="regression", own=None, **outcome):
    return with_family(model_info(task, power=own), Config(model={}, data={}, outcome=outcome))


def test_the_config_speaks_where_the_model_does_not():
    assert stated(family="gamma").power == 2 and stated(family="poisson").counts
    assert stated(family="tweedie", power=1.6).power == stated(own=1.6, family="tweedie").power == 1.6


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"task": "binary", "family": "gamma"}, "is for regression"),
        ({"own": 1, "family": "gamma"}, "is gamma, but the model was fitted as poisson"),
        ({"own": 1.5, "family": "tweedie", "power": 1.2}, "fitted as tweedie with power 1.5"),
        ({"family": "tweedie"}, "needs a power"),
    ],
)
def test_a_family_that_cannot_be_is_refused(keys, message):
    with pytest.raises(ConfigError, match=message):
        stated(**keys)
