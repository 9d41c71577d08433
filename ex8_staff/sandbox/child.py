"""What the confined child does: run a notebook, and after each cell report what its functions now do."""

import inspect
import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from io import BufferedIOBase
from typing import Any

from ex8.calling.answers import Failure, Run, failed_run, inputs_from_json
from ex8.calling.attempt import attempt, signature_mismatch
from ex8.calling.namespace import globals_read
from ex8.judging.keyfile import from_text
from ex8.judging.verdict import Line
from ex8.lines.search import find_lines
from ex8.lines.source import Excerpt
from ex8.parts import Inputs, Task
from ex8_staff.model.work import Cell
from ex8_staff.sandbox import jupyter, older_numpy
from ex8_staff.sandbox.doubts import describe_here
from ex8_staff.sandbox.imports import move_in
from ex8_staff.sandbox.inspection import faults
from ex8_staff.sandbox.notebook import Notebook
from ex8_staff.sandbox.plan import Handout
from ex8_staff.sandbox.probes import offers
from ex8_staff.sandbox.protocol import (
    READY,
    Attempt,
    Inspection,
    Job,
    Message,
    Reply,
    Search,
    Subject,
    send,
)
from ex8_staff.sandbox.statements import ANY_NAME

Calls = dict[str, tuple[list[Inputs], list[int]]]  # by function: its cases, and the order in which to call them


def read_calls(text: bytes) -> Calls:
    return {name: (list(map(inputs_from_json, own["cases"])), own["order"]) for name, own in json.loads(text).items()}


def serve(requests: BufferedIOBase, replies: BufferedIOBase, handout: Handout, calls: Calls) -> None:
    random.seed(0)  # here, because a fork reseeds it
    replies.write(READY)
    replies.flush()
    raw = json.loads(requests.readline())
    if "cells" not in raw:
        return send(replies, replace(_answer(raw), finished=True))
    fatal = {step: Failure(**failure) for step, failure in raw["fatal"].items()}
    cells = [cell if isinstance(cell, int) else Cell(**cell) for cell in raw["cells"]]
    job = Job(**raw | {"cells": cells, "fatal": fatal})
    move_in(job.modules)
    if job.swaps_star_import:
        older_numpy.swap_star_import()
    _Session(job, handout, calls, requests, replies).run()


def _answer(raw: dict[str, Any]) -> Message:
    """To a request that is no Job."""
    if "port" in raw:
        return Message(faults=faults(Inspection(**raw)))
    move_in({})  # a key's hooks, and the student's code, may import the handout's modules
    if "subjects" in raw:
        return Message(offers=[offers(Subject(**subject)) for subject in raw["subjects"]])
    return Message(lines=_search(Search(**raw)))


def _search(search: Search) -> dict[int, list[Line]]:
    [key] = from_text(search.key).keys.values()
    places = ((place.partition(", line "), text) for place, text in search.code)
    excerpts = [Excerpt(place, int(first or 1), text) for (place, _, first), text in places]
    return find_lines(excerpts, search.name, key, search.parts, {})


@dataclass
class _Tried:
    """A function that was wrong when it was last called."""

    function: Any  # held, so that no other gets its id
    parts: list[int]
    code: list[tuple[str, str]]
    run: Run
    witnesses: list[int]


