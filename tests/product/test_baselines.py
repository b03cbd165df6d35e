import errno
import os
from pathlib import Path

import pytest

import reportgen
from reportgen.runs import store
from reportgen.runs.baselines import named_baseline
from reportgen.runs.listings import RunSummary
from reportgen.topics.change.history import History
from reportgen.writers.html.listings import index_page
from tests.audit.cases import codes
from tests.product.histories import (
    BAD,
    CHECK,
    FAIR,
    GOOD,
    WAIVED,
    WORSE,
    Folder,
    auc,
    is_against,
    rows_with,
    status,
)


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "cards")


@pytest.mark.parametrize("periods", [[None] * 4, ["Q1", "Q2", "Q2", "Q3"], ["Q1", "Q2", None, None]])
def test_a_correction_and_a_retrained_model_still_fail(folder, periods):
    first = folder.run(GOOD, periods[0])
    for rows, period in zip((BAD, BAD - 1, rows_with(BAD, model="b")), periods[1:], strict=True):
        later = folder.run(rows, period)
        assert status(later) == "failed" and is_against(later, first)


def test_a_waived_failure_is_accepted_but_a_rerun_needs_the_waiver(folder):
    folder.run(GOOD, "Q1")
    folder.run(BAD, "Q2")
    waived = folder.run(BAD, "Q2", checks=[WAIVED])
    assert status(folder.audit(BAD, "Q2")) == status(folder.audit(BAD)) == "failed"
    following = folder.run(BAD, "Q3")
    assert status(following) == "passed" and is_against(following, waived)


def test_naming_a_failed_run_accepts_it(folder):
    folder.run(GOOD)
    failed = folder.run(BAD)
    named = folder.run(BAD, baseline=failed)
    assert (status(named), named.change.before_named) == ("passed", True)
    assert status(folder.run(BAD)) == "passed"


def test_dropping_a_named_baseline_clears_nothing(folder):
    approved = folder.run(GOOD, card="production")
    folder.run(BAD, baseline=approved)
    folder.prune(approved)
    assert status(folder.run(BAD)) == "failed"


def test_a_baseline_that_moves_with_each_run_cannot_accept_a_failure(folder):
    folder.run(GOOD)
    assert named_baseline(folder.path / "latest", folder.path)
    failed = folder.run(BAD)
    for path in (folder.path, folder.path / "latest", folder.path / "latest/card.json"):
        with pytest.raises(reportgen.ReportgenError, match=failed.provenance.run_id):
            named_baseline(path, folder.path)


def test_a_named_baseline_must_be_there_and_unchanged(folder):
    stored = folder.of(folder.run(GOOD))
    (stored / "card.json").write_bytes((stored / "card.json").read_bytes() + b" ")
    for path, words in ((stored, "has changed"), (folder.path / "absent", "absent holds no card.json")):
        with pytest.raises(reportgen.ReportgenError, match=f"`baseline` cannot be read.*{words}"):
            named_baseline(path)


def test_a_failure_of_another_check_leaves_a_run_accepted(folder):
    failed = folder.run(GOOD, checks=[{"metric": "roc_auc", "min": 0.999}, CHECK])
    assert failed.verdict == "failed" and is_against(folder.run(FAIR), failed)


def test_a_run_without_outcomes_is_no_baseline_and_blocks_none(folder):
    unlabelled = rows_with(GOOD).but(y=None)
    assert status(folder.run(unlabelled, "Q1")) == "error"
    first = folder.run(GOOD, "Q2")
    assert (status(first), status(folder.run(unlabelled, "Q3"))) == ("skipped", "error")
    later = folder.run(BAD, "Q4")
    assert status(later) == "failed" and is_against(later, first)


def test_removing_the_check_accepts_only_a_run_that_recovered(folder):
    first = folder.run(GOOD)
    folder.run(BAD)
    folder.run(BAD - 1, checks=[])
    assert is_against(folder.audit(BAD), first)
    recovered = folder.run(FAIR, checks=[])
    assert is_against(folder.audit(BAD), recovered)


def test_a_corrected_period_is_the_baseline_unless_that_would_clear_a_failure(folder):
    first = folder.run(GOOD, "Q1")
    folder.run(BAD, "Q2")
    corrected = folder.run(GOOD + 1, "Q1")
    assert corrected.lineage.replaces == first.provenance.run_id
    assert is_against(folder.audit(BAD, "Q2"), corrected)
    folder.run(BAD, "Q1")
    again = folder.audit(BAD, "Q2")
    assert status(again) == "failed" and is_against(again, first)


def test_an_old_period_is_still_checked_when_only_the_last_run_is_kept(folder):
    runs = [folder.run(rows_with(n, model=str(n)), f"Q{n}") for n in (1, 2, 3, 4)]
    folder.prune(*runs[:-1])
    late = folder.run(BAD, "Q2")
    assert status(late) == "failed" and is_against(late, runs[0])


