"""Charts show the numbers in the results, on scales that do not mislead."""

from itertools import pairwise

import numpy as np
import pytest

from reportgen.charts import palette
from reportgen.charts.draw import draw
from reportgen.charts.scales import ValueAxis, numbers
from reportgen.charts.style import styled
from tests import result_types as r
from tests.plots.cards import card, estimate
from tests.plots.measuring import THEME, pixels, spec_of, text_boxes, texts, untidiness, where

COLORS = THEME.colors


def with_curve(results, mean, position=0, **more):
    effects = list(results.effects)
    flat = {"mean": list(mean), "low": list(mean), "high": list(mean), "curves": [], "ale": None}
    effects[position] = effects[position].model_copy(update=flat | more)
    return results.model_copy(update={"effects": effects})


def curve_rows(results, feature):
    """The pixel rows that the mean curve covers, below the legend."""
    rows, _ = where(pixels(spec_of(results, "effect", feature)), COLORS.accent)
    return rows[rows > 40]


def reader(spec, tick, along):
    """From pixels to values, by the printed tick labels alone."""
    boxes, figure = text_boxes(spec)
    ticks = [(tick(text), box) for text, box in boxes if tick(text) is not None]
    places = [figure.height - (b.y0 + b.y1) / 2 if along == "y" else (b.x0 + b.x1) / 2 for _, b in ticks]
    return np.poly1d(np.polyfit(places, [value for value, _ in ticks], 1))


def as_number(text):
    for written, plain in {",": "", "−": "-", "m": "e6", "bn": "e9", "tn": "e12"}.items():
        text = text.replace(written, plain)
    return float(text)


def as_percent(text):
    return float(text[:-1]) / 100 if text.endswith("%") and text[:-1].isdigit() else None


def test_the_curve_lies_at_its_values_on_the_printed_axis():
    results = with_curve(card(), np.linspace(0.2, 0.45, 13))
    read = reader(spec_of(results, "effect", "annual income"), as_percent, "y")
    rows = curve_rows(results, "annual income")
    assert [read(rows.max()), read(rows.min())] == pytest.approx([0.2, 0.45], abs=0.025)


@pytest.mark.parametrize("task", ["binary", "regression"])
def test_a_flat_effect_looks_flat_and_has_no_offset(task):
    results = with_curve(card(task, sections=1), np.linspace(0.30001, 0.30002, 13))
    assert np.ptp(curve_rows(results, "annual income")) < 18  # a dot's height
    assert not any(
        "e−" in text or "e-" in text or "+" in text
        for text in texts(spec_of(results, "effect", "annual income"))
    )


def test_a_weak_effect_looks_weak_beside_a_strong_one():
    results = with_curve(with_curve(card(), np.linspace(0.1, 0.9, 13)), np.linspace(0.4, 0.42, 13), 2)
    assert np.ptp(curve_rows(results, "annual income")) > 8 * np.ptp(curve_rows(results, "opened"))


def test_missing_is_set_apart_from_the_curve():
    spec = spec_of(with_curve(card(), [0.3] * 13), "effect", "annual income")
    rows, columns = where(pixels(spec), COLORS.accent)
    columns = np.unique(columns[rows > 40])
    [gap] = np.flatnonzero(np.diff(columns) > 20)
    label = dict(text_boxes(spec)[0])["missing"]
    assert label.x0 < columns[gap + 1] < columns[-1] < label.x1


@pytest.mark.parametrize("grid", [[5.0], [None], [5.0, None], [0, 1], [False, True]], ids=str)
@pytest.mark.parametrize("ordered", [True, False])
def test_the_smallest_grids_are_drawn(grid, ordered):
    bins = [
        r.Bin(kind="missing" if value is None else "level", label=str(value), level=value) for value in grid
    ]
    distribution = r.Distribution(bins=bins, shares=[1 / len(grid)] * len(grid))
    results = with_curve(card(), [0.3] * len(grid), grid=grid, ordered=ordered, distribution=distribution)
    assert len(curve_rows(results, "annual income")) > 50
    assert untidiness(spec_of(results, "effect", "annual income")) == []


