"""A model's input columns: their names, and what the config adds to what the model stores."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

from reportgen.common import limits, wording
from reportgen.common.errors import ModelError, listing, suggest
from reportgen.common.names import find, fold
from reportgen.config import Config
from reportgen.core.model import is_number
from reportgen.models.columns import Column, ColumnSpec, merged
from reportgen.models.inspection import is_a, stored_names, stored_width
from reportgen.models.libraries import adapter_for
from reportgen.models.libraries.adapter import Adapter
from reportgen.models.libraries.function import FunctionAdapter
from reportgen.models.preprocessing.column_specs import column_specs
from reportgen.models.preprocessing.encoders import VECTORIZERS
from reportgen.models.preprocessing.steps import is_passthrough, members, take_apart
from reportgen.models.signature import Signature

DataColumns = Callable[[], list[str]]
Form = Literal["frame", "categories", "array", "column"]  # "categories": a frame that keeps that dtype


@dataclass(frozen=True)
class Schema:
    columns: list[Column]
    form: Form  # what it was trained on, as far as it shows
    is_ordered: bool  # the columns' order is known, not just the data's
    mangled: bool  # the library rewrote spaces in their names
    # Set where the columns are just the data's: what to ask if the model turns out to mind their order.
    request: str | None = None
    absent: tuple[str, ...] = ()  # optional inputs that the data lacks


@dataclass(frozen=True)
class _Stored:
    names: list[str] | None = None
    width: int | None = None
    mangled: bool = False
    takes_text: bool = False

    @property
    def form(self) -> Form:
        if self.takes_text:
            return "column"
        return "array" if self.names is None and self.width is not None else "frame"


def read_schema(
    transformers: list[Any],
    final: Adapter,
    columns: DataColumns,
    *,
    signature: Signature,
    in_memory: bool,
) -> Schema:
    config = final.config
    stored = _stored(transformers, final)
    absent = []
    if signature.optional and stored.names is None and stored.width is None:
        available = columns()
        absent = sorted(name for name in signature.optional if find(name, available) is None)
        signature = signature.without(absent)
    names = stored.names or list(signature.names or ()) or None
    width = stored.width or (None if names else len(signature.specs) or None)
    request = None
    if names:
        names = _agreed(names, config.model.inputs)
    elif not (names := config.model.inputs):
        names = _without_date(config, _without_roles(config, columns()), final)
        is_free = isinstance(final, FunctionAdapter) and not transformers
        if not (in_memory and (is_free or names == _array_names(width or len(names)))):
            needed = final.needed_among(names) if isinstance(final, FunctionAdapter) and is_free else None
            request = _request(names if width == len(names) else needed, width)
            if not transformers or width is not None:
                raise ModelError(request)
            names = _as_later_steps_spell(names, transformers, final)
    _check_names(names, width)

    signed = dict(zip(map(fold, signature.names or names), signature.specs, strict=False))
    found = [
        Column(name, _signed(spec or ColumnSpec(), signed.get(fold(name))), is_input=spec is not None)
        for name, spec in zip(names, column_specs(names, transformers, final), strict=True)
    ]
    if not any(column.is_input for column in found):
        raise ModelError("The model drops all its columns unread, so there is nothing to explain.")
    return Schema(
        columns=_with_stated_levels(found, config.model.categories),
        form=stored.form,
        is_ordered=stored.names is None and (bool(config.model.inputs) or names == _array_names(len(names))),
        mangled=stored.mangled,
        request=request,
        absent=tuple(absent),
    )


def _stored(transformers: list[Any], final: Adapter) -> _Stored:
    """What the first step that reads the raw columns has kept about them."""
    if transformers:
        return _stored_by(transformers[0])
    if inside := members(final.estimator):  # a wrapper may have copied LightGBM's altered names
        parts = take_apart(inside[0])
        inner = _stored(parts.transformers, adapter_for(parts.final, final.config))
        is_altered = inner.mangled and final.names not in (None, inner.names)
        if (inner.names and not is_altered) or final.names is None:
            return inner
    return _Stored(final.names, final.width, final.mangles_names)


def _stored_by(step: Any) -> _Stored:
    if is_a(step, "Pipeline"):
        return next((_stored_by(inner) for _, inner in step.steps if not is_passthrough(inner)), _Stored())
    if is_a(step, *VECTORIZERS):
        return _Stored(width=1, takes_text=True)
    return _Stored(stored_names(step), stored_width(step))


def _agreed(stored: list[str], stated: list[str] | None) -> list[str]:
    if stated and list(map(fold, stated)) != list(map(fold, stored)):
        raise ModelError(
            f"`model.inputs` differs from the model's own inputs: {listing(stored)}. Remove the key."
        )
    return stored


def _array_names(width: int) -> list[str]:
    return [f"x{position}" for position in range(width)]


def _without_roles(config: Config, available: list[str]) -> list[str]:
    roles = config.data.target, config.data.id, config.data.entity, config.data.weight, config.data.exposure
    taken = {find(role, available) for role in (*roles, config.grade_column) if role}
    return [name for name in available if name not in taken]


def _without_date(config: Config, names: list[str], final: Adapter) -> list[str]:
    """Unlike the other roles, the date may be an input too. It stays for a function that fails without it."""
    if not config.data.date or (date := find(config.data.date, names)) is None:
        return names
    others = [name for name in names if name != date]
    return names if isinstance(final, FunctionAdapter) and not final.works_on(others) else others


def _request(likely: list[str] | None, width: int | None) -> str:
    """Never simply the data's spare columns, among which may be the outcome or what follows from it."""
    count = f"its {wording.count(width, 'input')}" if width else "its inputs"
    advice = (
        f"If these are they, paste under `model`: inputs: {json.dumps(likely, ensure_ascii=False)}"
        if likely
        else "Take them from the training script, and write under `model`: inputs: [first, second]"
    )
    return (
        f"The model stores no column names, so `model.inputs` must list {count} in training order. {advice}"
    )


