"""The model that was audited."""

import hashlib

from reportgen.results.base import Result, Scale, Task


class ModelInfo(Result):
    source: str
    """The file's name without its folder, the callable's name, or "in memory"."""
    format: str
    sha256: str | None
    code: dict[str, str] | None = None
    """The SHA-256 of each of the user's own modules that it loads, by name. None: not recorded."""
    trusted: bool
    """Loading it could run code, and the operator allowed that."""
    estimator: str
    """The class of the final estimator."""
    steps: list[str] = []
    """The classes around and before it, outermost first."""
    library: str
    parameters: dict[str, str] = {}
    """Settings that differ from the library's defaults."""
    task: Task
    classes: list[str] = []
    stored_classes: list[str] = []
    """The model's own names for them, if the card uses the data's from `data.target_labels`."""
    outputs: list[str | None]
    """[None] for regression, the positive class of a binary model, or every class."""
    scale: Scale
    """Of the predictions: probability, response, or margin if there is only a decision function."""
    threshold: float | None = None
    """Where a binary model's decision turns, on `scale`, if that is known."""
    counts: bool = False
    """It was fitted to counts, with a Poisson loss."""
    unread: list[str] = []
    """Columns that it is handed but drops. They are no features, and their values are not shown."""
    version_gaps: list[str] = []
    """Where the library that runs it is not the one that saved it."""
    notes: list[str] = []
    """What a reviewer should know about how it was loaded, those versions included."""

    @property
    def code_sha256(self) -> str | None:
        """One hash for all of `code`, if there is any."""
        lines = "".join(f"{sha256}  {name}\n" for name, sha256 in sorted((self.code or {}).items()))
        return hashlib.sha256(lines.encode()).hexdigest() if lines else None

    @property
    def stored_outputs(self) -> list[str | None]:
        """`outputs` by the model's own names, which hold from run to run whatever the data calls them."""
        own = dict(zip(self.classes, self.stored_classes, strict=False))
        return [output and own.get(output, output) for output in self.outputs]
