"""Explains calls that gave no results."""

import datetime
import re

from ex8.calling.answers import Failure
from ex8.english import listed
from ex8.judging.evidence import Evidence
from ex8.judging.verdict import Finding
from ex8.parts import Part, Task

# These may be the machine's doing, so a person should look before they count as wrong.
NOT_SURELY_WRONG = {
    "ModuleNotFoundError": "It needs a package that is not installed here. The handout's packages are enough.",
    "ImportError": "It needs something that cannot be imported here. The handout's packages are enough.",
    "MemoryError": "The cases are small, so look for an array or a list that grows without need.",
    "PermissionError": "A function that is being marked may not use other files, programs or the network.",
    "FileNotFoundError": "Everything that the function needs arrives in its arguments; it should read no file.",
}
HINTS = {
    "NameError": "Use only the function's arguments and names that it sets itself. Check the spelling, and that "
    "the cell with your imports or helpers has run. A notebook variable may not exist on a clean run.",
    "UnboundLocalError": "A name is read before the function has given it a value, at least on this path.",
    "IndexError": "Check which size each index runs over. The arrays need not be square, and counting starts at 0.",
    "ZeroDivisionError": "Find the input for which that denominator is 0, and decide what the result should be then.",
    "RecursionError": "The function calls itself without end. It has no need to call itself at all.",
    "SystemExit": "Hand the results back to the caller; do not end the program.",
    "EOFError": "Everything that the function needs arrives in its arguments.",
}
SHAPE_WORDS = ("shape", "broadcast", "dimension", "sequence", "axis")
SHAPE_HINT = "Write down the shape of each array on that line, and the shape that the result should have."
SLOW_HINT = "Plain loops finish these cases in a moment. Look for an endless loop, or a slow library call in one."
HINTS_BY_MESSAGE = {
    "truth value of an array": "`and`, `or`, `not` and `if` take one truth value, not an array of them. To combine "
    "arrays entry by entry, NumPy has &, | and ~, and each comparison beside them needs its own brackets. "
    "For Python's `max` and `min`, it has `np.maximum` and `np.minimum`.",
    "truth value of a Series": "`and`, `or`, `not` and `if` take one truth value, not a Series of them. To combine "
    "Series row by row, pandas has &, | and ~, and each comparison beside them needs its own brackets. "
    "For Python's `max` and `min`, it has `.clip`.",
    "Can only use .dt accessor": "`.dt` needs a Series of dates or durations. Print the `dtype` of this one.",
    "Can only use .str accessor": "`.str` needs a Series of text. Print the `dtype` of this one.",
    "bitwise_xor": "In Python, ^ is not a power. It is a logical operation on whole numbers.",
    "bitwise_and": "& binds more tightly than a comparison, so each comparison beside it needs its own brackets.",
    "is not callable": "Either a multiplication sign is missing before a bracket, or a variable has taken the name "
    "of a function, such as sum or max.",
}
NO_SUCH_ATTRIBUTE = re.compile(r"'(Series|DataFrame)' object has no attribute '([a-z]\w*)'")
# What pandas keeps behind .str and .dt. It is not asked, since it may not be installed where the judge runs.
ACCESSORS = {
    "str": {*dir(str), "contains", "extract", "len"},
    "dt": {*dir(datetime.datetime), *dir(datetime.timedelta), "day_name", "dayofweek", "month_name", "quarter"},
}


def explain(evidence: Evidence, part: Part) -> list[Finding]:
    """A finding on the first of the part's calls that gave no results, if there is one."""
    for index in evidence.cases(part):
        failure = evidence.run.answers[index].failure
        if failure:
            return [_explain_call(evidence, part, index, failure)]
    return []


def _explain_call(evidence: Evidence, part: Part, index: int, failure: Failure) -> Finding:
    edge = evidence.key.cases[index].edge
    if edge and failure.error == "MemoryError":  # it would be so on any machine
        cause = f"{evidence.task.name} runs out of memory when {edge.when}."
        return Finding("too-large", cause, edge.hint, trace=failure.trace)

    finding = _finding(evidence.task, failure)
    finding.trace = failure.trace
    if failure.kind == "timeout" and _right_so_far(evidence):
        finding.cause += " The cases that it did finish are right."
    if failure.kind in ("raised", "result") and finding.status == "wrong":
        finding.case = index
        every_case = list(range(len(evidence.run.answers)))
        finding.cause += _only_when(evidence, evidence.cases(part)) or _only_when(evidence, every_case)
    return finding


