"""Which raw columns a patsy or formulaic formula reads, and how."""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from reportgen.common.errors import ModelError
from reportgen.config import DataConfig
from reportgen.models.columns import CUSTOM_CODE, NUMERIC, ColumnSpec, categorical

# Its code, the columns that it reads, and its levels if it is categorical.
Factor = tuple[str, list[str], Any]


def formula_columns(design: Any, trained_on: Collection[str] | None = None) -> dict[str, ColumnSpec]:
    """In the formula's order. A name that it was not `trained_on` is a constant of the training script."""
    uses: dict[str, list[ColumnSpec]] = defaultdict(list)
    factors = _patsy_factors(design) if hasattr(design, "factor_infos") else _formulaic_factors(design)
    for code, names, levels in factors:
        for name in names:
            if trained_on is None or name in trained_on:
                uses[name].append(_use(code, name, levels))
    return {name: specs[0] if len(set(specs)) == 1 else CUSTOM_CODE for name, specs in uses.items()}


def check_response(formula: Any, data: DataConfig) -> None:
    """A model of log(cost) does not predict the cost. One of a rate is multiplied by the exposure."""
    response, tilde, _ = (part.strip() for part in str(formula).partition("~"))
    if not tilde or not data.target or re.fullmatch(_bare(data.target), response, re.IGNORECASE):
        return
    is_rate = data.exposure and re.fullmatch(
        rf"(I\(|\{{){_bare(data.target)} */ *{_bare(data.exposure)}[)}}]", response, re.IGNORECASE
    )
    if not is_rate and re.search(rf"(?<!\w){re.escape(data.target)}(?![\w(.])", response, re.IGNORECASE):
        raise ModelError(
            f"The model predicts {response}, not {data.target!r} itself. Name a column that holds that as "
            "`data.target`, or give `model.callable` a function that turns the predictions back."
        )


def _bare(name: str) -> str:
    return rf"""(`?{re.escape(name)}`?|Q\(["']{re.escape(name)}["']\))"""


def _use(code: str, name: str, levels: Any) -> ColumnSpec:
    bare = _bare(name)
    if levels is not None and re.fullmatch(rf"{bare}|C\({bare}(,.*)?\)", code):
        return categorical(levels, refuses_unseen=True, as_category=True)
    return NUMERIC if re.fullmatch(bare, code) else CUSTOM_CODE


def _patsy_factors(design: Any) -> Iterator[Factor]:
    for factor in dict.fromkeys(factor for term in design.terms for factor in term.factors):
        names = list(dict.fromkeys(_names_in(ast.parse(factor.code.strip(), mode="eval"))))
        yield factor.code, names, design.factor_infos[factor].categories


def _names_in(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Call(func=ast.Name(id="Q"), args=[ast.Constant(value=str(name))]):
            yield name
        case ast.Name(id=name) if name not in ("np", "pd"):
            yield name
        case _:
            called = node.func if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else None
            for child in ast.iter_child_nodes(node):
                if child is not called:
                    yield from _names_in(child)


def _formulaic_factors(design: Any) -> Iterator[Factor]:
    columns = design.variables_by_source.get("data", set())
    for factor in dict.fromkeys(factor for term in design.formula for factor in term.factors):
        names = sorted(str(name) for name in design.factor_variables[factor] if name in columns)
        _, state = design.encoder_state.get(factor.expr, (None, {}))
        yield factor.expr, names, state.get("categories")
