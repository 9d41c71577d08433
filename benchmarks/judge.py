"""Measures the judge's marks and diagnoses. The method is in docs/benchmarks.md."""

import argparse
import ast
import difflib
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache, partial
from typing import Any

from benchmarks.mutants import mutants
from benchmarks.oracle import CHECKS, failing_parts, random_inputs
from ex8.calling.attempt import quietly
from ex8.judging.key import Key
from tests.support import FOLDER, RIGHT, TASKS, causes, define, draw_keys, failed, mark

keys = cache(draw_keys)


@cache
def unseen_keys() -> dict[str, Key]:
    """Random shapes, masks and labels that the catalogue was not written against."""
    return {name: FOLDER.exercise.functions[name].key(random_inputs(name, 25, seed=1)) for name in CHECKS}


def over_seeds(code: str, seeds: int) -> tuple[set[tuple[int, ...]], set[frozenset[str]]]:
    runs = [mark(code, keys(str(seed))) for seed in range(seeds)]
    return {tuple(failed(run)) for run in runs}, {frozenset(f.name for v in run for f in v.findings) for run in runs}


def examine(pair: tuple[str, str]) -> dict[str, Any]:
    original, code = pair
    name = next(name for name in TASKS if name in code)
    with quietly():
        should_fail = failing_parts(name, define(code)[name], random_inputs(name, 40))
    verdicts = mark(code, keys("0"))
    findings = [finding for verdict in verdicts for finding in verdict.findings]
    raised = any(finding.name.startswith("raised") for finding in findings)
    # NaN, a wrong shape and the like are observed. Entries of the catalogue and fitted terms are inferred.
    unseen = unseen_keys()[name]
    claimed = [mistake for mistake in unseen.mistakes if mistake.name in {finding.name for finding in findings}]
    claims = {mistake.name for mistake in claimed} | {f.name for f in findings if f.name.startswith("term-")}
    again = mark(code, {name: replace(unseen, mistakes=claimed)}) if claims else []
    confirmed = {finding.name for verdict in again for finding in verdict.findings}
    change = difflib.ndiff(ast.unparse(ast.parse(original)).splitlines(), code.splitlines())
    return {
        "change": " ".join(line[1:].strip() for line in change if line[0] == "+"),
        "should fail": should_fail,
        "fails": failed(verdicts),
        "steady": over_seeds(code, 3)[0] == {tuple(failed(verdicts))},
        "told": "its own line" if raised else "a named cause" if all(f.named for f in findings) else "a location",
        "misnamed": claims - confirmed,
        "causes": causes(verdicts),
    }


def report_mutants(pool: ProcessPoolExecutor, list_all: bool) -> None:
    originals = [code for name, code in RIGHT.items() if name.endswith(("-vectorised", "-loops", "-mixed"))]
    results = list(pool.map(examine, [(code, mutant) for code in originals for mutant in mutants(code)]))
    caught = [result for result in results if result["fails"]]
    print(f"{len(results)} mutants of {len(originals)} functions; {len(caught)} lose points")
    for told, count in Counter(result["told"] for result in caught).most_common():
        print(f"  told {told}: {count} ({count / len(caught):.1%})")
    groups = {
        "Parts lost differ from the oracle's": [r for r in results if r["fails"] != r["should fail"]],
        "Marks depend on the seed": [r for r in results if not r["steady"]],
        "Named cause not confirmed on unseen inputs": [r for r in caught if r["misnamed"]],
        "Survivors": [r for r in results if not r["fails"]],
        "Caught": caught if list_all else [],
    }
    for heading, group in groups.items():
        print(f"{heading}: {len(group)}" if group or heading != "Caught" else "")
        for result in group:
            print(
                f"  {result['change']}\n      lost {result['fails']}, oracle {result['should fail']}", *result["causes"]
            )


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--list", action="store_true", help="print every mutant with its diagnosis")
    options = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        outcomes = pool.map(partial(over_seeds, seeds=options.seeds), RIGHT.values())
        losers = [name for name, (marks, _) in zip(RIGHT, outcomes, strict=True) if marks != {()}]
        print(
            f"{len(RIGHT) - len(losers)} of {len(RIGHT)} right answers pass under each of {options.seeds} seeds",
            *losers,
        )
        report_mutants(pool, options.list)


if __name__ == "__main__":
    main()
