"""Whether building a card again would only repeat its last run."""

from datetime import UTC, datetime
from pathlib import Path

from reportgen import __version__
from reportgen.config.loading import LoadedConfig
from reportgen.render import store
from reportgen.results import Results
from reportgen.verification import check_files, check_inputs


def run_that_still_holds(loaded: LoadedConfig, output: Path, *, pdf: bool) -> Results | None:
    runs = store.runs_in(output)
    if not runs or not all(observation.holds for observation in check_files(runs[-1])):
        return None
    results, _ = store.read_run(runs[-1])
    today = datetime.now(UTC).date()
    waivers = [check.waiver_expires for check in results.checks if check.status == "waived"]
    holds = (
        results.provenance.config_sha256 == loaded.sha256
        and results.provenance.versions["reportgen"] == __version__
        and all(expires and expires >= today for expires in waivers)
        and (not pdf or (runs[-1] / "card.pdf").exists())
        and (not loaded.config.cross_check or results.cross_checks)
        and all(observation.holds for observation in check_inputs(results, loaded.config))
    )
    return results if holds else None
