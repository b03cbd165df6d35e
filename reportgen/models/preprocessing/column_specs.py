"""Following each raw column through a model, to learn what reads it."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.config import Config
from reportgen.core.model import is_number
from reportgen.models.columns import CUSTOM_CODE, MISSING_SPELLINGS, NUMERIC, ColumnSpec, is_missing, merged
from reportgen.models.inspection import is_a, package_of, stored_names, stored_width
from reportgen.models.libraries import BOOSTERS, adapter_for
from reportgen.models.libraries.adapter import Adapter
from reportgen.models.preprocessing.encoders import encoder_specs, is_encoder, passed_on
from reportgen.models.preprocessing.steps import is_passthrough, is_sampler, members, take_apart
from reportgen.results import Kind

# scikit-learn's transformers take numbers, except these and those that `_Tracer.through` knows.
_TAKE_ANYTHING = ("FunctionTransformer", "DictVectorizer", "FeatureHasher", "MissingIndicator")


@dataclass(frozen=True)
class Traced:
    """A raw column on its way, unchanged but for imputed missing values."""

    source: int
    imputers: tuple[Any, ...] = ()
    certain: bool = True  # false once it has passed through code that we cannot read


Flow = dict[int, Traced]  # by position among a step's columns


def column_specs(names: list[str], transformers: list[Any], final: Adapter) -> list[ColumnSpec | None]:
    """Each raw column's spec, or None if the model drops it unread."""
    tracer = _Tracer(names, final.config)
    flow = tracer.along(transformers, {position: Traced(position) for position in range(len(names))})
    tracer.into(final, flow)
    return [merged(tracer.specs[i]) if i in tracer.specs else None for i in range(len(names))]


class _Tracer:
    def __init__(self, names: list[str], config: Config) -> None:
        self._names = names
        self._config = config
        self.specs: dict[int, list[ColumnSpec]] = defaultdict(list)

    def into(self, final: Adapter, flow: Flow) -> None:
        inside = members(final.estimator)
        if not inside:
            for position, traced in self._aligned(flow, final.names, final.width).items():
                if position not in final.ignored:
                    self._record(traced, final.column_spec(position))
        elif getattr(final.estimator, "passthrough", False):
            self._record_all(flow, ColumnSpec())
        for member in inside:
            parts = take_apart(member)
            arriving = self.along(parts.transformers, flow)
            # A booster is costly to adapt, and tells nothing of columns that do not reach it.
            if arriving or package_of(parts.final) not in BOOSTERS:
                self.into(adapter_for(parts.final, self._config), arriving)

    def along(self, steps: list[Any], flow: Flow) -> Flow:
        for step in steps:
            flow = self.through(step, flow)
        return flow

    def through(self, step: Any, flow: Flow) -> Flow:
        if isinstance(step, str) and step == "drop":
            return {}
        if not flow or is_passthrough(step) or is_sampler(step):
            return flow
        if is_a(step, "FunctionTransformer") and step.func is None:
            return flow
        if is_a(step, "Pipeline"):
            return self.along([inner for _, inner in step.steps], flow)
        if is_a(step, "FrozenEstimator"):
            return self.through(step.estimator, flow)
        flow = self._aligned(flow, stored_names(step), stored_width(step))
        if is_a(step, "ColumnTransformer"):
            return self._through_columns(step, flow)
        if is_a(step, "FeatureUnion"):
            for _, branch in step.transformer_list:
                self._record_all(self.through(branch, flow), CUSTOM_CODE)
            return {}
        if is_a(step, "SimpleImputer"):
            return self._through_imputer(step, flow)
        if is_a(step, "SelectorMixin"):
            self._record_all(flow, NUMERIC)
            return _kept(flow, step.get_support())
        if is_encoder(step):
            return self._through_encoder(step, flow)
        if package_of(step) == "sklearn" and not is_a(step, *_TAKE_ANYTHING):
            self._record_all(flow, NUMERIC)
            return {}
        self._record_all(flow, CUSTOM_CODE)
        return {position: replace(traced, certain=False) for position, traced in flow.items()}

    def _through_columns(self, step: Any, flow: Flow) -> Flow:
        onward: Flow = {}
        for name, branch, columns in step.transformers_:
            chosen = _positions(columns, step)
            leaving = self.through(branch, {i: flow[at] for i, at in enumerate(chosen) if at in flow})
            if name in (step.transformer_weights or {}):
                self._record_all(leaving, NUMERIC)
                continue
            outputs = range(step.output_indices_[name].start, step.output_indices_[name].stop)
            onward |= {outputs[i]: traced for i, traced in leaving.items() if i < len(outputs)}
        return onward

    def _through_imputer(self, imputer: Any, flow: Flow) -> Flow:
        spec = NUMERIC if imputer.strategy in ("mean", "median") else ColumnSpec()
        self._record_all(flow, replace(spec, missing_as=None) if imputer.missing_values is None else spec)
        imputed = {i: replace(traced, imputers=(*traced.imputers, imputer)) for i, traced in flow.items()}
        # It drops a column that was empty in training.
        return _kept(imputed, [imputer.keep_empty_features or not is_missing(s) for s in imputer.statistics_])

    def _through_encoder(self, encoder: Any, flow: Flow) -> Flow:
        specs, onward = encoder_specs(encoder), passed_on(encoder)
        for position, traced in flow.items():
            self._record(traced, specs.get(position, ColumnSpec()))
        return {onward[position]: traced for position, traced in flow.items() if position in onward}

    def _aligned(self, flow: Flow, names: list[str] | None, width: int | None) -> Flow:
        """After unreadable code, a column most likely went on under its name, or else in its place."""
        positions = {name.rpartition("__")[2]: i for i, name in enumerate(names or ())}
        aligned = {i: s for i, s in flow.items() if s.certain or (names is None and i < (width or np.inf))}
        for traced in flow.values():
            if not traced.certain and self._names[traced.source] in positions:
                aligned.setdefault(positions[self._names[traced.source]], traced)
        return aligned

    def _record_all(self, flow: Flow, spec: ColumnSpec) -> None:
        for traced in flow.values():
            self._record(traced, spec)

    def _record(self, traced: Traced, spec: ColumnSpec) -> None:
        if not traced.certain:
            spec = _hint(spec)
        for imputer in reversed(traced.imputers):
            spec = _before_imputing(spec, imputer)
        self.specs[traced.source].append(spec)


