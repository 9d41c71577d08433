"""reference + known mistakes + seed -> key."""

import hashlib
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from ex8.key import Case, Key, KnownMistake, Outputs, OutputsByCase, Term
from ex8.parts import COFI, TASKS, Inputs
from ex8_staff.cases import CASES, TRAITS
from ex8_staff.mistakes import MISTAKES, TERMS
from ex8_staff.reference import WORKED

PUBLIC_SEED = "self-check"


@lru_cache(maxsize=512)  # the server needs each draw twice, moments apart
def draw_inputs(function: str, seed: str) -> list[Inputs]:
    digest = hashlib.sha256(f"{function} {seed}".encode()).digest()
    return CASES[function](np.random.RandomState(np.frombuffer(digest, "<u4")))


def draw_keys(seed: str) -> dict[str, Key]:
    return {function: key_for(function, draw_inputs(function, seed)) for function in TASKS}


def key_for(function: str, inputs: list[Inputs]) -> Key:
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
    return Key(
        cases,
        [
            KnownMistake(m.name, m.cause, m.hint, m.deeper, m.unattempted, on_demand(m.behaviour))
            for m in MISTAKES[function]
        ],
        [Term(label, stray, on_demand(behaviour)) for label, stray, behaviour in TERMS[function]],
        lambda index: [trait for trait, holds in TRAITS[function].items() if holds(inputs[index])],
        [[end - 3, end - 2, end - 1] for end in (half, len(inputs))] if function == COFI.name else [],
    )
