"""The stages that compute a card, in order."""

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
from reportgen.explain import shapley
from reportgen.explain.route import Route, choose_route
from reportgen.explain.run import explain
from reportgen.models import AdaptedModel
from reportgen.models.matching import class_positions, in_champions_terms, inherited_keys
from reportgen.results import Outcome
from reportgen.runs.provenance import record_run
from reportgen.topics import Results
from reportgen.topics.challenger.disagreement import Explainable, with_disagreement
from reportgen.topics.change.history import History
from reportgen.topics.periods.moved import with_why_moved
from reportgen.topics.stress.changes import check_scenarios
from reportgen.topics.stress.measure import add_stress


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

    model: AdaptedModel
    table: Table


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
    challenger: Rival | None = None


def _load(config: Config, obj: Any, frame: pd.DataFrame | None, *, trust: bool) -> AdaptedModel:
    columns = partial(data.peek_columns, config.data, frame)
    if obj is None:
        return models.load_model(config, trust=trust, columns=columns)
    return models.adapt_model(obj, config, columns=columns, sample=frame)


def open_model(loaded: LoadedConfig, given: InMemory, *, trust: bool) -> AdaptedModel:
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


def open_challenger(config: Config, champion: AdaptedModel, given: InMemory, *, trust: bool) -> AdaptedModel:
    with progress.step("Loading the challenger"), about_challenger():
        model = _load(config.of_challenger(), given.challenger, given.data, trust=trust)
        if keys := inherited_keys(champion.info, model.info, config):  # a model is fixed once it is made
            model = _load(config.of_challenger(**keys), given.challenger, given.data, trust=trust)
    return model


def read_data(
    config: Config, model: AdaptedModel, frame: pd.DataFrame | None = None
) -> tuple[AdaptedModel, Dataset]:
    """The model and its data, each as the trials describe it."""
    with data.open_data(config, model, frame) as conformed:
        description = trials.describe(model, conformed.inputs)
        return description.applied_to(model), conformed.to_dataset(description.reading)


def read_for_both(
    config: Config, model: AdaptedModel, challenger: AdaptedModel, frame: pd.DataFrame | None
) -> tuple[AdaptedModel, Dataset, Rival]:
    with data.open_data(config, model, frame, challenger=challenger) as conformed:
        description = trials.describe(model, conformed.inputs)
        dataset = conformed.to_dataset(description.reading)
        with about_challenger():
            other = conformed.for_challenger(challenger)
            its = trials.describe(challenger, other.inputs)
            challenger, rows = (
                its.applied_to(challenger),
                other.to_challengers(its.reading, conformed, dataset),
            )
    with about_challenger():
        rival = Rival(challenger, data.score(rows, challenger, "Scoring with the challenger"))
    return description.applied_to(model), dataset, rival


def read_reference(
    config: Config, model: AdaptedModel, like: Dataset, frame: pd.DataFrame | None = None
) -> Dataset:
    """`model` and `like` are those of `read_data`."""
    with data.open_data(config, model, frame, like=like) as conformed:
        return conformed.to_dataset(trials.describe_reference(model, conformed.inputs))


def prepare(loaded: LoadedConfig, model: AdaptedModel, given: InMemory, *, trust: bool = False) -> Subject:
    rival, its_inputs = None, []
    if loaded.config.challenger is None:
        model, dataset = read_data(loaded.config, model, given.data)
    else:
        challenger = open_challenger(loaded.config, model, given, trust=trust)
        model, dataset, rival = read_for_both(loaded.config, model, challenger, given.data)
        its_inputs = [*(feature.name for feature in rival.table.features), *rival.model.info.unread]
    table = data.score(dataset, model)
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
        reference = data.score(rows, model, "Scoring the reference data")
    route = choose_route(model, table, config, has_reference=has_reference)
    shapley.check_request(route, table, config)
    check_scenarios(route.model, table, config)
    outcome = describe_outcome(model.info, config, table.info.target)
    return Subject(loaded, config, model, outcome, table, reference, route, rival)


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
        model=with_family(subject.model.info, config),
        outcome=subject.outcome,
        data=table.info,
        reference=subject.reference.info if subject.reference else None,
        features=list(table.features),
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
    add_stress(evidence, route)
    audited = audit(evidence)
    if audited.periods:
        audited = with_why_moved(evidence, route)
    if rival:
        is_multiclass = audited.model.task == "multiclass"
        outputs = class_positions(audited.model, rival.model.info, config) if is_multiclass else [0]
        champion = Explainable(route, table)
        with about_challenger():
            audited = with_disagreement(audited, champion, rival.model, rival.table, outputs, config)
    return audited, attribution
