"""Plain values: they cross to the judge whole, compare as a careful marker would, and are shown."""

import collections
import datetime as dt
import json
import random
import subprocess
import sys
from decimal import Decimal
from zoneinfo import ZoneInfo

import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from ex8.values.generic import NoCode, Rules, as_code, differ, grids
from ex8.values.limits import MAX_DEPTH
from ex8.values.others import Other
from ex8.values.whole import live, plain, received, sendable, some_differences

KEYS = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=4) | st.dates() | st.binary(max_size=2),
    lambda inner: st.tuples(inner, inner) | st.frozensets(inner, max_size=2),
    max_leaves=3,
)
SCALARS = KEYS | st.floats() | st.complex_numbers() | st.datetimes() | st.times() | st.timedeltas()
DTYPES = st.sampled_from(["?", "u1", "i2", ">i4", "i8", "u8", "f2", "f4", "f8", "c16", "U3", "S2"])
ARRAYS = arrays.arrays(DTYPES, arrays.array_shapes(min_dims=1, max_dims=3, min_side=0, max_side=3))
RECENT = st.datetimes(dt.datetime(1990, 1, 1), dt.datetime(2040, 1, 1))
CELLS = [st.integers(-9, 9), st.floats(), st.booleans(), st.none() | st.text("ab", max_size=2), st.none() | RECENT]


@st.composite
def tables(draw):
    rows = draw(st.integers(0, 4))

    def column():
        return draw(st.lists(draw(st.sampled_from(CELLS)), min_size=rows, max_size=rows))

    frame = pd.DataFrame({name: column() for name in draw(st.permutations(["a", "b", 3]))})
    if draw(st.booleans()):
        frame = frame.set_index(draw(st.sampled_from(["a", ["a", "b"]])))
    return frame if draw(st.booleans()) else frame[3]


