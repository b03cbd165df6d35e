"""The baseline: the card that a competent user scripts by hand today. `python recipe.py CARD_YAML`.

PDPbox for curves and surfaces (scikit-learn for text features, which PDPbox refuses), shap for
attributions and their plots, Jinja and WeasyPrint for the documents. Prints seconds per stage.
"""

# ruff: noqa: E402
import time

marks = [("start", time.perf_counter())]

import base64
import io
import sys
from itertools import pairwise
from pathlib import Path

import jinja2
import joblib
import matplotlib

matplotlib.use("Agg")
import matplotlib.pyplot as plt
import pandas as pd
import shap
import weasyprint
import yaml
from pdpbox import pdp
from sklearn.base import is_classifier
from sklearn.inspection import PartialDependenceDisplay
from sklearn.pipeline import Pipeline

PAGE = """<h1>Model card</h1><p>Score: {{ score }}</p>
{% for image in images %}<img style="width: 100%" src="data:image/png;base64,{{ image }}">{% endfor %}"""
images = []


def keep_figure():
    buffer = io.BytesIO()
    plt.savefig(buffer, format="png", dpi=100, bbox_inches="tight")
    plt.close("all")
    images.append(base64.b64encode(buffer.getvalue()).decode())


def mark(stage):
    marks.append((stage, time.perf_counter()))


mark("imports")
folder = Path(sys.argv[1]).parent
config = yaml.safe_load(Path(sys.argv[1]).read_text(encoding="utf-8"))
model = joblib.load(folder / config["model"])
X = pd.read_csv(folder / config["data"]["path"])
y = X.pop(config["data"]["target"])
score = model.score(X, y)
mark("load")

rows = X.dropna(subset=config["features"]).sample(
    config["pdp"]["rows"], random_state=0
)  # PDPbox fails on NaN
points = config["pdp"]["points"]
common = {
    "model": model,
    "df": rows,
    "model_features": list(X),
    "n_classes": 2 if is_classifier(model) else 0,
}
for feature in config["features"]:
    if pd.api.types.is_numeric_dtype(X[feature]):
        curves = pdp.PDPIsolate(**common, feature=feature, feature_name=feature, num_grid_points=points)
        curves.plot(plot_lines=True, frac_to_plot=50, figsize=(8, 5), dpi=100, engine="matplotlib")
    else:
        PartialDependenceDisplay.from_estimator(model, rows, [feature], categorical_features=[feature])
    keep_figure()
mark("pdp")

for pair in config["interactions"]["pairs"]:
    surface = pdp.PDPInteract(**common, features=pair, feature_names=pair, num_grid_points=points)
    first, second = (curve.feature_info.grids for curve in surface.pdp_isolate_objs)
    # PDPbox's own contour plot fails on current matplotlib.
    plt.colorbar(plt.contourf(first, second, surface.results[0].pdp.reshape(len(first), len(second)).T))
    keep_figure()
mark("interactions")

rows, estimator = X.head(config["shap"]["rows"]), model
if isinstance(model, Pipeline):
    rows, estimator = (
        pd.DataFrame(model[:-1].transform(rows), columns=model[:-1].get_feature_names_out()),
        model[-1],
    )
explainer = (
    shap.LinearExplainer(estimator, rows) if hasattr(estimator, "coef_") else shap.TreeExplainer(estimator)
)
explanation = explainer(rows)
if explanation.values.ndim == 3:
    explanation = explanation[..., 1]
mark("shap")

for plot in (shap.plots.beeswarm, shap.plots.bar):
    plot(explanation, show=False)
    keep_figure()
for row in config["samples"]["rows"]:
    shap.plots.force(explanation[row], matplotlib=True, show=False)
    keep_figure()
mark("shap plots")

html = jinja2.Template(PAGE).render(score=score, images=images)
(folder / "recipe.html").write_text(html, encoding="utf-8")
weasyprint.HTML(string=html).write_pdf(folder / "recipe.pdf")
mark("documents")
print(", ".join(f"{stage} {end - start:.1f}" for (_, start), (stage, end) in pairwise(marks)))
