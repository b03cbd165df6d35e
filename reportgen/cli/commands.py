"""The commands and their help. Each imports what it needs when it runs, so `--help` is instant."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from reportgen import __version__
from reportgen.cli.printing import say
from reportgen.common.trust import is_trusted

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

TrustModel = Annotated[
    bool,
    Option(
        "--trust-model",
        help="Load a model that can run code, such as a pickle. Or set REPORTGEN_TRUST_MODEL=1.",
    ),
]
NoPdf = Annotated[bool, Option("--no-pdf", help="Leave out the PDF, which needs the Pango library.")]
RunFolder = Annotated[Path, Argument(help="A run folder, such as output/lending/latest.")]
ReviewFile = Annotated[
    Path | None, Option("--review", metavar="FILE", help="A reviewer's words. `reportgen review` starts one.")
]


class Format(StrEnum):
    docx = "docx"
    xlsx = "xlsx"


Formats = Annotated[
    list[Format] | None,
    Option("--format", case_sensitive=False, help="Also write card.docx or card.xlsx. May be repeated."),
]


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"reportgen {__version__}")
        raise typer.Exit


@app.callback()
def reportgen(
    version: Annotated[bool, Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Model cards and audits, in HTML and PDF, from one YAML file.

    Start with `reportgen demo`, or `reportgen init MODEL DATA` for a model of your own.
    """


@app.command()
def build(
    configs: Annotated[list[Path], Argument(help="YAML configs, or folders of them.")],
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", metavar="DIR", help="Default: output/<id>. Several configs write DIR/<id>/."
        ),
    ] = None,
    period: Annotated[
        str | None, Option(metavar="TEXT", help="The time that the data covers, such as 2026-Q2.")
    ] = None,
    baseline: Annotated[
        Path | None,
        Option(metavar="DIR", help="The run to compare with. Default: the last accepted one before it."),
    ] = None,
    review: ReviewFile = None,
    formats: Formats = None,
    trust_model: TrustModel = False,
    no_pdf: NoPdf = False,
    cross_check: Annotated[
        bool, Option("--cross-check", help="Recompute a sample with shap and scikit-learn or PDPbox.")
    ] = False,
    jobs: Annotated[int | None, Option("--jobs", "-j", min=1, help="Cores to use. Default: all.")] = None,
    skip_unchanged: Annotated[
        bool,
        Option("--skip-unchanged", help="Keep the last run if nothing that it rests on has changed."),
    ] = False,
    timeout: Annotated[
        float | None, Option(min=0.001, metavar="SECONDS", help="Give up on a card after this long.")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Build on a Dask cluster that shares this storage.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print a one-line JSON summary.")] = False,
) -> None:
    """Build a card for each config.

    Writes DIR/<run id>/ and points DIR/latest at the last period's run. Exits 0 if the checks
    pass, 1 if a check failed or could not be evaluated, and 2 if there is no card.
    """
    from reportgen.cli.building import build_many, build_one
    from reportgen.portfolio import BuildOptions

    options = BuildOptions(
        trust_model=is_trusted(trust_model),
        pdf=not no_pdf,
        cross_check=cross_check,
        jobs=jobs,
        skip_unchanged=skip_unchanged,
        period=period,
        baseline=baseline and baseline.absolute(),
        review=review and review.absolute(),
        formats=tuple(map(str, formats or ())),
        timeout=timeout,
        scheduler=scheduler,
    )
    if len(configs) == 1 and not configs[0].is_dir():
        raise typer.Exit(build_one(configs[0], output, options, as_json=as_json))
    raise typer.Exit(build_many(configs, output or Path("output"), options, as_json=as_json))


@app.command()
def demo(
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="Default: output/lending.")
    ] = None,
    no_pdf: NoPdf = False,
) -> None:
    """Build the card of a small lending model, on real data."""
    from tempfile import TemporaryDirectory

    from reportgen.cli.building import build_one
    from reportgen.demo import lay_out
    from reportgen.portfolio import BuildOptions

    with TemporaryDirectory() as folder:
        options = BuildOptions(trust_model=True, pdf=not no_pdf)  # we have just written the model ourselves
        raise typer.Exit(build_one(lay_out("lending", Path(folder)), output, options, as_json=False))


@app.command()
def init(
    model: Annotated[
        str, Argument(metavar="MODEL", help="The model's file or address, or a column of DATA.")
    ],
    data: Annotated[str, Argument(metavar="DATA", help="The rows to audit it on: a file, folder or glob.")],
    target: Annotated[
        str | None, Option(help="The outcome's column. Default: the only one that is not an input.")
    ] = None,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The config to write.")] = Path(
        "card.yaml"
    ),
    python: Annotated[
        Path | None, Option(metavar="FILE", help="The interpreter of the model's own environment.")
    ] = None,
    keys: Annotated[
        list[str] | None,
        Option("--set", metavar="LINE", help="A further line under `model`, such as 'rounds: best'."),
    ] = None,
    trust_model: TrustModel = False,
) -> None:
    """Write a short, commented config for a model and its data."""
    from reportgen.cli.starter import write_starter

    typer.echo(
        write_starter(
            model, data, output, target=target, trust=is_trusted(trust_model), python=python, lines=keys or []
        )
    )