VALUES = st.recursive(
    SCALARS | ARRAYS | tables() | st.sets(KEYS, max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.tuples(inner, inner) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)
SALES = pd.DataFrame({"city": ["Oslo", "Lima", "Pune"], "sold": [3, 5, 4], "price": [1.5, np.nan, 2.0]})
MEANS = pd.Series([1.0, 2.0], index=["Oslo", "Lima"])


@pytest.fixture(autouse=True)
def as_the_judge_computes():
    with np.errstate(all="ignore"):
        yield


def across(value):
    """As a result crosses from the child."""
    return received(msgspec.json.decode(msgspec.json.encode(sendable(value))))


def said(expected, got, **rules):
    found = some_differences(across(expected), across(got), Rules(**rules))
    return found and f"{found[0].place('x')} {found[0].words}"


def assert_identical(value, copy):
    assert type(copy) is type(value)
    if isinstance(value, pd.DataFrame):
        pd.testing.assert_frame_equal(value, copy, check_index_type=False, check_exact=True, check_freq=False)
    elif isinstance(value, pd.Series):
        pd.testing.assert_series_equal(value, copy, check_index_type=False, check_exact=True, check_freq=False)
    elif isinstance(value, np.ndarray):
        assert (copy.dtype.kind, copy.shape) == (value.dtype.kind, value.shape)
        np.testing.assert_array_equal(value, copy)
    elif isinstance(value, dict):
        assert_identical(list(value.items()), list(copy.items()))
    elif isinstance(value, (list, tuple)):
        for item, copied_item in zip(value, copy, strict=True):
            assert_identical(item, copied_item)
    else:
        assert copy == value or repr(copy) == repr(value)


@pytest.mark.filterwarnings("ignore:Mismatched null-like")
@given(VALUES)
def test_any_nested_value_goes_through_and_comes_back(value):
    assert_identical(value, live(value))
    assert not differ(across(value), across(live(value)), Rules())
    assert not differ(across(value), across(value), Rules(each_entry=True, any_order=True))


@given(VALUES, VALUES, st.booleans())
def test_any_two_values_can_be_compared_and_shown(expected, got, any_order):
    expected, got, rules = across(expected), across(got), Rules(any_order=any_order)
    assert bool(some_differences(expected, got, rules)) == differ(expected, got, rules)
    for grid in grids(got, "x", expected, rules) + grids(expected, "x", got, rules):
        assert len({len(row) for row in grid.rows}) == 1
        assert all(row < len(grid.rows) and column < len(grid.rows[0]) for row, column in grid.marked)


@given(VALUES)
def test_the_code_that_a_student_is_shown_makes_the_same_value(value):
    names = {"np": np, "pd": pd, "datetime": dt, "nan": np.nan, "inf": np.inf, "nanj": complex(0, np.nan)}
    typed = eval(as_code(plain(value)), names | {"infj": complex(0, np.inf)})
    if "j" not in as_code(plain(value)):  # Python itself cannot write every complex number
        assert not differ(across(value), across(typed), Rules())


@pytest.mark.parametrize(
    "table",
    [
        SALES.astype({"city": pd.CategoricalDtype(["Pune", "Oslo", "Lima", "Nice"], ordered=True), "sold": "Int64"}),
        SALES.assign(day=pd.date_range("2024-03-30", periods=3, tz=ZoneInfo("Europe/Oslo"))),
        SALES.assign(month=pd.period_range("2024-01", periods=3, freq="M"), band=pd.cut([1, 5, 9], [0, 4, 10])),
        SALES.assign(wait=pd.to_timedelta([1, None, 3], "h"), mixed=[1, "a", [2]]),
        SALES.groupby("city").agg({"sold": ["sum", "max"]}),
        SALES.set_axis(["a", "a", "b"], axis="columns"),
        SALES.iloc[:0],
    ],
)
def test_a_table_keeps_its_types_as_an_argument(table):
    pd.testing.assert_frame_equal(live(table), table)


@pytest.mark.parametrize("make", [np.random.default_rng, np.random.RandomState, random.Random])
def test_a_seeded_generator_draws_the_same_numbers_after_the_way(make):
    assert live(make(7)).random() == make(7).random()
    with pytest.raises(NoCode):
        as_code(plain(make(7)))


@pytest.mark.parametrize(
    ("expected", "got"),
    [
        (3, 0.1 * 30),
        (True, np.bool_(True)),
        (0.1, Decimal("0.1")),
        (float("nan"), np.nan),
        (np.array([np.inf, np.nan, 1.0]), [np.inf, np.nan, 1 + 1e-9]),
        (np.array([[1, 2], [3, 4]]), [(1, 2), np.array([3.0, 4.0])]),
        (np.array([1.0, 2.0]), MEANS),
        (["a", "b"], np.array(["a", "b"])),
        (["Oslo", "Lima"], MEANS.index),
        ([0, 1, 2], range(3)),
        ([{1}, {2}], {"a": {1}, "b": {2}}.values()),
        ({"a": 2, "b": 1}, collections.Counter("baa")),
        ({0.3: "a"}, {0.1 + 0.2: "a"}),
        ({0.3, 1.0}, {0.1 + 0.2, 1}),
        (dt.date(2024, 1, 2), pd.Timestamp("2024-01-02")),
        (np.array(["2024-01-02"], "M8[D]"), pd.to_datetime(["2024-01-02"])),
        (SALES, SALES.astype({"city": "category", "sold": float, "price": "Float64"})),
        (MEANS.rename("mean").rename_axis("city"), MEANS),
    ],
)
def test_what_a_marker_would_take_for_the_same_is_the_same(expected, got):
    assert not said(expected, got)


@pytest.mark.parametrize(
    ("expected", "got", "words"),
    [
        (2_000_000, 2_000_001, "`x` is 2000001, not 2000000"),
        (2_000_000.0, 2_000_001.0, "`x` is 2000001, not 2000000"),
        (2**70 + 1, float(2**70), "`x` is 1.180592e+21, not 1180591620717411303425"),
        ([10**7, 3], [10**7, 4], "`x` has 4 at [1], not 3"),
        ((1e7, 0.5), (1e7, 0.9), "`x[1]` is 0.9, not 0.5"),
        ("a b", "a b ", "`x` is 'a b ', not 'a b'"),
        (1, "1", "`x` is text, not a single number"),
        (None, float("nan"), "`x` is a single number, not None"),
        (0, None, "`x` is None, not a single number"),
        ({1, 2}, [1, 2], "`x` is a list of 2 items, not a set of 2 items"),
        ({1, 2}, {1, 3}, "`x` does not have the right items: it has 3, and lacks 2"),
        ([1, 2], iter([1, 2]), "`x` is a list_iterator, not a list of 2 items"),
        (["a", "b"], ["a"], "`x` has 1 item, not 2: it lacks 'b'"),
        (["a", "b"], ["b", "a"], "`x` has the right contents, and only their order differs"),
        ({1: "a"}, {"1": "a"}, "`x` does not have the right keys: it has '1', and lacks 1"),
        ({"b": 1, "W2": np.ones((4, 3))}, {"b": 2, "W2": np.ones((3, 4))}, "`x['W2']` has shape (3, 4), not (4, 3)"),
        (MEANS, MEANS.to_numpy(), "`x` is an array of shape (2,), not a Series"),
        (MEANS, MEANS.to_frame(), "`x` is a DataFrame, not a Series"),
        (MEANS, MEANS[::-1], "`x` has the right row labels, in another order"),
        (MEANS, MEANS.set_axis(["Oslo", 2]), "`x` does not have the right row labels: it has 2, and lacks 'Lima'"),
        (SALES, SALES.drop(columns="sold"), "`x` has 2 columns, not 3: it lacks 'sold'"),
        (SALES, SALES[["sold", "city", "price"]], "`x` has the right columns, in another order"),
        (SALES, SALES.set_axis([0, 2, 5]), "`x` has the row labels [0, 2, 5], which should count up from 0"),
        (SALES, SALES[::-1].reset_index(drop=True), "`x` has the right contents, and only their order differs"),
        (MEANS, MEANS[:1], "`x` has 1 row, not 2: it lacks row 'Lima'"),
        (SALES, SALES.drop(1).reset_index(drop=True), "`x` has 2 rows, not 3: it lacks the expected row 1"),
        (SALES.drop(0).reset_index(drop=True), SALES, "`x` has 3 rows, not 2: row 0 should not be there"),
        (SALES, SALES.fillna(0), "`x['price']` has 0 in row 1, not a missing value"),
        (SALES, SALES.astype({"sold": str}), "`x['sold']` holds text where it should hold a single number"),
    ],
)  # fmt: skip
def test_the_first_difference_is_named_by_its_path(expected, got, words):
    assert said(expected, got) == words


def test_numbers_under_the_wrong_labels_are_wrong_in_any_order():
    assert said(MEANS, MEANS.set_axis(["Lima", "Oslo"]))
    assert said(MEANS, MEANS.set_axis(["Lima", "Oslo"]), any_order=True)
    assert not said(MEANS, MEANS[::-1], any_order=True)


def test_any_order_frees_the_outermost_list_alone():
    assert not said({"k": [("a", 0.5), ("b", 0.5)]}, {"k": [("b", 0.5 - 1e-8), ("a", 0.5 + 1e-8)]}, any_order=True)
    assert said([[1, 2], [3, 4]], [[3, 4], [2, 1]], any_order=True)
    assert said([1, 1, 2], [1, 2, 2], any_order=True)
    assert not said(SALES, SALES[["price", "sold", "city"]][::-1].reset_index(drop=True), any_order=True)


@pytest.mark.parametrize(
    ("expected", "got", "tolerance"),
    [
        ([[0.0, 1.0], [0.0, -1.0]], [[-1e-17, 1.0], [1e-17, -1.0]], None),
        ([12345.0, 12346.0], [12345.000000000002, 12346.0], None),
        (np.array([1 - 2j, 1 + 2j]), np.array([1 + 1e-12 - 2j, 1 - 1e-12 + 2j]), None),
        (np.array([[1.0, 5.0], [1.005, -3.0]]), np.array([[1.004, 5.0], [1.001, -3.0]]), 0.01),
        ({(0.0, "a"), (0.0, "b")}, {(1e-17, "a"), (0.0, "b")}, None),
        (pd.DataFrame({"x": [0.0, 0.0], "n": ["a", "b"]}), pd.DataFrame({"x": [1e-17, 0.0], "n": ["a", "b"]}), None),
    ],
)
def test_an_error_within_the_tolerance_is_right_even_if_it_changes_how_items_sort(expected, got, tolerance):
    assert not said(expected, got, any_order=True, tolerance=tolerance)


def test_in_any_order_one_item_is_the_partner_of_only_one():
    assert said([(1.0, "a"), (1.001, "a")], [(1.0, "a"), (2.0, "a")], any_order=True, tolerance=0.01)


def test_a_tolerance_frees_floats_and_no_whole_number():
    assert not said(100.0, 101.0, tolerance=0.02)
    assert said(100.0, 103.0, tolerance=0.02)
    assert said(100, 101, tolerance=0.02)
    assert not said(2e-11, -6e-8, tolerance=1e-3, within=1e-3)
    assert said(0.0, 0.01, within=1e-3)


def test_a_timestamp_is_typed_as_one():
    assert as_code(plain(pd.Timestamp("2024-01-02"))) == "pd.Timestamp('2024-01-02T00:00:00')"


def test_every_entry_of_a_million_counts():
    right = np.random.default_rng(0).normal(size=(1000, 1000))
    swapped = right.copy()
    swapped.flat[[5, 5 + 997]] = right.flat[[5 + 997, 5]]
    assert "at [0, 5]" in said(right, swapped)
    [grid] = grids(swapped, "x", right, Rules())
    assert (grid.name, grid.marked) == ("x[0:6, 5:11]", [[0, 0]])


def test_a_table_is_shown_with_its_labels_and_its_wrong_cells_marked():
    wrong = SALES.assign(sold=[3, 6, 4]).rename(columns={"price": "cost"})
    [grid] = grids(across(wrong), "x", across(SALES), Rules())
    assert grid.rows[:3] == [["", "city", "sold", "cost"], ["0", "Oslo", "3", "1.5"], ["1", "Lima", "6", "NaN"]]
    assert grid.marked == [[0, 3], [2, 2]]


def test_a_series_has_the_same_heading_whatever_its_name():
    for name in ("count", None):
        [grid] = grids(across(pd.Series([7], name=name)), "x", None, Rules())
        assert grid.rows == [["", "value"], ["0", "7"]]


def test_times_in_a_table_are_shown_as_pandas_prints_them():
    starts = pd.to_datetime(["2024-05-06 08:59", "2024-05-07 00:00", None])
    table = pd.DataFrame({"start": starts, "day": starts.normalize(), "rating": [1, 2, None]}, index=starts)
    [grid] = grids(across(table), "x", None, Rules())
    assert grid.rows[1:] == [
        ["2024-05-06 08:59:00", "2024-05-06 08:59:00", "2024-05-06", "1"],
        ["2024-05-07 00:00:00", "2024-05-07 00:00:00", "2024-05-07", "2"],
        ["NaT", "NaT", "NaT", "NaN"],
    ]


def test_after_a_wrong_filter_only_the_surplus_row_is_marked():
    shorter, longer = across(SALES.drop(0).reset_index(drop=True)), across(SALES)
    assert {row for row, _ in grids(longer, "x", shorter, Rules())[0].marked} == {1}
    assert not grids(shorter, "x", longer, Rules())[0].marked


def test_what_is_too_large_or_too_deep_is_only_described():
    holds_itself = []
    holds_itself.append(holds_itself)
    doubling = [0]
    for _ in range(25):
        doubling = [doubling, doubling]
    huge = np.broadcast_to(0.0, (10**6, 10**6))
    for value in (doubling, range(10**12), "a" * 10**6, 10**99_999, pd.Series(range(10**6)), [np.empty((10**9, 0))]):
        assert received(sendable(value, 2000)).words == "too large, with over 2,000 entries"
    assert received(sendable(huge)).words == "an array of shape (1000000, 1000000)"
    assert received(sendable(holds_itself)).words == f"nested over {MAX_DEPTH} deep"


FORGED = st.recursive(
    st.none() | st.integers(-2, 10**12) | st.sampled_from(["array", "dict", "table", "set", "tuple", "O", "<f8", ""]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["$", "items", "shape"]), inner),
)


