"""Says which mistake each wrong part shows, and what share of the points the definition gives to it.

The wrong parts of one function make one mistake. Blank work is no mistake, and nor is a part that is in doubt.
A function that calls a failed one has a mistake apart from that one's, since it may hold a slip of its own too.
"""

import ast
from collections import defaultdict
from contextlib import suppress
from itertools import permutations

import numpy as np

from ex8.judging.compare import rules_for
from ex8.judging.evidence import Evidence
from ex8.judging.key import Mistake
from ex8.judging.verdict import Verdict
from ex8.parts import Part
from ex8.values.generic import differ
from ex8_staff.grading import fingerprints
from ex8_staff.grading.scheme import MarkScheme
from ex8_staff.grading.trial import Document, Trial
from ex8_staff.grading.verdicts import WrongAttempt
from ex8_staff.model.records import Result, WrongPart
from ex8_staff.running.messages import Attempt
from ex8_staff.running.runner import OutOfTime, Stopped
from ex8_staff.textfiles import hashed

ID_LENGTH = 8
NOT_BEGUN = ("blank", "undefined")  # names of findings


def add_mistakes(result: Result, trial: Trial, wrong: list[WrongAttempt], documents: list[Document]) -> None:
    """Fill in the result's `wrong_parts`, once its verdicts and doubts are final. It may raise OutOfTime."""
    scheme = trial.scheme
    attempts = _surely_wrong(result, wrong)
    # A term that got lost gives the results of one that was never written, so only the code can tell such work apart.
    called_wrong = {verdict.part for verdict in result.verdicts if verdict.status == "wrong"}
    on_fixed_cases = {number: attempt for number, attempt in attempts.items() if number in called_wrong}
    fixed_scheme = scheme
    if attempts and scheme.fixed_seed:
        fixed_trial = trial.on_fixed_cases(list(attempts))
        fixed_scheme = fixed_trial.scheme
        on_fixed_cases = _tried_again(on_fixed_cases, fixed_trial, documents)

    callees = _failed_callees(wrong)
    with np.errstate(all="ignore"):
        found = _fingerprints(attempts, on_fixed_cases, callees, fixed_scheme)
        ids = _ids(found, scheme)
        for number, fingerprint in found.items():
            share = _share(scheme.parts[number], attempts[number], scheme)
            roots = [ids[callee] for callee in callees[number] if callee in ids and not callees[callee]]
            result.wrong_parts[number] = WrongPart(ids[number], fingerprint, share, root=roots[0] if roots else "")


def _failed_callees(wrong: list[WrongAttempt]) -> dict[int, list[int]]:
    """For each failed part: those of the other functions that its code uses, directly or not."""
    by_function = defaultdict(set)
    for caller, callee in permutations(wrong, 2):
        if _uses(caller.attempt, callee.attempt):
            by_function[caller.attempt.wanted].update(callee.parts)
    callees: dict[int, list[int]] = {}
    for each in wrong:
        callees |= dict.fromkeys(each.parts, sorted(by_function[each.attempt.wanted]))
    return callees


def _uses(caller: Attempt, callee: Attempt) -> bool:
    """An attempt's code is all that it is made of, so a caller's holds its callee's and more."""
    if caller.wanted == callee.wanted or not 0 < len(callee.code) < len(caller.code):
        return False
    return all(piece in caller.code for piece in callee.code)


def _ids(found: dict[int, str], scheme: MarkScheme) -> dict[int, str]:
    """By part, from the fingerprints of all the wrong parts of its function."""
    by_function: dict[str, dict[int, str]] = defaultdict(dict)
    for number, fingerprint in found.items():
        by_function[scheme.parts[number].function][number] = fingerprint
    ids: dict[int, str] = {}
    for by_part in by_function.values():
        ids |= dict.fromkeys(by_part, hashed(repr(sorted(by_part.items())))[:ID_LENGTH])
    return ids


def _surely_wrong(result: Result, wrong: list[WrongAttempt]) -> dict[int, Attempt]:
    """By part, the attempt that its verdict is about."""
    verdicts = {verdict.part: verdict for verdict in result.verdicts}
    in_doubt = set()
    for doubt in result.doubts:
        in_doubt.update(doubt.parts)
    attempts = {}
    for each in wrong:
        for number in each.parts:
            if each.attempt.code and number not in in_doubt and _is_a_mistake(verdicts[number], each.attempt):
                attempts[number] = each.attempt
    return attempts


