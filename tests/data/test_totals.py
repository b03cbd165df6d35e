"""Rows that are the sum of other rows, and ordinary tables that have none."""

import numpy as np
import pandas as pd
import pytest

from reportgen.common.errors import DataError
from reportgen.data.sources import totals
from tests.data.fakes import notes, number, read, values

INPUTS = number("units"), number("sales")
COLUMNS = ["region", "units", "sales"]


def sales(sizes, seed=0):
    rng = np.random.default_rng(seed)
    rows = sum(sizes)
    regions = np.repeat([f"地域{at}" for at in range(len(sizes))], sizes)
    return pd.DataFrame(
        {"region": regions, "units": rng.integers(1, 40, rows), "sales": rng.lognormal(7, 0.6, rows).round(2)}
    )


def summed(rows, label):
    return pd.DataFrame([[label, rows.units.sum(), round(rows.sales.sum(), 6)]], columns=COLUMNS)


def with_subtotals(rows, above=False):
    blocks = [[part, summed(part, f"{name} 計")] for name, part in rows.groupby("region", sort=False)]
    return pd.concat([part for block in blocks for part in block[:: -1 if above else 1]])


def save(rows, folder, form):
    if form == "frame":
        return rows
    path = folder / form
    if form == "parquet":
        rows.to_parquet(path, index=False)
    elif form == "a.xlsx":
        rows.to_excel(path, index=False)
    elif form == "German":
        spelt = rows.sales.map(lambda x: f"{x:,.2f}".translate(str.maketrans(",.", ".,")))
        rows.assign(sales=spelt).to_csv(path, sep=";", index=False)
    else:
        rows.to_csv(path, index=False)
    return path


FORMS = ["csv", "German", "a.xlsx", "parquet", "frame"]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("at", [0, 17, 60])
def test_a_total_is_skipped_wherever_it_stands(tmp_path, small_chunks, form, at):
    rows = sales([30, 30])
    table = read(save(pd.concat([rows[:at], summed(rows, "合計"), rows[at:]]), tmp_path, form), *INPUTS)
    assert values(table, "sales") == rows.sales.tolist()
    assert ("the last row" if at == 60 else f"data row {at} ") in notes(table)
    assert at not in map(table.name_of, range(60))  # the other rows keep their numbers


@pytest.mark.parametrize("form", FORMS)
def test_subtotals_are_refused_unless_they_are_data(tmp_path, form):
    source = save(with_subtotals(sales([20, 1, 35])), tmp_path, form)
    with pytest.raises(DataError, match=r"rows of subtotals .* data row 20 .*`data\.keep_totals: true`"):
        read(source, *INPUTS)
    assert len(read(source, *INPUTS, keep_totals=True)) == 59


def nested(rows):
    halves = [rows[rows.region.isin(pair)] for pair in np.array(rows.region.unique()).reshape(-1, 2)]
    parts = [part for half in halves for part in (with_subtotals(half), summed(half, "half"))]
    return pd.concat([*parts, summed(rows, "all")])


LAYOUTS = {
    "above their rows": lambda rows: pd.concat([summed(rows, "all"), with_subtotals(rows, above=True)]),
    "on three levels": nested,
    "in any order": lambda rows: with_subtotals(rows).sample(frac=1, random_state=0),
    "rounded after summing": lambda rows: with_subtotals(rows).assign(units=1).round(0),
    "of one column": lambda rows: with_subtotals(rows).assign(sales=2.5),
    "with rows added later": lambda rows: pd.concat([with_subtotals(rows), rows[:50]]),
    "of one group": lambda rows: pd.concat([rows[:100], with_subtotals(rows[100:200]), rows[200:]]),
    "of losses and gains": lambda rows: with_subtotals(rows.assign(sales=rows.sales - 1300)).assign(units=1),
    "in single precision": lambda rows: with_subtotals(rows.assign(sales=rows.sales / 7)).assign(
        units=1, sales=lambda rows: rows.sales.astype("float32")
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_other_layouts_of_subtotals(layout):
    with pytest.raises(DataError, match="rows of subtotals"):
        read(LAYOUTS[layout](sales([100] * 4)), *INPUTS)


def test_subtotals_are_named_before_the_labels_that_they_spoil(write, small_chunks):
    rows = with_subtotals(sales([25] * 40).assign(units=lambda rows: rows.units % 2))
    with pytest.raises(DataError, match="rows of subtotals"):
        read(write(rows.to_csv(index=False)), number("sales"), target="units", classes=("0", "1"))


def test_a_total_in_a_column_that_the_model_does_not_read(write):
    rows = sales([25])
    text = rows.assign(sales=rows.sales.map("${:,.2f}".format)).to_csv(index=False)
    table = read(write(f'{text}Итого,,"${rows.sales.sum():,.2f}"\nSource: ledger,,\n'), number("units"))
    assert values(table, "units") == rows.units.tolist()
    assert notes(table) == "Skipped 1 line of text below the table. Skipped the last row, which holds totals."


def test_a_long_table_is_summed_only_where_its_ends_stand_out(write, small_chunks, monkeypatch):
    monkeypatch.setattr(totals, "_MOST_CELLS", 100)
    rows = pd.DataFrame(np.random.default_rng(0).lognormal(size=(500, 9)).round(2), columns=list("abcdefghi"))
    rows.loc[500] = {"e": round(rows.e.sum(), 2)}
    for source in (rows, write(rows.to_csv(index=False))):
        assert len(read(source, *map(number, rows.columns))) == 500


ORDINARY = {
    "zeros and ones": lambda rng, n: rng.random(n) < rng.choice([0.05, 0.5]),
    "counts": lambda rng, n: rng.poisson(rng.choice([0.3, 2, 20]), n),
    "heavy tails": lambda rng, n: np.ceil(rng.pareto(0.8, n)),
    "claims": lambda rng, n: (rng.random(n) < 0.1) * rng.lognormal(7, 2, n).round(),
    "round loans": lambda rng, n: rng.choice([1, 2, 3, 5, 10, 15, 20, 35], n) * 1000,
    "signed": lambda rng, n: rng.normal(size=n).round(rng.choice([1, 3, 16])),
    "a ramp": lambda rng, n: np.arange(1, n + 1) * rng.random(),
    "balancing weights": lambda rng, n: 1 / np.bincount(c := np.sort(rng.integers(0, 3, n)))[c],
    "every row twice": lambda rng, n: rng.lognormal(size=n).round(2).repeat(2),
}


@pytest.mark.parametrize("kind", ORDINARY)
def test_ordinary_tables_lose_no_row(kind):
    rng = np.random.default_rng(1)
    for rows in [3, 4, 6, 10, 30, 300] * 5:
        units = ORDINARY[kind](rng, rows) * 1.0
        frame = pd.DataFrame({"units": units, "sales": units * 1.19})
        assert len(read(frame, *INPUTS)) == len(frame)
