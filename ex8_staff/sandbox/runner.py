"""The parent's side: hands a notebook to a child, and trusts nothing that comes back."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from pydantic import TypeAdapter

from ex8.calling.answers import Failure
from ex8.english import listed
from ex8.errors import Ex8Error
from ex8_staff.exercise.folder import DEFINITION, SOURCE, ExerciseFolder
from ex8_staff.sandbox.inspection import prepared
from ex8_staff.sandbox.processes import Child, ConfinedLauncher, Confinement, UnconfinedLauncher
from ex8_staff.sandbox.protocol import (
    READY,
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
        # Chosen once. Whatever later becomes of a confined sandbox, it has no way to start an unconfined child.
        self._new_launcher: Callable[[Scratch], ConfinedLauncher | UnconfinedLauncher]
        if confined:
            require_walls()
            confinement = Confinement(list(hidden), memory_bytes, user, sys.platform)
            self._new_launcher = partial(ConfinedLauncher, confinement=confinement)
        else:
            self._new_launcher = UnconfinedLauncher
        self._user = user
        self._folder: ExerciseFolder | None = None
        self._child: Child | None = None
        self._due: tuple[Child, float] | None = None  # whom we are waiting for, and until when
        self._abandoned = self._too_full = self._has_loaded_slow_modules = False
        self._last_words = ""  # of a warm interpreter that failed
        self._open()

    def furnish(self, folder: ExerciseFolder) -> None:
        """Get ready for an exercise. Until it is known, the interpreter has been warming up."""
        self._stop_if_abandoned()
        before, self._folder = self._folder, folder
        is_another = before is not None and before is not folder
        if is_another or self._launcher.has_ended() or not self._scratch.is_intact():
            self._reopen()
        elif before is None:
            self._brief()

    def prove(self, folder: ExerciseFolder) -> None:
        """That a child starts and that its walls hold, before any student's code is run."""
        is_confined = isinstance(self._launcher, ConfinedLauncher)
        try:
            self.furnish(folder)
            if is_confined:
                with prepared([folder.path / DEFINITION, folder.path / SOURCE]) as inspection:
                    if (faults := self.ask(inspection).faults) != []:
                        raise OSError(listed(faults or ["a confined process stopped while its walls were tested"]))
            else:
                self._start_child()
                self._reset()
        except InterruptedError:
            raise
        except OSError as error:
            self.close()
            reason = self._last_words or str(error)
            raise (Unavailable(reason) if is_confined else Ex8Error(f"Python does not start: {reason}")) from None

    def __enter__(self) -> "Sandbox":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def run(self, job: Job, calls: bytes, judge: Judge, deadline: float) -> bool:
        """Run it until no part is lost. Returns whether it passed over code. An OSError is a fault of ours.

        When a step ends the child, a new one starts from the top and leaves that step out.
        """
        has_slow_modules = False
        for _ in range(MAX_CRASHES):
            try:
                child = self._start_child(calls, has_slow_modules)
                self._due = child, deadline
                last, garbled = self._converse(child, job, judge)
            finally:
                self._due, too_full = None, self._too_full
                code = self._reset()
            if last.finished:
                return last.passed_over
            self._stop_if_abandoned()
            if last.needs_slow_modules and not has_slow_modules:
                has_slow_modules = True
                deadline += self._load_slow_modules()
                continue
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
        answer = self._ask(request, has_slow_modules=False)
        if answer.needs_slow_modules:
            self._load_slow_modules()
            return self._ask(request, has_slow_modules=True)
        return answer

    def _load_slow_modules(self) -> float:
        """Returns the seconds that it took, which are no student's. What loading wrote in scratch is cleared away."""
        started = time.monotonic()
        if not self._has_loaded_slow_modules:
            try:
                self._start_child(has_slow_modules=True)
                self._has_loaded_slow_modules = True
            finally:
                self._reset()
        return time.monotonic() - started

    def _ask(self, request: Search | Quiz | Inspection, has_slow_modules: bool) -> Message:
        try:
            child = self._start_child(has_slow_modules=has_slow_modules)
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
                if message.finished or message.needs_slow_modules:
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
            for process in (0, *self._launcher.process_ids()):
                os.sched_setaffinity(process, {core})

    def abandon(self) -> None:
        """From another thread: make whatever is running end soon."""
        self._abandoned = True

    def close(self) -> None:
        """For good: a closed sandbox runs nothing."""
        self.abandon()
        self._tear_down()

    def _stop_if_abandoned(self) -> None:
        if self._abandoned:
            raise InterruptedError("grading was stopped")

    def _tear_down(self) -> None:
        self._closed.set()
        child, self._child = self._child, None
        self._last_words = self._launcher.close() or self._last_words
        if child:
            with suppress(OSError):
                child.finish()
            _close_streams(child)
        self._scratch.remove()

    def _open(self) -> None:
        self._closed = threading.Event()
        self._scratch = Scratch(self._user)
        threading.Thread(target=self._watch, args=[self._closed, self._scratch], daemon=True).start()
        self._launcher = self._new_launcher(self._scratch)
        self._has_loaded_slow_modules = False

    def _brief(self) -> None:
        assert self._folder
        exercise = self._folder.exercise
        self._scratch.furnish(self._folder.given_files)
        briefing = Briefing(list(exercise.tasks.values()), self._folder.given_cells)
        self._launcher.brief(encoded(briefing))

    def _reopen(self) -> None:
        self._tear_down()
        self._stop_if_abandoned()
        self._open()
        self._brief()

    def _start_child(self, calls: bytes = b"", has_slow_modules: bool = False) -> Child:
        self._stop_if_abandoned()
        self._child = child = self._launcher.start(calls, has_slow_modules)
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