@app.command()
def validate(
    config: Annotated[Path, Argument(help="A YAML config.")], trust_model: TrustModel = False
) -> None:
    """Check a config, its model and its data, without the analyses."""
    from reportgen.api import validate as validated
    from reportgen.cli.meters import showing_progress
    from reportgen.cli.reports import NO_TARGET
    from reportgen.common import wording

    with showing_progress():
        subject = validated(config, trust_model=trust_model)
    model, data = subject.model.info, subject.table.info
    inputs = wording.count(len(subject.table.features), "input")
    notes = (*model.notes, *(note.text for note in data.notes), *([] if data.target else [NO_TARGET]))
    say([f"{config.name} is valid: {model.estimator} ({model.task}), {inputs}, {wording.count(data.rows)}."])
    say(f"  {note}" for note in notes)


@app.command()
def render(
    run: RunFolder,
    theme: Annotated[
        Path | None, Option(metavar="FILE", help="A config, or a YAML file of theme keys.")
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="DIR", help="A new folder. Default: one in output/redrawn."),
    ] = None,
    review: ReviewFile = None,
    formats: Formats = None,
    no_pdf: NoPdf = False,
) -> None:
    """Draw a stored run again, into a new folder. Needs neither model nor data."""
    from reportgen.api import load
    from reportgen.cli.meters import showing_progress
    from reportgen.cli.reports import document_lines

    with showing_progress():
        card = load(run, theme=theme)
        card = card.with_review(review) if review else card
        folder = card.redraw(output, pdf=not no_pdf, formats=list(map(str, formats or ())))
    typer.echo("\n".join(document_lines(folder)))


@app.command("review")
def start_review(
    run: RunFolder,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The file to write.")] = Path(
        "review.yaml"
    ),
) -> None:
    """Write a review file to fill in, from a run's findings."""
    from reportgen import reviews
    from reportgen.api import load
    from reportgen.cli.reports import shown
    from reportgen.runs import store

    card = load(run)
    store.write_new(output, reviews.starter_file(card.results, card.review).encode())
    typer.echo(
        f"Wrote {shown(output)}. Fill it in, then: reportgen render {shown(run)} --review {shown(output)}"
    )


@app.command()
def sign(
    pdf: Annotated[Path, Argument(help="A card's PDF, signed or not.")],
    key: Annotated[Path, Option(metavar="FILE", help="Your key and certificate, as PKCS#12 (.p12).")],
    role: Annotated[str, Option(metavar="TEXT", help="In which you sign, such as Validator.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="PDF", help="A new file, outside the run folder.")
    ],
) -> None:
    """Add a digital signature to a copy of a card's PDF.

    The key's passphrase comes from REPORTGEN_KEY_PASSPHRASE, or a prompt.
    """
    import os
    import sys

    from reportgen.cli.reports import shown
    from reportgen.runs.signing import sign_card

    passphrase = os.environ.get("REPORTGEN_KEY_PASSPHRASE")
    if passphrase is None and sys.stdin.isatty():
        passphrase = typer.prompt("Passphrase", default="", show_default=False, hide_input=True)
    say([f"Signed by {sign_card(pdf, key, passphrase, role, output)} as {role}."])
    typer.echo(shown(output))


@app.command()
def compare(
    before: RunFolder,
    after: RunFolder,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The page to write.")] = Path(
        "output/comparison.html"
    ),
) -> None:
    """Set two runs side by side. To compare two models on the same rows, use the config's `challenger`."""
    from reportgen.api import load
    from reportgen.cli.reports import comparison_lines, shown

    page = output if output.suffix == ".html" else output / "comparison.html"
    comparison = load(after).compare(load(before), page)
    say(comparison_lines(comparison))
    typer.echo(shown(page))


@app.command()
def verify(
    run: Annotated[Path, Argument(help="A run folder, or a card's PDF.")],
    config: Annotated[
        Path | None,
        Option(metavar="FILE", help="Also confirm that this config names the same model and data."),
    ] = None,
    trust: Annotated[
        list[Path] | None,
        Option(
            metavar="CERT", help="A certificate that signers must have, or be issued by. May be repeated."
        ),
    ] = None,
) -> None:
    """Check a run's files against their hashes, and a PDF's signatures.

    Exits 0 if all is as recorded, 1 if anything differs, and 2 if it cannot be read.
    """
    from reportgen.runs.verification import verify as verified

    observations = list(verified(run, config, trust or ()))
    say(f"{'ok     ' if each.holds else 'DIFFERS'} {each.text}" for each in observations)
    raise typer.Exit(0 if all(observation.holds for observation in observations) else 1)


class Document(StrEnum):
    config = "config"
    card = "card"


@app.command()
def schema(of: Annotated[Document, Argument(help="The config, or card.json.")] = Document.config) -> None:
    """Print the JSON Schema of the config or of card.json."""
    import json

    from reportgen.config import Config
    from reportgen.topics import Results

    typer.echo(json.dumps((Config if of is Document.config else Results).model_json_schema(), indent=2))
