"""The file that tells a handout's engine what to check: a key for each function, and the source of its hooks."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ex8.calling.answers import inputs_from_json, inputs_to_json, task_from_json
from ex8.errors import Ex8Error
from ex8.judging.key import Case, Edge, Hook, Key, Mistake, Outputs, Term
from ex8.parts import Part, PartId, Written

KEY_FILE = "ex8_key.json"


@dataclass(frozen=True)
class Assignment:
    name: str
    keys: dict[str, Key]  # by function
    fetch_data: Hook | None = None
    supplied: Sequence[str] = ()  # the handout's modules that a server has already, and students do not edit
    written: Sequence[Written] = ()

    @cached_property
    def parts(self) -> dict[int, Part]:
        return dict(sorted((part.number, part) for key in self.keys.values() for part in key.task.parts))

    @property
    def marked(self) -> dict[PartId, Part | Written]:
        return dict([*self.parts.items(), *((question.name, question) for question in self.written)])

    def fetch(self, source: str | None) -> None:
        if not self.fetch_data:
            raise Ex8Error("This exercise has no data to fetch.")
        self.fetch_data(*[source] * bool(source))


def own_assignment(hidden: bool = False) -> Assignment:
    """The self-check's or, for nbgrader's hidden tests, the one beside its sources, where nbgrader copies nothing."""
    from ex8.config import home  # slow to import, and the search for lines does without it

    if not (path := home(KEY_FILE) / KEY_FILE).exists():
        raise Ex8Error(f"There is no {KEY_FILE} here. Unzip the whole handout, and open the notebook inside it.")
    public = _read(path, path.stat().st_mtime_ns)
    if not hidden:
        return public
    for folder in Path.cwd().parents:
        if (path := folder / hidden_key_file(public.name)).exists():
            return _read(path, path.stat().st_mtime_ns)
    print(
        f"For staff: there is no {hidden_key_file(public.name)} above here, so the hidden test repeats the visible one."
    )
    return public


def hidden_key_file(name: str) -> str:
    return f"source/{name}-hidden-key.json"


def to_text(assignment: Assignment, source_of: Callable[[Hook], str]) -> str:
    def written(key: Key) -> dict[str, Any]:
        def with_outputs(clue: Mistake | Term) -> dict[str, Any]:
            return vars(clue) | {"outputs": [_rounded(key.outputs_of(clue)(case.number)) for case in key.ordinary]}

        has_own_test = any(map(key.own_test, key.task.parts))  # its results may be tiny in any case
        cases = [
            {
                "inputs": inputs_to_json(case.inputs),
                "expected": _rounded(case.expected, decimals=None if case.edge or has_own_test else 12),
                "parts": case.parts,
                "edge": case.edge and vars(case.edge),
                "facts": case.facts and _rounded(case.facts),
                "traits": key.traits(case),
            }
            for case in key.cases
        ]
        clues = {"mistakes": list(map(with_outputs, key.mistakes)), "terms": list(map(with_outputs, key.terms))}
        hooks = {name: source_of(hook) for name, hook in key.hooks.items()}
        return {
            "task": asdict(key.task),
            "cases": cases,
            **clues,
            "hooks": hooks,
            "hints": key.hints,
            "stub": sorted(key.stub),
            "milestones": key.milestones,
            "pure": key.pure,
        }

    fetch = assignment.fetch_data and source_of(assignment.fetch_data)
    whole = {"name": assignment.name, "keys": list(map(written, assignment.keys.values())), "fetch_data": fetch}
    return (
        json.dumps(
            whole | {"supplied": assignment.supplied, "written": list(map(asdict, assignment.written))},
            separators=(",", ":"),
        )
        + "\n"
    )


def from_text(text: str | bytes) -> Assignment:
    raw = json.loads(text)
    keys = {key.task.name: key for key in map(_key, raw["keys"])}
    written = [Written(**question) for question in raw["written"]]
    return Assignment(raw["name"], keys, raw["fetch_data"] and _hook(raw["fetch_data"]), raw["supplied"], written)


@lru_cache(maxsize=4)
def _read(path: Path, changed_at: int) -> Assignment:
    return from_text(path.read_bytes())


def _key(raw: dict[str, Any]) -> Key:
    def with_outputs(clue: dict[str, Any]) -> dict[str, Any]:
        return clue | {"outputs": lambda case: _arrays(clue["outputs"][case.number])}

    def case(number: int, own: dict[str, Any]) -> Case:
        edge, facts = own["edge"] and Edge(**own["edge"]), own["facts"] and _arrays(own["facts"])
        return Case(number, inputs_from_json(own["inputs"]), _arrays(own["expected"]), tuple(own["parts"]), edge, facts)

    return Key(
        task_from_json(raw["task"]),
        [case(*numbered) for numbered in enumerate(raw["cases"])],
        [Mistake(**with_outputs(mistake)) for mistake in raw["mistakes"]],
        [Term(**with_outputs(term)) for term in raw["terms"]],
        lambda case: raw["cases"][case.number]["traits"],
        {name: _hook(source) for name, source in raw["hooks"].items()},
        raw["hints"],
        frozenset(raw["stub"]),
        raw["milestones"],
        raw["pure"],
    )


def _hook(source: str) -> Hook:
    names: dict[str, Any] = {}
    exec(source, names)
    return names["hook"]


def _rounded(outputs: Outputs, decimals: int | None = 12) -> list[Any]:
    # Ten digits are far inside the tolerance, and hide the last bits, which differ between machines.
    def digits(number: float) -> float | None:
        number = round(number, decimals) if decimals else number
        return float(f"{number:.10g}") + 0.0 if np.isfinite(number) else None

    return [np.reshape([digits(float(x)) for x in np.ravel(output)], np.shape(output)).tolist() for output in outputs]


def _arrays(raw: list[Any]) -> Outputs:
    return tuple(np.array(output, float) for output in raw)
