"""Adds to a key what the search for lines needs. The author writes none of it."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from ex8.calling.attempt import quietly
from ex8.calling.timelimit import TimeUp, call_within
from ex8.judging.key import Case, Key, Probe
from ex8.lines.budget import OutOfSteps
from ex8.lines.editable import EditableCopy
from ex8.lines.milestones import milestones
from ex8.lines.pure import Definition, pure_functions
from ex8.lines.recording import USAGE, Recording
from ex8.lines.source import Excerpt, parsed
from ex8.values.whole import size_of
from ex8_staff.exercise.folder import DEFINITION, ExerciseFolder

CASES_PROBED = 3  # for each argument
MAX_PROBED = 400  # entries in a case's results
PROBE_SECONDS = 1  # with a rate or a tolerance of 0, a solution may never end


def with_clues(key: Key, folder: ExerciseFolder) -> Key:
    key = replace(key, stub=folder.notebook.stub(key.task.name))
    if key.task.is_variable:
        return key
    key = replace(key, pure=_pure_functions(folder), given_names=_given_names(folder))
    with folder.modules.importable(), quietly():
        key = replace(key, probes=list(_probes(key, folder)))
        digests, stand_ins = milestones(_solutions(key, folder), key)
    return replace(key, milestones=digests, stand_ins=stand_ins)


def _pure_functions(folder: ExerciseFolder) -> list[str]:
    names = list(folder.exercise.pure)
    for place, source in folder.given_scripts.items():
        names += [f"{place.removesuffix('.py')}.{name}" for name in pure_functions(source)]
    return list(dict.fromkeys(names))


def _given_names(folder: ExerciseFolder) -> list[str]:
    names: set[str] = set()
    for source in folder.notebook.given_cells:
        names.update(one.name for one in parsed(Excerpt("", 1, source)) if isinstance(one, Definition))
    return sorted(names.difference(folder.exercise.answers))


def _solutions(key: Key, folder: ExerciseFolder) -> list[Recording]:
    """The notebook's and the definition's, as far as they run by themselves. Students' are like one or the other."""
    in_notebook = [Excerpt("", 1, source) for source in folder.notebook.solved_code()]
    in_definition = [Excerpt("", 1, (folder.path / DEFINITION).read_text(encoding="utf-8"))]
    names = _names_for_solutions(key, folder, in_notebook)
    others = set(folder.exercise.answers) - {key.task.name}
    recordings = []
    for excerpts in (in_notebook, in_definition):
        excerpts = _definitions_in(excerpts)
        if key.task.usage:
            excerpts.append(Excerpt(USAGE, 1, key.task.usage.source))
        recording = Recording(excerpts, names, in_detail=True, unwatched=others)
        with suppress(Exception, OutOfSteps):
            for case in key.ordinary:
                recording.results(key.task.name, key.task, case.inputs, steps=10**6)
            recordings.append(recording)
    return recordings


def _names_for_solutions(key: Key, folder: ExerciseFolder, in_notebook: list[Excerpt]) -> dict[str, Any]:
    """What they may read: the definition's names, then its bare solutions, then the notebook's names."""
    function = folder.exercise.functions[key.task.id]
    names = dict(getattr(function.lines or function.solution, "__globals__", {}))
    for other in folder.exercise.functions.values():
        names[other.task.name] = other.solution
    importable = [name for name in key.pure if (folder.path / f"{name.partition('.')[0]}.py").exists()]
    names.update(EditableCopy(in_notebook, replace(key, pure=importable)).names)
    names["__builtins__"] = __builtins__
    return names


def _definitions_in(excerpts: list[Excerpt]) -> list[Excerpt]:
    """The functions and classes alone, since other statements may train or plot."""
    definitions = []
    for excerpt in excerpts:
        for statement in parsed(excerpt):
            if isinstance(statement, ast.FunctionDef):
                statement.decorator_list = []
            if isinstance(statement, Definition):
                definitions.append(Excerpt("", 1, ast.unparse(statement)))
    return definitions


def _probes(key: Key, folder: ExerciseFolder) -> Iterator[Probe]:
    """Each argument that is one number is set to 0 and doubled, wherever the solution can take that."""
    function = folder.exercise.functions[key.task.id]
    for argument in key.task.arguments:
        cases = [case for case in key.ordinary if _can_be_probed(case, argument)]
        for case in cases[-CASES_PROBED:]:
            number = case.inputs[argument]
            for value in (0 * number, 2 * number):
                inputs = case.inputs | {argument: value}
                with suppress(Exception, TimeUp):
                    results = call_within(PROBE_SECONDS, partial(function.results_of, function.solution, inputs))
                    yield Probe(case.number, argument, value, results)


def _can_be_probed(case: Case, argument: str) -> bool:
    value = case.inputs[argument]
    return type(value) in (int, float) and value != 0 and size_of(case.results) <= MAX_PROBED