def test_a_failed_card_in_memory_hands_on_its_baseline(folder):
    card = first = folder.audit(GOOD, history=History())
    for wrong in (BAD, BAD - 1, BAD + 1):
        card = folder.audit(wrong, history=History(card))
        assert status(card) == "failed" and is_against(card, first)
        assert card.checks[0].measured.value == pytest.approx(auc(wrong) - auc(GOOD))


@pytest.mark.parametrize("pruned", [False, True])
def test_a_failed_run_of_0_2_0_is_no_baseline(folder, pruned):
    first = folder.run_as_0_2_0(GOOD)
    failed = folder.run_as_0_2_0(BAD, first)
    assert status(folder.run_as_0_2_0(BAD - 1, failed)) == "passed", "as it was then"
    folder.prune(*[first] * pruned)
    later = folder.run(BAD, "Q4")
    assert status(later) == "failed" and is_against(later, first)


def test_a_history_of_0_2_0_with_only_failed_runs_left_is_an_error(folder):
    first = folder.run_as_0_2_0(GOOD)
    second = folder.run_as_0_2_0(BAD, first)
    folder.run_as_0_2_0(WORSE, second)
    folder.prune(first, second)
    folder.run(WORSE, checks=[])
    (check,) = folder.run(WORSE).checks
    assert check.status == "error" and "`baseline`" in check.detail


def test_only_the_damage_that_matters_stops_a_build(folder):
    runs = [folder.run(wrong) for wrong in (GOOD, FAIR, BAD)]
    (folder.of(runs[0]) / store.MANIFEST).unlink()
    (folder.of(runs[2]) / "summary.json").write_text(RunSummary.of(runs[1]).model_dump_json())
    assert status(folder.audit(BAD)) == "failed"
    (folder.of(runs[2]) / "card.json").write_text("{}")
    with pytest.raises(reportgen.ReportgenError, match="has changed since"):
        folder.audit(BAD)


def test_periods_order_the_baseline_latest_and_the_index(folder):
    nine, eleven = folder.run(GOOD, "2026-9"), folder.run(3, "2026-11")
    ten, again = folder.run(1, "2026-10"), folder.run(2, "2026-10")
    assert is_against(ten, nine) and is_against(again, nine)
    assert (folder.path / "latest").resolve() == folder.of(eleven).resolve()
    assert is_against(folder.audit(GOOD, "2026-11"), again)
    assert is_against(folder.audit(GOOD, "2026-12"), eleven)

    other = folder.audit(WORSE, "2027-1", card="other", history=History())
    last = folder.run(FAIR, "2026-8")
    html = index_page([RunSummary.of(each) for each in (again, nine, other, ten, last, eleven)])
    table = html[html.index("<h2>Runs") :]
    rows = [table.index(f"{each.provenance.run_id}/card.html") for each in (eleven, again, ten, nine, last)]
    assert rows == sorted(rows)
    assert table.count("replaced by") == 1 and f"replaced by {again.provenance.run_id}" in table
    assert f"{auc(FAIR):.3f} in the first of 4 runs and {auc(3):.3f} in the latest" in html
    assert f"2026-10: {auc(2):.3f}" in html


def test_slow_erosion_is_found_after_the_first_run_is_pruned_and_a_new_model_starts_afresh(folder):
    loose = [CHECK | {"min": -0.08}]
    run, found = folder.run(GOOD, "M0", checks=loose), []
    for month in range(1, 10):
        before, run = run, folder.run(7 * month, f"M{month}", checks=loose)
        folder.prune(before)
        assert status(run) == "passed"
        found = [each for each in run.findings if each.code == "performance_fell"]
    (finding,) = found
    assert f"first run, for M0, ROC AUC fell from {auc(GOOD):.3f} to {auc(63):.3f}" in finding.detail
    assert "sampling" not in finding.detail, "these runs share their rows"
    assert "performance_fell" not in codes(folder.run(rows_with(63, model="b"), "M10", checks=loose))


def test_without_links_latest_is_a_copy(folder, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EOPNOTSUPP, os.strerror(errno.EOPNOTSUPP))

    folder.run(GOOD, "Q1")
    with monkeypatch.context() as patch:
        patch.setattr(os, "symlink", refuse)
        third = folder.run(FAIR, "Q3")
        folder.run(GOOD, "Q2")
    latest = folder.path / "latest"
    assert not latest.is_symlink() and reportgen.load(folder.path).results == third
    store.check_writable(folder.path)
    Path(latest, "notes.txt").touch()
    with pytest.raises(reportgen.ReportgenError, match="Move what is there away"):
        store.check_writable(folder.path)
    Path(latest, "notes.txt").unlink()
    fourth = folder.run(GOOD, "Q4")
    assert latest.resolve() == folder.of(fourth).resolve()
