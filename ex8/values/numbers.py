"""Numbers, and when two are near enough. Whole numbers must be equal, and floats within a tolerance."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ex8.parts import Array
from ex8.values.generic import (
    LABEL_DIGITS,
    TAG,
    Difference,
    Json,
    Label,
    Path,
    Reader,
    Rules,
    as_code,
    as_text,
    decodes,
    differences,
    encode,
    in_words,
    label,
    numbers_in,
    wrong_type,
    wrong_value,
)
from ex8.values.limits import Budget

RELATIVE_TOLERANCE = 1e-6
ABSOLUTE_TOLERANCE = 1e-9
EDGE_TOLERANCE = 1e-5  # of each entry itself, so that a tiny one cannot hide behind a huge one
ROUNDING = 1e-12  # of the largest entry: what arithmetic may leave in place of a 0
LARGEST_WHOLE = 1e12  # far above this, any float is a whole number
LARGEST_COUNT = 2**24  # above this, any float in single precision is
SHORT = 100  # entries, up to which plain Python is quicker than NumPy
SHORT_INT_BITS = 63
MAX_BITS_SHOWN = 2000
NUMBER_TYPES = (bool, int, float, complex)


def tolerance(expected: Array, share: float = RELATIVE_TOLERANCE) -> float:
    """How far any entry may be off. It grows with the largest finite entry."""
    return ABSOLUTE_TOLERANCE + share * _largest(expected)


def _largest(numbers: Array) -> float:
    if numbers.size <= SHORT:
        return max(filter(math.isfinite, map(abs, numbers.ravel().tolist())), default=0)
    return float(np.abs(numbers[np.isfinite(numbers)]).max(initial=0))


def differing(got: Array, expected: Array, within: float | Array) -> Array:
    """Which entries are further apart than that, for two arrays of one shape. NaN differs from everything."""
    return ~(abs(got - expected) <= within)


def wrong_entries(expected: Array, got: Array, rules: Rules) -> Array:
    """True at each entry that is not right, for two arrays of numbers that have one shape."""
    if expected.dtype.kind in "biu":
        return _wrong_whole_numbers(expected, got)
    unequal = np.asarray(got != expected)
    if not np.count_nonzero(unequal):  # as is usual, and then there is no tolerance to work out
        return unequal
    within = _allowed_error(expected, rules) + rules.within
    wrong = differing(got, expected, within)
    if np.count_nonzero(wrong):  # where NaN or infinity is the right answer, it is right
        wrong = wrong & unequal & ~(np.isnan(got) & np.isnan(expected))
    may_hide_a_count = not (rules.tolerance or rules.within) and (rules.each_entry or within >= 1)
    if may_hide_a_count:  # pandas turns counts into floats, and 2,000,001 is still not 2,000,000
        wrong = wrong | (_is_a_count(expected) & _is_a_count(got) & unequal)
    return wrong


def _is_a_count(numbers: Array) -> Array:
    return (numbers == np.rint(numbers + 0.0)) & (abs(numbers) < LARGEST_COUNT)


def _wrong_whole_numbers(expected: Array, got: Array) -> Array:
    if got.dtype.kind in "biu":
        return np.asarray(got != expected)
    return differing(got.astype(complex), expected, ABSOLUTE_TOLERANCE)  # 0.1 * 30 is 3


def _allowed_error(expected: Array, rules: Rules) -> float | Array:
    if not rules.each_entry:
        return tolerance(expected, rules.tolerance or RELATIVE_TOLERANCE)
    sizes = np.where(np.isfinite(expected), np.abs(expected), 0)
    at_zero = ROUNDING * (_largest(expected) or 1)
    return np.where(expected == 0, at_zero, (rules.tolerance or EDGE_TOLERANCE) * sizes)


@encode.register
def _encode_bool(value: bool, budget: Budget) -> Json:
    return value


@encode.register
def _encode_int(value: int, budget: Budget) -> Json:
    if value.bit_length() <= SHORT_INT_BITS:
        return int(value)
    budget.spend(value.bit_length() // SHORT_INT_BITS)
    return {TAG: "int", "hex": hex(value)}


@encode.register
def _encode_float(value: float, budget: Budget) -> Json:
    if math.isfinite(value):
        return float(value)
    return {TAG: "float", "text": str(float(value))}


@encode.register
def _encode_complex(value: complex, budget: Budget) -> Json:
    return {TAG: "complex", "parts": [str(float(value.real)), str(float(value.imag))]}


@encode.register(np.bool_)
@encode.register(np.number)
def _encode_numpy_number(value: Any, budget: Budget) -> Json:
    python_type = {"b": bool, "i": int, "u": int, "f": float, "c": complex}[value.dtype.kind]
    return encode(python_type(value), budget)


@decodes("int")
def _decode_int(data: Json, reader: Reader) -> int:
    return int(data["hex"], 16)


@decodes("float")
def _decode_float(data: Json, reader: Reader) -> float:
    return float(data["text"])


@decodes("complex")
def _decode_complex(data: Json, reader: Reader) -> complex:
    real, imaginary = data["parts"]
    return complex(float(real), float(imaginary))


@differences.register(int)
@differences.register(float)
@differences.register(complex)
def _differences(expected: Any, got: Any, rules: Rules, path: Path) -> Iterator[Difference]:
    if isinstance(got, (np.ndarray, np.generic)) and got.ndim == 0:
        got = got.item()
    if not isinstance(got, NUMBER_TYPES):
        yield wrong_type(expected, got, path)
    elif got != expected and not _is_near(expected, got, rules):
        yield wrong_value(expected, got, path)


def _is_near(expected: Any, got: Any, rules: Rules) -> bool:
    if isinstance(expected, int) and (isinstance(got, int) or abs(expected) >= LARGEST_WHOLE):
        return False
    try:
        as_float = got + 0.0
    except OverflowError:
        return False
    return not wrong_entries(np.asarray(expected), np.asarray(as_float), rules)


@label.register(int)
def _whole_label(value: int, digits: int = LABEL_DIGITS) -> Label:
    return "number", int(value)


@label.register
def _float_label(value: float, digits: int = LABEL_DIGITS) -> Label:
    if math.isnan(value):
        return label(None)  # pandas has both for a missing label
    if value.is_integer() and abs(value) < LARGEST_WHOLE:
        return "number", value
    return "number", float(f"{value:.{digits}g}")


@numbers_in.register(int)
@numbers_in.register(float)
@numbers_in.register(complex)
@numbers_in.register(np.number)
@numbers_in.register(np.bool_)
def _numbers_in(value: Any) -> Array | None:
    array = np.asarray(value)
    if array.dtype == object:  # too long for NumPy
        return None
    return array


@in_words.register(int)
@in_words.register(float)
@in_words.register(complex)
def _in_words(value: Any) -> str:
    if isinstance(value, bool):
        return "a boolean"
    return "a single number"


@as_code.register
def _int_as_code(value: int) -> str:
    if value.bit_length() > MAX_BITS_SHOWN:  # Python refuses to write such a number in decimal
        return hex(value)
    return repr(value)


@as_code.register
def _float_as_code(value: float) -> str:
    if math.isfinite(value):
        return repr(float(value))
    return f"float('{value}')"


@as_text.register
def _float_as_text(value: float) -> str:
    if value.is_integer() and abs(value) < LARGEST_WHOLE:
        return str(int(value))
    return f"{value:.7g}"
