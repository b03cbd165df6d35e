import pytest

from tests.audit import fitted, simulations
from tests.audit.cases import HARD_TASKS, TASKS, draw_customers

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("n", [300, 1000, 5000])
def test_fewer_than_one_clean_run_in_twenty_has_a_finding(n):
    alarms = [simulations.false_alarms(kind, n, 40) for kind in TASKS]
    assert sum(alarmed for alarmed, _ in alarms) < 0.05 * 40 * len(TASKS), alarms


@pytest.mark.parametrize("n", [300, 3000])
def test_so_with_very_rare_events_and_heavy_tails(n):
    alarms = [simulations.false_alarms(kind, n, 30) for kind in HARD_TASKS]
    assert sum(alarmed for alarmed, _ in alarms) < 0.05 * 30 * len(alarms), alarms


def test_so_with_repeated_customers():
    alarms = [simulations.false_alarms(kind, 300, 10, draw_customers) for kind in TASKS + HARD_TASKS]
    assert sum(alarmed for alarmed, _ in alarms) < 0.05 * 10 * len(alarms), alarms


@pytest.mark.parametrize("n", [500, 3000])
def test_fewer_than_one_soundly_fitted_model_in_twenty_has_a_finding(n):
    alarms = [fitted.false_alarms(name, n, 10) for name in fitted.MODELS]
    assert sum(alarmed for alarmed, _ in alarms) < 0.05 * 10 * len(alarms), alarms


@pytest.mark.parametrize("fault", simulations.FAULTS)
def test_planted_faults_are_nearly_always_found(fault):
    assert simulations.detections(fault, 5000, 10) >= 9


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("kind", TASKS)
def test_intervals_cover_the_truth(kind, weighted):
    covered = simulations.coverage(kind, 2000, 400, weighted=weighted)
    assert all(0.9 <= share <= 0.995 for share in covered.values()), covered


def test_intervals_of_ratios_and_drift_cover_the_truth():
    assert min(simulations.ratio_and_psi_coverage(500, 1000).values()) >= 0.93
