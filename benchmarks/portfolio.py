"""A folder of small cards in one command, beside one command for each, as many at once as there are cores."""

import os
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.cards import measure
from benchmarks.table import Row
from benchmarks.timing import timed
from reportgen import demo

COPIES = 6


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as output:
        for name in ("lending", "diabetes", "wine"):
            config = demo.lay_out(name, Path(scratch))
            for copy in range(1, COPIES):
                config.with_stem(f"{name}{copy}").write_text(f"extends: {config.name}\nid: {name}{copy}\n")
        configs = sorted(Path(scratch).glob("*.yaml"))

        def build(what: Path | str, *options: str) -> float:
            command = ["-m", "reportgen", "build", what, "--trust-model", "-o", tempfile.mkdtemp(dir=output)]
            return measure([sys.executable, *command, *options], dict(os.environ)).seconds

        build(Path(scratch, "lending.yaml"))  # compiles
        together = build(scratch)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            _, apart = timed(lambda: list(pool.map(lambda config: build(config, "--jobs", "1"), configs)))
    yield Row("Portfolio", f"{len(configs)} small cards", together, {"a command for each": apart}, 1.6)
