"""Gives back what NumPy has taken away since 1.24, so that work which is right on Colab is right here."""

import ctypes
import functools
import math
from collections.abc import Callable
from types import GeneratorType
from typing import Any

import numpy as np

__tracebackhide__ = True  # a student's traceback leaves out this file's lines

# Each name that was removed, or is missing from older versions, with the name that does the same.
SYNONYMS = {
    "float_": "float64", "complex_": "complex128", "cfloat": "complex128", "longfloat": "longdouble",
    "string_": "bytes_", "unicode_": "str_", "int0": "intp", "bool8": "bool_",
    "NaN": "nan", "NAN": "nan", "Inf": "inf", "Infinity": "inf", "infty": "inf", "PINF": "inf",
    "product": "prod", "cumproduct": "cumprod", "alltrue": "all", "sometrue": "any", "round_": "round",
    "mat": "asmatrix", "row_stack": "vstack", "trapz": "trapezoid", "trapezoid": "trapz", "concat": "concatenate",
}  # fmt: skip
# `from numpy import *` never brought these.
FROM_PYTHON = {"float": float, "int": int, "bool": bool, "complex": complex, "object": object, "str": str, "math": math}
# `from numpy import *` replaces these built-in functions in NumPy 2, and leaves them alone in NumPy 1.
SHADOWED_BUILTINS = {"abs", "max", "min", "round"}

# CPython's own layout: where a type keeps its flags, and the flag that forbids changes to it.
FLAGS_OFFSET = 21 * ctypes.sizeof(ctypes.c_void_p)
IMMUTABLE = 1 << 8


def install() -> None:
    """Only for a process that runs student code and nothing else."""
    for name, value in (_removed_names() | FROM_PYTHON).items():
        vars(np).setdefault(name, value)
    _let_sum_take_a_generator()
    for name in ("__float__", "__int__", "__complex__"):
        _set_on_arrays(name, _accepting_one_entry(getattr(np.ndarray, name)))
    _set_on_arrays("ptp", lambda array, *arguments, **options: np.ptp(np.asarray(array), *arguments, **options))


def swap_star_import() -> None:
    """Make `from numpy import *` bring what it does in the other major version of NumPy."""
    vars(np)["__all__"] = sorted({*np.__all__, *_removed_names()} ^ SHADOWED_BUILTINS)


def _removed_names() -> dict[str, Any]:
    names = {name: vars(np)[synonym] for name, synonym in SYNONYMS.items() if synonym in vars(np)}
    return names | {"NINF": -np.inf, "PZERO": 0.0, "NZERO": -0.0, "asfarray": _asfarray, "in1d": _in1d}


def _asfarray(a: Any, dtype: Any = float) -> Any:
    return np.asarray(a, dtype if np.issubdtype(dtype, np.inexact) else float)


def _in1d(*arguments: Any, **options: Any) -> Any:
    return np.isin(*arguments, **options).ravel()


def _let_sum_take_a_generator() -> None:
    numpy_sum = np.sum

    @functools.wraps(numpy_sum)
    def lenient_sum(a: Any, *arguments: Any, **options: Any) -> Any:
        if isinstance(a, GeneratorType):
            return sum(a)  # as NumPy did before 2.4, whatever the axis
        return numpy_sum(a, *arguments, **options)

    vars(np)["sum"] = lenient_sum


def _accepting_one_entry(convert: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Before NumPy 2.4, an array of any shape with one entry could stand for a number."""

    def converted(array: Any) -> Any:
        if array.size == 1:
            return convert(np.asarray(array).reshape(()))
        return convert(array)

    return converted


def _set_on_arrays(name: str, method: Callable[..., Any]) -> None:
    """float(a), math.sqrt(a) and out[k] = a all ask the array's type, which Python keeps locked."""
    flags = ctypes.c_ulong.from_address(id(np.ndarray) + FLAGS_OFFSET)
    if flags.value != np.ndarray.__flags__:  # an unusual build of Python. Such work then goes to review.
        return
    flags.value &= ~IMMUTABLE
    setattr(np.ndarray, name, method)
    flags.value |= IMMUTABLE
