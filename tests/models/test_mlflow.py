"""Signatures, against a directory written here and against MLflow itself where it is installed."""

import os

import joblib
import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.preprocessing import StandardScaler

from tests.models.cases import ROWS, agree, numbers, quietly
from tests.models.test_code import code_with, predicts_times, steps, write  # noqa: F401 (a fixture)
from tests.models.test_end_to_end import prepare
from tests.models.test_files import load, mlflow_directory
from tests.models.test_own_code import trained
from tests.models.test_precision import DOUBLE, SINGLE, Sealed, boosted

pytestmark = pytest.mark.filterwarnings(
    "ignore:::mlflow", "ignore:.*(type hint|Inferred schema|input example)"
)


def scored(folder, frame, suffix=".csv", **keys):
    """The model in `folder / "m"`, and its predictions in the frame's order."""
    {".csv": frame.to_csv, ".parquet": frame.to_parquet}[suffix](folder / f"rows{suffix}", index=False)
    config = {"model": {"path": "m", **keys}, "data": f"rows{suffix}", "jobs": 1}
    (folder / "card.yaml").write_text(yaml.safe_dump(config))
    subject = prepare(folder / "card.yaml")
    order = np.argsort([subject.table.name_of(position) for position in range(len(subject.table))])
    return subject.model, subject.table.predictions[order, 0]


@pytest.mark.parametrize(
    ("kind", "served", "stored"), [("float", SINGLE, DOUBLE), ("double", SINGLE, SINGLE)]
)
def test_a_signature_settles_the_precision(kind, served, stored, tmp_path):
    model = Sealed(trained(SINGLE, StandardScaler(), boosted()))
    assert np.abs(model.predict(SINGLE) - model.predict(SINGLE.astype(float))).max() > 0.01
    (tmp_path / "m").mkdir()
    joblib.dump(model, tmp_path / "m" / "model.pkl")
    mlflow_directory(tmp_path / "m", {"sklearn": {"pickled_model": "model.pkl"}}, [(n, kind) for n in DOUBLE])
    adapted, predictions = scored(tmp_path, stored, ".parquet")
    agree(predictions, model.predict(served if kind == "float" else served.astype(float)), single=True)
    assert adapted.info.notes == []


@pytest.fixture(scope="module")
def mlflow():
    os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
    return quietly(pytest.importorskip, "mlflow")


def save(mlflow, folder, function, example, **options):
    """Returns MLflow's own predictions."""

    class Model(mlflow.pyfunc.PythonModel):
        def predict(self, context, model_input, params=None):
            return function(model_input)

    signature = options.pop("signature", None) or mlflow.models.infer_signature(example)
    mlflow.pyfunc.save_model(
        folder, python_model=Model(), signature=signature, pip_requirements=[], **options
    )
    return np.ravel(mlflow.pyfunc.load_model(str(folder)).predict(example))


def every_type():
    def incomplete(values):
        return pd.Series(np.resize(np.array(values, dtype=object), ROWS), dtype=object)

    return numbers().assign(
        a=lambda frame: frame.a.astype("float32"),
        small=lambda frame: frame.k.astype("int32"),
        flag=lambda frame: frame.b > 0,
        code=np.resize(["12", "7", "30"], ROWS),
        word=incomplete(["x", "y", None]),
        maybe=incomplete([True, None, False, True]),
        day=pd.date_range("2024-01-01", periods=ROWS),
    )


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_a_pyfunc_gets_each_column_as_mlflow_serves_it(suffix, mlflow, tmp_path):
    def function(rows):
        kinds = [rows[name].dtype.name for name in ("a", "k", "small", "flag")]
        assert kinds == ["float32", "int64", "int32", "bool"]
        flags = [~rows.flag, rows.code == "12", rows.word == "x", rows.maybe.eq(True), rows.maybe.isna()]
        return rows.a + rows.k + rows.small + rows.day.dt.day + np.array(flags, float).T @ [2, 3, 5, 7, 11]

    frame = every_type()
    expected = save(mlflow, tmp_path / "m", function, frame)
    agree(scored(tmp_path, frame, suffix)[1], expected)


def test_an_optional_column_may_have_gaps_or_be_absent(mlflow, tmp_path):
    spec = mlflow.types.ColSpec
    schema = mlflow.types.Schema([spec("double", "a"), spec("long", "k", required=False)])
    frame = numbers()[["a", "k"]].assign(k=lambda frame: frame.k.where(frame.a < 1))
    expected = save(
        mlflow,
        tmp_path / "m",
        lambda rows: rows.a + (rows.k.fillna(9) if "k" in rows else -5),
        frame,
        signature=mlflow.models.ModelSignature(schema),
    )
    agree(scored(tmp_path, frame)[1], expected)
    model, predictions = scored(tmp_path, frame[["a"]].assign(other=1))
    agree(predictions, frame.a - 5)
    assert "lacks the optional 'k'" in model.info.notes[0]


@pytest.mark.parametrize("shape", [(-1, 3), (-1, 3, 1)])
def test_a_float32_tensor_is_built_from_the_listed_inputs(shape, mlflow, tmp_path):
    tensor = SINGLE.to_numpy().reshape(shape)
    expected = save(mlflow, tmp_path / "m", lambda rows: rows.reshape(-1, 3) @ np.float32([1, 2, 3]), tensor)
    agree(scored(tmp_path, DOUBLE.iloc[:, ::-1], inputs=list(DOUBLE))[1], expected, single=True)


def test_named_tensors_are_columns(mlflow, tmp_path):
    tensors = {name: SINGLE[name].to_numpy() for name in "ab"}
    expected = save(mlflow, tmp_path / "m", lambda rows: rows["a"] * rows["b"], tensors)
    agree(scored(tmp_path, DOUBLE)[1], expected)


def test_a_pyfunc_imports_its_saved_code_as_it_predicts(steps, mlflow, tmp_path):  # noqa: F811
    def function(rows):
        import our_steps

        return our_steps.prepare(rows)

    for factor in (2, 3):
        write(tmp_path / f"code{factor}", code_with(factor))
        paths = [str(path) for path in (tmp_path / f"code{factor}").iterdir()]
        save(mlflow, tmp_path / str(factor), function, numbers()[["a"]], code_paths=paths)
    models = {factor: load(tmp_path / str(factor), trust=True) for factor in (2, 3)}
    for factor, model in models.items():
        predicts_times(model, factor)
        assert "our_sums.factor" in model.info.code
