"""Writes a key file. Hooks run in the student's kernel, so their source goes into it, and never a solution's."""

import ast
import inspect
import textwrap
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ex8.calling.attempt import quietly
from ex8.calling.namespace import nested_codes
from ex8.errors import Ex8Error
from ex8.judging.key import Hook, Key
from ex8.judging.keyfile import ExerciseKey, to_text
from ex8.lines.budget import OutOfSteps
from ex8.lines.milestones import milestones
from ex8.lines.recording import Recording
from ex8.lines.source import Excerpt
from ex8_staff.exercise.definition import Function, authors_fault
from ex8_staff.exercise.folder import ExerciseFolder

PUBLIC_SEED = "self-check"


def key_text(folder: ExerciseFolder, seed: str = PUBLIC_SEED) -> str:
    """Any other seed is for hidden tests, which need no catalogue: the visible test has explained a mistake already."""
    return _text(folder, seed, list(folder.exercise.tasks), with_catalogue=seed == PUBLIC_SEED)


@lru_cache(maxsize=32)
def search_key_text(folder: ExerciseFolder, function: str) -> str:
    """One function's public cases."""
    return _text(folder, PUBLIC_SEED, [function], with_catalogue=False)


def _text(folder: ExerciseFolder, seed: str, functions: list[str], with_catalogue: bool) -> str:
    exercise = folder.exercise
    keys = {name: exercise.functions[name].draw(seed) for name in functions}
    if seed == PUBLIC_SEED:
        with folder.modules.importable():
            keys = {name: _for_finding_lines(key, folder) for name, key in keys.items()}
    if not with_catalogue:
        keys = {name: replace(key, mistakes=[], terms=[]) for name, key in keys.items()}
    supplied = [name for name in folder.given_files if name.endswith(".py") and name not in folder.given_scripts]
    whole = ExerciseKey(exercise.name, keys, exercise.fetch_data if with_catalogue else None, supplied, folder.written)
    fault = "A mistake must return results, and every argument must be an array or plain JSON"
    with folder.modules.importable(), authors_fault(fault):
        return to_text(whole, lambda hook: _source(hook, folder))


def _for_finding_lines(key: Key, folder: ExerciseFolder) -> Key:
    """The notebook's solution gives the milestones, since students' answers are most like it."""
    key, text = (
        replace(key, stub=folder.stub(key.task.name), pure=folder.exercise.pure),
        folder.answer_cell(key.task.name),
    )
    names = folder.exercise.functions[key.task.name].solution.__globals__ | folder.exercise.functions
    with quietly(), suppress(Exception, OutOfSteps):  # it may need other cells, and then there are none
        return replace(key, milestones=milestones(Recording([Excerpt("", 1, text)], names, in_detail=True), key))
    return key


def _source(hook: Hook, folder: ExerciseFolder) -> str:
    """Code that sets `hook`, with what it needs from the definition."""
    pieces: dict[str, str] = {}

    def add(name: str, value: Any) -> None:
        if name in pieces:
            return
        pieces[name] = ""
        if isinstance(value, Function):
            raise Ex8Error(
                f"{hook.__name__} goes to students, so it cannot call the solution {name}. It gets its results."
            )
        if inspect.isfunction(value) and value.__module__ == "exercise":
            node = (
                ast.parse(textwrap.dedent(inspect.getsource(value))).body[0] if value.__name__ != "<lambda>" else None
            )
            if not isinstance(node, ast.FunctionDef) or value.__closure__:
                raise Ex8Error("A hook goes to students, so it and its helpers must be plain top-level `def`s.")
            node.decorator_list = []
            used = [name for code in nested_codes(value.__code__) for name in code.co_names]
            used += [own.id for default in node.args.defaults for own in ast.walk(default) if isinstance(own, ast.Name)]
            for other in (other for other in used if other in value.__globals__ and other in _bare_names(node)):
                add(other, value.__globals__[other])
            text = f"{ast.unparse(node)}\n{name} = {node.name}"
        elif inspect.ismodule(value) or callable(value):
            module = value if inspect.ismodule(value) else inspect.getmodule(value)
            kept_back = set(folder.own_code.values()) - set(folder.given_files.values())
            if any(str(path) == getattr(module, "__file__", None) for path in kept_back):
                raise Ex8Error(f"{hook.__name__} goes to students, and needs {name}. Add its file to `gives`.")
            start = "" if inspect.ismodule(value) else f"from {value.__module__} "
            text = f"{start}import {value.__name__} as {name}"
        else:
            try:
                text = f"{name} = {ast.literal_eval(repr(value))!r}"
            except (ValueError, SyntaxError):
                raise Ex8Error(f"{hook.__name__} goes to students, and {name} cannot: it is no plain value.") from None
        del pieces[name]  # so that it comes after what it needs
        pieces[name] = text

    add("hook", hook)
    return "\n".join(["from __future__ import annotations", *pieces.values()])


def _bare_names(node: ast.AST) -> set[str]:
    return {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}