@pytest.mark.parametrize(
    ("ends", "first"),
    [
        (["2001-06-01", "2004-06-01"], "2002"),
        (["2024-01-15", "2024-06-15"], "2024-02"),
        (["1950-01-01T23:30:00", "1950-01-02T04:30:00"], "1950-01-02 00:00"),
    ],
)
def test_dates_are_ticked_as_dates(ends, first):
    with styled({}, frozenset()):
        values, written = ValueAxis(*numbers(ends), "", "date").ticks(6)
    assert written[0] == first
    assert values[0] == numbers([first + "-01-01"[len(first) - 4 :]])[0]


@pytest.mark.parametrize("seed", range(50))
def test_tick_labels_state_their_values(seed):
    rng = np.random.default_rng(seed)
    size = 10.0 ** rng.integers(-9, 17)
    low = size * rng.normal()
    values, written = ValueAxis(low, low + size * 10 ** rng.uniform(-4, 1), "").ticks(5)
    assert len(values) >= 2
    assert list(map(as_number, written)) == pytest.approx(values, rel=0, abs=(values[1] - values[0]) / 1000)


def force_case(**changes):
    results = card()
    case = r.Sample(
        row=7,
        why="named",
        output="churn",
        prediction=0.6225,
        scale="log_odds",
        base_value=-1,
        contributions={"annual income": 2.0, "purpose": -1.0, "age": 0.5},
        values={"annual income": 31_500, "purpose": "car", "age": 44},
    )
    return spec_of(results.model_copy(update={"samples": [case.model_copy(update=changes)]}), "force", "7")


def test_forces_meet_at_the_prediction():
    spec = force_case()
    ticks = {"−2.0": -2, "−1.5": -1.5, "−0.5": -0.5, "0": 0, "1.0": 1, "1.5": 1.5}
    read, image = reader(spec, ticks.get, "x"), pixels(spec)
    row = np.bincount(where(image, COLORS.raises)[0]).argmax()
    raising, lowering = (where(image[[row]], color)[1] for color in (COLORS.raises, COLORS.lowers))
    ends = [raising.min(), raising.max(), lowering.min(), lowering.max()]
    assert read(ends) == pytest.approx([-2, 0.5, 0.5, 1.5], abs=0.03)
    assert {
        "Predicted probability 62.3% (log-odds 0.50)",
        "Baseline −1.00",
        "Log-odds of churn",
        "31,500",
        "+2.00",
    } <= set(texts(spec))


def test_redacted_values_are_absent():
    spec = force_case(values={"purpose": "car"})
    shown = " ".join([*texts(spec), *(spot.text for spot in draw(spec, THEME).hotspots)])
    assert "annual income" in shown
    assert "car" in shown
    assert "missing" not in shown
    assert "31,500" not in shown


def test_small_contributions_are_merged_by_sign():
    small = {f"f{i}": 0.01 * (-1) ** i for i in range(41)}
    spots = draw(
        force_case(contributions={"age": 2.0, "purpose": -1.0, "loans": 0.5} | small), THEME
    ).hotspots
    assert [spot.text for spot in spots] == [
        "21 others: +0.21",
        "loans: +0.50",
        "age = 44: +2.00",
        "purpose = car: −1.00",
        "20 others: −0.20",
    ]


def test_none_against_six_percent_does_not_look_like_parity():
    rates = {
        "a": r.Estimate(value=0, low=0, high=0.01, rows=400),
        "b": estimate(0.06, 0.3),
        "c": estimate(0.9),
    }
    groups = [
        r.Group(levels=[name], rows=400, sufficient=name != "c", metrics={"false_positive_rate": rate})
        for name, rate in rates.items()
    ]
    breakdown = r.Breakdown(columns=["g"], labels=["g"], groups=groups)
    spec = spec_of(card().model_copy(update={"groups": [breakdown]}), "groups", "g")
    image = pixels(spec)
    rows, columns = where(image, COLORS.accent)
    assert np.ptp(columns[rows > 40]) > image.shape[1] / 2
    assert {"0%", "6.0%", "too few rows"} <= set(texts(spec))
    assert "90.0%" not in texts(spec)


