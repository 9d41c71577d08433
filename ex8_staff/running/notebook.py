"""Runs cells in order, as Jupyter would, and remembers where each name came from or why it is missing."""

import importlib
import inspect
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple

from ex8.calling.answers import Failure
from ex8.calling.namespace import functions_in, globals_read
from ex8.calling.timelimit import TimeUp, call_within
from ex8_staff.running import jupyter
from ex8_staff.running.doubts import WANT_OF_SOMETHING, describe_here
from ex8_staff.running.messages import Job, Piece
from ex8_staff.running.statements import ANY_NAME, Statement


@dataclass
class Miss:
    """A statement that did not set its names, and why."""

    statement: Statement
    failure: Failure


class Definition(NamedTuple):
    code: list[Piece]  # the files and statements that a function is made of
    handicap: Failure | None  # of a statement that it relies on, and that may have worked at home


@dataclass
class _Error:
    failure: Failure
    may_be_ours: bool  # the student's computer may not have had it


class Notebook:
    """`announce` is told of each statement before it runs."""

    def __init__(self, job: Job, announce: Callable[[str], None]) -> None:
        self.names = vars(jupyter.MAIN)
        self.passed_over = False  # whether an error left code unrun
        self._job = job
        self._announce = announce
        self._may_have_written_a_file = False
        self._ran: list[Statement] = []
        self._set_by: dict[str, Statement] = {}
        self._missing: dict[str, Failure] = {}  # why a statement that was to set the name did not
        self._not_their_fault: set[str] = set()  # among those names

    def run(self, number: int, statements: list[Statement]) -> dict[str, Miss]:
        """Run one cell. Returns the names that it failed to set.

        An error ends the cell, unless the student's computer may not have had it.
        """
        missed: dict[str, Miss] = {}
        for position, statement in enumerate(statements):
            error = self._execute(f"{number}:{position}", statement)
            if error is None:
                continue
            goes_on = self._job.generous or (error.may_be_ours and error.failure.kind not in ("timeout", "crashed"))
            not_run = [] if goes_on else statements[position + 1 :]
            if not_run or error.failure.kind == "syntax":
                self.passed_over = True
            for lost in (statement, *not_run):
                self._note_missing(lost, error)
                for name in lost.sets:
                    missed[name] = Miss(lost, error.failure)
            if not goes_on:
                break
        if jupyter.has_extensions():
            with suppress(TimeUp):
                call_within(self._job.cell_seconds, jupyter.between_cells)
        return {name: miss for name, miss in missed.items() if name in self._missing}

    def root_cause(self, failure: Failure) -> Failure:
        """A NameError may only mean that the statement which sets the name failed."""
        if failure.error != "NameError":
            return failure
        named = re.match(r"name '(\w+)'", failure.message)
        if not named:
            return failure
        name = named[1]
        noted_as = name if name in self._missing else ANY_NAME
        cause = self._missing.get(noted_as)
        if cause is None:
            return failure

        lacks_a_package = cause.error in ("ImportError", "ModuleNotFoundError")
        if noted_as in self._not_their_fault and not lacks_a_package:
            if cause.kind == "data":
                _, _, reason = cause.message.partition(": ")
                return Failure("data", f"{name}: {reason}", trace=failure.trace)
            if cause.kind in ("raised", "machine"):
                return Failure("data", f"{name}: {cause.error}: {cause.message}", trace=failure.trace)
        if cause.kind != "raised" or "(so the notebook's " in cause.message:
            return cause
        return replace(cause, message=f"{cause.message[:200]} (so the notebook's {name} is missing)")

    def definition(self, name: str, function: Any) -> Definition:
        """What the function is made of, its helpers and variables included."""
        used = globals_read(function) | {name: function}
        notebook_names = [name for name, value in used.items() if self.names.get(name) is value]
        statements = {self._set_by[name] for name in notebook_names if name in self._set_by}
        for value in used.values():
            statements.update(self._statements_defining(value))

        pieces = []
        if self._job.modules:
            file_names = {_file_name(value) for value in used.values()}
            for path, text in self._job.modules.items():
                if Path(path).name in file_names:
                    pieces.append(Piece(path, text))
        for statement in self._ran:
            if statement in statements:
                pieces.append(Piece(statement.place, statement.text))
        return Definition(pieces, self.handicap(notebook_names))

    def handicap(self, names: list[str]) -> Failure | None:
        """What kept one of these names from being set here as it was at home."""
        for name in names:
            if name in self._not_their_fault:
                return self._missing[name]
        return None

    def _statements_defining(self, value: Any) -> list[Statement]:
        code = _code_of(value)
        if code is None:
            return []
        return [ran for ran in self._ran if ran.filename == code.co_filename and code.co_firstlineno in ran.lines]

    def _note_missing(self, statement: Statement, error: _Error) -> None:
        names = set(statement.sets)
        if error.may_be_ours:
            for name in statement.mentions & self.names.keys():
                if _is_data(self.names[name]):  # at home, the statement may have gone on to change it
                    names.add(name)
            self._not_their_fault |= names
        else:
            self._not_their_fault -= names
        for name in names:
            self._missing[name] = error.failure

    def _execute(self, step: str, statement: Statement) -> _Error | None:
        if isinstance(statement.code, Failure):
            return _Error(statement.code, may_be_ours=statement.code.kind == "machine")
        if step in self._job.fatal:
            return _Error(replace(self._job.fatal[step], trace=_quoted(statement)), may_be_ours=True)

        self._announce(step)
        self._ran.append(statement)
        if not statement.is_import:
            self._may_have_written_a_file = True
        elif self._may_have_written_a_file:
            importlib.invalidate_caches()  # an earlier cell may have written the module just now
        try:
            call_within(self._job.cell_seconds, partial(_evaluate, statement.code, self.names))
        except TimeUp:
            failure = Failure("timeout", f"{self._job.cell_seconds:g} s", trace=_quoted(statement))
            return _Error(failure, may_be_ours=True)
        except BaseException as error:
            failure = self.root_cause(describe_here(_without_our_frames(error)))
            return _Error(failure, self._may_be_ours(statement, error, failure))

        for name in statement.sets - {ANY_NAME}:
            self._set_by[name] = statement
            self._missing.pop(name, None)
            self._not_their_fault.discard(name)
        return None

    def _may_be_ours(self, statement: Statement, error: BaseException, failure: Failure) -> bool:
        if isinstance(error, (*WANT_OF_SOMETHING, EOFError)) or failure.kind == "machine":
            return True
        if "get_ipython" in statement.mentions:  # Colab has magics that we lack
            return True
        if isinstance(error, NameError) and ANY_NAME in self._not_their_fault:
            return True
        return not self._not_their_fault.isdisjoint(statement.mentions)


