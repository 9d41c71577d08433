"""Measures the judge's marks and diagnoses. The method is in docs/benchmarks.md."""

import argparse
import ast
import difflib
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, partial

from benchmarks.mutants import mutants
from benchmarks.oracle import CHECKS, failing_parts, random_inputs
from ex8.calling.attempt import quietly
from ex8.judging.key import Key
from ex8.judging.verdict import Finding
from tests.support import FOLDER, RIGHT, TASKS, causes, define, draw_keys, failed, mark

keys = cache(draw_keys)


@cache
def unseen_keys() -> dict[str, Key]:
    """Random shapes, masks and labels that the catalogue was not written against."""
    return {name: FOLDER.exercise.functions[name].key(random_inputs(name, 25, seed=1)) for name in CHECKS}


@dataclass
class Examined:
    """What the judge and the oracle make of one mutant."""

    change: str  # its changed lines
    fails: list[int]
    should_fail: list[int]  # by the oracle
    is_steady: bool  # whether it loses the same parts under other seeds
    told: str
    misnamed: set[str]  # named causes that unseen inputs do not bear out
    causes: list[str]


def lost_over_seeds(code: str, seeds: int) -> set[tuple[int, ...]]:
    """Each different set of parts that the code loses under some seed."""
    return {tuple(failed(mark(code, keys(str(seed))))) for seed in range(seeds)}


def examine(pair: tuple[str, str]) -> Examined:
    """The pair is a right function and a mutant of it."""
    original, code = pair
    name = next(name for name in TASKS if name in code)
    with quietly():
        should_fail = failing_parts(name, define(code)[name], random_inputs(name, 40))
    verdicts = mark(code, keys("0"))
    findings = [finding for verdict in verdicts for finding in verdict.findings]
    return Examined(
        change=_changed_lines(original, code),
        fails=failed(verdicts),
        should_fail=should_fail,
        is_steady=lost_over_seeds(code, 3) == {tuple(failed(verdicts))},
        told=_what_is_told(findings),
        misnamed=_unconfirmed(name, code, findings),
        causes=causes(verdicts),
    )


def _changed_lines(original: str, mutant: str) -> str:
    before = ast.unparse(ast.parse(original)).splitlines()
    difference = difflib.ndiff(before, mutant.splitlines())
    return " ".join(line[1:].strip() for line in difference if line.startswith("+"))


def _what_is_told(findings: list[Finding]) -> str:
    if any(finding.name.startswith("raised") for finding in findings):
        return "its own line"
    if all(finding.named for finding in findings):
        return "a named cause"
    return "a location"


def _unconfirmed(function: str, code: str, findings: list[Finding]) -> set[str]:
    """NaN, a wrong shape and the like are observed. Known mistakes and fitted terms are inferred, so may be wrong."""
    unseen = unseen_keys()[function]
    names = {finding.name for finding in findings}
    mistakes = [mistake for mistake in unseen.mistakes if mistake.name in names]
    inferred = {mistake.name for mistake in mistakes}
    inferred |= {name for name in names if name.startswith("term-")}
    if inferred:
        for verdict in mark(code, {function: replace(unseen, mistakes=mistakes)}):
            inferred -= {finding.name for finding in verdict.findings}
    return inferred


def report_right_answers(pool: ProcessPoolExecutor, seeds: int) -> None:
    outcomes = pool.map(partial(lost_over_seeds, seeds=seeds), RIGHT.values())
    losers = [name for name, lost in zip(RIGHT, outcomes, strict=True) if lost != {()}]
    print(f"{len(RIGHT) - len(losers)} of {len(RIGHT)} right answers pass under each of {seeds} seeds", *losers)


def report_mutants(pool: ProcessPoolExecutor, list_all: bool) -> None:
    originals = [code for name, code in RIGHT.items() if name.endswith(("-vectorised", "-loops", "-mixed"))]
    pairs = []
    for code in originals:
        pairs += [(code, mutant) for mutant in mutants(code)]
    results = list(pool.map(examine, pairs))
    caught = [result for result in results if result.fails]
    print(f"{len(results)} mutants of {len(originals)} functions; {len(caught)} lose points")
    for told, count in Counter(result.told for result in caught).most_common():
        print(f"  told {told}: {count} ({count / len(caught):.1%})")

    _print_group("Parts lost differ from the oracle's", [each for each in results if each.fails != each.should_fail])
    _print_group("Marks depend on the seed", [each for each in results if not each.is_steady])
    _print_group("Named cause not confirmed on unseen inputs", [each for each in caught if each.misnamed])
    _print_group("Survivors", [each for each in results if not each.fails])
    if list_all:
        _print_group("Caught", caught)


def _print_group(heading: str, group: list[Examined]) -> None:
    print(f"{heading}: {len(group)}")
    for result in group:
        print(f"  {result.change}")
        print(f"      lost {result.fails}, oracle {result.should_fail}", *result.causes)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--list", action="store_true", help="print every mutant with its diagnosis")
    options = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        report_right_answers(pool, options.seeds)
        report_mutants(pool, options.list)


if __name__ == "__main__":
    main()
