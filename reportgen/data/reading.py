"""From a source to a Table: read, conform, order, score."""

import hashlib
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from reportgen.common import names, progress
from reportgen.common.errors import DataError, ModelError
from reportgen.common.wording import count
from reportgen.config import Config, Source
from reportgen.config.sources import ReferenceConfig
from reportgen.core.arrays import Floats, Mask
from reportgen.core.dataset import Dataset, Entities
from reportgen.core.model import Input, Model
from reportgen.core.table import Table
from reportgen.data.entities import entity_hashes, repeating
from reportgen.data.ledger import Ledger
from reportgen.data.ordering import Hashes, row_hashes, seeded_order
from reportgen.data.probing import Adaptable, Prober, is_in_doubt, may_be_dates
from reportgen.data.roles import (
    Roles,
    expected_names,
    find_reference_roles,
    find_roles,
    trained_name,
    with_identifiers,
)
from reportgen.data.row_names import Ids, RowNames
from reportgen.data.scoring import score
from reportgen.data.sources.base import Cells, Opened, key_of
from reportgen.data.sources.files import unchanging
from reportgen.data.sources.opening import open_source
from reportgen.data.storage import ColumnStore
from reportgen.data.values.conform import (
    Conformed,
    conform_group,
    conform_input,
    conform_like,
    own_order,
    unkept_type,
)
from reportgen.data.values.missing import declared_by_column
from reportgen.data.values.outcomes import read_amounts, read_target
from reportgen.data.values.raw import Ambiguous, RawColumn, RawTable
from reportgen.results import DataInfo, Feature, Kind


def read_table(config: Config, model: Model, frame: pd.DataFrame | None = None) -> Table:
    """The rows of `config.data`, or of `frame`, conformed to the model and scored."""
    return _Reading(config, model, config.data, frame, like=None).table()


def read_reference(config: Config, model: Model, like: Table, frame: pd.DataFrame | None = None) -> Table:
    """The inputs and any weights of `data.reference`, or of `frame`, in the kinds that `like` has."""
    source = config.data.reference or ReferenceConfig()
    inherited = {key: getattr(config.data, key) for key in {"missing", "url_env"} - source.model_fields_set}
    return _Reading(config, model, source.model_copy(update=inherited), frame, like).table()


