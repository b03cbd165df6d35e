"""A model as the analyses see it, whatever library made it."""

import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from subprocess import TimeoutExpired
from typing import Any, Literal, Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.core.arrays import Floats
from reportgen.core.forest import Forest
from reportgen.results import Kind, Level, ModelInfo, Scale

Link = Literal["identity", "logit", "log", "softmax", "signed_square"]

RunForest = Callable[[Forest, Floats], Floats]
_NO_ANSWER = (
    MemoryError,
    TimeoutError,
    TimeoutExpired,
    ConnectionError,
    ChildProcessError,
    BrokenExecutor,
    EOFError,
)


def is_number(level: object) -> bool:
    return isinstance(level, int | float) and not isinstance(level, bool)


def respond(link: Link, margins: Floats) -> Floats:
    """Turn margins into predictions. The last axis holds the outputs."""
    match link:
        case "identity":
            return margins
        case "logit":
            with np.errstate(over="ignore"):  # an infinite denominator is the right answer, 0
                return np.asarray(1 / (1 + np.exp(-margins)))
        case "log":
            return np.exp(margins)
        case "softmax":
            odds = np.exp(margins - margins.max(axis=-1, keepdims=True))
            return odds / odds.sum(axis=-1, keepdims=True)  # type: ignore[no-any-return]
        case "signed_square":
            return margins * np.abs(margins)


@dataclass(frozen=True)
class Input:
    """What the model itself says about one of its columns."""

    name: str
    kind: Kind | None = None  # None: the model does not say, so the data decides
    levels: tuple[Level, ...] | None = None  # the categories seen in training, in their trained types
    refuses_unseen: bool = False  # an unknown level makes it raise
    omits_rare: bool = False  # `levels` may lack some that were seen, which it treats as missing
    mangled: bool = False  # the library rewrote spaces in the name, so the data's spelling is the true one
    spreads: bool = True  # its encoder may make a dense column of every level
    # In place of `levels`, if it keeps only their hashes: picks out those that it never saw.
    unseen_among: Callable[[Sequence[Level]], list[Level]] | None = None


@dataclass(frozen=True, eq=False)
class Linear:
    """margins = encoded @ coefficients + intercept"""

    coefficients: Floats  # (encoded columns, outputs)
    intercept: Floats


@dataclass(frozen=True, eq=False)
class Internals:
    """The model cut in two, encoder and final estimator. A claim that `explain` checks before use.

    Every margin here has one column per reported output and, for a binary model, rises with the
    positive class.
    """

    # Dense, with the very values the estimator compares: cast as it casts, and NaN for missing.
    encode: Callable[[pd.DataFrame], Floats]
    margins: Callable[[Floats], Floats]  # the estimator's own, on encoded rows
    estimator: Any  # the library's object, for shap
    forest: Callable[[], Forest] | None = None  # raises Unsupported, with the reason
    linear: Linear | None = None
    # The library's own Tree SHAP on conformed rows: (rows, encoded columns, outputs) and base values.
    own_shap: Callable[[pd.DataFrame], tuple[Floats, Floats]] | None = None
    single_precision: bool = False  # it sums in float32, so it agrees with exact maths to about 1e-5
    thresholds: Callable[[], dict[int, Floats]] = dict  # where its trees split each encoded column
    # Of a wrapper around trees: `margins`, with its members' forests run by the given function.
    margins_by: Callable[[RunForest, Floats], Floats] | None = None


class Unsupported(Exception):
    """A fast route cannot represent this model. The message is a clause for the card."""


def is_refusal(error: BaseException, already_handled: BaseException | None = None) -> bool:
    """A model may refuse rows with any error. Lack of memory, a timeout or a lost process is no answer."""
    seen = [already_handled]
    cause: BaseException | None = error
    while cause is not None and cause not in seen:
        if isinstance(cause, _NO_ANSWER):
            return False
        seen.append(cause)
        cause = cause.__cause__ or cause.__context__
    return True


@contextmanager
def suppress_refusal(*kinds: type[BaseException]) -> Iterator[None]:
    """Of these kinds, or else of any."""
    kinds = kinds or (Exception, SystemExit)
    already_handled = sys.exception()
    try:
        yield
    except kinds as error:
        if not is_refusal(error, already_handled):
            raise


class DeclaredModel(Protocol):
    """What a model says of itself, which is all that reading the data needs."""

    @property
    def info(self) -> ModelInfo: ...

    @property
    def inputs(self) -> tuple[Input, ...]: ...


class Model(DeclaredModel, Protocol):
    """Takes conformed rows (see `core.dataset`), whose columns follow `inputs` by position."""

    @property
    def link(self) -> Link:
        """`respond(link, margins(rows))` equals `predict(rows)`."""

    def predict(self, rows: pd.DataFrame) -> Floats:
        """What the shipped object returns, one column per `info.outputs`; per unit of any exposure."""

    def margins(self, rows: pd.DataFrame) -> Floats: ...

    def decide(self, rows: pd.DataFrame, predictions: Floats) -> NDArray[np.int16]:
        """A classifier's label for each row, as a position in `info.classes`."""

    def parts(self) -> list[Any]:
        """The fitted objects within it, at any depth. None are known of a plain function."""

    def internals(self) -> Internals | None: ...


def margin_scale(model: Model) -> Scale:
    scales: dict[Link, Scale] = {"identity": model.info.scale, "logit": "log_odds", "log": "log"}
    return scales.get(model.link, "margin")
