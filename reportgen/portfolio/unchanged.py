"""Whether building a card again would only repeat its last run for that period."""

from collections.abc import Collection
from datetime import UTC, date, datetime
from pathlib import Path

from reportgen import reviews
from reportgen.common.digests import file_sha256
from reportgen.common.period import period_key
from reportgen.config.loading import LoadedConfig
from reportgen.runs import store
from reportgen.runs.baselines import history_of, named_baseline
from reportgen.runs.provenance import installed_version, theme_sha256
from reportgen.runs.verification import check_files, check_inputs
from reportgen.topics import Results
from reportgen.topics.change.records import lineage_of


def run_that_still_holds(
    loaded: LoadedConfig, output: Path, *, pdf: bool, formats: Collection[str] = ()
) -> Results | None:
    config = loaded.config
    if any(stated and stated.python for stated in (config.model, config.challenger)):
        return None  # another environment may have changed in any way
    named = named_baseline(config.baseline, output)
    runs = [run for run, _ in store.history_in(output, loaded.id)]
    if config.period:
        runs = [run for run in runs if period_key(run.period) == period_key(config.period)]
    folder = output / max(runs, key=lambda run: run.made).run_id if runs else None
    if folder is None or not all(observation.holds for observation in check_files(folder)):
        return None
    results, _ = store.read_run(folder)
    made, today = results.provenance, datetime.now(UTC).date()
    expiries = [check.waiver_expires for check in results.checks if check.waiver_expires]
    holds = (
        (made.config_sha256, made.period) == (loaded.sha256, config.period)
        and made.theme_sha256 == theme_sha256(config.theme)
        and all(installed_version(name) == version for name, version in made.versions.items())
        and not any(made.created.date() <= expires < today for expires in expiries)
        and (not pdf or (folder / "card.pdf").exists())
        and all((folder / f"card.{kind}").exists() for kind in formats)
        and _review_holds(config.review, folder, today)
        and (not config.cross_check or results.cross_checks)
        and all(observation.holds for observation in check_inputs(results, config))
        and _held_against(results)
        == _held_against(history_of(loaded.id, output, named).placed(results, lineage_of(results).sketch))
    )
    return results if holds else None


def _review_holds(file: Path | None, folder: Path, today: date) -> bool:
    review = reviews.parsed(reviews.stored_files(folder))
    stored = review.source_sha256 if review else None
    if stored != (file_sha256(file) if file and file.is_file() else None) or (file and not stored):
        return False
    return review is None or not any(
        each.due and review.as_of <= each.due < today for each in review.responses
    )


def _held_against(results: Results) -> tuple[object, ...]:
    lineage = lineage_of(results)
    return lineage.baseline, lineage.first, results.change and results.change.before_named