@dataclass(eq=False)
class _Reading:
    config: Config
    model: Model
    source: Source
    frame: pd.DataFrame | None
    like: Table | None
    store: ColumnStore = field(default_factory=ColumnStore)
    features: dict[int, Feature] = field(default_factory=dict)  # inputs, then other groups, by column

    def table(self) -> Table:
        noun = "data" if self.like is None else "reference data"
        path = self.source.path if self.frame is None else None
        hashed = nullcontext() if path is None else unchanging(path, key_of(self.source))
        with progress.step(f"Reading the {noun}"), hashed as sha256:
            rows = self._read(sha256)
        pa.default_memory_pool().release_unused()
        store, inputs = self.store, [self.features[at].name for at in rows.roles.inputs]
        store.keep(rows.order)
        dataset = Dataset(
            info=rows.info,
            features=tuple(self.features[at] for at in rows.roles.inputs),
            groups=tuple(self.features[at] for at in rows.roles.groups),
            column=lambda name: pd.Series(store.get(name), name=name, copy=False),
            take=partial(store.take, inputs),
            target=rows.outcomes.get("target"),
            weights=rows.outcomes.get("weight"),
            exposure=rows.outcomes.get("exposure"),
            entities=rows.entities,
            identifiers=rows.identifiers,
            fingerprints=rows.fingerprints,
            name_of=rows.row_names.name_of,
            position_of=rows.row_names.position_of,
            orders=rows.orders,
        )
        try:
            return Table.of(dataset, score(self.model, dataset, rows.scorable, f"Scoring the {noun}"))
        except ModelError as error:
            if self.frame is not None:
                raise
            raise ModelError(f"{rows.info.source}: {error}") from error

    def _read(self, sha256: str | None) -> "_Rows":
        levels = [
            level for each in self.model.inputs for level in each.levels or () if isinstance(level, str)
        ]
        levels += [*self.model.info.classes, *self.config.data.target_labels]
        with open_source(self.source, self.frame, expected_names(self.config, self.model), levels) as opened:
            find = find_roles if self.like is None else find_reference_roles
            roles = find(opened, self.config, self.model)

            def preview(start: Cells) -> None:
                """Wrong labels are a common fault, which need not wait for millions of rows."""
                with suppress(Ambiguous):
                    self._outcomes(self._raw_table(opened, start, roles), roles)

            cells = opened.read(roles.needed, preview)
            if not cells.rows:
                raise DataError(f"There are no rows in {opened.title}. Check the export or query behind it.")
            return self._conform(self._raw_table(opened, cells, roles), roles, sha256 or cells.sha256)

    def _raw_table(self, opened: Opened, cells: Cells, roles: Roles) -> RawTable:
        redact = self.config.redact
        if isinstance(redact, bool):
            redacted = {*roles.inputs, *roles.groups} if redact else set()
        else:
            listed = {names.fold(name) for name in redact}
            redacted = {at for at in roles.needed if names.fold(opened.names[at]) in listed}
        # A level or an id such as "1,2" says nothing about the decimal mark.
        inputs = zip(roles.inputs, self.model.inputs, strict=True)
        codes = {
            roles.id,
            roles.entity,
            *roles.identifiers,
            *(at for at, wanted in inputs if _is_text(wanted)),
        }
        numeric = [at for at in roles.needed if at not in codes]
        inherited = self.like is not None and self.source.missing == self.config.data.missing
        missing = declared_by_column(opened, inherited=inherited)
        return RawTable(opened, cells, redacted, numeric, missing, [*roles.inputs, *roles.groups])

    def _conform(self, raw: RawTable, roles: Roles, sha256: str | None) -> "_Rows":
        data, ledger = self.config.data, Ledger(raw.cells.rows)
        outcomes = self._outcomes(raw, roles)
        _check_events_have_exposure(raw, roles, outcomes)
        ids = None if roles.id is None else Ids(raw.column(roles.id))
        for role, name in (("weight", data.weight), ("exposure", data.exposure)):
            if name and role in outcomes:
                ledger.set_aside(outcomes[role] == 0, name, f"whose {role} is zero", on_purpose=True)
        groups = {at: group.name for at, group in zip(roles.groups, self.config.groups, strict=False)}
        roles, fingerprints = self._conform_inputs(raw, roles, ledger)
        others = [at for at in roles.groups if at not in roles.inputs]
        for at in others:
            as_dates = self.config.groups[roles.groups.index(at)].has_date_bands
            self._keep(at, groups[at], conform_group(raw.column(at), as_dates=as_dates), ledger)
        ledger.check_enough_left(raw.opened.title)
        if data.target and "target" in outcomes:
            absent = np.isnan(outcomes["target"]) & ledger.scorable
            if absent.sum() == ledger.scorable.sum():
                raise DataError(
                    f"Column {data.target!r} of {raw.opened.title} is empty. "
                    "Remove `data.target`, or fill it."
                )
            ledger.record_no_target(data.target, absent)

        hashes = row_hashes(outcomes.values(), fingerprints)
        hashes = row_hashes((self.store.get(groups[at]) for at in others), hashes)
        entities = None if roles.entity is None else entity_hashes(raw.column(roles.entity))
        if entities is not None:
            hashes = row_hashes([entities], hashes)
        order = seeded_order(hashes, self.config.seed, None if ids is None else ids.hashes)
        order = order[ledger.kept[order]]
        info = DataInfo(
            source=raw.opened.name,
            format=raw.opened.format,
            sha256=sha256 or self._frame_sha256(hashes, ids),
            rows_read=raw.cells.rows,
            rows=int(ledger.scorable.sum()),
            rows_unscored=len(order) - int(ledger.scorable.sum()),
            notes=raw.opened.notes + raw.cells.notes + ledger.notes(),
            entity=None if entities is None else data.entity,
            id=None if ids is None else data.id,
            **{role: getattr(data, role) for role in outcomes},
        )
        del hashes
        for role in outcomes:
            outcomes[role] = outcomes[role][order]
        return _Rows(
            info=info,
            roles=roles,
            order=order,
            scorable=ledger.scorable[order],
            fingerprints=fingerprints[order],
            outcomes=outcomes,
            entities=None if entities is None else pd.factorize(entities[order])[0].astype(np.int32),
            identifiers=repeating(raw, roles.identifiers, order),
            row_names=RowNames(raw, order, ids),
            orders={self.features[at].name: own_order(raw.cells.column(at)) for at in roles.groups},
        )

    def _outcomes(self, raw: RawTable, roles: Roles) -> dict[str, Floats]:
        classes = self.model.info.stored_classes or self.model.info.classes
        labels = partial(read_target, classes=classes, relabelled=self.config.data.target_labels)
        readers: list[tuple[str, int | None, Callable[[RawColumn], Floats]]] = [
            ("target", roles.target, labels),
            ("weight", roles.weight, partial(read_amounts, noun="weight")),
            ("exposure", roles.exposure, partial(read_amounts, noun="exposure")),
        ]
        return {role: read(raw.column(at)) for role, at, read in readers if at is not None}

    def _conform_inputs(self, raw: RawTable, roles: Roles, ledger: Ledger) -> tuple[Roles, Hashes]:
        """Store every input. Returns the roles without unread inputs, and the rows' fingerprints."""
        inputs = self._input_names(raw.opened.names, roles)
        as_categories = {names.find(f.name, inputs) for f in self.config.features or [] if f.categorical}
        in_doubt: dict[str, Callable[[], RawColumn]] = {}
        like_dates: list[str] = []
        stored, secret = {}, {}
        for index, (at, name, wanted) in enumerate(zip(roles.inputs, inputs, self.model.inputs, strict=True)):
            column = raw.column(at)
            if self.like is None:
                read = conform_input(column, wanted, as_categories=name in as_categories)
            else:
                read = _conform_reference(column, wanted, self.like, index)
            if is_in_doubt(column, wanted, read) and (self.like is None or read.kind == "categorical"):
                in_doubt[name] = partial(raw.column, at)
            if self.like is None and name not in as_categories and may_be_dates(column, wanted, read):
                like_dates.append(name)
            self._keep(at, name, read, ledger)
            if dtype := unkept_type(column, is_date=read.kind == "date" or name in like_dates):
                stored[index] = dtype
            secret[name] = column.redacted or at in (roles.id, roles.entity)
            if wanted.levels and wanted.kind != "numeric" and isinstance(read.values, pd.Categorical):
                ledger.record_unseen(name, read.values, wanted, secret=secret[name])
            del column, read

        if self.like is None and isinstance(self.model, Adaptable):
            self.model.expect(stored)
        prober = Prober(self.model, self.store, inputs, ledger.scorable)
        position = dict(zip(inputs, roles.inputs, strict=True))
        for name in self._settle_dates({name: position[name] for name in like_dates}, raw, prober, ledger):
            in_doubt.pop(name, None)
        for name in prober.settle_spellings(in_doubt):
            self.features[position[name]] = _describe(name, "categorical", self.config)
        for name, wanted in zip(inputs, self.model.inputs, strict=True):
            if wanted.unseen_among:  # only now is it settled how these are spelt
                ledger.record_unseen(name, pd.Categorical(self.store.get(name)), wanted, secret=secret[name])
        for name, odd, rows in prober.refused():
            ledger.record_refused(name, odd, rows)
        if self.like is None:
            roles = replace(roles, inputs=[roles.inputs[index] for index in prober.shed_unread()])
            roles = with_identifiers(roles, raw.opened, among=position.values())
            prober.settle_precision()
        return roles, prober.fingerprints

    def _settle_dates(
        self, texts: dict[str, int], raw: RawTable, prober: Prober, ledger: Ledger
    ) -> list[str]:
        """Store as dates those of these text columns that hold dates, and return their names."""
        needed, dated = prober.needs_dates(list(texts)), []
        # Those that the model needs come first, since no trial works without them.
        for name in sorted(texts, key=lambda name: name not in needed):
            try:
                read = conform_input(raw.column(texts[name]), Input(name, "date"), as_categories=False)
            except DataError:
                if name in needed:
                    raise
                continue  # the model takes the text, so it stays text
            if name in needed or prober.adopts_dates(name, np.asarray(read.values)):
                self._keep(texts[name], name, read, ledger)
                dated.append(name)
        if dated:
            prober.survey()
        return dated

    def _input_names(self, header: list[str], roles: Roles) -> list[str]:
        if self.like is not None:
            return [feature.name for feature in self.like.features]
        return [trained_name(i, header[at]) for i, at in zip(self.model.inputs, roles.inputs, strict=True)]

    def _keep(self, at: int, name: str, read: Conformed, ledger: Ledger) -> None:
        self.store.put(name, read.values)
        self.features[at] = _describe(name, read.kind, self.config)
        ledger.record(name, read)

    def _frame_sha256(self, hashes: Hashes, ids: Ids | None) -> str:
        digest = hashlib.sha256(repr([feature.name for feature in self.features.values()]).encode())
        digest.update(np.sort(hashes if ids is None else hashes ^ ids.hashes).astype("<u8").tobytes())
        return digest.hexdigest()


@dataclass(frozen=True, eq=False)
class _Rows:
    """What outlives the source. Arrays are in the table's order."""

    info: DataInfo
    roles: Roles
    order: NDArray[np.intp]
    scorable: Mask
    fingerprints: Hashes
    outcomes: dict[str, Floats]
    entities: Entities | None
    identifiers: dict[str, Entities]
    row_names: RowNames
    orders: dict[str, list[str]]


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


def _conform_reference(column: RawColumn, wanted: Input, like: Table, index: int) -> Conformed:
    kind = like.features[index].kind
    levels = like.dataset.column(like.features[index].name).cat.categories if kind == "categorical" else None
    return conform_like(column, wanted, kind, levels)


def _is_text(wanted: Input) -> bool:
    return wanted.kind in ("text", "date") or any(isinstance(level, str) for level in wanted.levels or ())


def _describe(name: str, kind: Kind, config: Config) -> Feature:
    listed = {feature.name: feature for feature in config.features or []}
    own = listed.get(names.find(name, listed) or "")
    label = (own and own.label) or config.labels.get(names.find(name, config.labels) or "", name)
    return Feature(name=name, label=label, kind=kind, unit=own.unit if own else None)
