"""Where the model and the data come from."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PrivateAttr, model_validator

from reportgen import limits
from reportgen.config.base import FilePath, OneOrMore, Section, Text
from reportgen.config.written import Written


class ModelConfig(Section):
    short_form = "path"

    path: FilePath | None = None
    """The model's file, or an MLflow model directory."""
    callable: Annotated[str, Field(pattern=r"^[\w.]+:[\w.]+$")] | None = None
    """`package.module:name` of any other predictor. Needs `--trust-model`."""
    sha256: Annotated[str, Field(pattern=r"^[0-9a-fA-F]{64}$")] | None = None
    """Checked before the model is loaded."""
    inputs: Annotated[list[Text], OneOrMore, Field(min_length=1, max_length=limits.INPUTS)] | None = None
    """The input columns in training order, for a model that stores no names."""
    classes: Annotated[list[Text], Field(min_length=2, max_length=limits.CLASSES)] | None = None
    """The labels in the order of the model's outputs, for a model that stores none or only numbers."""
    categories: dict[Text, list[Text]] = {}
    """Each categorical input's levels in code order, for a model that stores only codes."""
    positive_class: Text | None = None
    """The class that a binary card reports. Default: the model's second class."""
    threshold: float | None = None
    """Decide for the positive class from this prediction up. Default: the model's own decision."""
    missing: float | None = None
    """The number that stood for a gap when a native XGBoost file was trained."""
    base_margin: bool | None = None
    """Whether an XGBoost model was trained with log(exposure) as its `base_margin`."""
    _folder: Path = PrivateAttr(default=Path())

    @model_validator(mode="wrap")
    @classmethod
    def _keep_folder(cls, written: Any, validate: Callable[[Any], Self]) -> Self:
        section = validate(written)
        name = written.get("callable") if isinstance(written, dict) else None
        if isinstance(name, Written):
            section._folder = name.file.parent
        return section

    @property
    def folder(self) -> Path:
        """The config file's folder, where the module of `callable` may stand."""
        return self._folder

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.path and self.callable:
            raise ValueError("give `path` or `callable`, not both")
        return self


class Source(Section):
    short_form = "path"

    path: FilePath | None = None
    """A CSV, TSV, Parquet or xlsx file. Text files may be gzipped."""
    query: str | None = None
    """A SQL query, run read-only, in place of `path`."""
    url_env: Annotated[str, Field(pattern=r"^[A-Za-z_]\w*$")] | None = None
    """The name of the environment variable that holds the database's SQLAlchemy URL."""
    columns: list[Text] | None = None
    """Names for the columns of a file without a header."""
    sheet: Text | None = None
    """The worksheet, if several could hold the data."""
    encoding: str | None = None
    """The file's encoding, if the detected one is wrong."""
    separator: Annotated[str, Field(pattern=r"^[\t -~]$")] | None = None
    """The character between a text file's fields, if the detected one is wrong."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, where numbers such as `1,234` can be read two ways."""
    date_format: str | None = None
    """Such as `%d/%m/%Y`, where dates can be read two ways."""
    missing: Annotated[list[Text], OneOrMore] = []
    """Further spellings of a gap, such as `-999`."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.path and self.query:
            raise ValueError("give `path` or `query`, not both")
        return self


class ReferenceConfig(Source):
    out_of_sample: bool = False
    """The model was not trained on these rows. Only then is drift of the score judged."""


class DataConfig(Source):
    target: Text | None = None
    """The observed outcome. Without it there are no performance figures."""
    target_labels: dict[Text, Text] = {}
    """Maps the data's labels to the model's classes, where they differ."""
    id: Text | None = None
    """A unique column that names rows in `samples.rows` and in the card."""
    weight: Text | None = None
    """Sample weights."""
    exposure: Text | None = None
    """For a count model that predicts a rate: the time at risk that the target was counted over."""
    reference: ReferenceConfig | None = None
    """The data that drift is measured against."""
