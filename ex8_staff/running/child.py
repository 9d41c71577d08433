"""What the confined child does with a Job: run the notebook, and after each cell report what its functions now do."""

import inspect
from dataclasses import dataclass
from io import BufferedIOBase
from typing import Any

from ex8.calling.answers import Run, failed_run
from ex8.calling.attempt import attempt, signature_mismatch
from ex8.calling.namespace import globals_read
from ex8.parts import Inputs, Task
from ex8_staff.running import jupyter
from ex8_staff.running.doubts import describe_here
from ex8_staff.running.messages import Attempt, Finished, Job, Piece, Reply, Step
from ex8_staff.running.notebook import Miss, Notebook
from ex8_staff.running.plan import Handout
from ex8_staff.running.statements import ANY_NAME
from ex8_staff.sandbox.wire import decoded, send_to_parent


@dataclass
class Calls:
    """What one function is called with."""

    cases: list[Inputs]
    order: list[int]
    limits: list[int]

    def only(self, indexes: list[int]) -> "Calls":
        return Calls([self.cases[index] for index in indexes], [], [self.limits[index] for index in indexes])


@dataclass
class _Candidate:
    """A function that may be the answer to some of a task's parts."""

    name: str
    function: Any
    parts: list[int]


@dataclass
class _Tried:
    """A function that was wrong when it was last called."""

    function: Any  # held, so that no other gets its id
    parts: list[int]
    code: list[Piece]
    run: Run
    witnesses: list[int]