def places_in(data):
    if isinstance(data, (dict, list)):
        for place in data if isinstance(data, dict) else range(len(data)):
            yield data, place
            yield from places_in(data[place])


@given(VALUES, FORGED, st.data())
def test_forged_data_is_refused_or_judged(value, forged, data):
    sent = json.loads(json.dumps([sendable(value)]))
    holder, place = data.draw(st.sampled_from(list(places_in(sent))))
    holder[place] = forged
    try:
        got = received(sent[0])
    except ValueError:
        return
    for rules in (Rules(), Rules(any_order=True)):
        assert bool(some_differences(across(value), got, rules)) == differ(across(value), got, rules)


def test_a_compressed_array_cannot_unpack_past_its_shape():
    sent = sendable(np.zeros(10**6))
    with pytest.raises(ValueError):
        received(sent | {"shape": [10]})


def test_what_is_no_plain_value_equals_nothing():
    assert isinstance(across(object()), Other)
    assert said(None, object()) == "`x` is an object, not None"


def test_tables_are_judged_without_pandas():
    code = """
import json, sys
from ex8.values.generic import Rules, differ
from ex8.values.whole import received
right, wrong = map(received, json.load(sys.stdin))
print(differ(right, right, Rules()), differ(right, wrong, Rules()), "pandas" in sys.modules)
"""
    sent = json.dumps([sendable(SALES), sendable(SALES.fillna(0))])
    assert subprocess.check_output([sys.executable, "-c", code], input=sent, text=True).split() == [
        "False",
        "True",
        "False",
    ]
