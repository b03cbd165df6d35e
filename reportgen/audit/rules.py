"""What a topic declares in its audit.py: how it is measured, and how it is judged."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from reportgen.audit.evidence import Column, Evidence
from reportgen.audit.readings import Reader
from reportgen.common import limits
from reportgen.results import Doubt, Finding, Severity
from reportgen.topics import Results

NO_COMMON_VALUE = f"no value is held by {limits.SMALLEST_SHOWN} rows or more"
TOO_WEAK = "the evidence is too weak for a finding"

T = TypeVar("T")
Update = dict[str, object]  # values for a topic's fields of the results


class Meter:
    """Measures one topic. All meters are made, then shown each input in turn, then finished.

    A large table reads each column from a file, so it is fetched once for all topics. What a meter keeps
    beyond its fields, its topic's rules get from `evidence.once(TheMeter)`.
    """

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence

    def add(self, column: Column) -> None:
        """Most topics need no input's values. Others' may run meanwhile, so it changes only itself."""

    def finish(self) -> Update:
        return {}


@dataclass(frozen=True, kw_only=True)
class Found:
    """A finding, less the code that its rule gives it."""

    severity: Severity
    subject: str = ""
    title: str
    detail: str
    next_step: str


class Retest(NamedTuple):
    """A finding of an earlier run that a later run lacks."""

    finding: Finding
    before: Results
    after: Results


@dataclass(frozen=True)
class FindingRule:
    """One kind of finding. Its code stays listed for as long as stored runs may hold it."""

    code: str
    find: Callable[[Evidence], Iterable[Found]]  # it may read the findings of lower rank
    retested: Callable[[Retest], bool]  # whether the later run looked for it
    rank: int  # the order among findings of equal severity, lowest first

    def findings(self, evidence: Evidence) -> list[Finding]:
        return [Finding(code=self.code, **vars(found)) for found in self.find(evidence)]


def always(_: Retest) -> bool:
    return True


@dataclass(frozen=True)
class Rule(Generic[T]):
    """A source of doubts, or of sentences on what was not tested."""

    find: Callable[[Evidence], Iterable[T]]
    rank: int  # the order in the card, lowest first


@dataclass(frozen=True, kw_only=True)
class Audit:
    """A topic's part in the audit, in the order of the stages."""

    needs: tuple[str, ...] = ()  # the topics whose meters are made and finished before this one's
    measure: Callable[[Evidence], Meter] = Meter
    findings: tuple[FindingRule, ...] = ()
    checks: Mapping[str, Reader] = field(default_factory=dict)  # by metric, or by scope for those of rows
    judge: Callable[[Evidence], Update] = lambda _: {}  # fields that rest on what all topics measured
    not_tested: tuple[Rule[str], ...] = ()
    doubts: tuple[Rule[Doubt], ...] = ()
    """What the data hints at, or is too thin to rule out. They keep a card from reading as all clear."""
    record: Callable[[Evidence], Update] = lambda _: {}  # fields that rest on the findings, checks and doubts
