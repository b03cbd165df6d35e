"""No label collides or is clipped, whatever the names and however many."""

import numpy as np
import pytest
from matplotlib.transforms import Affine2D

from reportgen.charts import labels, layout
from reportgen.config import Theme
from reportgen.sections.plan import plan
from tests.examples import example
from tests.plots.cards import card, long_names, sample
from tests.plots.measuring import THEME, spec_of, texts, untidiness

AWKWARD = ["cost_$_usd_$", "$10 to $20", "_x", "two\nlines\tand\x00\x1b", "<&>{{x}}", " "]
CARDS = {
    "binary": lambda: card(),
    "regression": lambda: card("regression"),
    "credit": lambda: example("credit"),
    "insurance": lambda: example("insurance"),
    "two features": lambda: card(names=["a", "b"], levels=["x"]),
    "awkward": lambda: card("multiclass", AWKWARD, AWKWARD, AWKWARD[:3], sections=2),
    "huge": lambda: card("multiclass", long_names(500), long_names(30, "level"), long_names(30, "class"), 2),
    "korean": lambda: card(
        names=["연간 소득", "대출 목적" * 12, "年齢", "住房"], levels=["자동차", "教育", "家具" * 30]
    ),
}


def faults(results, theme=THEME):
    specs = plan(results, theme)
    one_class_each = {key[:2]: key for key in specs if key.output is not None}.values()
    found = {
        key: untidiness(spec, theme)
        for key, spec in specs.items()
        if key.output is None or key in one_class_each
    }
    assert len(found) > 15
    return {key: texts for key, texts in found.items() if texts}


@pytest.mark.parametrize("name", CARDS)
def test_every_chart_is_tidy(name):
    assert faults(CARDS[name]()) == {}


@pytest.mark.parametrize(
    "rc",
    [
        {"font.size": 11},
        {
            "font.family": "DejaVu Serif",
            "axes.titlesize": 10,
            "axes.titleweight": "bold",
            "xtick.major.pad": 9,
            "ytick.major.pad": 12,
            "axes.labelpad": 10,
            "legend.frameon": True,
            "legend.borderpad": 0.6,
        },
    ],
    ids=["large", "spacious"],
)
def test_every_chart_is_tidy_in_other_type(rc):
    assert faults(card(), Theme(rc=rc)) == {}


@pytest.mark.slow
@pytest.mark.parametrize("size", [5, 9, 14])
@pytest.mark.parametrize("name", CARDS)
def test_every_card_is_tidy_in_every_size(name, size):
    assert faults(CARDS[name](), Theme(rc={"font.size": size})) == {}


@pytest.mark.parametrize(
    ("labels_of", "shift"),
    [
        (lambda ax: ax.get_yticklabels(), (-40, 0)),
        (lambda ax: ax.get_xticklabels(), (0, -40)),
        (lambda ax: [ax.xaxis.label], (0, -40)),
        (lambda ax: ax.get_legend().get_texts(), (40, 0)),
    ],
    ids=["y ticks", "x ticks", "axis name", "legend"],
)
def test_labels_that_are_moved_by_40_pixels_are_untidy(monkeypatch, labels_of, shift):
    def finish_and_move(ax, legend=(), finish=layout.finish):
        finish(ax, legend)
        for text in labels_of(ax):
            text.set_transform(text.get_transform() + Affine2D().translate(*shift))

    monkeypatch.setattr(layout, "finish", finish_and_move)
    for key in [("roc",), ("effect", "purpose"), ("drift",)]:
        assert untidiness(spec_of(card(), *key))


def test_the_measure_of_tidiness_sees_collisions(monkeypatch):
    monkeypatch.setattr("reportgen.topics.samples.charts.force.spread", lambda wanted, *_: list(wanted))
    assert untidiness(spec_of(card(names=long_names(30)), "force", "7"))


@pytest.mark.parametrize(
    "seed", [*range(40), 179, *(pytest.param(n, marks=pytest.mark.slow) for n in range(40, 400) if n != 179)]
)
def test_force_labels_never_collide_or_clip(seed):
    rng = np.random.default_rng(seed)
    letters = list("WMil_ 01年")
    names = [
        f"{i}{''.join(rng.choice(letters, rng.choice([1, 8, 30, 150])))}"
        for i in range(rng.choice([2, 5, 9, 60]))
    ]
    task, scale = [("binary", "log_odds"), ("regression", "response")][seed % 2]
    results = card(task, names, sections=1)
    case = sample(
        names, names, results.model.outputs[0], scale, 10.0 ** rng.integers(-7, 12) if seed % 2 else 1, rng
    )
    # One contribution may dwarf the rest, and all may have one sign.
    sizes = np.array(list(case.contributions.values())) * rng.choice([0, 1e-4, 1, 1], len(names))
    sizes = np.abs(sizes) * rng.choice([-1, 1]) if seed % 3 == 0 else sizes
    case = case.model_copy(update={"contributions": dict(zip(names, sizes.tolist(), strict=True))})
    assert untidiness(spec_of(results.model_copy(update={"samples": [case]}), "force", "7")) == []


def test_names_are_written_literally():
    written = texts(spec_of(card(names=AWKWARD), "importance"))
    assert {"cost_$_usd_$", "$10 to $20", "_x", "two lines and��", "<&>{{x}}", "(blank)"} <= set(written)


def test_a_class_named_with_an_underscore_is_in_the_legend():
    assert "_x" in texts(spec_of(card("multiclass", classes=["_x", "b", "c"]), "roc"))


def test_long_names_show_where_they_differ():
    written = texts(spec_of(card(names=long_names(500)), "importance"))
    assert all(sum(f"…{i:03} " in text for text in written) == 1 for i in range(12))
    assert "488 others, together" in written


@pytest.mark.parametrize("seed", range(100))
def test_shortened_labels_fit_and_stay_distinct(seed):
    rng = np.random.default_rng(seed)
    stem = rng.choice(list("ab _\n"), 150)
    names = sorted(
        {
            "".join(np.where(rng.random(150) < 0.005, "z", stem))[: rng.choice([9, 149, 150])]
            for _ in range(30)
        }
    )
    room = int(rng.integers(8, 40))
    short = labels.shorten_all(names, room, len)
    assert len(set(short)) == len(names)
    assert max(map(len, short)) <= room
