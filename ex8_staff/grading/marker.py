"""Marks one notebook: its code runs in the sandbox, and the numbers are judged here."""

import hashlib
import json
from dataclasses import dataclass, field, replace

from ex8.answers import Failure, failed_run
from ex8.judge import grader_fault, judge
from ex8.key import Key, key_to_json
from ex8.parts import TASKS, parts_of
from ex8.verdict import Verdict, passed_parts
from ex8.words import clipped, listed, named_parts
from ex8_staff.sandbox.runner import Cases, Sandbox
from ex8_staff.submissions.extract import Program

MAX_CODE_KEPT = 20_000


@dataclass
class Result:
    verdicts: list[Verdict] = field(default_factory=list)  # none if nothing could be read
    code: dict[str, str] = field(default_factory=dict)  # what ran, by function
    notes: list[str] = field(default_factory=list)
    undecided: list[int] = field(default_factory=list)  # the parts that a person should look at
    file: str = ""

    @property
    def total(self) -> float:
        return sum(verdict.points or 0 for verdict in self.verdicts)

    def doubt(self, parts: list[int], reason: str) -> None:
        self.undecided = sorted({*self.undecided, *parts})
        self.notes.append(reason)


class Marker:
    def __init__(self, keys: dict[str, Key], points: dict[int, float], seconds: float) -> None:
        self._keys, self._points, self._seconds = keys, points, seconds
        self._cases = {name: Cases(key.inputs) for name, key in keys.items()}

    def fingerprint(self) -> str:
        """Changes when the cases, the catalogue, the points or the time limit do."""
        keys = [
            (key_to_json(Key(key.cases)), [(m.name, m.cause, m.hint) for m in key.mistakes])
            for key in self._keys.values()
        ]
        return hashlib.sha256(json.dumps([keys, self._points, self._seconds]).encode()).hexdigest()

    def mark(self, programs: dict[str, Program], sandbox: Sandbox) -> Result:
        result = Result()
        try:
            for name, program in programs.items():
                verdicts = self.mark_function(name, program, sandbox)
                if program.broken_latest:
                    verdicts = self._with_syntax_error(name, program.broken_latest.syntax_failure(), verdicts, result)
                result.verdicts += verdicts
                result.code[name] = clipped(program.code, MAX_CODE_KEPT)
                if stuck := [verdict for verdict in verdicts if verdict.status in ("could not run", "grader fault")]:
                    result.doubt([verdict.part for verdict in stuck], stuck[0].findings[0].cause)
                elif lost := [verdict.part for verdict in verdicts if verdict.status != "passed"]:
                    self._second_look(name, program, lost, sandbox, result)
        finally:
            sandbox.reset()
        return result

    def mark_function(self, name: str, program: Program, sandbox: Sandbox) -> list[Verdict]:
        key, parts = self._keys[name], parts_of(TASKS[name])
        try:
            if program.steps:
                run = sandbox.run(name, program.steps, self._cases[name], self._seconds)
            else:
                run = failed_run(Failure("undefined"), len(key.cases))
            verdicts = judge(key, run, parts, self._points)
            # Forking is most of our own cost, so a child that got everything right serves the next function too.
            if any(verdict.status != "passed" for verdict in verdicts):
                sandbox.reset()
        except OSError as error:
            return grader_fault(error, parts, self._points)
        return verdicts

    def _second_look(self, name: str, program: Program, lost: list[int], sandbox: Sandbox, result: Result) -> None:
        """Ways in which the student may have seen these parts pass, though the notebook as a whole does not."""
        if others := {part: other for part in lost if (other := program.registered.get(part, name)) != name}:
            instead = listed(dict.fromkeys(others.values()))
            result.doubt(
                list(others), f"{named_parts(others)}: the notebook registers {instead}, but {name} was marked."
            )
        if program.as_defined:
            earlier = self.mark_function(name, replace(program, steps=program.as_defined), sandbox)
            sandbox.reset()
            if spoilt := [part for part in passed_parts(earlier) if part in lost]:
                reason = f"{name} passes where it is defined, but a later cell changes a name that it uses."
                result.doubt(spoilt, f"{named_parts(spoilt)}: {reason}")

    def _with_syntax_error(self, name: str, error: Failure, verdicts: list[Verdict], result: Result) -> list[Verdict]:
        """As in the notebook, an earlier definition stands if the latest cannot be read."""
        key = self._keys[name]
        broken = judge(key, failed_run(error, len(key.cases)), parts_of(TASKS[name]), self._points)
        note = f"The latest {name} has a syntax error in {error.message}."
        if passed_parts(verdicts):
            result.doubt([verdict.part for verdict in verdicts], f"{note} An earlier definition was marked.")
        else:
            result.notes.append(note)
        return [v if v.status in ("passed", "grader fault") else b for v, b in zip(verdicts, broken, strict=True)]
