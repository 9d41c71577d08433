"""Series and DataFrames. Their labels are part of their value, but a Series' name and the columns' types are not."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ex8.english import counted
from ex8.parts import Array
from ex8.values.columns import Column, Labels, decode_column, decode_labels, pandas
from ex8.values.dicts import step_to
from ex8.values.generic import (
    LABEL_DIGITS,
    TAG,
    Difference,
    Grid,
    Json,
    Label,
    Path,
    Reader,
    Rules,
    Stage,
    as_code,
    as_text,
    decodes,
    differ,
    differences,
    encode,
    fields_of,
    grids,
    in_words,
    items_in,
    label,
    numbers_in,
    wrong_type,
)
from ex8.values.limits import Budget
from ex8.values.others import FROM_PANDAS
from ex8.values.pairing import ROUGH_DIGITS, odd_one_out, places_like, places_of_equals
from ex8.values.sequences import rows_to_show

MAX_COLUMNS_SHOWN = 12
HEADINGS = -1  # their row, among the rows of a table that is shown


@dataclass(frozen=True, eq=False)
class Table:
    """A DataFrame, or a Series, which is held as a table with one column under its name."""

    index: Labels
    headings: Labels
    columns: list[Column]
    is_series: bool = False

    @staticmethod
    def of_frame(frame: Any) -> "Table":
        columns = [Column.of(column) for _, column in frame.items()]
        return Table(Labels.of(frame.index), Labels.of(frame.columns), columns)

    @staticmethod
    def of_series(series: Any) -> "Table":
        name = pandas().Index([series.name], dtype=object, tupleize_cols=False)
        return Table(Labels.of(series.index), Labels.of(name), [Column.of(series)], is_series=True)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.index), len(self.columns)

    def live(self) -> Any:
        """As pandas' own."""
        if self.is_series:
            [name] = self.headings.all()
            series = self.columns[0].live().set_axis(self.index.live())
            series.name = name
            return series
        by_place = {place: column.live() for place, column in enumerate(self.columns)}
        frame = pandas().DataFrame(by_place, index=range(len(self.index)))
        return frame.set_axis(self.index.live()).set_axis(self.headings.live(), axis="columns")

    def rows(self) -> list[tuple[Any, ...]]:
        """Each with its label first."""
        return list(zip(self.index.all(), *(column.cells() for column in self.columns), strict=True))

    def unlabelled_rows(self) -> list[tuple[Any, ...]]:
        return [row[1:] for row in self.rows()]


FROM_PANDAS["DataFrame"] = Table.of_frame
FROM_PANDAS["Series"] = Table.of_series


@encode.register
def _encode(value: Table, budget: Budget) -> Json:
    return {
        TAG: "table",
        "index": encode(value.index, budget),
        "headings": encode(value.headings, budget),
        "columns": encode(value.columns, budget),
        "is_series": value.is_series,
    }


@decodes("table")
def _decode(data: Json, reader: Reader) -> Any:
    with reader.inside(len(data["columns"])):
        index = decode_labels(data["index"], reader)
        headings = decode_labels(data["headings"], reader)
        columns = [decode_column(column, reader) for column in data["columns"]]
    table = Table(index, headings, columns, bool(data["is_series"]))
    fits_its_labels = len(columns) == len(headings) and all(len(column.entries) == len(index) for column in columns)
    if not fits_its_labels or (table.is_series and len(columns) != 1):
        raise ValueError("a table has one entry for each pair of labels")
    return table.live() if reader.live else table


@differences.register
def _differences(expected: Table, got: Any, rules: Rules, path: Path) -> Iterator[Difference]:
    if not isinstance(got, Table) or got.is_series != expected.is_series:
        yield wrong_type(expected, got, path)
        return
    in_shape = _difference_in_shape(expected, got, path)
    if in_shape:
        yield in_shape
        return
    if rules.any_order:
        got = _in_the_order_of(expected, got, rules)
    in_labels = list(_differences_in_labels(expected, got, path))
    yield from in_labels
    if not in_labels:
        yield from _differences_in_cells(expected, got, rules, path)


