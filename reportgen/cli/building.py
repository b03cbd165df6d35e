"""The `build` command's two forms: one card here, or a portfolio in child processes."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import typer

from reportgen.cli import reports
from reportgen.cli.meters import log_line, showing_progress
from reportgen.cli.printing import say, say_error
from reportgen.common.errors import ConfigError
from reportgen.portfolio import BuildOptions, Job, build_portfolio, find_jobs, run_job
from reportgen.runs import store
from reportgen.runs.listings import OverviewEntry


def build_one(config: Path, output: Path | None, options: BuildOptions, *, as_json: bool) -> int:
    job = Job.of(config, Path("output"), options)
    job = job if output is None else replace(job, output=output.absolute())
    is_isolated = options.timeout is not None or options.scheduler is not None
    with showing_progress():
        entry = build_portfolio([job], options)[0] if is_isolated else run_job(job)
    folder = _run_folder(job, entry)
    if as_json:
        typer.echo(reports.json_line([entry], [folder]))
    if folder is None:
        say_error(entry.error)
    elif not as_json:
        say(reports.card_lines(entry, store.read_run(folder)[0]))
        typer.echo("\n".join(reports.document_lines(folder)))
    return entry.exit_code


def build_many(paths: list[Path], output: Path, options: BuildOptions, *, as_json: bool) -> int:
    jobs = find_jobs(paths, output, options)
    if options.baseline and len(jobs) > 1:
        raise ConfigError(
            "--baseline names one card's run. For several cards, set `baseline` in each config."
        )
    if options.review and len(jobs) > 1:
        raise ConfigError("--review names one card's review. For several cards, set `review` in each config.")
    store.check_writable(output)
    with showing_progress():
        entries = build_portfolio(jobs, options, lambda entry: log_line(reports.entry_line(entry)))
    from reportgen.writers.html.listings import index_page, overview_page

    folders = {
        job.id: folder
        for job, entry in zip(jobs, entries, strict=True)
        if (folder := _run_folder(job, entry))
    }
    files = {card: store.names_in(folder) for card, folder in folders.items()}
    store.write_page(output / "index.html", overview_page(entries, files))
    for folder in folders.values():  # only now is there an overview to link to
        store.renew_index(folder.parent, index_page)
    if as_json:
        typer.echo(reports.json_line(entries, list(map(_run_folder, jobs, entries))))
    else:
        codes = Counter(entry.exit_code for entry in entries)
        amber = sum(entry.run.shown_verdict == "amber" for entry in entries if entry.run)
        passed = f"{codes[0]} without a failed check" + (f" ({amber} amber)" if amber else "")
        typer.echo(f"Cards: {passed}, {codes[1]} with one, {codes[2]} not built.")
        typer.echo(reports.shown(output / "index.html"))
    return max(entry.exit_code for entry in entries)


def _run_folder(job: Job, entry: OverviewEntry) -> Path | None:
    return job.output / entry.run.run_id if entry.run else None