class Session:
    """One run of one notebook."""

    def __init__(
        self, job: Job, handout: Handout, calls: dict[str, Calls], requests: BufferedIOBase, replies: BufferedIOBase
    ) -> None:
        self._job = job
        self._handout = handout
        self._tasks = handout.tasks
        self._calls = calls
        self._requests = requests
        self._replies = replies
        self._lost = job.parts
        self._tried: dict[tuple[str, int], _Tried] = {}  # by the task's id and the function's id
        self._notebook = Notebook(job, self._announce)

    def run(self) -> None:
        jupyter.asks_for_a_variable = any(task.is_variable for task in self._tasks.values())
        for number, block in enumerate(self._handout.plan(self._job)):
            missed = self._notebook.run(number, block.statements)
            for task in self._tasks.values():
                for candidate in self._candidates(task):
                    self._try(f"{number}:{task.id}:{candidate.name}", task, candidate, block.is_handout)
                self._report_if_missed(task, missed)
        for task in self._tasks.values():
            for number, candidate in enumerate(self._values_of(task)):
                self._try(f"end:{task.id}:{number}", task, candidate, after_handout_cell=False)
        passed_over = self._notebook.passed_over or any(self._under_other_names(task) for task in self._tasks.values())
        send_to_parent(self._replies, Finished(passed_over))

    def _lost_parts(self, task: Task) -> list[int]:
        return [part.number for part in task.parts if part.number in self._lost]

    def _candidates(self, task: Task) -> list[_Candidate]:
        """The functions that stand for the task's lost parts, each once."""
        if task.is_variable:
            return []
        by_id: dict[int, _Candidate] = {}
        for part in self._lost_parts(task):
            for name, function in self._standing_for(task, part):
                is_another_task = name != task.name and name in self._handout.answers
                if is_another_task or not callable(function):
                    continue
                candidate = by_id.setdefault(id(function), _Candidate(name, function, []))
                if part not in candidate.parts:
                    candidate.parts.append(part)
        return list(by_id.values())

    def _values_of(self, task: Task) -> list[_Candidate]:
        """A variable counts as it ends, or as it was last registered. If every value did, one could try them all."""
        if not task.is_variable:
            return []
        parts = self._lost_parts(task)
        values = []
        if task.name in self._notebook.names:
            values.append(_Candidate(task.name, self._notebook.names[task.name], parts))
        for part in parts:
            if part in jupyter.REGISTERED:
                values.append(_Candidate(task.name, jupyter.REGISTERED[part], [part]))
        return values

    def _standing_for(self, task: Task, part: int) -> list[tuple[str, Any]]:
        """Names and their values: the task's name, and what is registered for the part."""
        names = self._notebook.names
        registered = jupyter.REGISTERED.get(part)
        registered_name = str(getattr(registered, "__name__", task.name))
        standing = [
            (task.name, names.get(task.name)),
            (registered_name, registered),
            (registered_name, names.get(registered_name)),  # the Grader takes up a newer definition
        ]
        if self._job.generous:
            standing += self._under_other_names(task).items()
        return standing

    def _under_other_names(self, task: Task) -> dict[str, Any]:
        """The student's functions that take the task's arguments, and are no task and no task's helper."""
        names = self._notebook.names
        if not self._lost_parts(task) or task.is_variable:
            return {}
        accounted_for = set(self._handout.answers)
        for name in self._handout.answers:
            accounted_for.update(globals_read(names.get(name)))
        functions = {}
        for name, value in names.items():
            could_stand = inspect.isfunction(value) or (task.usage and inspect.isclass(value))
            is_the_students = could_stand and value.__module__ == "__main__"
            if is_the_students and name not in accounted_for and not signature_mismatch(value, task):
                functions[name] = value
        return functions

    def _try(self, step: str, task: Task, candidate: _Candidate, after_handout_cell: bool) -> None:
        """Call it on the task's cases and report that, unless it is as wrong as when it was last reported."""
        parts = [part for part in candidate.parts if part in self._lost]
        if not parts:
            return
        function = candidate.function
        calls = self._calls[task.id]
        code, handicap = self._notebook.definition(candidate.name, self._defining(task, candidate))
        before = self._tried.get((task.id, id(function)))
        if step in self._job.fatal:
            run = failed_run(self._job.fatal[step], len(calls.cases))
        else:
            self._announce(step)
            if before and before.code == code and set(parts) <= set(before.parts) and self._fails_alike(before, task):
                return
            run = self._call(function, task, calls)

        ran_before = before is not None and before.run.answers[0].failure is None
        was_broken_since = ran_before and run.answers[0].failure is not None
        incidental = after_handout_cell or was_broken_since
        witnesses = self._report(Attempt(task.id, candidate.name, parts, run, code, handicap, incidental))
        self._tried[task.id, id(function)] = _Tried(function, parts, code, run, witnesses)

    def _fails_alike(self, before: _Tried, task: Task) -> bool:
        """A cell can mend a function without naming it, so a case that it failed is tried again after each."""
        answers = [before.run.answers[index] for index in before.witnesses]
        if any(answer.failure and answer.failure.kind in ("timeout", "crashed") for answer in answers):
            return True  # too costly to repeat, and a person will look at it
        return self._call(before.function, task, self._calls[task.id].only(before.witnesses)).answers == answers

    def _defining(self, task: Task, candidate: _Candidate) -> Any:
        """What to trace the code from. A registered value is a copy, which no statement set."""
        if task.is_variable:
            return self._notebook.names.get(task.name)
        return candidate.function

    def _call(self, function: Any, task: Task, calls: Calls) -> Run:
        run = attempt(function, task, calls.cases, self._job.case_seconds, calls.order, calls.limits, describe_here)
        for answer in run.answers:
            if answer.failure:
                answer.failure = self._notebook.root_cause(answer.failure)
        return run

    def _report_if_missed(self, task: Task, missed: dict[str, Miss]) -> None:
        """A statement that failed to define the function is an attempt too. So is a failed star import."""
        name = task.name if task.name in missed else ANY_NAME
        if name not in missed:
            return
        parts = self._lost_parts(task)
        if parts:
            miss = missed[name]
            run = failed_run(miss.failure, len(self._calls[task.id].cases))
            code = [Piece(miss.statement.place, miss.statement.text)]
            self._report(Attempt(task.id, name, parts, run, code, self._notebook.handicap([name])))

    def _announce(self, step: str) -> None:
        send_to_parent(self._replies, Step(step))

    def _report(self, tried: Attempt) -> list[int]:
        """Returns the cases that show it to be wrong."""
        send_to_parent(self._replies, tried)
        reply: Reply = decoded(self._requests.readline(), Reply)
        self._lost = reply.lost
        return reply.witnesses
