"""The stages that compute a card, in order."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Any

import pandas as pd

from reportgen import data, models, trials
from reportgen.audit.codes import check_codes
from reportgen.audit.evidence import Evidence
from reportgen.audit.grading import cut_scale
from reportgen.audit.outcome import describe_outcome, with_family
from reportgen.audit.partitions import check_groups
from reportgen.audit.run import audit
from reportgen.common import progress
from reportgen.common.errors import about_challenger
from reportgen.config import Config
from reportgen.config.loading import LoadedConfig
from reportgen.config.resolving import check_probability_limits, with_input_names
from reportgen.core.dataset import Dataset
from reportgen.core.table import Table
from reportgen.data.inputs import InputColumns, Reading
from reportgen.data.stored_scores import look_at_scores
from reportgen.explain import shapley
from reportgen.explain.route import Route, choose_route
from reportgen.explain.run import explain
from reportgen.models import AdaptedModel
from reportgen.models.matching import class_positions, in_champions_terms, inherited_keys
from reportgen.models.stored import StoredModel, stored_model
from reportgen.results import ModelInfo, Outcome
from reportgen.runs.provenance import record_run
from reportgen.topics import Results
from reportgen.topics.challenger.disagreement import Explainable, with_disagreement
from reportgen.topics.change.history import History
from reportgen.topics.coefficients.reading import read_coefficients
from reportgen.topics.periods.moved import with_why_moved
from reportgen.topics.stress.changes import check_scenarios
from reportgen.topics.stress.measure import add_stress

Predictor = AdaptedModel | StoredModel


@dataclass(frozen=True, eq=False)
class InMemory:
    """Objects that take the place of the config's files."""

    model: Any = None
    data: pd.DataFrame | None = None
    reference: pd.DataFrame | None = None
    challenger: Any = None


@dataclass(frozen=True, eq=False)
class Rival:
    """A challenger, with its own inputs on the champion's rows."""

    model: Predictor
    table: Table


@dataclass(frozen=True, eq=False)
class Subject:
    """A model and its data, checked against each other and the config."""

    loaded: LoadedConfig
    config: Config  # with features spelt as the model spells them
    model: Predictor
    outcome: Outcome
    table: Table
    reference: Table | None
    route: Route | None  # None for stored predictions
    challenger: Rival | None = None


def _load(
    config: Config, obj: Any, frame: pd.DataFrame | None, *, trust: bool, like: ModelInfo | None = None
) -> Predictor:
    columns = partial(data.peek_columns, config.data, frame)
    if config.model.column:
        found = look_at_scores(config, frame)
        return stored_model(config, found.scores, found.labels, like)
    if obj is None:
        return models.load_model(config, trust=trust, columns=columns)
    return models.adapt_model(obj, config, columns=columns, sample=frame)


def _described(model: Predictor, inputs: InputColumns) -> tuple[Predictor, Reading]:
    if isinstance(model, StoredModel):
        return model, Reading(
            refused=tuple((inputs.names[0], gap) for gap in (math.nan, math.inf, -math.inf))
        )
    description = trials.describe(model, inputs)
    return description.applied_to(model), description.reading


def score(dataset: Dataset, model: Predictor, label: str = "Scoring the data") -> Table:
    if isinstance(model, StoredModel):
        return model.score(dataset)
    return data.score(dataset, model, label, model.scoring_threads)


def open_model(loaded: LoadedConfig, given: InMemory, *, trust: bool) -> Predictor:
    config = loaded.config
    with progress.step("Loading the model"):
        model = _load(config, given.model, given.data, trust=trust)
    # A misspelt feature or class is refused before the data is read. A challenger's inputs are not known yet.
    may_be_its = config.redact if config.challenger and isinstance(config.redact, list) else ()
    with_input_names(loaded, [column.name for column in model.inputs], model.info.unread, may_be_its)
    cut_scale(config, model.info, describe_outcome(model.info, config, config.data.target))
    if model.info.task == "binary" and model.info.scale == "probability":
        check_probability_limits(loaded)
    return model


def open_challenger(config: Config, champion: Predictor, given: InMemory, *, trust: bool) -> Predictor:
    with progress.step("Loading the challenger"), about_challenger():
        model = _load(config.of_challenger(), given.challenger, given.data, trust=trust, like=champion.info)
        if keys := inherited_keys(champion.info, model.info, config):  # a model is fixed once it is made
            model = _load(
                config.of_challenger(**keys), given.challenger, given.data, trust=trust, like=champion.info
            )
    return model


