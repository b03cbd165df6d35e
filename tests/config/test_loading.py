import pytest

from reportgen.common import limits
from reportgen.common.errors import ConfigError
from reportgen.config.loading import load_config, load_theme
from reportgen.config.resolving import with_input_names

BASE = "model: m.joblib\ndata: d.csv\n"


@pytest.fixture
def load(tmp_path):
    def load(text, name="card.yaml", encoding="utf-8"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode(encoding))
        return load_config(tmp_path / name)

    return load


def test_names_keep_their_written_text(load):
    names = ["no", "on", "010", "1.10", "2024-01-01", "12:30", "null", "1e3", "0x1F"]
    config = load(BASE + f"features: [{', '.join(names)}]\ncard: {{version: 1.10}}").config
    assert [feature.name for feature in config.features] == names
    assert config.card.version == "1.10"


def test_numbers_flags_and_nulls_follow_the_schema(load):
    text = "model: {path: m, positive_class: null}\ndata: {path: d, target: null}\ntitle:\nredact: yes\n"
    config = load(text + "checks: [{metric: psi, max: 1e-3, name: }]").config
    assert (config.checks[0].max, config.redact, config.title) == (0.001, True, None)
    assert (config.model.positive_class, config.data.target) == (None, None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_encodings_and_line_ends_agree(load, encoding):
    assert (
        load((BASE + "title: Größe 年齢\n").replace("\n", "\r\n"), encoding=encoding).config.title
        == "Größe 年齢"
    )


def test_a_legacy_code_page_is_refused_not_guessed(load):
    for padding in ("", " "):
        with pytest.raises(ConfigError, match="UTF-8"):
            load(BASE + f"title: Größe{padding}\n", encoding="cp1252")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("featurs: [a]", r"card.yaml, line 3: unknown key `featurs`. Did you mean 'features'\?"),
        ("pdp:\n  rows: 5\n  pionts: 3", r"line 5: unknown key `pdp.pionts`. Did you mean 'points'\?"),
        ("features:\n- a\n- {name: b, lable: B}", r"line 5: unknown key `features\[1\].lable`.*'label'"),
        ("seed: 1\nseed: 2", "line 4: the key `seed` is given twice"),
        (
            "pdp: {points: 100000}",
            f"line 3: `pdp.points` should be less than or equal to {limits.GRID_POINTS}",
        ),
        ("pdp: {grid: even}", "'percentile' or 'equal', not 'even'"),
        ("checks: [{metric: rocauc, min: 1}]", r"line 3.*Did you mean 'roc_auc'\?"),
        ("checks: [{metric: roc_auc}]", "give `min` or `max`"),
        ("checks: [{metric: roc_auc, min: nan}]", "finite"),
        ("title: a: b", "line 3: this is not valid YAML"),
        ("title:\N{NO-BREAK SPACE}a\nseed: 1", "holds no-break spaces"),
        ("title: {{x}}", "line 3: .* needs quotes"),
        ("features: [a, a]", "lists 'a' twice"),
        ("id: ../elsewhere", "line 3: `id`"),
        ("x: " + "[" * 30 + "]" * 30, "nested over"),
        ("x: " + "[" * 100_000, "nest"),
        ("x: &a [*a]", "nested over"),
        ("#" * (limits.CONFIG_BYTES + 1), "over the limit"),
        (
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(9)),
            "expands to",
        ),
    ],
    ids=lambda text: text[:24],
)
def test_a_fault_gets_its_place_and_remedy(load, text, message):
    with pytest.raises(ConfigError, match=message):
        load(BASE + text)


def test_a_url_typed_for_its_variable_is_not_repeated(load):
    with pytest.raises(ConfigError, match="environment variable") as caught:
        load("model: m\ndata: {query: select 1, url_env: 'postgresql://me:hunter2@db/x'}")
    assert "hunter2" not in str(caught.value)


def test_extends_merges_mappings_and_anchors_paths_where_they_are_written(load, tmp_path):
    (tmp_path / "shared.yaml").write_text(
        "id: shared\ndata: {target: y, reference: train.csv}\n"
        "pdp: {rows: 7, points: 5}\nfeatures: [a]\ngroups: [g]\n"
    )
    loaded = load(
        "extends: ../shared.yaml\n" + BASE + "pdp: {rows: 9}\nfeatures: b\ngroups:\n", "team/card.yaml"
    )
    config = loaded.config
    assert config.data.path == tmp_path / "team/d.csv"
    assert config.data.reference.path.resolve() == tmp_path / "train.csv"
    assert (config.data.target, config.pdp.rows, config.pdp.points, config.groups) == ("y", 9, 5, [])
    assert ([feature.name for feature in config.features], loaded.id) == (["b"], "team-card")
    (tmp_path / "shared.yaml").write_text("seed: 1")
    assert load_config(tmp_path / "team/card.yaml").sha256 != loaded.sha256


def test_extends_reports_the_shared_file_and_refuses_a_circle(load, tmp_path):
    (tmp_path / "shared.yaml").write_text("\nsead: 1")
    with pytest.raises(ConfigError, match=r"shared\.yaml, line 2"):
        load("extends: shared.yaml\n" + BASE)
    (tmp_path / "shared.yaml").write_text("extends: card.yaml")
    with pytest.raises(ConfigError, match="circle"):
        load("extends: shared.yaml\n" + BASE)


def test_feature_names_are_matched_to_the_model(load):
    loaded = load(BASE + "features: [AGE]\ninteractions: {pairs: [[Age, annual income]]}\nredact: [age]")
    config = with_input_names(loaded, ["age", "annual_income"])
    assert (config.features[0].name, config.redact) == ("age", ["age"])
    assert config.interactions.pairs == [("age", "annual_income")]
    with pytest.raises(ConfigError, match=r"line 3: `features` names 'AGE'.*'ages'"):
        with_input_names(loaded, ["ages", "annual_income"])


@pytest.mark.parametrize("text", ["page_size: Letter", "theme: {page_size: Letter}\nmodel: m"])
def test_a_theme_file_may_be_a_config_or_bare_keys(tmp_path, text):
    (tmp_path / "theme.yaml").write_text(text)
    assert load_theme(tmp_path / "theme.yaml").page_size == "Letter"
