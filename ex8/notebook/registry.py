"""Keeps the function that a student has registered for each part."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ex8.english import named_parts
from ex8.errors import Ex8Error
from ex8.judging.keyfile import ExerciseKey
from ex8.parts import Part

Function = Callable[..., Any]


@dataclass
class _Entry:
    function: Function
    namespace: dict[str, Any]  # where it can be looked up by name, to notice a newer definition
    name: str


class Registry:
    """The student's functions, by the numbers of their parts."""

    def __init__(self, exercise: ExerciseKey) -> None:
        self._exercise = exercise
        self._entries: dict[int, _Entry] = {}

    @property
    def functions(self) -> dict[int, Function]:
        return {number: entry.function for number, entry in self._entries.items()}

    def part(self, number: int) -> Part:
        """The part with this number, or an error that lists those there are."""
        parts = self._exercise.parts
        if number not in list(parts):  # a list, since a student may pass something that cannot be hashed
            raise Ex8Error(f"There is no part {number!r}. {named_parts(parts)} exist.")
        return parts[number]

    def register(self, number: int, function: Function) -> None:
        """Keep the function for that part, unless it is plainly a slip."""
        wanted = self.part(number).function
        if not callable(function):
            raise Ex8Error(f"Register the function itself, without calling it: grader[{number}] = {wanted}")
        name = getattr(function, "__name__", "")
        if name in self._exercise.keys and name != wanted:
            raise Ex8Error(f"Part {number} marks {wanted}, not {name}.")

        namespace = getattr(function, "__globals__", {})
        if namespace.get(name) is not function:  # a decorator may have given it another name
            name = wanted if namespace.get(wanted) is function else ""
        self._entries[number] = _Entry(function, namespace, name)

    def register_by_name(self, namespace: dict[str, Any]) -> None:
        """Give each part that has no function yet the one with the stub's name, if there is one."""
        for number, part in self._exercise.parts.items():
            function = namespace.get(part.function)
            if number not in self._entries and callable(function):
                self._entries[number] = _Entry(function, namespace, part.function)

    def refresh(self, numbers: list[int]) -> list[str]:
        """Take up these parts' functions if they were defined again since. Returns a note on each."""
        registered = list(self.functions.values())
        notes = []
        for number, entry in self._entries.items():
            if number not in numbers:
                continue
            latest = entry.namespace.get(entry.name, entry.function)
            if latest is entry.function or not callable(latest):
                continue
            entry.function = latest
            note = f"{entry.name} was redefined since it was registered; the new one was marked."
            if latest not in registered and note not in notes:  # it is no news if another part has it already
                notes.append(note)
        return notes
