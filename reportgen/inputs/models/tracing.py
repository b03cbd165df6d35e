"""Following each raw column through a model, to learn what reads it."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportgen.inputs.models.adapter import Adapter, Setting
from reportgen.inputs.models.encoders import encoder_uses, is_encoder, passed_on
from reportgen.inputs.models.libraries import adapter_for, is_booster
from reportgen.inputs.models.lineage import is_a, package_of, stored_names, stored_width
from reportgen.inputs.models.structure import is_passthrough, is_sampler, members, take_apart
from reportgen.inputs.models.uses import GAP_SPELLINGS, NUMERIC, OPAQUE, Use, is_gap, is_number, merged
from reportgen.results import Kind

# scikit-learn's transformers take numbers, except these and those that `Tracer.through` knows.
_TAKE_ANYTHING = ("FunctionTransformer", "DictVectorizer", "FeatureHasher", "MissingIndicator")


@dataclass(frozen=True)
class Strand:
    """A raw column on its way, unchanged but for imputed gaps."""

    source: int
    imputers: tuple[Any, ...] = ()
    certain: bool = True  # false once it has passed through code that we cannot read


Flow = dict[int, Strand]  # by position among a step's columns


def trace(names: list[str], transformers: list[Any], final: Adapter) -> list[Use | None]:
    """Each raw column's use, or None if the model drops it unread."""
    tracer = Tracer(names, final.setting)
    flow = tracer.along(transformers, {position: Strand(position) for position in range(len(names))})
    tracer.into(final, flow)
    return [merged(tracer.uses[i]) if i in tracer.uses else None for i in range(len(names))]


class Tracer:
    def __init__(self, names: list[str], setting: Setting) -> None:
        self._names = names
        self._setting = setting
        self.uses: dict[int, list[Use]] = defaultdict(list)

    def into(self, final: Adapter, flow: Flow) -> None:
        inside = members(final.estimator)
        if not inside:
            for position, strand in self._aligned(flow, final.names, final.width).items():
                if position not in final.ignored:
                    self._record(strand, final.use(position))
        elif getattr(final.estimator, "passthrough", False):
            self._record_all(flow, Use())
        for member in inside:
            parts = take_apart(member)
            arriving = self.along(parts.transformers, flow)
            # A booster is costly to adapt, and tells nothing of columns that do not reach it.
            if arriving or not is_booster(parts.final):
                self.into(adapter_for(parts.final, self._setting), arriving)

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
                self._record_all(self.through(branch, flow), OPAQUE)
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
        self._record_all(flow, OPAQUE)
        return {position: replace(strand, certain=False) for position, strand in flow.items()}

    def _through_columns(self, step: Any, flow: Flow) -> Flow:
        onward: Flow = {}
        for name, branch, _ in step.transformers_:
            chosen = step._transformer_to_input_indices[name]
            leaving = self.through(branch, {i: flow[at] for i, at in enumerate(chosen) if at in flow})
            if name in (step.transformer_weights or {}):
                self._record_all(leaving, NUMERIC)
                continue
            outputs = range(step.output_indices_[name].start, step.output_indices_[name].stop)
            onward |= {outputs[i]: strand for i, strand in leaving.items() if i < len(outputs)}
        return onward

    def _through_imputer(self, imputer: Any, flow: Flow) -> Flow:
        use = NUMERIC if imputer.strategy in ("mean", "median") else Use()
        self._record_all(flow, replace(use, gap=None) if imputer.missing_values is None else use)
        imputed = {i: replace(strand, imputers=(*strand.imputers, imputer)) for i, strand in flow.items()}
        # It drops a column that was empty in training.
        return _kept(imputed, [imputer.keep_empty_features or not is_gap(s) for s in imputer.statistics_])

    def _through_encoder(self, encoder: Any, flow: Flow) -> Flow:
        uses, onward = encoder_uses(encoder), passed_on(encoder)
        for position, strand in flow.items():
            self._record(strand, uses.get(position, Use()))
        return {onward[position]: strand for position, strand in flow.items() if position in onward}

    def _aligned(self, flow: Flow, names: list[str] | None, width: int | None) -> Flow:
        """After unreadable code, a column most likely went on under its name, or else in its place."""
        positions = {name.rpartition("__")[2]: i for i, name in enumerate(names or ())}
        aligned = {i: s for i, s in flow.items() if s.certain or (names is None and i < (width or np.inf))}
        for strand in flow.values():
            if not strand.certain and self._names[strand.source] in positions:
                aligned.setdefault(positions[self._names[strand.source]], strand)
        return aligned

    def _record_all(self, flow: Flow, use: Use) -> None:
        for strand in flow.values():
            self._record(strand, use)

    def _record(self, strand: Strand, use: Use) -> None:
        if not strand.certain:
            use = _hint(use)
        for imputer in reversed(strand.imputers):
            use = _before_imputing(use, imputer)
        self.uses[strand.source].append(use)


def _kept(flow: Flow, mask: Any) -> Flow:
    return {after: flow[at] for after, at in enumerate(np.flatnonzero(mask).tolist()) if at in flow}


def _hint(use: Use) -> Use:
    """An encoder behind unreadable code shows only how the column was probably spelled."""
    texts = tuple(level for level in use.levels or () if isinstance(level, str))
    is_code = any(re.fullmatch(r"0\d+", text) for text in texts)
    has_digits = any(re.fullmatch(r"-?\d+", text) for text in texts)
    has_points = any(re.fullmatch(r"-?\d+\.0", text) for text in texts)
    whole = False if has_points else has_digits or None
    kind: Kind | None = "categorical" if is_code else None
    return Use(kind, whole=whole, has_text_levels=has_digits, is_encoded=use.kind in ("categorical", "text"))


def _before_imputing(use: Use, imputer: Any) -> Use:
    if use.gap is not None:
        use = replace(use, gap=np.nan)  # the imputer must see the gap
    if not use.levels:
        return use
    levels = list(use.levels)
    if imputer.strategy == "constant":
        fill = imputer.statistics_[0]
        others = [level for level in levels if level != fill]
        # A fill such as "Other" or 0 may be a raw level too; a word for a gap, or of another type, is not.
        is_alien = isinstance(fill, str) and not any(isinstance(level, str) for level in others)
        if is_alien or fill in (*GAP_SPELLINGS, "missing_value") or (is_number(fill) and fill < 0):
            levels = others
    if not is_gap(imputer.missing_values):  # such as "?", which the encoder never saw
        levels.append(imputer.missing_values)
    return replace(use, levels=tuple(dict.fromkeys(levels)))
