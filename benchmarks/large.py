"""A card on a large table, beside reading and scoring alone: `python -m benchmarks.large [ROWSxCOLUMNS]`."""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

SIZES = ["100000x20", "1000000x20", "10000000x20", "100000x50", "100000x500"]
CHUNK = 100_000
LEVELS = np.array([f"level {at}" for at in range(12)])
CONFIG = (
    "model: model.joblib\ndata: {{path: {file}, target: y, reference: reference.parquet}}\ngroups: [x0, x3]\n"
)


def rows_of(size: int, columns: int, rng: np.random.Generator) -> pd.DataFrame:
    """Every fourth column is text."""
    numbers = rng.normal(size=(columns, size)).round(4)
    codes = np.clip(numbers * 3 + 6, 0, 11).astype(int)
    frame = {f"x{at}": LEVELS[codes[at]] if at % 4 == 3 else numbers[at] for at in range(columns)}
    margin = numbers[:8].sum(axis=0) / 2 + numbers[0] * numbers[1]
    return pd.DataFrame(frame | {"y": (margin > rng.logistic(size=size)).astype(int)})


def prepare(folder: Path, rows: int, columns: int) -> None:
    from lightgbm import LGBMClassifier
    from sklearn.compose import make_column_transformer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OrdinalEncoder

    rng = np.random.default_rng(0)
    training = rows_of(20_000, columns, rng)
    training.to_parquet(folder / "reference.parquet")
    encoder = make_column_transformer((OrdinalEncoder(), list(training)[3:-1:4]), remainder="passthrough")
    model = make_pipeline(encoder, LGBMClassifier(verbose=-1)).fit(training.drop(columns="y"), training.y)
    joblib.dump(model, folder / "model.joblib")
    schema = pa.Schema.from_pandas(training, preserve_index=False).remove_metadata()
    with (
        pyarrow.csv.CSVWriter(folder / "rows.csv", schema) as text,
        pyarrow.parquet.ParquetWriter(folder / "rows.parquet", schema) as parquet,
    ):
        for start in range(0, rows, CHUNK):
            chunk = pa.Table.from_pandas(rows_of(min(CHUNK, rows - start), columns, rng), schema)
            text.write(chunk)
            parquet.write(chunk)
            (part := folder / "parts" / f"batch={start // CHUNK}").mkdir(parents=True)
            pyarrow.parquet.write_table(chunk, part / "rows.parquet")


def read_and_score(file: str) -> None:
    model = joblib.load(Path(file).with_name("model.joblib"))
    if file.endswith(".csv"):
        chunks = pd.read_csv(file, chunksize=CHUNK)
    else:
        files = sorted(Path(file).rglob("*.parquet")) or [file]
        batches = (batch for each in files for batch in pyarrow.parquet.ParquetFile(each).iter_batches(CHUNK))
        chunks = (batch.to_pandas() for batch in batches)
    for chunk in chunks:
        model.predict_proba(chunk.drop(columns="y"))


def measured(rows: int, columns: int) -> Iterator[tuple]:
    """For each format: its name, the cost of reading and scoring alone, and that of the card."""
    from benchmarks.cards import measure

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        prepare(folder, rows, columns)
        for name, file in {"CSV": "rows.csv", "Parquet": "rows.parquet", "Partitions": "parts"}.items():
            (folder / "card.yaml").write_text(CONFIG.format(file=file))
            code = f"from benchmarks.large import read_and_score; read_and_score({str(folder / file)!r})"
            build = ["-m", "reportgen", "build", folder / "card.yaml", "--trust-model", "-o", folder / name]
            yield (
                name,
                *(measure([sys.executable, *words], dict(os.environ)) for words in (["-c", code], build)),
            )


if __name__ == "__main__":
    print("| Rows × columns | Format | Reading and scoring alone | Whole card | Its peak memory |")
    print("| --- | --- | --- | --- | --- |")
    for size in sys.argv[1:] or SIZES:
        rows, columns = map(int, size.split("x"))
        for name, alone, card in measured(rows, columns):
            cells = f"{alone.seconds:.1f} s | {card.seconds:.1f} s | {card.gib:.2f} GiB"
            print(f"| {rows:,} × {columns} | {name} | {cells} |", flush=True)
