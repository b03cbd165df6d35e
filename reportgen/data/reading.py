"""From a source to a Dataset: read, conform, order."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from reportgen.common import names, progress
from reportgen.common.errors import DataError, about_challenger
from reportgen.common.threads import for_columns, mapping
from reportgen.common.wording import count
from reportgen.config import Config, Source
from reportgen.config.sources import ReferenceConfig
from reportgen.core.arrays import Floats, Mask
from reportgen.core.dataset import Dataset
from reportgen.core.model import DeclaredModel, Input
from reportgen.data.calendar import describe, lay_out, without_awaited
from reportgen.data.entities import entity_hashes, repeating
from reportgen.data.inputs import InputColumns, Reading, holding, is_ambiguous, may_be_dates
from reportgen.data.log import ReadingLog
from reportgen.data.ordering import Hashes, row_hashes, seeded_order
from reportgen.data.roles import (
    Roles,
    expected_names,
    expected_words,
    find_reference_roles,
    find_roles,
    trained_name,
    with_identifiers,
)
from reportgen.data.row_names import Ids, RowNames
from reportgen.data.scoring import naming_source
from reportgen.data.sources.base import Cells, Opened
from reportgen.data.sources.files import unchanging
from reportgen.data.sources.opening import open_source
from reportgen.data.storage import ColumnStore, Values
from reportgen.data.values.conform import (
    Conformed,
    conform_group,
    conform_input,
    conform_like,
    own_order,
    unkept_type,
)
from reportgen.data.values.dates import zone_of
from reportgen.data.values.grades import read_grades
from reportgen.data.values.missing import declared_by_column
from reportgen.data.values.outcomes import read_amounts, read_target
from reportgen.data.values.raw import Ambiguous, RawTable
from reportgen.data.values.row_dates import read_row_dates
from reportgen.results import DataInfo, Feature, Kind


@contextmanager
def open_data(
    config: Config,
    model: DeclaredModel,
    frame: pd.DataFrame | None = None,
    *,
    like: Dataset | None = None,
    challenger: DeclaredModel | None = None,
) -> Iterator["ConformedData"]:
    """The rows of `config.data`, or of `frame`, conformed to what the model declares.

    With `like` they are the reference's: its inputs and any weights, in the kinds that `like` has.
    A `challenger`'s columns are read in the same pass, so that both models get the very same rows.
    """
    source = config.data if like is None else _reference_source(config)
    expected = expected_names(config, model), expected_words(config, model)
    has_files = frame is None and source.path is not None
    with (
        progress.step("Reading the data" if like is None else "Reading the reference data"),
        unchanging(source) if has_files else nullcontext() as sha256,
        open_source(source, frame, *expected, config.threads) as opened,
        naming_source(opened.name, opened.format),
    ):
        roles = (find_roles if like is None else find_reference_roles)(opened, config, model)
        inherits_missing = like is not None and source.missing == config.data.missing

        def raw_table(cells: Cells) -> RawTable:
            missing = declared_by_column(opened, inherited=inherits_missing)
            return _raw_table(opened, cells, roles, missing, config, model)

        def preview(start: Cells) -> None:
            """Wrong labels are a common fault, which need not wait for millions of rows."""
            with suppress(Ambiguous):
                _read_outcomes(raw_table(start), roles, config, model)

        needed = roles.needed
        if challenger:
            with about_challenger():
                needed = sorted({*needed, *find_roles(opened, config, challenger).inputs})
        cells = opened.read(needed, preview)
        if not cells.rows:
            raise DataError(f"There are no rows in {opened.title}. Check the export or query behind it.")
        yield ConformedData(config, model, raw_table(cells), roles, like, sha256 or cells.sha256)


class ConformedData:
    """An open source. Its `inputs` can be tried on the model, and then `to_dataset` uses it up."""

    def __init__(
        self,
        config: Config,
        model: DeclaredModel,
        raw: RawTable,
        roles: Roles,
        like: Dataset | None,
        sha256: str | None,
        *,
        kept: Mask | None = None,
    ) -> None:
        self._config, self._raw, self._roles, self._sha256 = config, raw, roles, sha256
        self._log = ReadingLog(raw.cells.rows)
        if kept is not None:
            self._log.kept, self._log.scorable = kept.copy(), kept.copy()
        self._features: dict[int, Feature] = {}  # inputs, then other groups, by column
        self._outcomes = _read_outcomes(raw, roles, config, model)
        _check_events_have_exposure(raw, roles, self._outcomes)
        self._grades = None if roles.grade is None else read_grades(raw.column(roles.grade), config.grades)
        self._ids = None if roles.id is None else Ids(raw.column(roles.id))
        for role, name in (("weight", config.data.weight), ("exposure", config.data.exposure)):
            if name and role in self._outcomes:
                self._log.set_aside(self._outcomes[role] == 0, name, f"whose {role} is zero", on_purpose=True)
        self._dates = None if roles.date is None else read_row_dates(raw.column(roles.date), self._log.kept)
        self._periods = self._codes = None
        if self._dates:
            self._periods, self._codes = lay_out(
                self._dates.days, self._outcomes.get("target"), config.data, self._dates.step
            )
        if like is None:
            header = [raw.opened.names[at] for at in roles.inputs]
            inputs = list(map(trained_name, model.inputs, header))
        else:
            inputs = [feature.name for feature in like.features]
        self._wanted = dict(zip(inputs, model.inputs, strict=True))
        self._position = dict(zip(inputs, roles.inputs, strict=True))
        self.inputs = self._conform_inputs(like)

    def for_challenger(self, model: DeclaredModel) -> "ConformedData":
        """The same rows, with that model's inputs. `to_challengers` uses it up."""
        config, opened, cells = self._config, self._raw.opened, self._raw.cells
        roles = Roles(find_roles(opened, config, model).inputs, [])
        raw = _raw_table(opened, cells, roles, declared_by_column(opened, inherited=False), config, model)
        raw.redacted.update(at for at in (self._roles.id, self._roles.entity) if at is not None)
        return ConformedData(config, model, raw, roles, None, self._sha256, kept=self._log.kept)

    def _conform_inputs(self, like: Dataset | None) -> InputColumns:
        raw, position, features = self._raw, self._position, self._config.features or []
        as_categories = {names.find(feature.name, position) for feature in features if feature.categorical}
        store, stored_types, ambiguous, like_dates = ColumnStore(), {}, set(), []

        def conform(index: int, name: str) -> tuple[Conformed, bool, bool, Any]:
            column, wanted = raw.column(position[name]), self._wanted[name]
            if like is None:
                read = conform_input(column, wanted, as_categories=name in as_categories)
            else:
                kind = like.features[index].kind
                levels = like.column(name).cat.categories if kind == "categorical" else None
                read = conform_like(column, wanted, kind, levels)
            is_unsure = is_ambiguous(column, wanted, read) and (like is None or read.kind == "categorical")
            is_like_date = like is None and name not in as_categories and may_be_dates(column, wanted, read)
            return (
                read,
                is_unsure,
                is_like_date,
                unkept_type(column, is_date=read.kind == "date" or is_like_date),
            )

        with mapping(for_columns(raw.cells.rows, self._config.threads)) as each:
            found = each(conform, range(len(position)), position)
            for index, (name, wanted) in enumerate(self._wanted.items()):
                read, is_unsure, is_like_date, dtype = next(found)
                if is_unsure:
                    ambiguous.add(name)
                if is_like_date:
                    like_dates.append(name)
                if dtype:
                    stored_types[index] = dtype
                store.put(name, self._record(position[name], name, read))
                if wanted.levels and wanted.kind != "numeric" and isinstance(read.values, pd.Categorical):
                    self._record_unseen(name, read.values)
                del read
        return InputColumns(
            names=list(position),
            store=store,
            usable=self._log.scorable.copy(),
            raw=lambda name: raw.column(position[name]),
            stored_types=stored_types,
            ambiguous=ambiguous,
            may_be_dates=like_dates,
        )

    def to_dataset(self, reading: Reading) -> Dataset:
        config, raw, log, outcomes, ids = self._config, self._raw, self._log, self._outcomes, self._ids
        inputs = self._reread(reading)
        store, roles = inputs.store, replace(self._roles, inputs=[self._position[n] for n in inputs.names])
        roles = with_identifiers(roles, raw.opened, among=self._position.values())
        dates, periods, codes = self._dates, self._periods, self._codes
        other_groups = []
        for at, group in zip(roles.groups, config.groups, strict=False):
            if at not in roles.inputs:
                if (
                    dates
                    and at == roles.date
                    and (group.has_date_bands if group.bands else dates.step == "day")
                ):
                    read = Conformed(dates.days.astype("datetime64[us]"), "date")
                else:
                    read = conform_group(raw.column(at), as_dates=group.has_date_bands)
                store.put(group.name, self._record(at, group.name, read))
                other_groups.append(group.name)
        log.check_enough_left(raw.opened.title)
        self._record_dates_and_outcomes()

        hashes = row_hashes(outcomes.values(), inputs.fingerprints)
        hashes = row_hashes(map(store.get, other_groups), hashes)
        entities = None if roles.entity is None else entity_hashes(raw.column(roles.entity))
        if entities is not None:
            hashes = row_hashes([entities], hashes)
        if self._grades is not None:
            hashes = row_hashes([self._grades], hashes)
        if dates and periods and codes is not None:
            hashes = row_hashes([dates.days], hashes)
            if "target" in outcomes:
                outcomes["target"] = without_awaited(outcomes["target"], periods, codes)
        order = seeded_order(hashes, config.seed, None if ids is None else ids.hashes)
        order = order[log.kept[order]]
        info = self._info(hashes)
        self._hashes = hashes
        for role in outcomes:
            outcomes[role] = outcomes[role][order]
        pa.default_memory_pool().release_unused()
        store.keep(order)
        row_names = RowNames(raw, order, ids)
        return Dataset(
            info=info,
            features=tuple(self._features[at] for at in roles.inputs),
            groups=tuple(self._features[at] for at in roles.groups),
            column=lambda name: pd.Series(store.get(name), name=name, copy=False),
            take=partial(store.take, inputs.names),
            target=outcomes.get("target"),
            weights=outcomes.get("weight"),
            exposure=outcomes.get("exposure"),
            entities=None if entities is None else pd.factorize(entities[order])[0].astype(np.int32),
            identifiers=repeating(raw, roles.identifiers, order),
            fingerprints=inputs.fingerprints[order],
            name_of=row_names.name_of,
            position_of=row_names.position_of,
            orders={self._features[at].name: own_order(raw.cells.column(at)) for at in roles.groups},
            periods=periods,
            period_codes=None if codes is None else codes[order],
            grades=None if self._grades is None else self._grades[order],
            scorable=log.scorable[order],
        )

    def to_challengers(self, reading: Reading, champion: "ConformedData", like: Dataset) -> Dataset:
        """`like`, which is the champion's data set, with these inputs. It has no target."""
        inputs, log = self._reread(reading), self._log
        log.check_enough_left(self._raw.opened.title)
        # Rows that are alike in all that the champion sees are interchangeable, so content orders them too.
        ties = inputs.fingerprints if champion._ids is None else champion._ids.hashes
        order = seeded_order(champion._hashes, self._config.seed, ties)
        order = order[log.kept[order]]
        store = inputs.store
        store.keep(order)
        rows = int(log.scorable.sum())
        counts = {"rows": rows, "rows_unscored": len(order) - rows, "notes": log.notes()}
        return replace(
            like,
            info=like.info.model_copy(update=counts),
            features=tuple(self._features[self._position[name]] for name in inputs.names),
            groups=(),
            column=lambda name: pd.Series(store.get(name), name=name, copy=False),
            take=partial(store.take, inputs.names),
            target=None,
            fingerprints=inputs.fingerprints[order],
            scorable=log.scorable[order],
        )

    def _reread(self, reading: Reading) -> InputColumns:
        inputs = self.inputs
        for name in reading.dates:
            inputs = inputs.with_column(name, self._record(self._position[name], name, inputs.as_dates(name)))
        for name, spelling in reading.spellings.items():
            inputs = inputs.with_column(name, inputs.spelt(name, spelling))
            self._features[self._position[name]] = _feature(name, "categorical", self._config)
        for name, wanted in self._wanted.items():
            if wanted.unseen_among:  # only now is it settled how these are spelt
                self._record_unseen(name, pd.Categorical(inputs.store.get(name)))
        for name, value in reading.refused:
            self._log.record_refused(name, value, holding(inputs.store.get(name), value))
        return inputs.without(reading.unread)

    def _record(self, at: int, name: str, read: Conformed) -> Values:
        self._features[at] = _feature(name, read.kind, self._config)
        self._log.record(name, read)
        return read.values

    def _record_unseen(self, name: str, values: pd.Categorical) -> None:
        secret = self._position[name] in (*self._raw.redacted, self._roles.id, self._roles.entity)
        self._log.record_unseen(name, values, self._wanted[name], secret=secret)

    def _info(self, hashes: Hashes) -> DataInfo:
        raw, data, log = self._raw, self._config.data, self._log
        return DataInfo(
            source=raw.opened.name,
            format=raw.opened.format,
            sha256=self._sha256 or self._frame_sha256(hashes),
            where=raw.opened.source.where,
            rows_read=raw.cells.rows,
            rows=int(log.scorable.sum()),
            rows_unscored=int((log.kept & ~log.scorable).sum()),
            notes=raw.opened.notes + raw.cells.notes + log.notes(),
            entity=None if self._roles.entity is None else data.entity,
            **self._date_info(),
            id=None if self._ids is None else data.id,
            **{role: getattr(data, role) for role in self._outcomes},
        )

    def _date_info(self) -> dict[str, Any]:
        if self._periods is None or self._codes is None:
            return {}
        return describe(self._periods, self._codes[self._log.scorable], self._config.data)

    def _record_dates_and_outcomes(self) -> None:
        data, raw, log, periods = self._config.data, self._raw, self._log, self._periods
        awaited = np.zeros(raw.cells.rows, bool)
        if self._dates and self._roles.date is not None and periods and self._codes is not None:
            column, awaited = raw.column(self._roles.date), periods.awaits(self._codes)
            log.record_dates(column.name, self._dates, is_zoned=zone_of(column) is not None)
        if data.target and "target" in self._outcomes:
            absent = np.isnan(self._outcomes["target"])
            if not data.outcome_window and absent[log.scorable].all():
                raise DataError(
                    f"Column {data.target!r} of {raw.opened.title} is empty. Remove `data.target`, or "
                    "fill it."
                    + (" If its outcomes are not in yet, set `data.outcome_window`." if data.date else "")
                )
            log.record_no_target(data.target, absent & ~awaited)

    def _frame_sha256(self, hashes: Hashes) -> str:
        digest = hashlib.sha256(repr([feature.name for feature in self._features.values()]).encode())
        digest.update(
            np.sort(hashes if self._ids is None else hashes ^ self._ids.hashes).astype("<u8").tobytes()
        )
        return digest.hexdigest()


