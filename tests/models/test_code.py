"""The user's own code that a model loads: which of it runs, and its hashes."""

import hashlib
import importlib
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import cloudpickle
import pytest
import yaml
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from reportgen.common.errors import ModelError
from reportgen.config import ModelConfig
from reportgen.config.loading import load_config
from reportgen.models import current_code, load_model
from tests.models.cases import agree, conform, load, numbers
from tests.models.test_files import mlflow_directory

FRAME = numbers()[["a"]]
STEPS = "def prepare(rows):\n    from our_sums import factor\n    return rows * factor.FACTOR\n"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def code_with(factor):
    return {
        "our_steps.py": STEPS,
        "our_sums/__init__.py": "",
        "our_sums/factor.py": f"from . import base\nFACTOR = {factor}\n",
        "our_sums/base.py": "import numpy, json\n",
        "our_unused.py": "",
    }


@pytest.fixture
def steps(tmp_path, monkeypatch):
    """The training environment, in which the factor is 1."""
    write(tmp_path / "src", code_with(1))
    monkeypatch.syspath_prepend(tmp_path / "src")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield importlib.import_module("our_steps")
    for name in [name for name in sys.modules if name.startswith("our_")]:
        del sys.modules[name]


def pickled(prepare, dumps=pickle.dumps):
    """It predicts what `prepare` returns."""
    return dumps(make_pipeline(FunctionTransformer(prepare), LinearRegression()).fit(FRAME, FRAME.a))


def predicts_times(model, factor):
    agree(model.predict(conform(model, FRAME)), factor * FRAME.to_numpy())


def test_a_pickle_records_every_module_that_it_can_reach(steps, tmp_path):
    path = tmp_path / "m.pkl"
    path.write_bytes(pickled(steps.prepare))
    before = load(path, trust=True).info
    files = {"our_steps": "our_steps.py", "our_sums": "our_sums/__init__.py"}
    files |= {f"our_sums.{name}": f"our_sums/{name}.py" for name in ("base", "factor")}
    digests = {name: hashlib.sha256((tmp_path / "src" / file).read_bytes()) for name, file in files.items()}
    assert before.code == {name: digest.hexdigest() for name, digest in digests.items()}
    assert current_code(ModelConfig(path=path), before.code) == before.code

    write(tmp_path / "src", code_with(-1))
    now = current_code(ModelConfig(path=path), before.code)
    assert [name for name in now if now[name] != before.code[name]] == ["our_sums.factor"]
    after = load(path, trust=True)
    predicts_times(after, -1)  # not the code that this process had imported
    assert (after.info.sha256, after.info.code) == (before.sha256, now)
    assert after.info.code_sha256 != before.code_sha256


def test_hashing_again_runs_nothing(steps, tmp_path):
    write(tmp_path / "src", {"our_trap/__init__.py": "raise SystemExit", "our_trap/a/b/c.py": ""})
    found = current_code(ModelConfig(path=tmp_path / "m.pkl"), ["our_trap.a.b.c", "our_absent"])
    assert found == {"our_trap.a.b.c": hashlib.sha256().hexdigest(), "our_absent": None}


def test_a_function_that_is_stored_whole_still_names_what_it_imports(steps, tmp_path):
    script = {"__name__": "__main__"}
    exec("def prepare(rows):\n    import our_steps\n    return our_steps.prepare(rows)", script)
    (tmp_path / "m.pkl").write_bytes(pickled(script["prepare"], cloudpickle.dumps))
    assert "our_sums.factor" in load(tmp_path / "m.pkl", trust=True).info.code


def test_a_model_of_libraries_alone_has_no_code(tmp_path):
    (tmp_path / "m.pkl").write_bytes(pickled(None))
    info = load(tmp_path / "m.pkl", trust=True).info
    assert (info.code, info.code_sha256) == ({}, None)


def test_mlflow_models_run_with_the_code_that_they_were_saved_with(steps, tmp_path):
    content, models = pickled(steps.prepare), {}
    path, stale = list(sys.path), dict(sys.modules)
    for factor in (2, 3):
        folder = tmp_path / f"times{factor}"
        write(folder / "code", code_with(factor))
        (folder / "model.pkl").write_bytes(content)
        mlflow_directory(folder, {"sklearn": {"pickled_model": "model.pkl", "code": "code"}})
        models[factor] = load(folder, trust=True)
        assert current_code(ModelConfig(path=folder), models[factor].info.code) == models[factor].info.code
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda factor: predicts_times(models[factor], factor), [2, 3] * 4))
    assert models[2].info.code_sha256 != models[3].info.code_sha256
    assert sys.path == path
    assert all(sys.modules[name] is stale[name] for name in sys.modules if name.startswith("our_"))
    assert not list(tmp_path.glob("times*/**/__pycache__"))


def test_mlflow_code_must_lie_in_its_directory(steps, tmp_path):
    write(tmp_path / "m", {"model.pkl": ""})
    mlflow_directory(tmp_path / "m", {"sklearn": {"pickled_model": "model.pkl", "code": "../src"}})
    with pytest.raises(ModelError, match="names code that is not in its directory"):
        load(tmp_path / "m", trust=True)


def test_callables_of_one_name_each_come_from_their_own_config(steps, tmp_path):
    models = {}
    for factor in (2, 3):
        card = {"model": {"callable": "our_steps:prepare", "inputs": ["a"]}, "data": "rows.csv"}
        files = {"card.yaml": yaml.safe_dump(card), "numpy.py": "raise SystemExit"}
        write(tmp_path / str(factor), code_with(factor) | files)
        config = load_config(tmp_path / str(factor) / "card.yaml").config
        models[factor] = load_model(config, trust=True, columns=list)
        assert current_code(config.model, models[factor].info.code) == models[factor].info.code
        assert len(models[factor].info.code) == 4
    for factor, model in models.items():
        predicts_times(model, factor)
