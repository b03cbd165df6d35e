import pytest

from benchmarks import large


@pytest.mark.slow
def test_a_card_on_ten_million_rows_stays_under_2_gib():
    peaks = {name: card.gib for name, _, card in large.measured(10_000_000, 20)}
    assert max(peaks.values()) < 2, peaks
