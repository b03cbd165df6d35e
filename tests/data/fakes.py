"""A model that declares whatever schema a test needs, and ways to compare tables."""

import zlib
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen import pipeline, trials
from reportgen.config import Config
from reportgen.core.model import Input
from reportgen.data import open_data, score
from reportgen.models.converter import Converter
from reportgen.results import ModelInfo


def number(name):
    return Input(name, "numeric")


def category(name, *levels, **more):
    return Input(name, "categorical", levels or None, **more)


def as_numbers(column):
    """Every value moves the prediction, and so does its type."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = [
            zlib.crc32(v.encode()) % 997 if isinstance(v, str) else float(v) for v in column.cat.categories
        ]
        return np.array([*codes, -1.0])[column.cat.codes]
    if column.dtype.kind == "M":
        column = (column - pd.Timestamp("2000-01-01")) / pd.Timedelta(days=1)
    return column.fillna(-1).to_numpy()


@dataclass
class Fake:
    inputs: tuple
    classes: tuple = ()
    link = "identity"
    converter = Converter("frame", ())

    @property
    def info(self):
        return ModelInfo(
            source="test",
            format="test",
            sha256=None,
            trusted=False,
            estimator="Fake",
            library="test",
            task="binary" if self.classes else "regression",
            classes=list(self.classes),
            outputs=[self.classes[1] if self.classes else None],
            scale="probability" if self.classes else "response",
        )

    def predict(self, rows):
        assert len(rows.columns) == len(self.inputs)
        total = sum((at + 1) * as_numbers(column) for at, (_, column) in enumerate(rows.items()))
        return (np.sin(total) ** 2 if self.classes else total)[:, None]

    margins = predict

    def decide(self, rows, predictions):
        return (predictions[:, 0] > 0.5).astype(np.int16)


def configure(path=None, **keys):
    """Keys of `data` may stand beside those of the config."""
    own = {key: keys.pop(key) for key in list(keys) if key in Config.model_fields and key != "id"}
    return Config(**{"model": {}, **own}, data={"path": path, **keys})


def read_table(config, model, frame=None):
    """A fake has no types to find."""
    with open_data(config, model, frame) as conformed:
        dataset = conformed.to_dataset(trials.describe_reference(model, conformed.inputs))
    return score(dataset, model)


def read_reference(config, model, table, frame=None):
    return score(pipeline.read_reference(config, model, table.dataset, frame), model)


def read(source, *inputs, classes=(), **keys):
    frame = source if isinstance(source, pd.DataFrame) else None
    return read_table(configure(source if frame is None else None, **keys), Fake(inputs, classes), frame)


def in_file_order(table, values):
    return np.asarray(values)[np.argsort([table.name_of(at) for at in range(len(table))])]


def values(table, name):
    """A column as a list in the source's order, with None where missing."""
    column = table.column(name).astype(object)
    return [None if pd.isna(value) else value for value in in_file_order(table, column)]


def notes(table, kind=None):
    return " ".join(note.text for note in table.info.notes if kind in (None, note.kind))


def assert_same(table, other, *, names=True):
    everything = np.arange(len(table))
    assert table.features == other.features
    assert table.groups == other.groups
    pd.testing.assert_frame_equal(table.take(everything), other.take(everything), check_exact=True)
    for group in table.groups:
        pd.testing.assert_series_equal(table.column(group.name), other.column(group.name))
    for field in ("predictions", "decisions", "target", "weights", "exposure", "fingerprints"):
        np.testing.assert_array_equal(getattr(table, field), getattr(other, field))
    if names:
        assert list(map(table.name_of, everything)) == list(map(other.name_of, everything))
