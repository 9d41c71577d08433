"""Edits of calls: a function that is often taken for another, a default that does not suit, a step that is left out."""

import ast
from collections.abc import Iterator

from ex8.lines.edits import Variant, copy_with, filled

CONFUSED = [
    ("sum", "mean", "median"),
    ("sum", "count", "nunique"),
    ("count", "size"),
    ("min", "max"),
    ("var", "std"),
    ("argmax", "argmin", "nanargmax"),
    ("max", "nanmax", "argmax", "idxmax", "maximum"),
    ("min", "argmin", "idxmin", "minimum"),
    ("maximum", "minimum"),
    ("mean", "nanmean"),
    ("abs", "square", "sqrt"),
    ("zeros", "ones"),
    ("logical_and", "logical_or"),
    ("dot", "multiply", "outer"),
    ("int", "float", "round"),
    ("floor", "ceil", "round"),
    ("log", "log2", "log10", "exp"),
    ("sum", "cumsum", "prod"),
    ("cumsum", "cumprod"),
    ("percentile", "quantile", "nanpercentile", "nanquantile"),
    ("median", "nanmedian"),
    ("sort", "argsort", "unique"),
    ("len", "sum"),
    ("any", "all"),
    ("list", "set", "sorted"),
    ("append", "extend"),
    ("pop", "popleft"),
    ("keys", "values", "items"),
    ("union", "intersection", "difference"),
    ("lower", "upper", "title", "capitalize"),
    ("strip", "lstrip", "rstrip"),
    ("startswith", "endswith"),
    ("isalpha", "isalnum", "isdigit"),
    ("isna", "notna"),
    ("ffill", "bfill", "interpolate"),
    ("head", "tail"),
    ("nlargest", "nsmallest"),
    ("diff", "pct_change", "shift"),
    ("pivot", "pivot_table"),
    ("left", "right", "inner", "outer"),
    ("first", "last"),
    ("find", "rfind"),
    ("split", "rsplit"),
]
TAKE_AN_AXIS = {"sum", "mean", "var", "std", "min", "max", "argmin", "argmax", "average", "norm", "median", "argsort"}
# By function, the options that beginners forget. COLUMN stands for each text that the code or the case has.
OPTIONS = {
    "var": ["ddof=0", "ddof=1"],
    "std": ["ddof=0", "ddof=1"],
    "cov": ["ddof=0", "rowvar=False"],
    "sorted": ["reverse=True"],
    "sort": ["reverse=True"],
    "delete": ["axis=0"],
    "concatenate": ["axis=1"],
    "stack": ["axis=1"],
    "duplicated": ["keep='last'"],
    "enumerate": ["start=1"],
    "split": ["maxsplit=1"],
    "array": ["dtype=float"],
    "zeros": ["dtype=int"],
    "zeros_like": ["dtype=float"],
    "sort_values": ["ascending=False"],
    "rank": ["ascending=False", "method='min'", "method='dense'"],
    "reset_index": ["drop=True"],
    "rename": ["axis=1"],
    "clip": ["lower=0"],
    "merge": ["how='left'", "how='outer'"],
    "pivot_table": ["aggfunc='sum'", "fill_value=0"],
    "unstack": ["fill_value=0"],
    "rolling": ["min_periods=1", "center=True"],
    "value_counts": ["normalize=True", "dropna=False"],
    "groupby": ["as_index=False", "dropna=False"],
    "dropna": ["subset=[COLUMN]"],
    "drop_duplicates": ["subset=[COLUMN]", "keep='last'"],
    "to_datetime": ["dayfirst=True", "errors='coerce'"],
    "to_numeric": ["errors='coerce'"],
    "cut": ["right=False", "include_lowest=True"],
}
SO_FAR = {"max": "np.maximum.accumulate(_)", "min": "np.minimum.accumulate(_)"}
_ARITHMETIC = ["_ ** 2", "_ / 2", "_ * 2", "-_", "1 - _", "_ + 1", "_ - 1", "abs(_)", "_ ** 0.5", "_ * 1.0"]
_ON_ARRAYS = ["_.copy()", "_.sum()", "_[1:]", "_[::-1]", "_ == 1"]
_ON_TABLES = ["_.reset_index(drop=True)", "_.fillna(0)", "_.dropna()", "_.copy()", "_.sort_index()"]
# By the kind of a value, what is often missing round it.
LEFT_OUT = {
    "number": [*_ARITHMETIC, "max(_, 0)"],
    "truth": ["not _"],
    "vector": [*_ARITHMETIC, *_ON_ARRAYS, "_[:, None]"],
    "matrix": [*_ARITHMETIC, *_ON_ARRAYS, "_.T", "_.diagonal()", "_.ravel()"],
    "series": [*_ON_TABLES, "_.str.strip()", "_.str.lower()", "_.clip(lower=0)", "_.abs()", "_.dt.days"],
    "table": [*_ON_TABLES, "_.squeeze(axis=1)"],
    "text": ["_.lower()", "_.strip()", "int(_)"],
    "list": ["sorted(_)", "_[::-1]", "list(_)", "set(_)", "''.join(_)", "_[0]"],
    "dict": ["sorted(_)", "_.copy()", "list(_.items())", "_.values()"],
    "set": ["sorted(_)", "_.copy()"],
    "other": ["list(_)", "_()"],
}
_FUNCTIONS = [
    "np.maximum(_, 0)",
    "np.log(_)",
    "np.exp(_)",
    "np.tanh(_)",
    "1 / _",
    "_ * 100",
    "_ / 100",
    "2 * _ - 1",
    "1 / (1 + np.exp(-_))",
]
_RARELY_ON_ARRAYS = [
    "_.mean()",
    "_[:-1]",
    "np.unique(_)",
    "np.sort(_)",
    "(lambda x: x - x.mean(axis=0))(_)",
    "(lambda x: np.where(x == 0, 1, x))(_)",
    "(lambda x: x[x > 0])(_)",
    "(lambda x: np.concatenate([0 * x[:1], x[1:]]))(_)",
    "(lambda x: x / x.sum(axis=-1, keepdims=True))(_)",
]
# The same for what is missing less often.
RARELY_LEFT_OUT = {
    "number": [*_FUNCTIONS, "int(_)", "np.nan_to_num(_)"],
    "vector": [*_FUNCTIONS, *_RARELY_ON_ARRAYS, "np.cumsum(_)"],
    "matrix": [*_FUNCTIONS, *_RARELY_ON_ARRAYS, "_[:, ::-1]", "_.sum(axis=0)", "_.sum(axis=1)"],
    "series": [
        "_.sort_values()",
        "_.drop_duplicates()",
        "_.astype(int)",
        "_ * 100",
        "_ + 1",
        "_.str.title()",
        "(lambda x: x[x > 0])(_)",
    ],
    "table": ["_.drop_duplicates()", "_.reset_index()", "_.T"],
    "text": ["_.upper()", "_.split()", "[_]", "float(_)", "_[::-1]"],
    "list": [
        "sorted(set(_))",
        "len(_)",
        "sum(_)",
        "_[1]",
        "sorted(_, reverse=True)",
        "_[1:]",
        "_[:-1]",
        "list(filter(None, _))",
        "np.array(_)",
        "np.array(_) + 1",
    ],
    "dict": ["{key: sorted(items) for key, items in _.items()}", "{key: item for key, item in _.items() if item}"],
    "set": ["len(_)"],
}


