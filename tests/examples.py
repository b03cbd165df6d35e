"""The results of the examples in `configs/`."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from reportgen import demo, pipeline
from reportgen.config.loading import load_config
from reportgen.topics.change.history import History


@cache
def example(name):
    with TemporaryDirectory() as folder:
        loaded, given = load_config(demo.lay_out(name, Path(folder))), pipeline.InMemory()
        subject = pipeline.prepare(loaded, pipeline.open_model(loaded, given, trust=True), given, trust=True)
        return pipeline.compute(subject, History(None))[0]