def _difference_in_shape(expected: Table, got: Table, path: Path) -> Difference | None:
    if len(got.columns) != len(expected.columns):
        words = f"has {counted(len(got.columns), 'column')}, not {len(expected.columns)}"
        return Difference(path, Stage.SHAPE, words + odd_one_out(expected.headings.all(), got.headings.all()))
    if len(got.index) != len(expected.index):
        words = f"has {counted(len(got.index), 'row')}, not {len(expected.index)}"
        return Difference(path, Stage.SHAPE, words + _odd_row_out(expected, got))
    return None


def _odd_row_out(expected: Table, got: Table) -> str:
    if _rows_only_added(expected, got):
        return f": row {_surplus_rows(got, expected)[0]} should not be there"
    if _rows_only_added(got, expected):
        return f": it lacks the expected row {_surplus_rows(expected, got)[0]}"
    if expected.index.only_count():
        return ""
    return odd_one_out(expected.index.all(), got.index.all(), "row ")


def _rows_only_added(shorter: Table, longer: Table) -> bool:
    """Whether one has all the other's rows and more, where labels only count them, as after a wrong filter."""
    are_numbered = shorter.index.only_count() and longer.index.only_count()
    return are_numbered and len(shorter.index) < len(longer.index) and not _surplus_rows(shorter, longer)


def _surplus_rows(table: Table, other: Table) -> list[int]:
    """The places of those that the other table does not have, under any label."""
    contents = [label(row, ROUGH_DIGITS) for row in table.unlabelled_rows()]
    others = [label(row, ROUGH_DIGITS) for row in other.unlabelled_rows()]
    return [place for place, partner in enumerate(places_of_equals(contents, others)) if partner is None]


def _in_the_order_of(expected: Table, got: Table, rules: Rules) -> Table:
    """With its columns and rows moved to where their likes stand in the right table."""
    places = places_like(expected.headings.all(), got.headings.all(), Rules())
    got = replace(got, headings=got.headings.at(places), columns=[got.columns[place] for place in places])
    if expected.index.only_count() and got.index.only_count():  # then a label is just a place, and does not move
        places = places_like(expected.unlabelled_rows(), got.unlabelled_rows(), rules)
        index = got.index
    else:
        places = places_like(expected.rows(), got.rows(), rules)
        index = got.index.at(places)
    return replace(got, index=index, columns=[column.at(places) for column in got.columns])


def _differences_in_labels(expected: Table, got: Table, path: Path) -> Iterator[Difference]:
    if not expected.is_series:
        yield from _differences_in(expected.headings, got.headings, "columns", path)
    yield from _differences_in(expected.index, got.index, "row labels", path)


def _differences_in(expected: Labels, got: Labels, noun: str, path: Path) -> Iterator[Difference]:
    if expected.only_count() and got.only_count():
        return
    right = [label(one) for one in expected.all()]
    found = [label(one) for one in got.all()]
    if found == right:
        return
    if expected.only_count():
        yield Difference(path, Stage.LABELS, f"has the {noun} {as_text(got.all())}, which should count up from 0")
    elif sorted(found) == sorted(right):
        yield Difference(path, Stage.ORDER, f"has the right {noun}, in another order")
    else:
        words = f"does not have the right {noun}" + odd_one_out(expected.all(), got.all())
        yield Difference(path, Stage.LABELS, words)


def _differences_in_cells(expected: Table, got: Table, rules: Rules, path: Path) -> Iterator[Difference]:
    for heading, right, column in zip(expected.headings.all(), expected.columns, got.columns, strict=True):
        wrong = column.wrong_rows(right, rules)
        if not wrong.any():
            continue
        row = [int(wrong.argmax())]
        [cell] = column.at(row).cells()
        [right_cell] = right.at(row).cells()
        [row_label] = got.index.at(row).all()
        place = path if expected.is_series else (*path, step_to(heading))
        if cell is not None and right_cell is not None and _is_of_another_type(right_cell, cell):
            yield Difference(place, Stage.TYPE, f"holds {in_words(cell)} where it should hold {in_words(right_cell)}")
        else:
            words = f"has {_cell_in_words(cell)} in row {as_text(row_label)}, not {_cell_in_words(right_cell)}"
            yield Difference(place, Stage.VALUE, words)


