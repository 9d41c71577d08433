"""The parent's side: hands a notebook to a child, and trusts nothing that comes back."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter

from ex8.calling.answers import Failure
from ex8.english import listed
from ex8.errors import Ex8Error
from ex8_staff.exercise.folder import DEFINITION, SOURCE, ExerciseFolder
from ex8_staff.sandbox.inspection import prepared
from ex8_staff.sandbox.processes import Child, WarmInterpreter, unconfined_child
from ex8_staff.sandbox.protocol import (
    READY,
    WORTH_PRELOADING,
    Attempt,
    Briefing,
    Inspection,
    Job,
    Message,
    Quiz,
    Reply,
    Search,
    encoded,
    send,
)
from ex8_staff.sandbox.scratch import TOO_FULL, Scratch

MEMORY_BYTES = 2**30
MAX_MESSAGE_BYTES = 2 * 2**20
MAX_MESSAGES = 100_000
MAX_CRASHES = 10
SEARCH_SECONDS = 20
START_SECONDS = 60
WATCH_SECONDS = 0.05
FOR_A_SEARCH = {"ex8.judging.keyfile", "ex8.lines.search", "ex8.diagnosis"}  # a key's hooks may import the last
MESSAGE = TypeAdapter(Message)

Judge = Callable[[Attempt], Reply]  # raises ValueError if the attempt makes no sense


class Stopped(Exception):
    """The notebook was not run to its end. The message says why."""


class OutOfTime(Stopped):
    pass


class Unavailable(Ex8Error):
    def __init__(self, reason: str) -> None:
        here = "use Linux 5.13 or newer, with Landlock enabled and libseccomp installed"
        here = "run ex8 inside WSL2, which `wsl --install` sets up" if sys.platform == "win32" else here
        super().__init__(
            f"Student code cannot be confined on this machine ({reason}), so nothing was run. You can:\n"
            f"  - {here};\n"
            "  - upload the work to an ex8 serve on a Linux server, with your browser; or\n"
            "  - add --unconfined to ex8 grade. The time limit stays, but student code can then do whatever you can."
        )


def require_walls() -> None:
    if sys.platform not in ("linux", "darwin"):
        raise Unavailable("it is neither Linux nor macOS")


class Sandbox:
    """One child at a time. `user` is an unprivileged id to run as, where the kernel's own walls may be missing."""

    def __init__(
        self,
        hidden: Sequence[Path] = (),
        confined: bool = True,
        memory_bytes: int = MEMORY_BYTES,
        user: int | None = None,
    ) -> None:
        if confined:
            require_walls()
        self._settings = (list(hidden), memory_bytes, user, sys.platform) if confined else None
        self._user, self._briefing = user, b""
        self._folder: ExerciseFolder | None = None
        self._child: Child | None = None
        self._warm: WarmInterpreter | None = None
        self._preload: set[str] = set()
        self._due: tuple[Child, float] | None = None  # whom we are waiting for, and until when
        self._abandoned = self._too_full = False
        self._open()

    def furnish(self, folder: ExerciseFolder) -> None:
        """Get ready for an exercise. Until it is known, the interpreter has been warming up."""
        if self._folder is not folder:
            had_another, self._folder = self._folder is not None, folder
            self._reopen() if had_another else self._brief()
        elif self._warm and self._warm.has_ended():  # perhaps the system ran short of memory
            self._reopen()

    def prove(self, folder: ExerciseFolder) -> None:
        """That a child starts and that its walls hold, before any student's code is run."""
        try:
            self.furnish(folder)
            if not self._settings:
                self._start_child()
                self._reset()
            else:
                with prepared([folder.path / DEFINITION, folder.path / SOURCE]) as inspection:
                    if (faults := self.ask(inspection).faults) != []:
                        raise OSError(listed(faults or ["a confined process stopped while its walls were tested"]))
        except OSError as error:
            reason = self.close() or str(error)
            raise (Unavailable(reason) if self._settings else Ex8Error(f"Python does not start: {reason}")) from None

    def __enter__(self) -> "Sandbox":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def run(self, job: Job, calls: bytes, judge: Judge, deadline: float) -> bool:
        """Run it until no part is lost. Returns whether it passed over code. An OSError is a fault of ours.

        When a step ends the child, a new one starts from the top and leaves that step out.
        """
        for _ in range(MAX_CRASHES):
            try:
                child = self._start_child(calls)
                self._due = child, deadline
                last, garbled = self._converse(child, job, judge)
            finally:
                self._due, too_full = None, self._too_full
                code = self._reset()
            if last.finished:
                return last.passed_over
            if self._abandoned:
                raise InterruptedError("grading was stopped")
            if time.monotonic() > deadline:
                raise OutOfTime("it did not finish in the time that a whole submission is given")
            if too_full or garbled:
                failure = Failure("crashed", TOO_FULL if too_full else "it wrote something that is not an answer")
            elif -code == getattr(signal, "SIGPROF", None):
                failure = Failure("timeout", f"{job.case_seconds:g} s")
            else:
                failure = Failure(
                    "crashed", f"{signal.strsignal(-code)}" if code < 0 else f"it ended with exit code {code}"
                )
            if not last.step or last.step in job.fatal:
                break
            job = replace(job, fatal=job.fatal | {last.step: failure})
        raise Stopped(f"Python kept stopping while it ran ({failure.message})")

    def ask(self, request: Search | Quiz | Inspection) -> Message:
        """In a child of its own. Whatever becomes of that child, the worst is an empty message."""
        self._preload |= FOR_A_SEARCH if isinstance(request, Search) else set()
        try:
            child = self._start_child()
            self._due = child, time.monotonic() + SEARCH_SECONDS
            return self._converse(child, request, lambda _: Reply([], []))[0]
        finally:
            self._due = None
            self._reset()

    def _converse(self, child: Child, job: object, judge: Judge) -> tuple[Message, bool]:
        """The child's last step or its farewell, and whether it broke the protocol."""
        last = Message()
        try:
            send(child.requests, job)
            for _ in range(MAX_MESSAGES):
                if not (line := child.replies.readline(MAX_MESSAGE_BYTES)):
                    return last, False
                message = MESSAGE.validate_json(line)
                self._preload |= set(message.loaded) & set(WORTH_PRELOADING)
                if message.finished:
                    return message, False
                if not message.attempt:
                    last = message
                elif (reply := judge(message.attempt)).lost:
                    send(child.requests, reply)
                else:
                    return Message(finished=True), False
        except OSError:
            return last, False
        except ValueError:
            pass
        return last, True

    def _reset(self) -> int:
        """End the child and clear away what it left. Returns its exit code."""
        child, self._child = self._child, None
        if child is None:
            return 0
        try:
            code = child.finish()
        except OSError:
            self._reopen()
            raise
        finally:
            _close_streams(child)
        try:
            self._scratch.restore()
        except (OSError, RecursionError):  # the next student must not find it, so move to a new folder
            self._reopen()
        return code

    def keep_to(self, core: int) -> None:
        """This thread and the children take turns, and are quicker if they share one core's caches."""
        with suppress(OSError):
            for process in (0, self._warm.id) if self._warm else ():
                os.sched_setaffinity(process, {core})

    def abandon(self) -> None:
        """From another thread: make whatever is running end soon."""
        self._abandoned = True

    def close(self) -> str:
        self._closed.set()
        if child := self._child:
            with suppress(OSError):
                child.finish()
            _close_streams(child)
        last_words = self._warm.close() if self._warm else ""
        self._child = self._warm = None
        self._scratch.remove()
        return last_words

    def _open(self) -> None:
        self._closed = threading.Event()
        self._scratch = Scratch(self._user)
        threading.Thread(target=self._watch, args=[self._closed, self._scratch], daemon=True).start()
        self._warm = (
            WarmInterpreter(self._scratch.path, self._scratch.given, *self._settings) if self._settings else None
        )

    def _brief(self) -> None:
        assert self._folder
        exercise = self._folder.exercise
        self._scratch.furnish(self._folder.given_files)
        briefing = Briefing(list(exercise.tasks.values()), self._folder.given_cells)
        self._briefing = encoded(briefing)
        if self._warm:
            self._warm.brief(self._briefing)

    def _reopen(self) -> None:
        self.close()
        self._open()
        self._brief()

    def _start_child(self, calls: bytes = b"") -> Child:
        if self._abandoned:
            raise InterruptedError("grading was stopped")
        self._child = child = (
            self._warm.fork(self._preload, calls)
            if self._warm
            else unconfined_child(self._scratch.path, self._briefing, calls)
        )
        self._due, self._too_full = (child, time.monotonic() + START_SECONDS), False
        try:
            if child.replies.readline(len(READY)) != READY:
                raise ChildProcessError("the process for student code did not start")
        finally:
            self._due = None
        return child

    def _watch(self, closed: threading.Event, scratch: Scratch) -> None:
        while not closed.wait(WATCH_SECONDS):
            if due := self._due:
                too_full = scratch.is_too_full()
                if due is self._due and (too_full or self._abandoned or time.monotonic() > due[1]):
                    self._too_full = too_full
                    due[0].cut_off()


def _close_streams(child: Child) -> None:
    for stream in (child.requests, child.replies):
        with suppress(OSError):
            stream.close()
