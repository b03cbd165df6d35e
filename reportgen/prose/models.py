"""A model's kind in plain words. Its class's name is in the section on method."""

import re

from reportgen.results import ModelInfo

_KINDS = {
    "RandomForest|ExtraTrees|XGBRF": "Random forest",
    "(Hist)?GradientBoosting|AdaBoost": "Boosted trees",
    "DecisionTree|ExtraTree": "Decision tree",
    "LogisticRegression|Logit$": "Logistic regression",
    "LinearRegression|Ridge(CV)?$|Lasso|ElasticNet|[OWG]LS$": "Linear regression",
    "(Poisson|Gamma|Tweedie)Regressor|GLM$|Poisson$|GeneralizedLinear": "Generalised linear model",
    "MLP": "Neural network",
    "(Linear|Nu)?SV[CR]$": "Support vector machine",
    "KNeighbors": "Nearest neighbours",
    "Calibrated": "Calibrated classifier",
    "Voting|Stacking|Bagging": "Ensemble of models",
    "TransformedTarget": "Regression on a transformed target",
}
_BOOSTERS = ("XGBoost", "LightGBM", "CatBoost")


def kind_of_model(model: ModelInfo) -> str:
    if model.column:
        return f"Scores in {model.column}"
    if model.library in _BOOSTERS:
        return f"{model.library} model"
    if model.library == "Python":
        return "Python function"
    known = (kind for start, kind in _KINDS.items() if re.match(start, model.estimator))
    return next(known, re.sub(r"(?<=[a-z])(?=[A-Z])", " ", model.estimator))
