"""Time reportgen beside its peers and print Markdown tables. Exits 1 if values disagree."""

import argparse
import os
import platform
import sys
import tempfile
import warnings
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path

from benchmarks import workloads
from benchmarks.subjects import TREE_WORKLOADS
from benchmarks.table import Row, markdown

PARTS = ["shap", "ice", "pairs", "surface", "agnostic", "cards", "portfolio"]
LIBRARIES = ["numba", "shap", "shapiq", "woodelf", "scikit-learn", "pdpbox", "xgboost", "lightgbm"]


def main() -> int:
    options = _options()
    warnings.simplefilter("ignore")  # the peers'
    print(_machine(), flush=True)
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for title, measure in {"Kernels": _kernels, "Whole card": _cards}.items():
            found = []
            for row in measure(options, options.models or Path(scratch)):
                print(f"{row.work}, {row.workload}: {row.speed_up:.1f}×", file=sys.stderr, flush=True)
                found.append(row)
            if found:
                print(f"\n## {title}\n\n{markdown(sorted(found, key=lambda row: row.work))}", flush=True)
            rows += found
    return 0 if all(row.agrees for row in rows) else 1


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.run", description=__doc__)
    parser.add_argument("data", type=Path, help=f"the folder that holds {', '.join(workloads.FILES)}")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="the parts to run")
    names = list(workloads.WORKLOADS)
    parser.add_argument("--workloads", nargs="+", choices=names, default=names, help="the models to time")
    parser.add_argument("--models", type=Path, help="keep the trained models here, and reuse any found")
    parser.add_argument(
        "--rows", type=int, default=1000, help="for the kernels; SHAP also runs on 50 times as many"
    )
    options = parser.parse_args()
    if missing := [name for name in workloads.FILES if not (options.data / name).is_file()]:
        parser.error(f"{options.data} lacks {', '.join(missing)}")
    if options.rows < 1:
        parser.error("--rows must be at least 1")
    return options


# Each part is imported when it runs, so that it needs only its own peers.
def _kernels(options: argparse.Namespace, models: Path) -> Iterator[Row]:
    for name in (name for name in options.workloads if name in TREE_WORKLOADS):
        if "shap" in options.only:
            from benchmarks import tree_shap

            yield from tree_shap.run(_trained(name, options.data, models), options.rows, 50 * options.rows)
        if parts := [part for part in ("ice", "pairs", "surface") if part in options.only]:
            from benchmarks.dependence import Bench

            bench = Bench(_trained(name, options.data, models), options.rows)
            for part in parts:
                yield from getattr(bench, part)()
    if "agnostic" in options.only:
        from benchmarks import agnostic

        yield from agnostic.run(options.data)


def _cards(options: argparse.Namespace, models: Path) -> Iterator[Row]:
    if "cards" in options.only:
        from benchmarks import cards

        for name in options.workloads:
            yield from cards.run(_trained(name, options.data, models))
    if "portfolio" in options.only:
        from benchmarks import portfolio

        yield from portfolio.run()


def _trained(name: str, data: Path, models: Path) -> Path:
    if not (models / name / "card.yaml").exists():
        workloads.build(name, data, models / name)
    return models / name


def _machine() -> str:
    from llvmlite.binding import get_host_cpu_name

    installed = {
        f"{d.name} {d.version}" for d in distributions() if d.name.lower().startswith(tuple(LIBRARIES))
    }
    hardware = f"{os.cpu_count()} cores ({platform.machine()}, {get_host_cpu_name()})"
    return f"{hardware}, Python {platform.python_version()}, {', '.join(sorted(installed, key=str.lower))}."


if __name__ == "__main__":
    sys.exit(main())
