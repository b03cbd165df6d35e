"""Formats, hashes and trust."""

import hashlib
import json
import pickle
import sys

import joblib
import numpy as np
import pytest
import sklearn
import skops.io
import yaml
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from xgboost import XGBClassifier

from reportgen.common.errors import ModelError
from reportgen.config import ModelConfig
from reportgen.config.loading import load_config
from reportgen.models import load_model, model_sha256
from tests.models.cases import check, conform, fit, load, numbers, own_predictions, target

FRAME = numbers()
REFUSAL = r"^[^\n]*--trust-model[^\n]*REPORTGEN_TRUST_MODEL=1[^\n]*$"


class LeavesAMark:
    """Loading it creates a file, which shows whether it was loaded."""

    def __init__(self, mark):
        self.mark = mark

    def __reduce__(self):
        return self.mark.touch, ()


@pytest.mark.parametrize(
    "save",
    [
        lambda obj, path: path.write_bytes(pickle.dumps(obj)),
        lambda obj, path: path.write_bytes(pickle.dumps(obj, protocol=0)),
        joblib.dump,
        lambda obj, path: joblib.dump(obj, path, compress=3),
        lambda obj, path: joblib.dump(obj, path, compress=("xz", 1)),
    ],
)
def test_a_pickle_loads_only_with_trust_whatever_its_name(save, tmp_path):
    fitted, path = fit(Ridge(), FRAME), tmp_path / "model.json"
    save(fitted, path)
    with pytest.raises(ModelError, match=REFUSAL):
        load(path)
    info = check(fitted, FRAME, model=load(path, trust=True)).info
    assert (info.source, info.trusted) == ("model.json", True)
    assert (
        info.sha256 == hashlib.sha256(path.read_bytes()).hexdigest() == model_sha256(ModelConfig(path=path))
    )


def test_nothing_runs_without_trust_or_with_the_wrong_hash(tmp_path):
    path, mark = tmp_path / "m.pkl", tmp_path / "mark"
    path.write_bytes(pickle.dumps(LeavesAMark(mark)))
    sha256 = model_sha256(ModelConfig(path=path))
    with pytest.raises(ModelError, match=REFUSAL):
        load(path, sha256=sha256)
    with pytest.raises(ModelError, match=sha256):
        load(path, trust=True, sha256="0" * 64)
    assert not mark.exists()
    with pytest.raises(ModelError, match=r"^m\.pkl: .*does not predict"):
        load(path, trust=True, sha256=sha256.upper())
    assert mark.exists()


def double(rows):
    return rows * 2


def test_skops_needs_trust_only_for_types_that_it_does_not_vouch_for(tmp_path):
    fitted = fit(LogisticRegression(), FRAME, "words")
    skops.io.dump(fitted, tmp_path / "m.skops")
    assert not check(fitted, FRAME, model=load(tmp_path / "m.skops")).info.trusted
    fitted = fit(make_pipeline(FunctionTransformer(double), Ridge()), FRAME)
    skops.io.dump(fitted, tmp_path / "m.skops")
    with pytest.raises(ModelError, match=r"double.*--trust-model"):
        load(tmp_path / "m.skops")
    assert check(fitted, FRAME, model=load(tmp_path / "m.skops", trust=True)).info.trusted


def pickled_by(version, obj, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sklearn.base, "__version__", version)
        return pickle.dumps(obj, protocol=2)


def test_a_version_gap_is_noted_and_blamed(tmp_path, monkeypatch):
    path, fitted = tmp_path / "m.pkl", fit(Ridge(), FRAME)
    path.write_bytes(pickled_by("1.5.2", fitted, monkeypatch))
    assert "scikit-learn 1.5.2" in check(fitted, FRAME, model=load(path, trust=True)).info.notes[0]

    del fitted.intercept_
    path.write_bytes(pickled_by("1.5.2", fitted, monkeypatch))
    model = load(path, trust=True)
    with pytest.raises(ModelError, match=r"failed to predict.*scikit-learn 1\.5\.2"):
        model.predict(conform(model, FRAME))

    content = pickled_by("1.5.2", fit(GradientBoostingRegressor(n_estimators=2), FRAME), monkeypatch)
    path.write_bytes(content.replace(b"sklearn._loss.loss\n", b"sklearn._moved.loss\n"))
    with pytest.raises(ModelError, match=r"scikit-learn 1\.5\.2 .*`model\.python`"):
        load(path, trust=True)


