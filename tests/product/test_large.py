import numpy as np
import pandas as pd
import pytest

from benchmarks import large
from reportgen import pipeline
from reportgen.common import threads
from reportgen.config.loading import load_config
from reportgen.topics.change.history import History


@pytest.mark.slow
def test_a_card_on_ten_million_rows_stays_under_2_gib():
    peaks = {name: card.gib for name, _, card in large.measured(10_000_000, 20)}
    assert max(peaks.values()) < 2, peaks


@pytest.mark.parametrize("kind", ["binary", "counts"])
def test_columns_in_threads_give_the_same_card(kind, monkeypatch, tmp_path):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"a": rng.normal(size=3000).round(3), "b": rng.choice(list("pqr"), 3000)})
    rows["c"] = np.where(rng.random(3000) < 0.1, np.nan, rng.gamma(2, size=3000))
    rows["score"] = 1 / (1 + np.exp(-rows.a))
    rows["y"] = rng.binomial(1, rows.score) if kind == "binary" else rng.poisson(rows.score)
    rows["day"] = pd.Timestamp("2026-01-01") + pd.to_timedelta(rng.integers(300, size=3000), "D")
    rows.to_csv(tmp_path / "rows.csv", index=False)
    rows[:1000].to_csv(tmp_path / "before.csv", index=False)
    (tmp_path / "card.yaml").write_text(
        "model: {column: score, inputs: [a, b, c]}\ngroups: [b, a]\njobs: 2\n"
        "data: {path: rows.csv, target: y, date: day, reference: before.csv}\n"
        + "outcome: {family: poisson}"
        * (kind == "counts")
    )

    def figures():
        loaded = load_config(tmp_path / "card.yaml")
        model = pipeline.open_model(loaded, given := pipeline.InMemory(), trust=False)
        results, _ = pipeline.compute(pipeline.prepare(loaded, model, given), History())
        return results.model_dump(exclude={"provenance", "lineage"})

    alone = figures()
    monkeypatch.setattr(threads, "MANY_ROWS", 0)
    assert alone["groups"] and alone["drift"] and alone["periods"]
    assert figures() == alone