@pytest.mark.parametrize("pair", range(3))
def test_heat_map_cells_are_where_their_labels_say_and_keep_their_colour_without_data(pair):
    results = card()
    surface = results.interactions[pair]
    mean, supported = np.full(np.shape(surface.mean), 0.1), np.ones(np.shape(surface.mean), bool)
    mean[0, 2] = mean[4, 0] = 0.9
    supported[4, 0] = False
    grids = tuple(grid[:6] for grid in surface.grids)
    surface = surface.model_copy(
        update={"grids": grids, "mean": mean[:6, :6].tolist(), "supported": supported[:6, :6].tolist()}
    )
    spec = spec_of(results.model_copy(update={"interactions": [surface]}), "heat_map", *surface.features)
    image, boxes = pixels(spec), dict(text_boxes(spec)[0])

    def shade(i, j):
        names = (boxes[f"{v:,.0f}" if isinstance(v, float) else v] for v in (grids[0][i], grids[1][j]))
        row, column = sorted(names, key=lambda box: -box.y0)
        return image[-round((row.y0 + row.y1) / 2) - 10, round((column.x0 + column.x1) / 2)].mean()

    assert shade(0, 2) == shade(4, 0) < shade(2, 0) - 100


@pytest.mark.parametrize(("task", "name"), [("binary", "7% to <12.5%"), ("regression", "0.07 to <0.125")])
def test_the_scores_bins_are_on_the_scale_of_the_predictions(task, name):
    results = card(task)
    held = r.Bin(kind="range", label="0.07 to <0.125", low=0.07, high=0.125)
    score = results.drift.scores[0]
    score = score.model_copy(update={"bins": [held, *score.bins[1:]]})
    drift = results.drift.model_copy(update={"scores": [score]})
    assert name in texts(spec_of(results.model_copy(update={"drift": drift}), "shift"))


def test_the_beeswarm_names_levels():
    assert {"purpose", "car", "repairs", "missing"} <= set(texts(spec_of(card(), "beeswarm")))


def test_axes_name_scale_class_and_unit():
    assert "Contribution to log-odds of churn" in texts(spec_of(card(), "beeswarm"))
    assert "Predicted house value (USD)" in texts(spec_of(card("regression"), "effect", "opened"))
    assert "Predicted probability of high" in texts(
        spec_of(card("multiclass"), "effect", "opened", output="high")
    )


def test_drift_guides_follow_the_thresholds():
    results = card().model_copy(update={"thresholds": {"drift": 0.05, "large_drift": 0.25}})
    assert "Moderate from 0.05, large from 0.25" in texts(spec_of(results, "drift"))


def test_a_long_tail_is_compressed_and_the_axis_says_so():
    grid = [0, 1000, 2000, 2500, 3000, 4000, 5000, 6000, 7000, 8000, 15_000, 1_000_000, None]
    spec = spec_of(with_curve(card(), [0.2] * 6 + [0.6] * 7, grid=grid), "effect", "annual income")
    boxes = dict(text_boxes(spec)[0])
    assert "annual income, on a compressed scale" in boxes
    rows, columns = where(pixels(spec), COLORS.accent)
    step = columns[rows > rows.max() - 12].max()  # the last low value, 5,000
    assert boxes["0"].x1 + 100 < step < boxes["10,000"].x0
    assert "annual income" in texts(spec_of(card(), "effect", "annual income"))


@pytest.mark.parametrize("seed", range(30))
def test_compressed_axes_have_true_ticks(seed):
    rng = np.random.default_rng(seed)
    values = 10.0 ** rng.integers(-6, 10) * rng.lognormal(0, 3, 20) * rng.choice([-1, 1, 1], 20) ** (seed % 2)
    ticks, written = ValueAxis.of_feature(values, "x", spec_of(card(), "roc").words).ticks(6)
    assert 2 <= len(ticks) <= 7
    assert list(map(as_number, written)) == pytest.approx(ticks, rel=1e-9, abs=0)
    assert len({text.lstrip("−0123456789.,") for text in written if text != "0" and "e" not in text}) <= 1


