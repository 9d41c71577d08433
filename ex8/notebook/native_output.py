"""Keeps what compiled libraries print out of the cell. LAPACK complains aloud whenever an edit hands it NaN."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager

STANDARD_OUTPUT = 1


@contextmanager
def native_output_dropped() -> Iterator[None]:
    if os.name != "posix":  # only there does a kernel pass such output on
        yield
        return
    flush_all = ctypes.CDLL(None).fflush
    flush_all(None)
    usual = os.dup(STANDARD_OUTPUT)
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), STANDARD_OUTPUT)
    try:
        yield
    finally:
        flush_all(None)
        os.dup2(usual, STANDARD_OUTPUT)
        os.close(usual)
