"""How often `performance_fell` fires over long histories. `pytest -s` prints the counts."""

import numpy as np
import pytest

from tests.audit.cases import TASKS, codes, draw, run

MONTHS = 24


def history(kind, n, seed, erosion=0.0):
    """Whether each later month has the finding. Each month, a further share of the outcomes is shuffled."""
    previous, found = None, []
    for month in range(MONTHS + 1):
        rows = draw(kind, n, (seed, month, n), weighted=seed % 2 == 1)
        y, lost = rows.y.copy(), int(n * erosion * month)
        y[:lost] = np.roll(y[:lost], 1)
        previous = run(rows.but(inputs=rows.inputs[["x1"]], y=y), previous=previous, period=f"M{month}")
        found.append("performance_fell" in codes(previous))
    return found[1:]


@pytest.mark.slow
def test_a_sound_model_is_rarely_said_to_have_fallen():
    found = np.array([history(kind, n, seed) for kind in TASKS for n in (300, 2000) for seed in range(10)])
    print(f"{found.sum()} of {found.size} runs, in {found.any(axis=1).sum()} of {len(found)} histories")  # noqa: T201
    assert found.mean() <= 0.01


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["binary", "multiclass", "regression"])
def test_a_slow_fall_is_found(kind):
    assert all(history(kind, 2000, seed, erosion=0.015)[-1] for seed in range(3))