def test_a_category_called_missing_is_not_the_missing_value():
    assert {'"missing"', "missing"} <= set(texts(spec_of(card(levels=["a", "missing"]), "effect", "purpose")))


def test_a_small_probability_is_printed_in_full():
    assert "Predicted probability 0.034% (log-odds 0.50)" in texts(force_case(prediction=0.00034))


def test_histogram_areas_are_the_shares_of_rows():
    edges, shares = [0, 10, 20, 60, 100], [0.1, 0.3, 0.2, 0.25, 0.15]
    bins = [r.Bin(kind="range", label="", low=low + 0.0, high=high + 0.0) for low, high in pairwise(edges)]
    distribution = r.Distribution(bins=[*bins, r.Bin(kind="missing", label="missing")], shares=shares)
    results = with_curve(card(), [0.3] * 3, grid=[0.1, 99.9, None], distribution=distribution)
    rows, columns = where(pixels(spec_of(results, "effect", "annual income")), palette.DATA)
    columns = np.sort(columns[rows > 40])
    areas = [len(bar) for bar in np.split(columns, np.flatnonzero(np.diff(columns) > 1) + 1) if len(bar) > 99]
    assert np.divide(areas, sum(areas)) == pytest.approx(shares, abs=0.02)


def test_rounding_noise_is_not_a_contribution():
    assert "age" not in texts(force_case(contributions={"purpose": 1.5, "age": 7.7e-50}))


def test_a_force_plot_of_a_probability_is_in_percent_and_points():
    pushes = {"age": -0.123, "purpose": 0.0439}
    spec = force_case(scale="probability", base_value=0.297, prediction=0.2179, contributions=pushes)
    assert {"Baseline 29.7%", "Predicted probability 21.8%", "−12.3", "+4.4"} <= set(texts(spec))
    assert "Probability of churn, with contributions in percentage points" in texts(spec)


def test_ticks_in_points_stand_at_their_share():
    assert ValueAxis(-0.1, 0.1, "", "points").ticks(2) == ([-0.1, 0, 0.1], ["−10", "0", "10"])


def test_a_few_huge_contributions_do_not_flatten_the_rest():
    results = card()
    summary = results.shap[0]
    first, *others = summary.points
    far = first.model_copy(update={"values": [31.0, *first.values[1:]]})
    stretched = results.model_copy(update={"shap": [summary.model_copy(update={"points": [far, *others]})]})
    assert "Contribution to log-odds of churn, on a compressed scale" in texts(spec_of(stretched, "beeswarm"))


def with_income(grid):
    """A card whose first feature takes these values, with the percentiles that tell amounts from years."""
    results = with_curve(card(), [0.3] * len(grid), grid=grid)
    column = r.ColumnProfile(
        feature="annual income", missing=0, distinct=50, percentiles=(grid[0], grid[1], grid[-1])
    )
    surface = results.interactions[0].model_copy(
        update={"grids": (grid, ["a"]), "mean": [[0.3]] * len(grid), "supported": [[True]] * len(grid)}
    )
    case = results.samples[0].model_copy(
        update={"values": {"annual income": grid[0]}, "contributions": {"annual income": 1}}
    )
    profile = r.Profile(columns=[column], duplicate_rows=0)
    return results.model_copy(update={"profile": profile, "interactions": [surface], "samples": [case]})


@pytest.mark.parametrize(
    ("grid", "first"),
    [([1830, 4000, 17_500], "1,830"), ([1830, 1900, 2010], "1830"), ([1830, 2000, 2300], "1,830")],
)
def test_a_columns_values_are_written_one_way(grid, first):
    results = with_income(grid)
    effect = spec_of(results, "effect", "annual income")
    assert first in texts(spec_of(results, "heat_map", "annual income", "purpose"))
    assert first in texts(spec_of(results, "force", "7"))
    assert any(spot.text.startswith(f"{first}: mean") for spot in draw(effect, THEME).hotspots)
    ticks = [text for text in texts(effect) if text.replace(",", "").isdigit()]
    assert {"," in tick for tick in ticks} == {"," in first}


