"""Each claim in a computed sentence is read back and held against the numbers."""

import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.charts.drawing import ChartKey
from reportgen.common.wording import alike, check_tally, shorten, width
from reportgen.prose.formatter import Formatter
from reportgen.prose.text import clip
from reportgen.sections.plan import chart_kinds, plan_kinds
from reportgen.topics.features import sentences as effects
from reportgen.topics.performance import section as performance
from tests import result_types as r
from tests.pages import cards

seeded = settings(max_examples=300, derandomize=True, deadline=None, database=None)
N = r"(−?[\d,]+(?:\.\d+)?)"
steps = st.lists(st.integers(-50, 50), min_size=1, max_size=12)
curves = st.one_of(
    steps,
    steps.map(sorted),
    steps.map(lambda ys: sorted(ys, reverse=True)),
    steps.map(lambda ys: [20 * at + y // 3 for at, y in enumerate(ys)]),
    steps.map(lambda ys: [7] * len(ys)),
)


def say(results, kind, *subject, output=None):
    planned = plan_kinds(results, [each for each in chart_kinds() if each.name == kind])
    return planned[ChartKey(kind, subject, output)].caption.sentence


def about(mean, grid=None, classes=(), beside=(), **more):
    curve = cards.effect("income", None, grid or list(range(len(mean))), mean, **more)
    return say(cards.bare(classes=classes, effects=[curve, *beside]), "effect", "income")


def read(pattern, text):
    match = re.search(pattern, text)
    return match and [float(part.replace("−", "-").replace(",", "")) for part in match.groups()]


@seeded
@given(curves, st.lists(st.integers(1, 40), min_size=12, max_size=12), st.none() | st.integers(-99, 99))
def test_every_claim_about_an_ordered_curve_is_true(ys, gaps, if_missing):
    xs = [sum(gaps[: at + 1]) for at in range(len(ys))]
    extra = [] if if_missing is None else [if_missing]
    text = about(ys + extra, xs + [None] * len(extra))
    at, spread = dict(zip(xs, ys, strict=True)), max(ys) - min(ys)

    assert read(f"is missing it is {N}", text) == (extra or None)
    if claim := read(f"is {N} when income is {N}, the only value", text):
        assert (ys, xs) == (claim[:1], claim[1:])
    elif claim := read(f"does not change with income from {N} to {N}: it stays at {N}", text):
        assert claim[:2] == [xs[0], xs[-1]] and set(ys) == {claim[2]}
    elif claim := read(f"barely changes with income from {N} to {N}: it stays between {N} and {N}", text):
        assert claim == [xs[0], xs[-1], min(ys), max(ys)]
        assert spread <= 0.02 * (max(ys + extra) - min(ys + extra))
    elif claim := read(f"(?:rises|falls) from {N} to {N} as income goes from {N} to {N}", text):
        sign = 1 if "rises" in text else -1
        assert claim == [ys[0], ys[-1], xs[0], xs[-1]]
        assert sign * (ys[-1] - ys[0]) >= 0.7 * spread > 0
        setback = max(sign * (a - b) for i, a in enumerate(ys) for b in ys[i:])
        assert (0 < setback <= 0.15 * spread) if "small reversals" in text else setback == 0
        if stretch := read(f"most of the \\w+ is between {N} and {N}", text):
            assert (at[stretch[1]] - at[stretch[0]]) / (ys[-1] - ys[0]) > 0.5
            assert stretch[1] - stretch[0] < (xs[-1] - xs[0]) / 2
    elif claim := read(f"from {N} at {N} to {N} at {N}, then to {N} at {N}", text):
        extreme = max if "first rises and then falls" in text else min
        assert claim[:2] + claim[4:] == [ys[0], xs[0], ys[-1], xs[-1]]
        assert claim[2] == at[claim[3]] == extreme(ys)
        assert claim[2] not in (ys[0], ys[-1])
    else:
        low, low_at, high, high_at = read(f"up and down .* low of {N} at {N} and a high of {N} at {N}", text)
        assert (low, high) == (at[low_at], at[high_at]) == (min(ys), max(ys))
        moves = [b > a for a, b in pairwise(ys) if a != b]
        assert sum(a != b for a, b in pairwise(moves)) >= 2
        assert ys[-1] > ys[0] or "ends higher" not in text
        assert ys[-1] < ys[0] or "ends lower" not in text


def assert_places(ys, extreme, height, places):
    """Every place with the extreme height is named or counted, and no other."""
    assert read(N, height) == [extreme]
    named, _, others = (
        places.removesuffix(" others").rpartition(" or ") if "others" in places else (places, "", 0)
    )
    named = [int(at) for at in re.findall(r"\d+", named)]
    assert {ys[at] for at in named} == {extreme}
    assert len(set(named)) + int(others) == ys.count(extreme)


@seeded
@given(steps.filter(lambda ys: len(set(ys)) > 1))
def test_categories_have_a_highest_and_a_lowest_but_no_direction(ys):
    text = about(ys, [str(at) for at in range(len(ys))], ordered=False)
    claim = re.search(rf"highest \({N}\) when income is (.*) and lowest \({N}\) when it is (.*)\.", text)
    assert_places(ys, max(ys), claim[1], claim[2])
    assert_places(ys, min(ys), claim[3], claim[4])
    assert not re.search("rises|falls", text)


@seeded
@given(curves.filter(lambda ys: len(set(ys)) > 1), st.booleans())
def test_the_brief_form_on_page_one_is_true(ys, ordered):
    curve = cards.effect("income", None, list(range(len(ys))), ys, ordered)
    text = effects.course(Formatter.of(cards.bare(classes=())), curve).in_brief()
    if claim := re.search(rf"lowest for (.*) \({N}\), highest for (.*) \({N}\)", text):
        assert not ordered
        assert_places(ys, min(ys), claim[2], claim[1])
        assert_places(ys, max(ys), claim[4], claim[3])
    elif claim := read(f"from {N} to {N} at {N}, then \\w+ to {N}", text):
        assert claim[::3] == [ys[0], ys[-1]]
        assert claim[1] == ys[int(claim[2])] == (max if text.startswith("rises") else min)(ys)
    elif claim := read(f"^(?:rises|falls) from {N} to {N}(?:, with small reversals)?$", text):
        assert ("reversals" in text) == (ys not in (sorted(ys), sorted(ys, reverse=True)))
        assert claim == [ys[0], ys[-1]]
        assert text.startswith("rises") == (ys[-1] > ys[0])
    else:
        assert read(f"up and down between {N} and {N}(?:, |$)", text) == [min(ys), max(ys)]
        assert ("ends lower" in text) == (ys[0] - ys[-1] > (max(ys) - min(ys)) / 2)


def test_the_sentence_of_a_falling_curve():
    text = about([0.21, 0.12, 0.10, 0.09], [20_000, 60_000, 100_000, 150_000], classes=("good", "bad"))
    assert text == (
        "The average predicted probability of default falls from 21.0% to 9.0% as income goes from "
        "20,000 to 150,000; most of the fall is between 20,000 and 60,000."
    )


def test_a_tiny_wiggle_beside_a_real_effect_is_called_flat():
    text = about([0.30001, 0.30002, 0.30001], classes=("good", "bad"), beside=[cards.effect("age")])
    assert "barely changes" in text


def test_a_rare_event_keeps_its_digits():
    assert "rises from 0.012% to 0.048%" in about([0.00012, 0.00048], classes=("good", "bad"))


def test_cautions_name_disagreement_partner_and_ale():
    text = say(cards.full(), "effect", "income")
    assert "for 20% of them" in text
    assert "moves with housing (rank correlation 0.80)" in text
    assert "differs by up to 16 percentage points" in text  # 0.41 against 0.25


def test_multiclass_names_the_class_that_moves_most():
    means = {"a": [0.3, 0.4], "b": [0.6, 0.2], "c": [0.1, 0.4]}
    by_class = [cards.effect("income", output, [1, 2], mean) for output, mean in means.items()]
    results = cards.bare(classes=list(means), effects=by_class)
    assert "probability of “b” falls from 60.0% to 20.0%" in say(results, "effect", "income")
    assert "probability of “c” rises from 10.0% to 40.0%" in say(results, "effect", "income", output="c")


@seeded
@given(st.lists(st.tuples(st.integers(0, 99), st.booleans()), min_size=27, max_size=27))
def test_a_heat_maps_extremes_are_taken_where_there_is_data(cells):
    results = cards.full(classes=())
    rows = [cells[at : at + 3] for at in range(0, 27, 3)]
    mean, supported = ([[cell[part] for cell in row] for row in rows] for part in (0, 1))
    grids = (list(range(9)), list(range(3)))
    surface = results.interactions[0].model_copy(
        update={"mean": mean, "supported": supported, "grids": grids}
    )
    text = say(results.model_copy(update={"interactions": [surface]}), "heat_map", "income", "housing")
    seen = [value for value, near in cells if near] or [value for value, _ in cells]
    if len(set(seen)) == 1:
        assert read(f"stays at about {N}", text) == seen[:1]
        return
    place = f"{N}, when income is {N} and housing is {N}"
    low, i, j, high, k, m = map(int, read(f"from {place}, to {place}", text))
    assert (low, high) == (mean[i][j], mean[k][m]) == (min(seen), max(seen))


@seeded
@given(st.lists(st.integers(-99, 99), min_size=3, max_size=3))
def test_a_force_plot_names_only_pushes_that_exist(pushes):
    results = cards.full(classes=())
    contributions = dict(zip(("income", "housing", "age"), pushes, strict=True))
    sample = results.samples[0].model_copy(update={"contributions": contributions, "values": {}})
    text = say(results.model_copy(update={"samples": [sample]}), "force", "17")
    for verb, sign in (("raises", 1), ("lowers", -1)):
        claim = re.search(rf"(\w+) {verb} it most, by {N}", text)
        largest = max(sign * push for push in pushes)
        assert bool(claim) == (largest > 0)
        assert not claim or sign * contributions[claim[1]] == float(claim[2]) == largest


@pytest.mark.parametrize(
    ("kind", "subject", "expected"),
    [
        ("importance", (), "most on income, with 54.5% of all importance, then on housing (27.3%)"),
        ("shap_dependence", ("income",), "highest (+0.300) for “NA” and lowest (−0.100) for “own”"),
        ("fit", ("income",), "in 2 of 3 bins. The miss is for “NA”: 60.0% predicted, 40.0% observed."),
        ("roc", (), "ranks them correctly 80.0% of the time"),
        ("confusion", (), "right for 90.0% of rows"),
        ("groups", ("housing",), "from 30.0% for “<18” to 50.0% for “own”. ROC AUC is 0.700 in each group"),
        ("shift", ("income",), "for “own”: from 50.0% in the reference to 20.0%"),
        ("curve_change", ("income",), "where income is 2: the average predicted probability of default went"),
    ],
)
def test_sentences_give_their_figures_numbers(kind, subject, expected):
    assert expected in say(cards.full(), kind, *subject)


@pytest.mark.parametrize(
    ("missing_rows", "ending"),
    [
        (4, "lowest (−0.100) for “b” or “c”. This leaves out missing values, which few rows have."),
        (5, "lowest (−0.400) for missing values."),
    ],
)
def test_a_few_missing_values_do_not_set_the_lowest_contribution(missing_rows, ending):
    levels = [r.Bin(kind="level", label=level, level=level) for level in "abc"]
    means, of_row = [0.3, -0.1, -0.1, -0.4], [0, 1, 2] * 9 + [3] * missing_rows
    points = r.ShapPoints(
        feature="income",
        ordered=False,
        bins=[*levels, r.Bin(kind="missing", label="missing")],
        centres=[*"abc", None],
        bin=of_row,
        values=[means[at] for at in of_row],
        bin_means=means,
    )
    shap = cards.full().shap[0].model_copy(update={"points": [points]})
    assert say(cards.full(shap=[shap]), "shap_dependence", "income").endswith(ending)


@pytest.mark.parametrize(
    ("kind", "percentiles", "expected"),
    [
        ("numeric", (700, 1830, 9500), "from 1,830 to 17,500"),
        ("numeric", (0, 1985, 2010), "from 1830 to 17500"),
        ("categorical", None, "from 1830 to 17500"),
    ],
)
def test_a_columns_values_are_written_one_way(kind, percentiles, expected):
    column = r.ColumnProfile(feature="income", missing=0, distinct=50, percentiles=percentiles)
    results = cards.bare(
        features=[r.Feature(name="income", label="income", kind=kind)],
        profile=r.Profile(columns=[column], duplicate_rows=0),
        effects=[cards.effect("income", None, [1830, 17_500], [0.1, 0.2])],
    )
    assert expected in say(results, "effect", "income")


def test_a_low_ratio_is_named_even_if_it_is_not_flagged():
    assert "ratio of “<18” is 0.600, under 0.8" in say(
        cards.full(thresholds={"disparity": 0.8}), "groups", "housing"
    )
    assert "under" not in say(cards.full(thresholds={"disparity": 0.5}), "groups", "housing")


def test_an_additive_model_is_not_said_to_interact():
    none = r.PairStrength(features=("income", "age"), h=1e-12, h_squared=1e-20)
    ranking = r.PairRanking(scale="log_odds", rows=9, pairs_ranked=3, pairs_possible=3, strongest=[none])
    assert say(cards.bare(pair_ranking=ranking), "pair_ranking").startswith("No interaction was found")


@pytest.mark.parametrize(
    ("statuses", "expected"),
    [
        ([], "No checks were set"),
        (["passed"] * 2, "All 2 checks passed"),
        (["passed", "waived"], "1 of 2 checks passed, 1 waived"),
        (["passed", "error"], "1 of 2 checks could not be evaluated, 1 passed"),
        (["skipped"], "1 of 1 check skipped"),
    ],
)
def test_the_verdict_calls_nothing_passed_that_was_not(statuses, expected):
    assert check_tally(statuses) == expected


@seeded
@given(st.floats(-1e9, 1e9), st.floats(1e-3, 1e6))
def test_a_shared_format_is_within_rounding_of_the_value(value, gap):
    text = alike([value, value + gap])(value)
    decimals = len(text.partition(".")[2])
    assert read(N, text)[0] == pytest.approx(value, abs=0.51 * 10**-decimals)


@seeded
@given(st.text("aW 가", max_size=200), st.integers(10, 80))
def test_shortened_text_fits_its_room(text, room):
    assert max(width(clip(text, room)), width(shorten(text, room))) <= room


def test_a_probabilitys_contributions_are_in_points_beside_a_baseline_in_percent():
    results = cards.full()
    pushes = {"income": -0.123, "housing": 0.0439, "age": -1e-7}
    sample = results.samples[0].model_copy(
        update={"scale": "probability", "base_value": 0.297, "contributions": pushes, "values": {}}
    )
    assert say(results.model_copy(update={"samples": [sample]}), "force", "17").endswith(
        "is 21.8%. From the baseline of 29.7%, housing raises it most, by 4.4 points; "
        "income lowers it most, by 12.3 points."
    )


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [("brier", 0.181, True), ("brier", 0.17, False), ("r2", 0.17, True), ("bias", 0.181, False)],
)
def test_a_metric_that_does_not_beat_no_skill_is_marked(name, value, expected):
    assert performance.lacks_skill(name, r.Metric(value=value, baseline=0.175, rows=9)) == expected
