"""Ten million rows fit in memory, with room left for the audit."""

import pytest

from tests.data import large


@pytest.mark.slow
def test_ten_million_rows_are_read_in_little_memory(tmp_path):
    large.write(tmp_path, 10_000_000, 20)
    for path in list(tmp_path.iterdir()):
        _, peak_mib = large.measure(large.with_reportgen, path, 20)
        path.unlink()
        assert peak_mib < 1200
