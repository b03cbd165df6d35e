"""Rows that belong together."""

import joblib
import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.linear_model import LinearRegression

from reportgen.cli.starter import write_starter
from reportgen.common.errors import DataError
from tests.data.fakes import in_file_order, number, read

MONTHS = pd.DataFrame({"x": np.arange(60.0), "customer_id": np.arange(60) // 3, "row_id": np.arange(60)})


def test_rows_of_one_entity_share_a_code():
    table = read(MONTHS, number("x"), entity="Customer_ID")
    codes = in_file_order(table, table.entities).reshape(20, 3)
    assert (codes == codes[:, :1]).all()
    assert len(np.unique(codes)) == 20
    with pytest.raises(DataError, match=r"`data\.entity` must name a column with an id in every row"):
        read(MONTHS.assign(customer_id=["a", None] * 30), number("x"), entity="customer_id")


def test_only_an_identifier_that_repeats_is_kept_and_its_type_stops_no_run():
    assert list(read(MONTHS.assign(item_id=[[1]] * 60), number("x")).identifiers) == ["customer_id"]


@pytest.mark.parametrize(
    ("customers", "entity", "is_named"),
    [
        (MONTHS.customer_id, "customer_id", True),
        (MONTHS.customer_id[1:], None, True),
        (MONTHS.row_id, None, False),
    ],
)
def test_init_proposes_the_entity(tmp_path, customers, entity, is_named):
    joblib.dump(LinearRegression().fit(MONTHS[["x"]], MONTHS.x), tmp_path / "model.joblib")
    MONTHS.assign(customer_id=customers).to_csv(tmp_path / "data.csv", index=False)
    config = tmp_path / "card.yaml"
    write_starter(f"{tmp_path}/model.joblib", f"{tmp_path}/data.csv", config, target=None, trust=True)
    text = config.read_text(encoding="utf-8")
    assert yaml.safe_load(text)["data"].get("entity") == entity
    assert ('entity: "customer_id"' in text) == is_named
