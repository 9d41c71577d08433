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
        frames = [frame for frame, _ in traceback.walk_stack(sys._getframe())]
        start = next((i for i, frame in enumerate(frames) if frame.f_code is calls_within.__code__), 0)
        for frame in frames[:start]:
            if frame.f_globals is not globals():
                frame.f_trace = _raise_on_next_line
                sys.settrace(lambda *_: None)


def _raise_on_next_line(frame: FrameType, event: str, _: object) -> Any:
    if event == "line":
        raise TimeUp
    return _raise_on_next_line


class _Meter:
    """At each tick, charges the time since the last one to the call or to its imports."""

    def __init__(self, cpu: float, wall: float) -> None:
        self._allowance, self.spent = (cpu, wall, float(IMPORT_SECONDS)), False
        self.renew()

    def renew(self) -> None:
        self._last = time.process_time(), time.monotonic()
        self._cpu, self._wall, self._imports = self._allowance

    def tick(self, frame: FrameType | None) -> type[TimeUp] | None:
        """What to raise in the call, if its time is up."""
        (cpu, wall), self._last = self._last, (time.process_time(), time.monotonic())
        while (
            frame and frame.f_code is not calls_within.__code__ and "<frozen importlib" not in frame.f_code.co_filename
        ):
            frame = frame.f_back
        if frame and frame.f_code is not calls_within.__code__:
            self._imports -= self._last[1] - wall
        else:
            self._cpu -= self._last[0] - cpu
            self._wall -= self._last[1] - wall
        if self.spent:  # a bare `except:` has swallowed the first one
            return _Insistent
        self.spent = min(self._cpu, self._wall, self._imports) <= 0
        return TimeUp if self.spent else None


def call_within(seconds: float, call: Callable[[], T], wall_seconds: float | None = None) -> T:
    calls_within(seconds, [call], results := list[T](), wall_seconds)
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

    meter, tracer = _Meter(seconds, wall_seconds or WALL_FACTOR * seconds), sys.gettrace()
    has_alarm = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
    try:
        _with_alarm(meter, seconds, in_turn) if has_alarm else _with_watchdog(meter, in_turn)
    finally:
        if sys.gettrace() is not tracer:
            sys.settrace(tracer)


def _with_alarm(meter: _Meter, seconds: float, call: Callable[[], None]) -> None:
    armed = True

    def end_process_after(cpu_seconds: float) -> None:
        if process_is_disposable:
            signal.setitimer(signal.ITIMER_PROF, cpu_seconds)

    def ring(_: int, frame: FrameType | None) -> None:
        if armed and (error := meter.tick(frame)):
            raise error
        if armed:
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
    caller, done, armed = threading.get_ident(), threading.Event(), True

    def watch() -> None:
        while not done.wait(TICK_SECONDS):
            if (error := meter.tick(sys._current_frames().get(caller))) and armed:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(caller), ctypes.py_object(error))

    threading.Thread(target=watch, daemon=True).start()
    try:
        call()
    finally:
        armed = False
        done.set()