def _is_of_another_type(expected: Any, got: Any) -> bool:
    return any(found.stage == Stage.TYPE and not found.path for found in differences(expected, got, Rules(), ()))


def _cell_in_words(cell: Any) -> str:
    return "a missing value" if cell is None else as_text(cell)


@label.register
def _label(value: Table, digits: int = LABEL_DIGITS) -> Label:
    headings = [] if value.is_series else value.headings.all()
    return "table", label([headings, value.rows()], digits)


@numbers_in.register
def _numbers_in(value: Table) -> Array | None:
    numbers = numbers_in([column.entries for column in value.columns])
    if numbers is None:
        return None
    return numbers[0] if value.is_series else np.transpose(numbers)


@items_in.register
def _items_in(value: Table) -> list[Any] | None:
    return items_in(value.columns[0].entries) if value.is_series else None


@fields_of.register
def _fields_of(value: Table) -> dict[str, Any]:
    if value.is_series:
        return {}
    pairs = zip(value.headings.all(), value.columns, strict=True)
    return {step_to(heading): column.entries for heading, column in pairs}


@in_words.register
def _in_words(value: Table) -> str:
    return "a Series" if value.is_series else "a DataFrame"


@as_text.register
def _as_text(value: Table) -> str:
    return f"{in_words(value)} of {counted(len(value.index), 'row')}"


@as_code.register
def _as_code(value: Table) -> str:
    index = "" if value.index.only_count() else f", index={value.index.code()}"
    if value.is_series:
        return f"pd.Series({value.columns[0].code()}{index}, name={as_code(value.headings.all()[0])})"
    columns = []
    for heading, column in zip(value.headings.all(), value.columns, strict=True):
        columns.append(f"{as_code(heading)}: {column.code()}")
    return f"pd.DataFrame({{{', '.join(columns)}}}{index})"


@grids.register
def _grids(value: Table, name: str, other: Any, rules: Rules) -> list[Grid]:
    wrong = set()
    if isinstance(other, Table) and other is not value and other.is_series == value.is_series:
        wrong = _wrong_cells(value, other, rules)
    height, width = value.shape
    shown = rows_to_show(height, [row for row, _ in wrong if row != HEADINGS])
    columns = value.columns[:MAX_COLUMNS_SHOWN]

    top_row = ["", *value.headings.texts(range(len(columns)))]
    if value.is_series:
        top_row = ["", "value"]  # its name never counts, so two that stand side by side get the same heading
    grid = Grid(name, [top_row], has_labels=True)
    for texts in zip(value.index.texts(shown), *(column.texts(shown) for column in columns), strict=True):
        grid.rows.append(list(texts))
    for place, row in enumerate([HEADINGS, *shown]):
        for column in range(len(top_row)):
            if (row, column) in wrong:
                grid.marked.append([place, column])

    if width > MAX_COLUMNS_SHOWN:
        grid.name = f"{name}, part of {counted(height, 'row')} by {width:,} columns"
    elif len(shown) < height:
        grid.name = f"{name}, some of its {height:,} rows"
    return [grid]


def _wrong_cells(value: Table, other: Table, rules: Rules) -> set[tuple[int, int]]:
    """Each row and column, where column 0 is the labels. Cells are paired by their labels."""
    if _rows_only_added(other, value) or _rows_only_added(value, other):
        return {(row, column) for row in _surplus_rows(value, other) for column in range(len(value.columns) + 1)}
    if rules.any_order and value.shape == other.shape:
        other = _in_the_order_of(value, other, rules)
    columns = [0] if value.is_series else places_of_equals(value.headings.all(), other.headings.all())
    rows = places_of_equals(value.index.all(), other.index.all())
    other_rows = other.rows()
    wrong = {(HEADINGS, column + 1) for column, partner in enumerate(columns) if partner is None}
    for row, cells in enumerate(value.rows()):
        partner_row = rows[row]
        if partner_row is None:
            wrong.add((row, 0))
            continue
        for column, partner in enumerate(columns):
            if partner is not None and differ(other_rows[partner_row][partner + 1], cells[column + 1], rules):
                wrong.add((row, column + 1))
    return wrong
