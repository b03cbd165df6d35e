"""The stored runs that a new run may be held against."""

import logging
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.common.errors import ConfigError, OutputError
from reportgen.runs import store
from reportgen.topics import Results
from reportgen.topics.change.records import lineage_of

if TYPE_CHECKING:
    from reportgen.topics.change.history import History

log = logging.getLogger("reportgen")


def named_baseline(path: str | Path | None, output: Path | None = None) -> Results | None:
    """The run that `baseline` names. `output` is the folder that the new run goes to."""
    if path is None:
        return None
    path = Path(path).expanduser()
    try:
        folder = store.find_run(path)
        results = (
            store.read_intact(folder) if (folder / store.MANIFEST).exists() else store.read_run(folder)[0]
        )
    except (OutputError, OSError) as error:
        reason = f"{error.strerror}. Name another." if isinstance(error, OSError) else error
        raise ConfigError(f"`baseline` cannot be read. {reason}") from None
    run_id = results.provenance.run_id
    is_unaccepted = any(failure.run_id == run_id for failure in lineage_of(results).failures)
    if output and is_unaccepted and _follows_latest(path, output):
        raise ConfigError(
            f"`baseline` names whichever run of {output.name} is the latest, and that one failed a check on "
            f"change. Name a run's own folder ({output.name}/{run_id} to accept the failure), or leave "
            "`baseline` out."
        )
    return results


def _follows_latest(path: Path, output: Path) -> bool:
    """Each build would move such a baseline, so a rerun would clear any failure."""
    path = path.parent if path.is_file() else path
    return (path.parent if path.name == store.LATEST else path).resolve() == output.resolve()


def history_of(card_id: str, output: Path, named: Results | None) -> "History":
    from reportgen.topics.change.history import History

    stored = store.history_in(output, card_id)
    if not stored and not named and store.runs_in(output):
        log.warning(
            f"No run in {output.name} has the id {card_id!r}, so none is a baseline. To go on with their "
            "history, set `id` to theirs."
        )
    return History(stored=stored, open_run=partial(store.open_run, output), named=named)