def _is_a_mistake(verdict: Verdict, attempt: Attempt) -> bool:
    """The judge calls a part not attempted if its results lack a whole term. But that term may be written, and lost."""
    if verdict.status != "not attempted":
        return verdict.status == "wrong"
    is_blank = any(finding.name in NOT_BEGUN for finding in verdict.findings)
    return not is_blank and _reads_every_argument(attempt)


def _reads_every_argument(attempt: Attempt) -> bool:
    """Work that has no use for one of them yet is unfinished."""
    arguments = set()
    read = set()
    for piece in attempt.code:
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            for node in ast.walk(ast.parse(piece.text)):
                if isinstance(node, ast.arg):
                    arguments.add(node.arg)
                elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                    read.add(node.id)
    return arguments <= read


def _tried_again(attempts: dict[int, Attempt], trial: Trial, documents: list[Document]) -> dict[int, Attempt]:
    """By part, what the same code gives in another trial, if it is wrong there too."""
    again = {}
    for document in documents:
        parts = [number for number, attempt in attempts.items() if document.holds(attempt)]
        if not parts:
            continue
        copy = Document(document.name, document.cells)
        _run(trial, copy)
        for number in parts:
            first = attempts[number]
            for attempt in copy.attempts_at(number):
                if (attempt.code, attempt.incidental) == (first.code, first.incidental):
                    again[number] = attempt
    return again


def _run(trial: Trial, document: Document) -> None:
    try:
        trial.run(document)
        if document.out_of_time:
            trial.run(document, patient=True)
    except OutOfTime:
        raise
    except Stopped:  # what it had reported by then still holds
        pass


def _fingerprints(
    attempts: dict[int, Attempt], on_fixed_cases: dict[int, Attempt], callees: dict[int, list[int]], scheme: MarkScheme
) -> dict[int, str]:
    """By part: of the results where those say enough, and otherwise of the code."""
    of_results = {}
    for number, attempt in on_fixed_cases.items():
        part = scheme.parts[number]
        evidence = Evidence(scheme.keys[part.task], attempt.run)
        of_results[number] = fingerprints.of_results(evidence, part)
        # A wrong callee can hide its caller's own slip, as when no value falls on the boundary any more.
        if of_results[number] and callees[number] and not fingerprints.has_fractions(evidence, part):
            of_results[number] = None

    found = {}
    for number, attempt in attempts.items():
        part = scheme.parts[number]
        of_callees = [of_results.get(callee) for callee in callees[number]]
        fingerprint = of_results.get(number)
        if not fingerprint or not all(of_callees):  # a callee that gives only zeros can hide anything
            fingerprint = fingerprints.of_code(attempt.code, scheme.keys[part.task], part)
        found[number] = fingerprints.of_caller(fingerprint, of_callees) if of_callees else fingerprint
    return found


def _share(part: Part, attempt: Attempt, scheme: MarkScheme) -> float:
    shares = scheme.folder.exercise.functions[part.task].shares_of(part.number)
    if not shares:
        return 0
    evidence = Evidence(scheme.keys[part.task], attempt.run)
    earned = [share for mistake, share in shares.items() if _is_exactly(mistake, evidence, part)]
    return max(earned, default=0)


def _is_exactly(mistake: Mistake, evidence: Evidence, part: Part) -> bool:
    """As strict as a right answer is held to: on the extreme cases too, and with no argument changed."""
    for index in evidence.cases(part):
        answer = evidence.run.answers[index]
        results = _results_of(mistake, evidence, index)
        if answer.changed:
            return False
        if results is None:  # the mistake raises here, so the answer must too
            if answer.failure:
                continue
            return False
        rules = rules_for(part, evidence.key.cases[index])
        if any(differ(results[output], evidence.results[index][output], rules) for output in part.outputs):
            return False
    return True


def _results_of(mistake: Mistake, evidence: Evidence, index: int) -> tuple[object, ...] | None:
    """None if it raises. An exercise's check makes sure that it does not on an ordinary case."""
    with suppress(Exception):
        return evidence.key.outputs_of(mistake)(index)
    return None
