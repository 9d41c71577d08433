"""Asks how a wrong result depends on each argument that is one number, beside how the right result does."""

import ast
import re
from contextlib import suppress
from typing import Any, NamedTuple

from ex8.judging.compare import matches, rules_for
from ex8.judging.key import Case, Key, Probe
from ex8.lines.budget import OutOfSteps
from ex8.lines.editable import EditableCopy
from ex8.lines.edits import names_in
from ex8.lines.milestones import is_finite
from ex8.lines.screening import STEPS_IN_A_CALL
from ex8.lines.tracing import Place
from ex8.parts import Part
from ex8.values.generic import Rules, differ, numbers_in
from ex8.values.whole import plain

IN_A_QUERY = re.compile(r"@(\w+)")  # as in table.query("day >= @start")


class Dependence(NamedTuple):
    argument: str
    output: str  # that it is about, if it is about just one
    cause: str
    is_ignored: bool


def dependence(code: EditableCopy, name: str, key: Key, part: Part) -> Dependence | None:
    """The first that tells something about one of the part's wrong results."""
    if key.custom_test(part):
        return None
    for argument in dict.fromkeys(probe.argument for probe in key.probes):
        probes = [probe for probe in key.probes if probe.argument == argument]
        for output in part.outputs:
            with suppress(Exception, OutOfSteps):
                found = _dependence_on(code, name, key, part, probes, output)
                if found:
                    return found
    return _never_read(code, name, key)


def _never_read(code: EditableCopy, name: str, key: Key) -> Dependence | None:
    unread = arguments_never_read(code, name)
    if key.task.usage or not unread:
        return None
    return Dependence(unread[0], "", f"`{name}` never uses its argument `{unread[0]}`.", True)


def arguments_never_read(code: EditableCopy, name: str, with_optional: bool = True) -> list[str]:
    """Of the function `name`."""
    for function in code.functions:
        if function.name == name and "locals" not in names_in(function):
            arguments = [argument.arg for argument in function.args.args]
            if not with_optional:
                arguments = arguments[: len(arguments) - len(function.args.defaults)]
            read = names_in(function).union(IN_A_QUERY.findall(ast.unparse(function)))
            return [argument for argument in arguments if argument not in read]
    return []


def _dependence_on(
    code: EditableCopy, name: str, key: Key, part: Part, probes: list[Probe], output: int
) -> Dependence | None:
    argument = probes[0].argument
    result = key.task.outputs[output]
    is_ever_wrong = False
    is_ignored = True
    should_matter = False
    right_at_zero = []
    for probe in probes:
        case = key.cases[probe.case]
        rules = rules_for(part, case)
        usual: Any = code.call(name, key.task, case.inputs, STEPS_IN_A_CALL)[output]
        probed = code.call(name, key.task, case.inputs | {argument: probe.value}, STEPS_IN_A_CALL)[output]
        if part.number in case.parts and not matches(usual, part, case, output):
            is_ever_wrong = True
            is_a_weight = isinstance(probe.value, float)
            if is_a_weight and probe.value == 0 and not _is_trivial(probe.results[output], case):
                right_at_zero.append(not differ(probe.results[output], probed, rules))
        if differ(usual, probed, rules):
            is_ignored = False
        if differ(case.results[output], probe.results[output], rules):
            should_matter = True

    if not is_ever_wrong or not should_matter:
        return None
    if is_ignored:
        return Dependence(argument, result, f"`{argument}` makes no difference to `{result}`, and it should.", True)
    if right_at_zero and all(right_at_zero):
        cause = f"In the cases that fail, `{result}` is right when `{argument}` is 0."
        return Dependence(argument, result, cause, False)
    return None


def _is_trivial(result: Any, case: Case) -> bool:
    """Told to do nothing, wrong code may well give a right count, all zeros, NaN, or an argument as it came."""
    numbers = numbers_in(result)
    if numbers is not None and (numbers.dtype.kind != "f" or not numbers.any()):
        return True
    if not is_finite(result):
        return True
    return any(not differ(plain(argument), result, Rules()) for argument in case.inputs.values())


def lines_using(code: EditableCopy, argument: str) -> set[Place]:
    """The simple statements that read it."""
    places = set()
    for function, home in code.functions.items():
        for node in ast.walk(function):
            if isinstance(node, (ast.Assign, ast.AugAssign, ast.Return)) and argument in names_in(node):
                places.add(Place(home.excerpt, node.lineno))
    return places
