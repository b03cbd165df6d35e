"""`data.date`: its spellings, its periods, and the outcomes that are not in yet."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from reportgen import pipeline
from reportgen.api import arguments
from reportgen.common.errors import ConfigError, DataError
from reportgen.config import Source
from reportgen.config.loading import config_from
from reportgen.data.date_columns import date_columns
from reportgen.data.scoring import score

N = 2400
RNG = np.random.default_rng(0)
ROWS = pd.DataFrame({"x": RNG.normal(size=N), "y": RNG.integers(0, 2, N).astype(float)})
MODEL = LogisticRegression().fit(ROWS[["x"]], ROWS.y.astype(int))
DAYS = pd.Series(pd.Timestamp("2025-01-01") + pd.to_timedelta(np.arange(N) % 730, "D"))


def read(dates, rows=ROWS, **keys):
    given, keys = arguments.sort_out(MODEL, rows.assign(on=dates), "y", None, {"date": "on", **keys})
    loaded = config_from(keys)
    model, dataset = pipeline.read_data(
        loaded.config, pipeline.open_model(loaded, given, trust=False), given.data
    )
    return score(dataset, model)


def labels_by_row(table):
    labels = np.array([*table.periods.labels, ""])[table.period_codes]
    return labels[np.argsort([table.name_of(at) for at in range(len(table))])].tolist()


def spelt(form):
    return DAYS.dt.strftime(form).astype(object)


@pytest.mark.parametrize(
    "dates",
    [
        DAYS,
        DAYS.dt.date,
        DAYS.dt.tz_localize("Asia/Tokyo"),
        DAYS.dt.to_period("M"),
        DAYS.dt.to_period("D"),
        spelt("%Y%m").astype(int),
        spelt("%Y%m").astype(float),
        spelt("%Y%m%d").astype(int),
        spelt("%Y-%m").astype("category"),
        spelt("%d/%m/%Y").where(DAYS.dt.year == 2025, spelt("%Y-%m-%d")),
        *map(spelt, ["%m/%d/%Y 11:30 PM", "%d.%m.%Y", "%d-%b-%y", "%b %Y", "%b-%y", "%m/%Y", "%B %Y"]),
        *map(spelt, ["%Y-%m-%dT23:30:00-05:00", "%d%b%Y:00:00:00", "%a, %d %b %Y 10:00:00 GMT"]),
    ],
    ids=lambda dates: f"{dates.dtype} {dates[40]}",
)
def test_every_spelling_gives_the_same_months(dates):
    assert labels_by_row(read(dates, every="month")) == spelt("%Y-%m").tolist()


QUARTERS = [f"{day.year}-Q{day.quarter}" for day in DAYS]


@pytest.mark.parametrize(
    ("dates", "every", "expected"),
    [
        (DAYS, "week", spelt("%G-W%V")),
        (DAYS, "day", spelt("%Y-%m-%d")),
        (DAYS, "quarter", QUARTERS),
        (DAYS.dt.to_period("W"), "week", spelt("%G-W%V")),
        (spelt("%G-W%V"), "week", spelt("%G-W%V")),
        (DAYS.dt.to_period("Q"), None, QUARTERS),
        (QUARTERS, None, QUARTERS),
        (DAYS.dt.year, None, spelt("%Y")),
        (DAYS.dt.to_period("Q").dt.start_time, None, QUARTERS),
    ],
)
def test_labels(dates, every, expected):
    assert labels_by_row(read(dates, every=every)) == list(expected)


def test_empty_periods_are_listed():
    table = read(DAYS.mask(DAYS.dt.month == 3, DAYS[0]), every="month")
    assert table.periods.labels == pd.period_range("2025-01", "2026-12", freq="M").astype(str).tolist()


def test_bad_dates_are_counted_and_their_rows_stay():
    dates = spelt("%d/%m/%Y")
    dates[:7] = [None, "", "soon", "31/02/2025", "31/12/9999", "1900-01-01", "01/01/1970"]
    table = read(dates, every="month", groups=["on"])
    assert (len(table), len(table.periods), table.info.rows_undated) == (N, 24, 7)
    assert "7 rows (2 missing, 2 unreadable, 3 with a placeholder" in table.info.notes[0].text


@pytest.mark.parametrize("stray", ["01/02/2025", "01/13/2025"])
def test_an_ambiguous_form_is_asked_for(stray):
    dates = spelt("01/%m/%Y")
    dates[0] = stray
    with pytest.raises(DataError, match="two dates"):
        read(dates)
    assert labels_by_row(read(dates, date_format="%d/%m/%Y", every="month"))[1:] == list(spelt("%Y-%m")[1:])


@pytest.mark.parametrize(
    ("dates", "keys", "message"),
    [
        (45000 + np.arange(N), {}, "Serial numbers"),
        (np.nan, {}, "holds no date"),
        (DAYS.dt.year, {"every": "month"}, "gives only the year"),
        (pd.date_range("2020", periods=N), {"every": "day"}, "2,400 days. At most 1,000"),
        (DAYS, {"outcome_window": "12"}, "not a length of time"),
        (DAYS, {"date": None, "every": "year"}, "data.date"),
        (DAYS, {"date": None, "checks": [{"metric": "psi", "max": 1, "scope": "worst_period"}]}, "data.date"),
    ],
)
def test_refusals(dates, keys, message):
    with pytest.raises((DataError, ConfigError), match=message):
        read(dates, **keys)


@pytest.mark.parametrize("dates", [DAYS, DAYS.dt.to_period("M"), DAYS.dt.to_period("M").dt.end_time])
@pytest.mark.parametrize("window", ["3 months", "1 quarter", "90 days"])
def test_early_labels_inside_the_window_are_left_out(dates, window):
    table = read(dates, every="month", outcome_window=window)
    assert table.info.awaited_from == "2026-10"
    assert np.isnan(table.target).sum() == table.info.rows_awaited == (DAYS >= "2026-10-01").sum()
    assert table.info.rows_unlabelled == 0


def test_only_the_latest_periods_without_labels_are_awaited():
    gone = spelt("%Y-%m").isin(["2025-06", "2026-11", "2026-12"])
    info = read(DAYS, ROWS.assign(y=ROWS.y.mask(gone)), every="month").info
    assert (info.awaited_from, info.rows_awaited, info.rows_unlabelled) == ("2026-11", 61 * 3, 30 * 4)


def test_the_date_is_part_of_the_hash_and_the_order_of_rows_is_not():
    first, turned = read(DAYS), read(DAYS, ROWS[::-1])
    assert first.info.sha256 == turned.info.sha256 != read(DAYS + pd.Timedelta(days=1)).info.sha256
    assert (first.period_codes == turned.period_codes).all()


@pytest.mark.parametrize(
    ("model", "rows", "inputs"),
    [
        (LogisticRegression().fit(ROWS[["x"]].to_numpy(), ROWS.y), ROWS[["x"]].to_numpy(), ["x0"]),
        (lambda rows: rows.to_numpy() @ [2.0], ROWS[["x"]], ["x"]),
        (lambda rows: rows.x + pd.to_datetime(rows.date).dt.month, ROWS[["x"]], ["x", "date"]),
    ],
)
def test_the_date_is_an_input_only_of_a_function_that_needs_it(model, rows, inputs):
    given, keys = arguments.sort_out(model, rows, None, None, {"date": DAYS})
    assert [each.name for each in pipeline.open_model(config_from(keys), given, trust=False).inputs] == inputs


def test_init_finds_dates_but_not_amounts(tmp_path):
    columns = {"on": spelt("%d/%m/%Y"), "year": DAYS.dt.year, "rent": 1950 + np.arange(N) % 90, "who": "me"}
    pd.DataFrame(columns).to_csv(tmp_path / "rows.csv", index=False)
    assert date_columns(Source(path=tmp_path / "rows.csv"), list(columns)) == ["on", "year"]