def test_a_heat_map_names_both_ends_of_a_long_grid():
    results = with_income([10_000 + 100 * i for i in range(20)])
    assert {"10,000", "11,900"} <= set(texts(spec_of(results, "heat_map", "annual income", "purpose")))


def test_a_heat_maps_printed_values_tell_its_cells_apart():
    results = card("regression")
    surface = results.interactions[0].model_copy(
        update={"grids": ([1, 2], ["a"]), "mean": [[150.2], [150.4]], "supported": [[True], [True]]}
    )
    spec = spec_of(results.model_copy(update={"interactions": [surface]}), "heat_map", *surface.features)
    assert [spot.text.split(": ")[1] for spot in draw(spec, THEME).hotspots] == ["150.20", "150.40"]


@pytest.mark.parametrize(
    "grid", [["2020-01-01", "9999-12-31"], ["0001-01-01", "2020-01-01"], ["9999-12-31"]], ids=str
)
def test_dates_that_stand_for_never_are_drawn(grid):
    results = with_curve(card(), [0.3] * len(grid), 2, grid=grid)
    assert len(curve_rows(results, "opened")) > 50


def test_a_regression_that_predicts_a_probability_keeps_its_name():
    results = card("regression").model_copy(update={"outcome": r.Outcome(label="probability of default")})
    assert "Predicted probability of default" in texts(spec_of(results, "effect", "opened"))


@pytest.mark.parametrize("feature", ["annual income", "purpose"])
def test_a_long_axis_name_keeps_its_unit_and_scale(feature):
    results = card().model_copy(update={"outcome": r.Outcome(label="probability of serious delinquency")})
    first, *others = results.shap[0].points
    far = first.model_copy(update={"values": [31.0, *first.values[1:]]})
    summary = results.shap[0].model_copy(update={"scale": "probability", "points": [far, *others]})
    spec = spec_of(results.model_copy(update={"shap": [summary]}), "shap_dependence", feature)
    name = "Contribution to probability of serious delinquency (percentage points), on a compressed scale"
    assert name in " ".join(texts(spec)).replace("\n", " ")
    assert untidiness(spec) == []


def test_error_rates_name_their_class_beside_the_selection_rate_of_the_other():
    written = texts(spec_of(card(), "groups", "purpose"))
    assert {"Selection rate: “stay”", "False-positive rate: “churn”"} <= set(written)


def test_the_bias_says_which_way_it_counts():
    assert "Bias (predicted − observed)" in texts(spec_of(card("regression"), "groups", "purpose"))


@pytest.mark.parametrize("kind", ["effect", "shap_dependence", "fit", "curve_change"])
def test_numbered_levels_count_up(kind):
    boxes = dict(text_boxes(spec_of(card(levels=["4", "12", "3"]), kind, "purpose"))[0])
    assert boxes["3"].y0 > boxes["4"].y0 > boxes["12"].y0 > boxes["missing"].y0


def test_the_dots_of_numbered_levels_stay_on_their_rows():
    results = card(levels=["4", "12", "3"])
    summary = results.shap[0]
    points = summary.points[1].model_copy(update={"bin": [0] * 9 + [2] * 9, "values": [0.2] * 9 + [-0.2] * 9})
    summary = summary.model_copy(update={"points": [points]})
    spec = spec_of(results.model_copy(update={"shap": [summary]}), "shap_dependence", "purpose")
    image, boxes = pixels(spec), dict(text_boxes(spec)[0])
    for level, color in (("4", COLORS.raises), ("3", COLORS.lowers)):
        rows, _ = np.nonzero(np.abs(image - 255 * np.array(palette.tint(color, 0.62))).max(axis=2) < 6)
        assert boxes[level].y0 < len(image) - rows.mean() < boxes[level].y1


