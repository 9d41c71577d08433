"""Keeps the function, the class or the value that a student has registered for each part."""

from dataclasses import dataclass
from typing import Any

from ex8.calling.using import as_it_is_now
from ex8.english import named_parts
from ex8.errors import Ex8Error
from ex8.judging.compare import objection
from ex8.judging.keyfile import ExerciseKey
from ex8.parts import Part

Function = Any  # or a class, or a variable's value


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

    def register(self, number: int, function: Function, callers_names: dict[str, Any]) -> None:
        """Keep the function for that part, unless it is plainly a slip."""
        wanted = self.part(number).function
        if self._is_variable(number):
            self._entries[number] = _Entry(as_it_is_now(function), callers_names, wanted)
            return
        if not callable(function):
            raise Ex8Error(f"Register the function itself, without calling it: grader[{number}] = {wanted}")
        name = getattr(function, "__name__", "")
        if name != wanted and any(part.function == name for part in self._exercise.parts.values()):
            raise Ex8Error(f"Part {number} marks {wanted}, not {name}.")

        namespace = getattr(function, "__globals__", callers_names)
        if namespace.get(name) is not function:  # a decorator may have given it another name
            name = wanted if namespace.get(wanted) is function else ""
        self._entries[number] = _Entry(function, namespace, name)

    def register_by_name(self, namespace: dict[str, Any]) -> None:
        """Give each part that has no function yet the one with the stub's name, if there is one."""
        for number, part in self._exercise.parts.items():
            if number in self._entries or part.function not in namespace:
                continue
            function = namespace[part.function]
            if callable(function) or self._is_variable(number):
                self._entries[number] = _Entry(as_it_is_now(function), namespace, part.function)

    def refresh(self, numbers: list[int]) -> list[str]:
        """Take up these parts' functions if they were defined again since. Returns a note on each."""
        registered = [id(function) for function in self.functions.values()]
        notes = []
        for number, entry in self._entries.items():
            if number not in numbers:
                continue
            latest = entry.namespace.get(entry.name, entry.function)
            if self._is_variable(number):
                self._refresh_variable(number, entry, latest)
                continue
            if latest is entry.function or not callable(latest):
                continue
            entry.function = latest
            note = f"{entry.name} was redefined since it was registered; the new one was marked."
            if id(latest) not in registered and note not in notes:  # it is no news if another part has it already
                notes.append(note)
        return notes

    def _is_variable(self, number: int) -> bool:
        return self._exercise.keys[self.part(number).task].task.is_variable

    def _refresh_variable(self, number: int, entry: _Entry, latest: Any) -> None:
        """A value that was right when it was registered stays, since a later cell may reuse its name."""
        part = self.part(number)
        if objection(self._exercise.keys[part.task], part, 0, [entry.function]):
            entry.function = as_it_is_now(latest)
