"""The stages that compute a card, in order."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Any

import pandas as pd

from reportgen import data, models, trials
from reportgen.audit.evidence import Evidence
from reportgen.audit.grading import cut_scale
from reportgen.audit.outcome import describe_outcome
from reportgen.audit.partitions import check_groups
from reportgen.audit.run import audit
from reportgen.common import progress
from reportgen.config import Config
from reportgen.config.loading import LoadedConfig
from reportgen.config.resolving import check_probability_limits, with_input_names
from reportgen.core.dataset import Dataset
from reportgen.core.table import Table
from reportgen.explain import shapley
from reportgen.explain.route import Route, choose_route
from reportgen.explain.run import explain
from reportgen.models import AdaptedModel
from reportgen.results import Outcome
from reportgen.runs.provenance import record_run
from reportgen.topics import Results
from reportgen.topics.change.history import History
from reportgen.topics.periods.moved import with_why_moved


@dataclass(frozen=True, eq=False)
class InMemory:
    """Objects that take the place of the config's files."""

    model: Any = None
    data: pd.DataFrame | None = None
    reference: pd.DataFrame | None = None


@dataclass(frozen=True, eq=False)
class Subject:
    """A model and its data, checked against each other and the config."""

    loaded: LoadedConfig
    config: Config  # with features spelt as the model spells them
    model: AdaptedModel
    outcome: Outcome
    table: Table
    reference: Table | None
    route: Route


def open_model(loaded: LoadedConfig, given: InMemory, *, trust: bool) -> AdaptedModel:
    config = loaded.config
    columns = partial(data.peek_columns, config.data, given.data)
    with progress.step("Loading the model"):
        if given.model is None:
            model = models.load_model(config, trust=trust, columns=columns)
        else:
            model = models.adapt_model(given.model, config, columns=columns, sample=given.data)
    # A misspelt feature or class is refused before the data is read.
    with_input_names(loaded, [column.name for column in model.inputs], model.info.unread)
    cut_scale(config, model.info, describe_outcome(model.info, config, config.data.target))
    if model.info.task == "binary" and model.info.scale == "probability":
        check_probability_limits(loaded)
    return model


def read_data(
    config: Config, model: AdaptedModel, frame: pd.DataFrame | None = None
) -> tuple[AdaptedModel, Dataset]:
    """The model and its data, each as the trials describe it."""
    with data.open_data(config, model, frame) as conformed:
        description = trials.describe(model, conformed.inputs)
        return description.applied_to(model), conformed.to_dataset(description.reading)


def read_reference(
    config: Config, model: AdaptedModel, like: Dataset, frame: pd.DataFrame | None = None
) -> Dataset:
    """`model` and `like` are those of `read_data`."""
    with data.open_data(config, model, frame, like=like) as conformed:
        return conformed.to_dataset(trials.describe_reference(model, conformed.inputs))


def prepare(loaded: LoadedConfig, model: AdaptedModel, given: InMemory) -> Subject:
    model, dataset = read_data(loaded.config, model, given.data)
    table = data.score(dataset, model)
    models.check_target(model, table)
    config = with_input_names(loaded, [feature.name for feature in table.features], model.info.unread)
    check_groups(table, config)
    has_reference = config.data.reference is not None or given.reference is not None
    reference = None
    if has_reference:
        rows = read_reference(config, model, dataset, given.reference)
        reference = data.score(rows, model, "Scoring the reference data")
    route = choose_route(model, table, config, has_reference=has_reference)
    shapley.check_request(route, table, config)
    outcome = describe_outcome(model.info, config, table.info.target)
    return Subject(loaded, config, model, outcome, table, reference, route)


def compute(subject: Subject, history: History) -> tuple[Results, shapley.Attribution]:
    config, route, table = subject.config, subject.route, subject.table
    fields, attribution = explain(route, table, subject.reference, config)
    explained = Results(
        id=subject.loaded.id,
        title=config.title
        or f"Model of {config.outcome.label or table.info.target or subject.outcome.label}",
        provenance=record_run(subject.loaded),
        declared=config.card.model_dump(exclude_none=True),
        frameworks=list(dict.fromkeys(config.frameworks)),
        model=subject.model.info,
        outcome=subject.outcome,
        data=table.info,
        reference=subject.reference.info if subject.reference else None,
        features=list(table.features),
        **fields,
    )
    today = datetime.now(UTC).date()
    evidence = Evidence(explained, table, subject.reference, config, history=history, today=today)
    audited = audit(evidence)
    if audited.periods:
        audited = with_why_moved(evidence, route)
    return audited, attribution