def _as_later_steps_spell(names: list[str], transformers: list[Any], final: Adapter) -> list[str]:
    """Sorted, so that nothing depends on the order of the data's columns."""
    later = [*map(stored_names, transformers), None if final.mangles_names else final.names]
    known = next(filter(None, later), [])
    return sorted(find(name, known) or name for name in names)


def _check_names(names: list[str], width: int | None) -> None:
    if width not in (None, len(names)):
        raise ModelError(
            f"`model.inputs` names {wording.count(len(names), 'column')}, but the model takes {width:,}. "
            "List each input once, in training order."
        )
    if not 0 < len(names) <= limits.INPUTS:
        raise ModelError(f"The model takes {len(names):,} inputs. A card covers 1 to {limits.INPUTS:,}.")
    if repeated := [name for name, times in Counter(names).items() if times > 1]:
        raise ModelError(f"The model's inputs hold {listing(repeated)} twice. Give each its own name.")


def _signed(spec: ColumnSpec, signed: ColumnSpec | None) -> ColumnSpec:
    """A signature settles what the model itself leaves open."""
    if signed is None:
        return spec
    return merged([spec, signed]) if spec.kind is None else replace(spec, dtype=signed.dtype)


def _with_stated_levels(columns: list[Column], stated: dict[str, list[str]]) -> list[Column]:
    by_name = {column.name: column for column in columns}
    for written, levels in stated.items():
        name = find(written, by_name)
        if name is None:
            raise ModelError(
                f"`model.categories` names {written!r}, which is no input. {suggest(written, by_name)}"
            )
        if not levels or len(set(levels)) < len(levels):
            raise ModelError(f"`model.categories` must list each level of {written!r} once, in code order.")
        by_name[name] = _coded(by_name[name], levels)
    if lacking := [name for name, column in by_name.items() if column.spec.needs_levels]:
        raise ModelError(
            f"The model splits on category codes but does not say what they stand for in {listing(lacking)}. "
            "List each categorical input's levels in code order under `model.categories`, such as "
            f"{json.dumps(lacking[0], ensure_ascii=False)}: [first, second]."
        )
    return list(by_name.values())


def _coded(column: Column, levels: list[str]) -> Column:
    own = column.spec.levels
    if own and list(map(str, own)) == levels:
        return column
    if own and (column.spec.as_category or not all(is_number(code) and code < len(levels) for code in own)):
        raise ModelError(
            f"`model.categories` differs from the levels that the model stores for {column.name!r}: "
            f"{listing(own)}. Remove the entry."
        )
    spec = ColumnSpec(
        "categorical",
        tuple(levels),
        refuses_unseen=True,
        as_category=column.spec.as_category,
        custom_code=column.spec.custom_code,
    )
    return replace(column, spec=spec, codes=not spec.as_category)
