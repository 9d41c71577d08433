"""None, text and dates. They compare exactly."""

import datetime as dt
import importlib
from collections.abc import Iterator
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from ex8.english import clipped
from ex8.values.generic import (
    LABEL_DIGITS,
    MAX_TEXT_SHOWN,
    TAG,
    Difference,
    Json,
    Label,
    Path,
    Reader,
    Rules,
    Stage,
    as_code,
    as_text,
    decodes,
    differences,
    encode,
    in_words,
    label,
    wrong_type,
    wrong_value,
)
from ex8.values.limits import CHARACTERS_IN_AN_ENTRY, Budget

SHOWN_BEFORE = 20  # characters, before the first that differs in a long text


@encode.register(type(None))
def _encode_none(value: None, budget: Budget) -> Json:
    return None


# Text


@encode.register
def _encode_text(value: str, budget: Budget) -> Json:
    budget.spend(len(value) // CHARACTERS_IN_AN_ENTRY)
    try:
        return value.encode().decode()  # a plain str, whatever its class was
    except UnicodeEncodeError:  # half of a character, which JSON cannot carry
        return {TAG: "broken text", "hex": value.encode(errors="surrogatepass").hex()}


@decodes("broken text")
def _decode_broken_text(data: Json, reader: Reader) -> str:
    return bytes.fromhex(data["hex"]).decode(errors="surrogatepass")


@encode.register
def _encode_bytes(value: bytes, budget: Budget) -> Json:
    budget.spend(len(value) // CHARACTERS_IN_AN_ENTRY)
    return {TAG: "bytes", "hex": bytes(value).hex()}


@decodes("bytes")
def _decode_bytes(data: Json, reader: Reader) -> bytes:
    return bytes.fromhex(data["hex"])


@differences.register
def _text_differences(expected: str, got: Any, rules: Rules, path: Path) -> Iterator[Difference]:
    if not isinstance(got, str):
        yield wrong_type(expected, got, path)
    elif got != expected:
        yield _wrong_text(expected, got, path)


def _wrong_text(expected: str, got: str, path: Path) -> Difference:
    if max(len(expected), len(got)) < MAX_TEXT_SHOWN:
        return wrong_value(expected, got, path)
    same = 0
    while same < min(len(expected), len(got)) and got[same] == expected[same]:
        same += 1
    start = max(0, same - SHOWN_BEFORE)
    words = f"has {as_text(got[start:])} from character {start}, not {as_text(expected[start:])}"
    return Difference(path, Stage.VALUE, words)


@in_words.register
def _text_in_words(value: str) -> str:
    return "text"


@in_words.register
def _bytes_in_words(value: bytes) -> str:
    return "bytes"


@as_text.register
def _text_as_text(value: str) -> str:
    return clipped(repr(value[:MAX_TEXT_SHOWN]), MAX_TEXT_SHOWN)


# Dates and times


class Timestamp(dt.datetime):
    """Stands for one of pandas', where there is no pandas."""


@encode.register
def _encode_date(value: dt.date, budget: Budget) -> Json:
    return {TAG: "date", "iso": value.isoformat()}


@encode.register
def _encode_datetime(value: dt.datetime, budget: Budget) -> Json:
    if value != value:  # pandas' NaT
        return None
    zone = getattr(value.tzinfo, "key", None)
    return {TAG: "datetime", "iso": dt.datetime.isoformat(value), "zone": zone, "pandas": _is_from_pandas(value)}


@encode.register
def _encode_time(value: dt.time, budget: Budget) -> Json:
    return {TAG: "time", "iso": value.isoformat()}


@encode.register
def _encode_duration(value: dt.timedelta, budget: Budget) -> Json:
    return {TAG: "duration", "parts": [value.days, value.seconds, value.microseconds]}


@encode.register(np.datetime64)
@encode.register(np.timedelta64)
def _encode_numpy_time(value: Any, budget: Budget) -> Json:
    return encode(python_times(np.asarray(value)).item(), budget)


def python_times(times: Any) -> Any:
    """An array of NumPy's dates or durations as one of Python's, which go down to microseconds."""
    unit, _ = np.datetime_data(times.dtype)
    if unit in ("ns", "ps", "fs", "as"):
        times = times.astype(f"{times.dtype.kind}8[us]")
    return times.astype(object)


def _is_from_pandas(value: Any) -> bool:
    return isinstance(value, Timestamp) or type(value).__module__.startswith("pandas")


@decodes("date")
def _decode_date(data: Json, reader: Reader) -> dt.date:
    return dt.date.fromisoformat(data["iso"])


@decodes("datetime")
def _decode_datetime(data: Json, reader: Reader) -> dt.datetime:
    moment = dt.datetime.fromisoformat(data["iso"])
    if reader.live and data["zone"]:
        moment = moment.astimezone(ZoneInfo(data["zone"]))
    if reader.live and data["pandas"]:
        return importlib.import_module("pandas").Timestamp(moment)
    if data["pandas"]:
        return Timestamp.fromisoformat(data["iso"])
    return moment


@decodes("time")
def _decode_time(data: Json, reader: Reader) -> dt.time:
    return dt.time.fromisoformat(data["iso"])


@decodes("duration")
def _decode_duration(data: Json, reader: Reader) -> dt.timedelta:
    return dt.timedelta(*data["parts"])


@differences.register
def _date_differences(expected: dt.date, got: Any, rules: Rules, path: Path) -> Iterator[Difference]:
    if not isinstance(got, dt.date):
        yield wrong_type(expected, got, path)
    elif label(got) != label(expected):
        yield wrong_value(expected, got, path)


@label.register
def _date_label(value: dt.date, digits: int = LABEL_DIGITS) -> Label:
    """A date is its midnight, as in pandas. Times in two zones are the same if they are the same moment."""
    if not isinstance(value, dt.datetime):
        value = dt.datetime(value.year, value.month, value.day)
    if value.tzinfo:
        return "moment", value.timestamp()
    return "date", value.isoformat()


@in_words.register
def _date_in_words(value: dt.date) -> str:
    return "a date"


@in_words.register
def _time_in_words(value: dt.time) -> str:
    return "a time of day"


@in_words.register
def _duration_in_words(value: dt.timedelta) -> str:
    return "a duration"


@as_code.register(dt.date)
@as_code.register(dt.time)
@as_code.register(dt.timedelta)
def _time_as_code(value: Any) -> str:
    if isinstance(value, Timestamp):
        return f"pd.Timestamp({value.isoformat()!r})"
    return repr(value)


@as_text.register(dt.date)
@as_text.register(dt.time)
@as_text.register(dt.timedelta)
def _time_as_text(value: Any) -> str:
    return str(value)
