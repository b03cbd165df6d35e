"""A tree workload opened by reportgen's own pipeline."""

from pathlib import Path

from reportgen import pipeline
from reportgen.config.loading import load_config

TREE_WORKLOADS = ["forest", "lightgbm", "xgboost"]


def open_subject(folder: Path, model=None) -> pipeline.Subject:
    loaded, given = load_config(folder / "card.yaml"), pipeline.InMemory(model=model)
    subject = pipeline.prepare(loaded, pipeline.open_model(loaded, given, trust=True), given)
    if subject.route.forest is None:
        raise RuntimeError(f"{folder.name} did not take the tree route: {subject.route.result.notes}")
    return subject


def tolerance(subject: pipeline.Subject) -> float:
    return 1e-5 if subject.route.internals.single_precision else 1e-9