@pytest.mark.parametrize(
    ("module", "message"),
    [
        ("__main__", "'add_ratio', which was defined in the training script"),
        ("our_features", "'our_features'.*PYTHONPATH"),
    ],
)
def test_a_missing_class_is_named_with_the_remedy(module, message, tmp_path):
    (tmp_path / "m.pkl").write_bytes(b"\x80\x02c" + module.encode() + b"\nadd_ratio\n.")
    with pytest.raises(ModelError, match=message):
        load(tmp_path / "m.pkl", trust=True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "does not exist"),
        (b"", "is empty"),
        (b"x,y\n1,2\n", "is not a pickle"),
        (b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        (b'[{ "nodeid": 0 }]', "is a dump"),
        (b'{"learner": {', "cannot be read as XGBoost JSON"),
        (b"CBM1 and no more", "cannot be read as CatBoost binary"),
        (pickle.dumps(list(range(99)))[:40], "cannot be loaded"),
    ],
)
def test_a_bad_file_gives_one_line_without_its_folder(content, message, tmp_path):
    if content is not None:
        (tmp_path / "m.bin").write_bytes(content)
    with pytest.raises(ModelError, match=message) as refusal:
        load(tmp_path / "m.bin", trust=True)
    assert "m.bin" in str(refusal.value)
    assert not any(text in str(refusal.value) for text in ("\n", str(tmp_path)))


def mlflow_directory(folder, flavours, columns=()):
    signature = {"inputs": json.dumps([{"name": name, "type": kind} for name, kind in columns])}
    manifest = {
        "flavors": {"python_function": {"loader_module": "mlflow.x"}, **flavours},
        "signature": signature,
    }
    (folder / "MLmodel").write_text(yaml.safe_dump(manifest))
    return folder


def test_mlflow_gives_probabilities_and_never_trusts_its_own_list(tmp_path):
    fitted = fit(make_pipeline(FunctionTransformer(double), RandomForestClassifier(3)), FRAME, "words")
    skops.io.dump(fitted, tmp_path / "model.skops")
    listed = skops.io.get_untrusted_types(file=tmp_path / "model.skops")
    flavour = {"pickled_model": "model.skops", "serialization_format": "skops", "skops_trusted_types": listed}
    mlflow_directory(tmp_path, {"sklearn": flavour}, [("a", "double"), ("b", "double"), ("k", "long")])
    with pytest.raises(ModelError, match=REFUSAL):
        load(tmp_path)
    model = load(tmp_path, trust=True)
    assert [column.kind for column in model.inputs] == ["numeric"] * 3
    check(fitted, FRAME.assign(k=np.resize([0.5, 1], len(FRAME))), model=model, route="trees")


def test_mlflow_names_the_inputs_and_is_hashed_whole(tmp_path):
    fitted = XGBClassifier(n_estimators=2, n_jobs=1).fit(FRAME.to_numpy(), target(FRAME, "binary"))
    fitted.save_model(tmp_path / "model.ubj")
    mlflow_directory(tmp_path, {"xgboost": {"data": "model.ubj"}}, [(name, "double") for name in FRAME])
    model = check(None, FRAME, model=load(tmp_path), expected=own_predictions(fitted, FRAME.to_numpy()))
    listing = "".join(
        f"{hashlib.sha256((tmp_path / name).read_bytes()).hexdigest()}  {name}\n"
        for name in ("MLmodel", "model.ubj")
    )
    assert model.info.sha256 == hashlib.sha256(listing.encode()).hexdigest()


def test_mlflow_stays_inside_its_directory(tmp_path):
    folder = tmp_path / "model"
    folder.mkdir()
    with pytest.raises(ModelError, match="no MLmodel"):
        load(folder)
    joblib.dump(fit(Ridge(), FRAME), tmp_path / "outside.pkl")
    for written in ("../outside.pkl", str(tmp_path / "outside.pkl")):
        with pytest.raises(ModelError, match="not in its directory"):
            load(mlflow_directory(folder, {"sklearn": {"pickled_model": written}}), trust=True)
    with pytest.raises(ModelError, match=REFUSAL):
        load(mlflow_directory(folder, {}))
    (folder / "model.pkl").symlink_to(tmp_path / "outside.pkl")
    with pytest.raises(ModelError, match="links outside"):
        load(folder, trust=True)


def test_a_callable_beside_the_config_is_imported_only_with_trust(tmp_path):
    (tmp_path / "our_scorer.py").write_text("def score(rows):\n    return rows['a'] * rows['k']\n")

    def loaded(model, trust=True):
        (tmp_path / "card.yaml").write_text(yaml.safe_dump({"model": model, "data": "rows.csv"}))
        return load_model(
            load_config(tmp_path / "card.yaml").config, trust=trust, columns=lambda: list(FRAME)
        )

    with pytest.raises(ModelError, match=REFUSAL):
        loaded({"callable": "our_scorer:score"}, trust=False)
    assert "our_scorer" not in sys.modules
    model = loaded({"callable": "our_scorer:score", "inputs": ["a", "k"]})
    check(None, FRAME, model=model, expected=(FRAME.a * FRAME.k).to_numpy()[:, None])
    with pytest.raises(ModelError, match="cannot be imported"):
        loaded({"callable": "our_scorer:scor"})
    assert "our_scorer" not in sys.modules
