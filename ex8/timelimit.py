"""Stops a call that runs too long, and leaves the interpreter usable."""

import ctypes
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any, TypeVar

T = TypeVar("T")
REPEAT_SECONDS = 0.02  # a bare `except:` can swallow one signal, so they keep coming


class TimeUp(BaseException):
    """Not an Exception, so that `except Exception` in a student's loop lets it through."""


class _Insistent(TimeUp):
    """For code that swallowed a TimeUp: it raises again on the next line, which is inside the `except` itself."""

    def __init__(self) -> None:
        frames = [frame for frame, _ in traceback.walk_stack(sys._getframe())]
        start = next((i for i, frame in enumerate(frames) if frame.f_code is call_within.__code__), 0)
        for frame in frames[:start]:
            if frame.f_globals is not globals():
                frame.f_trace = _raise_on_next_line
                sys.settrace(lambda *_: None)


def _raise_on_next_line(frame: FrameType, event: str, _: object) -> Any:
    if event == "line":
        raise TimeUp
    return _raise_on_next_line


def call_within(seconds: float, call: Callable[[], T]) -> T:
    if seconds <= 0:
        raise TimeUp
    has_alarm = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
    tracer = sys.gettrace()
    try:
        return _with_alarm(seconds, call) if has_alarm else _with_watchdog(seconds, call)
    finally:
        if sys.gettrace() is not tracer:
            sys.settrace(tracer)


def _with_alarm(seconds: float, call: Callable[[], T]) -> T:
    armed, errors = True, iter([TimeUp])

    def ring(*_: object) -> None:
        if armed:
            raise next(errors, _Insistent)

    previous = signal.signal(signal.SIGALRM, ring)
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds, REPEAT_SECONDS)
        return call()
    finally:
        armed = False
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous or signal.SIG_DFL)


def _with_watchdog(seconds: float, call: Callable[[], T]) -> T:
    """For Windows and for other threads. It ends a loop, but must wait out a sleep."""
    caller, done, armed = ctypes.c_ulong(threading.get_ident()), threading.Event(), True

    def watch() -> None:
        wait = seconds
        error: type[TimeUp] = TimeUp
        while not done.wait(wait) and armed:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(caller, ctypes.py_object(error))
            wait, error = REPEAT_SECONDS, _Insistent

    threading.Thread(target=watch, daemon=True).start()
    try:
        return call()
    finally:
        armed = False
        done.set()
