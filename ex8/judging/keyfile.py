"""Writes and reads the file that tells a handout's engine what to check.

It holds a key for each function. Mistakes and terms go in as their outputs on each case, so that no solution code
reaches students. Hooks go in as source. The format is in keyformat.py.
"""

import json
import math
from collections import UserList
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from ex8.calling.answers import inputs_from_json, inputs_to_json
from ex8.config import home
from ex8.errors import Ex8Error
from ex8.judging.key import Case, Hook, Key, Mistake, Probe, Results, StandIn, Term
from ex8.judging.keyformat import (
    StoredCase,
    StoredExercise,
    StoredKey,
    StoredMistake,
    StoredOutputs,
    StoredProbe,
    StoredTerm,
)
from ex8.judging.released import in_todays_format
from ex8.parts import Part, PartId, WrittenQuestion
from ex8.values.generic import encode
from ex8.values.limits import Budget
from ex8.values.whole import received

KEY_FILE = "ex8_key.json"
SourceOf = Callable[[Hook], str]  # gives code that sets the name `hook`


@dataclass(frozen=True)
class ExerciseKey:
    """All that a handout knows of its exercise."""

    name: str
    keys: dict[str, Key]  # by the id of the task
    fetch_data: Hook | None = None
    supplied: Sequence[str] = ()  # the handout's modules that a server has already, and students do not edit
    written: Sequence[WrittenQuestion] = ()

    @cached_property
    def parts(self) -> dict[int, Part]:
        """The parts of every function, in order of number."""
        parts = {}
        for key in self.keys.values():
            for part in key.task.parts:
                parts[part.number] = part
        return dict(sorted(parts.items()))

    @property
    def marked(self) -> dict[PartId, Part | WrittenQuestion]:
        """All that can earn points: the parts, then the written questions."""
        marked: dict[PartId, Part | WrittenQuestion] = {}
        for part in self.parts.values():
            marked[part.number] = part
        for question in self.written:
            marked[question.name] = question
        return marked

    def fetch(self, source: str | None) -> None:
        """Fetch the exercise's data, from `source` or else from its usual place."""
        if not self.fetch_data:
            raise Ex8Error("This exercise has no data to fetch.")
        if source:
            self.fetch_data(source)
        else:
            self.fetch_data()


def load_exercise_key(hidden: bool = False) -> ExerciseKey:
    """The handout's key or, with `hidden`, the one for nbgrader's hidden tests."""
    path = home(KEY_FILE) / KEY_FILE
    if not path.exists():
        raise Ex8Error(f"There is no {KEY_FILE} here. Unzip the whole handout, and open the notebook inside it.")
    public = _read(path, path.stat().st_mtime_ns)
    if not hidden:
        return public
    hidden_file = hidden_key_file(public.name)
    for folder in Path.cwd().parents:
        path = folder / hidden_file
        if path.exists():
            return _read(path, path.stat().st_mtime_ns)
    print(f"For staff: there is no {hidden_file} above here, so the hidden test repeats the visible one.")
    return public


def hidden_key_file(name: str) -> str:
    """Where the hidden key lies in an nbgrader course: beside the sources, from where nbgrader copies nothing."""
    return f"source/{name}-hidden-key.json"


def to_text(exercise: ExerciseKey, source_of: SourceOf) -> str:
    """The contents of a key file."""
    stored = StoredExercise(
        name=exercise.name,
        keys=[_stored_key(key, source_of) for key in exercise.keys.values()],
        fetch_data=source_of(exercise.fetch_data) if exercise.fetch_data else None,
        supplied=list(exercise.supplied),
        written=list(exercise.written),
    )
    return json.dumps(stored.model_dump(), separators=(",", ":")) + "\n"


def from_text(text: str | bytes) -> ExerciseKey:
    """Read the contents of a key file. This runs the source of its hooks."""
    raw = json.loads(text)
    if "format" not in raw:
        raw = in_todays_format(raw)
    stored = StoredExercise.model_validate(raw)
    return ExerciseKey(
        name=stored.name,
        keys={key.task.id: _loaded_key(key) for key in stored.keys},
        fetch_data=_loaded_hook(stored.fetch_data) if stored.fetch_data else None,
        supplied=stored.supplied,
        written=stored.written,
    )


@lru_cache(maxsize=4)
def _read(path: Path, changed_at: int) -> ExerciseKey:
    """`changed_at` is there for the cache, so that a file which has changed is read again."""
    return from_text(path.read_bytes())


