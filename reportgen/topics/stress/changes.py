"""A scenario's changes, held against the model's inputs and applied to rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from reportgen.common.errors import ConfigError, ModelError, listing
from reportgen.common.names import as_number, find
from reportgen.config import Config
from reportgen.config.scenarios import Change, Operation, ScenarioConfig
from reportgen.core.arrays import Floats, Mask
from reportgen.core.model import Input, Model, is_number, is_refusal
from reportgen.core.table import Table
from reportgen.data.values.levels import Matcher
from reportgen.explain.budget import TRIAL_ROWS
from reportgen.explain.rows import first_rows
from reportgen.results import Level

_TRUTHS = Matcher([False, True], ())
_HOLDS = {"categorical": "categories", "text": "text", "date": "dates"}


@dataclass(frozen=True)
class Edit:
    """One input's change, with its value in that input's own type."""

    feature: str
    operation: Operation
    value: Any
    is_exposure: bool = False
    is_unknown_to_model: bool = False

    def on_numbers(self, numbers: Floats) -> Floats:
        if self.operation == "set":
            return np.full(len(numbers), np.nan if self.value is None else self.value)
        with np.errstate(all="ignore"):
            return np.asarray(numbers * self.value if self.operation == "times" else numbers + self.value)

    def on(self, column: pd.Series) -> pd.Series:
        if not isinstance(column.dtype, pd.CategoricalDtype):
            if column.dtype.kind == "M":
                return pd.Series(self.value, index=column.index, dtype=column.dtype)
            return pd.Series(self.on_numbers(column.to_numpy()), index=column.index)
        levels = column.cat.categories
        if self.value is not None and self.value not in levels:
            levels = pd.Index([*levels, self.value])  # at the end, so that the others keep their codes
        code = -1 if self.value is None else levels.get_loc(self.value)
        return pd.Series(pd.Categorical.from_codes(np.full(len(column), code), levels), index=column.index)


def changed(rows: pd.DataFrame, edits: Sequence[Edit]) -> tuple[pd.DataFrame, Mask]:
    """The rows after the edits, and which of them differ."""
    after, differs = rows.copy(deep=False), np.zeros(len(rows), bool)
    for edit in edits:
        old = rows[edit.feature]
        after[edit.feature] = new = edit.on(old)
        if isinstance(old.dtype, pd.CategoricalDtype):
            differs |= old.cat.codes.to_numpy() != new.cat.codes.to_numpy()
        else:
            differs |= ((old != new) & (old.notna() | new.notna())).to_numpy()
    return after, differs


def edits_of(scenario: ScenarioConfig, model: Model, table: Table) -> list[Edit]:
    """The scenario's inputs must be spelt as the table spells them."""
    row = first_rows(table, 1)
    inputs = {each.name: (each.kind, own) for each, own in zip(table.features, model.inputs, strict=True)}
    exposure = find(table.info.exposure, inputs) if table.info.exposure else None
    try:
        return [
            _edit(name, change, *inputs[name], row[name], is_exposure=name == exposure)
            for name, change in scenario.change.items()
        ]
    except ConfigError as error:
        raise ConfigError(f"The scenario {scenario.name!r} {error}") from None


def check_scenarios(model: Model, table: Table, config: Config) -> None:
    """Refuse, before the long work, a scenario that does not fit the inputs or that no row survives."""
    for scenario in config.scenarios:
        rows, differs = changed(first_rows(table, TRIAL_ROWS), edits_of(scenario, model, table))
        refusals = []
        for position in np.flatnonzero(differs):
            try:
                model.predict(rows.iloc[[position]].reset_index(drop=True))
                break
            except ModelError as error:
                if not is_refusal(error):
                    raise
                refusals.append(error)
        # A sum or a product may suit other rows. A value that is set is the same in all.
        if len(refusals) == len(rows) and all(each.operation == "set" for each in scenario.change.values()):
            raise ConfigError(
                f"The scenario {scenario.name!r} gives {listing(scenario.change)} a value that the model "
                f"refuses. Set another, or remove the scenario. {refusals[0]}"
            )


def _edit(name: str, change: Change, kind: str, own: Input, column: pd.Series, *, is_exposure: bool) -> Edit:
    """Its errors complete "The scenario ..."."""
    operation, written = change.operation, change.set
    value: Any = getattr(change, operation)
    is_unknown = False
    if operation != "set":
        if kind != "numeric":
            raise ConfigError(
                f"applies `{operation}` to {name!r}, which holds {_HOLDS[kind]} and no amounts. Use `set`."
            )
    elif written is not None and kind == "numeric":
        value = _number(name, written)
    elif written is not None and kind == "date":
        value = _date(name, written)
    elif written is not None:
        value, is_unknown = _level(name, written, own, column.cat.categories.tolist())
    if is_exposure and operation != "plus" and not (is_number(value) and value > 0):
        raise ConfigError(f"leaves no exposure in {name!r}. Give a number above zero.")
    return Edit(name, operation, value, is_exposure, is_unknown)


def _number(name: str, written: str) -> float:
    number = as_number(written)
    if number is None and (truth := _TRUTHS(written)) is not None:
        number = float(truth)
    if number is None or not math.isfinite(number):
        raise ConfigError(
            f"sets {name!r} to {written!r}, but it holds numbers. Give a number, or `null` for missing."
        )
    return number


def _date(name: str, written: str) -> pd.Timestamp:
    try:
        return pd.Timestamp(datetime.fromisoformat(written).replace(tzinfo=None))
    except ValueError:
        raise ConfigError(
            f"sets {name!r} to {written!r}, but it holds dates. Write one as 2026-03-31."
        ) from None


def _level(name: str, written: str, own: Input, held: list[Level]) -> tuple[Level, bool]:
    """The category in the model's own spelling, and whether the model never saw it."""
    trained = [level for level in own.levels or () if pd.notna(level)]
    known = list(dict.fromkeys([*trained, *held]))
    are_truths = bool(known) and all(isinstance(each, bool) for each in known)
    level = (_TRUTHS if are_truths else Matcher(known, ()))(written)
    if level is None and are_truths:
        raise ConfigError(f"sets {name!r} to {written!r}, but it is true or false. Give one of those.")
    if level is None and known and all(map(is_number, known)):
        number = _number(name, written)
        level = int(number) if number % 1 == 0 and isinstance(known[0], int) else number
    level = written if level is None else level
    if own.unseen_among:
        return level, bool(own.unseen_among([level]))
    is_unknown = bool(trained) and level not in trained
    if is_unknown and own.refuses_unseen:
        raise ConfigError(
            f"sets {name!r} to {written!r}, a category that the model never saw and cannot score. Use one "
            "that it was trained on."
        )
    return level, is_unknown and not own.omits_rare