def _quoted(statement: Statement) -> str:
    """Its place and first line, as a traceback shows them."""
    if not statement.text:
        return ""
    return f"{statement.place}:\n    {statement.text.splitlines()[0]}"


def _is_data(value: object) -> bool:
    """Whether a statement could change it in place."""
    if inspect.ismodule(value):  # an empty module that was made by hand may still be waiting for its file
        return not any(map(callable, vars(value).values()))
    return not (callable(value) or isinstance(value, (int, float, str, tuple)))


def _file_name(value: Any) -> str:
    """Of the file that a module or a function came from."""
    if inspect.ismodule(value):
        return Path(vars(value).get("__file__") or "").name
    code = _code_of(value)
    return Path(code.co_filename).name if code else ""


def _code_of(value: Any) -> CodeType | None:
    if not callable(value):
        return None
    function = next(functions_in(value, getattr(value, "__module__", None)), None)
    return function.__code__ if function else None


def _evaluate(code: CodeType, names: dict[str, Any]) -> None:
    result = eval(code, names)
    if inspect.iscoroutine(result):  # the statement has an `await`
        importlib.import_module("asyncio").run(result)  # slow to import, and hardly ever needed


def _without_our_frames(error: BaseException) -> BaseException:
    """Start its traceback at the notebook's code."""
    trace = error.__traceback__
    while trace and trace.tb_frame.f_globals is not vars(jupyter.MAIN):
        trace = trace.tb_next
    return error.with_traceback(trace)