def test_a_level_that_is_left_out_does_not_stretch_the_scale():
    results = card(levels=list("abcdefghijkl"))
    fit = results.fits[1]
    observed = [estimate(0.99 if bin.label == "l" else 0.2) for bin in fit.bins]
    fit = fit.model_copy(update={"observed": observed, "predicted": [0.1] * len(observed)})
    written = texts(spec_of(results.model_copy(update={"fits": [fit]}), "fit", "purpose"))
    assert "l" not in written
    assert max(filter(None, map(as_percent, written))) == 0.2


def hotspot_box(spec, start):
    """In pixels from the top left: left, top, right, bottom."""
    [spot] = [spot for spot in draw(spec, THEME).hotspots if spot.text.startswith(start)]
    height, width, _ = pixels(spec).shape
    return np.multiply(
        [spot.left, spot.top, spot.left + spot.width, spot.top + spot.height], [width, height] * 2
    )


@pytest.mark.parametrize(
    ("key", "start", "label"),
    [(("importance",), "purpose:", "purpose"), (("groups", "purpose"), "business: Selection", "business")],
)
def test_a_rows_hotspot_is_level_with_its_name(key, start, label):
    spec = spec_of(card(), *key)
    boxes, figure = text_boxes(spec)
    _, top, _, bottom = hotspot_box(spec, start)
    assert (
        top
        < figure.height - dict(boxes)[label].y1
        < figure.height - dict(boxes)[label].y0
        < bottom
        < top + 50
    )


def test_a_cells_hotspot_holds_its_count():
    results = card()
    performance = results.performance.model_copy(update={"confusion": [[90, 7], [3, 80]]})
    spec = spec_of(results.model_copy(update={"performance": performance}), "confusion")
    boxes, figure = text_boxes(spec)
    left, top, right, bottom = hotspot_box(spec, "Observed stay, predicted churn: 7")
    count = dict(boxes)["7"]
    assert figure.width / 2 < left < count.x0 < right
    assert top < figure.height - count.y0 < bottom < figure.height / 2


def test_an_interval_past_the_end_of_its_axis_ends_in_an_arrow():
    def heights_at_end(high):
        results = card()
        psi = r.Estimate(value=0.4, low=0.3, high=high, rows=200)
        drift = results.drift.model_copy(
            update={"inputs": [results.drift.inputs[0].model_copy(update={"psi": psi})], "scores": []}
        )
        image = pixels(spec_of(results.model_copy(update={"drift": drift}), "drift"))[40:]
        rows, columns = np.nonzero(image[..., 2] - image[..., 0] > 50)  # blue, and so not text
        return np.ptp(rows[columns > columns.max() - 12])

    assert heights_at_end(0.55) < 3 < heights_at_end(5)


def test_a_prediction_that_nothing_moves_is_drawn():
    spec = force_case(contributions={"age": 0.0})
    assert "No input moves this prediction." in texts(spec)
    assert untidiness(spec) == []


def test_groups_without_any_estimate_still_show_their_rows():
    group = r.Group(levels=["a"], rows=400, sufficient=True, metrics={})
    breakdown = r.Breakdown(columns=["g"], labels=["g"], groups=[group])
    spec = spec_of(card().model_copy(update={"groups": [breakdown]}), "groups", "g")
    assert set(texts(spec)) == {"g", "a", "Rows", "400"}


@pytest.mark.parametrize("task", ["regression", "multiclass"])
def test_performance_of_too_few_rows_is_drawn(task):
    results = card(task)
    unknown = [r.CalibrationBin(predicted=0.3, observed=r.Estimate(value=None, rows=2))]
    changes = {
        "calibration": [r.Calibration(output=output, bins=unknown) for output in results.model.outputs],
        "residuals": [r.ResidualBin(predicted=3, percentiles=(0, 0, 0, 0, 0), rows=2)],
    }
    results = results.model_copy(update={"performance": results.performance.model_copy(update=changes)})
    assert [untidiness(spec_of(results, kind)) for kind in ("calibration", "residuals")] == [[], []]
