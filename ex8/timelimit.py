"""Stops a call that runs too long, and leaves the interpreter usable."""

import ctypes
import signal
import threading
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
REPEAT_SECONDS = 0.02  # a bare `except:` can swallow one signal, so they keep coming


class TimeUp(BaseException):
    """Not an Exception, so that `except Exception` in a student's loop lets it through."""


def call_within(seconds: float, call: Callable[[], T]) -> T:
    if seconds <= 0:
        raise TimeUp
    if hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread():
        return _with_alarm(seconds, call)
    return _with_watchdog(seconds, call)


def _with_alarm(seconds: float, call: Callable[[], T]) -> T:
    armed = True

    def ring(*_: object) -> None:
        if armed:
            raise TimeUp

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
        while not done.wait(wait) and armed:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(caller, ctypes.py_object(TimeUp))
            wait = REPEAT_SECONDS

    threading.Thread(target=watch, daemon=True).start()
    try:
        return call()
    finally:
        armed = False
        done.set()
