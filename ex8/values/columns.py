"""One column of a table, and a table's labels, as plain values. A missing entry is None or NaN, which are the same."""

import datetime as dt
import importlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ex8.parts import Array
from ex8.values.arrays import NUMERIC, SENT_AS_BYTES, entry_text, of_items, wrong_places
from ex8.values.generic import TAG, Json, Reader, Rules, as_code, as_text, decode, decodes, encode, in_words, items_in
from ex8.values.limits import Budget
from ex8.values.others import FROM_PANDAS

TEXT = "text"  # stands for the type that pandas gives text, which differs between its versions
NAME_OF_A_TYPE = re.compile(r"[A-Za-z]+\d{0,3}(\[[\w, /+:-]{1,50}\])?")


def pandas() -> Any:
    """Imported only for an exercise that uses it."""
    return importlib.import_module("pandas")


@dataclass(frozen=True, eq=False)
class Column:
    entries: Array
    dtype: str  # as pandas names it. It never counts in a comparison.
    categories: "Column | None" = None
    is_ordered: bool = False

    @staticmethod
    def of(column: Any) -> "Column":
        """From a Series or an Index."""
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in SENT_AS_BYTES:
            return Column(column.to_numpy(), str(column.dtype))
        entries = np.array(column.astype(object), object)
        entries[np.asarray(column.isna())] = None
        dtype = str(column.dtype)
        if dtype == "category":
            return Column(entries, dtype, Column.of(column.dtype.categories), bool(column.dtype.ordered))
        if dtype in ("str", "object") and set(map(type, entries)) - {type(None)} == {str}:
            dtype = TEXT
        return Column(entries, dtype)

    def live(self) -> Any:
        """As a Series."""
        entries = self.entries
        if entries.dtype == object:
            entries = [np.nan if entry is None else entry for entry in entries]  # type: ignore[assignment]
        if self.categories:
            kind = pandas().CategoricalDtype(self.categories.live(), self.is_ordered)
            return pandas().Series(entries, dtype=kind)
        return pandas().Series(entries, dtype=None if self.dtype == TEXT else self.dtype)

    def cells(self) -> list[Any]:
        """As Python's own values, with None for each that is missing."""
        cells = []
        for entry in items_in(self.entries) or []:
            is_nan = isinstance(entry, float) and entry != entry
            cells.append(None if is_nan else entry)
        return cells

    def texts(self, rows: Sequence[int]) -> list[str]:
        """Of those rows, as pandas prints them: a missing time is NaT, and times that are all midnight are dates."""
        cells = self.cells()
        missing = "NaT" if self.dtype.startswith(("datetime", "timedelta", "period")) else "NaN"
        texts = [missing if cells[row] is None else entry_text(cells[row]) for row in rows]
        if all(isinstance(cell, dt.datetime) and cell.time() == dt.time.min for cell in cells if cell is not None):
            return [text.removesuffix(" 00:00:00") for text in texts]
        return texts

    def wrong_rows(self, right: "Column", rules: Rules) -> Array:
        """True in each row that is not as in the right column, which is as long."""
        if self.entries.dtype.kind in NUMERIC and right.entries.dtype.kind in NUMERIC:
            return wrong_places(right.entries, self.entries, rules)
        return wrong_places(of_items(right.cells()), of_items(self.cells()), rules)

    def at(self, places: list[int]) -> "Column":
        """Just those rows, in that order."""
        return Column(self.entries[places], self.dtype, self.categories, self.is_ordered)

    def code(self) -> str:
        """What a student would type for it, in a table or an index."""
        cells = self.cells()
        if self.dtype in (TEXT, "int64", "float64", "bool") and any(cell is not None for cell in cells):
            return as_code(cells)
        if self.dtype.startswith(("datetime", "timedelta")):
            cells = [None if cell is None else str(cell) for cell in cells]
        return f"pd.Series({as_code(cells)}, dtype={self.dtype!r}).array"


@encode.register
def _encode_column(value: Column, budget: Budget) -> Json:
    data = {TAG: "column", "entries": encode(value.entries, budget), "dtype": value.dtype}
    if value.categories:
        data |= {"categories": encode(value.categories, budget), "is_ordered": value.is_ordered}
    return data


def decode_column(data: Json, reader: Reader) -> Column:
    entries = decode(data["entries"], reader)
    if entries.ndim != 1:
        raise ValueError("a column has one dimension")
    if "categories" not in data:
        return Column(entries, data["dtype"] if NAME_OF_A_TYPE.fullmatch(data["dtype"]) else "object")
    with reader.inside(0):
        return Column(entries, "category", decode_column(data["categories"], reader), bool(data["is_ordered"]))