def _only_when(evidence: Evidence, cases: list[int]) -> str:
    """A sentence on what sets the failing ones among these cases apart, if anything does."""
    failing = [index for index in cases if evidence.run.answers[index].failure]
    return evidence.only_when(failing, cases)


def _right_so_far(evidence: Evidence) -> bool:
    finished = {index for index, answer in enumerate(evidence.run.answers) if not answer.failure}
    if not finished:
        return False
    return all(finished.isdisjoint(evidence.wrong(part)) for part in evidence.task.parts)


def _finding(task: Task, failure: Failure) -> Finding:
    name = task.name
    message = failure.message
    match failure.kind:
        case "raised":
            return _raised(task, failure)
        case "result":
            count = "two" if len(task.returned) == 2 else len(task.returned)
            cause = f"{name} returns {message}, not the {count} results {listed(task.returned)}."
            hint = "Every path through the function must end by returning all of its results."
            return Finding("not-a-pair", cause, hint)
        case "signature":
            cause = f"{name} cannot be called as {name}({', '.join(task.arguments)}): {message}."
            return Finding("signature", cause, "Keep the stub's first line as it was.")
        case "syntax":
            hint = "Python could not read that cell, so none of it ran. Look at that line and the one before it."
            return Finding("syntax-error", f"There is a syntax error in {message}.", hint)
        case "data":
            variable, _, reason = message.partition(": ")
            cause = f"{name} uses the notebook's variable {variable}, which could not be set here ({reason})."
            hint = "When it is marked, there are only the handout's files and your own Python files, and no network."
            return Finding("uses-notebook-data", cause, hint, status="could not run")
        case "machine":
            cause = f"{name} may work on another computer, but here it met {failure.error}: {message}."
            hint = "If it passes the check in your notebook, tell your instructor your versions of Python and NumPy."
            return Finding("other-machine", cause, hint, status="could not run")
        case "undefined":
            hint = "Its cell must have been run, and it must keep the name that the stub has, letter for letter."
            return Finding("undefined", f"Nothing named {name} is defined.", hint, status="not attempted")
        case "crashed":
            hint = "The function must return its results, and leave the process that it runs in alone."
            return Finding("crashed", f"Python stopped while running {name}: {message}.", hint, status="could not run")
        case "timeout":
            return Finding("timeout", f"{name} did not finish within {message}.", SLOW_HINT, status="could not run")
        case "interrupted":
            return Finding("interrupted", f"{name} was interrupted.", SLOW_HINT, status="could not run")


def _raised(task: Task, failure: Failure) -> Finding:
    error = failure.error
    if error == "NotImplementedError":
        return Finding("blank", f"{task.name} still raises NotImplementedError.", status="not attempted")
    cause = f"{task.name} raised {error}."
    if failure.message:
        cause = f"{task.name} raised {error}: {failure.message.rstrip('.')}."
    if error in NOT_SURELY_WRONG:
        return Finding(f"raised-{error}", cause, NOT_SURELY_WRONG[error], status="could not run")
    return Finding(f"raised-{error}", cause, _hint_on(failure))


def _hint_on(failure: Failure) -> str:
    for words, hint in HINTS_BY_MESSAGE.items():
        if words in failure.message:
            return hint
    accessor_hint = _hint_on_accessor(failure.message)
    if accessor_hint:
        return accessor_hint
    mentions_shapes = any(word in failure.message for word in SHAPE_WORDS)
    if failure.error in ("ValueError", "AxisError") and mentions_shapes:
        return SHAPE_HINT
    return HINTS.get(failure.error, "Read the message beside your line, and print the values that the line uses.")


def _hint_on_accessor(message: str) -> str:
    """For a method of one text or one date that is asked of a whole table. Empty for any other message."""
    found = NO_SUCH_ATTRIBUTE.search(message)
    if not found:
        return ""
    kind, name = found.groups()
    for accessor, names in ACCESSORS.items():
        if name not in names:
            continue
        hint = f"`{name}` belongs to each entry, not to the {kind}. A Series reaches it through `.{accessor}.{name}`."
        if kind == "DataFrame":
            hint += " Choose the column first."
        return hint
    return ""
