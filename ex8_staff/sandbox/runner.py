"""The parent's side: hands a function to a child, and trusts nothing that comes back."""

import json
import os
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from ex8.answers import Failure, Run, failed_run
from ex8.errors import Ex8Error
from ex8.key import inputs_to_json
from ex8.parts import Inputs
from ex8_staff.paths import ROOT
from ex8_staff.sandbox.job import READY, Step
from ex8_staff.sandbox.processes import Child, WarmInterpreter, unconfined_child

MEMORY_BYTES = 2**30
MAX_REPLY_BYTES = 2 * 2**20
GRACE_SECONDS = 1  # for the child to stop by itself, and say which line it was on
START_SECONDS = 60
RUN = TypeAdapter(Run)


class Cases:
    """A function's inputs, written out once for the whole class."""

    def __init__(self, inputs: list[Inputs]) -> None:
        self.count, self.text = len(inputs), json.dumps([inputs_to_json(case) for case in inputs])


class Unavailable(Ex8Error):
    def __init__(self, reason: str) -> None:
        super().__init__(
            f"Student code cannot be confined on this machine ({reason}), so nothing was run. You can:\n"
            "  - grade on Linux 5.13 or newer, with Landlock enabled and libseccomp installed;\n"
            "  - use the endpoint (ex8 serve), which runs no student code; or\n"
            "  - add --unconfined. The time limit stays, but student code can then do whatever you can."
        )


class Sandbox:
    """One child at a time. `user` is an unprivileged id to run as, where the kernel's own walls may be missing."""

    def __init__(
        self,
        hidden: Sequence[Path] = (),
        confined: bool = True,
        memory_bytes: int = MEMORY_BYTES,
        user: int | None = None,
    ) -> None:
        if confined and sys.platform != "linux":
            raise Unavailable("it is not Linux")
        self._settings = (list(hidden), memory_bytes, user) if confined else None
        self._child: Child | None = None
        self._warm: WarmInterpreter | None = None
        self._due: tuple[Child, float] | None = None  # whom we are waiting for, and until when
        self._abandoned = False
        self._open()

    def __enter__(self) -> "Sandbox":
        """Prove that a child starts, before any student's mark depends on it."""
        try:
            self._running_child()
        except OSError as error:
            reason = self.close() or str(error)
            raise (Unavailable(reason) if self._settings else Ex8Error(f"Python does not start: {reason}")) from None
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def run(self, function: str, steps: Sequence[Step], cases: Cases, seconds: float) -> Run:
        """Raises only if the fault is ours."""
        child = self._running_child()
        if any("utils" in step.code for step in steps):
            # Mode "x" follows no planted link.
            with suppress(FileExistsError), open(self._scratch / "utils.py", "xb") as copy:
                copy.write((ROOT / "utils.py").read_bytes())
        job = {"function": function, "steps": [vars(step) for step in steps], "seconds": seconds}
        started = time.monotonic()
        reply = self._exchange(child, f"{json.dumps(job)}\n{cases.text}\n".encode(), seconds + GRACE_SECONDS)
        with suppress(ValidationError):
            if len((run := RUN.validate_json(reply)).answers) == cases.count:
                return run
        timed_out, code = time.monotonic() - started >= seconds, self.reset()
        if timed_out:
            return failed_run(Failure("timeout", f"{seconds:g} s"), cases.count)
        how = signal.strsignal(-code) if code < 0 else f"it ended with exit code {code}"
        failure = Failure("crashed", "it wrote something that is not an answer" if reply else str(how))
        return failed_run(failure, cases.count)

    def reset(self) -> int:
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
        if any(self._scratch.iterdir()):
            self._empty_scratch()
        return code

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
        with suppress(RecursionError):
            shutil.rmtree(self._scratch, ignore_errors=True)
        return last_words

    def _open(self) -> None:
        self._closed = threading.Event()
        threading.Thread(target=self._watch, args=[self._closed], daemon=True).start()
        self._scratch = Path(tempfile.mkdtemp(prefix="ex8-scratch-"))
        if self._settings and (user := self._settings[2]):
            os.chown(self._scratch, user, user)
        self._warm = WarmInterpreter(self._scratch, *self._settings) if self._settings else None

    def _reopen(self) -> None:
        self.close()
        self._open()

    def _empty_scratch(self) -> None:
        try:
            for path in self._scratch.iterdir():
                shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        except (OSError, RecursionError):  # the next student must not find it, so move to a new folder
            self._reopen()

    def _running_child(self) -> Child:
        if self._abandoned:
            raise InterruptedError("grading was stopped")
        if self._child is None:
            self._child = self._warm.fork() if self._warm else unconfined_child(self._scratch)
            if self._exchange(self._child, b"", START_SECONDS) != READY:
                raise ChildProcessError("the process for student code did not start")
        return self._child

    def _exchange(self, child: Child, request: bytes, seconds: float) -> bytes:
        self._due = child, time.monotonic() + seconds
        try:
            child.requests.write(request)
            child.requests.flush()
            return child.replies.readline(MAX_REPLY_BYTES)
        except OSError:
            return b""
        finally:
            self._due = None

    def _watch(self, closed: threading.Event) -> None:
        while not closed.wait(0.2):
            if (due := self._due) and (self._abandoned or time.monotonic() > due[1]):
                due[0].cut_off()


def _close_streams(child: Child) -> None:
    for stream in (child.requests, child.replies):
        with suppress(OSError):
            stream.close()