@dataclass(frozen=True, eq=False)
class Labels:
    """Of a table's rows, or of its columns. Only the labels themselves count, and not the names of their levels."""

    levels: list[Column]
    names: list[Any]

    @staticmethod
    def of(index: Any) -> "Labels":
        levels = [Column.of(index.get_level_values(level)) for level in range(index.nlevels)]
        return Labels(levels, list(index.names))

    def __len__(self) -> int:
        return len(self.levels[0].entries)

    def live(self) -> Any:
        """As an Index."""
        if self.only_count():
            return pandas().RangeIndex(len(self))
        levels = [level.live() for level in self.levels]
        if len(levels) > 1:
            return pandas().MultiIndex.from_arrays(levels, names=self.names)
        return pandas().Index(levels[0], name=self.names[0], tupleize_cols=False)

    def all(self) -> list[Any]:
        """One for each row. With several levels, each is a tuple."""
        if len(self.levels) == 1:
            return self.levels[0].cells()
        return list(zip(*(level.cells() for level in self.levels), strict=True))

    def texts(self, rows: Sequence[int]) -> list[str]:
        """Of those rows, to show."""
        if len(self.levels) == 1:
            return self.levels[0].texts(rows)
        by_level = [level.texts(rows) for level in self.levels]
        return [f"({', '.join(texts)})" for texts in zip(*by_level, strict=True)]

    def at(self, places: list[int]) -> "Labels":
        """Just those, in that order."""
        return Labels([level.at(places) for level in self.levels], self.names)

    def only_count(self) -> bool:
        """Whether they are just 0, 1, 2 and so on, under no name."""
        entries = self.levels[0].entries
        if self.names != [None] or entries.dtype.kind != "i":
            return False
        return np.array_equal(entries, np.arange(len(entries)))

    def code(self) -> str:
        if len(self.levels) == 1:
            return f"pd.Index({self.levels[0].code()}, name={as_code(self.names[0])})"
        levels = ", ".join(level.code() for level in self.levels)
        return f"pd.MultiIndex.from_arrays([{levels}], names={as_code(self.names)})"


@encode.register
def _encode_labels(value: Labels, budget: Budget) -> Json:
    return {"levels": encode(value.levels, budget), "names": encode(value.names, budget)}


def decode_labels(data: Json, reader: Reader) -> Labels:
    levels = [decode_column(level, reader) for level in data["levels"]]
    names = decode(data["names"], reader)
    if len({len(level.entries) for level in levels}) != 1 or len(names) != len(levels):
        raise ValueError("each level has a name, and all are of one length")
    return Labels(levels, list(names))


# The labels that pd.cut and to_period make.


@dataclass(frozen=True)
class Interval:
    left: Any
    right: Any
    closed: str


@dataclass(frozen=True)
class Period:
    text: str
    frequency: str


FROM_PANDAS["Interval"] = lambda value: Interval(value.left, value.right, value.closed)
FROM_PANDAS["Period"] = lambda value: Period(str(value), value.freqstr)
FROM_PANDAS["Index"] = lambda value: Labels.of(value).all()
FROM_PANDAS["ExtensionArray"] = lambda value: Column.of(pandas().Series(value)).entries


@encode.register
def _encode_interval(value: Interval, budget: Budget) -> Json:
    return {TAG: "interval", "ends": encode([value.left, value.right], budget), "closed": value.closed}


@decodes("interval")
def _decode_interval(data: Json, reader: Reader) -> Any:
    left, right = decode(data["ends"], reader)
    if reader.live:
        return pandas().Interval(left, right, data["closed"])
    hash((left, right))  # raises if an end is a list or an array
    if isinstance(left, int) and isinstance(right, int):  # so that (0, 10] is (0.0, 10.0]
        return Interval(float(left), float(right), str(data["closed"]))
    return Interval(left, right, str(data["closed"]))


@encode.register
def _encode_period(value: Period, budget: Budget) -> Json:
    return {TAG: "period", "text": value.text, "frequency": value.frequency}


@decodes("period")
def _decode_period(data: Json, reader: Reader) -> Any:
    if reader.live:
        return pandas().Period(data["text"], data["frequency"])
    return Period(str(data["text"]), str(data["frequency"]))


@in_words.register(Interval)
@in_words.register(Period)
def _in_words(value: Any) -> str:
    return "an Interval" if isinstance(value, Interval) else "a Period"


@as_code.register
def _interval_as_code(value: Interval) -> str:
    return f"pd.Interval({as_code(value.left)}, {as_code(value.right)}, {value.closed!r})"


@as_code.register
def _period_as_code(value: Period) -> str:
    return f"pd.Period({value.text!r}, {value.frequency!r})"


@as_text.register
def _interval_as_text(value: Interval) -> str:
    opening = "[" if value.closed in ("left", "both") else "("
    closing = "]" if value.closed in ("right", "both") else ")"
    return f"{opening}{as_text(value.left)}, {as_text(value.right)}{closing}"


@as_text.register
def _period_as_text(value: Period) -> str:
    return f"Period({as_text(value.text)})"
