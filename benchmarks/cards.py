"""The whole card beside the recipe, from the start of the process to its exit."""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Thread

import psutil

from benchmarks.table import Row, seconds

TARGETS = {"forest": 40, "pipeline": 18, "lightgbm": 7, "xgboost": 3.3, "linear": 3.3}
FIRST_CARD_TARGETS = {"xgboost": 2.5}
MOST_GIB = 1.5
RUNS = 3
BY_API = """
import sys, time, reportgen
for _ in range(2):
    start = time.perf_counter()
    reportgen.build(*sys.argv[1:], trust_model=True)
print(time.perf_counter() - start)
"""
RECIPE_IMPORTS = "import matplotlib.pyplot, pdpbox.pdp, shap, sklearn.inspection, weasyprint"


@dataclass(frozen=True)
class Cost:
    seconds: float
    gib: float  # the peak of the resident memory of all its processes together


def run(folder: Path) -> Iterator[Row]:
    config, reportgen = folder / "card.yaml", Path(sys.executable).with_name("reportgen")
    with tempfile.TemporaryDirectory() as scratch:
        # With empty caches, the first run is a new machine's. Neither side should pay for Python's byte code.
        env = os.environ | {
            "NUMBA_CACHE_DIR": scratch,
            "XDG_CACHE_HOME": scratch,
            "PYTHONDONTWRITEBYTECODE": "",
        }
        output = Path(scratch, "cards")  # one history, so that the later cards have a section on change
        command = [reportgen, "build", config, "--trust-model", "--output", output]
        first, *later = (measure(command, env) for _ in range(1 + RUNS))
        metrics = json.loads((output / "latest" / "card.json").read_bytes())["performance"]["metrics"]
        by_api = float(subprocess.check_output([sys.executable, "-c", BY_API, config, output], env=env))
        measure([sys.executable, "-c", RECIPE_IMPORTS], env)
        # -P keeps the modules beside the recipe from hiding those it imports.
        recipe = measure([sys.executable, "-P", Path(__file__).with_name("recipe.py"), config], env)
    score = float(re.search(r"Score: ([^<]+)", (folder / "recipe.html").read_text(encoding="utf-8"))[1])
    peak = max(cost.gib for cost in (first, *later))
    notes = [
        f"`reportgen.build()` {seconds(by_api)}",
        f"peak {peak:.2f} GiB" + f" **over {MOST_GIB}**" * (peak > MOST_GIB),
        f"recipe's peak {recipe.gib:.2f} GiB",
    ]
    yield Row(
        "Whole card",
        folder.name,
        statistics.median(cost.seconds for cost in later),
        {"recipe": recipe.seconds},
        TARGETS[folder.name],
        error=abs(metrics["r2" if "r2" in metrics else "accuracy"]["value"] - score),
        note="; ".join(notes),
        tolerance=1e-5,
    )
    yield Row(
        "A new machine's first card",
        folder.name,
        first.seconds,
        {"recipe": recipe.seconds},
        FIRST_CARD_TARGETS.get(folder.name),
    )


def measure(command: list[str | Path], env: dict[str, str]) -> Cost:
    start = time.perf_counter()
    process = psutil.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    ended, samples = Event(), [0]

    def watch() -> None:
        while not ended.wait(0.05):
            with suppress(psutil.Error):  # a process may end while it is read
                samples.append(sum(p.memory_info().rss for p in (process, *process.children(recursive=True))))

    Thread(target=watch, daemon=True).start()
    log, _ = process.communicate()
    spent = time.perf_counter() - start
    ended.set()
    if process.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{log}")
    return Cost(spent, max(samples) / 2**30)
