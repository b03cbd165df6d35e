"""`python -m reportgen.demo FOLDER [NAME ...]` trains the models that the example configs name."""

from pathlib import Path
from typing import Annotated

import typer

from reportgen.common.errors import listing
from reportgen.demo import EXAMPLES, train


def main(folder: Path, names: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    """Write each example's model and data into FOLDER/artifacts/NAME. Default: all examples."""
    if set(names or ()) - EXAMPLES.keys():
        raise typer.BadParameter(f"choose from {listing(EXAMPLES)}.")
    for name in names or EXAMPLES:
        train(name, folder)


if __name__ == "__main__":
    typer.run(main)