def _stored_key(key: Key, source_of: SourceOf) -> StoredKey:
    mistakes = []
    for mistake in key.mistakes:
        fields: dict[str, Any] = vars(mistake) | {"outputs": _on_ordinary_cases(key, mistake)}
        mistakes.append(StoredMistake(**fields))
    terms = []
    for term in key.terms:
        terms.append(StoredTerm(label=term.label, outputs=_on_ordinary_cases(key, term), stray=term.stray))
    return StoredKey(
        task=key.task,
        cases=[_stored_case(key, case) for case in key.cases],
        mistakes=mistakes,
        terms=terms,
        hooks={name: source_of(hook) for name, hook in key.hooks.items()},
        hints=key.hints,
        stub=sorted(key.stub),
        milestones=key.milestones,
        pure=list(key.pure),
        stand_ins=[list(map(_stored_stand_in, of_a_case)) for of_a_case in key.stand_ins],
        probes=list(map(_stored_probe, key.probes)),
        given_names=list(key.given_names),
    )


def _stored_stand_in(stand_in: StandIn) -> tuple[StoredOutputs, bool]:
    return _stored_outputs(tuple(stand_in.values)), stand_in.is_whole


def _stored_probe(probe: Probe) -> StoredProbe:
    results = _stored_outputs(probe.results)
    return StoredProbe(case=probe.case, argument=probe.argument, value=probe.value, results=results)


def _stored_case(key: Key, case: Case) -> StoredCase:
    has_custom_test = any(key.custom_test(part) for part in key.task.parts)
    may_be_tiny = has_custom_test or case.edge is not None
    return StoredCase(
        inputs=inputs_to_json(case.inputs),
        results=_stored_outputs(case.results, keep_tiny=may_be_tiny),
        parts=case.parts,
        edge=case.edge,
        facts=_stored_outputs(case.facts) if case.facts else None,
        traits=key.traits(case),
    )


def _on_ordinary_cases(key: Key, clue: Mistake | Term) -> list[StoredOutputs]:
    outputs_on = key.outputs_of(clue)
    return [_stored_outputs(outputs_on(case.number)) for case in key.ordinary]


def _stored_outputs(results: Results, keep_tiny: bool = False) -> StoredOutputs:
    stored = []
    for result in results:
        is_floats = isinstance(result, (float, np.ndarray)) and np.asarray(result).dtype == float
        if is_floats:
            numbers = [_rounded(number, keep_tiny) for number in np.ravel(result).tolist()]
            result = np.reshape(numbers, np.shape(result))
        stored.append(encode(result, Budget()))
    return stored


def _rounded(number: float, keep_tiny: bool) -> float:
    """Ten digits are far inside the tolerance, and hide the last bits, which differ between machines."""
    if math.isnan(number):
        return math.nan
    if not keep_tiny:
        number = round(number, 12)
    return float(f"{number:.10g}") + 0.0  # adding 0.0 turns -0.0 into 0.0


def _loaded_key(stored: StoredKey) -> Key:
    mistakes = []
    for mistake in stored.mistakes:
        fields: dict[str, Any] = vars(mistake) | {"outputs": partial(_outputs_on_case, mistake.outputs)}
        mistakes.append(Mistake(**fields))
    terms = []
    for term in stored.terms:
        terms.append(Term(term.label, partial(_outputs_on_case, term.outputs), term.stray))
    return Key(
        task=stored.task,
        cases=[_loaded_case(number, case) for number, case in enumerate(stored.cases)],
        mistakes=mistakes,
        terms=terms,
        traits=lambda case: stored.cases[case.number].traits,
        hooks={name: _loaded_hook(source) for name, source in stored.hooks.items()},
        hints=stored.hints,
        stub=frozenset(stored.stub),
        milestones=stored.milestones,
        pure=stored.pure,
        stand_ins=_StandIns(stored.stand_ins),
        probes=[Probe(one.case, one.argument, one.value, _loaded_outputs(one.results)) for one in stored.probes],
        given_names=stored.given_names,
    )


class _StandIns(UserList[Any]):
    """A case's are decoded when they are asked for, since right work needs none."""

    def __getitem__(self, case: Any) -> Any:
        return [StandIn(list(_loaded_outputs(values)), is_whole) for values, is_whole in self.data[case]]


def _loaded_case(number: int, stored: StoredCase) -> Case:
    return Case(
        number=number,
        inputs=inputs_from_json(stored.inputs),
        results=_loaded_outputs(stored.results),
        parts=stored.parts,
        edge=stored.edge,
        facts=tuple(map(np.asarray, _loaded_outputs(stored.facts))) if stored.facts else None,
    )


def _outputs_on_case(by_case: list[StoredOutputs], case: Case) -> Results:
    return _loaded_outputs(by_case[case.number])


def _loaded_outputs(stored: StoredOutputs) -> Results:
    return tuple(map(received, stored))


def _loaded_hook(source: str) -> Hook:
    names: dict[str, Any] = {}
    exec(source, names)
    return names["hook"]
