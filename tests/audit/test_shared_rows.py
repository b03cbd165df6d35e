import numpy as np
import pytest

from reportgen.cli.reports import comparison_lines
from reportgen.topics.change.comparison import compare
from reportgen.topics.change.movement import sketch_rows
from reportgen.topics.change.sentences import in_brief
from tests.audit.cases import draw, run, table_of

ROWS = draw("binary", 6000)
EARLY = ROWS.take(slice(3000))
FIRST = run(EARLY)


@pytest.mark.parametrize(
    ("later", "overlap"),
    [
        (slice(1, 3000), "shared"),
        (slice(1500, 4500), "shared"),
        (slice(6000), "shared"),
        (slice(3000, 6000), "separate"),
    ],
)
def test_sampling_error_is_judged_only_between_separate_rows(later, overlap):
    rows = ROWS.take(later)
    change = compare(FIRST, run(rows.but(predictions=rows.predictions / 2)))
    assert change.rows == overlap
    said = f"{in_brief(change)} {' '.join(comparison_lines(change))}"
    assert any(each.clear for each in change.metrics) == ("sampling error" in said) == (overlap == "separate")
    assert ("share rows" in said) == (overlap == "shared")


def test_models_of_other_inputs_may_share_rows_unless_their_periods_differ():
    fewer = EARLY.but(inputs=EARLY.inputs[["x1", "x2"]])
    assert compare(FIRST, run(fewer)).rows == "unknown"
    assert compare(run(EARLY, period="Q1"), run(fewer, period="Q1")).rows == "unknown"
    assert compare(run(EARLY, period="Q1"), run(fewer, period="Q2")).rows == "separate"


def test_rows_that_match_by_chance_are_not_called_shared():
    coarse = ROWS.but(inputs=ROWS.inputs[["home", "state"]])
    assert compare(run(coarse.take(slice(3000))), run(coarse.take(slice(3000, None)))).rows == "unknown"


def test_a_sketch_does_not_show_whether_it_holds_a_row():
    hashes = np.random.default_rng(0).integers(2**63, size=6000, dtype=np.uint64)
    sums = np.frombuffer(bytes.fromhex(sketch_rows(table_of(EARLY, (), hashes[:3000])).sums), np.int8)
    agrees = sums[(hashes >> 1) % len(sums)] * np.where(hashes & 1, -1, 1) > 0
    assert 0.5 < np.mean(agrees == (np.arange(6000) < 3000)) < 0.6
