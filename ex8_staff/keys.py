"""reference + known mistakes + seed -> key."""

import hashlib
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ex8.key import Case, Edge, Key, KnownMistake, Outputs, OutputsByCase, Term
from ex8.parts import COFI, TASKS, Inputs
from ex8_staff.cases import CASES, TRAITS
from ex8_staff.edges import EDGES
from ex8_staff.mistakes import MISTAKES, TERMS
from ex8_staff.reference import WORKED

PUBLIC_SEED = "self-check"


def draw_key(function: str, seed: str) -> Key:
    digest = hashlib.sha256(f"{function} {seed}".encode()).digest()
    random = np.random.RandomState(np.frombuffer(digest, "<u4"))
    return key_for(function, CASES[function](random), EDGES[function](random) if function in EDGES else ())


def draw_keys(seed: str) -> dict[str, Key]:
    return {function: draw_key(function, seed) for function in TASKS}


def key_for(function: str, inputs: list[Inputs], edges: Iterable[tuple[Edge, Inputs]] = ()) -> Key:
    """The key to these inputs, which for cofiCostFunc are laid out as cofi_cases describes."""
    worked = [WORKED[function](case) for case in inputs]

    def on_demand(behaviour: Callable[[Any], Outputs]) -> OutputsByCase:
        known: dict[int, Outputs] = {}

        def outputs(index: int) -> Outputs:
            if index not in known:
                with np.errstate(all="ignore"):
                    known[index] = behaviour(worked[index])
            return known[index]

        return outputs

    half = len(inputs) // 2
    cases = [
        Case(case, worked[i].outputs(), i - half if case.get("lambda_") else None) for i, case in enumerate(inputs)
    ]
    for edge, case in edges:
        twin = None
        for variant in [case | {"lambda_": 0.0}, case] if "lambda_" in case else [case]:
            cases.append(Case(variant, WORKED[function](variant).outputs(), twin, edge))
            twin = len(cases) - 1

    def traits(index: int) -> list[str]:
        case = cases[index]
        ordinary = [trait for trait, holds in TRAITS[function].items() if holds(case.inputs)]
        return [case.edge.when, *ordinary] if case.edge else ordinary

    return Key(
        cases,
        [
            KnownMistake(m.name, m.cause, m.hint, m.deeper, m.unattempted, on_demand(m.behaviour))
            for m in MISTAKES[function]
        ],
        [Term(label, stray, on_demand(behaviour)) for label, stray, behaviour in TERMS[function]],
        traits,
        [[end - 3, end - 2, end - 1] for end in (half, len(inputs))] if function == COFI.name else [],
    )
