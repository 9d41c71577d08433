"""Stops a call that runs too long, and leaves the interpreter usable.

What counts is CPU time outside imports, so that neither a busy machine nor a cold disk costs a mark.
"""

import ctypes
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable
from types import FrameType
from typing import Any, TypeVar

T = TypeVar("T")
TICK_SECONDS = 0.05
WALL_FACTOR = 5  # a call that waits, and so uses no CPU time, is stopped after this many times its limit
IMPORT_SECONDS = 60

# Code inside one long C routine never sees a tick. In a process that may be lost, the kernel then ends it.
process_is_disposable = False


class TimeUp(BaseException):
    """Not an Exception, so that `except Exception` in a student's loop lets it through."""


class _Insistent(TimeUp):
    """For code that swallowed a TimeUp: it raises again on the next line, which is inside the `except` itself."""

    def __init__(self) -> None:
        for frame in _frames_of_the_call(sys._getframe()):
            if frame.f_globals is not globals():
                frame.f_trace = _raise_on_next_line
                sys.settrace(lambda *_: None)  # a frame's tracer runs only while there is a global one


def _frames_of_the_call(innermost: FrameType) -> list[FrameType]:
    """From this frame out to `calls_within`. There are none if the call is over."""
    frames: list[FrameType] = []
    for frame, _ in traceback.walk_stack(innermost):
        if frame.f_code is calls_within.__code__:
            return frames
        frames.append(frame)
    return []


def _raise_on_next_line(frame: FrameType, event: str, _: object) -> Any:
    if event == "line":
        raise TimeUp
    return _raise_on_next_line


class _Meter:
    """At each tick, charges the time since the last one to the call or to its imports."""

    def __init__(self, cpu_seconds: float, wall_seconds: float) -> None:
        self._cpu_seconds = cpu_seconds
        self._wall_seconds = wall_seconds
        self.spent = False
        self.renew()

    def renew(self) -> None:
        """Start afresh, for the next call."""
        self._last_cpu = time.process_time()
        self._last_wall = time.monotonic()
        self._cpu_left = self._cpu_seconds
        self._wall_left = self._wall_seconds
        self._imports_left: float = IMPORT_SECONDS

    def tick(self, frame: FrameType | None) -> type[TimeUp] | None:
        """What to raise in the call, if its time is up."""
        cpu_now = time.process_time()
        wall_now = time.monotonic()
        if _is_importing(frame):
            self._imports_left -= wall_now - self._last_wall
        else:
            self._cpu_left -= cpu_now - self._last_cpu
            self._wall_left -= wall_now - self._last_wall
        self._last_cpu = cpu_now
        self._last_wall = wall_now

        if self.spent:  # a bare `except:` has swallowed the first one
            return _Insistent
        self.spent = min(self._cpu_left, self._wall_left, self._imports_left) <= 0
        return TimeUp if self.spent else None


def _is_importing(frame: FrameType | None) -> bool:
    while frame and frame.f_code is not calls_within.__code__:
        if "<frozen importlib" in frame.f_code.co_filename:
            return True
        frame = frame.f_back
    return False


def call_within(seconds: float, call: Callable[[], T], wall_seconds: float | None = None) -> T:
    """The call's result. Raises TimeUp if it takes more than `seconds`."""
    results: list[T] = []
    calls_within(seconds, [call], results, wall_seconds)
    return results[0]


def calls_within(
    seconds: float, calls: Iterable[Callable[[], T]], results: list[T], wall_seconds: float | None = None
) -> None:
    """Each call gets `seconds`. If one runs out, `results` has those of the calls before it."""

    def in_turn() -> None:
        for call in calls:
            result = call()
            if meter.spent:  # the call swallowed the time-out, which spoilt its result
                raise TimeUp
            results.append(result)
            meter.renew()

    meter = _Meter(seconds, wall_seconds or WALL_FACTOR * seconds)
    tracer = sys.gettrace()
    has_alarm = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
    try:
        if has_alarm:
            _with_alarm(meter, seconds, in_turn)
        else:
            _with_watchdog(meter, in_turn)
    finally:
        if sys.gettrace() is not tracer:
            sys.settrace(tracer)


def _with_alarm(meter: _Meter, seconds: float, call: Callable[[], None]) -> None:
    armed = True

    def end_process_after(cpu_seconds: float) -> None:
        if process_is_disposable:
            signal.setitimer(signal.ITIMER_PROF, cpu_seconds)

    def ring(_: int, frame: FrameType | None) -> None:
        if not armed:
            return
        error = meter.tick(frame)
        if error:
            raise error
        end_process_after(seconds + 1)

    previous = signal.signal(signal.SIGALRM, ring)
    try:
        end_process_after(seconds + 1)
        signal.setitimer(signal.ITIMER_REAL, TICK_SECONDS, TICK_SECONDS)
        call()
    finally:
        armed = False
        signal.setitimer(signal.ITIMER_REAL, 0)
        end_process_after(0)
        signal.signal(signal.SIGALRM, previous or signal.SIG_DFL)


def _with_watchdog(meter: _Meter, call: Callable[[], None]) -> None:
    """For Windows and for other threads. It ends a loop, but must wait out a sleep."""
    caller = threading.get_ident()
    done = threading.Event()
    armed = True

    def watch() -> None:
        while not done.wait(TICK_SECONDS):
            error = meter.tick(sys._current_frames().get(caller))
            if error and armed:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(caller), ctypes.py_object(error))

    threading.Thread(target=watch, daemon=True).start()
    try:
        call()
    finally:
        armed = False
        done.set()
