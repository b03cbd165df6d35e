"""What every section of the config shares."""

from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    WithJsonSchema,
    model_validator,
)

from reportgen.common.stores import checked_address, is_address
from reportgen.config.written import Written
from reportgen.results import Result


def _as_text(written: Any) -> Any:
    # The Python API passes labels in their own types; YAML passes their written text.
    return written if isinstance(written, str | list | tuple | dict | None) else str(written)


def _as_list(written: Any) -> Any:
    return [written] if isinstance(written, str | int) else written


def _anchored(written: Any) -> Any:
    return written.file.parent / Path(written).expanduser() if isinstance(written, Written) else written


def as_place(written: Any) -> Path | str:
    """A path on this machine, or the address in an object store as text."""
    if not isinstance(written, str | Path):
        raise ValueError("give a path or an address")
    return checked_address(str(written)) if is_address(written) else Path(_anchored(written))


# Other YAML readers, such as an editor's, type a scalar before they hold it against the JSON Schema.
ANY_SCALAR = ["string", "number", "boolean"]
Text = Annotated[str, BeforeValidator(_as_text), WithJsonSchema({"type": ANY_SCALAR})]
FilePath = Annotated[Path, BeforeValidator(_anchored)]
OneOrMore = BeforeValidator(_as_list)


class Section(BaseModel):
    model_config = Result.model_config
    short_form: ClassVar[str | None] = None  # the key that a bare value stands for
    keeps_null: ClassVar[bool] = False  # within it, an empty value does not ask for the default

    @model_validator(mode="before")
    @classmethod
    def _expand_short_form(cls, written: Any) -> Any:
        is_bare = isinstance(written, str | Path | int)
        return {cls.short_form: written} if cls.short_form and is_bare else written

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: Any, handler: Any) -> Any:
        schema = handler(core_schema)
        if cls.short_form:
            handler.resolve_ref_schema(schema)["type"] = ["object", *ANY_SCALAR]
        return schema
