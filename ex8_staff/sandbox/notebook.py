"""Runs cells in order, as Jupyter would, and remembers where each name came from or why it is missing."""

import importlib
import inspect
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import CodeType
from typing import Any

from ex8.calling.answers import Failure
from ex8.calling.namespace import globals_read
from ex8.calling.timelimit import TimeUp, call_within
from ex8_staff.sandbox import jupyter
from ex8_staff.sandbox.doubts import WANT_OF_SOMETHING, describe_here
from ex8_staff.sandbox.protocol import Job
from ex8_staff.sandbox.statements import ANY_NAME, Statement


class Notebook:
    def __init__(self, job: Job, announce: Callable[[str], None]) -> None:
        self.names = vars(jupyter.MAIN)
        self.passed_over = False  # whether an error left code unrun
        self._job, self._announce = job, announce
        self._may_have_written = False
        self._ran: list[Statement] = []
        self._set_by: dict[str, Statement] = {}
        self._missing: dict[str, Failure] = {}  # why a statement that was to set the name did not
        self._not_their_fault: set[str] = set()  # among those names

    def run(self, number: int, statements: list[Statement]) -> dict[str, tuple[Statement, Failure]]:
        """Run one cell. Returns the names that it failed to set.

        An error ends the cell, unless the student's own computer may not have had it.
        """
        missed: dict[str, tuple[Statement, Failure]] = {}
        for position, statement in enumerate(statements):
            if not (outcome := self._execute(f"{number}:{position}", statement)):
                continue
            failure, is_ours = outcome
            goes_on = self._job.generous or (is_ours and failure.kind not in ("timeout", "crashed"))
            self.passed_over |= failure.kind == "syntax" or (not goes_on and position + 1 < len(statements))
            for lost in [statement] if goes_on else statements[position:]:
                missed |= dict.fromkeys(lost.sets, (lost, failure))
                self._miss(lost, failure, is_ours)
            if not goes_on:
                break
        if jupyter.has_extensions():
            with suppress(TimeUp):
                call_within(self._job.cell_seconds, jupyter.between_cells)
        return {name: how for name, how in missed.items() if name in self._missing}

    def root_cause(self, failure: Failure) -> Failure:
        """A NameError may only mean that the statement which sets the name failed."""
        missing = re.match(r"name '(\w+)'", failure.message) if failure.error == "NameError" else None
        if not missing or not (cause := self._missing.get(missing[1]) or self._missing.get(ANY_NAME)):
            return failure
        is_ours = (missing[1] if missing[1] in self._missing else ANY_NAME) in self._not_their_fault
        lacks_a_package = cause.error in ("ImportError", "ModuleNotFoundError")
        if is_ours and cause.kind in ("data", "raised", "machine") and not lacks_a_package:
            reason = cause.message.partition(": ")[2] if cause.kind == "data" else f"{cause.error}: {cause.message}"
            return Failure("data", f"{missing[1]}: {reason}", trace=failure.trace)
        if cause.kind != "raised" or "(so the notebook's " in cause.message:
            return cause
        return replace(cause, message=f"{cause.message[:200]} (so the notebook's {missing[1]} is missing)")

    def definition(self, name: str, function: Any) -> tuple[list[tuple[str, str]], Failure | None]:
        """The statements and files that a function is made of, and the failure here of any that it relies on."""
        used = globals_read(function) | {name: function}
        names = [name for name, value in used.items() if self.names.get(name) is value]
        statements = {self._set_by[name] for name in names if name in self._set_by}
        for code in filter(None, map(_code, used.values())):
            statements |= {s for s in self._ran if s.filename == code.co_filename and code.co_firstlineno in s.lines}
        files = set(map(_file_name, used.values())) if self._job.modules else set()
        own_files = [(path, text) for path, text in self._job.modules.items() if Path(path).name in files]
        return [*own_files, *((s.place, s.text) for s in self._ran if s in statements)], self.handicap(names)

    def handicap(self, names: list[str]) -> Failure | None:
        """What kept one of these names from being set here as it was at home."""
        return next((self._missing[name] for name in names if name in self._not_their_fault), None)

    def _miss(self, statement: Statement, failure: Failure, is_ours: bool) -> None:
        """Note what the statement would have set. If we stopped it, it may also have changed the data that it names."""
        data = {name for name in statement.mentions & self.names.keys() if is_ours and _is_data(self.names[name])}
        names = statement.sets | data
        self._missing |= dict.fromkeys(names, failure)
        self._not_their_fault = self._not_their_fault | names if is_ours else self._not_their_fault - names

    def _execute(self, step: str, statement: Statement) -> tuple[Failure, bool] | None:
        """The failure, if any, and whether it may be this machine's doing."""
        if isinstance(statement.code, Failure):
            return statement.code, statement.code.kind == "machine"
        trace = f"{statement.place}:\n    {statement.text.splitlines()[0]}" if statement.text else ""
        if step in self._job.fatal:
            return replace(self._job.fatal[step], trace=trace), True
        self._announce(step)
        self._ran.append(statement)
        self._may_have_written |= not statement.is_import
        if statement.is_import and self._may_have_written:
            importlib.invalidate_caches()  # an earlier cell may have written the module just now
        try:
            call_within(self._job.cell_seconds, partial(_evaluate, statement.code, self.names))
        except TimeUp:
            return Failure("timeout", f"{self._job.cell_seconds:g} s", trace=trace), True
        except BaseException as error:
            failure = self.root_cause(describe_here(_from_their_code(error)))
            needs = statement.mentions | ({ANY_NAME} if isinstance(error, NameError) else set())
            is_ours = isinstance(error, (*WANT_OF_SOMETHING, EOFError)) or failure.kind == "machine"
            is_ours |= not self._not_their_fault.isdisjoint(needs)
            return failure, is_ours or "get_ipython" in statement.mentions  # Colab has magics of its own
        for name in statement.sets - {ANY_NAME}:
            self._set_by[name] = statement
            self._missing.pop(name, None)
            self._not_their_fault.discard(name)
        return None


def _is_data(value: object) -> bool:
    if inspect.ismodule(value):  # one that was made by hand may still be waiting for its file
        return not any(map(callable, vars(value).values()))
    return not (callable(value) or isinstance(value, (int, float, str, tuple)))


def _file_name(value: Any) -> str:
    path = vars(value).get("__file__") if inspect.ismodule(value) else getattr(_code(value), "co_filename", "")
    return Path(path or "").name


def _code(value: Any) -> CodeType | None:
    return inspect.unwrap(value).__code__ if callable(value) and inspect.isfunction(inspect.unwrap(value)) else None


def _evaluate(code: CodeType, names: dict[str, Any]) -> None:
    if inspect.iscoroutine(awaiting := eval(code, names)):
        importlib.import_module("asyncio").run(awaiting)  # slow to import, and hardly ever needed


def _from_their_code(error: BaseException) -> BaseException:
    """Drop this module's frames: describe() hides only the student side's."""
    trace = error.__traceback__
    while trace and trace.tb_frame.f_globals is not vars(jupyter.MAIN):
        trace = trace.tb_next
    return error.with_traceback(trace)