def _reference_source(config: Config) -> Source:
    source = config.data.reference or ReferenceConfig()
    inherited = {key: getattr(config.data, key) for key in {"missing", "url_env"} - source.model_fields_set}
    return source.model_copy(update=inherited)


def _raw_table(
    opened: Opened, cells: Cells, roles: Roles, missing: list[list[str]], config: Config, model: DeclaredModel
) -> RawTable:
    if isinstance(config.redact, bool):
        redacted = {*roles.inputs, *roles.groups} if config.redact else set()
    else:
        listed = {names.fold(name) for name in config.redact}
        redacted = {at for at in roles.needed if names.fold(opened.names[at]) in listed}
    # A level or an id such as "1,2" says nothing about the decimal mark.
    texts = [at for at, wanted in zip(roles.inputs, model.inputs, strict=True) if _is_text(wanted)]
    codes = {roles.id, roles.entity, *roles.identifiers, *texts} | (
        {roles.date, roles.grade} - set(roles.inputs)
    )
    numeric = [at for at in roles.needed if at not in codes]
    return RawTable(opened, cells, redacted, numeric, missing, [*roles.inputs, *roles.groups])


def _read_outcomes(raw: RawTable, roles: Roles, config: Config, model: DeclaredModel) -> dict[str, Floats]:
    outcomes = {}
    if roles.target is not None:
        classes, relabelled = model.info.stored_classes or model.info.classes, config.data.target_labels
        outcomes["target"] = read_target(raw.column(roles.target), classes=classes, relabelled=relabelled)
    for role, at in (("weight", roles.weight), ("exposure", roles.exposure)):
        if at is not None:
            outcomes[role] = read_amounts(raw.column(at), noun=role)
    return outcomes


def _check_events_have_exposure(raw: RawTable, roles: Roles, outcomes: dict[str, Floats]) -> None:
    """Rows without exposure are left out, and their events must not vanish with them."""
    if roles.exposure is None or "target" not in outcomes:
        return
    lost = (outcomes["exposure"] == 0) & (outcomes["target"] > 0) & (outcomes.get("weight", 1) > 0)
    if lost.any():
        raise raw.column(roles.exposure).fault(
            int(lost.argmax()),
            "but that row's outcome is above zero, which no rate can give. "
            f"Give the {count(int(lost.sum()))} like that an exposure, or remove them.",
        )


def _is_text(wanted: Input) -> bool:
    return wanted.kind in ("text", "date") or any(isinstance(level, str) for level in wanted.levels or ())


def _feature(name: str, kind: Kind, config: Config) -> Feature:
    listed = {feature.name: feature for feature in config.features or []}
    own = listed.get(names.find(name, listed) or "")
    label = (own and own.label) or config.labels.get(names.find(name, config.labels) or "", name)
    return Feature(name=name, label=label, kind=kind, unit=own.unit if own else None)
