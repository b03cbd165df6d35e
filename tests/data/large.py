"""Measures reading a large table: python -m tests.data.large FOLDER ROWS COLUMNS

Each measurement runs in a process of its own, so that the peak memory is its own.
"""

import resource
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from tests.data.fakes import Fake, category, number, read

LEVELS = [f"level {at}" for at in range(12)]
CHUNK = 100_000


def inputs(columns):
    """Every fourth is categorical."""
    return tuple(category(f"x{at}", *LEVELS) if at % 4 == 3 else number(f"x{at}") for at in range(columns))


def write(folder, rows, columns):
    rng = np.random.default_rng(0)

    def chunk(size):
        cells = {
            wanted.name: pa.array(LEVELS).take(rng.integers(0, 12, size))
            if wanted.levels
            else rng.normal(50, 20, size).round(4)
            for wanted in inputs(columns)
        }
        return pa.table(cells | {"y": rng.integers(0, 2, size)})

    schema = chunk(1).schema
    with (
        pyarrow.csv.CSVWriter(folder / "large.csv", schema) as text,
        pyarrow.parquet.ParquetWriter(folder / "large.parquet", schema) as parquet,
    ):
        for start in range(0, rows, CHUNK):
            table = chunk(min(CHUNK, rows - start))
            text.write(table)
            parquet.write(table)


def with_reportgen(path, columns):
    table = read(path, *inputs(columns), classes=("0", "1"), target="y")
    table.take(np.random.default_rng(0).integers(0, len(table), 1000))


def with_pandas(path, columns):
    """Reading and scoring alone."""
    model = Fake(inputs(columns), ("0", "1"))
    types = {wanted.name: "category" for wanted in model.inputs if wanted.levels}
    if path.suffix == ".csv":
        chunks = pd.read_csv(path, chunksize=CHUNK, dtype=types)
    else:
        batches = pyarrow.parquet.ParquetFile(path).iter_batches(CHUNK)
        chunks = (batch.to_pandas(categories=list(types)) for batch in batches)
    for chunk in chunks:
        model.predict(chunk.drop(columns="y"))


def measure(way, path, columns):
    """Seconds of CPU, and the peak of resident memory in MiB."""
    code = f"from tests.data import large; large.report(large.{way.__name__}, {str(path)!r}, {columns})"
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[2])
    return tuple(map(float, printed.split()))


def report(way, path, columns):
    start = time.process_time()
    way(Path(path), columns)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    sys.stdout.write(f"{time.process_time() - start} {peak}")


if __name__ == "__main__":
    folder, rows, columns = Path(sys.argv[1]).absolute(), int(sys.argv[2]), int(sys.argv[3])
    write(folder, rows, columns)
    for name in ("large.csv", "large.parquet"):
        for way in (with_pandas, with_reportgen):
            seconds, peak = measure(way, folder / name, columns)
            sys.stdout.write(f"{name:14} {way.__name__:15} {seconds:6.1f} s {peak:6.0f} MiB\n")
