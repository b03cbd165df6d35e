"""Headers that are merged over rows, and formulas."""

import zipfile

import pytest

from reportgen.common.errors import DataError
from tests.data.fakes import notes, number, read, values
from tests.data.test_formats import workbook


@pytest.mark.parametrize(
    ("header", "merged"),
    [
        ([["key", "age", "income"], []], ["B2:B3", "C2:C3", "D2:D3"]),
        ([["key", "Applicant"], [None, "age", "income"]], ["B2:B3", "C2:D2"]),
        ([["key", "age", "income"], [None, None, "EUR"]], ["B2:B3", "C2:C3"]),
        ([["key", "age", "Money"], [None, None, "Yearly"], [None, None, "income"]], ["B2:B4", "C2:C4"]),
    ],
)
@pytest.mark.parametrize("columns", [None, ["key", "age", "income"]])
def test_a_header_merged_over_rows(tmp_path, header, merged, columns):
    path = tmp_path / "book.xlsx"
    book = workbook(path, loans=[[], *([None, *row] for row in [*header, ["a", 31, 900], ["b", 45, 800]])])
    for cells in merged:
        book["loans"].merge_cells(cells)
    book.save(path)
    table = read(path, number("age"), number("income"), id="key", columns=columns)
    assert (values(table, "age"), values(table, "income"), notes(table)) == ([31, 45], [900, 800], "")


def with_results(path, *results):
    """The workbook as a program would save it that stores these results for its two formulas."""
    with zipfile.ZipFile(path) as old:
        parts = {name: old.read(name) for name in old.namelist()}
    sheet = parts["xl/worksheets/sheet2.xml"].decode().replace("<v />", "<v></v>").replace("<v/>", "<v></v>")
    for row, result in enumerate(results, 2):
        sheet = sheet.replace("<v></v>", f"<v>{result}</v >", 1)
        if result == "":
            sheet = sheet.replace(f'r="C{row}"', f'r="C{row}" t="str"')
    with zipfile.ZipFile(path, "w") as new:
        for name, content in (parts | {"xl/worksheets/sheet2.xml": sheet}).items():
            new.writestr(name, content)


@pytest.fixture
def formulas(tmp_path):
    rows = [[None, "x", "double"], [None, 4, "=B2*2"], [None, 0, "=B3*2"], [None, 1, 2]]
    workbook(tmp_path / "book.xlsx", loans=rows)
    return tmp_path / "book.xlsx"


@pytest.mark.parametrize("results", [(), (0, 0)], ids=["openpyxl", "XlsxWriter"])
def test_formulas_without_results_stop_the_run_if_they_are_needed(formulas, results):
    with_results(formulas, *results)
    with pytest.raises(DataError, match=r"'double' of book\.xlsx holds formulas without .* cell C2"):
        read(formulas, number("double"))
    assert values(read(formulas, number("x")), "x") == [4, 0, 1]


@pytest.mark.parametrize(("results", "expected"), [((8, 0), [8, 0, 2]), ((8, ""), [8, None, 2])])
def test_stored_results_are_read(formulas, results, expected):
    with_results(formulas, *results)
    assert values(read(formulas, number("double")), "double") == expected
