"""No failure turns into a pass without a waiver or a new baseline, whatever else happens to a history."""

import random
from collections import Counter
from dataclasses import dataclass

import pytest

from reportgen.topics import Results
from reportgen.topics.change.history import History
from tests.product.histories import CHECK, LIMIT, WAIVED, Folder, auc, rows_with, status

LEVELS = (0, 1, 8, 14, 22, 40, 41, 70)  # wrong outcomes: corrections, falls near the limit, and large ones
ACTIONS = {"checked": 12, "unchecked": 2, "loosened": 1, "waived": 1, "named": 1, "written": 1, "other": 2}
STEPS = 14


@dataclass
class Played:
    results: Results
    action: str
    time: tuple[int, int]  # its quarter; or, before periods were set, its step
    auc: float

    @property
    def failed(self):
        return any(check.status in ("failed", "error") for check in self.results.checks)


def must_fail(run, played):
    """By the rule alone, from all that ever happened: nothing here knows what is left on disk."""
    for at, failure in enumerate(played):
        if not failure.failed or failure.time > run.time:
            continue
        bar = failure.auc - failure.results.checks[0].measured.value + LIMIT
        was_accepted_since = any(
            failure.time <= other.time < run.time
            and not other.failed
            and (step < at or other.action in ("waived", "named") or other.auc >= bar)
            for step, other in enumerate(played)
        )
        if run.auc < bar and not was_accepted_since:
            return True
    return False


def play(seed, path):
    rng, folder, played, seen = random.Random(seed), Folder(path), [], Counter()
    periods_from, quarter, wrong = rng.choice([0, 0, 5, STEPS]), 8, 0
    for step in range(STEPS):
        (action,) = rng.choices(list(ACTIONS), list(ACTIONS.values()))
        wrong = rng.choice([wrong, rng.choice(LEVELS)])
        quarter = max(1, quarter + rng.choice([1, 1, 1, 0, 0, -1, -2]))
        period, time = (f"P{quarter}", (1, quarter)) if step >= periods_from else (None, (0, step))
        rows = rows_with(wrong, model=rng.choice("ab"))
        kept = [each.results for each in played if folder.of(each.results).exists()]
        if action == "other":
            folder.run(rows, period, card="other")
            continue
        options = {
            "unchecked": {"checks": []},
            "loosened": {"checks": [CHECK | {"min": -0.9}]},
            "waived": {"checks": [WAIVED]},
            "named": {"baseline": rng.choice(kept) if kept else None},
            "written": {"history": History()},  # made elsewhere, as by `Card.write`
        }.get(action, {})
        run = Played(folder.run(rows, period, **options), action, time, auc(wrong))
        if action == "checked":
            if must_fail(run, played):
                seen["held"] += 1
                assert status(run.results) == "failed", (seed, step)
            if all(run.auc >= each.auc for each in played):
                assert not run.failed, (seed, step)
            if change := run.results.change:
                (baseline,) = (each for each in played if each.results.provenance.run_id == change.before_run)
                was_named = any(
                    each.action == "named" and each.results.lineage.baseline == change.before_run
                    for each in played
                )
                assert was_named or (not baseline.failed and baseline.time < time), (seed, step)
                assert run.results.checks[0].measured.value == pytest.approx(run.auc - baseline.auc)
                seen["pruned"] += change.figures_only
        played.append(run)
        if action != "written" and rng.random() < 0.3:  # any but the run that was made last
            folder.prune(*rng.sample(kept, rng.choice([len(kept), len(kept) // 2])))
    return seen


@pytest.mark.parametrize("seeds", [range(12), pytest.param(range(12, 200), marks=pytest.mark.slow)])
def test_no_failure_clears_itself(seeds, tmp_path):
    seen = sum((play(seed, tmp_path / str(seed)) for seed in seeds), Counter())
    assert min(seen["held"], seen["pruned"]) >= len(seeds) / 2, "the histories put the rule to the test"
