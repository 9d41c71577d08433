"""Tries the other functions and classes of the exercise that the student's code calls, each on its own cases."""

from contextlib import suppress
from dataclasses import dataclass, field

from ex8.judging.compare import objection
from ex8.judging.key import Key
from ex8.lines.budget import OutOfSteps
from ex8.lines.editable import EditableCopy
from ex8.lines.screening import STEPS_IN_A_CALL
from ex8.parts import Part


@dataclass
class Callees:
    passing: set[str] = field(default_factory=set)  # these are never edited or blamed
    failing: list[Part] = field(default_factory=list)  # the first part that each of the others fails
    fails_earlier: bool = False  # the class itself fails an earlier usage, which may be why it fails this one


def callees(code: EditableCopy, key: Key, all_keys: list[Key]) -> Callees:
    """Of the task that `key` is for."""
    called = {home.definition.name for home in code.functions.values()} - {key.task.name}
    found = Callees()
    first_part = key.task.parts[0].number
    earlier = [one for one in all_keys if one.task.name == key.task.name and one.task.parts[0].number < first_part]
    with suppress(NameError):
        found.fails_earlier = any(_failed_parts(code, other) for other in earlier)
    for name in sorted(called):
        keys = [other for other in all_keys if other.task.name == name]
        with suppress(NameError):  # it does more than compute
            failed = [part for other in keys for part in _failed_parts(code, other)]
            if failed:
                found.failing.append(failed[0])
            elif keys:
                found.passing.add(name)
    return found


def _failed_parts(code: EditableCopy, key: Key) -> list[Part]:
    failed = []
    for case in key.cases:
        parts = [part for part in key.task.parts if part.number in case.parts]
        try:
            results = code.call(key.task.name, key.task, case.inputs, STEPS_IN_A_CALL)
        except OutOfSteps:
            continue
        except NameError:
            raise
        except Exception:
            return parts
        failed += [part for part in parts if objection(key, part, case.number, results)]
        if failed:
            break
    return failed
