"""Made-up loans and motor policies. They describe no real person."""

import numpy as np
import pandas as pd
from scipy.special import expit


def loans(count: int = 24_000) -> pd.DataFrame:
    """Risk bends with the use of the credit line, which a logistic model cannot follow."""
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(
        {
            "approved_on": pd.Timestamp("2024-01-01")
            + pd.to_timedelta(rng.integers(0, 731, count), unit="D"),
            "sex": rng.integers(1, 3, count),
            "age": rng.triangular(19, 35, 75, count).astype(int),
            "income": rng.lognormal(10.5, 0.45, count).round(-2),
            "utilisation": rng.beta(1.4, 2.2, count).round(2),
            "late_payments": rng.poisson(0.4, count),
            "housing": rng.choice(["own", "mortgage", "rent"], count, p=[0.2, 0.4, 0.4]),
        }
    )
    odds = -3.6 - 1.1 * (np.log(rows.income) - 10.5) - 0.02 * (rows.age - 40) + 0.6 * rows.late_payments
    odds += 7 * (rows.utilisation - 0.3) ** 2 + 0.4 * (rows.housing == "rent")
    return rows.assign(default=rng.binomial(1, expit(odds)))


def policies(count: int = 60_000) -> pd.DataFrame:
    """Young drivers claim far more than a straight line through all ages gives."""
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(
        {
            "driver_age": rng.triangular(18, 40, 85, count).astype(int),
            "vehicle_age": rng.poisson(6, count),
            "power": rng.lognormal(4.4, 0.3, count).round(),
            "area": rng.choice(["city", "town", "rural"], count, p=[0.3, 0.4, 0.3]),
            "years_insured": rng.uniform(0.05, 1.4, count).clip(max=1).round(2),
        }
    )
    rate = 0.09 * (1 + 3 * np.exp((18 - rows.driver_age) / 6)) * (rows.power / 80) ** 0.7
    rate *= rows.area.map({"city": 1.4, "town": 1.0, "rural": 0.7}) * 0.97**rows.vehicle_age
    return rows.assign(claims=rng.poisson(rate * rows.years_insured))
