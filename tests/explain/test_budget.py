"""The explanations keep to a budget of predictions, which the card states."""

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsRegressor

from reportgen.common.errors import ConfigError
from reportgen.explain.run import explain
from tests.shapley.support import job, numbers, tangled


class Service:
    """Counts the rows that it is sent."""

    rows = 0

    def __call__(self, frame):
        self.rows += len(frame)
        return tangled(frame.drop(columns="town")) + frame.town.astype(str).str.len()


def explained(inputs, rows, **settings):
    frame = numbers(rows, inputs).assign(town=pd.Series(np.arange(rows) % 40).map("t{}".format))
    service = Service()
    ready = job(service, frame, **settings)
    service.rows = ready.route.meter.spent  # what came before scored the data itself
    return explain(ready.route, ready.table, None, ready.config)[0], service.rows


def test_a_function_gets_a_modest_default_and_the_card_counts_truly():
    fields, sent = explained(9, 2100)
    spending = fields["route"].predictions
    assert (spending.asked, spending.basis) == (sent, "opaque")
    assert 150_000 < sent <= spending.budget == 300_000


@pytest.mark.parametrize(("budget", "inputs"), [(20_000, 4), (50_000, 12), (150_000, 30)])
def test_every_analysis_together_keeps_to_a_budget_that_is_set(budget, inputs):
    fields, sent = explained(
        inputs,
        1000,
        max_predictions=budget,
        features=[{"name": "x0", "monotone": "increasing"}, "x1", "town"],
        pdp={"rows": 1000},
        shap={"rows": 1000},
    )
    assert budget / 3 < sent <= budget
    assert (
        fields["effects"][0].sweep and fields["interactions"] and fields["level_ranges"] and fields["samples"]
    )


def test_a_budget_that_cannot_be_kept_stops_the_run_before_it_is_passed():
    frame, service = numbers(300, 12).assign(town="a"), Service()
    ready = job(service, frame, max_predictions=10_000, shap={"method": "exact"})
    service.rows = 0
    with pytest.raises(ConfigError, match="`max_predictions` is 10,000"):
        explain(ready.route, ready.table, None, ready.config)
    assert service.rows <= 10_000


def test_a_library_model_keeps_every_row():
    frame = numbers(1000, 4)
    ready = job(KNeighborsRegressor().fit(frame[:9], frame.x0[:9]), frame, interactions={"top": 0})
    assert (ready.route.budget.basis, ready.route.budget.total) == ("size", 30_000_000)
    assert ready.route.budget.allowance("curves").most > 8 * 21 * 1000
