"""An error that only pandas 3 raises may not be the student's, so a person is asked."""

import pandas as pd
import pytest

from ex8_staff.running.doubts import describe_here

RIGHT_ON_PANDAS_2 = [
    "table.applymap(abs)",
    "table.fillna(method='ffill')",
    "table.groupby('n').price.fillna(0)",
    "table.groupby('n', axis=0)",
    "table.price.ravel()",
    "table.resample('M').sum()",
    "table.resample('15T').sum()",
    "table.index.floor('H')",
    "pd.value_counts(table.n)",
    "pd.to_numeric(table.n, errors='ignore')",
    "pd.to_datetime(['2027'], infer_datetime_format=True)",
]
WRONG_ON_ANY = ["table.average()", "table.fillna(methd='ffill')", "table.resample('Monthly')", "table['cost']"]


def kind_of_failure(code):
    table = pd.DataFrame({"price": [1.0, None], "n": [1, 2]}, index=pd.date_range("2027-03-01", periods=2))
    with pytest.raises((AttributeError, TypeError, ValueError, KeyError)) as raised:
        eval(code, {"pd": pd, "table": table})
    return describe_here(raised.value).kind


@pytest.mark.skipif(pd.__version__.startswith("2."), reason="pandas 2 runs this code")
@pytest.mark.parametrize("code", RIGHT_ON_PANDAS_2)
def test_code_for_pandas_2_is_put_down_to_the_machine(code):
    assert kind_of_failure(code) == "machine"


@pytest.mark.parametrize("code", WRONG_ON_ANY)
def test_a_plain_mistake_is_the_students(code):
    assert kind_of_failure(code) != "machine"
