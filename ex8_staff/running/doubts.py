"""Tells an error that this machine may have caused from one that the student would have seen too."""

import importlib.util
import platform
import re
import sys

import numpy as np

from ex8.calling.answers import Failure
from ex8.calling.attempt import describe
from ex8.diagnosis.failures import NOT_SURELY_WRONG
from ex8.english import clipped

# At home there may be a package, a file, a network or memory that there is not here.
WANT_OF_SOMETHING = (ImportError, OSError, MemoryError)

# Names that only some of NumPy 1.24 to 2.6, Python 3.10 to 3.14, or pandas 2 and 3 have.
# older_numpy.py gives back the usual ones.
METHODS_OF_SOME_ARRAYS = "device itemset mT newbyteorder ptp to_device tostring"
METHODS_OF_SOME_TABLES = "backfill bool first last pad swapaxes"  # pandas 2 has them, and pandas 3 does not
IN_SOME_VERSIONS = {
    "numpy": """
        AxisError ComplexWarning DataSource RankWarning VisibleDeprecationWarning acos acosh asin asinh astype atan
        atan2 atanh bitwise_count bitwise_invert bitwise_left_shift bitwise_right_shift cast chararray clongfloat
        compat core cumulative_prod cumulative_sum disp dtypes exceptions fastCopyAndTranspose find_common_type fix
        isdtype issctype issubclass_ issubsctype long longcomplex matrix_transpose matvec maximum_sctype minmax msort
        nbytes obj2sctype permute_dims pow recfromcsv recfromtxt safe_eval sctypes singlecomplex strings top_k typing
        ulong unique_all unique_counts unique_inverse unique_values unstack vecdot vecmat
    """,
    "numpy.linalg": """
        cross diagonal linalg matmul matrix_norm matrix_transpose outer svdvals tensordot trace vecdot vector_norm
    """,
    "numpy.ndarray": METHODS_OF_SOME_ARRAYS,
    "numpy.float64": METHODS_OF_SOME_ARRAYS,
    "numpy.int64": METHODS_OF_SOME_ARRAYS,
    "pandas": "value_counts",
    "DataFrame": f"{METHODS_OF_SOME_TABLES} applymap",
    "Series": f"{METHODS_OF_SOME_TABLES} ravel view",
    "DataFrameGroupBy": "fillna",
    "SeriesGroupBy": "fillna",
    "math": "cbrt exp2 fma sumprod",
    "itertools": "batched",
    "functools": "Placeholder",
    "heapq": "heapify_max heappop_max heappush_max heappushpop_max heapreplace_max",
    "operator": "call is_none is_not_none",
    "statistics": "kde kde_random",
    "random": "binomialvariate",
    "copy": "replace",
    "contextlib": "chdir",
    "datetime": "UTC",
    "enum": "ReprEnum StrEnum member nonmember verify",
    "typing": "Never NotRequired Required Self TypeAliasType TypeVarTuple Unpack assert_never assert_type override",
    "warnings": "deprecated",
    "int": "is_integer",
    "float": "from_number",
}
# These packages once had most of NumPy's names as well.
ONCE_LIKE_NUMPY = ("scipy", "numpy.lib")
NO_ATTRIBUTE = re.compile(r"'([\w.]+)'(?: object)? has no attribute '(\w+)'")

# What only some versions say, and what a library says when it meets a wall.
TELLING_MESSAGES = [
    r"was removed (in|from) .*NumPy",
    r"Unable to avoid copy",
    r"truth value of an empty array",
    r"Calling nonzero on 0d arrays",
    r"arrays to stack must be passed as a \"sequence\"",
    r"Python integer -?\d+ out of bounds for",
    r"data type '(float_|complex_|longfloat|cfloat)' not understood",
    r"indices must be integers.*numpy\.bool|'numpy\.bool_?' object cannot be interpreted as an integer",
    r"3-dimensional vectors, but they are",
    r"reshape\(\) got an unexpected keyword argument '(new)?shape'",
    r"(percentile|quantile)\(\) got an unexpected keyword argument '(interpolation|weights)'",
    r"(var|std)\(\) got an unexpected keyword argument '(correction|mean)'",
    r"sort\(\) got an unexpected keyword argument '(stable|descending)'",
    r"corrcoef\(\) got an unexpected keyword argument '(ddof|bias)'",
    r"unique\(\) got an unexpected keyword argument 'sorted'",
    r"asarray\(\) got an unexpected keyword argument 'copy'",
    r"clip\(\) missing . required positional argument",
    r"(fillna|replace)\(\) got an unexpected keyword argument '(method|downcast)'",  # pandas 3, as are the next four
    r"groupby\(\) got an unexpected keyword argument 'axis'",
    r"unexpected keyword argument '(infer_datetime_format|delim_whitespace)'",
    r"Invalid frequency: \d*[AHLMNQSTUY]\b",
    r"invalid error value specified|errors must be one of 'raise', or 'coerce'",
    r"(map|reduce)\(\) takes no keyword arguments",
    r"Population must be a sequence\.  For dicts or sets",
    r"can't start new thread",
    r"cannot cache function",  # Numba, which wants the notebook's cell in a file
]
TELLING_MESSAGE = re.compile("|".join(TELLING_MESSAGES))


def describe_here(error: BaseException) -> Failure:
    """As describe(), but an error that may be this machine's doing is a failure of the kind "machine"."""
    failure = describe(error)
    if failure.error in NOT_SURELY_WRONG:  # these have a separate cause, and go to review as well
        return failure
    if _follows_a_want(error) or _names_what_others_have(failure.message) or TELLING_MESSAGE.search(failure.message):
        return blame_the_machine(failure)
    return failure


def blame_the_machine(failure: Failure) -> Failure:
    """The same failure as one for a person to look at, with the versions that they will want to know."""
    said = clipped(failure.message.partition("\n")[0].rstrip("."), 160)
    versions = f"The grader runs Python {platform.python_version()} and NumPy {np.__version__}, in a sandbox"
    return Failure("machine", f"{said}. {versions}", failure.error, failure.trace)


def _follows_a_want(error: BaseException | None) -> bool:
    """A library may catch such an error, and raise one of its own."""
    seen = []
    while error is not None and error not in seen:
        if isinstance(error, WANT_OF_SOMETHING):
            return True
        seen.append(error)
        error = error.__cause__ or error.__context__
    return False


def _names_what_others_have(message: str) -> bool:
    """Whether it is about a missing attribute that another computer may have."""
    missing = NO_ATTRIBUTE.search(message)
    if not missing:
        return False
    owner, name = missing.groups()
    if name in IN_SOME_VERSIONS.get(owner, "").split():
        return True
    if owner in ONCE_LIKE_NUMPY and name in np.__all__:
        return True
    # A kernel has imported hundreds of modules, so `import urllib` may bring urllib.request with it.
    is_package = owner != "numpy" and hasattr(sys.modules.get(owner), "__path__")
    return is_package and importlib.util.find_spec(f"{owner}.{name}") is not None
