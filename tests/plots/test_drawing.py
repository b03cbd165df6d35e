"""Which charts exist, and that their files are small, exact and the same every time."""

import io
import pickle
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from PIL import Image

import reportgen
from reportgen.charts.draw import draw, drawn
from reportgen.charts.drawing import ChartKey
from reportgen.config import Theme
from reportgen.sections.plan import plan
from reportgen.topics.data.result import Profile
from reportgen.writers.html.comparison import plan_comparison
from tests.examples import example
from tests.plots.cards import card
from tests.plots.measuring import THEME, pixels, spec_of
from tests.shapley.test_why_moved import analyzed, linear, months


def test_every_kind_is_planned():
    rows = months([300] * 8)
    cards = card("regression"), card("multiclass"), analyzed(linear(rows), rows)
    cards += example("credit"), example("insurance")
    specs = [spec for results in cards for spec in plan(results, THEME).values()]
    files = Path(reportgen.__file__).parent.glob("topics/*/charts/[a-z]*.py")
    defined = {
        name for file in files for name in re.findall(r"^def (draw_\w+)", file.read_text("utf-8"), re.M)
    }
    assert {spec.draw.__name__ for spec in specs} == defined


@pytest.mark.parametrize("task", ["binary", "regression"])
def test_only_multiclass_keys_name_a_class(task):
    assert {key.output for key in plan(card(task), THEME)} == {None}


def test_hidden_sections_are_not_drawn():
    assert {key.kind for key in plan(card(), Theme(sections=["summary", "samples"]))} == {"force"}


def test_a_comparison_draws_the_curves_that_changed():
    results = card()
    moved, still, _ = results.change.curves
    change = results.change.model_copy(update={"curves": [moved, still.model_copy(update={"largest": 0})]})
    assert list(plan_comparison(change, results)) == [ChartKey("curve_change", ("annual income",))]


def test_charts_do_not_multiply_with_classes():
    few, many = (plan(card("multiclass", classes=[f"c{i}" for i in range(n)]), THEME) for n in (4, 30))
    assert len(many) == len(few)


def test_the_most_frequent_classes_are_drawn():
    results = card("multiclass", classes="abcde")
    profile = Profile(
        columns=[], duplicate_rows=0, class_shares={"a": 0.05, "b": 0.3, "c": 0.05, "d": 0.2, "e": 0.4}
    )
    keys = plan(results.model_copy(update={"profile": profile}), THEME)
    assert {key.output for key in keys if key.kind == "beeswarm"} == {"b", "d", "e"}


def test_another_process_draws_the_same_bytes_without_pyplot():
    results = card(names=["연간 소득", "b", "c"])
    specs = [spec_of(results, "beeswarm"), spec_of(results, "shap_dependence", "b")]
    script = """
import pickle, sys
from reportgen.config import Theme
from reportgen.charts import draw
from reportgen.sections import plan
plan.all_sections()
draw.check_theme(Theme())
specs = pickle.load(sys.stdin.buffer)
assert "matplotlib" not in sys.modules
drawings = [draw.draw(spec, Theme()) for spec in specs[::-1]]
assert "matplotlib.pyplot" not in sys.modules
pickle.dump(drawings[::-1], sys.stdout.buffer)
"""
    done = subprocess.run([sys.executable, "-c", script], input=pickle.dumps(specs), capture_output=True)
    assert done.stderr == b""
    assert pickle.loads(done.stdout) == [draw(spec, THEME) for spec in specs]


def test_threads_with_different_themes_do_not_mix():
    spec, themes = spec_of(card(), "roc"), [THEME, Theme(rc={"axes.facecolor": "yellow"})] * 3
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(draw, [spec] * 6, themes)) == [draw(spec, theme) for theme in themes]


def test_the_callers_rcparams_are_neither_used_nor_changed():
    spec = spec_of(card(), "roc")
    plain = draw(spec, THEME)
    with matplotlib.rc_context({"font.size": 20, "text.usetex": True, "axes.facecolor": "red"}):
        before = dict(matplotlib.rcParams.copy())
        assert draw(spec, THEME) == plain
        assert dict(matplotlib.rcParams.copy()) == before


@pytest.mark.parametrize("task", ["binary", pytest.param("multiclass", marks=pytest.mark.slow)])
def test_a_whole_card_fits_its_size_budget(task):
    results = card(
        task, [f"feature {i}" for i in range(20)], classes=[f"c{i}" for i in range(30)], sections=8
    )
    drawings = [draw(spec, THEME) for spec in plan(results, THEME).values()]
    assert sum(len(drawing.image) for drawing in drawings) < 2_000_000  # in base64, with Plotly, under 5 MB
    for drawing in drawings:
        image = Image.open(io.BytesIO(drawing.image))
        assert image.mode == "P"
        assert "transparency" not in image.info
        assert drawing.width_mm in (85, 174)
        assert image.width / drawing.width_mm == pytest.approx(image.height / drawing.height_mm, rel=0.01)
        assert len(drawing.hotspots) <= 150
        assert all(
            0 <= s.left <= s.left + s.width <= 1.001 and 0 <= s.top <= s.top + s.height <= 1.001
            for s in drawing.hotspots
        )


def test_twenty_thousand_points_stay_small():
    results = card()
    rng = np.random.default_rng(0)
    many = {"bin": rng.integers(12, size=20_000).tolist(), "values": rng.normal(size=20_000).tolist()}
    summary = results.shap[0].model_copy(
        update={"points": [results.shap[0].points[0].model_copy(update=many)]}
    )
    spec = spec_of(results.model_copy(update={"shap": [summary]}), "shap_dependence", "annual income")
    assert len(draw(spec, THEME).image) < 40_000


@pytest.mark.parametrize(
    "key", [("heat_map", "annual income", "opened"), ("beeswarm",), ("force", "7")], ids=str
)
@pytest.mark.parametrize("rc", [{}, {"axes.facecolor": "#f7f7f2"}], ids=str)
def test_the_palette_keeps_the_paper_exact_and_the_rest_close(key, rc):
    spec, theme = spec_of(card(), *key), Theme(rc=rc)
    with drawn(spec, theme) as (figure, _):
        rgb = np.array(figure.canvas.buffer_rgba())[..., :3].astype(int)
    error = np.abs(pixels(spec, theme) - rgb).max(axis=2)
    assert not error[(rgb == 255).all(axis=2)].any()
    assert error.mean() < 0.7
    assert np.quantile(error, 0.999) < 32


def test_each_feature_is_drawn_for_the_class_that_it_moves_most():
    results = card("multiclass", classes=[f"c{i}" for i in range(12)], sections=6)
    frequent_fits = [fit for fit in results.fits if fit.output == "c0"]
    keys = plan(results.model_copy(update={"fits": frequent_fits}), THEME)
    for feature in results.features:
        ranges = {e.output: np.ptp(e.mean) for e in results.effects if e.feature == feature.name}
        for kind in ("effect", "shap_dependence"):
            assert ChartKey(kind, (feature.name,), max(ranges, key=ranges.get)) in keys
        assert ChartKey("fit", (feature.name,), "c0") in keys
