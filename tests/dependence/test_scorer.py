"""The scorer gives the model's own margins for any mixture of source rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.svm import SVR

from reportgen.common.errors import ModelError
from reportgen.explain.scorer import Scorer
from tests.dependence.subjects import loan_model, loans, subject, uniform


@pytest.mark.parametrize("steps", [[SVR()], [PCA(3), SVR()]])
def test_mixed_rows_score_as_the_model_scores_them_on_any_number_of_threads(steps):
    model = loan_model(*steps)
    found = subject(model, loans()[0])
    rows = found.rows
    picks = np.random.default_rng(0).integers(len(rows), size=(9000, 4))
    mixed = pd.DataFrame({name: np.asarray(rows[name])[picks[:, i]] for i, name in enumerate(rows)})
    one, three = (Scorer(replace(found.route, jobs=jobs), rows).margins(picks) for jobs in (1, 3))
    np.testing.assert_allclose(one[:, 0], model.predict(mixed), atol=1e-10)
    np.testing.assert_array_equal(one, three)


def test_equal_rows_are_scored_once_and_all_count_as_progress():
    scored, done = [], []

    def predict(rows):
        scored.append(len(rows))
        return rows.a + 10 * rows.b

    found = subject(predict, uniform("ab").gt(0).astype(float))
    rows, picks = found.rows, np.random.default_rng(0).integers(300, size=(5000, 2))
    scored.clear()
    margins = Scorer(found.route, rows).margins(picks, done.append)
    assert (scored, sum(done)) == ([4], 5000)
    np.testing.assert_array_equal(
        margins[:, 0], rows.a.to_numpy()[picks[:, 0]] + 10 * rows.b.to_numpy()[picks[:, 1]]
    )


def test_a_prediction_that_is_not_a_number_is_an_error():
    frame = uniform("a").assign(b=lambda rows: rows.a)
    found = subject(lambda rows: np.where(rows.a - rows.b > 1, np.nan, 1.0), frame)
    with pytest.raises(ModelError):
        found.effects("a")
