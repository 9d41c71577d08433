"""The parent's side: hands a notebook to a child, and trusts nothing that comes back."""

import signal
import time
from collections.abc import Callable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import msgspec
from msgspec.structs import replace

from ex8.calling.answers import Failure
from ex8.config import FILE_NAME
from ex8_staff.exercise.folder import DEFINITION, SOURCE, ExerciseFolder
from ex8_staff.running.messages import (
    Attempt,
    Briefing,
    Errand,
    Finished,
    Found,
    Job,
    Message,
    NeedsSlowModules,
    Outcome,
    Reply,
    Step,
)
from ex8_staff.sandbox.enclosure import MAX_MESSAGE_BYTES, Enclosure, Ending
from ex8_staff.sandbox.processes import Child
from ex8_staff.sandbox.scratch import TOO_FULL, Furnishing
from ex8_staff.sandbox.wire import UNREADABLE, encoded, send_to_child

MAX_MESSAGES = 100_000
MAX_CRASHES = 10
BYTES_IN_AN_ENTRY = 64  # of a result, at most
ERRAND_SECONDS = 20
MESSAGES: "msgspec.json.Decoder[Message]" = msgspec.json.Decoder(Message)

Judge = Callable[[Attempt], Reply]  # raises ValueError if the attempt makes no sense

_furnishings: WeakKeyDictionary[ExerciseFolder, Furnishing] = WeakKeyDictionary()


class Stopped(Exception):
    """The notebook was not run to its end. The message says why."""


class OutOfTime(Stopped):
    pass


@dataclass
class _BrokenOff:
    """A conversation that ended with no last word."""

    step: str  # the last that the child announced
    is_garbled: bool  # whether the child wrote nonsense, rather than falling silent


class Sandbox(Enclosure):
    """Runs students' code for any exercise, one child at a time."""

    program = "ex8_staff.running.program:NotebookProgram"

    def furnish(self, folder: ExerciseFolder) -> None:
        """Give the next children this exercise's handout, and nothing of any other's."""
        self._furnish(_furnishing(folder))

    def prove(self, folder: ExerciseFolder) -> None:
        """Raises unless a child starts and its walls hold. Call it before any student's code is run."""
        self._prove(_furnishing(folder), secrets=[folder.path / DEFINITION, folder.path / SOURCE])

    def run(self, job: Job, calls: str, judge: Judge, deadline: float) -> bool:
        """Run it until no part is lost. Returns whether it passed over code. An OSError is a fault of ours.

        When a step ends the child, a new one starts from the top and leaves that step out.
        """
        has_slow_modules = False
        for _ in range(MAX_CRASHES):
            try:
                child = self._start_child(calls, has_slow_modules)
                self._cut_off_at(deadline)
                last_word = _converse(child, job, judge)
            finally:
                ending = self._end_child()
            if isinstance(last_word, Finished):
                return last_word.passed_over
            self._stop_if_abandoned()
            if isinstance(last_word, NeedsSlowModules):
                if not has_slow_modules:
                    has_slow_modules = True
                    deadline += self._load_slow_modules()  # that time is no student's
                    continue
                last_word = _BrokenOff("", is_garbled=False)
            if time.monotonic() > deadline:
                raise OutOfTime("it did not finish in the time that a whole submission is given")
            failure = _why_it_ended(ending, last_word.is_garbled, job.case_seconds)
            if not last_word.step or last_word.step in job.fatal:
                break
            job = replace(job, fatal=job.fatal | {last_word.step: failure})
        raise Stopped(f"Python kept stopping while it ran ({failure.message})")

    def ask(self, errand: Errand[Found]) -> Found | None:
        """Have a new child carry it out. Returns None if that child fails. What it returns is still untrusted."""
        module = type(errand).__module__
        if not module.startswith(f"{__package__}."):  # the program has imported those already
            self._preload(module)
        message = self._send_on(errand, has_slow_modules=False)
        if isinstance(message, NeedsSlowModules):
            self._load_slow_modules()
            message = self._send_on(errand, has_slow_modules=True)
        if not isinstance(message, Outcome):
            return None
        try:
            return errand.read(message.found)
        except UNREADABLE:
            return None

    def _send_on(self, errand: Errand[Found], has_slow_modules: bool) -> Message | None:
        try:
            child = self._start_child(has_slow_modules=has_slow_modules)
            self._cut_off_at(time.monotonic() + ERRAND_SECONDS)
            try:
                send_to_child(child.requests, errand)
                return _receive(child)
            except (OSError, *UNREADABLE):
                return None
        finally:
            self._end_child()


def _furnishing(folder: ExerciseFolder) -> Furnishing:
    if folder not in _furnishings:
        briefing = Briefing(list(folder.exercise.tasks.values()), folder.notebook.given_cells)
        furnishing = Furnishing(folder.given_files, {FILE_NAME: "{}"}, encoded(briefing).decode())
        _furnishings.setdefault(folder, furnishing)  # another thread may have been quicker
    return _furnishings[folder]


def _receive(child: Child, result_entries: int = 0) -> Message | None:
    """None if the child has ended, or was cut off."""
    line = child.replies.readline(MAX_MESSAGE_BYTES + BYTES_IN_AN_ENTRY * result_entries)
    return MESSAGES.decode(line) if line else None


def _converse(child: Child, job: Job, judge: Judge) -> Finished | NeedsSlowModules | _BrokenOff:
    step = ""
    try:
        send_to_child(child.requests, job)
        for _ in range(MAX_MESSAGES):
            message = _receive(child, job.result_entries)
            if message is None:
                return _BrokenOff(step, is_garbled=False)
            if isinstance(message, (Finished, NeedsSlowModules)):
                return message
            if isinstance(message, Step):
                step = message.name
            elif isinstance(message, Attempt):
                reply = judge(message)
                if not reply.lost:
                    return Finished()
                send_to_child(child.requests, reply)
            else:
                break
    except OSError:
        return _BrokenOff(step, is_garbled=False)
    except UNREADABLE:
        pass
    return _BrokenOff(step, is_garbled=True)


def _why_it_ended(ending: Ending, is_garbled: bool, case_seconds: float) -> Failure:
    if ending.filled_scratch:
        return Failure("crashed", TOO_FULL)
    if is_garbled:
        return Failure("crashed", "it wrote something that is not an answer")
    if ending.exit_code >= 0:
        return Failure("crashed", f"it ended with exit code {ending.exit_code}")
    signal_number = -ending.exit_code
    if signal_number == getattr(signal, "SIGPROF", None):  # how the kernel ends a call that ignores the time limit
        return Failure("timeout", f"{case_seconds:g} s")
    return Failure("crashed", str(signal.strsignal(signal_number)))
