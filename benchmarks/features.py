"""What each feature adds to a card, at its usual size and at ten times that: `python -m benchmarks.features`.

    python -m benchmarks.features [--python INTERPRETER] [WORD ...]

Words choose the cases whose names hold one of them. `--python` is an old environment for `model.python`.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import yaml

import reportgen
from benchmarks.cards import measure
from benchmarks.timing import timed
from reportgen import demo
from reportgen.demo import generated

PLAIN = {"model": "model.joblib", "data": {"path": "rows.parquet", "target": "default"}, "groups": ["sex"]}
FOREST = """
import joblib, pandas as pd
from sklearn.ensemble import RandomForestClassifier
rows = pd.read_csv("training.csv")
inputs = rows[["age", "income", "utilisation", "late_payments"]].fillna(0)
joblib.dump(RandomForestClassifier(random_state=0).fit(inputs, rows["default"]), __import__("sys").argv[1])
"""


def scenarios(count: int) -> dict:
    changes = [{"name": f"s{n}", "change": {"income": {"times": 1 - (n + 1) / 200}}} for n in range(count)]
    return {"scenarios": changes}


def cases(python: str | None) -> dict[str, dict]:
    def data(**keys) -> dict:
        return {"data": PLAIN["data"] | keys}

    def grades(count: int) -> dict:
        return {"grades": {"cuts": np.geomspace(0.01, 0.4, count - 1).round(5).tolist()}}

    return {
        "Plain card": {},
        "Challenger": {"challenger": "challenger.joblib"},
        "24 periods": data(date="near", every="month"),
        "240 periods": data(date="far", every="month"),
        "10 grades": grades(10),
        "30 grades in 240 periods": grades(30) | data(date="far", every="month"),
        "10 scenarios": scenarios(10),
        "100 scenarios": scenarios(100),
        "1,000 files": data(path="1000"),
        "10,000 files": data(path="10000"),
        "Stored scores": {"model": {"column": "score", "inputs": ["age", "income", "housing"]}},
        "Forest": {"model": "forest.joblib"},
        "Forest in its own Python": {"model": {"path": "hosted.joblib", "python": python or sys.executable}},
    }


def prepare(folder: Path, rows: int, python: str | None) -> None:
    demo.train("credit", folder)
    for file in (folder / "artifacts" / "credit").iterdir():
        file.rename(folder / file.name)
    for interpreter, file in ((sys.executable, "forest.joblib"), (python or sys.executable, "hosted.joblib")):
        subprocess.run([interpreter, "-c", FOREST, file], cwd=folder, check=True)
    rng = np.random.default_rng(1)
    loans = generated.loans().sample(rows, replace=True, random_state=1, ignore_index=True)
    loans["income"] = (loans.income.fillna(0) * rng.lognormal(0, 0.05, rows)).round(2)
    loans["score"] = joblib.load(folder / "model.joblib").predict_proba(loans)[:, 1]
    loans["default"] = (rng.random(rows) < loans.score).astype(int)
    for name, days in (("near", 730), ("far", 7305)):
        loans[name] = pd.Timestamp("2005") + pd.to_timedelta(rng.integers(0, days, rows), "D")
    loans.to_parquet(folder / "rows.parquet")
    for files in (1000, 10_000):
        for part, own in loans.groupby(loans.index % files):
            (place := folder / str(files) / f"part={part}").mkdir(parents=True)
            own.to_parquet(place / "rows.parquet", index=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--python")
    parser.add_argument("--rows", type=int, default=200_000)
    parser.add_argument("--keep", type=Path, help="keep the files here, and reuse them")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if not (folder := asked.keep or Path(scratch)).joinpath("rows.parquet").exists():
            prepare(folder, asked.rows, asked.python)
        print(
            "| Case | `reportgen build` | Its peak memory | `reportgen.build()` |\n| --- | --- | --- | --- |"
        )
        for number, (name, keys) in enumerate(cases(asked.python).items()):
            if asked.words and not any(word in name for word in asked.words):
                continue
            (config := folder / f"{number}.yaml").write_text(yaml.safe_dump(PLAIN | keys))
            # Each gets a folder of its own, so that no card has a section on change.
            _, in_process = timed(
                lambda config=config: reportgen.build(config, tempfile.mkdtemp(dir=scratch), trust_model=True)
            )
            build = ["-m", "reportgen", "build", config, "--trust-model", "-o", tempfile.mkdtemp(dir=scratch)]
            cost = measure([sys.executable, *build], dict(os.environ))
            print(f"| {name} | {cost.seconds:.1f} s | {cost.gib:.2f} GiB | {in_process:.1f} s |", flush=True)


if __name__ == "__main__":
    main()
