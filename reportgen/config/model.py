"""Where the model comes from, and what it does not say of itself."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainSerializer, PlainValidator, PrivateAttr, WithJsonSchema, model_validator

from reportgen.common import limits
from reportgen.config.base import FilePath, OneOrMore, Section, Text, as_place
from reportgen.config.written import Written


def is_in_registry(path: object) -> bool:
    return isinstance(path, str) and path.startswith(("models:/", "runs:/"))


ModelPlace = Annotated[
    Path | str,
    PlainValidator(lambda written: str(written) if is_in_registry(written) else as_place(written)),
    PlainSerializer(str),
    WithJsonSchema({"type": "string"}),
]


class ScoreConfig(Section):
    low: Text
    """The class that a low score stands for."""
    high: Text
    """The class that a high score stands for."""
    threshold: float
    """Decide for `high` from this score up."""


class ModelConfig(Section):
    short_form = "path"

    path: ModelPlace | None = None
    """A file or MLflow directory, here or at `s3://`; or `models:/name@alias` or `runs:/id/path`."""
    python: FilePath | None = None
    """The interpreter of the model's own environment, to load and score it there. Needs `--trust-model`."""
    timeout: Annotated[float, Field(gt=0)] | None = None
    """With `python`: the seconds that one call may take. Default: 600, or 120 while it is idle."""
    column: Text | None = None
    """In place of a model: the column of the data that holds its predictions."""
    reverse: bool = False
    """With `column`: a low value stands for the positive class."""
    callable: Annotated[str, Field(pattern=r"^[\w.]+:[\w.]+$")] | None = None
    """`package.module:name` of any other predictor. Needs `--trust-model`."""
    sha256: Annotated[str, Field(pattern=r"^[0-9a-fA-F]{64}$")] | None = None
    """Checked before the model is loaded."""
    inputs: Annotated[list[Text], OneOrMore, Field(min_length=1, max_length=limits.INPUTS)] | None = None
    """Its inputs in training order, for a model that stores no names. With `column`: those to audit."""
    classes: Annotated[list[Text], Field(min_length=2, max_length=limits.CLASSES)] | None = None
    """The labels in the order of the model's outputs, for a model that stores none or only numbers."""
    categories: dict[Text, list[Text]] = {}
    """Each categorical input's levels in code order, for a model that stores only codes."""
    positive_class: Text | None = None
    """The class that a binary card reports. Default: the model's second class."""
    threshold: float | None = None
    """Decide for the positive class from this prediction up. Default: the model's own decision."""
    score: ScoreConfig | None = None
    """For a model that tells two classes apart by a score, such as points, and not by a probability."""
    task: Literal["regression"] | None = None
    """Says that a model predicts an amount, where its file or a target of 0 and 1 leaves that open."""
    rounds: Literal["best", "all"] | None = None
    """Which rounds of an early-stopped booster are served. A plain XGBoost Booster needs it."""
    missing: float | None = None
    """The number that stood for a missing value when a native XGBoost file was trained."""
    base_margin: bool | None = None
    """Whether an XGBoost model was trained with log(exposure) as its `base_margin`."""
    _folder: Path = PrivateAttr(default=Path())

    @model_validator(mode="wrap")
    @classmethod
    def _keep_folder(cls, written: Any, validate: Callable[[Any], Self]) -> Self:
        section = validate(written)
        name = written.get("callable") or written.get("python") if isinstance(written, dict) else None
        if isinstance(name, Written):
            section._folder = name.file.parent
        return section

    @property
    def folder(self) -> Path:
        """The config file's folder, where the module of `callable` may stand."""
        return self._folder

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if len(given := [key for key in ("path", "callable", "column") if getattr(self, key)]) > 1:
            raise ValueError(f"give `{given[0]}` or `{given[1]}`, not both")
        for key in ("python", "sha256", "categories", "rounds", "missing", "base_margin"):
            if self.column and getattr(self, key) not in (None, {}):
                raise ValueError(f"`{key}` is for a model that is loaded, and `column` loads none. Remove it")
        if self.reverse and (not self.column or self.score):
            raise ValueError("`reverse` goes with `column`, and `score` says the direction itself. Remove it")
        if self.timeout and not self.python:
            raise ValueError("`timeout` goes with `python`. Remove it, or use --timeout")
        if self.score and (self.classes or self.threshold is not None):
            raise ValueError("`score` holds the classes and the threshold. Remove `classes` and `threshold`")
        if self.score and self.score.low == self.score.high:
            raise ValueError("`score` needs two different classes")
        return self