class _Session:
    def __init__(self, job: Job, handout: Handout, calls: Calls, requests: BufferedIOBase, replies: BufferedIOBase):
        self._job, self._handout, self._requests, self._replies = job, handout, requests, replies
        self._cases = {name: cases for name, (cases, _) in calls.items()}
        self._order = {name: order for name, (_, order) in calls.items()}
        self._lost, self._tasks = job.parts, handout.tasks
        self._tried: dict[tuple[str, int], _Tried] = {}
        self._notebook = Notebook(job, lambda step: send(replies, Message(step)))

    def run(self) -> None:
        for number, block in enumerate(self._handout.plan(self._job)):
            missed = self._notebook.run(number, block.statements)
            for task in self._tasks.values():
                for name, function, parts in self._candidates(task):
                    self._try(f"{number}:{task.name}:{name}", task, name, function, parts, block.is_handout)
                if (parts := self._lost_parts(task)) and (how := missed.get(task.name) or missed.get(ANY_NAME)):
                    statement, failure = how
                    run = failed_run(failure, len(self._cases[task.name]))
                    name = task.name if task.name in missed else ANY_NAME
                    code, handicap = [(statement.place, statement.text)], self._notebook.handicap([name])
                    self._report(Attempt(task.name, name, parts, run, code, handicap))
        passed_over = self._notebook.passed_over or any(map(self._others, self._tasks.values()))
        send(self._replies, Message(finished=True, passed_over=passed_over))

    def _lost_parts(self, task: Task) -> list[int]:
        return [part.number for part in task.parts if part.number in self._lost]

    def _candidates(self, task: Task) -> Iterator[tuple[str, Any, list[int]]]:
        """The functions that stand for the task's parts: the one of its name, and those that are registered."""
        found: dict[int, tuple[str, Any, dict[int, None]]] = {}
        names = self._notebook.names
        for number in self._lost_parts(task):
            registered = jupyter.REGISTERED.get(number)
            its_name = str(getattr(registered, "__name__", task.name))  # the Grader takes up a newer definition
            standing = [(task.name, names.get(task.name)), (its_name, registered), (its_name, names.get(its_name))]
            for name, function in [*standing, *(self._others(task) if self._job.generous else [])]:
                if callable(function) and (name == task.name or name not in self._tasks):
                    found.setdefault(id(function), (name, function, {}))[2][number] = None
        return ((name, function, list(parts)) for name, function, parts in found.values())

    def _others(self, task: Task) -> list[tuple[str, Any]]:
        """The student's functions that could be the answer under another name."""
        if not self._lost_parts(task):
            return []
        names = self._notebook.names
        helpers = {helper for name in self._tasks for helper in globals_read(names.get(name))}
        return [
            (name, value)
            for name, value in names.items()
            if inspect.isfunction(value) and value.__module__ == "__main__" and name not in (*self._tasks, *helpers)
            if not signature_mismatch(value, task)
        ]

    def _try(self, step: str, task: Task, name: str, function: Any, parts: list[int], by_handout: bool) -> None:
        if not (parts := [number for number in parts if number in self._lost]):
            return
        cases = self._cases[task.name]
        code, handicap = self._notebook.definition(name, function)
        before = self._tried.get((task.name, id(function)))
        if step in self._job.fatal:
            run = failed_run(self._job.fatal[step], len(cases))
        else:
            send(self._replies, Message(step))
            if before and before.code == code and set(parts) <= set(before.parts) and self._is_as(before, task):
                return
            run = self._call(function, task, cases, self._order[task.name])
        is_broken = bool(before and run.answers[0].failure and not before.run.answers[0].failure)
        witnesses = self._report(Attempt(task.name, name, parts, run, code, handicap, by_handout or is_broken))
        self._tried[task.name, id(function)] = _Tried(function, parts, code, run, witnesses)

    def _is_as(self, before: _Tried, task: Task) -> bool:
        """A cell can mend a function without naming it, so a case that it failed is tried again after each."""
        answers = [before.run.answers[index] for index in before.witnesses]
        if any(answer.failure and answer.failure.kind in ("timeout", "crashed") for answer in answers):
            return True  # too costly to repeat, and a person will look at it
        cases = [self._cases[task.name][index] for index in before.witnesses]
        return self._call(before.function, task, cases).answers == answers

    def _call(self, function: Any, task: Task, cases: list[Inputs], order: Sequence[int] = ()) -> Run:
        run = attempt(function, task, cases, self._job.case_seconds, order, describe_here)
        for answer in run.answers:
            answer.failure = answer.failure and self._notebook.root_cause(answer.failure)
        return run

    def _report(self, tried: Attempt) -> list[int]:
        send(self._replies, Message(attempt=tried))
        reply = Reply(**json.loads(self._requests.readline()))
        self._lost = reply.lost
        return reply.witnesses