def read_data(
    config: Config, model: Predictor, frame: pd.DataFrame | None = None
) -> tuple[Predictor, Dataset]:
    """The model and its data, each as the trials describe it."""
    with data.open_data(config, model, frame) as conformed:
        model, reading = _described(model, conformed.inputs)
        return model, conformed.to_dataset(reading)


def read_for_both(
    config: Config, model: Predictor, challenger: Predictor, frame: pd.DataFrame | None
) -> tuple[Predictor, Dataset, Rival]:
    with data.open_data(config, model, frame, challenger=challenger) as conformed:
        model, reading = _described(model, conformed.inputs)
        dataset = conformed.to_dataset(reading)
        with about_challenger():
            other = conformed.for_challenger(challenger)
            challenger, reading = _described(challenger, other.inputs)
            rows = other.to_challengers(reading, conformed, dataset)
    with about_challenger():
        return model, dataset, Rival(challenger, score(rows, challenger, "Scoring with the challenger"))


def read_reference(
    config: Config, model: Predictor, like: Dataset, frame: pd.DataFrame | None = None
) -> Dataset:
    """`model` and `like` are those of `read_data`."""
    with data.open_data(config, model, frame, like=like) as conformed:
        if isinstance(model, StoredModel):
            return conformed.to_dataset(_described(model, conformed.inputs)[1])
        return conformed.to_dataset(trials.describe_reference(model, conformed.inputs))


def prepare(loaded: LoadedConfig, model: Predictor, given: InMemory, *, trust: bool = False) -> Subject:
    rival, its_inputs = None, []
    if loaded.config.challenger is None:
        model, dataset = read_data(loaded.config, model, given.data)
    else:
        challenger = open_challenger(loaded.config, model, given, trust=trust)
        model, dataset, rival = read_for_both(loaded.config, model, challenger, given.data)
        its_inputs = [*(feature.name for feature in rival.table.features), *rival.model.info.unread]
    table = score(dataset, model)
    if isinstance(model, AdaptedModel):
        models.check_target(model, table)
    config = with_input_names(
        loaded, [feature.name for feature in table.features], model.info.unread, its_inputs
    )
    check_groups(table, config)
    check_codes(table, config, partial(data.peek_columns, config.data, given.data))
    has_reference = config.data.reference is not None or given.reference is not None
    reference = None
    if has_reference:
        rows = read_reference(config, model, dataset, given.reference)
        reference = score(rows, model, "Scoring the reference data")
    route = None
    if isinstance(model, AdaptedModel):
        route = choose_route(model, table, config, has_reference=has_reference)
        shapley.check_request(route, table, config)
        check_scenarios(route.model, table, config)
    outcome = describe_outcome(model.info, config, table.info.target)
    return Subject(loaded, config, model, outcome, table, reference, route, rival)


def compute(subject: Subject, history: History) -> tuple[Results, shapley.Attribution | None]:
    config, route, table = subject.config, subject.route, subject.table
    fields, attribution = explain(route, table, subject.reference, config) if route else ({}, None)
    explained = Results(
        id=subject.loaded.id,
        title=config.title
        or f"Model of {config.outcome.label or table.info.target or subject.outcome.label}",
        provenance=record_run(subject.loaded),
        declared=config.card.model_dump(exclude_none=True),
        frameworks=list(dict.fromkeys(config.frameworks)),
        model=with_family(subject.model.info, config),
        outcome=subject.outcome,
        data=table.info,
        reference=subject.reference.info if subject.reference else None,
        features=list(table.features),
        coefficients=read_coefficients(subject.model) if isinstance(subject.model, AdaptedModel) else None,
        **fields,
    )
    today = datetime.now(UTC).date()
    rival = subject.challenger
    challenger = (
        in_champions_terms(rival.table, rival.model.info, subject.model.info, config) if rival else None
    )
    evidence = Evidence(
        explained, table, subject.reference, config, history=history, today=today, challenger=challenger
    )
    if route:
        add_stress(evidence, route)
    audited = audit(evidence)
    if audited.periods and route:
        audited = with_why_moved(evidence, route)
    if rival and route and isinstance(rival.model, AdaptedModel):
        is_multiclass = audited.model.task == "multiclass"
        outputs = class_positions(audited.model, rival.model.info, config) if is_multiclass else [0]
        champion = Explainable(route, table)
        with about_challenger():
            audited = with_disagreement(audited, champion, rival.model, rival.table, outputs, config)
    return audited, attribution
