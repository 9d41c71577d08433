"""Writes the text of a key file."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from ex8.calling.attempt import quietly
from ex8.judging.key import Key
from ex8.judging.keyfile import ExerciseKey, to_text
from ex8.lines.budget import OutOfSteps
from ex8.lines.milestones import milestones
from ex8.lines.recording import Recording
from ex8.lines.source import Excerpt
from ex8_staff.exercise.faults import authors_fault
from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.exercise.hooks import hook_source

PUBLIC_SEED = "self-check"


def key_text(folder: ExerciseFolder, seed: str = PUBLIC_SEED) -> str:
    """The handout's key or, with another seed, the key of hidden tests.

    Those need no catalogue of mistakes, since the visible test has explained any mistake already.
    """
    return _text(folder, seed, list(folder.exercise.tasks), with_catalogue=seed == PUBLIC_SEED)


@lru_cache(maxsize=32)
def search_key_text(folder: ExerciseFolder, function: str) -> str:
    """A key with one function's public cases, for the search for lines."""
    return _text(folder, PUBLIC_SEED, [function], with_catalogue=False)


def _text(folder: ExerciseFolder, seed: str, functions: list[str], with_catalogue: bool) -> str:
    keys = {}
    for name in functions:
        key = folder.exercise.functions[name].draw(seed)
        if seed == PUBLIC_SEED:
            key = _for_finding_lines(key, folder)
        if not with_catalogue:
            key = replace(key, mistakes=[], terms=[])
        keys[name] = key

    fetch_data = folder.exercise.fetch_data if with_catalogue else None
    supplied = [name for name in folder.given_files if name.endswith(".py") and name not in folder.given_scripts]
    whole = ExerciseKey(folder.exercise.name, keys, fetch_data, supplied, folder.written)
    with folder.modules.importable(), authors_fault("A mistake must return results, as the solution does"):
        return to_text(whole, lambda hook: hook_source(hook, folder.kept_back))


def _for_finding_lines(key: Key, folder: ExerciseFolder) -> Key:
    """Add the stub and the milestones. Those come from the notebook's solution, which students' are most like."""
    name = key.task.name
    key = replace(key, stub=folder.notebook.stub(name), pure=folder.exercise.pure)
    solution = Excerpt("", 1, folder.notebook.answer_cell(name))
    if key.task.is_variable:
        return key
    function = folder.exercise.functions[key.task.id]
    namespace = (function.lines or function.solution).__globals__ | folder.exercise.functions
    # The solution may need other cells, and then there are no milestones.
    with folder.modules.importable(), quietly(), suppress(Exception, OutOfSteps):
        recording = Recording([solution], namespace, in_detail=True)
        return replace(key, milestones=milestones(recording, key))
    return key
