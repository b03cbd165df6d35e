"""The theme's colours, rcParams and fonts."""

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager, get_data_path, rcParams
from matplotlib.style import library

from reportgen.charts import fonts
from reportgen.charts.draw import check_theme, draw, theme_notice
from reportgen.charts.style import styled
from reportgen.common.errors import ConfigError
from reportgen.config import Theme
from reportgen.sections.plan import plan
from tests.plots.cards import card
from tests.plots.measuring import THEME, pixels, spec_of, untidiness, where


@pytest.mark.parametrize(
    "key",
    [
        "axes.facecolor",
        "figure.facecolor",
        "text.color",
        "axes.labelcolor",
        "axes.edgecolor",
        "grid.color",
        "xtick.color",
        "ytick.labelcolor",
    ],
)
def test_rc_colours_reach_the_pixels(key):
    theme = Theme(rc={key: "#ff00aa", "grid.linewidth": 1, "axes.linewidth": 1})
    check_theme(theme)
    assert (
        len(
            where(
                pixels(spec_of(card(), "fit", "purpose" if key == "text.color" else "opened"), theme),
                "#ff00aa",
            )[0]
        )
        > 20
    )


@pytest.mark.parametrize(
    "rc",
    [
        {"axes.grid": "false"},
        {"axes.grid.axis": "x"},
        {"grid.linestyle": ":"},
        {"axes.spines.top": True},
        {"lines.linewidth": "3"},
        {"font.family": "serif"},
        {"font.sans-serif": ["DejaVu Serif"]},
        {"font.weight": "bold"},
        {"xtick.labelsize": "small"},
        {"xtick.direction": "in"},
        {"figure.dpi": 300},
        {"legend.frameon": True},
        {"legend.loc": "lower right"},
        {"legend.fontsize": 5},
        {"legend.labelcolor": "linecolor"},
        {"xtick.major.pad": 8},
        {"xtick.alignment": "right"},
        {"xtick.minor.visible": True},
        {"ytick.labelright": True},
        {"axes.titleweight": "bold"},
        {"axes.titlecolor": "red"},
        {"axes.titlelocation": "center"},
        {"axes.labelweight": "bold"},
        {"axes.labelpad": 9},
        {"lines.linestyle": "-."},
        {"lines.marker": "s"},
    ],
    ids=str,
)
def test_rc_changes_the_chart(rc):
    spec = spec_of(card(), "roc")
    assert draw(spec, Theme(rc=rc)).image != draw(spec, THEME).image


def test_theme_colours_reach_the_pixels():
    theme = Theme(colors={"accent": "#123456", "raises": "#aa0011"})
    assert len(where(pixels(spec_of(card(), "importance"), theme), "#123456")[0]) > 1000
    assert len(where(pixels(spec_of(card(), "force", "7"), theme), "#aa0011")[0]) > 100


@pytest.mark.parametrize(
    ("rc", "message"),
    [
        ({"axes.facecolour": "white"}, "Did you mean 'axes.facecolor'"),
        ({"axes.facecolor": "blurple"}, "bad value for 'axes.facecolor'"),
        ({"lines.linewidth": {"a": 1}}, "bad value for 'lines.linewidth'"),
        ({"lines.linewidth": "nan"}, "bad value for 'lines.linewidth'"),
        ({"font.size": 4000}, "Choose from 4 to 14"),
        ({"axes.titlepad": 1e7}, "more than a page"),
        ({"legend.fontsize": 900}, "Choose from 2 to 30"),
        ({"figure.dpi": 1e6}, "Choose from 50 to 600"),
        ({"text.usetex": "true"}, "runs LaTeX"),
        ({"text.latex.preamble": "x"}, "may not set"),
        ({"backend": "module://x"}, "may not set"),
        ({"figure.hooks": ["x:y"]}, "may not set"),
        ({"savefig.directory": "x"}, "may not set"),
        ({"axes.prop_cycle": "cycler(color=list('rgb'))"}, "list of colours"),
        ({"axes.prop_cycle": "cycler(lw=[1, 2])"}, "list of colours"),
        ({"axes.prop_cycle": ["blurple"]}, "bad value for 'axes.prop_cycle'"),
    ],
    ids=str,
)
def test_bad_rc_is_a_config_error(rc, message):
    with pytest.raises(ConfigError, match=message):
        check_theme(Theme(rc=rc))


def test_rc_cannot_turn_names_into_maths():
    spec = spec_of(card(names=["cost_$_usd_$", "$a$"]), "importance")
    assert draw(spec, Theme(rc={"text.parse_math": True})) == draw(spec, THEME)


