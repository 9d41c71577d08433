"""Writes the text of a key file."""

from dataclasses import replace
from functools import lru_cache

from ex8.judging.keyfile import ExerciseKey, to_text
from ex8_staff.exercise.clues import with_clues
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
def search_key_text(folder: ExerciseFolder, tasks: tuple[str, ...]) -> str:
    """A key with these tasks' public cases, for the search for lines."""
    return _text(folder, PUBLIC_SEED, list(tasks), with_catalogue=False)


def _text(folder: ExerciseFolder, seed: str, functions: list[str], with_catalogue: bool) -> str:
    keys = {}
    for name in functions:
        key = folder.exercise.functions[name].draw(seed)
        if seed == PUBLIC_SEED:
            key = with_clues(key, folder)
        if not with_catalogue:
            key = replace(key, mistakes=[], terms=[])
        keys[name] = key

    fetch_data = folder.exercise.fetch_data if with_catalogue else None
    supplied = [name for name in folder.given_files if name.endswith(".py") and name not in folder.given_scripts]
    whole = ExerciseKey(folder.exercise.name, keys, fetch_data, supplied, folder.written)
    with folder.modules.importable(), authors_fault("A mistake must return results, as the solution does"):
        return to_text(whole, lambda hook: hook_source(hook, folder.kept_back))
