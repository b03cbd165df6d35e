"""The small project that the tests of whole commands share, and ways to run and watch them."""

import subprocess
import sys
import time
from pathlib import Path

import psutil

AWKWARD = ["=1+1", "<b>&", "{{x}}", "$a$|*b*"]
CONFIG = """\
title: "Loans <&> {{x}}"
model: {path: model.joblib, positive_class: bad}
data: {path: data.csv, target: outcome}
features: [income, =kind]
interactions: {pairs: [[income, =kind]]}
groups: [=kind]
samples: {rows: [0]}
card: {version: 1.10, intended_use: "**Ranking** <script>x</script> ![i](i.png)", risks: Some.}
checks:
  - {metric: roc_auc, min: 0.6}
"""
COMMAND = [sys.executable, "-m", "reportgen"]
BUILD = ["build", "card.yaml", "--trust-model", "--no-pdf"]


def run(*arguments, **options):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options
    )


def start(*arguments):
    return subprocess.Popen(
        [*COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )


def rewrite(old, new, file="card.yaml", to=None):
    text = Path(file).read_text(encoding="utf-8")
    assert old in text
    Path(to or file).write_text(text.replace(old, new), encoding="utf-8")


def wait_for(condition, seconds=120, pause=0.02):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
    return found


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def write_callable_config(name, body):
    """A config whose model is a function with this body, run when the card first predicts."""
    Path(f"{name}_model.py").write_text(
        f"import os, pathlib, time\n\ndef predict(rows):\n    {body}\n    return rows['income'].to_numpy()\n"
    )
    Path(f"{name}.yaml").write_text(
        f"id: {name}\nmodel: {{callable: '{name}_model:predict', inputs: [income]}}\ndata: data.csv\n"
    )