@pytest.fixture
def unlisted_cjk(monkeypatch):
    """matplotlib's list of fonts as if it was made before any East Asian font was installed."""
    monkeypatch.delenv("MPL_IGNORE_SYSTEM_FONTS", raising=False)
    listed = font_manager.fontManager.ttflist
    monkeypatch.setattr(
        font_manager.fontManager, "ttflist", [face for face in listed if face.name.startswith("DejaVu")]
    )
    caches = (fonts._known, fonts._cover, fonts._add_new_fonts)
    for cache in caches:
        cache.cache_clear()
    yield
    for cache in caches:
        cache.cache_clear()


def font_with(characters, file):
    """A font in which each character is a bar of its own height."""
    names = {ord(character): f"u{ord(character):X}" for character in characters}
    glyphs = {}
    for height, name in enumerate([".notdef", *names.values()], 1):
        pen = TTGlyphPen(None)
        pen.moveTo((100, 0))
        for corner in ((100, 100 * height), (900, 100 * height), (900, 0)):
            pen.lineTo(corner)
        pen.closePath()
        glyphs[name] = pen.glyph()
    font = FontBuilder(1000)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap(names)
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 100)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "Bars", "styleName": "Regular"})
    font.setupOS2()
    font.setupPost()
    font.save(file)
    return str(file)


def test_east_asian_text_uses_a_font_installed_later(unlisted_cjk, monkeypatch, tmp_path):
    monkeypatch.setattr(
        font_manager, "findSystemFonts", lambda: [font_with("年收소ね", tmp_path / "bars.ttf")]
    )
    cards = [card(names=[name, "b"]) for name in "年收소ね"]
    assert [theme_notice(results, THEME) for results in cards] == [None] * 4
    # Boxes for absent glyphs would look alike.
    assert len({draw(spec_of(results, "importance"), THEME).image for results in cards}) == 4


@pytest.mark.parametrize("weight", ["normal", "bold"])
def test_charts_use_the_font_that_comes_with_matplotlib(weight):
    with styled({}, frozenset()):
        assert font_manager.findfont(font_manager.FontProperties(weight=weight)).startswith(get_data_path())


def test_a_missing_glyph_names_the_font_to_install(unlisted_cjk, monkeypatch):
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    results = card(levels=["소득", "आय"])
    notice = theme_notice(results, THEME)
    assert "Noto Sans CJK (fonts-noto-cjk" in notice
    assert "Noto Sans Devanagari" in notice
    assert draw(spec_of(results, "effect", "purpose"), THEME).image  # and no warning


def test_an_absent_theme_font_is_reported():
    assert "'No Such Sans'" in theme_notice(card(), Theme(rc={"font.family": "No Such Sans"}))
    assert theme_notice(card(), THEME) is None


@pytest.mark.parametrize(
    "cycle", [["#ff00aa"], "cycler('color', ['ff00aa'])", "cycler(color=['#ff00aa', 'k'])"]
)
def test_the_colour_cycle_colours_the_classes(cycle):
    theme, results = Theme(rc={"axes.prop_cycle": cycle}), card("multiclass")
    assert len(where(pixels(spec_of(results, "roc"), theme), "#ff00aa")[0]) > 100
    assert theme_notice(results, theme) is None
    assert "theme.colors" in theme_notice(card(), theme)


@pytest.mark.parametrize(
    "sheet",
    [
        "bmh",
        *(
            pytest.param(name, marks=pytest.mark.slow)
            for name in ("ggplot", "dark_background", "seaborn-v0_8-ticks")
        ),
    ],
)
def test_every_chart_can_be_drawn_in_matplotlibs_own_styles(sheet):
    theme = Theme(
        rc={key: value for key, value in library[sheet].items() if isinstance(value, str | float | bool)}
    )
    one_of_each = {spec.draw: spec for spec in plan(card(), theme).values()}
    assert [untidiness(spec, theme) for spec in one_of_each.values()] == [[]] * len(one_of_each)


def test_a_font_without_a_minus_sign_falls_back_on_one_that_has_it():
    with styled({"font.family": "cmss10"}, frozenset()):  # it comes with matplotlib
        files = [
            font_manager.findfont(font_manager.FontProperties(family=[f])) for f in rcParams["font.family"]
        ]
    assert [bool(font_manager.get_font(file).get_char_index(ord("−"))) for file in files] == [False, True]
