"""One config's build, with any fault turned into an entry for the overview."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from reportgen.api import build_loaded
from reportgen.common.errors import ConfigError, reportable
from reportgen.common.run_scope import run_scope
from reportgen.config.loading import default_id, load_config
from reportgen.portfolio.unchanged import run_that_still_holds
from reportgen.runs.listings import OverviewEntry, RunSummary


@dataclass(frozen=True)
class BuildOptions:
    trust_model: bool = False
    pdf: bool = True
    cross_check: bool = False
    jobs: int | None = None
    period: str | None = None
    baseline: Path | None = None
    review: Path | None = None
    formats: tuple[str, ...] = ()
    skip_unchanged: bool = False
    timeout: float | None = None
    scheduler: str | None = None


@dataclass(frozen=True)
class Job:
    id: str
    config: Path
    output: Path
    options: BuildOptions

    @classmethod
    def of(cls, config: Path, root: Path, options: BuildOptions) -> Self:
        """The job that writes under `root/<id>`, in absolute paths: it may run on another machine."""
        try:
            card_id = load_config(config).id
        except ConfigError:
            card_id = default_id(config)  # running the job will report the fault
        return cls(card_id, config.absolute(), root.absolute() / card_id, options)

    def failed(self, reason: str) -> OverviewEntry:
        return OverviewEntry(id=self.id, error=reason)


@run_scope()
def run_job(job: Job) -> OverviewEntry:
    options = job.options
    try:
        loaded = load_config(
            job.config,
            cross_check=options.cross_check or None,
            jobs=options.jobs,
            period=options.period,
            baseline=options.baseline,
            review=options.review,
        )
        if options.skip_unchanged and (
            kept := run_that_still_holds(loaded, job.output, pdf=options.pdf, formats=options.formats)
        ):
            return OverviewEntry(id=job.id, run=RunSummary.of(kept), unchanged=True)
        card = build_loaded(
            loaded, job.output, trust_model=options.trust_model, pdf=options.pdf, formats=options.formats
        )
    except Exception as error:
        return job.failed(str(reportable(error)))
    return OverviewEntry(id=job.id, run=RunSummary.of(card.results))