def other_functions(call: ast.Call, name: str) -> Iterator[Variant]:
    for other in _confused_with(name):
        if isinstance(call.func, ast.Name):
            function = copy_with(call.func, id=other)
        else:
            function = copy_with(call.func, attr=other)
        yield Variant(f"Look at what `{name}` computes.", copy_with(call, func=function))


def other_names(text: str) -> Iterator[Variant]:
    """For a function or a choice that is named in text, as in `agg("mean")`."""
    for other in _confused_with(text):
        yield Variant(f"Look at the `{text!r}`.", ast.Constant(other))


def _confused_with(name: str) -> list[str]:
    others: list[str] = []
    for group in CONFUSED:
        if name in group:
            others += [other for other in group if other != name and other not in others]
    return others


def other_options(node: ast.AST, texts: list[str]) -> Iterator[Variant]:
    """The right function, with a default that does not suit."""
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            for option in _options_of(name, texts):
                yield from _with_option(node, option, f"Look at what `{name}` does unless it is told otherwise.")
            yield from _other_axes(node, name)
            if name == "pop" and not node.args:
                yield Variant("Look at which item `pop` takes.", copy_with(node, args=[ast.Constant(0)]))


def _options_of(name: str, texts: list[str]) -> Iterator[str]:
    for option in OPTIONS.get(name, []):
        if "COLUMN" in option:
            yield from (option.replace("COLUMN", repr(text)) for text in texts)
        else:
            yield option


def _other_axes(call: ast.Call, name: str) -> Iterator[Variant]:
    remark = f"Look at which entries `{name}` takes together."
    if name in TAKE_AN_AXIS and isinstance(call.func, ast.Attribute):
        for option in ("axis=0", "axis=1", "keepdims=True", "axis=0, keepdims=True", "axis=1, keepdims=True"):
            yield from _with_option(call, option, remark)
    elif name == "sum" and call.args:  # Python's sum adds up only the rows of a matrix
        yield Variant(remark, filled("sum(sum(_))", call.args[0]))
    if name in SO_FAR and len(call.args) == 1:
        yield Variant(remark, filled(SO_FAR[name], call.args[0]))


def _with_option(call: ast.Call, option: str, remark: str) -> Iterator[Variant]:
    """Nothing, if the call has it already."""
    added = [node for node in ast.walk(ast.parse(f"f({option})")) if isinstance(node, ast.keyword)]
    if not {keyword.arg for keyword in added} & {keyword.arg for keyword in call.keywords}:
        yield Variant(remark, copy_with(call, keywords=[*call.keywords, *added]))