def _positions(columns: Any, step: Any) -> list[int]:
    """Of a ColumnTransformer's choice of columns: names, positions, a mask or a slice."""
    every = pd.Series(range(step.n_features_in_), index=getattr(step, "feature_names_in_", None))
    ends = [columns.start, columns.stop] if isinstance(columns, slice) else None
    chosen = columns if ends else np.atleast_1d(columns).tolist()
    by_name = any(isinstance(each, str) for each in ends or chosen)
    return list((every.loc if by_name else every.iloc)[chosen].tolist())


def _kept(flow: Flow, mask: Any) -> Flow:
    return {after: flow[at] for after, at in enumerate(np.flatnonzero(mask).tolist()) if at in flow}


def _hint(spec: ColumnSpec) -> ColumnSpec:
    """An encoder behind unreadable code shows only how the column was probably spelled."""
    texts = tuple(level for level in spec.levels or () if isinstance(level, str))
    is_code = any(re.fullmatch(r"0\d+", text) for text in texts)
    has_digits = any(re.fullmatch(r"-?\d+", text) for text in texts)
    has_points = any(re.fullmatch(r"-?\d+\.0", text) for text in texts)
    whole = False if has_points else has_digits or None
    kind: Kind | None = "categorical" if is_code else None
    return ColumnSpec(
        kind, whole=whole, has_text_levels=has_digits, is_encoded=spec.kind in ("categorical", "text")
    )


def _before_imputing(spec: ColumnSpec, imputer: Any) -> ColumnSpec:
    if spec.missing_as is not None:
        spec = replace(spec, missing_as=np.nan)  # the imputer must see it as missing
    if not is_missing(imputer.missing_values):  # the estimator never saw this mark, though the model did
        spec = replace(spec, lookups=())
    if not spec.levels:
        return spec
    levels = list(spec.levels)
    if imputer.strategy == "constant":
        fill = imputer.statistics_[0]
        others = [level for level in levels if level != fill]
        # A fill such as "Other" or 0 may be a raw level too; a word for missing, or of another type, is not.
        is_alien = isinstance(fill, str) and not any(isinstance(level, str) for level in others)
        if is_alien or fill in (*MISSING_SPELLINGS, "missing_value") or (is_number(fill) and fill < 0):
            levels = others
    if not is_missing(imputer.missing_values):  # such as "?", which the encoder never saw
        levels.append(imputer.missing_values)
    return replace(spec, levels=tuple(dict.fromkeys(levels)))
