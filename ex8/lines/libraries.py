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
    ("floor", "ceil"),
    ("log", "log2", "log10", "exp"),
    ("sum", "cumsum", "prod"),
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
    "array": ["dtype=float"],
    "zeros_like": ["dtype=float"],
    "sort_values": ["ascending=False"],
    "rank": ["ascending=False", "method='min'", "method='dense'"],
    "reset_index": ["drop=True"],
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
# By the kind of value that an exercise works on, what may be missing round a piece of a line.
LEFT_OUT = {
    "numbers": ["_ ** 2", "_ / 2", "_ * 2", "-_", "_ * 1.0", "_ == 1", "1 - _", "_ + 1", "_ - 1", "abs(_)", "_ ** 0.5"],
    "arrays": ["_.T", "_.copy()", "_.sum()", "_.diagonal()", "_[1:]", "_[::-1]", "_.ravel()", "_[:, None]"],
    "tables": ["_.reset_index(drop=True)", "_.fillna(0)", "_.dropna()", "_.copy()", "_.sort_index()", "_.str.strip()"],
    "text": ["_.lower()", "_.strip()"],
    "containers": ["sorted(_)", "_[::-1]", "list(_)", "set(_)", "_.copy()"],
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


def _with_option(call: ast.Call, option: str, remark: str) -> Iterator[Variant]:
    """Nothing, if the call has it already."""
    added = [node for node in ast.walk(ast.parse(f"f({option})")) if isinstance(node, ast.keyword)]
    if not {keyword.arg for keyword in added} & {keyword.arg for keyword in call.keywords}:
        yield Variant(remark, copy_with(call, keywords=[*call.keywords, *added]))
