"""Histories in a real output folder, without the model files and pages that make a build slow."""

import json
import shutil
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from reportgen.audit.evidence import Evidence
from reportgen.audit.run import audit
from reportgen.config import Config
from reportgen.runs import store
from reportgen.runs.baselines import history_of, named_baseline
from reportgen.topics.change.history import History
from tests.audit.cases import TODAY, Rows, explained, model_info, table_of

LIMIT = -0.03
CHECK = {"metric": "roc_auc", "scope": "change", "min": LIMIT}
WAIVED = CHECK | {"waiver": {"reason": "Agreed.", "expires": "2999-01-01", "min": -0.9}}
GOOD, FAIR, BAD, WORSE = 0, 5, 60, 90


def rows_with(wrong, model="a"):
    """The same 300 rows, of which the first few have the wrong outcome."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=300)
    y = rng.random(300) < expit(4 * x)
    y[:wrong] ^= True
    return Rows(pd.DataFrame({"x": x}), model_info("binary", sha256=model), expit(4 * x), y.astype(float))


def auc(wrong):
    rows = rows_with(wrong)
    return roc_auc_score(rows.y, rows.predictions)


class Folder:
    def __init__(self, path):
        self.path, self.made = path, 0

    def audit(self, rows, period=None, *, checks=(CHECK,), card="card", history=None, baseline=None):
        rows = rows_with(rows) if isinstance(rows, int) else rows
        config = Config(model={}, data={}, checks=list(checks), period=period)
        table = table_of(rows)
        results = explained(rows, table, None, config, id=card)
        self.made += 1
        created = datetime(2030, 1, 1, tzinfo=UTC) + timedelta(seconds=self.made)
        made = {"run_id": f"{created:%Y%m%d-%H%M%S-%f}", "created": created}
        results = results.model_copy(update={"provenance": results.provenance.model_copy(update=made)})
        if history is None:
            history = history_of(card, self.path, named_baseline(baseline and self.of(baseline), self.path))
        return audit(Evidence(results, table, None, config, history=history, today=TODAY))

    def write(self, results):
        store.add_run(self.path, results, {"card.json": store.to_json(results)}, lambda *_: "")
        return results

    def run(self, *arguments, **options):
        return self.write(self.audit(*arguments, **options))

    def run_as_0_2_0(self, rows, previous=None, checks=(CHECK,)):
        """That release compared with the run before, whatever its verdict, and stored no lineage."""
        results = self.audit(rows, checks=checks, history=History(named=previous))
        stored = json.loads(store.to_json(results))
        del stored["lineage"]
        if stored["change"]:
            del stored["change"]["before_named"]
        stored["provenance"]["settings"] = (
            {"checks": f"[{{metric: roc_auc, min: {LIMIT}, scope: change}}]"} if checks else {}
        )
        results = self.write(store.from_json(json.dumps(stored).encode(), "card.json"))
        summary = self.of(results) / "summary.json"
        fields = json.loads(summary.read_bytes())
        summary.write_text(json.dumps({key: fields[key] for key in fields.keys() - {"record", "lineage"}}))
        (self.of(results) / store.MANIFEST).write_text(
            "".join(
                f"{store.file_sha256(self.of(results) / name)}  {name}\n"
                for name in ("card.json", "summary.json")
            )
        )
        return results

    def of(self, results):
        return self.path / results.provenance.run_id

    def prune(self, *runs):
        for results in runs:
            shutil.rmtree(self.of(results))


def status(results):
    return results.checks[0].status


def is_against(results, baseline):
    return results.change is not None and results.change.before_run == baseline.provenance.run_id
